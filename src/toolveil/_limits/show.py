"""Writes a limit into the schema that the model sees."""

from toolveil._facts.paths import Branch, Route
from toolveil._limits.judge import BreachError, Judge
from toolveil._limits.kinds import allows_nothing
from toolveil._schema.forms import arguments_of
from toolveil._schema.references import forbid_null, inline_reference, require
from toolveil._schema.walk import Schema, describe

_MAX_CONTAINERS = 20


def show(judge: Judge, keys: tuple[str, ...], schema: Schema, original: Schema) -> None:
    """Edits `schema`, a copy of `original`. `keys` is the path as the schema spells it."""
    if route := arguments_of(schema, original).route(keys):
        _narrow(route, judge._replace(fills_defaults=True), original)


def _narrow(route: Route, judge: Judge, original: Schema) -> None:
    for form in route.forms:
        for part in form.origin.own:
            if not judge.allows(None):
                forbid_null(part)
        if form.origin.own and form.kind == "sequence" and route.items:
            _at_least_one(form.origin.own[-1], "minItems")
        if form.origin.own and form.kind == "mapping" and route.values and not route.branches:
            _at_least_one(form.origin.own[-1], "minProperties")
    for contents in filter(None, (route.items, route.values)):
        _narrow(contents, judge, original)
    for branch in route.branches:
        key, own = branch.slot.name, branch.form.origin.own
        is_optional = _is_default_within(branch, judge)
        owners = [part for part in own if key in part.get("properties", ())]
        if branch.inner:
            _narrow(branch.inner, judge, original)
        for owner in owners:
            if not branch.inner:
                if not isinstance(owner["properties"][key], dict):
                    owner["properties"][key] = {}
                _bound(owner["properties"][key], judge, original, 0)
            if not is_optional:
                require(owner, key)


def _is_default_within(branch: Branch, judge: Judge) -> bool:
    try:
        _as_json(judge).passed(Route((branch,)), {})
    except BreachError:
        return False
    return True


def _bound(schema: Schema, judge: Judge, original: Schema, depth: int) -> None:
    """Narrows the limited property itself, or each of its options and items."""
    inline_reference(schema, original)
    if not judge.allows(None):
        forbid_null(schema)
    keyword = next(filter(schema.__contains__, ("anyOf", "oneOf")), None)
    if depth > _MAX_CONTAINERS or schema.get("type") == "null":
        return
    if keyword:
        options = [option for option in schema[keyword] if isinstance(option, dict)]
        for option in options:
            _bound(option, judge, original, depth + 1)
        options = [option for option in options if option.get("enum") != []] or options[:1]
        schema[keyword] = options
        if len(options) == 1:  # so it is no union any more
            schema |= options[0] | {key: part for key, part in schema.items() if key != keyword}
            if keyword not in options[0]:
                del schema[keyword]
    elif schema.get("type") == "array":
        _at_least_one(schema, "minItems")
        if "prefixItems" not in schema and not isinstance(schema.get("items"), dict | list):
            schema["items"] = {}
        items = schema.get("prefixItems", schema.get("items"))
        for item in items if isinstance(items, list) else [items]:
            if isinstance(item, dict):
                _bound(item, judge, original, depth + 1)
    elif allows_nothing(judge.limits):
        describe(schema, "no value is allowed")
    else:
        for limit in judge.limits:
            limit.show_in(schema)
        if "enum" in schema:
            as_json = _as_json(judge)
            schema["enum"] = [
                value for value in schema["enum"] if as_json.allows(value) or judge.allows(value)
            ]


def _as_json(judge: Judge) -> Judge:
    """Returns the judge of a schema's own values, which are JSON even for a function."""
    return judge._replace(limits=[limit.as_json() for limit in judge.limits])


def _at_least_one(schema: Schema, keyword: str) -> None:
    schema[keyword] = max(1, schema.get(keyword, 0))
