"""Gives each file a module name, and splits the files so that no name means two of them."""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from toolveil._cli.imports import ImportGraph


@dataclass
class Batch:
    """The files for one run of mypy."""

    modules: dict[Path, str] = field(default_factory=dict)
    """It includes the folders that are namespace packages."""
    tops: dict[str, Path | None] = field(default_factory=dict)
    """What each top-level name means. None is something outside the project."""

    def accepts(self, other: "Batch") -> bool:
        return all(self.tops.get(name, top) == top for name, top in other.tops.items())


def batches(files: list[Path], graph: ImportGraph) -> list[Batch]:
    tops = {file: graph.top_of(file) for file in graph.imports}
    names = _top_names(sorted({*tops.values()}), graph)
    by_top = defaultdict(list)
    for file in files:
        by_top[tops[file]].append(file)
    found: list[Batch] = []
    for members in by_top.values():
        needed = Batch()
        for file in _with_imports(members, graph):
            top = tops[file]
            if needed.tops.setdefault(names[top], top) == top:
                needed.modules |= _modules(file, top, names[top])
        for name in {name for file in needed.modules for name in graph.outside.get(file, ())}:
            needed.tops.setdefault(name, None)
        if (batch := next((each for each in found if each.accepts(needed)), None)) is None:
            found.append(batch := Batch())
        batch.modules |= needed.modules
        batch.tops |= needed.tops
    return found


def _top_names(tops: list[Path], graph: ImportGraph) -> dict[Path, str]:
    """A name that nothing imports is free to change, which keeps the runs of mypy few."""
    own = {top: top.stem if top.suffix == ".py" else top.name for top in tops}
    taken = {own[top] for top in tops if top in graph.votes}
    taken |= {*sys.stdlib_module_names, *(name for each in graph.outside.values() for name in each)}
    taken |= {"typing_extensions", "mypy_extensions", "pydantic", "__main__"}
    names: dict[Path, str] = {}
    for top in tops:
        name = own[top]
        if top not in graph.votes:
            name = re.sub(r"\W", "_", name)
            name = f"{name}_{len(names)}" if name in taken else name
            taken.add(name)
        names[top] = name
    return names


def _with_imports(files: list[Path], graph: ImportGraph) -> list[Path]:
    found, seen = list(files), {*files}
    for file in found:
        found += sorted(graph.imports[file] - seen)
        seen |= graph.imports[file]
    return found


def _modules(file: Path, top: Path, top_name: str) -> dict[Path, str]:
    def name(place: Path) -> str:
        return ".".join(
            [top_name, *(part.replace(".", "_") for part in place.relative_to(top).parts)]
        )

    if file == top:
        return {file: top_name}
    folders = file.parents[: len(file.relative_to(top).parts)]
    namespaces = {each: name(each) for each in folders if not (each / "__init__.py").exists()}
    if file.name != "__init__.py" and file.with_suffix("").joinpath("__init__.py").exists():
        return {file: f"{name(file.with_suffix(''))}_"}  # the package beside it has its name
    own = name(file.parent if file.name == "__init__.py" else file.with_suffix(""))
    return {
        folder: each for folder, each in namespaces.items() if not Path(f"{folder}.py").exists()
    } | {file: own}
