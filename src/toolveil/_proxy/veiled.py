"""One of the server's tools under the policy. The runtime does the hiding and the limiting."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, starmap
from pathlib import Path
from typing import Any, NamedTuple, cast

from toolveil._arguments.objects import owners_in
from toolveil._arguments.refusal import problem_at, refusal
from toolveil._definition.options import Options
from toolveil._facts.paths import Route
from toolveil._from_schema.accept import accepted
from toolveil._from_schema.definition import SchemaDefinition, SchemaSource
from toolveil._from_schema.interface import load_binding_from_schema
from toolveil._limits.interface import limited_at
from toolveil._limits.kinds import Choices, Either, Limit, Matching, Under
from toolveil._limits.targets import Target, targets_of
from toolveil._proxy.policy import Policy, Rule
from toolveil._schema.forms import arguments_of, json_types_of
from toolveil._schema.references import drop_unused_definitions
from toolveil._schema.walk import Schema, copied
from toolveil._values.binding import Binding
from toolveil.rules.value import loosely

_KINDS = {
    str: ("string",),
    bool: ("boolean",),
    int: ("integer", "number"),
    float: ("number",),
    list: ("array",),
    dict: ("object", "mapping"),
    type(None): ("null",),
}


class _UnveilableError(Exception):
    pass


class Covered(NamedTuple):
    """A path in a tool, and the rule that pins or limits it."""

    path: str
    rule: Rule


class VeiledTool:
    def __init__(self, listing: Mapping[str, Any], policy: Policy) -> None:
        self.original = listing
        self.name: str = listing["name"]
        self.listing = listing
        """What the client is given."""
        self.withheld: str | None = None
        """Why it is not served."""
        self.is_left_out = policy.leaves_out(self.name)
        self.matched: set[Rule] = set()
        self.covered: list[Covered] = []
        self.binding: Binding | None = None
        self._rules = policy.rules_for(self.name)
        self._guarded_keys = {loosely(rule.name) for rule in self._rules if "." not in rule.name}
        self._limited: list[Route] = []
        try:
            if policy.rules:
                self._veil(policy)
        except _UnveilableError as error:
            self.withheld = str(error)
        if policy.rules and not (self.covered or self.withheld or policy.passes(self.name)):
            option = f"--pass {shlex.quote(self.name)}"
            self.withheld = f"no pin or limit touches it; to serve it all the same, add {option}"

    @property
    def is_served(self) -> bool:
        return not (self.withheld or self.is_left_out)

    def for_server(self, sent: object) -> object:
        """Returns the arguments that the server is to get, or raises ArgumentError."""
        if sent is not None and not isinstance(sent, dict):
            raise refusal(self.name, ["The arguments must be a JSON object"])
        if self._guarded_keys:
            self._refuse_undeclared(sent)
        if self.binding is None:
            return sent
        values = self.binding.read(sent, decodes=False)
        definition = cast(SchemaDefinition, self.binding.definition)
        return definition.merged(values | self.binding.values)

    def _refuse_undeclared(self, sent: object) -> None:
        """Refuses each key that is like a NAME, but where the schema has it and it is limited."""
        allowed = {(id(o), key) for route in self._limited for o, key in owners_in(route, sent)}
        pending: list[tuple[tuple[str, ...], object]] = [((), sent)]
        while pending:
            at, data = pending.pop()
            if isinstance(data, list):
                pending += [(at, item) for item in data if isinstance(item, dict | list)]
            for key, value in data.items() if isinstance(data, dict) else ():
                if loosely(key) in self._guarded_keys and (id(data), key) not in allowed:
                    raise refusal(self.name, [problem_at((*at, key), "Unknown argument")])
                if isinstance(value, dict | list):
                    pending.append(((*at[:7], key), value))

    def _veil(self, policy: Policy) -> None:
        try:
            schema = accepted(self.name, self.original.get("inputSchema", {}))
        except ValueError as error:
            raise _UnveilableError(str(error)) from None
        arguments = arguments_of(schema)
        applying = [rule for rule in policy.rules if rule.tool in (None, self.name)]
        paths = {rule: arguments.paths_named(rule.name) for rule in applying}
        self.matched = {rule for rule in applying if paths[rule] != []}
        found = {rule: paths[rule] for rule in self._rules if rule in self.matched}
        if not found:
            return
        if None in found.values():
            raise _UnveilableError("its schema has too many paths")
        narrower = _without_text_for_parents(schema, chain(*filter(None, found.values())))
        pins: dict[str, object] = {}
        pinned_by: dict[str, Rule] = {}
        for rule, own_paths in found.items():
            for path in own_paths if own_paths and rule.is_pin else ():
                dotted = ".".join(path)
                pinned_by.pop(dotted, None)  # the last rule holds, and is listed last
                pinned_by[dotted] = rule
                pins[dotted] = _pinned_value(rule, arguments.route(path))
        self.covered = [*starmap(Covered, pinned_by.items())]
        description = self.original.get("description")
        source = SchemaSource(
            dict, self.name, narrower, description if type(description) is str else ""
        )
        binding = load_binding_from_schema(source, Options(tuple(pins)), "").bind(pins)
        for finding in binding.definition.findings:
            raise _UnveilableError(f"its schema has no sure place to take {finding.name} from")
        self.binding = self._with_limits(binding, [rule for rule in found if not rule.is_pin])
        view = self.binding.interface.view
        self.listing = {**self.original, "inputSchema": view.less_hidden}
        if source.description:
            self.listing["description"] = view.description

    def _with_limits(self, binding: Binding, rules: Sequence[Rule]) -> Binding:
        alternatives: dict[tuple[str, str], list[Rule]] = {}
        for rule in rules:
            alternatives.setdefault((loosely(rule.name), rule.kind), []).append(rule)
        limits: list[tuple[Target, Limit]] = []
        try:
            for same in alternatives.values():
                for target in targets_of(binding.definition, same[0].name):
                    limits.append((target, _limit(same, target)))
                    self.covered += [Covered(".".join(target.path), rule) for rule in same]
                    self._limited.append(target.route)
            interface = limited_at(binding.interface, limits) if limits else binding.interface
        except TypeError as error:
            raise _UnveilableError(str(error)) from None
        if interface.allows_nothing:
            raise _UnveilableError("its schema takes none of the values that are allowed")
        return binding.through(interface)


def _readings(text: str) -> Iterator[object]:
    """Yields a VALUE as text, and then as JSON."""
    yield text
    with suppress(ValueError, RecursionError):
        yield json.loads(text, parse_constant=int)


def _pinned_value(rule: Rule, route: Route | None) -> object:
    slots = [leaf.slot for _, _, leaf in route.leaves()] if route else []
    kinds = {kind for slot in slots for kind in json_types_of(slot)}
    for value in _readings(rule.value):
        is_listed = any(slot.choices is None or value in slot.choices for slot in slots)
        if is_listed and not kinds.isdisjoint((*_KINDS[type(value)], "any")):
            return value
    raise _UnveilableError(f"its {rule.name} cannot take the value that is pinned")


def _limit(alternatives: Sequence[Rule], target: Target) -> Limit:
    texts = [rule.value for rule in alternatives]
    if alternatives[0].kind == "allow":
        return Choices([_allowed_value(text, target) for text in texts])
    limits: list[Limit] = [
        Under(Path(text)) if alternatives[0].kind == "under" else Matching(re.compile(text))
        for text in texts
    ]
    return limits[0] if len(limits) == 1 else Either(limits)


def _allowed_value(text: str, target: Target) -> object:
    takes_text = target.classes is None or "builtins.str" in target.classes
    if target.choices is not None:
        takes_text = str in target.choices.classes
    last = [*_readings(text)][-1]
    return text if takes_text or isinstance(last, list | dict) else last


def _without_text_for_parents(schema: Schema, paths: Iterable[tuple[str, ...]]) -> Schema:
    """Leaves no way to send a path's parent as text, which many servers would read as JSON."""
    narrower = copied(schema)
    for path in paths:
        if len(path) > 1:
            _take_strings_away(arguments_of(narrower, schema).route(path))
    if narrower != schema:
        drop_unused_definitions(narrower)
    return narrower


def _take_strings_away(route: Route | None) -> None:
    if route is None:
        return
    for form in route.forms:
        for part in form.origin.own:
            _without_string(part)
    for inner in (route.items, route.values, *(branch.inner for branch in route.branches)):
        _take_strings_away(inner)


def _without_string(schema: Schema) -> None:
    if isinstance(kinds := schema.get("type"), list) and "string" in kinds and len(kinds) > 1:
        kinds.remove("string")
    for keyword in filter(schema.__contains__, ("anyOf", "oneOf")):
        options = [
            o for o in schema[keyword] if not isinstance(o, dict) or o.get("type") != "string"
        ]
        schema[keyword] = options or schema[keyword]
