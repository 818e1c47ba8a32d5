"""Pickles a tool as a reference to its module's own object, plus its options and bound values.

A decorator takes over its function's name, so the function itself cannot be pickled. The
reference also keeps `provide` working on the other side. Pickles name only `toolveil._pickling`.
"""

import copyreg
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from toolveil._arguments.interface import Interface
from toolveil._definition.definition import Definition
from toolveil._definition.options import Options
from toolveil._definition.signature import Signature
from toolveil._markers import PerCall
from toolveil._values.binding import Binding

_F = TypeVar("_F", bound=Callable[..., Any])
Stored = Sequence[tuple[str, object]]
"""A tool's limits, as they were given."""


def stored(function: _F) -> _F:
    """Marks a function that pickles name, by giving it the module that never moves."""
    function.__module__ = "toolveil._pickling"
    return function


def reduce_tool(tool: Any, load_tool: Callable[..., object]) -> tuple[Any, ...]:
    """Returns what `Tool.__reduce__` does. `load_tool` is the way back."""
    binding = tool._toolveil_binding
    definition = binding.definition
    source, found = definition.signature.source, _original(tool)
    is_bound = bool(binding.values or binding.instances or binding.interface.named)
    arguments: tuple[str | None, object]
    if found is None:
        arguments = (None, source)
    elif (definition.home == "__main__" or is_bound) and _is_picklable(source):
        # Another process does not run what is under `if __name__ == "__main__":`. And the name of
        # a bound tool may hold another user's, or another tool, by the time that this is opened.
        arguments = (found[0], source)
    elif found[1] is tool and not is_bound:
        return find_tool, (found[0],)
    else:
        arguments = (found[0], None)
    if definition.is_from_schema and arguments[1] is not None:
        arguments = (None, tuple(source))
    state = (*split_factories(binding.values), *(binding.instances if needs_call(binding) else ()))
    given = (*arguments, definition.options._asdict(), definition.home)
    limits = [(name, limit.given) for name, limit in binding.interface.named]
    return load_tool, (*given, limits) if limits else given, state


def with_limits(binding: Binding, limits: Stored) -> Binding:
    """Gives a binding the stored limits, in place of any that its module's own tool has now."""
    if not limits and not binding.interface.named:
        return binding
    from toolveil._limits.interface import check_names, limited, named_limits, unlimited

    base = unlimited(binding.interface)
    # If a parameter has been renamed since, the tool must not open without its limit.
    check_names([name for name, _ in limits], [base], f'tool "{binding.definition.name}"')
    return binding.through(limited(base, named_limits(limits)))


def needs_call(binding: Binding) -> bool:
    """Whether anything reads the toolset's instance, which may hold much that cannot be pickled."""
    values = (binding.definition.unfinished_defaults | binding.values).values()
    takes_call = any(type(value) is PerCall and value.call_parameter for value in values)
    return takes_call or bool(binding.definition.hooks or binding.definition.on_refusal)


@stored
def load_per_call(factory: Callable[..., Any]) -> PerCall:
    return PerCall(factory)


# A toolset's instance may hold one.
copyreg.pickle(PerCall, lambda marker: (load_per_call, (marker.factory,)))


def split_factories(values: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    factories = {name: value.factory for name, value in values.items() if type(value) is PerCall}
    return {name: value for name, value in values.items() if name not in factories}, factories


def joined(values: dict[str, Any], factories: dict[str, Any]) -> dict[str, Any]:
    """Undoes `split_factories`."""
    return values | {name: PerCall(factory) for name, factory in factories.items()}


@stored
def find_tool(reference: str) -> Any:
    """Returns what a name holds, without the binding that reaching it through a class adds."""
    from pkgutil import resolve_name

    module, _, path = reference.partition(":")
    owner, _, name = path.rpartition(".")
    found = inspect.getattr_static(resolve_name(f"{module}:{owner}"), name)
    return found.__func__ if type(found) in (classmethod, staticmethod) else found


def load_binding(reference: str | None, source: object, options: Options, home: str) -> Binding:
    """Makes the binding of a pickled tool, as yet with no values."""
    original: Binding | None = None
    with suppress(*([] if source is None else [AttributeError])):
        original = find_tool(reference)._toolveil_binding if reference else None
    if original is None or not (source is None or original.definition.signature.source == source):
        return Binding(Interface(Definition(Signature(source), options, home)), {})
    definition = original.definition
    if definition.options == options:
        return original.copy({})
    return original.copy({}, type(definition)(definition.signature, options, home))


def _original(tool: Any) -> tuple[str, object] | None:
    """Finds a tool that a module holds, which this one is or is a copy of."""
    binding = tool._toolveil_binding
    for reference, candidate in _candidates(binding.definition):
        if type(candidate) is type(tool) and binding.descends_from(candidate._toolveil_binding):
            return reference, candidate
    return None


def _candidates(definition: Definition) -> Iterator[tuple[str, Any]]:
    function = definition.signature.innermost
    reference = f"{getattr(function, '__module__', '')}:{getattr(function, '__qualname__', '')}"
    with suppress(AttributeError, ImportError, ValueError):
        yield reference, find_tool(reference)
    for name, value in list(getattr(sys.modules.get(definition.home), "__dict__", {}).items()):
        yield f"{definition.home}:{name}", value


def _is_picklable(source: object) -> bool:
    import pickle

    try:
        pickle.dumps(source)
    except Exception:
        return False
    return True
