from collections.abc import Iterator

from toolveil.frameworks.row import LOST, Limit
from toolveil.rules.arms import context_type, is_exactly, may_hold, short_name
from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.roles import may_be_hidden

CODE = "tool-signature"
SUMMARY = "Check that the framework can serve each parameter"

_OPEN_DICTS = ("builtins.dict", "typing.Mapping", "collections.abc.Mapping")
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
}


def check(case: Case) -> Iterator[Finding]:
    function, usage, _ = case
    framework = usage.framework
    for limit in framework.limits:
        if usage.entry.is_ours and not limit.under_adapter:
            continue
        for parameter in _having_shape(limit, case):
            if _matters(limit, parameter, case):
                cls = short_name(function.details.class_without_schema(parameter.name) or "")
                problem, remedy = _PROBLEMS[limit.shape]
                hiding = "exclude it" if usage.entry.is_ours else framework.hiding
                remedy = limit.remedy or remedy.format(hiding=hiding)
                star = parameter.kind if parameter.kind in ("*", "**") else ""
                yield Finding(
                    CODE,
                    parameter.name,
                    f'Parameter "{star}{parameter.name}" '
                    f"{problem.format(framework=framework.name, cls=cls)}, so under "
                    f"{framework.name} {limit.effect}; {remedy}",
                )
    yield from _schema_mismatches(case)
    if usage.entry.is_ours:
        yield from _bare_wrapper(case)
        yield from _method_in_toolset(case)


def _bare_wrapper(case: Case) -> Iterator[Finding]:
    """Finds `(*args, **kwargs)`: what is left of a signature under a wrapper without `wraps`."""
    function = case.function
    if len(function.variadics) < 2 or case.having(None, "value"):
        return
    keywords = function.variadics[1].name
    if function.details.takes_any_keyword(keywords):
        yield Finding(
            CODE,
            keywords,
            f'The function takes only "*{function.variadics[0].name}" and "**{keywords}", so the '
            "model could set any parameter behind them; if it is a wrapper, give it "
            "functools.wraps, and otherwise name each parameter",
            stops=True,
        )


def _method_in_toolset(case: Case) -> Iterator[Finding]:
    if case.usage.toolset_fields and case.function.owner is not None:
        for receiver in case.having("receiver"):
            yield Finding(
                CODE,
                receiver.name,
                f'Parameter "{receiver.name}" belongs to a method that is decorated in its class, '
                "so the toolset has no instance to call it on; add the bound method, as in "
                "tools.tool(service.method)",
            )


def _having_shape(limit: Limit, case: Case) -> list[Parameter]:
    function, usage, _ = case
    if limit.shape == "method":
        owner = function.owner
        if owner is None or usage.entry.takes_methods:
            return []
        is_right = limit.unless_in and (not owner or limit.unless_in in owner)
        return [] if is_right else case.having("receiver")[:1]
    if usage.own_schema:
        return []
    if limit.shape in ("*args", "**kwargs"):
        return [each for each in function.variadics if each.kind == limit.shape.strip("kwargs")]
    return [
        each
        for each in case.having(None)
        if _has_shape(each, limit, case) and not may_be_hidden(each, case)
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
                not limit.types or may_hold(parameter.arms, limit.types, ())
            )
        case "class":
            return context_type(parameter.arms, limit.types) is not None
        case "positional-only":
            return parameter.kind == "positional-only"
        case "open dict":
            items = [
                item
                for arm in parameter.arms
                if "builtins.list" in arm.ancestry
                for item in arm.items()
            ]
            return is_exactly([*parameter.arms, *items], _OPEN_DICTS)
        case "nested model":
            return details.is_used_as_object(name)
    # Another library may resolve the default, once it has the tool's as_function().
    is_injected = case.usage.entry.is_ours and parameter.default == "other"
    return not is_injected and details.class_without_schema(name) is not None


def _matters(limit: Limit, parameter: Parameter, case: Case) -> bool:
    function, usage, _ = case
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
            return is_unused or function.details.is_untyped(parameter.name)
    return True


def _schema_mismatches(case: Case) -> Iterator[Finding]:
    function, usage, _ = case
    schema, framework = usage.schema, usage.framework
    if not schema or not schema.is_complete or not framework.schema_must_match:
        return
    listed = [field.path[0] for field in schema.fields if len(field.path) == 1]
    option = framework.schema_options[0]
    for parameter in case.having(None):
        name = parameter.name
        if (
            parameter.default == "missing"
            and name not in listed
            and not may_be_hidden(parameter, case)
        ):
            yield Finding(
                CODE,
                name,
                f'Parameter "{name}" is required and not in the {option}, so under '
                f"{framework.name} the agent's run fails; list it there, or give it a default",
            )
    if function.all_names_known and all(each.kind != "**" for each in function.variadics):
        for name in listed:
            if all(name != parameter.name for parameter in function.parameters):
                yield Finding(
                    CODE,
                    name,
                    f'Field "{name}" of the {option} is not a parameter, so under {framework.name} '
                    "the agent's run fails if it is passed; add the parameter, or remove the field",
                )
