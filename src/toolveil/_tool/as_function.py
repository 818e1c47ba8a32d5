"""Makes real functions for frameworks, which read a tool's signature and docstring themselves."""

import inspect
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, suppress
from typing import Any, NamedTuple

from toolveil._arguments.refusal import refusal, unknown_key
from toolveil._definition.callables import Kind
from toolveil._definition.definition import Definition, Omitted
from toolveil._definition.signature import EMPTY, VARIADIC, by_keyword_too, in_valid_order
from toolveil._errors import ArgumentError
from toolveil._live.members import loaded_class
from toolveil._schema.walk import ABSENT
from toolveil._tool.call import run_for_framework
from toolveil._tool.lifetime import run_to_end
from toolveil._tool.quirks import guarding_names, is_called_by_adk
from toolveil._tool.refusals import refused
from toolveil._tool.warn import warn
from toolveil._values.binding import Binding
from toolveil.frameworks.table import CONTEXTS, FRAMEWORKS
from toolveil.rules.exclude_default import unresolved_dependency
from toolveil.rules.members import context_type

Call = Callable[[tuple[Any, ...], dict[str, Any]], Any]
_BY_EITHER = inspect.Parameter.POSITIONAL_OR_KEYWORD


class Shown(NamedTuple):
    """What a framework sees of a tool's parameters."""

    signature: inspect.Signature
    contexts: Mapping[str, str] = {}
    """From the name that a context is shown under, to the function's own."""


def as_function(binding: Binding) -> Callable[..., Any]:
    definition = binding.definition
    _warn_of_dependencies(binding)
    visible, docstring = binding.interface.function_parameters()
    shown = _with_contexts(binding, visible)

    def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            return call_for_model(binding, shown, args, kwargs, {})
        except ArgumentError as error:
            if (definition.is_from_schema or binding.interface.has_more) and is_called_by_adk():
                return {"error": str(error)}  # as ADK itself reports a missing argument
            raise

    function: Any = make_wrapper(call, binding, shown.signature)
    if definition.is_from_schema:
        function.__signature__ = guarding_names(function.__signature__, definition.name)
    function.__doc__ = docstring or None
    return function  # type: ignore[no-any-return]


def _with_contexts(binding: Binding, visible: Sequence[inspect.Parameter]) -> Shown:
    """Adds each context that has no value, in the form and the place that its framework fills."""
    definition = binding.definition
    declared = definition.signature.parameters
    # Several frameworks would take `**kwargs` for one required argument of that name.
    parameters = [parameter for parameter in visible if parameter.kind not in VARIADIC]
    leading, contexts = [], {}
    for name in definition.contexts:
        fullname = context_type(definition.signature.members(name))
        if fullname is None or name in binding.values:
            continue
        parameter = by_keyword_too(declared[name]).replace(
            name=_name_that_is_filled(fullname) or name,
            annotation=_plain_context(definition, name, fullname),
        )
        contexts[parameter.name] = name
        if CONTEXTS[fullname].only_first:
            leading.append(parameter.replace(kind=_BY_EITHER, default=EMPTY))
        else:
            parameters.append(parameter)
    places = {name: index for index, name in enumerate(declared)}

    def place_of(parameter: inspect.Parameter) -> int:
        return places.get(contexts.get(parameter.name, parameter.name), len(places))

    ordered = in_valid_order(leading + sorted(parameters, key=place_of))
    return Shown(inspect.Signature(ordered), contexts)


def without_omitted(definition: Definition, values: dict[str, Any]) -> dict[str, Any]:
    """Drops what a framework passes for an optional key or property that the model left out."""
    values = {name: value for name, value in values.items() if value is not ABSENT}
    if definition.is_from_schema or values.keys() <= definition.signature.parameters.keys():
        return values
    optional = [p.name for p in definition.visible_parameters() if isinstance(p.default, Omitted)]
    return {key: value for key, value in values.items() if value is not None or key not in optional}


