"""`tool-signature`, where toolveil itself cannot serve a function. `limits` has the frameworks'."""

from collections.abc import Iterator

from toolveil.rules.facts import ANYTHING, Case, Finding
from toolveil.rules.members import is_exactly

CODE = "tool-signature"


def check(case: Case) -> Iterator[Finding]:
    if case.usage.entry.is_ours:
        yield from _bare_wrapper(case)
        yield from _method_in_toolset(case)


def _bare_wrapper(case: Case) -> Iterator[Finding]:
    """Finds `(*args, **kwargs)`: what is left of a signature under a wrapper without `wraps`."""
    function = case.function
    if len(function.variadics) < 2 or case.having(None, "value"):
        return
    keywords = function.variadics[1]
    if is_exactly(keywords.members, [ANYTHING]):
        yield Finding(
            CODE,
            keywords.name,
            'The function takes only "*{positional}" and "**{name}", so the '
            "model could set any parameter behind them; if it is a wrapper, give it "
            "functools.wraps, and otherwise name each parameter",
            {"positional": function.variadics[0].name},
            stops=True,
        )


def _method_in_toolset(case: Case) -> Iterator[Finding]:
    if case.usage.toolset_fields and case.function.owner is not None:
        for receiver in case.having("receiver"):
            yield Finding(
                CODE,
                receiver.name,
                'Parameter "{name}" belongs to a method that is decorated in its class, '
                "so the toolset has no instance to call it on; add the bound method, as in "
                "tools.tool(service.method)",
            )


def left_out(name: str, reason: str) -> Finding:
    """Reports a server's tool whose schema cannot be used."""
    return Finding(CODE, name, "{reason}, so the tool is left out", {"reason": reason})
