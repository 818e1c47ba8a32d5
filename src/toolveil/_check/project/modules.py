"""Loads modules, and works out where an import leads from nothing but the places of files."""

import ast
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from os.path import basename, dirname
from pathlib import Path

from toolveil._check.project.inputs import Inputs, digest_of, listing
from toolveil._check.project.parsing import Failure, parse
from toolveil._check.project.scopes import Binding, Index, Scope, SourceFile, Variable
from toolveil._check.project.walk import walk
from toolveil._static.entries import NAMESPACES, PACKAGES, top_package

# Other packages are read only when a tool's annotation, or a call with tools, needs them.
_ALWAYS_READ = {name.partition(".")[0] for name in PACKAGES} - {"toolveil", "openai"}
_ALWAYS_READ |= {"workflows", "uncalled_for", "docket", "mcp_types"}
_INTEGRATIONS = ("langchain_", "crewai_", "autogen_", "strands_", "agent_framework_", "haystack_")
# What these mean is known without their source.
NEVER_READ = {"toolveil", "pydantic", "typing_extensions", *sys.stdlib_module_names}
_MAX_ROOTS_ABOVE = 8


@dataclass(frozen=True, slots=True)
class Module:
    """A dotted name, and each place that may hold it: a folder, or a file less its suffix.

    A name has several places in a namespace package, and where a project's own `agents` folder
    stands beside the installed package of that name. With none, it is a library's unread name.
    """

    name: str
    places: tuple[str, ...]
    libraries: tuple[str, ...]


