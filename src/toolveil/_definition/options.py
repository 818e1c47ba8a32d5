"""What a decorator, a toolset or an adapter says about a tool, beside its function."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from typing import Any, NamedTuple


class Hook(NamedTuple):
    """One of a toolset's `around` hooks, or its `on_refusal`."""

    function: Callable[..., Any]
    values_class: type


class Options(NamedTuple):
    """Stored pickles hold these by position: add new ones last, with a default."""

    excluded: tuple[str, ...] = ()
    context_name: str | None = None
    agent_type: type | None = None
    name: str | None = None
    description: str | None = None
    receiver: str | None = None
    """A method's first parameter, if it is called neither `self` nor `cls`."""
    toolset_fields: tuple[str, ...] = ()
    inherited_docstring: str = ""
    fields: Mapping[str, str | None] = {}
    """From a parameter to the toolset's field that it gets, or to None if it is the model's."""
    around: tuple[tuple[Callable[..., Any], type], ...] = ()
    """Each `Hook`, as a plain tuple, so that a pickle names no class of ours."""
    on_refusal: tuple[tuple[Callable[..., Any], type], ...] = ()
    metadata: Mapping[str, Any] = {}


def excluded_names(exclude_params: Iterable[str] | None) -> tuple[str, ...]:
    names = (exclude_params,) if isinstance(exclude_params, str) else tuple(exclude_params or ())
    if not all(isinstance(name, str) for name in names):
        raise TypeError("exclude_params takes the names of parameters, as strings")
    return names


def listing_metadata(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    """Returns a copy of what `metadata=` was given, which must not be a second schema."""
    for key in {"name", "description", "inputSchema"}.intersection(metadata or ()):
        raise TypeError(f'metadata= is for the rest of a listing, so it cannot hold "{key}"')
    return deepcopy(dict(metadata)) if metadata else {}
