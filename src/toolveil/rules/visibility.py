"""What the model sees of a tool: the paths of its schema, and what could not be told of them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from toolveil.frameworks.model import Framework
from toolveil.frameworks.traits import LOST, Shows
from toolveil.rules import context
from toolveil.rules.facts import NO_KEYS, NONE, Case, Field, Parameter, UnionMember
from toolveil.rules.markers import is_marked_with, is_skipped
from toolveil.rules.members import (
    context_type,
    context_types,
    is_exactly,
    is_only_context,
    is_plain_data,
)
from toolveil.rules.roles import filled_by_name, is_marked, may_be_hidden

Visibility = Literal["visible", "hidden", "unknown"]

ANY_NAME = "*"
OPEN_MAPPINGS = ("builtins.dict", "typing.Mapping", "collections.abc.Mapping")


class Shown(NamedTuple):
    """One thing that the model can set."""

    path: tuple[str, ...]
    """As the schema has it, with aliases. It ends in "*" for any key of an open mapping."""
    written: tuple[str, ...]
    """As the source has it."""
    members: Sequence[UnionMember]
    parameter: str
    """The parameter that it is, or is inside of."""
    is_parameter: bool = False
    origin: object = None
    other_keys: tuple[str, ...] = ()
    """The further aliases that validation accepts, though the schema does not show them."""


class Surface:
    """All that a tool shows the model."""

    def __init__(self, case: Case) -> None:
        self.parameters: dict[str, Visibility] = {}
        """Each top-level name. A visible one is under its name in the schema."""
        self.shown: list[Shown] = []
        self.skipped: list[Shown] = []
        """What `SkipJsonSchema` keeps out of the schema. Validation still accepts it."""
        self.doubts: list[str] = []
        """The paths that may or may not be shown, or may have more inside them."""
        self.may_have_more = False
        """Its schema could not be read whole, so even the names of its parameters are in doubt."""
        self._case = case
        function, usage, roles = case.function, case.usage, case.roles
        self._shows = _OURS if usage.entry.is_ours else next(iter(usage.framework.shows), _USUAL)
        parameters = [p for p in function.parameters if roles.get(p.name) != "receiver"]
        if usage.own_schema:
            self._add_schema(parameters)
            return
        states = {p.name: _visibility(p, case, self._shows) for p in parameters}
        is_alone = [*states.values()].count("visible") == 1 and not function.variadics
        for parameter in parameters:
            self._add_parameter(parameter, states[parameter.name], is_alone)
        for variadic in function.variadics:
            self._add_variadic(variadic)

    def _add_parameter(self, parameter: Parameter, state: Visibility, is_alone: bool) -> None:
        name, details, shows = parameter.name, self._case.function.details, self._shows
        shown = Shown((name,), (name,), parameter.members, name, is_parameter=True)
        if state == "visible" and is_skipped(parameter.metadata) and shows.skips is not False:
            state = "hidden" if shows.skips else "unknown"
            if shows.skips:
                self.skipped.append(shown)
        elif state == "visible" and (keys := parameter.keys) != NO_KEYS:
            is_used = shows.default_alias if keys.is_in_default else shows.annotated_alias
            if is_used is None or (is_used and not keys.is_known):
                self.doubts.append(name)
            elif is_used:
                shown = shown._replace(path=(keys.shown or name,), other_keys=keys.others)
        if state != "visible":
            self._set(name, state)
            return
        is_by_name = shows.models == "by name"
        fields = () if shows.models == "not at all" else details.fields(name, is_by_name)
        is_one_class = len(parameter.members) == 1 and not parameter.members[0].items()
        is_unread = not fields and context_type(parameter.members)  # its framework is absent
        if is_unread or (fields and is_by_name and len(parameter.members) > 1):
            self.doubts.append(name)
        if fields and is_alone and is_one_class and shows.lone_model_inline:
            self._add_fields(fields, {(name,): ()}, name)
        else:
            self._show(shown)
            self._add_fields(fields, {(name,): shown.path}, name)

    def _add_variadic(self, variadic: Parameter) -> None:
        name = variadic.name
        function, usage, roles = self._case.function, self._case.usage, self._case.roles
        is_shown = self._shows.star_args if variadic.kind == "*" else self._shows.star_kwargs
        fields = [field for field in function.details.fields(name) if field.path[0] != name]
        if fields and (
            usage.entry.is_ours or is_shown is not False or self._shows.lone_model_inline
        ):
            # `**keys: Unpack[Keys]`, which only toolveil is sure to take apart.
            self._add_fields(
                [field for field in fields if field.path[0] not in roles], {(): ()}, name
            )
            if not usage.entry.is_ours:
                self.doubts.append(name)
        elif is_shown:
            self._show(Shown((name,), (name,), variadic.members, name, is_parameter=True))
        elif is_shown is None and function.details.is_used(name) is not False:
            self._set(name, "unknown")
        elif is_shown is None and variadic.kind == "*" and not usage.entry.methods:
            self.doubts.append(name)
        if variadic.kind == "**" and is_shown is False and not fields:
            self.shown.append(Shown(("*",), ("*",), (), name))

    def _add_schema(self, parameters: Sequence[Parameter]) -> None:
        usage, roles = self._case.usage, self._case.roles
        schema, only_input = usage.schema, self._shows.single_input
        if schema is None and only_input and "schema" not in usage.unknown:
            name = parameters[0].name if parameters else only_input
            self._show(Shown((only_input,), (name,), (), name, is_parameter=True))
            return
        if schema is None or not schema.is_complete:
            self.doubts.append("its schema")
            self.may_have_more = True
        fields = schema.fields if schema else ()
        states = {
            field.path[0]: _of_field(field, self._case) for field in fields if len(field.path) == 1
        }
        if usage.entry.is_ours:  # an adapter takes what is hidden out of a written schema
            states |= dict.fromkeys(states.keys() & roles.keys(), "hidden")
        self._add_fields(
            [field for field in fields if states[field.path[0]] == "visible"], {(): ()}, None
        )
        others: Visibility = "hidden" if schema and schema.is_complete else "unknown"
        for name, state in ({parameter.name: others for parameter in parameters} | states).items():
            if state != "visible":
                self.parameters[name] = state
            if states.get(name) == "unknown":
                self.doubts.append(name)

    def _add_fields(
        self,
        fields: Sequence[Field],
        shown_as: dict[tuple[str, ...], tuple[str, ...]],
        parameter: str | None,
    ) -> None:
        """`shown_as` gives the path in the schema for each path in the source, so far."""
        is_by_name = self._shows.models == "by name" and not self._case.usage.own_schema
        for field in fields:
            if field.path[:-1] not in shown_as:  # it is inside one that is skipped
                continue
            if self._case.paths and self._case.hides(field):
                self.parameters[".".join(field.path)] = "hidden"
                continue
            path = (*shown_as[field.path[:-1]], field.keys.shown or field.path[-1])
            shown = Shown(
                path,
                field.path,
                field.members,
                parameter or field.path[0],
                origin=field.origin,
                other_keys=field.keys.others,
            )
            is_plain = not field.keys.shown and not is_skipped(field.metadata)
            if (
                not field.is_sure
                or (is_by_name and not is_plain)
                or (field.in_typed_dict and not self._shows.typed_dicts)
            ):
                self.doubts.append(".".join(field.path))
            if is_skipped(field.metadata) and not is_by_name:
                self.skipped.append(shown)
            else:
                shown_as[field.path] = path
                self._show(shown)

    def _show(self, shown: Shown) -> None:
        self.shown.append(shown)
        if len(shown.path) == 1:
            self.parameters[shown.path[0]] = "visible"
        members = list(_with_items(shown.members))
        if is_exactly(members, OPEN_MAPPINGS):
            self.shown.append(Shown((*shown.path, "*"), (*shown.written, "*"), (), shown.parameter))
        if not all(member.mro for member in shown.members) and self._shows.models != "not at all":
            self.doubts.append(".".join(shown.written))  # its class may have fields

    def _set(self, name: str, state: Visibility) -> None:
        self.parameters[name] = state
        if state == "unknown":
            self.doubts.append(name)


_USUAL = Shows()
_OURS = Shows(False, False, default_alias=True, annotated_alias=True)


def _visibility(parameter: Parameter, case: Case, shows: Shows) -> Visibility:
    function, usage, name = case.function, case.usage, parameter.name
    role = case.roles.get(name)
    if usage.entry.is_ours:
        return "hidden" if role else _unless_in_doubt(parameter, case)
    has_unsure_name = shows.unsure_prefix and name.startswith(shows.unsure_prefix)
    if has_unsure_name or "reshaped" in usage.unknown or function.details.is_in_doubt(name):
        return "unknown"
    if role == "context":
        return _of_context(parameter, case)
    if role == "reserved" and not filled_by_name(parameter, function, usage):
        return _of_reserved(parameter, case)
    if role == "value" and name not in (*usage.excluded, *usage.entry.hides):
        return _of_injected(parameter, usage.framework)
    if role or is_marked(parameter, case) or _is_dependency(parameter, case):
        return "hidden"
    return _of_shape(parameter, usage.framework) or _unless_in_doubt(parameter, case)


def _unless_in_doubt(parameter: Parameter, case: Case) -> Visibility:
    return "unknown" if may_be_hidden(parameter, case) else "visible"


def _of_context(parameter: Parameter, case: Case) -> Visibility:
    usage = case.usage
    may_be_the_named_one = "context_name" in usage.unknown and parameter.name != usage.context_name
    if may_be_the_named_one and is_plain_data(parameter):
        return "unknown"
    if context.is_shown(parameter, case):
        return "visible"
    # Releases differ on whether `str | Context` is a context.
    is_in_mixed_union = context_type(parameter.members) and not is_only_context(parameter)
    return "unknown" if is_in_mixed_union else "hidden"


def _of_injected(parameter: Parameter, framework: Framework) -> Visibility:
    """Judges a parameter whose name some releases take, or whose class is injected."""
    types = [*framework.injected_types, *context_types(framework)]
    is_injected = all(context_type([one], types) or NONE in one.mro for one in parameter.members)
    return "hidden" if is_injected or parameter.name in framework.context_names else "unknown"


def _of_shape(parameter: Parameter, framework: Framework) -> Visibility | None:
    """Judges a parameter that the framework may drop, for its leading underscore or its class."""
    if parameter.name.startswith("_"):
        if any(limit.shape == "underscore" and limit.effect == LOST for limit in framework.limits):
            return "unknown" if parameter.name == "_" else "hidden"
        if "underscore" in framework.unsure_shapes:
            return "unknown"
    for limit in framework.limits:
        if limit.shape == "class" and context_type(parameter.members, limit.types):
            return "hidden"
    return None


def _of_reserved(parameter: Parameter, case: Case) -> Visibility:
    reserved = case.usage.framework.reservation_of(parameter.name)
    if reserved.is_shown is False or is_marked(parameter, case):
        return "hidden"
    # With the class that the name is meant for, it may be hidden, or shown with all its fields.
    is_meant = context_type(parameter.members, reserved.receives) is not None
    return "unknown" if is_meant or reserved.is_shown is None else "visible"


def _of_field(field: Field, case: Case) -> Visibility:
    """Tells whether a top-level field of a written schema is shown."""
    framework = case.usage.framework
    if "reshaped" in case.usage.unknown:
        return "unknown"
    if context_type(field.members, context_types(framework)):
        return "hidden"
    if field.metadata is None:
        return "unknown" if framework.markers else "visible"
    is_hidden = any(is_marked_with(field.metadata, marker.fullname) for marker in framework.markers)
    return "hidden" if is_hidden else "visible"


def _is_dependency(parameter: Parameter, case: Case) -> bool:
    return any(name in parameter.default_classes for name in case.usage.framework.dependencies)


def _with_items(members: Sequence[UnionMember], depth: int = 3) -> Iterator[UnionMember]:
    for member in members:
        yield member
        if depth and "typing.Collection" in member.mro:
            yield from _with_items(member.items(), depth - 1)
