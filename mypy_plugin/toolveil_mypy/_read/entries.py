"""Tells which callees make tools: those in the framework table, and a team's declared wrappers."""

import re
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from mypy.nodes import MypyFile, TypeInfo

from toolveil.frameworks import FRAMEWORKS
from toolveil.frameworks.row import Entry, Framework
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api


class Site(NamedTuple):
    framework: Framework
    entry: Entry
    is_wrapper: bool = False
    """It is a team's own, or a subclass's, and may pass options that the caller does not see."""


def split(fullname: str) -> tuple[str, list[str]]:
    """A name in the table as its module, and the path within that. Classes are capitalised."""
    module = re.split(r"\.(?=[A-Z]|\w+$)", fullname)[0]
    return module, fullname[len(module) + 1 :].split(".")


SITES = {
    entry.fullname: Site(framework, entry)
    for framework in FRAMEWORKS
    for entry in framework.entries
}
HANDWRITTEN = {name for framework in FRAMEWORKS for name in framework.handwritten}
METHODS = {path[1] for _, path in map(split, SITES) if len(path) == 2}
_MODULES = {split(name)[0] for name in (*SITES, *HANDWRITTEN)}
_MODULES_OF_TOOL_CLASSES = {
    split(name)[0]
    for name, (_, entry, _) in SITES.items()
    if entry.methods or entry.methods_attribute
}
_NAMESPACES = ("google", "livekit", "llama_index")
PACKAGES = {
    ".".join(name.split(".")[: 1 + name.startswith(_NAMESPACES)]): site.framework
    for name, site in reversed(SITES.items())
}


def package_of(fullname: str) -> str | None:
    """The framework's package that a name is in."""
    package = ".".join(fullname.split(".")[: 1 + fullname.startswith(_NAMESPACES)])
    return package if package in PACKAGES else None


@lru_cache(maxsize=64)
def installed(api: Api, entry: str) -> Site:
    """The entry, with only the facts that hold in the release which mypy sees."""
    framework, found, _ = SITES[entry]
    if found.is_ours:
        return SITES[entry]
    defines = partial(_defines, _compat.modules(api))
    if not found.takes_context_in.include(defines):
        found = found._replace(takes_context=None)
    return Site(framework.as_installed(defines), found)


def _defines(modules: dict[str, MypyFile], fullname: str) -> bool | None:
    module, (name, *members) = split(fullname)
    if module not in modules:
        return None
    symbol = modules[module].names.get(name)
    if symbol and members and isinstance(symbol.node, TypeInfo):
        return members[0] in symbol.node.names
    return symbol is not None


class Entries:
    def __init__(self, declared: Mapping[str, str]) -> None:
        self.modules: dict[str, MypyFile] = {}
        self.is_in_use = bool(declared)
        self._wrappers = {
            wrapper: SITES[known]._replace(is_wrapper=True) for wrapper, known in declared.items()
        }
        self.method_names = METHODS | {name.rpartition(".")[2] for name in declared}

    def notice_frameworks(self) -> None:
        """By their entries' modules. A warm cache may never load a package's own `__init__`."""
        self.is_in_use = self.is_in_use or not self.modules.keys().isdisjoint(_MODULES)

    def named(self, fullname: str) -> Site | None:
        for wrapper, site in self._wrappers.items():
            if fullname in (wrapper, self._definition_of(wrapper)):
                return site
        return SITES.get(fullname)

    def has_tool_classes(self) -> bool:
        return not self.modules.keys().isdisjoint(_MODULES_OF_TOOL_CLASSES)

    def has_method(self, fullname: str) -> bool:
        """False only if it is sure that no entry is meant: other plugins may want the call."""
        owner, _, method = fullname.rpartition(".")
        node = _compat.module_member(self.modules, owner)
        return not isinstance(node, TypeInfo) or self.for_method(node, method) is not None

    def has_class(self, fullname: str) -> bool:
        node = _compat.module_member(self.modules, fullname)
        return isinstance(node, TypeInfo) and self.for_class(node) is not None

    def for_class(self, info: TypeInfo) -> Site | None:
        site = self._inherited(info, "__init__", "")
        return None if site and (site.entry.methods or site.entry.methods_attribute) else site

    def for_method(self, owner: TypeInfo, method: str) -> Site | None:
        return self._inherited(owner, method, f".{method}")

    def _inherited(self, owner: TypeInfo, member: str, suffix: str) -> Site | None:
        is_overridden = False
        for base in owner.mro:
            if site := self.named(base.fullname + suffix):
                return site._replace(is_wrapper=True) if is_overridden else site
            if member in base.names and not base.names[member].plugin_generated:
                is_overridden = is_overridden or package_of(base.fullname) is None
        return None

    def _definition_of(self, name: str) -> str | None:
        """A team may declare its decorator under the name that its package re-exports."""
        if node := _compat.module_member(self.modules, name):
            return node.fullname
        owner, _, method = name.rpartition(".")
        node = _compat.module_member(self.modules, owner)
        return f"{node.fullname}.{method}" if node else None
