"""Takes properties out of a JSON schema, and says so where it cannot be sure to have done it."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from toolveil._facts.paths import Branch, Route
from toolveil._facts.values import ABSENT
from toolveil._schema import references
from toolveil._schema.docstring import read_docstring
from toolveil._schema.forms import Parts, arguments_of
from toolveil._schema.places import Place, cleared
from toolveil._schema.references import (
    COMBINING,
    DEFINITIONS,
    DEPENDENT,
    applying,
    forbid_null,
    inline_reference,
    is_opaque,
    require,
    takes_null,
    target_of,
)
from toolveil._schema.walk import Schema, copied, subschemas
from toolveil.rules import exclude_unknown, exposed
from toolveil.rules.facts import Finding

Path = tuple[str, ...]

_SAMPLES = ("default", "example", "examples")
# What these hold is prose, or is about other values than the object's own keys.
_NAMING_NO_KEY = frozenset(
    (
        *("$comment", "$id", "$ref", "$schema", "description", "format", "title", "type"),
        *("additionalProperties", "items", "patternProperties", "unevaluatedProperties"),
        *DEFINITIONS,
        *COMBINING,
    )
)


class Hider:
    """Works on a copy of the schema. Call `hide` for each name, and then `finish`."""

    def __init__(self, original: Schema) -> None:
        self._original = original
        self.schema: Schema = copied(original)
        self.places: dict[str, Place] = {}
        self.findings: list[Finding] = []
        inline_reference(self.schema, original)
        self.schema.setdefault("type", "object")
        self.schema.setdefault("properties", {})
        self.declared = [*self.schema["properties"]]
        self._changed: dict[int, str] = {}
        self._edited: dict[str, Route] = {}
        """The way to each property in the copy, as it was before that property was taken out."""
        self._removed: set[tuple[int, str]] = set()

    def hide(self, name: str, path: Path | None = None) -> None:
        """Hides a property, or a dotted path to one. Give `path` if a step has a dot in it."""
        path = path or ((name,) if name in self.declared else tuple(name.split(".")))
        arguments = arguments_of(self._original)
        reach, route = arguments.reach(path), arguments.route(path)
        self.places[name] = Place(route or Route())
        if is_opaque(self._original):
            self.findings.append(_named_elsewhere(name))
        elif route is None:
            is_named = any(_names(part, path[-1]) for part in applying(self.schema, self.schema))
            hint = exclude_unknown.hint_among(name, reach.near)
            self.findings.append(
                _named_elsewhere(name) if is_named else exclude_unknown.finding(name, hint)
            )
        elif reach.outcome == "recursive":
            text = (
                'Property "{name}" cannot be hidden, because the schema is recursive, and so names '
                "it in another place too"
            )
            self.findings.append(Finding(exposed.CODE, name, text, stops=True))
        # It may have gone with a parent that is hidden too.
        elif edited := arguments_of(self.schema, self._original).route(path):
            self._edited[name] = edited
            is_sent = any(self._is_sent_as_null(leaf) for _, _, leaf in route.leaves())
            self.places[name] = Place(route, takes_null=is_sent)
            if not self._take_out(name, edited, path):
                self.findings.append(_named_elsewhere(name))

    def cut_from_defaults(self, route: Route) -> None:
        """Takes a field that the schema does not declare out of the parameters' defaults."""
        for branch in route.branches:
            if branch.inner:
                _cut_from_samples(self.schema["properties"][branch.spellings[0]], branch.inner)

    def _is_sent_as_null(self, leaf: Branch) -> bool:
        schemas = _parts_of(leaf).inner(["properties"], leaf.slot.name).every()
        return leaf.slot.default is ABSENT or all(takes_null(s, self._original) for s in schemas)

    def _take_out(self, name: str, route: Route, path: Path) -> bool:
        """Edits each object on the way. Returns False if anything else names the property."""
        for form in route.forms:
            for part in form.origin.own:
                self._changed[id(part)] = name
                part.pop("discriminator", None)  # it refers to definitions that are now copied
                _cut_from_samples(part, route)
        for branch in route.branches:
            owner, key = _owner_of(branch), branch.slot.name
            if owner is None:
                return False
            if branch.inner and not self._take_out(name, branch.inner, path[1:]):
                return False
            if not branch.inner and (id(owner), key) not in self._removed:
                self._removed.add((id(owner), key))
                _remove(owner, key, _parts_of(branch).own)
            for part in _parts_of(branch).every():
                if any(self._constrains(other, owner, path) for other in self._conditions(part)):
                    return False
        return all(
            self._take_out(name, inner, path) for inner in (route.items, route.values) if inner
        )

    def _conditions(self, part: Schema) -> Iterator[Schema]:
        """Yields a schema and all that applies beside it, but for the options of its unions."""
        yield part
        for keyword in filter(part.__contains__, ("if", "not")):
            if isinstance(part[keyword], dict):
                yield from applying(part[keyword], self.schema)

    def _require_parents(self, route: Route) -> None:
        """Requires each parent that would be invalid with just the hidden value in it."""
        for contents in filter(None, (route.items, route.values)):
            self._require_parents(contents)
        for branch in route.branches:
            owner, key, inner = _owner_of(branch), branch.slot.name, branch.inner
            if inner is None or owner is None or key not in owner["properties"]:
                continue
            self._require_parents(inner)
            if inner.branches and not any(_can_be_made_up(branch, b) for b in inner.branches):
                require(owner, key)
                for form in inner.forms:
                    for part in form.origin.own:
                        forbid_null(part)

    def _check_case(self, name: str, route: Route) -> None:
        """A server written in Go would read a visible `ID` as the hidden `id`."""
        for branch in route.branches:
            step = branch.slot.name
            for key in (_owner_of(branch) or {}).get("properties", ()):
                if key != step and key.casefold() == step.casefold():
                    text = (
                        'Property "{name}" cannot be hidden, because a server that ignores case '
                        'would take "{key}" for it; hide that too'
                    )
                    self.findings.append(
                        Finding(exposed.CODE, name, text, {"key": key}, stops=True)
                    )
        for inner in (route.items, route.values, *(branch.inner for branch in route.branches)):
            if inner:
                self._check_case(name, inner)

    def finish(self, is_remote: bool = True) -> None:
        """Drops the definitions that are no longer used, and mends the references that remain.

        A tool that `is_remote` is sent the parents that the model leaves out.
        """
        if not self.places:
            return
        for name, route in self._edited.items() if is_remote and not self.findings else ():
            self._require_parents(route)
            self._check_case(name, route)
        leaves = (leaf for place in self.places.values() for _, _, leaf in place.route.leaves())
        supplied = {leaf.slot.name for leaf in leaves}
        self.places = {n: place._replace(supplied=supplied) for n, place in self.places.items()}
        self._mend_references()
        references.drop_unused_definitions(self.schema)
        for part in subschemas(self.schema):
            target = target_of(part["$ref"], self.schema) if "$ref" in part else None
            if id(target) in self._changed:  # the server would take the property there too
                self.findings.append(_named_elsewhere(self._changed[id(target)]))

    def _mend_references(self) -> None:
        """Gives a new target to each reference whose own has been taken out."""
        moved: dict[str, str] = {}
        pending = [self.schema]
        while pending:
            for part in list(subschemas(pending.pop())):
                is_lost = "$ref" in part and target_of(part["$ref"], self.schema) is None
                if is_lost and target_of(part["$ref"], self._original) is not None:
                    pending += self._move_target(part, moved)

    def _move_target(self, part: Schema, moved: dict[str, str]) -> list[Schema]:
        """Mends the likes of `{"$ref": "#/properties/user_id"}`, which zod writes for a repeat."""
        reference, new = part["$ref"], []
        if reference not in moved:
            definitions = self.schema.setdefault("$defs", {})
            name = f"Shared{len(definitions)}"
            while name in definitions:
                name += "_"
            target = copied(target_of(reference, self._original))
            if isinstance(target, dict):
                own = ("description", "title", *_SAMPLES)
                target = {keyword: held for keyword, held in target.items() if keyword not in own}
                new.append(target)
            definitions[name], moved[reference] = target, f"#/$defs/{name}"
        part["$ref"] = moved[reference]
        return new

    def _constrains(self, part: Schema, owner: Schema, path: Path) -> bool:
        """Whether `part`, which applies to the same object as `owner`, names the property."""
        if len(path) == 1:
            return _names(part, path[0])
        inner = part.get("properties", {}).get(path[0]) if part is not owner else None
        return path[-1] in _words([inner, part.get("const"), part.get("enum")]) or (
            "$ref" in _words(inner)
        )


