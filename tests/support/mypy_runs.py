"""Runs real mypy, in a process of its own, on a project in a temporary folder."""

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PLUGIN_ON = "[mypy]\nplugins = toolveil_mypy\n"
# The providers' SDKs take mypy longer than everything else, and few tests use their types.
SKIP_SDKS = "[mypy-openai.*,anthropic.*,google.*,mcp.*]\nfollow_imports = skip\n"
PRIVATE = "[toolveil]\nprivate = tenant_id, *_secret, fractions.Fraction\n"
# pydantic imports these where they are installed.
SKIP_EXTRAS = "[mypy-rich.*,email_validator.*,hypothesis.*,dotenv.*]\nfollow_imports = skip\n"
FOR_FRAMEWORKS = """
[mypy-smolagents.*]
follow_untyped_imports = True
[mypy-litellm.*,chromadb.*,lancedb.*,numpy.*,pandas.*,huggingface_hub.*,rich.*,sqlalchemy.*]
follow_imports = skip
follow_imports_for_stubs = True
"""
# With --raise-exceptions, the plugin lets its own failures through.
FLAGS = ("--show-error-end", "--no-error-summary", "--raise-exceptions")
_ERROR = re.compile(r"(.+?):(\d+)(?::(\d+):\d+:(\d+))?: error: (.*?)(?:  \[([\w-]+)\])?$")


class Error(NamedTuple):
    file: str
    line: int
    start: int
    end: int
    message: str
    code: str


def parse(output):
    matches = filter(None, map(_ERROR.match, output.splitlines()))
    return sorted(
        Error(m[1], int(m[2]), int(m[3] or 1) - 1, int(m[4] or 0), m[5], m[6] or "")
        for m in matches
    )


class Project:
    def __init__(self, folder, cache):
        self.folder = folder
        self.cache = cache
        self.write({"mypy.ini": PLUGIN_ON})
        if cache.name == "frameworks":  # one configuration, or the cache would be of no use
            self.write({"mypy.ini": PLUGIN_ON + FOR_FRAMEWORKS + PRIVATE})

    def write(self, files):
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text), encoding="utf-8")
        return self

    def run(self, module, *arguments, **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)

    def mypy(self, *arguments, **options):
        return self.run("mypy", *FLAGS, "--cache-dir", self.cache, *arguments, **options)

    def errors(self, *arguments, **options):
        result = self.mypy(*arguments or ["."], **options)
        assert result.returncode in (0, 1), result.stdout + result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return parse(result.stdout)

    def codes(self, *arguments, **options):
        return [error.code for error in self.errors(*arguments, **options)]

    def command(self, *arguments, **options):
        return self.run("toolveil", "check", "--python", sys.executable, *arguments, **options)

    def report(self, *arguments, **options):
        result = self.command("--format", "json", *arguments, **options)
        assert result.stderr == ""
        return json.loads(result.stdout)

    def command_findings(self, *arguments):
        findings = self.report(*arguments)["findings"]
        return [(each["file"], each["line"], each["code"], each["message"]) for each in findings]

    def underlined(self, error):
        line = (self.folder / error.file).read_text(encoding="utf-8").splitlines()[error.line - 1]
        return line.encode()[error.start : error.end].decode()
