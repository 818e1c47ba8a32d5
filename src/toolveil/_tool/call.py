"""The one place that runs a body."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

from toolveil._definition.callables import UNFINISHED
from toolveil._definition.definition import Definition
from toolveil._definition.signature import EMPTY
from toolveil._errors import already_bound
from toolveil._values.binding import Binding, Unmade

if TYPE_CHECKING:
    from toolveil._values.screen import Screen

_NO_SECRETS = frozenset({str, int, float, bool, type(None)})


def run(
    definition: Definition,
    values: dict[str, Any],
    hidden: Mapping[str, Any],
    args: Sequence[Any] = (),
    rest: Sequence[Any] = (),
) -> Any:
    """Calls the function with leading `args`, the named values, and `rest` for its `*args`."""
    if type(hidden) is Unmade:
        from toolveil._tool.lifetime import with_resources

        body = partial(run, definition, values, args=args, rest=rest)
        return with_resources(
            definition, body, hidden, definition.call_arguments(values, args, hidden)
        )
    try:
        if definition.takes_keywords_as_given and not args and not rest:
            result = definition.function(**values, **hidden)
        else:
            values |= hidden
            args = _positional(definition, args, values, rest)
            result = definition.function(*args, *rest, **values)
    except Exception:
        with screen_of(definition, hidden):
            raise
    # A schema tool's result may hold a secret, and so may an error of work that has yet to run.
    if type(result) in UNFINISHED:
        if definition.is_from_schema or definition.hidden_defaults:
            return screen_of(definition, hidden).result(result)
    elif not definition.is_from_schema:
        return result
    for name in hidden:
        if type(hidden[name]) not in _NO_SECRETS:
            return screen_of(definition, hidden).result(result)
    return result


async def run_off_the_loop(
    definition: Definition,
    values: dict[str, Any],
    hidden: Mapping[str, Any],
    args: Sequence[Any] = (),
    rest: Sequence[Any] = (),
) -> Any:
    """Runs a tool of any kind for an awaiting caller. A plain function gets a thread."""
    if definition.is_async_def:
        return await run(definition, values, hidden, args, rest)
    if type(hidden) is Unmade and definition.kind != "async generator":
        from toolveil._tool.lifetime import with_resources_awaited

        body = partial(run, definition, values, args=args, rest=rest)
        arguments = definition.call_arguments(values, args, hidden)
        return await with_resources_awaited(definition, body, hidden, arguments)
    if not definition.starts_plain:  # a generator, which runs when it is iterated
        return run(definition, values, hidden, args, rest)
    import asyncio

    from toolveil._values.threads import call_for_future

    result = await asyncio.to_thread(call_for_future, run, definition, values, hidden, args, rest)
    return await result if inspect.isawaitable(result) else result


def run_for_framework(
    definition: Definition, values: dict[str, Any], hidden: Mapping[str, Any], *args: Any
) -> Any:
    """Runs the tool as the kind of function that frameworks are shown."""
    if definition.starts_plain and definition.shown_kind == "coroutine":
        return run_off_the_loop(definition, values, hidden, *args)  # it may block
    if type(hidden) is Unmade:
        hidden.may_start_loop = True
    return run(definition, values, hidden, *args)


def runner_on_the_loop(definition: Definition) -> Callable[..., Any]:
    """Returns the way to run a model's call for a framework that can await any result.

    Any hook may turn out to be asynchronous, and must then wait on the run's own loop.
    """
    return (
        run_off_the_loop if definition.hooks and definition.kind == "plain" else run_for_framework
    )


def run_directly(
    binding: Binding,
    args: Sequence[Any],
    kwargs: dict[str, Any],
    runner: Callable[..., Any] = run,
    is_the_models: bool = False,
) -> Any:
    """The application's own call, which may pass the hidden parameters that are not bound.

    Strands makes the model's calls in this way too, and passes the agent and the context.
    """
    definition = binding.definition
    if definition.receiver in binding.values and definition.positional:
        by_position = dict(zip(definition.positional[1:], args, strict=False))
        args = (binding.values[definition.receiver], *args)
    else:
        by_position = dict(zip(definition.positional, args, strict=False))
    given = {k: v for k, v in (kwargs | by_position).items() if k in definition.hidden}
    if not is_the_models and (bound := given.keys() & binding.values.keys()):
        raise already_bound(definition.name, bound.pop())
    if binding.interface.has_more and not is_the_models:
        named = binding.interface.admitted_directly(by_position | kwargs, binding.values)
        kwargs = {name: value for name, value in named.items() if name not in by_position}
    hidden = copy(binding.resolve(given))
    if type(hidden) is Unmade and not is_the_models:
        hidden.hooks = ()
    for name in definition.positional[: len(args)]:
        hidden.pop(name, None)
    values = {k: v for k, v in kwargs.items() if k not in hidden}
    return runner(definition, values, hidden, args)


def screen_of(definition: Definition, hidden: Mapping[str, Any]) -> "Screen":
    from toolveil._values.screen import Screen

    return Screen(definition, hidden)


def _positional(
    definition: Definition, args: Sequence[Any], values: dict[str, Any], rest: Sequence[Any]
) -> list[Any]:
    """Completes `values` with `Field` defaults, and takes out those that must go by position."""
    for name, field in definition.fields.items():
        is_given = name in values or name in definition.positional[: len(args)]
        if not is_given and not field.is_required():
            values[name] = field.get_default(call_default_factory=True, validated_data=values)
        elif not is_given:
            raise TypeError(f"{definition.name}() missing required argument: {name!r}")
    leading = list(args)
    for name in (definition.positional if rest else definition.by_position)[len(args) :]:
        value = values.pop(name, definition.signature.parameters[name].default)
        if value is EMPTY:
            raise TypeError(f"{definition.name}() missing required argument: {name!r}")
        leading.append(value)
    return leading
