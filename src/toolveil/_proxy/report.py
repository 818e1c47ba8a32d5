"""Words what the policy makes of each tool, for `--list`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from toolveil._facts.fields import fields_within
from toolveil._from_schema.accept import accepted
from toolveil._proxy.catalog import names_in
from toolveil._proxy.policy import Policy, Rule
from toolveil._proxy.veiled import VeiledTool
from toolveil._schema.forms import arguments_of
from toolveil.rules.value import loosely

_SHORTEST_NEAR_NAME = 3
_VERBS = {"allow": "is one of", "under": "is under", "match": "matches"}


def report(tools: Iterable[VeiledTool], policy: Policy) -> str:
    lines = []
    counts: Counter[bool] = Counter()
    for tool in tools:
        if tool.is_served:
            lines += [tool.name, *(f"  {line}" for line in _lines(tool, policy))]
        else:
            reason = "left out by --only or --without" if tool.is_left_out else tool.withheld
            lines += [tool.name, f"  withheld: {reason}"]
        counts[tool.is_served] += 1
    lines += ["", f"{counts[True]} served, {counts[False]} withheld"]
    return policy.secrets.text("\n".join(map(_printable, lines)))


def _printable(line: str) -> str:
    """A server's own text must not steer the terminal."""
    return "".join(char if char.isprintable() else "?" for char in line)


def _lines(tool: VeiledTool, policy: Policy) -> Iterator[str]:
    shown = tool.listing.get("inputSchema") or {}
    original = tool.original.get("inputSchema") or {}
    yield f"the model sets: {', '.join(shown.get('properties', ())) or 'nothing'}"
    by_path: dict[tuple[str, str], list[Rule]] = {}
    for path, rule in tool.covered:
        by_path.setdefault((path, rule.kind), []).append(rule)
    for (path, kind), rules in by_path.items():
        values = ", ".join("***" if kind == "secret" else rule.value for rule in rules)
        if rules[0].is_pin:
            yield f"pinned: {path} = {values}"
        else:
            yield f"limited: {path} {_VERBS[kind]} {values}"
    if required := sorted(_required_in(shown) - _required_in(original)):
        yield f"now required: {', '.join(required)}"
    pins = Counter(rule for _, rule in tool.covered if rule.is_pin)
    for rule, count in pins.items():
        if count > 1:
            yield f"note: {rule.name} pins {count} paths; to pin only one, name its dotted path"
    covered = {loosely(path.rpartition(".")[2]) for path, _ in tool.covered}
    ruled = {loosely(rule.name.rpartition(".")[2]) for rule in policy.rules}
    near = [name for name in names_in(tool.listing) if _is_near(name, ruled)]
    if uncovered := sorted(name for name in near if loosely(name) not in covered):
        yield f"not covered, though the name is near: {', '.join(uncovered)}"


def _is_near(name: str, ruled: Iterable[str]) -> bool:
    """True if the name holds one that is ruled, as `item_owner` does, or is held by one."""
    for other in ruled:
        shorter, longer = sorted((loosely(name), other), key=len)
        if len(shorter) >= _SHORTEST_NEAR_NAME and shorter in longer:
            return True
    return False


def _required_in(schema: Any) -> set[str]:
    """Returns the dotted path of each property that its object requires."""
    try:
        arguments = arguments_of(accepted("", schema))
    except ValueError:
        return set()
    fields = fields_within([arguments.whole])
    return {".".join(field.path) for field in fields if field.default == "missing"}
