"""Keeps a call's hooks and `per_call` values open while its body runs, whatever its kind."""

import inspect
import weakref
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Mapping
from contextlib import AsyncExitStack, ExitStack, aclosing, suppress
from typing import Any

from toolveil._definition.callables import is_awaited, is_written_as_generator
from toolveil._definition.definition import Definition
from toolveil._values.binding import Unmade
from toolveil._values.resources import Resources
from toolveil._values.shield import cancel_scope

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
        return _iterate(body, resources, hidden.may_start_loop)
    if definition.starts_plain:
        return _call(body, resources, hidden.may_start_loop)
    return _await(body, resources, AsyncExitStack())


async def with_resources_awaited(
    definition: Definition, body: Body, hidden: Unmade, arguments: Mapping[str, Any]
) -> Any:
    """Runs a plain function in a thread, or starts a generator, with hooks of any kind."""
    resources = Resources(definition, hidden, arguments, is_async=True)
    if definition.kind != "generator":
        return await _await_in_thread(body, resources)
    # Hooks that are sure not to wait are entered at the first item, in the consumer's Context.
    hooks = [hook.function for hook in hidden.hooks]
    is_lazy = all(is_written_as_generator(hook) and not is_awaited(hook) for hook in hooks)
    async with _ShieldedStack() as stack:
        stack.push_async_exit(resources)
        if not is_lazy:
            await resources.make_async(only_hooks=True)
        stack.pop_all()
    if resources.needs_event_loop():
        return await _await_in_thread(body, resources)
    resources.is_async = False
    owned = ExitStack()
    owned.push(resources)
    return _started(_finish_generator(_iterate(body, resources, False), resources, owned))


def run_to_end(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """Runs a coroutine for a plain caller. Inside an event loop, only the caller can await it."""
    import asyncio

    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return coroutine
    return asyncio.run(coroutine)


def _call(body: Body, resources: Resources, may_start_loop: bool) -> Any:
    with ExitStack() as stack:
        stack.push(resources)
        if resources.make():
            result = body(resources.values)
        elif resources.is_async:  # an `async def` under a plain wrapper
            return _owning(_await(body, resources, AsyncExitStack()), stack.pop_all())
        elif may_start_loop:  # `lambda call: semaphore` did not look asynchronous
            result = run_to_end(_await_in_thread(body, resources.remainder()))
        else:
            raise resources.needs_await()
        # A plain function may hand back work that has not run yet, which then owns the values.
        if inspect.iscoroutine(result):
            return _owning(_await(lambda _: result, resources, AsyncExitStack()), stack.pop_all())
        if inspect.isgenerator(result):
            return _started(_finish_generator(result, resources, stack.pop_all()))
        if inspect.isasyncgen(result):
            owned = AsyncExitStack()
            owned.push(stack.pop_all())
            return _started(_finish_async_generator(result, resources, owned))
        return resources.finished(result)


async def _await_in_thread(body: Body, resources: Resources) -> Any:
    from toolveil._values.threads import LeasedThread

    stack = AsyncExitStack()
    resources.thread = stack.enter_context(LeasedThread())
    return await _await(body, resources, stack)


async def _await(body: Body, resources: Resources, stack: AsyncExitStack) -> Any:
    # A manager may hold a cancel scope of its own, so ours has to be entered before it.
    with cancel_scope(shield=False) as scope:
        async with stack:
            stack.push_async_exit(resources)
            try:
                await resources.make_async()
                result = await resources.in_thread(body, resources.values)
                result = await result if inspect.isawaitable(result) else result
                if inspect.isgenerator(result):  # its consumer could not await the release
                    items = await resources.in_thread(list, _recorded(result, resources))
                    return (item for item in items)
                if inspect.isasyncgen(result):
                    return _started(_finish_async_generator(result, resources, stack.pop_all()))
                return resources.finished(result)
            finally:
                scope.shield = True


def _iterate(body: Body, resources: Resources, may_start_loop: bool) -> Generator[Any, Any, Any]:
    with resources:
        if resources.make():
            return (yield from _recorded(body(resources.values), resources))
        if not may_start_loop:
            raise resources.needs_await()
        items = run_to_end(_await_in_thread(body, resources.remainder()))
        if inspect.iscoroutine(items):
            items.close()
            raise resources.needs_await()
        yield from items


async def _iterate_async(body: Body, resources: Resources) -> AsyncGenerator[Any, None]:
    async with _ShieldedStack() as stack:
        stack.push_async_exit(resources)
        await resources.make_async()
        last = None
        async for last in await stack.enter_async_context(aclosing(body(resources.values))):
            yield last
        resources.finished(last)  # it returns nothing, so this is the result, as under Strands


def _recorded(generator: Any, resources: Resources) -> Generator[Any, Any, Any]:
    return resources.finished((yield from generator))


# Closing a generator that has not started runs none of its code. So these two begin with a
# `yield` of their own, and are handed out paused at it.
def _finish_generator(
    generator: Any, resources: Resources, stack: ExitStack
) -> Generator[Any, Any, Any]:
    with stack:
        yield
        return (yield from _recorded(generator, resources))


async def _finish_async_generator(
    generator: Any, resources: Resources, owned: AsyncExitStack
) -> AsyncGenerator[Any]:
    async with _ShieldedStack() as stack:
        stack.push_async_exit(owned)
        stack.push_async_callback(generator.aclose)
        yield
        last = None
        async for last in generator:
            yield last
        resources.finished(last)


def _started(generator: Any) -> Any:
    if inspect.isgenerator(generator):
        next(generator)
    else:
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
