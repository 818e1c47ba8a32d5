"""The benchmark. It prints the tables of docs/performance.md, and draws its chart.

    python tests/benchmarks/run.py [command] [import] [runtime] [refusals] [proxy] [mypy] [profile]

With no argument it runs them all. The last two need valgrind. To compare with an earlier release,
set EARLIER_PYTHON to an interpreter that has it installed.
"""

import argparse
import os
import platform
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import chart
import checking
import refusals
import runtime

import command
import proxy

CHART = Path(__file__).parents[2] / "docs/performance.svg"
PEER = "Pydantic AI"


def table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def compared(heading, unit, figures, baseline):
    rows = [(n, f"{x:,.2f}", f"{x / figures[baseline]:,.2f}") for n, x in figures.items()]
    table((heading, unit, f"Ratio to {baseline}"), rows)
    return figures


def measure_runtime():
    compared("Call", "µs", runtime.plain_calls(), "floor")
    for figures in (
        *runtime.toolsets(),
        runtime.schema_calls(),
        runtime.adoptions(),
        *runtime.limits_and_paths(),
    ):
        compared("Call", "µs", figures, next(iter(figures)))
    calls = compared("Awaited call", "µs", runtime.async_calls(), PEER)
    definitions = compared("Definition and schema", "µs", runtime.definitions(), PEER)
    compared("The same, with a constrained type", "µs", runtime.constrained_definitions(), PEER)
    memory = compared("1,000 tools with schemas", "MB", runtime.memory(), PEER)
    sizes = runtime.larger_arguments()
    table(
        ("Arguments", "100 rows, µs", "1,000 rows, µs", "Ratio"),
        [(form, f"{a:,.0f}", f"{b:,.0f}", f"{b / a:.1f}") for form, (a, b) in sizes.items()],
    )
    print(f"\n`import toolveil` loads: {', '.join(runtime.imported_packages())}")
    panels = {
        "Awaited call (µs)": calls,
        "Definition and schema (µs)": {name: definitions[name] for name in calls},
        "1,000 tools (MB)": memory,
    }
    CHART.write_text(chart.draw(panels, "toolveil"), encoding="utf-8")


def measure_import():
    pythons = {"Earlier release": os.environ.get("EARLIER_PYTHON"), "This one": sys.executable}
    pythons = {name: python for name, python in pythons.items() if python}
    headings = ("Import and one decorator", "The same, with the standard modules loaded")
    for heading, figures in zip(headings, runtime.imports(pythons), strict=True):
        compared(heading, "ms", figures, next(iter(figures)))


def measure_refusals():
    table(
        ("Wrong input", "Bytes", "toolveil, s", "MB", "pydantic alone, s", "MB"),
        (
            (name, f"{size:,}", *(text for cost in costs for text in refusals.worded(cost)))
            for name, size, costs in refusals.costs()
        ),
    )


def measure_command():
    if "REPOSITORY" not in os.environ:
        print("To measure the command, set REPOSITORY to a folder of 2,000 Python files or more.")
        return
    rows = list(command.costs(os.environ["REPOSITORY"], os.environ.get("EARLIER_PYTHON")))
    table(
        ("Run", "CPU time, s", "MB", "Against `ast.parse`"),
        ((name, f"{s:.1f}", f"{mb:,.0f}", f"{s / rows[0][1]:.1f}") for name, s, mb in rows),
    )


def measure_proxy():
    peer, ours = map(proxy.costs, proxy.COMMANDS.values())
    measures = ("CPU up to the first list, ms", "CPU for a call, ms", "Memory, MB")
    table(
        ("Proxy", *proxy.COMMANDS, "Ratio"),
        (
            (measure, f"{a:,.2f}", f"{b:,.2f}", f"{b / a:.3f}")
            for measure, a, b in zip(measures, peer, ours, strict=True)
        ),
    )


def measure_mypy():
    table(
        ("Billions of instructions", "Without the plugin", "With it", "Ratio"),
        (
            (name, f"{without / 1e9:.2f}", f"{with_it / 1e9:.2f}", f"{with_it / without:.3f}")
            for name, without, with_it in checking.whole_runs(checking.WORKLOADS)
        ),
    )
    compared("The daemon's recheck", "ms", checking.daemon_recheck(), "without")


def profile_mypy():
    names = ("No tools", "2,000 tools in one file")
    profiles = [dict(checking.profile(checking.WORKLOADS[name])) for name in names]
    rows = [(stage, *(f"{each[stage]:z.1%}" for each in profiles)) for stage in profiles[0]]
    table(("Added to the run by", *names), rows)


PARTS = {
    "command": measure_command,  # first, while this process is too small to count in its memory
    "import": measure_import,
    "runtime": measure_runtime,
    "refusals": measure_refusals,
    "proxy": measure_proxy,
    "mypy": measure_mypy,
    "profile": profile_mypy,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    for unknown in {*parts} - PARTS.keys():
        parser.error(f"no such part: {unknown}")
    if {*parts} & {"mypy", "profile"} and not shutil.which("valgrind"):
        parser.error("counting mypy's instructions needs valgrind on the PATH")
    versions = ", ".join(f"{name} {version(name)}" for name in ("mypy", "pydantic"))
    print(f"Python {platform.python_version()} on {platform.machine()}, {versions}")
    for part in parts:
        PARTS[part]()


if __name__ == "__main__":
    main()
