"""Keeps a call's hooks and `per_call` values open while its body runs, whatever its kind."""

import inspect
import weakref
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Mapping
from contextlib import AsyncExitStack, ExitStack, aclosing, suppress
from typing import Any

from toolveil._live.definition import Definition
from toolveil._values.binding import Unmade
from toolveil._values.resources import Resources, Step, cancel_scope, in_this_thread

Body = Callable[[Mapping[str, Any]], Any]
"""Calls the tool's function, given the hidden values."""


def with_resources(
    definition: Definition, body: Body, hidden: Unmade, arguments: Mapping[str, Any]
) -> Any:
    """Returns what the function would: a result, a coroutine or a generator of either kind."""
    is_async = definition.kind in ("coroutine", "async generator")
    resources = Resources(definition, hidden, arguments, is_async)
    if definition.kind == "async generator":
        return _iterate_async(body, resources)
    if definition.kind == "generator":
        return _iterate(body, resources)
    if definition.starts_plain:
        return _call(body, resources, may_await=definition.kind == "coroutine")
    return _await(body, resources, AsyncExitStack())


async def with_resources_in_thread(
    definition: Definition, body: Body, hidden: Unmade, arguments: Mapping[str, Any]
) -> Any:
    """Runs a plain function in a thread, and awaits what it returns if that is awaitable."""
    from toolveil._tool.threads import has_thread, leased_thread

    resources, stack = Resources(definition, hidden, arguments, is_async=True), AsyncExitStack()
    step = await stack.enter_async_context(leased_thread())
    # Under a plain wrapper, an `async def` still runs in the loop's thread. So do its factories.
    if definition.kind == "plain":
        resources.step = step
    token = has_thread.set(True)
    try:
        return await _await(body, resources, stack, step)
    finally:
        has_thread.reset(token)


def _call(body: Body, resources: Resources, may_await: bool) -> Any:
    with ExitStack() as stack:
        stack.push(resources)
        if not resources.make():
            if not may_await:
                raise resources.needs_await()
            return _owning(_await(body, resources, AsyncExitStack()), stack.pop_all())
        result = body(resources.values)
        # A plain function may hand back work that has not run yet, which then owns the values.
        if inspect.iscoroutine(result):
            return _owning(_await(lambda _: result, resources, AsyncExitStack()), stack.pop_all())
        if inspect.isgenerator(result):
            generator = _finish_generator(result, stack.pop_all())
            next(generator)
            return generator
        if inspect.isasyncgen(result):
            owned = AsyncExitStack()
            owned.push(stack.pop_all())
            return _started(_finish_async_generator(result, owned))
        return result


async def _await(
    body: Body, resources: Resources, stack: AsyncExitStack, call: Step = in_this_thread
) -> Any:
    # A manager may hold a cancel scope of its own, so ours has to be entered before it.
    with cancel_scope(shield=False) as scope:
        async with stack:
            stack.push_async_exit(resources)
            try:
                await resources.make_async()
                result = await call(body, resources.values)
                result = await result if inspect.isawaitable(result) else result
                if inspect.isgenerator(result):  # its consumer could not await the release
                    return (item for item in await resources.step(list, result))
                if inspect.isasyncgen(result):
                    return _started(_finish_async_generator(result, stack.pop_all()))
                return result
            finally:
                scope.shield = True


def _iterate(body: Body, resources: Resources) -> Generator[Any, Any, Any]:
    with resources:
        if not resources.make():
            raise resources.needs_await()
        return (yield from body(resources.values))


async def _iterate_async(body: Body, resources: Resources) -> AsyncGenerator[Any, None]:
    async with _ShieldedStack() as stack:
        stack.push_async_exit(resources)
        await resources.make_async()
        async for item in await stack.enter_async_context(aclosing(body(resources.values))):
            yield item


# Closing a generator that has not started runs none of its code. So these two begin with a
# `yield` of their own, and are handed out paused at it.
def _finish_generator(generator: Any, stack: ExitStack) -> Generator[Any, Any, Any]:
    with stack:
        yield
        return (yield from generator)


async def _finish_async_generator(generator: Any, owned: AsyncExitStack) -> AsyncGenerator[Any]:
    async with _ShieldedStack() as stack:
        stack.push_async_exit(owned)
        stack.push_async_callback(generator.aclose)
        yield
        async for item in generator:
            yield item


def _started(generator: AsyncGenerator[Any]) -> AsyncGenerator[Any]:
    with suppress(StopIteration):
        generator.asend(None).send(None)
    return generator


def _owning(coroutine: Coroutine[Any, Any, Any], stack: ExitStack) -> Coroutine[Any, Any, Any]:
    """Releases the values even if the coroutine is dropped unstarted."""
    weakref.finalize(coroutine, stack.close)
    return coroutine


class _ShieldedStack(AsyncExitStack):
    """Shields its clean-up from anyio, for a generator, which may hold no scope across `yield`."""

    async def __aexit__(self, *failure: Any) -> bool | None:
        if isinstance(failure[1], Exception | GeneratorExit | None):
            return await super().__aexit__(*failure)
        with cancel_scope(shield=True):
            return await super().__aexit__(*failure)