def call_for_model(
    binding: Binding,
    shown: Shown,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    given: Mapping[str, Any],
    runner: Callable[..., Any] = run_for_framework,
) -> Any:
    """Calls the tool with arguments that fit what was shown. No other hidden name gets through."""
    definition, parameters = binding.definition, shown.signature.parameters
    declared = definition.signature.parameters
    named = [name for name, parameter in parameters.items() if parameter.kind not in VARIADIC]
    others = [key for key in kwargs if key not in named]
    by_name = {key: value for key, value in kwargs.items() if key in named}
    values = shown.signature.bind_partial(*args, **by_name).arguments
    # What is bound, and has no name of its own, is `*args`.
    rest = next((values.pop(name) for name in parameters if name in values.keys() - named), ())
    contexts = {own: values.pop(name) for name, own in shown.contexts.items() if name in values}
    sent = values | {key: kwargs[key] for key in others}
    values = without_omitted(definition, values)
    # A schema's reader refuses a hidden name, which matters if someone is listening.
    dropped = () if definition.is_from_schema and definition.on_refusal else definition.hidden_names
    values |= {key: kwargs[key] for key in others if key not in dropped}
    try:
        if others and not any(own.kind is own.VAR_KEYWORD for own in declared.values()):
            expected = [name for name in named if name not in shown.contexts]
            problems = (unknown_key(key, expected) for key in others)
            raise refusal(definition.name, problems, len(others))
        if definition.is_from_schema:  # a framework may have checked only the plain types
            values = binding.interface.reader.read(values, decodes=False)
        values = binding.admitted(values)
    except ArgumentError as error:
        if definition.kind != "generator":
            return refused(binding, sent, error).report()
        refused(binding, sent, error).report_now()
    return runner(definition, values, binding.resolve({**contexts, **given}), (), rest)


def make_wrapper(
    call: Call, binding: Binding, signature: inspect.Signature, kind: Kind | None = None
) -> Callable[..., Any]:
    """A function of the tool's kind that shows `signature`, and has no way back to the original."""
    definition = binding.definition
    with suppress(Exception):  # the return type may exist only for type checkers
        returns = definition.signature.scope.resolve(definition.signature.returns)
        signature = signature.replace(return_annotation=returns)
    annotations = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    annotations["return"] = signature.return_annotation
    annotations = {
        name: annotation for name, annotation in annotations.items() if annotation is not EMPTY
    }

    function: Any = _function_of_kind(kind or definition.shown_kind, call)
    function.__name__ = function.__qualname__ = definition.name
    function.__module__ = getattr(definition.signature.innermost, "__module__", definition.home)
    function.__doc__ = binding.interface.view.whole_docstring or None
    function.__signature__ = signature
    function.__annotations__ = annotations
    function._toolveil_binding = binding
    if sys.version_info >= (3, 14):
        from annotationlib import Format, annotations_to_string

        # This, and not __annotations__, is what functools.wraps copies.
        function.__annotate__ = lambda format, /: (
            annotations_to_string(annotations) if format == Format.STRING else dict(annotations)
        )
    return function  # type: ignore[no-any-return]


def _function_of_kind(kind: Kind, call: Call) -> Callable[..., Any]:
    def plain(*args: Any, **kwargs: Any) -> Any:
        return finished(call(args, kwargs))

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        result = call(args, kwargs)
        return await result if inspect.isawaitable(result) else result

    def generator(*args: Any, **kwargs: Any) -> Iterator[Any]:
        return (yield from call(args, kwargs))  # type: ignore[no-any-return]

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        items = call(args, kwargs)
        async with aclosing(await items if inspect.isawaitable(items) else items) as items:
            async for item in items:
                yield item

    functions: dict[Kind, Callable[..., Any]] = {
        "plain": plain,
        "coroutine": coroutine,
        "generator": generator,
        "async generator": async_generator,
    }
    return functions[kind]


def finished(result: Any) -> Any:
    """A plain function may return a coroutine after all, which few frameworks would await."""
    return run_to_end(result) if inspect.iscoroutine(result) else result


def _warn_of_dependencies(binding: Binding) -> None:
    definition = binding.definition
    for name in definition.dependencies:
        if name in definition.options.excluded and name not in binding.values:
            warn(unresolved_dependency(name))


def _name_that_is_filled(fullname: str) -> str | None:
    """The one name under which the installed release fills this context, if it insists on one."""
    for framework in FRAMEWORKS:
        for context in framework.contexts:
            if context.only_by_name and fullname in context.types:
                from importlib.metadata import version

                with suppress(ImportError, ValueError):  # it was not installed by a package manager
                    major = int(version(framework.distribution).partition(".")[0])
                    if context.before_major and major >= context.before_major:
                        return None
                return context.name
    return None


def _plain_context(definition: Definition, name: str, fullname: str) -> Any:
    """The context class in the one form that every framework knows: in no union or alias."""
    for member in definition.signature.members(name):
        if member.mro[:1] == (fullname,):
            with suppress(Exception):  # its type arguments may exist only for type checkers
                return definition.signature.scope.resolve(member.annotation)
    context = loaded_class(fullname)
    return context and context.cls
