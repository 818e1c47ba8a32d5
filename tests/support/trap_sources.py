"""Writes a trap as a module, and runs that module's tool through its framework's loop."""

import ast
import asyncio
import re
import textwrap

from support import traps
from support.cases import import_file
from support.installed import EVERY_LOOP, FRAMEWORKS, imports

_PLAIN_FUNCTIONS = ("anthropic", "crewai", "smolagents", "haystack")
_HEAD = """\
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Dict, Optional
from pydantic import BaseModel, Field
from toolveil import REQUIRED
class Plain: ...
class Model(BaseModel): q: str
received: list[dict[str, Any]] = []
"""


class Side:
    """The flagged tool of a trap, or the passing one."""

    def __init__(self, trap, side):
        self.trap = trap
        text = getattr(trap, side).replace("CONTEXT", FRAMEWORKS[trap.framework].context_name)
        self.form, text = re.fullmatch(r"(?:(def|bound|used): )?(.*)", text).groups()
        self.parameters, _, self.returns = text.partition(" -> ")
        self.decorator = (side == "passing" and trap.passing_decorator) or trap.decorator
        if trap.framework == "strands" and "CONTEXT" in getattr(trap, side):
            self.decorator = "tool(context=True)"
        self.is_method = self.parameters.startswith("self,")
        nodes = ast.walk(ast.parse(f"def f({self.parameters}): ..."))
        self.arguments = [node for node in nodes if isinstance(node, ast.arg)][self.is_method :]

    def is_writable(self):
        """Whether this release has every name that it uses."""
        used = re.findall(r"\b[A-Z]\w+|alias", f"{self.parameters} {self.decorator}")
        defined = re.findall(r"\w+", _HEAD + " ".join(imports(self.trap.framework)))
        return all(
            re.sub("^Absent(Number)?", "", name) in (*defined, "", "None", "True", "False")
            for name in used
        )

    def source(self):
        lines = [_HEAD, *imports(self.trap.framework), "if TYPE_CHECKING:"]
        lines.append("    from builtins import int as AbsentNumber")
        for line in lines[1:]:
            if found := re.match(r"from (\S+) import .*?(?:(\w+) as )?\bContext\b(?! as)", line):
                lines.append(f"    from {found[1]} import {found[2] or 'Context'} as AbsentContext")
        return "\n".join([*lines, self._definition()])

    def _definition(self):
        framework, kind = self.trap.framework, self.decorator.split()
        if kind[0] == "class":
            method = "forward" if framework == "smolagents" else "_run"
            members = ["name: str = 'probe'", "description: str = 'Probe.'"]
            members += [f"args_schema: Any = {schema}" for schema in kind[1:]]
            if framework == "smolagents":
                shown = {"type": "string", "description": "Text.", "nullable": True}
                members += [
                    f"inputs = { ({self.arguments[0].arg: shown}) }",
                    "output_type = 'string'",
                ]
            members.append(self._function(method, f"self, {self.parameters}", is_plain=True))
            return f"""\
class Probe(BaseTool):
{_indented(members)}
made = Probe()
"""
        function = self._function(
            "probe", self.parameters, self.form == "def" or framework in _PLAIN_FUNCTIONS
        )
        options = ", 'Probe.'" if framework == "autogen" else ""
        if self.form == "bound":
            made = f"{self.decorator}(Box().probe{options})"
            return f"""\
class Box:
{_indented([function])}
made = {made}
"""
        if options and self.is_method:
            return f"""\
class Box:
{_indented([function])}
made = tool(Box.probe{options})
"""
        if options:
            return f"{function}\nmade = tool(probe{options})\n"
        decorated = f"@{self.decorator}\n{function}"
        if self.is_method:
            return f"""\
class Box:
{_indented([decorated])}
made: Any = vars()['Box']().probe
"""
        return f"{decorated}\nmade = probe\n"

    def _function(self, name, parameters, is_plain):
        documented = [f"    {each.arg}: Text." for each in self.arguments]
        body = ['"""Probe.', "", "Args:", *documented, '"""']
        body += ["assert where.q"] * (self.form == "used")
        body += ["received.append(locals())", "return 'ran'"]
        head = f"{'' if is_plain else 'async '}def {name}({parameters}) -> {self.returns or 'str'}:"
        return f"{head}\n{_indented(body)}"

    def symptoms(self, path):
        expected = dict(self._samples())
        omitted = re.findall(r"(\w+): str = 'omitted'", self.parameters)
        sent = {name: value for name, value in expected.items() if name not in omitted}
        sent |= dict.fromkeys(self._forged(), 666 if "tenant_id" in self.parameters else "666")
        expected |= dict.fromkeys(omitted, "omitted")
        try:
            module = import_file(path)
        except Exception:
            return {traps.IMPORT}
        is_served = (
            "server" in self.decorator
            or "toolset" in self.decorator
            or "mcp" in self.trap.framework
        )
        try:
            loop = EVERY_LOOP[self.trap.framework]
            shown = set(
                asyncio.run(loop.run(module.server if is_served else module.made, sent)).parameters
            )
        except Exception:
            return {traps.FAILS}
        received = module.received[0] if module.received else {}
        others = {each.arg for each in self.arguments} - expected.keys()
        found = {
            traps.FAILS: not module.received,
            traps.HIDDEN: expected.keys() - shown,
            traps.SHOWN: shown - expected.keys(),
            traps.LOST: any(received.get(name) != value for name, value in expected.items()),
            traps.UNFILLED: any(received.get(name) is None for name in others),
            traps.TAKEN: any(str(received.get(name)) == "666" for name in self._forged()),
        }
        return {symptom for symptom, is_present in found.items() if is_present}

    def _forged(self):
        # FastMCP refuses a call that names a dependency.
        is_refused = "Depends" in self.parameters
        return [name for name in self.trap.forged if name in self.parameters and not is_refused]

    def _samples(self):
        for argument in self.arguments:
            annotation = ast.unparse(argument.annotation).strip("'") if argument.annotation else ""
            samples = {"str": "sent", **traps.SAMPLES}
            if (
                annotation.partition("[")[0] in samples
                and f"*{argument.arg}" not in self.parameters
            ):
                yield argument.arg, samples[annotation.partition("[")[0]]


def _indented(lines):
    return textwrap.indent("\n".join(lines), "    ")
