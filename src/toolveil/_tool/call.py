"""The one place that runs a body."""

import inspect
from collections.abc import AsyncIterator, Callable, Generator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, aclosing
from copy import copy
from typing import Any, NamedTuple

from toolveil._live.definition import Definition
from toolveil._live.signature import EMPTY
from toolveil._values.binding import Binding, Unmade
from toolveil._values.per_call import make_values, make_values_async


def run(
    definition: Definition,
    values: dict[str, Any],
    hidden: Mapping[str, Any],
    args: Sequence[Any] = (),
    rest: Sequence[Any] = (),
) -> Any:
    """Calls the function with leading `args`, the named values, and `rest` for its `*args`."""
    if type(hidden) is Unmade:
        return _WITH_FACTORIES[definition.kind](_Call(definition, values, hidden, args, rest))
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

    if definition.kind == "plain" and type(hidden) is Unmade:
        from toolveil._tool.worker import Worker

        with Worker() as worker:
            return await _awaiting(_Call(definition, values, hidden, args, rest), worker.step)
    result = await asyncio.to_thread(run, definition, values, hidden, args, rest)
    return await result if inspect.isawaitable(result) else result


def runner_for_frameworks(definition: Definition) -> Callable[..., Any]:
    """A plain wrapper that is shown as an `async def` may block, or start a loop of its own."""
    return run_off_the_loop if definition.starts_plain and definition.kind == "coroutine" else run


def run_directly(
    binding: Binding, args: Sequence[Any], kwargs: dict[str, Any], runner: Callable[..., Any] = run
) -> Any:
    """The application's own call, which may pass hidden parameters."""
    definition = binding.definition
    if definition.receiver in binding.values and definition.positional:
        args = (binding.values[definition.receiver], *args)
    by_position = dict(zip(definition.positional, args, strict=False))
    given = {k: v for k, v in (kwargs | by_position).items() if k in definition.hidden}
    hidden = copy(binding.resolve(given))
    for name in by_position.keys() & hidden.keys():
        del hidden[name]
    values = {k: v for k, v in kwargs.items() if k not in hidden}
    return runner(definition, values, hidden, args)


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


class _Call(NamedTuple):
    """A call whose hidden values are not all made yet."""

    definition: Definition
    values: dict[str, Any]
    hidden: Mapping[str, Any]
    args: Sequence[Any]
    rest: Sequence[Any]

    def in_order(self) -> dict[str, Any]:
        return {name: self.hidden[name] for name in self.definition.roles if name in self.hidden}

    def run(self, made: Mapping[str, Any]) -> Any:
        return run(self.definition, self.values, made, self.args, self.rest)


def _calling(call: _Call) -> Any:
    with ExitStack() as stack:
        result = call.run(make_values(call.definition.name, call.in_order(), stack))
        # A plain wrapper, or a lambda, may hand back a body that has not run yet.
        if inspect.iscoroutine(result):
            return _finish_coroutine(result, stack.pop_all())
        if inspect.isgenerator(result):
            return _finish_generator(result, stack.pop_all())
        return result


async def _finish_coroutine(coroutine: Any, stack: ExitStack) -> Any:
    with stack:
        return await coroutine


def _finish_generator(generator: Any, stack: ExitStack) -> Generator[Any, Any, Any]:
    with stack:
        return (yield from generator)


async def _here(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


async def _awaiting(call: _Call, step: Callable[..., Any] = _here) -> Any:
    async with AsyncExitStack() as stack:
        made = await make_values_async(call.definition.name, call.in_order(), stack, step)
        result = await step(call.run, made)
        if inspect.isgenerator(result):  # it cannot outlive the values that it reads
            return iter(await step(list, result))
        return await result if inspect.isawaitable(result) else result


def _iterating(call: _Call) -> Generator[Any, Any, Any]:
    with ExitStack() as stack:
        return (yield from call.run(make_values(call.definition.name, call.in_order(), stack)))


async def _iterating_async(call: _Call) -> AsyncIterator[Any]:
    async with AsyncExitStack() as stack:
        made = await make_values_async(call.definition.name, call.in_order(), stack, _here)
        async with aclosing(call.run(made)) as items:
            async for item in items:
                yield item


_WITH_FACTORIES: dict[str, Callable[[_Call], Any]] = {
    "plain": _calling,
    "coroutine": _awaiting,
    "generator": _iterating,
    "async generator": _iterating_async,
}