def _named_elsewhere(name: str) -> Finding:
    text = (
        'Property "{name}" cannot be hidden, because the schema names it in another place, as in '
        "anyOf, if or dependentRequired; give Tool.from_schema() a schema without that place"
    )
    return Finding(exposed.CODE, name, text, stops=True)


def _parts_of(branch: Branch) -> Parts:
    return cast(Parts, branch.form.origin)


def _owner_of(branch: Branch) -> Schema | None:
    """Returns the object's own schema, if that is the one which declares the step."""
    owner = next((part for part in _parts_of(branch).own if "properties" in part), None)
    declaring = [
        p for p in _parts_of(branch).every() if branch.slot.name in p.get("properties", ())
    ]
    return owner if all(part is owner for part in declaring[:1]) else None


def _can_be_made_up(parent: Branch, inside: Branch) -> bool:
    """True if a parent's default, or else nothing, is valid once the step inside it is set."""
    default = parent.slot.origin if isinstance(parent.slot.origin, dict) else {}
    required = {key for part in _parts_of(inside).every() for key in part.get("required", ())}
    # A step that is itself made up is not missing. One that cannot be has been made required.
    is_made_up = inside.inner is not None and any(
        _can_be_made_up(inside, branch) for branch in inside.inner.branches
    )
    return required <= {*default, *([inside.slot.name] if is_made_up else [])}


