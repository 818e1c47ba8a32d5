"""`tool-signature`, where a framework cannot serve a kind of parameter."""

from collections.abc import Iterator

from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.traits import AT_FIRST_USE, LOST, Limit
from toolveil.rules.facts import Case, Finding, Parameter, Schema
from toolveil.rules.markers import FIELDS, is_marked_with
from toolveil.rules.members import context_type, is_exactly, may_hold, short_name
from toolveil.rules.roles import may_be_hidden
from toolveil.rules.signature import CODE
from toolveil.rules.visibility import OPEN_MAPPINGS

_OURS = (Limit("no schema", AT_FIRST_USE, under_adapter=True),)
_PROBLEMS = {
    "method": ("belongs to a method that is decorated in its class", "register the bound method"),
    "late self": ("has the name of a method's first parameter", "rename it"),
    "underscore": ("begins with an underscore", "rename it"),
    "name": ("has a name that {framework} treats as its own", "rename it"),
    "class": ("has a class that {framework} hides", "take an id or a URL"),
    "*args": ("is variadic", "name each parameter, or take a list"),
    "**kwargs": ("is variadic", "name each parameter"),
    "positional-only": ("is positional-only", 'remove the "/"'),
    "no schema": ("has the type {cls}, which has no JSON schema", "use plain data, or {hiding}"),
    "open dict": ("is a dict with any keys", "use a model with fixed fields, or strict_mode=False"),
    "nested model": ("is a model, which arrives as a dict", "validate it in the body"),
    "unannotated": ("has no annotation", "annotate it"),
    "annotated field": ("has a Field inside Annotated", "give its description as a plain string"),
    "excluded": ("is excluded by an option that is gone", "{hiding}"),
}


def check(case: Case) -> Iterator[Finding]:
    usage = case.usage
    framework = usage.framework
    for limit in _OURS if framework is TOOLVEIL else framework.limits:
        is_idle = limit.shape == "no schema" and not case.nested
        if is_idle or (usage.entry.is_ours and not limit.under_adapter):
            continue
        for parameter in _having_shape(limit, case):
            if _matters(limit, parameter, case):
                yield _finding(limit, parameter, case)
    if usage.schema:
        yield from _schema_mismatches(case, usage.schema)
        yield from _missing_dict(case)


def _finding(limit: Limit, parameter: Parameter, case: Case) -> Finding:
    framework = case.usage.framework
    problem, remedy = _PROBLEMS[limit.shape]
    cls = short_name(case.function.details.class_without_schema(parameter.name) or "")
    hiding = "exclude it" if case.usage.entry.is_ours else framework.hiding
    return Finding(
        CODE,
        parameter.name,
        'Parameter "{star}{name}" {problem}, so under {framework} {effect}; {remedy}',
        {
            "star": parameter.kind if parameter.kind in ("*", "**") else "",
            "problem": problem.format(framework=framework.name, cls=cls),
            "framework": framework.name,
            "effect": limit.effect,
            "remedy": limit.remedy or remedy.format(hiding=hiding),
        },
    )


def _missing_dict(case: Case) -> Iterator[Finding]:
    """Finds a function that lacks the one parameter which gets all the arguments."""
    function, framework = case.function, case.usage.framework
    wanted, names = framework.schema_parameter, [p.name for p in function.parameters]
    if wanted and wanted not in names and function.all_names_known and not function.variadics:
        yield Finding(
            CODE,
            wanted,
            'The tool has a {option} and no parameter "{name}", so under {framework} every call '
            "fails; take the arguments as one dict of that name",
            {"option": framework.schema_options[0], "framework": framework.name},
        )


def _having_shape(limit: Limit, case: Case) -> list[Parameter]:
    function, usage = case.function, case.usage
    if limit.shape == "method":
        owner = function.owner
        if owner is None or usage.entry.takes_methods:
            return []
        is_right = limit.unless_in and (not owner or limit.unless_in in owner)
        return [] if is_right else case.having("receiver")[:1]
    if limit.shape == "excluded":
        return [parameter for parameter in function.parameters if parameter.name in usage.excluded]
    if usage.own_schema:
        return []
    if limit.shape in ("*args", "**kwargs"):
        stars = "*" if limit.shape == "*args" else "**"
        return [variadic for variadic in function.variadics if variadic.kind == stars]
    return [
        parameter
        for parameter in (case.nested if limit.shape == "no schema" else case.having(None))
        if parameter.kind not in ("*", "**")
        and _has_shape(parameter, limit, case)
        and not may_be_hidden(parameter, case)
    ]


def _has_shape(parameter: Parameter, limit: Limit, case: Case) -> bool:
    name, details = parameter.name, case.function.details
    match limit.shape:
        case "late self":
            return name == "self" and not parameter.first
        case "underscore":
            return name.startswith("_") and (name != "_" or limit.effect != LOST)
        case "name":
            return name == limit.name and (
                not limit.types or may_hold(parameter.members, limit.types, ())
            )
        case "class":
            return context_type(parameter.members, limit.types) is not None
        case "positional-only":
            return parameter.kind == "positional-only"
        case "open dict":
            members = [*parameter.members]
            for member in parameter.members:
                if "builtins.list" in member.mro:  # list[dict[str, int]]
                    members += member.items()
            return is_exactly(members, OPEN_MAPPINGS)
        case "unannotated":
            return details.is_unannotated(name)
        case "annotated field":
            return any(is_marked_with(parameter.metadata, field) for field in FIELDS)
        case "nested model":
            return details.is_used_as_object(name)
    # Another library may resolve the default, once it has the tool's as_function().
    is_injected = case.usage.entry.is_ours and parameter.default == "other"
    return not is_injected and details.class_without_schema(name) is not None


def _matters(limit: Limit, parameter: Parameter, case: Case) -> bool:
    function, usage = case.function, case.usage
    match limit.only_if:
        case "strict":
            return usage.strict
        case "plain function":
            return function.is_async is False
        case "required":
            return parameter.default == "missing"
        case "used":
            return function.details.is_used(parameter.name) is True
        case "idle":
            is_unused = function.details.is_used(parameter.name) is False
            return is_unused or parameter.is_untyped
    return True


def _schema_mismatches(case: Case, schema: Schema) -> Iterator[Finding]:
    function, usage = case.function, case.usage
    framework = usage.framework
    if not schema.is_complete or not framework.schema_must_match:
        return
    top_level = [field for field in schema.fields if len(field.path) == 1]
    if not function.parameters and not function.all_names_known:  # the tool has no function
        return
    listed = [field.path[0] for field in top_level]
    aliases = [field.keys.shown for field in top_level]
    data = {
        "option": usage.schema_option or framework.schema_options[0],
        "framework": framework.name,
    }
    for parameter in case.having(None):
        name = parameter.name
        if (
            parameter.default == "missing"
            and name not in (*listed, *aliases)
            and not may_be_hidden(parameter, case)
        ):
            yield Finding(
                CODE,
                name,
                'Parameter "{name}" is required and not in the {option}, so under {framework} '
                "the agent's run fails; list it there, or give it a default",
                data,
            )
    if function.all_names_known and all(variadic.kind != "**" for variadic in function.variadics):
        for name in listed:
            if all(parameter.name not in (name, *aliases) for parameter in function.parameters):
                yield Finding(
                    CODE,
                    name,
                    'Field "{name}" of the {option} is not a parameter, so under {framework} '
                    "the agent's run fails if it is passed; add the parameter, or remove the field",
                    data,
                )
