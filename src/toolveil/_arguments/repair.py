"""Mends the slips that models make in arguments, with the JSON schema as the guide."""

import math
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import from_json

from toolveil._schema.references import target_of

Schema = Mapping[str, Any]
Path = tuple[str | int, ...]

MAY_BE_INFINITE = re.compile(r"nan|inf|\de\+?[\d_]{3}|\d{200}|\\u00[2-7]", re.I)
_MAY_SPELL_JSON = re.compile(r"\s*(?:[\[{]|null|[-+]?(?:nan|inf|[\d_.]+e|[\d_]{200}))", re.I)


class NotFiniteError(Exception):
    """NaN or an infinity, which pydantic lets into nested models and `Any`."""

    def __init__(self, path: Path) -> None:
        self.path = path


def repair(arguments: dict[str, Any], schema: Schema, decodes: bool = True) -> bool:
    """Drops the nulls that mean "the default" and, if it `decodes`, JSON's quotes, in place.

    Returns whether anything changed.
    """
    repairer = _Repairer(schema, decodes)
    repairer.members(arguments, [schema], ())
    return repairer.has_changed


class _Repairer:
    def __init__(self, root: Schema, decodes: bool) -> None:
        self._root = dict(root)
        self._decodes = decodes
        self.has_changed = False

    def value(self, value: Any, options: Sequence[Schema], path: Path) -> Any:
        if isinstance(value, str) and options and not _accepts(options, value, "string"):
            decoded = _decoded(value)
            value = decoded if self._decodes or isinstance(decoded, float) else value
            self.has_changed |= not isinstance(value, str)
        if isinstance(value, float) and not math.isfinite(value):
            raise NotFiniteError(path)
        if isinstance(value, dict):
            self.members(value, options, path)
        elif isinstance(value, list):
            self._items(value, options, path)
        elif isinstance(value, int) and abs(value) > sys.float_info.max:  # noqa: SIM102
            if any(option.get("type") == "number" for option in options):
                raise NotFiniteError(path)
        return value

    def members(self, members: dict[str, Any], options: Sequence[Schema], path: Path) -> None:
        objects = [option for option in options if "object" in option.get("type", "object")]
        for key, member in list(members.items()):
            if member is not None and not _may_need_repair(member):
                continue
            declaring = [owner for owner in objects if key in owner.get("properties", ())]
            inner = self.options(
                [owner["properties"][key] for owner in declaring]
                or [owner.get("additionalProperties") for owner in objects]
            )
            members[key] = member = self.value(member, inner, (*path, key))
            is_optional = any(key not in owner.get("required", ()) for owner in declaring)
            if member is None and is_optional and not _accepts(inner, None, "null"):
                del members[key]
                self.has_changed = True

    def _items(self, items: list[Any], options: Sequence[Schema], path: Path) -> None:
        inner = self.options(
            [
                schema
                for option in options
                if "array" in option.get("type", "array")
                for schema in option.get("prefixItems") or [option.get("items")]
            ]
        )
        for index, item in enumerate(items):
            if _may_need_repair(item):
                items[index] = self.value(item, inner, (*path, index))

    def options(self, schemas: Sequence[Any], seen: tuple[str, ...] = ()) -> list[Schema]:
        """The alternatives that the schemas allow, with references and unions opened."""
        options: dict[int, Schema] = {}
        for schema in schemas:
            found: Sequence[Schema]
            if not isinstance(schema, Mapping):
                found = [{}]
            elif reference := schema.get("$ref"):
                target = target_of(reference, self._root)
                found = [] if reference in seen else self.options([target], (*seen, reference))
            elif union := schema.get("anyOf") or schema.get("oneOf"):
                found = self.options(union, seen)
            else:
                found = [schema]
            # Without this, a union of recursive models would double the list at each level.
            options |= {id(option) if option else 0: option for option in found}
        return list(options.values())


def _may_need_repair(value: object) -> bool:
    """A quick test, which spares most values the look-up of their schema."""
    if isinstance(value, str):
        return _MAY_SPELL_JSON.match(value) is not None
    if isinstance(value, (int, float)):
        return not abs(value) <= sys.float_info.max
    return bool(value)


def _accepts(options: Sequence[Schema], value: str | None, json_type: str) -> bool:
    for option in options:
        if value is None and option.get("nullable") is True:
            return True
        if "enum" in option or "const" in option:
            if value in option.get("enum", [option.get("const")]):
                return True
        elif json_type in option.get("type", json_type):
            return True
    return False


def _decoded(text: str) -> Any:
    """The object, list, null or non-finite number that `text` spells; else `text` itself."""
    try:
        if text.lstrip().startswith(("{", "[", "null")):
            return from_json(text)
        number = float(text)
    except ValueError:
        return text
    return text if math.isfinite(number) or text.strip("+- ").isdigit() else number
