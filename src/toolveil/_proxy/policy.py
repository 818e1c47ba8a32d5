"""What the options ask for: the pins and limits, and which tools are served."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from toolveil._errors import UsageError
from toolveil._masking.mask import Mask
from toolveil.rules.value import loosely

Kind = Literal["pin", "secret", "allow", "under", "match"]


class Rule(NamedTuple):
    kind: Kind
    tool: str | None
    name: str
    value: str

    @property
    def is_pin(self) -> bool:
        return self.kind in ("pin", "secret")

    @property
    def target(self) -> str:
        return f"{self.tool}:{self.name}" if self.tool else self.name


class Policy:
    def __init__(
        self,
        rules: Sequence[Rule] = (),
        passed: Sequence[str] = (),
        only: Sequence[str] = (),
        without: Sequence[str] = (),
    ) -> None:
        self.rules = [*dict.fromkeys(rules)]
        self.passed, self.only, self.without = passed, only, without
        self.changes_tools = bool(rules or passed or only or without)
        secrets = [rule.value for rule in rules if rule.kind == "secret"]
        self.secrets = Mask((), secrets)
        self.values = Mask([rule.value for rule in rules if rule.kind == "pin"], secrets)
        """For failures, in which a server may quote what it was sent."""
        for pin in (rule for rule in self.rules if rule.is_pin):
            for other in self.rules:
                if other != pin and (other.tool, loosely(other.name)) == (
                    pin.tool,
                    loosely(pin.name),
                ):
                    raise UsageError(
                        f"{pin.target} is pinned, so it can have no other value or limit; "
                        "to let the model choose, use --allow"
                    )

    def rules_for(self, tool: str) -> list[Rule]:
        """Returns the rules that apply, each after any that it is more particular than."""
        own = [rule for rule in self.rules if rule.tool == tool]
        overridden = {loosely(rule.name) for rule in own}
        general = [r for r in self.rules if r.tool is None and loosely(r.name) not in overridden]
        return sorted([*general, *own], key=lambda rule: (rule.tool is not None, "." in rule.name))

    def leaves_out(self, tool: str) -> bool:
        return tool in self.without or bool(self.only and tool not in self.only)

    def passes(self, tool: str) -> bool:
        """True if the tool may be served even though no rule touches it."""
        return tool in self.only or any(fnmatchcase(tool, glob) for glob in self.passed)
