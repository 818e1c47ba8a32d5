"""Follows `$ref` within one schema. Nothing is ever fetched."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from toolveil._schema.walk import Schema, copied, subschemas

DEFINITIONS = ("$defs", "definitions")
COMBINING = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_MAX_REFERENCES_IN_A_ROW = 64
DEPENDENT = ("dependentSchemas", "dependencies")


def steps_of(reference: str) -> list[str]:
    steps = unquote(reference).split("/")[1:]
    return [step.replace("~1", "/").replace("~0", "~") for step in steps]


def target_of(reference: str, root: Schema) -> Any:
    """Returns what a reference points to, or None if that is no part of `root`."""
    if not reference.startswith("#"):
        return None
    if reference != "#" and not reference.startswith("#/"):
        for part in subschemas(root):  # an anchor, which draft 7 writes as an `$id`
            if reference in (f"#{part.get('$anchor')}", part.get("$id")):
                return part
        return None
    found: Any = root
    try:
        for step in steps_of(reference):
            found = found[int(step) if isinstance(found, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return found if isinstance(found, dict | bool) else None


def is_opaque(root: Schema) -> bool:
    """True if a reference may lead somewhere that `target_of` does not follow it to."""
    parts = list(subschemas(root))
    references = [part["$ref"] for part in parts if "$ref" in part]
    # An `$id` further in changes what the references below it mean.
    has_own_base = any(not str(part.get("$id", "#")).startswith("#") for part in parts[1:])
    return (
        any("$dynamicRef" in part or "$recursiveRef" in part for part in parts)
        or (has_own_base and bool(references))
        or any(target_of(reference, root) is None for reference in references)
    )


def pointers_in(data: Any, pointer: str = "#") -> dict[int, str]:
    """Returns the JSON pointer of each object in the data, under the object's id."""
    pointers = {id(data): pointer} if isinstance(data, dict) else {}
    for key, part in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(part, dict | list):
            step = str(key).replace("~", "~0").replace("/", "~1")
            pointers |= pointers_in(part, f"{pointer}/{step}")
    return pointers


def takes_null(schema: Any, root: Schema) -> bool:
    """Whether null meets the schema, as far as its types, values and options tell."""
    if not isinstance(schema, dict):
        return schema is not False
    if schema.get("nullable") is True:
        return True
    options = schema.get("anyOf") or schema.get("oneOf") or [True]
    further = [target_of(schema.get("$ref", ""), root), *schema.get("allOf", ())]
    return (
        "null" in schema.get("type", "null")
        and None in schema.get("enum", [None])
        and schema.get("const") is None
        and any(takes_null(option, root) for option in options)
        and all(takes_null(part, root) for part in further)
    )


def beside(schema: Schema, root: Schema) -> list[Schema]:
    """Returns the schemas that `schema` applies to the same value as itself."""
    found = [target_of(schema["$ref"], root)] if "$ref" in schema else []
    for keyword in filter(schema.__contains__, COMBINING):
        found += schema[keyword] if isinstance(schema[keyword], list) else [schema[keyword]]
    found += [part for keyword in DEPENDENT for part in schema.get(keyword, {}).values()]
    return [part for part in found if isinstance(part, dict)]


def applying(schema: Schema, root: Schema) -> Iterator[Schema]:
    """Yields `schema`, and each that applies to the same value, once."""
    seen, pending = {id(schema)}, [schema]
    while pending:
        yield (part := pending.pop())
        further = {id(other): other for other in beside(part, root) if id(other) not in seen}
        seen |= further.keys()
        pending += further.values()


def drop_unused_definitions(root: Schema) -> None:
    if root.keys().isdisjoint(DEFINITIONS):
        return
    pointers = pointers_in(root)  # an anchor does not say where its target is
    used: set[tuple[str, ...]] = set()
    pending = [{key: held for key, held in root.items() if key not in DEFINITIONS}]
    while pending:
        for part in subschemas(pending.pop()):
            target = target_of(part["$ref"], root) if "$ref" in part else None
            place = tuple(steps_of(pointers.get(id(target)) or part.get("$ref", ""))[:2])
            if len(place) == 2 and place[0] in DEFINITIONS and place not in used:
                used.add(place)
                pending.append({"not": root[place[0]][place[1]]})  # it may be a plain `true`
    for keyword in filter(root.__contains__, DEFINITIONS):
        root[keyword] = {name: v for name, v in root[keyword].items() if (keyword, name) in used}
        if not root[keyword]:
            del root[keyword]


def inline_reference(schema: Schema, root: Schema) -> None:
    """Puts a copy in place of a reference, since other properties may share its target."""
    for _ in range(_MAX_REFERENCES_IN_A_ROW):
        if "properties" in schema or "required" in schema:
            return
        if "$ref" in schema:
            keyword, inner = "$ref", target_of(schema["$ref"], root)
        elif len(schema.get("allOf", ())) == 1:
            keyword, inner = "allOf", schema["allOf"][0]
        else:
            return
        if not isinstance(inner, dict):
            return
        del schema[keyword]
        for key in inner:
            if key not in schema and key not in DEFINITIONS:
                schema[key] = copied(inner[key])


def forbid_null(schema: Schema) -> None:
    for keyword in filter(schema.__contains__, ("anyOf", "oneOf")):
        others = [option for option in schema[keyword] if option != {"type": "null"}]
        schema[keyword] = others or schema[keyword]
    if isinstance(schema.get("type"), list):
        types = [kind for kind in schema["type"] if kind != "null"]
        if types:
            schema["type"] = types[0] if len(types) == 1 else types
    schema.pop("nullable", None)
    if schema.get("default", ...) is None:
        del schema["default"]


def require(owner: Schema, key: str) -> None:
    """Makes a property required, so that its default no longer applies."""
    owner["required"] = [*dict.fromkeys([*owner.get("required", ()), key])]
    if isinstance(member := owner.get("properties", {}).get(key), dict):
        member.pop("default", None)


def reachable(schema: Schema, root: Schema) -> Iterator[Schema]:
    """Yields all that is inside a schema, or that it refers to, once."""
    seen, pending = set(), [schema]
    while pending:
        for part in subschemas(pending.pop()):
            yield part
            target = target_of(part["$ref"], root) if "$ref" in part else None
            if isinstance(target, dict) and id(target) not in seen:
                seen.add(id(target))
                pending.append(target)
