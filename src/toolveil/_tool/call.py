"""The one place that runs a body."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any

from toolveil._live.definition import Definition
from toolveil._live.signature import EMPTY
from toolveil._values.binding import Binding, Unmade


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
        return with_resources(definition, body, hidden, _visible(definition, values, args))
    if definition.takes_keywords_as_given and not args and not rest:
        return definition.function(**values, **hidden)
    values |= hidden
    args = _positional(definition, args, values, rest)
    return definition.function(*args, *rest, **values)


async def run_off_the_loop(
    definition: Definition,
    values: dict[str, Any],
    hidden: Mapping[str, Any],
    args: Sequence[Any] = (),
    rest: Sequence[Any] = (),
) -> Any:
    """Runs a plain function in a thread, and awaits what it returns if that is awaitable."""
    import asyncio

    from toolveil._tool.threads import call_for_future

    if type(hidden) is Unmade and definition.kind != "async generator":
        from toolveil._tool.lifetime import with_resources_in_thread

        body = partial(run, definition, values, args=args, rest=rest)
        return await with_resources_in_thread(
            definition, body, hidden, _visible(definition, values, args)
        )
    result = await asyncio.to_thread(call_for_future, run, definition, values, hidden, args, rest)
    return await result if inspect.isawaitable(result) else result


def runner_for_frameworks(definition: Definition) -> Callable[..., Any]:
    """A plain function that is shown as an `async def` may block, or start a loop of its own."""
    is_shown_async = definition.starts_plain and definition.shown_kind == "coroutine"
    return run_off_the_loop if is_shown_async else run


def run_directly(
    binding: Binding,
    args: Sequence[Any],
    kwargs: dict[str, Any],
    runner: Callable[..., Any] = run,
    with_hooks: bool = False,
) -> Any:
    """The application's own call, which may pass hidden parameters."""
    definition = binding.definition
    if definition.receiver in binding.values and definition.positional:
        args = (binding.values[definition.receiver], *args)
    by_position = dict(zip(definition.positional, args, strict=False))
    given = {k: v for k, v in (kwargs | by_position).items() if k in definition.hidden}
    hidden = copy(binding.resolve(given))
    if type(hidden) is Unmade and not with_hooks:
        hidden.hooks = ()
    for name in by_position.keys() & hidden.keys():
        del hidden[name]
    values = {k: v for k, v in kwargs.items() if k not in hidden}
    return runner(definition, values, hidden, args)


def _visible(definition: Definition, values: dict[str, Any], args: Sequence[Any]) -> dict[str, Any]:
    named = dict(zip(definition.positional, args, strict=False)) | values
    return {name: each for name, each in named.items() if name not in definition.hidden}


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