def _remove(owner: Schema, key: str, around: Sequence[Schema]) -> None:
    del owner["properties"][key]
    if isinstance(owner.get("required"), list):
        owner["required"] = [name for name in owner["required"] if name != key]
    for bound in filter(owner.get, ("minProperties", "maxProperties")):
        owner[bound] -= 1
    for part in around:
        if isinstance(part.get("description"), str) and key in part["description"]:
            part["description"] = read_docstring(
                part["description"], owner["properties"], [key]
            ).text


def _cut_from_samples(schema: Schema, route: Route) -> None:
    for keyword in filter(schema.__contains__, _SAMPLES):
        sample = schema[keyword]
        if isinstance(sample, list) and (keyword == "examples" or not route.items):
            schema[keyword] = [cleared(route, one) for one in sample]
        else:
            schema[keyword] = cleared(route, sample)


def _names(schema: Schema, key: str) -> bool:
    """Whether the schema says anything of an object's `key`, by any keyword, a vendor's too."""
    for keyword, held in schema.items():
        if keyword == "properties":
            held = [*held]
        elif keyword in DEPENDENT:
            held = [
                [name, value if isinstance(value, list) else None] for name, value in held.items()
            ]
        elif keyword in _SAMPLES:
            samples = held if isinstance(held, list) else [held]
            held = [[*sample] for sample in samples if isinstance(sample, dict)]
        if keyword not in _NAMING_NO_KEY and key in _words(held):
            return True
    return False


def _words(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for part in (*data, *data.values()) if isinstance(data, dict) else data:
            yield from _words(part)
