"""`tool-exposed`, under toolveil's own decorators. `leaks` has the frameworks'."""

from collections.abc import Iterator

from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.markers import has_hiding_marker
from toolveil.rules.roles import is_excluded

CODE = "tool-exposed"

_WAYS = {
    "recursive": "a recursive type, or one with too many paths",
    "positional": "a NamedTuple, which the model fills in by position",
}


def check(case: Case) -> Iterator[Finding]:
    function, usage = case.function, case.usage
    if not usage.entry.is_ours or "excluded" in usage.unknown or "context_name" in usage.unknown:
        return
    for parameter in function.parameters:
        name = parameter.name
        if parameter.default != "required" or case.roles.get(name) != "value":
            continue
        if not (is_excluded(name, usage) or name in function.fixed or has_hiding_marker(parameter)):
            yield Finding(
                CODE,
                name,
                'Parameter "{name}" is REQUIRED but not excluded, so only its default hides it; '
                "add it to exclude_params",
            )
    for path, reach in case.paths.items():
        if reach.outcome in _WAYS:
            yield cannot_be_hidden(path, reach.outcome)
    for parameter in case.nested:
        yield from _marked_fields(parameter, case)


def cannot_be_hidden(path: str, outcome: str) -> Finding:
    return Finding(
        CODE,
        path,
        'Field "{name}" cannot be hidden, because the way to it leads through {way}; '
        "make it a parameter of the tool",
        {"way": _WAYS[outcome]},
        stops=True,
    )


def _marked_fields(parameter: Parameter, case: Case) -> Iterator[Finding]:
    """Finds `tenant: str = REQUIRED` in a model, where the default alone hides nothing."""
    for field in case.function.details.distinct_fields(parameter.name, case.written_paths()):
        if field.default in ("required", "per call") and not case.hides(field):
            yield Finding(
                CODE,
                parameter.name,
                'Field "{path}" has a default that only marks it as yours, so the model would set '
                'it; hide it with exclude_params=["{path}"]',
                {"path": ".".join(field.path)},
                stops=True,
            )
