"""Finds what the model can set, at any depth, under the name of one of a toolset's values."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, get_args, get_origin

from toolveil._live.annotations import ALIASES, QUALIFIERS, Scope, field_types, has_fields
from toolveil._live.signature import is_field
from toolveil.rules import value
from toolveil.rules.facts import Finding


class Part(NamedTuple):
    """A type or a schema inside another."""

    key: str | None
    """None for an item of a list or a union."""
    node: Any
    aliases: Sequence[str] = ()
    """The other keys under which the model can set it."""


def first_lookalike(
    roots: Iterable[Part],
    parts_of: Callable[[Any], Iterable[Part]],
    fields: Collection[str],
    mapped: Collection[str],
) -> list[Finding]:
    """Returns the finding for the shallowest key that is like a field and is not in `mapped`."""
    pending: deque[tuple[tuple[str, ...], Part]] = deque(((), part) for part in roots)
    seen: dict[tuple[int, object], object] = {}
    while pending:
        path, (key, node, aliases) = pending.popleft()
        if key is not None:
            path = (*path, key)
            if finding := value.lookalike(path, fields, mapped, aliases):
                return [finding]
        # A shared model is read once, and once more for each path that `mapped` may excuse.
        is_on_the_way = any(each.startswith(f"{'.'.join(path)}.") for each in mapped)
        if (visit := (id(node), path if is_on_the_way else None)) not in seen:
            seen[visit] = node  # this keeps its id from being used again
            pending += ((path, part) for part in parts_of(node))
    return []


def parts_of_annotation(annotation: Any) -> Iterator[Part]:
    yield from (Part(None, argument) for argument in get_args(annotation))
    if origin := get_origin(annotation):
        yield Part(None, origin)
    elif isinstance(annotation, ALIASES):
        yield Part(None, annotation.__value__)
    elif isinstance(annotation, type) and has_fields(annotation):
        declared = getattr(annotation, "__pydantic_fields__", {})
        for name, hint in field_types(annotation).items():
            default = declared.get(name) or getattr(annotation, name, None)
            yield Part(name, hint, aliases_in(hint, default))


def aliases_in(annotation: Any, default: object) -> list[str]:
    """Returns each key that a `Field`, in the annotation or as the default, reads a value from."""
    if get_origin(annotation) in QUALIFIERS:
        return aliases_in(get_args(annotation)[0], default)
    notes = [default, *(note for note, _ in Scope({}, {}).metadata(annotation))]
    aliases: list[str] = []
    for field in filter(is_field, notes):
        alias = getattr(field, "validation_alias", None)
        # Of AliasChoices, each choice counts. Of an AliasPath, each step does.
        for choice in getattr(alias, "choices", [alias]):
            aliases += [step for step in getattr(choice, "path", [choice]) if isinstance(step, str)]
    return aliases
