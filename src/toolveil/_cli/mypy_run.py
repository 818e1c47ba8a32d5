"""Runs mypy, in this process, on one batch of files."""

import io
import re
import subprocess
import sys
from collections.abc import Collection, Mapping
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from mypy import build
from mypy.errors import CompileError
from mypy.modulefinder import BuildSource
from mypy.options import Options as MypyOptions

from toolveil._cli.options import Options, UsageError
from toolveil_mypy import _ToolveilPlugin
from toolveil_mypy._config import Config
from toolveil_mypy._program import Survey
from toolveil_mypy._read.entries import PACKAGES

# Every other package is skipped, which is what makes the command quicker than mypy.
_FOLLOWED = (
    *PACKAGES,
    *("pydantic", "pydantic_core", "annotated_types", "typing_extensions", "mypy_extensions"),
    *("_typeshed", "workflows", "uncalled_for", "mcp_types"),
    *sys.stdlib_module_names,
)
# The large parts of those packages that make no tools.
_SKIPPED = (
    *("anthropic.resources", "anthropic.types", "anthropic._client", "strands.models"),
    *("pydantic_ai.models", "pydantic_ai.providers", "pydantic_ai.profiles", "agents.models"),
    *("agents.sandbox", "agents.tracing", "agno.db", "agno.models", "agno.knowledge"),
    *("fastmcp.client", "fastmcp.server.auth", "mcp.client", "mcp.server.auth"),
)
_INTEGRATIONS = ("langchain_", "crewai_", "autogen_", "strands_", "agent_framework_", "haystack_")
_PROBLEM = re.compile(
    r"(?:mypy: )?(?:error: )?(?:[Cc]an(?:'|no)t (?:read|decode) file ')?"
    r"(.+?)'?(?::(\d+)[:\d]*)?: (?:error: )?(.*)"
)


class Failure(NamedTuple):
    line: int
    cause: str


class Output(NamedTuple):
    messages: dict[Path, list[str]]
    failures: dict[Path, Failure]


class Runner:
    def __init__(
        self,
        options: Options,
        cache: Path,
        packages: Collection[str],
        imported: Collection[str],
    ) -> None:
        """`packages` are followed beside the frameworks. `imported` are the project's imports."""
        self._options = options
        self._cache = cache
        self._version = _version_of(options.python)
        self._followed = [
            *_FOLLOWED,
            *packages,
            *(each for each in imported if each.startswith(_INTEGRATIONS)),
        ]

    def run(self, modules: Mapping[Path, str], config: Config, survey: Survey) -> Output:
        """A file that stops mypy is left out, and the rest are tried again."""
        failures: dict[Path, Failure] = {}
        while remaining := {path: name for path, name in modules.items() if path not in failures}:
            printed = io.StringIO()
            try:
                with redirect_stdout(printed), redirect_stderr(printed):
                    return Output(self._build(remaining, config, survey, printed), failures)
            except CompileError as error:
                problems = error.messages
            except (Exception, SystemExit) as error:
                lines = [line for line in printed.getvalue().splitlines() if "INTERNAL" in line]
                problems = [
                    f"{line.partition(' error: ')[0]} mypy fails with {error!r}" for line in lines
                ]
                problems = problems or [f"mypy: {error!r}"]
            failures |= _culprits(problems, remaining)
        return Output({}, failures)

    def _build(
        self, modules: Mapping[Path, str], config: Config, survey: Survey, printed: io.StringIO
    ) -> dict[Path, list[str]]:
        options = self._mypy_options(modules)
        messages: dict[Path, list[str]] = {}
        blockers: list[str] = []

        def collect(file: str | None, lines: list[str], is_blocker: bool) -> None:
            if is_blocker or file is None:
                blockers.extend(lines)
            else:
                messages.setdefault(Path(file).absolute(), []).extend(lines)

        sources = [BuildSource(str(path), name) for path, name in modules.items()]
        try:
            # A library path of our own keeps mypy from adding the current folder.
            build.build(
                sources,
                options,
                str(self._cache),
                collect,
                None,
                printed,
                printed,
                [_ToolveilPlugin(options, config, survey)],
            )
        except CompileError as error:
            raise CompileError(blockers or error.messages or ["mypy stopped"]) from None
        return messages

    def _mypy_options(self, modules: Mapping[Path, str]) -> MypyOptions:
        options = MypyOptions()
        options.cache_dir = str(self._cache)
        options.python_executable, options.python_version = self._options.python, self._version
        options.check_untyped_defs = options.ignore_missing_imports = True
        options.follow_imports, options.follow_imports_for_stubs = "skip", True
        options.show_absolute_path = options.show_column_numbers = options.show_error_end = True
        options.raise_exceptions = True  # so that a file on which the plugin fails is not clean
        if hasattr(options, "check_unreachable"):  # the oldest supported mypy has no such option
            options.check_unreachable = True
        followed = {"follow_imports": "normal", "follow_untyped_imports": True}
        codes = {
            "enable_error_code": self._options.enable,
            "disable_error_code": self._options.disable,
        }
        no_codes: dict[str, object] = {name: [] for name in codes}
        options.per_module_options = {
            **{f"{name}.*": no_codes | followed for name in self._followed},
            **{name.partition(".")[0]: no_codes | followed for name in PACKAGES},  # namespaces
            **{f"{name}.*": no_codes | {"follow_imports": "skip"} for name in _SKIPPED},
            **{name: {**codes} for name in modules.values()},
        }
        return options


def _culprits(problems: list[str], modules: Collection[Path]) -> dict[Path, Failure]:
    """The files that are named, or else all of them."""
    found: dict[Path, Failure] = {}
    # A blocker comes with the ordinary errors that were found before it, which have a code.
    blockers = [
        line for line in problems if not re.search(r"  \[(?!syntax)[\w-]+\]$|: note: ", line)
    ]
    for line in blockers or problems:
        match = _PROBLEM.match(line)
        if match and (path := Path(match[1]).absolute()) in modules:
            found.setdefault(
                path, Failure(max(1, int(match[2] or 1)), match[3].removesuffix("  [syntax]"))
            )
    return found or dict.fromkeys(modules, Failure(1, (blockers or problems)[0]))


def _version_of(python: str) -> tuple[int, int]:
    if python == sys.executable:
        return sys.version_info[:2]
    command = [python, "-I", "-S", "-c", "import sys; print(*sys.version_info[:2])"]
    try:
        printed = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        major, minor = map(int, printed.split())
    except (OSError, ValueError, subprocess.SubprocessError):
        raise UsageError(f"{python} is not a working Python interpreter") from None
    return max((major, minor), (3, 10))
