"""Runs `toolveil check` over unpacked packages, and compares what it sees with `census`.

    python tests/benchmarks/survey.py [--verbose] ENVIRONMENTS FOLDER...

Each FOLDER holds one package's source, and ENVIRONMENTS holds a virtual environment of the same
name, with the framework release that the package asks for. Nothing in a FOLDER is imported.
"""

import argparse
import ast
import json
import subprocess
import sys
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import census

FATES = ("checked", "listed as unchecked", "missed")


def trees(folder):
    found = {}
    for path in sorted(each for each in folder.rglob("*.py") if "_vendor" not in each.parts):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            found[path.relative_to(folder).as_posix()] = ast.parse(path.read_bytes())
    return found


def fate(file, tool, report, parsed):
    for each in (listed for listed in report["tools"] if not listed["unknown"]):
        is_here = each["file"] == file and each["line"] in tool.lines
        if is_here and tool.way in ("decorator", "call", "hand-written"):
            return "checked"
        if (
            is_here
            and tool.way == "class"
            and (tool.name[0].isupper() or each["name"] == tool.name)
        ):
            return "checked"
        # A function that is registered by name is listed at its definition, or under that name.
        if tool.way in ("call", "list") and tool.name in (each["name"], _defined_at(parsed, each)):
            return "checked"
    if any(tool.name in (each["name"], _defined_at(parsed, each)) for each in report["tools"]):
        return "listed as unchecked"
    for each in report["unchecked"]:
        is_whole_file = "cannot parse" in each["reason"]
        if each["file"] == file and (is_whole_file or each["line"] in tool.scope):
            return "listed as unchecked"
    return "missed"


def _defined_at(parsed, listed):
    if "defined" not in listed:
        nodes = ast.walk(parsed[listed["file"]]) if listed["file"] in parsed else ()
        functions = (
            node for node in nodes if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        )
        listed["defined"] = next((f.name for f in functions if f.lineno == listed["line"]), None)
    return listed["defined"]


def check(folder, environments):
    command = [sys.executable, "-m", "toolveil", "check", "--format", "json"]
    command += ["--python", environments / folder.name]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.stdout and not result.stderr, f"{folder.name}: {result.stderr}"
    return json.loads(result.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("environments", type=lambda text: Path(text).absolute())
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--verbose", action="store_true", help="name each tool that is missed")
    arguments = parser.parse_args()
    totals, packages = Counter(), 0
    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(lambda each: check(each, arguments.environments), arguments.folders)
        for folder, report in zip(arguments.folders, reports, strict=True):
            parsed = trees(folder)
            functions = {
                name for tree in parsed.values() for name in census.plain_functions_in(tree)
            }
            fates = [
                (fate(file, tool, report, parsed), file, tool)
                for file, tree in parsed.items()
                for tool in census.tools_in(tree, functions)
            ]
            counts = Counter(each for each, _, _ in fates)
            totals += counts
            packages += bool(fates)
            print(f"{folder.name}: {' / '.join(str(counts[each]) for each in FATES)}")
            for each in report["findings"]:
                print(f"  {each['file']}:{each['line']}: {each['message']}  [{each['code']}]")
            for each, file, tool in fates if arguments.verbose else ():
                if each == "missed":
                    print(f"  missed {file}:{tool.lines[0]} {tool.name} ({tool.way})")
            sys.stdout.flush()
    print(f"{totals.total():,} tools in {packages} packages")
    for each in FATES:
        print(f"{each}: {totals[each]:,} ({totals[each] / totals.total():.1%})")


if __name__ == "__main__":
    main()
