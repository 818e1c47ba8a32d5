"""Reads any callable: its parameters, name, docstring and scope."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from types import (
    FrameType,
    FunctionType,
    MethodType,
)
from typing import Any, ParamSpecKwargs, get_origin

from toolveil._definition.callables import is_callable_object, layers_of
from toolveil._facts.details import DerivedDetails
from toolveil._facts.forms import ABSENT, Form, Slot
from toolveil._live.annotations import UNPACK, LiveMember, Scope, is_field, loaded_class, mro_of
from toolveil._markers import REQUIRED, PerCall
from toolveil.rules import facts

EMPTY: Any = inspect.Parameter.empty
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)

# In the order of inspect's own.
_PARAMETER_KINDS: tuple[facts.Kind, ...] = ("positional-only", "either", "*", "keyword-only", "**")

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
        named = [layer.__name__ for layer in self._layers if hasattr(layer, "__name__")]
        owner = next((layer for layer in self._layers if is_callable_object(layer)), None)
        self.name: str = named[0] if named[:1] != ["__call__"] and named else type(owner).__name__

    def facts(self, is_unbound_method: bool) -> facts.Function:
        named: list[facts.Parameter] = []
        variadics: list[facts.Parameter] = []
        for index, (name, each) in enumerate(self.parameters.items()):
            default = _default(self.fixed.get(name, each.default))
            kind = _PARAMETER_KINDS[each.kind]
            parameter = facts.Parameter(name, self.members(name), default, kind, index == 0)
            (variadics if each.kind in VARIADIC else named).append(parameter)
        owner = () if is_unbound_method else None
        return facts.Function(named, loaded_class, _Details(self), variadics, self.fixed, owner)

    def members(self, name: str) -> list[LiveMember]:
        annotation = self.parameters[name].annotation
        return self.scope.members(object if annotation is EMPTY else annotation)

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
        generated = tuple(f"{each.__name__}(" for each in classes)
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


class _Details(DerivedDetails):
    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._parameters = signature.parameters

    def slot(self, name: str) -> Slot:
        from toolveil._live.forms import slot_of

        parameter = self._parameters[name]
        annotation = object if parameter.annotation is EMPTY else parameter.annotation
        default = ABSENT if parameter.default is EMPTY else parameter.default
        return slot_of(name, annotation, default, self._signature.scope)

    def form_of(self, member: Any) -> Form:
        from toolveil._live.forms import form_of

        return form_of(member)

    def unpacked_parameter(self) -> str | None:
        for name, parameter in self._parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                members = self._signature.members(name)
                return name if any(get_origin(m.annotation) in UNPACK for m in members) else None
        return None

    def metadata(self, name: str) -> facts.Metadata | None:
        return self._signature.scope.metadata(self._parameters[name].annotation)

    def default_class(self, name: str) -> Collection[str]:
        return mro_of(type(self._parameters[name].default))

    def has_ordinary_default(self, name: str) -> bool:
        default = self._parameters[name].default
        return not (is_field(default) and default.is_required())

    def takes_any_keyword(self, name: str) -> bool:
        return any(
            member.cls is object or isinstance(member.annotation, ParamSpecKwargs)
            for member in self._signature.members(name)
        )

    def is_untyped(self, name: str) -> bool:
        annotation = self._parameters[name].annotation
        return annotation in (EMPTY, Any, "Any", "typing.Any")

    def may_be_dependency(self, name: str) -> bool:
        default = self._parameters[name].default
        return not (isinstance(default, (str, int, float)) or is_field(default))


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


def _without_wrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    # After update_wrapper(), inspect would skip the partial and see its arguments as unset.
    if isinstance(function, functools.partial):
        inner = _without_wrapped(function.func)
        return functools.partial(inner, *function.args, **function.keywords)
    return function


def _default(value: object) -> facts.Default:
    if value is EMPTY:
        return "missing"
    if value is REQUIRED:
        return "required"
    if isinstance(value, PerCall):
        return "per call"
    return "none" if value is None else "other"


def _scope(function: Any, signature: inspect.Signature) -> Scope:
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
