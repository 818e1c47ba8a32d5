"""Pickles a tool as a reference to its module's own object, plus its options and bound values.

A decorator takes over its function's name, so the function itself cannot be pickled. The
reference also keeps `provide` working on the other side. Pickles name only `toolveil._pickling`.
"""

import inspect
import pickle
import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from toolveil._arguments.interface import Interface
from toolveil._live.definition import Definition, Options
from toolveil._live.signature import Signature
from toolveil._markers import PerCall
from toolveil._tool.tool import Tool
from toolveil._tool.toolset import Toolset
from toolveil._values.binding import Binding

_F = TypeVar("_F", bound=Callable[..., Any])


def _stored(function: _F) -> _F:
    function.__module__ = "toolveil._pickling"
    return function


def reduce_tool(tool: Tool) -> tuple[Any, ...]:
    binding = tool._toolveil_binding
    definition = binding.definition
    source, found = definition.signature.source, _original(binding)
    arguments: tuple[str | None, object]
    if found is None:
        arguments = (None, source)
    elif definition.home == "__main__" and _is_picklable(source):
        # Another process does not run what is under `if __name__ == "__main__":`.
        arguments = (found[0], source)
    elif found[1] is tool:
        return find_tool, (found[0],)
    else:
        arguments = (found[0], None)
    state = split_factories(binding.values)
    return load_tool, (*arguments, definition.options._asdict(), definition.home), state


def split_factories(values: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    factories = {name: each.factory for name, each in values.items() if type(each) is PerCall}
    return {name: each for name, each in values.items() if name not in factories}, factories


@_stored
def find_tool(reference: str) -> Any:
    """What a name holds, without the binding that reaching it through a class would add."""
    module, _, path = reference.partition(":")
    owner, _, name = path.rpartition(".")
    found = inspect.getattr_static(pkgutil.resolve_name(f"{module}:{owner}"), name)
    return found.__func__ if type(found) in (classmethod, staticmethod) else found


@_stored
def load_tool(reference: str | None, source: object, options: dict[str, Any], home: str) -> Tool:
    original = None
    with suppress(*([] if source is None else [AttributeError])):
        original = find_tool(reference) if reference else None
    wanted = Options(**options)
    if source is not None and not _is_made_from(original, source):
        return Tool(Binding(Interface(Definition(Signature(source), wanted, home)), {}))
    assert original is not None
    binding = original._toolveil_binding
    is_same = binding.definition.options == wanted
    return Tool(
        binding.copy(
            {}, None if is_same else Definition(binding.definition.signature, wanted, home)
        )
    )


@_stored
def load_toolset(cls: type) -> Toolset[Any]:
    return Toolset(cls)


# The two forms that the first release wrote.
def look_up(make: type[Tool], reference: str, values: dict[str, Any]) -> Any:
    tool = find_tool(reference)
    return make(tool._toolveil_binding.bind(values)) if values else tool


def rebuild(
    make: type[Tool], source: object, options: Options, home: str, values: dict[str, Any]
) -> Tool:
    return make(Binding(Interface(Definition(Signature(source), options, home)), values))


def _original(binding: Binding) -> tuple[str, Tool] | None:
    """A tool that a module holds, which this one is or is a copy of."""
    for reference, candidate in _candidates(binding.definition):
        if type(candidate) is Tool and binding.descends_from(candidate._toolveil_binding):
            return reference, candidate
    return None


def _candidates(definition: Definition) -> Iterator[tuple[str, Any]]:
    function = definition.signature.innermost
    reference = f"{getattr(function, '__module__', '')}:{getattr(function, '__qualname__', '')}"
    with suppress(AttributeError, ImportError, ValueError):
        yield reference, find_tool(reference)
    for name, value in list(getattr(sys.modules.get(definition.home), "__dict__", {}).items()):
        yield f"{definition.home}:{name}", value


def _is_made_from(tool: object, source: object) -> bool:
    if not isinstance(tool, Tool):
        return False
    return bool(tool._toolveil_binding.definition.signature.source == source)


def _is_picklable(source: object) -> bool:
    try:
        pickle.dumps(source)
    except Exception:
        return False
    return True
