"""Runs the whole check: reads the files, finds the tools, and makes the result."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from toolveil._check.discover import discover
from toolveil._check.errors import UsageError
from toolveil._check.inspection import Inspector
from toolveil._check.options import CommandLine
from toolveil._check.project import environments
from toolveil._check.project.files import config_in, python_files
from toolveil._check.project.modules import Module, Modules
from toolveil._check.project.scopes import Scope, Variable
from toolveil._check.reports.result import Result, summarize
from toolveil._check.resolve.names import Declared
from toolveil._check.resolve.resolver import MAX_DEPTH, Resolver
from toolveil._check.specs import Found, Place, Unknown
from toolveil._static.config import Config, private_entry
from toolveil.rules import CODES, OPT_IN_CODES, unbound, unchecked

_FRAMES_FOR_EACH_LEVEL = 40


def check(command: CommandLine) -> Result:
    files = python_files(command.paths)
    codes = (CODES.keys() - OPT_IN_CODES | {*command.enable}) - {*command.disable}
    try:
        private = [private_entry(each) for each in command.private]
    except ValueError as error:
        raise UsageError(f"{error}; the form is --private user_id") from None
    libraries = environments.libraries(environments.interpreter(command.python))
    found = find_tools(files, libraries, private, with_uses=unbound.CODE in codes)
    return summarize(list(found), len(files), codes)


def find_tools(
    files: Sequence[Path],
    libraries: tuple[str, ...],
    private: Sequence[str] = (),
    with_uses: bool = False,
) -> Iterator[Found]:
    """Yields the one list that every report is made from. `private` adds to the configuration's."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_FOR_EACH_LEVEL * MAX_DEPTH))
    modules = Modules(files, lambda _: libraries)
    scopes = {each.source.path: each for each in modules.project_scopes()}
    for file in files:
        if failure := modules.failures.get(file):
            yield Unknown(
                unchecked.unreadable_file(failure.cause), Place(str(file), failure.line), True
            )
    declared: Declared = {
        _definition(modules, scope, name): entry
        for path, scope in scopes.items()
        for config in [config_in(Path(path).parent)]
        for name, entry in _decorators(config).items()
    }

    @cache
    def private_in(path: str) -> list[str]:
        names = [*config_in(Path(path).parent).private, *private]
        # A class may be given under the name that another module exports.
        classes = [
            _definition(modules, scopes[path], each)
            for each in names
            if "." in each and path in scopes
        ]
        return names + [
            f"{each.scope.fullname}.{each.name}" for each in classes if isinstance(each, Variable)
        ]

    yield from discover(Inspector(Resolver(modules, declared), private_in), with_uses)


def _decorators(config: Config) -> dict[str, str | tuple[str, ...]]:
    return {**config.removes, **config.decorators}


def _definition(modules: Modules, importer: Scope, dotted_name: str) -> Variable | Module:
    """Finds what a name in the configuration means to a module."""
    top, *parts = dotted_name.split(".")
    found: Variable | Module = modules.imported(importer.source, top)
    for part in parts:
        if isinstance(found, Module):
            found = modules.member(found, part)
        else:  # a method
            classes = [each for each in found.scope.children.values() if each.name == found.name]
            found = Variable(classes[-1], part) if classes else found
    return found
