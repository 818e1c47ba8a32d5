"""Reads any callable: its parameters, name, docstring and scope."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FrameType, FunctionType, MethodType
from typing import Any

from toolveil._definition.callables import is_callable_object, layers_of
from toolveil._facts.functions import DerivedDetails
from toolveil._live.annotations import Scope
from toolveil._live.members import LiveMember, members_of
from toolveil._live.signature import details_of

EMPTY: Any = inspect.Parameter.empty
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)

if sys.version_info >= (3, 14):
    from annotationlib import Format

    # A hidden parameter's annotation may name something that only type checkers import.
    _inspect = functools.partial(inspect.signature, annotation_format=Format.FORWARDREF)
else:
    _inspect = inspect.signature


class Signature:
    """A callable as the application calls it, before anything is hidden."""

    def __init__(self, source: Any) -> None:
        self.source = source
        is_descriptor = isinstance(source, (staticmethod, classmethod))
        self.function: Callable[..., Any] = source.__func__ if is_descriptor else source
        if not callable(self.function):
            raise TypeError(f"a tool is made from a function, not from {type(source).__name__}")
        self._layers = list(layers_of(self.function))
        self.innermost = self._layers[-1]
        self.fixed: dict[str, Any] = {}
        for layer in reversed(self._layers):
            if isinstance(layer, functools.partial):
                self.fixed |= layer.keywords
        signature = _inspect(_without_wrapped(self.function))
        self.parameters = signature.parameters
        self.returns = signature.return_annotation
        self.scope = _scope(self.innermost, signature)
        self.name = _name_of(self._layers)

    def defaults(self) -> dict[str, Any]:
        """Returns each parameter's default, or `EMPTY`, and each keyword that a partial has set."""
        return {name: parameter.default for name, parameter in self.parameters.items()} | self.fixed

    def details(self) -> DerivedDetails:
        """Translates the parameters anew, since a class that they name may be defined later."""
        return details_of(self.parameters.values(), self.scope)

    def members(self, name: str) -> list[LiveMember]:
        annotation = self.parameters[name].annotation
        return members_of(object if annotation is EMPTY else annotation, self.scope)

    def consumed_names(self) -> set[str]:
        """The parameters that a partial or a bound method has already filled."""
        if len(self._layers) == 1 or not isinstance(self.innermost, FunctionType):
            return set()
        return _inspect(self.innermost).parameters.keys() - self.parameters.keys()

    def is_method_of(self, owner: type) -> bool:
        """Whether the function was written in this class's body, to take an instance or class."""
        written_in = getattr(self.function, "__qualname__", "").rpartition(".")[0]
        is_unbound = not isinstance(self.source, (staticmethod, MethodType))
        return is_unbound and written_in == owner.__qualname__

    def is_in_class(self) -> bool:
        """Whether the function was written in a class's body, as far as its name tells."""
        written_in = getattr(self.innermost, "__qualname__", "").rpartition(".")[0]
        return bool(written_in) and not written_in.endswith("<locals>")

    def docstring(self) -> str:
        # A dataclass's or named tuple's generated docstring spells out its fields and defaults.
        classes = [type(layer) for layer in self._layers if is_callable_object(layer)]
        classes += [layer for layer in self._layers if isinstance(layer, type)]
        generated = tuple(f"{cls.__name__}(" for cls in classes)
        return next((text for text in self._docstrings() if not text.startswith(generated)), "")

    def _docstrings(self) -> Iterator[str]:
        """Every docstring that could describe the callable, the most specific first."""
        of_class = None
        for layer in self._layers:
            if isinstance(layer, (functools.partial, type)) or is_callable_object(layer):
                if own := getattr(layer, "__dict__", {}).get("__doc__"):
                    yield inspect.cleandoc(own)
                if is_callable_object(layer):
                    of_class = type(layer).__doc__
            elif layer.__doc__:
                yield inspect.cleandoc(layer.__doc__)
        if of_class:
            yield inspect.cleandoc(of_class)
        for layer in self._layers:
            inherited = isinstance(layer, (FunctionType, MethodType)) and inspect.getdoc(layer)
            if inherited and inherited != type.__call__.__doc__:
                yield inherited


def by_keyword_too(parameter: inspect.Parameter) -> inspect.Parameter:
    """Lets a positional-only parameter be named, since most frameworks pass only keywords."""
    if parameter.kind is parameter.POSITIONAL_ONLY:
        return parameter.replace(kind=parameter.POSITIONAL_OR_KEYWORD)
    return parameter


def in_valid_order(parameters: Iterable[inspect.Parameter]) -> list[inspect.Parameter]:
    """Makes keyword-only what Python would not take by position, as after a default."""
    ordered: list[inspect.Parameter] = []
    for parameter in parameters:
        last = ordered[-1] if ordered else parameter
        follows_default = last.default is not EMPTY and parameter.default is EMPTY
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD and (
            follows_default or last.kind is last.KEYWORD_ONLY
        ):
            parameter = parameter.replace(kind=parameter.KEYWORD_ONLY)
        ordered.append(parameter)
    return ordered


def frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def _name_of(layers: list[Any]) -> str:
    """Returns the outermost name. An object that is called through `__call__` has its class's."""
    name: str = next((layer.__name__ for layer in layers if hasattr(layer, "__name__")), "__call__")
    if name == "__call__":
        return type(next(filter(is_callable_object, layers), None)).__name__
    return name


def _without_wrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    # After update_wrapper(), inspect would skip the partial and see its arguments as unset.
    if isinstance(function, functools.partial):
        inner = _without_wrapped(function.func)
        return functools.partial(inner, *function.args, **function.keywords)
    return function


def _scope(function: Any, signature: inspect.Signature) -> Scope:
    """Returns the names that the function's string annotations can use."""
    module = sys.modules.get(getattr(function, "__module__", ""))
    namespace = getattr(function, "__globals__", None) or getattr(module, "__dict__", {})
    local = {param.__name__: param for param in getattr(function, "__type_params__", ())}
    qualname = getattr(function, "__qualname__", "")
    if "." in qualname:
        # The enclosing frames will be gone by first use. Keep just the names that are mentioned.
        annotations = [parameter.annotation for parameter in signature.parameters.values()]
        mentioned = set(re.findall(r"\w+", repr([*annotations, signature.return_annotation])))
        for frame in frames():
            if frame.f_globals is namespace and qualname.startswith(f"{frame.f_code.co_qualname}."):
                names = frame.f_locals
                local = {name: names[name] for name in mentioned if name in names} | local
    return Scope(namespace, local)
