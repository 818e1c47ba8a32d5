"""Works out which of a project's files import which, with nothing to go on but their places."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from toolveil_mypy._read.entries import package_of

_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([.\w]+)[ \t]+import[ \t]*(\([^)]*\)|(?:\\\r?\n|.)*)|import[ \t]+(.*))",
    re.M,
)
_MAX_ROOTS_ABOVE = 8


class ImportGraph:
    """It starts from the given files, and takes in those that they import."""

    def __init__(self, files: list[Path], also_imported: Iterable[str]) -> None:
        self.imports: dict[Path, set[Path]] = {}
        self.outside: dict[Path, set[str]] = defaultdict(set)
        """The top-level names that a file imports from outside the project."""
        self.votes: Counter[Path] = Counter()
        """How often a folder or a file is imported as a top-level name."""
        self._relative: set[Path] = set()
        self._exists = cache(os.path.exists)
        self._packages: dict[str, set[Path]] = defaultdict(set)
        for file in files:
            top = self._natural_top(file)
            if top != file:
                self._packages[top.name].add(top.parent)
        for name in also_imported:
            for file in files[:1]:
                self._absolute(file, name.split(".")[:-1], [])
        pending = list(files)
        while pending:
            if (file := pending.pop()) not in self.imports:
                self.imports[file] = {*self._imported_by(file), *self._parents(file)} - {file}
                pending += self.imports[file]

    def top_of(self, file: Path) -> Path:
        """The folder, or the file itself, that is the first part of the file's module name."""
        natural = self._natural_top(file)
        tops = [each for each in (*reversed(file.parents), file) if each in self.votes]
        implied = (each for each in reversed(natural.parents) if each in self._relative)
        return max(tops, key=self.votes.__getitem__) if tops else next(implied, natural)

    def _natural_top(self, file: Path) -> Path:
        while file.parent != file.parent.parent and self._exists(file.parent / "__init__.py"):
            file = file.parent
        return file

    def _parents(self, file: Path) -> list[Path]:
        folders = islice(file.parents, _MAX_ROOTS_ABOVE)
        return [each / "__init__.py" for each in folders if self._exists(each / "__init__.py")]

    def _imported_by(self, file: Path) -> Iterator[Path]:
        for module, listed, plain in _IMPORT.findall(read(file)):
            items = re.sub(r"#.*", "", listed or plain).split(",")
            names = [found[0] for item in items if (found := re.search(r"\w[\w.]*", item))]
            level = len(module) - len(module.lstrip("."))
            if 0 < level < len(file.parents):
                self._relative.add(package := file.parents[level - 1])
                yield from self._files(package, module[level:].split("."), names)
            elif module and not level:
                yield from self._absolute(file, module.split("."), names)
            elif plain:
                for name in names:
                    yield from self._absolute(file, name.split("."), [])

    def _absolute(self, file: Path, parts: list[str], names: list[str]) -> list[Path]:
        if parts[0] in sys.stdlib_module_names:
            return []
        for root in self._roots(file, parts[0]):
            found = self._files(root, parts, names)
            if found and (not package_of(".".join(parts)) or _has_all(found, file, names)):
                is_module = found == [root / f"{parts[0]}.py"]
                self.votes[found[0] if is_module else root / parts[0]] += 1
                return found
        self.outside[file].add(parts[0])
        return []

    def _roots(self, file: Path, name: str) -> Iterator[Path]:
        """The folders that may be on the path when the file runs, the likeliest first."""
        for folder in islice(self._natural_top(file).parents, _MAX_ROOTS_ABOVE):
            yield from (folder, folder / "src")
            if self._exists(folder / ".git"):
                break
        if len(self._packages.get(name, ())) == 1:  # another member of a monorepo
            yield from self._packages[name]
        if not package_of(name):
            yield file.parent  # a script inside a package

    def _files(self, root: Path, parts: list[str], names: list[str]) -> list[Path]:
        if parts[0] and not (
            self._exists(root / parts[0]) or self._exists(root / f"{parts[0]}.py")
        ):
            return []
        place = root.joinpath(*parts)
        found = (self._file(each) for each in (place, *(place / name for name in names)))
        return [each for each in found if each]

    def _file(self, place: Path) -> Path | None:
        return next(filter(self._exists, (place / "__init__.py", Path(f"{place}.py"))), None)


def read(file: Path) -> str:
    """Good enough to search. What cannot be read is for mypy to report."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _has_all(found: list[Path], importer: Path, names: list[str]) -> bool:
    """A project's `agents` or `mcp` stands for the framework's only if it has what is imported."""
    others = [each for each in found if each != importer]
    return bool(others) and all(any(name in _words(each) for each in others) for name in names)


@cache
def _words(file: Path) -> set[str]:
    return {*re.findall(r"\w+", f"{file} {read(file)}")}
