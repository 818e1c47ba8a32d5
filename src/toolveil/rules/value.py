from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from toolveil.rules.facts import UNKNOWN_FIELD, Case, Field, Finding, Parameter, Usage
from toolveil.rules.markers import has_hiding_marker
from toolveil.rules.roles import may_be_hidden
from toolveil.rules.spelling import suggestion

CODE = "tool-value"


def check(case: Case) -> Iterator[Finding]:
    if not case.usage.toolset_fields:
        return
    for parameter in case.function.parameters:
        if _is_captured(parameter, case):
            yield Finding(
                CODE,
                parameter.name,
                'Parameter "{name}" has an ordinary default, but the toolset\'s value '
                "of that name would replace it; make the default toolveil.REQUIRED, or rename it",
                stops=True,
            )
        elif parameter.name not in case.roles and not may_be_hidden(parameter, case):
            yield from _lookalike_in(parameter, case)
    for variadic in case.function.variadics:
        if variadic.kind == "**" and "excluded" not in case.usage.unknown:
            yield from _lookalike_in(variadic, case)
    for parameter in case.function.parameters:
        name, field = parameter.name, case.usage.toolset_fields.get(parameter.name)
        if field is None or name in case.usage.mapped:
            continue
        if types := case.function.details.mismatch(name, field):
            yield Finding(
                CODE,
                name,
                'Parameter "{name}" receives the toolset\'s value of type {field}, which its '
                "annotation {declared} cannot hold; change one of them, or rename it",
                {"declared": types[0], "field": types[1]},
            )


def first_lookalike(
    visible: Iterable[Field], fields: Collection[str], mapped: Collection[str]
) -> list[Finding]:
    """Reports the shallowest name like `userId` or `filter.user_id`, beside a field `user_id`."""
    by_loose_name = {loosely(field): field for field in fields}
    for candidate in sorted(visible, key=lambda candidate: len(candidate.path)):
        *parents, name = candidate.path
        for key in (name, *candidate.keys.every()):
            dotted, field = ".".join((*parents, key)), by_loose_name.get(loosely(key))
            if field is not None and not {dotted, ".".join(candidate.path)} & {*mapped}:
                return [_lookalike(candidate.path, dotted, field)]
    return []


def _lookalike_in(parameter: Parameter, case: Case) -> list[Finding]:
    name = parameter.name
    function, usage = case.function, case.usage
    inside = function.details.distinct_fields(name, [*usage.mapped, *case.written_paths()])
    visible = [field for field in inside if not case.hides(field)]
    if parameter.kind != "**":
        visible.append(Field((name,), parameter.members, keys=parameter.keys))
    return first_lookalike(visible, usage.toolset_fields, usage.mapped)


def captured_property(name: str) -> Finding:
    """Reports a schema's property that has a default, and by chance a field's name."""
    return Finding(
        CODE,
        name,
        'Property "{name}" has a default, but the toolset\'s value of that name would replace it; '
        'hide it with fields={{"{name}": "{name}"}}, '
        'or leave it to the model with fields={{"{name}": None}}',
        stops=True,
    )


def _lookalike(path: Sequence[str], dotted: str, field: str) -> Finding:
    return Finding(
        CODE,
        path[0],
        'The model can set "{path}", which has the name of the toolset\'s value "{field}"; '
        'hide it with fields={{"{written}": "{field}"}}, '
        'or leave it to the model with fields={{"{path}": None}}',
        {"path": dotted, "written": ".".join(path), "field": field},
        stops=True,
    )


def unknown_fields(mapped: Mapping[str, str | None], fields: Collection[str]) -> list[Finding]:
    """Reports each value of `fields=` that the toolset's class does not have."""
    text = 'fields= gives "{name}" the value "{field}", which the toolset does not have{hint}'
    return [
        Finding(CODE, name, text, {"field": field, "hint": suggestion(field, fields)}, stops=True)
        for name, field in mapped.items()
        if field is not None and field not in fields
    ]


def mistakes_in_fields(usage: Usage) -> list[Finding]:
    """Checks the values of `fields=`, if the toolset's own fields are known."""
    known = {name: field for name, field in usage.mapped.items() if field != UNKNOWN_FIELD}
    return unknown_fields(known, usage.toolset_fields) if usage.toolset_fields else []


def loosely(name: str) -> str:
    return name.casefold().replace("_", "").replace("-", "")


def _is_captured(parameter: Parameter, case: Case) -> bool:
    """True if only its name says that the parameter is the toolset's, which may be by chance."""
    function, usage, roles = case.function, case.usage, case.roles
    name = parameter.name
    return (
        name in usage.toolset_fields
        and roles.get(name) == "value"
        and parameter.default in ("none", "other")
        and not (name in usage.excluded or "excluded" in usage.unknown or name in function.fixed)
        and function.all_fixed_known
        and not parameter.may_be_dependency
        and function.details.has_default(name)
        and not has_hiding_marker(parameter)
    )
