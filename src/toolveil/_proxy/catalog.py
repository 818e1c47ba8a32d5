"""What is known of the server's tools, and whether the options match them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from toolveil._from_schema.accept import accepted
from toolveil._proxy.policy import Policy
from toolveil._proxy.veiled import VeiledTool
from toolveil._schema.forms import arguments_of
from toolveil.rules.spelling import suggestion


class Catalog:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.tools: dict[str, VeiledTool] = {}
        self.is_current = False
        """`tools` is a whole list, and the server has told of no change since."""
        self.has_been_whole = False
        self._reported: set[tuple[str, str]] = set()

    def veiled(self, listings: object) -> list[VeiledTool]:
        """Veils one page of a list. From now on, calls are checked against these."""
        page = []
        for listing in listings if isinstance(listings, list) else ():
            if isinstance(listing, dict) and isinstance(listing.get("name"), str):
                known = self.tools.get(listing["name"])
                is_same = known is not None and known.original == listing
                page.append(known if known and is_same else VeiledTool(listing, self._policy))
        self.tools |= self._by_name(page)
        return page

    def replace(self, whole: Sequence[VeiledTool]) -> str | None:
        """Takes a whole list. For the first, returns any mistake in the options."""
        self.tools, self.is_current = self._by_name(whole), True
        was_whole, self.has_been_whole = self.has_been_whole, True
        return None if was_whole else "; ".join(self._mistakes()) or None

    def news(self, tools: Iterable[VeiledTool]) -> Iterator[str]:
        """Yields a line for each tool that is withheld, once."""
        for tool in tools:
            report = (tool.name, tool.withheld or "")
            if tool.withheld and not tool.is_left_out and report not in self._reported:
                self._reported.add(report)
                yield f"{tool.name} is withheld: {tool.withheld}"

    def _by_name(self, tools: Iterable[VeiledTool]) -> dict[str, VeiledTool]:
        by_name: dict[str, VeiledTool] = {}
        for tool in tools:
            first = by_name.setdefault(tool.name, tool)
            if self._policy.rules and first.original != tool.original:
                first.withheld = tool.withheld = "the server lists two tools of that name"
        return by_name

    def _mistakes(self) -> Iterator[str]:
        policy, names = self._policy, [*self.tools]
        for glob in policy.passed:
            if not any(fnmatchcase(name, glob) for name in names):
                yield f"--pass {glob} matches no tool{suggestion(glob, names)}"
        for flag, listed in (("--only", policy.only), ("--without", policy.without)):
            for name in (name for name in listed if name not in self.tools):
                yield f"{flag} {name} matches no tool{suggestion(name, names)}"
        matched = {rule for tool in self.tools.values() for rule in tool.matched}
        unmatched = {(r.kind, r.target): r for r in policy.rules if r not in matched}
        for rule in unmatched.values():
            option = f"--{rule.kind} {rule.target}"
            if rule.tool and rule.tool not in self.tools:
                yield f"{option} matches no tool{suggestion(rule.tool, names)}"
            else:
                tools = [self.tools[rule.tool]] if rule.tool else self.tools.values()
                known = {name for tool in tools for name in names_in(tool.original)}
                yield f"{option} matches no argument{suggestion(rule.name, sorted(known))}"


def names_in(listing: Mapping[str, Any]) -> set[str]:
    """Returns the names at any depth of a tool's schema, or none if that cannot be read."""
    try:
        return arguments_of(accepted(listing["name"], listing.get("inputSchema", {}))).names()
    except ValueError:
        return set()
