"""Indexes the table of frameworks by the callables that register tools."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from toolveil.frameworks.installed import as_installed
from toolveil.frameworks.model import Entry, Framework
from toolveil.frameworks.releases import Defines
from toolveil.frameworks.table import FRAMEWORKS


class Registrar(NamedTuple):
    """A callable that registers tools: an entry of the table, with its framework."""

    framework: Framework
    entry: Entry
    is_wrapper: bool = False
    """It is a team's own, or a subclass's, and may pass options that the caller does not see."""

    def as_installed(self, defines: Defines) -> "Registrar":
        """Keeps only the facts that are sure to hold in the installed release."""
        entry = self.entry
        if entry.is_ours:
            return self
        if not entry.takes_context_in.include(defines):
            entry = entry._replace(takes_context=None)
        return Registrar(as_installed(self.framework, defines), entry, self.is_wrapper)


@cache
def split(fullname: str) -> tuple[str, list[str]]:
    """Splits a name of the table into its module and the rest. Only classes are capitalised."""
    module = re.split(r"\.(?=[A-Z]|\w+$)", fullname)[0]
    return module, fullname[len(module) + 1 :].split(".")


REGISTRARS = {
    entry.fullname: Registrar(framework, entry)
    for framework in FRAMEWORKS
    for entry in framework.entries
}
METHODS = {path[1] for _, path in map(split, REGISTRARS) if len(path) == 2}
"""The names of the entries that are methods."""
TOOL_CLASSES = {
    name: registrar
    for name, registrar in REGISTRARS.items()
    if registrar.entry.methods or registrar.entry.methods_attribute
}
"""The entries that are used by subclassing them."""

NAMESPACES = ("google", "livekit", "llama_index")
"""Packages that several distributions share."""


def top_package(fullname: str) -> str:
    parts = fullname.split(".", 2)
    return ".".join(parts[: 2 if parts[0] in NAMESPACES else 1])


PACKAGES = {
    top_package(name): registrar.framework for name, registrar in reversed(REGISTRARS.items())
}


def framework_of(fullname: str) -> Framework | None:
    """Returns the framework whose package a name is in."""
    return PACKAGES.get(top_package(fullname))


def _classes_named_by(framework: Framework) -> Iterator[str]:
    for entry in framework.entries:
        module, path = split(entry.fullname)
        yield f"{module}.{path[0]}"
    for context in framework.contexts:
        yield from context.types
    for limit in framework.limits:
        yield from limit.types
    for reserved in framework.reserved:
        yield from reserved.receives
    for marker in framework.markers:
        yield marker.fullname
    yield from framework.agent_types + framework.lookalikes
    yield from framework.injected_types + framework.dependencies


KNOWN_CLASSES = {name for framework in FRAMEWORKS for name in _classes_named_by(framework)}
"""The classes that the table names. Each is known for what it is, installed or not."""
