"""Runs the whole check: reads the files, finds the tools, and makes the result."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from toolveil._check import ready_made
from toolveil._check.cache import cached
from toolveil._check.discover import discover
from toolveil._check.inspection import Inspector
from toolveil._check.options import CommandLine
from toolveil._check.project.environments import Environments
from toolveil._check.project.files import is_python, project_of, source_files
from toolveil._check.project.inputs import Inputs
from toolveil._check.project.modules import Module, Modules
from toolveil._check.project.scopes import Scope, Variable
from toolveil._check.project.settings import Settings
from toolveil._check.reports.progress import Progress
from toolveil._check.reports.result import Result
from toolveil._check.reports.review import Review
from toolveil._check.reports.snapshot import Snapshot
from toolveil._check.resolve.resolver import MAX_DEPTH, Resolver
from toolveil._check.specs import Found, Place, Unknown
from toolveil._errors import UsageError
from toolveil._static.config import CONFIGURATION_FILES, Config
from toolveil.rules import unbound

_FRAMES_FOR_EACH_LEVEL = 20


def check(command: CommandLine, progress: Progress) -> Result:
    settings = Settings(
        Config(private=command.private, enable=command.enable, disable=command.disable)
    )
    environments = Environments(command.python)
    if command.changed is not None:
        command = command._replace(paths=_bearing_on(command.changed, settings))
        if not command.paths:
            return Result(0, [], [], [], 0, [])
    path = command.snapshot or settings.in_folder(_common_folder(command.paths)).snapshot
    if command.update_snapshot and path is None:
        raise UsageError(
            "--update-snapshot needs --snapshot FILE, or snapshot in the configuration"
        )
    snapshot = Snapshot.read(path, may_be_new=command.update_snapshot) if path else None

    # A tool may be registered anywhere in its project, so all of that is read.
    reported = source_files(command.paths, settings)
    projects = sorted({project_of(given) for given in command.paths} - {*command.paths})
    files = sorted({*reported, *source_files(projects, settings)})
    request = [(file, environments.libraries_of(file), settings.key_of(file)) for file in files]
    found = cached(
        request, partial(find_tools, files, environments.libraries_of, settings, progress)
    )

    # A snapshot speaks for the folder that it is kept in, or else for the whole project.
    has_its_folder = path is not None and path.parent in command.paths
    review = Review(found, reported, settings, has_its_folder or len(reported) == len(files))
    if snapshot and command.update_snapshot:
        return review.updating(snapshot, command.accept_findings or not snapshot.path.exists())
    return review.against(snapshot)


def find_tools(
    files: Sequence[Path],
    libraries_of: Callable[[Path], tuple[str, ...]],
    settings: Settings,
    progress: Progress,
    inputs: Inputs,
) -> list[Found]:
    """Returns the one list that every report is made from. Notes in `inputs` what it reads."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_FOR_EACH_LEVEL * MAX_DEPTH))
    modules = Modules(files, libraries_of, inputs)
    scopes = {}
    for file in progress.over([*map(str, files)], "Reading files"):
        if scope := modules.load(file):
            scopes[file] = scope
    found: list[Found] = []
    for file in map(str, files):
        for line, reason in modules.failures[file]:
            found.append(Unknown(reason, Place(file, line), is_whole_file=file not in scopes))

    resolver = _resolver_of(modules, scopes, settings)
    private_in = cache(partial(_private_names, modules, scopes, settings))
    inspector = Inspector(resolver, private_in)
    with_uses = any(unbound.CODE in settings.of(file).codes for file in scopes)
    found += discover(inspector, progress, with_uses)
    _require_a_match(resolver, scopes, settings)

    in_library = cache(partial(_tools_in_library, inputs))

    def read(paths: list[str], place: Place) -> list[Found]:
        return in_library(tuple(paths), libraries_of(Path(place.path)), private_in(place.path))

    return [*found, *ready_made.checked(inspector.ready_made, read)]


def _resolver_of(modules: Modules, scopes: Mapping[str, Scope], settings: Settings) -> Resolver:
    """Returns a resolver that knows the decorators and the classes that the configuration names."""
    declared = {}
    for file, scope in scopes.items():
        for name, meaning in settings.of(file).decorators.items():
            declared[_definition(modules, scope, name)] = meaning
    resolver = Resolver(modules, declared)
    for file in scopes:
        resolver.names.known_classes.update(settings.of(file).private)
    return resolver


def _private_names(
    modules: Modules, scopes: Mapping[str, Scope], settings: Settings, file: str
) -> tuple[str, ...]:
    names = [*settings.of(file).private]
    # A class may be given under the name that another module exports.
    for name in settings.of(file).private:
        found = _definition(modules, scopes[file], name) if "." in name and file in scopes else None
        if isinstance(found, Variable):
            names.append(f"{found.scope.fullname}.{found.name}")
    return tuple(names)


def _tools_in_library(
    inputs: Inputs, paths: tuple[str, ...], libraries: tuple[str, ...], private: tuple[str, ...]
) -> list[Found]:
    """Reads some of a library's files as a project of their own."""
    modules = Modules([*map(Path, paths)], lambda _: libraries, inputs)
    for path in paths:
        modules.load(path)
    inspector = Inspector(Resolver(modules, {}), lambda _: private)
    found = discover(inspector, Progress())
    # What they take from yet another library is listed, and not read.
    return [*found, *ready_made.checked(inspector.ready_made, lambda *_: [])]


def _require_a_match(resolver: Resolver, scopes: Mapping[str, Scope], settings: Settings) -> None:
    """Raises UsageError for a declared decorator that is nowhere, as after a typo or a move."""
    matched: dict[str, bool] = {}
    for file, scope in scopes.items():
        for name in settings.of(file).decorators:
            if not matched.get(name):
                found = _definition(resolver.modules, scope, name)
                is_defined = isinstance(found, Variable) and found.name in found.scope.bindings
                matched[name] = is_defined or found.name in resolver.names.declarations_met
    for name, is_matched in matched.items():
        if not is_matched:
            raise UsageError(
                f'the configuration declares "{name}", which the project neither defines nor uses; '
                "correct the name, or remove it"
            )


def _bearing_on(changed: Sequence[Path], settings: Settings) -> list[Path]:
    """Returns what to report on, when these files of any kind have changed."""
    paths = []
    for file in changed:
        snapshot = settings.of(file).snapshot
        if file.name in CONFIGURATION_FILES:
            paths.append(file.parent)
        elif snapshot and os.path.normpath(snapshot) == str(file):
            paths.append(project_of(file))
        elif is_python(file):
            paths.append(file)
    return paths


def _common_folder(paths: Sequence[Path]) -> Path:
    return Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))


def _definition(modules: Modules, importer: Scope, dotted_name: str) -> Variable | Module:
    """Finds what a name in the configuration means to a module."""
    top, *parts = dotted_name.split(".")
    found: Variable | Module = modules.imported(importer.source, top)
    for part in parts:
        if isinstance(found, Module):
            found = modules.member(found, part)
        else:  # a method
            classes = [child for child in found.scope.children.values() if child.name == found.name]
            found = Variable(classes[-1], part) if classes else found
    return found
