"""Runs the command's analysis in this process, on files in a temporary folder."""

import os
import sys
import textwrap
from pathlib import Path

from toolveil._check.project import environments
from toolveil._check.project.files import source_files
from toolveil._check.project.settings import Settings
from toolveil._check.reports.progress import Progress
from toolveil._check.run import find_tools
from toolveil._check.specs import ToolSpec
from toolveil._static.config import Config


class Checked:
    """What the command finds in a folder. `libraries` are by default this environment's."""

    def __init__(self, folder, private=("user_id",), libraries=None, order=list):
        libraries = environments.libraries(sys.executable) if libraries is None else libraries
        settings = Settings(Config(private=private, enable=("tool-unbound",)))
        files = order(source_files([folder], settings))
        found = find_tools(files, lambda _: libraries, settings, Progress(), {})
        self.tools = [each for each in found if isinstance(each, ToolSpec)]
        self.unknown = [each for each in found if not isinstance(each, ToolSpec)]
        self.names = sorted({each.name for each in self.tools})
        self.reasons = [each.reason.message for each in self.unknown]
        self.codes = sorted(
            {placed.finding.code for each in self.tools for placed in each.findings}
        )

    def having(self, visibility):
        """By tool, the names with this visibility."""
        return {
            each.name: [name for name, state in each.parameters.items() if state == visibility]
            for each in self.tools
        }


def write(folder, files):
    """`files` may be one file's text."""
    for name, text in ({"app.py": files} if isinstance(files, str) else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    return folder


def assert_the_command_agrees(folder, errors, marked):
    """The command finds all that mypy does, in the same words, and nothing that is not marked.

    `marked` has the file, line and code of each mark. A finding counts at each of its places.
    """
    found = set()
    for tool in Checked(folder, private=()).tools:
        for finding, place in tool.findings:
            places = {
                (Path(each.path).name, each.line)
                for each in (place, tool.registered, *tool.mentions)
            }
            found |= {(*each, finding.code, finding.message) for each in places}
            is_marked = any(each[:2] in places for each in marked)
            assert is_marked or finding.code == "tool-unbound", (
                os.path.basename(place.path),
                place.line,
                finding.message,
            )
    expected = {(e.file, e.line, e.code, e.message) for e in errors if e.code.startswith("tool-")}
    assert expected - found == set()