class Modules:
    def __init__(
        self, files: Sequence[Path], libraries_of: Callable[[Path], tuple[str, ...]], inputs: Inputs
    ) -> None:
        self.index = Index()
        self.failures: dict[str, list[Failure]] = {}
        self._libraries_of = libraries_of
        self._inputs = inputs
        self._files = {str(file) for file in files}
        self._scopes: dict[str, Scope | None] = {}
        self._listing = cache(self._list)
        self._roots_with = cache(self._find_roots)
        self._files_at = cache(self._find_files)
        self.imported = cache(self._find_import)
        self.submodule = cache(self._find_submodule)
        self._package_roots: defaultdict[str, set[str]] = defaultdict(set)
        for file in self._files:
            if (top := self._top(file)) != file:
                self._package_roots[basename(top)].add(dirname(top))

    def load(self, file: str, libraries: tuple[str, ...] = ()) -> Scope | None:
        """Returns a file's scope, or None if it does not parse."""
        if file not in self._scopes:
            self._scopes[file] = self._read(file, libraries)
        return self._scopes[file]

    @cached_property
    def imported_packages(self) -> set[str]:
        return {top_package(module) for module in self.index.imported}

    def _find_import(self, importer: SourceFile, name: str, level: int = 0) -> Module:
        """Finds the module of `import name`, or of `from ..name import x`."""
        parts, folder = name.split("."), dirname(importer.path)
        if level:
            is_package = basename(importer.path).startswith("__init__.")
            package = importer.module.rsplit(".", level - is_package)[0]
            place = os.path.normpath(os.path.join(folder, *[".."] * (level - 1)))
            module = Module(package, (place,), importer.libraries)
        else:
            top = parts.pop(0)
            roots = self._roots_with(folder, top, *parts[:1]) if importer.is_project else ()
            is_read = top in _ALWAYS_READ or top.startswith(_INTEGRATIONS)
            if top not in NEVER_READ and (is_read or importer.module.partition(".")[0] == top):
                roots += importer.libraries
            module = self.submodule(Module("", roots, importer.libraries), top)
        for part in filter(None, parts):
            module = self.submodule(module, part)
        return module

    def is_own(self, importer: SourceFile, name: str) -> bool:
        """True if a top-level name is one of the project's own modules."""
        return bool(self._roots_with(dirname(importer.path), name))

    def installed(self, name: str, libraries: tuple[str, ...]) -> Module:
        """Finds a top-level package in an environment, whichever it is."""
        return self.submodule(Module("", () if name in NEVER_READ else libraries, libraries), name)

    def _find_submodule(self, package: Module, name: str) -> Module:
        places = (os.path.join(place, name) for place in package.places if self._has(place, name))
        return Module(f"{package.name}.{name}".lstrip("."), tuple(places), package.libraries)

    def scopes_of(self, module: Module) -> Iterator[Scope]:
        """Yields a module's scope in each place. A stub counts: some packages export lazily."""
        for place in module.places:
            for file in self._files_at(place):
                if scope := self.load(file, module.libraries):
                    yield scope

    def member(
        self, module: Module, name: str, seen: frozenset[Variable] = frozenset()
    ) -> Variable | Module:
        """Finds what `from module import name` gives, through any re-exports.

        `seen` ends a cycle, such as `from . import tools` in the package's own `__init__`.
        """
        for scope in self.scopes_of(module):
            if found := self.global_of(scope, name, seen):
                return found
        return self.submodule(module, name)

    def global_of(
        self, scope: Scope, name: str, seen: frozenset[Variable] = frozenset()
    ) -> Variable | Module | None:
        variable = Variable(scope, name)
        if variable in seen:
            return None
        if name in scope.bindings:
            return self.home(variable, seen)
        for statement in scope.star_imports:
            module = self.imported(scope.source, statement.module or "", statement.level)
            for exporter in self.scopes_of(module):
                if found := self.global_of(exporter, name, seen | {variable}):
                    return found
            if (submodule := self.submodule(module, name)).places:
                return submodule
        return None

    def home(
        self, variable: Variable, seen: frozenset[Variable] = frozenset()
    ) -> Variable | Module:
        """Follows a variable that is only ever imported to where it is defined."""
        first, *others = variable.scope.bindings[variable.name]
        if others or not first.is_import:
            return variable
        return self.target_of(first, seen | {variable})

    def target_of(self, binding: Binding, seen: frozenset[Variable]) -> Variable | Module:
        """Finds what one name of an import statement binds."""
        alias, statement, source = binding.site.node, binding.value, binding.site.scope.source
        assert isinstance(alias, ast.alias)
        if isinstance(statement, ast.ImportFrom):
            module = self.imported(source, statement.module or "", statement.level)
            return self.member(module, alias.name, seen)
        return self.imported(source, alias.name if alias.asname else alias.name.partition(".")[0])

    def _read(self, file: str, libraries: tuple[str, ...]) -> Scope | None:
        root = next((library for library in libraries if file.startswith(library + os.sep)), None)
        if root is None or file in self._files:
            top = self._top(file)
            is_in_namespace = basename(dirname(top)) in NAMESPACES
            name = _module_name(file, dirname(dirname(top) if is_in_namespace else top))
            source = SourceFile(file, name, True, self._libraries_of(Path(file)))
        else:
            source = SourceFile(file, _module_name(file, root), False, libraries)
        self._inputs[file] = digest_of(file)
        tree, self.failures[file] = parse(file)
        # A file that is imported, but is not among the project's, registers nothing.
        return walk(tree, source, self.index if file in self._files else Index()) if tree else None

    def _find_roots(self, folder: str, name: str, submodule: str = "") -> tuple[str, ...]:
        """Returns the folders with this name that may be on the path of a file, likeliest first."""
        if name in sys.stdlib_module_names:
            return ()
        candidates, top = [], Path(self._top(os.path.join(folder, "_.py")))
        for parent in top.parents[:_MAX_ROOTS_ABOVE]:
            candidates += [str(parent), str(parent / "src")]
            if ".git" in self._listing(str(parent)):
                break
        if len(self._package_roots.get(name, ())) == 1:  # another member of a monorepo
            candidates += self._package_roots[name]
        # A program may be started from inside a package. There, `agents` still means the framework,
        # but `agents.search` means the project's own module, if it has one.
        inside = [Path(folder), *(up for up in Path(folder).parents if up.is_relative_to(top))]
        for package in inside:
            for root in (package, package / "src"):
                if name not in _ALWAYS_READ or (
                    submodule and self._has(str(root / name), submodule)
                ):
                    candidates.append(str(root))
        return tuple(root for root in dict.fromkeys(candidates) if self._has(root, name))

    def _find_files(self, place: str) -> list[str]:
        files = (f"{place}/__init__.py", f"{place}.py", f"{place}/__init__.pyi")
        return [file for file in files if basename(file) in self._listing(dirname(file))]

    def _top(self, path: str) -> str:
        """Returns the outermost package around a file, or the file itself."""
        while "__init__.py" in self._listing(folder := dirname(path)) and folder != path:
            path = folder
        return path

    def _list(self, folder: str) -> frozenset[str]:
        self._inputs[folder] = digest_of(folder)
        return listing(folder)

    def _has(self, folder: str, name: str) -> bool:
        return not self._listing(folder).isdisjoint((name, f"{name}.py"))


def _module_name(file: str, root: str) -> str:
    path = os.path.splitext(file[len(root) :].lstrip(os.sep))[0]
    return path.replace(os.sep, ".").removesuffix(".__init__")
