"""Tells which of a program's callables register tools: the table's, and a team's declared ones."""

from typing import TYPE_CHECKING

from mypy.nodes import MypyFile, TypeInfo

from toolveil._static.config import Config
from toolveil._static.entries import (
    METHODS,
    REGISTRARS,
    TOOL_CLASSES,
    Registrar,
    framework_of,
    split,
)
from toolveil.rules.facts import Usage
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api

if TYPE_CHECKING:  # a program with no framework loads no reader
    from toolveil_mypy._read.options import CallOptions

_REGISTRARS = {
    name: registrar for name, registrar in REGISTRARS.items() if registrar.entry.kind == "function"
}
# A warm cache may never load a package's own `__init__`, so look for the entries' modules.
_MODULES = {split(name)[0] for name in _REGISTRARS}
_MODULES_OF_TOOL_CLASSES = {split(name)[0] for name in TOOL_CLASSES}


class Program:
    """The modules that mypy has loaded, and the configuration. All hooks of a run share it."""

    def __init__(self, config: Config) -> None:
        self.modules: dict[str, MypyFile] = {}
        self._private = config.private
        self._declared = {
            name: REGISTRARS[known]._replace(is_wrapper=True)
            for name, known in config.decorators.items()
        }
        self.method_names = METHODS | {name.rpartition(".")[2] for name in self._declared}
        self._has_frameworks = bool(self._declared)
        self._module_count = 0
        self._installed: dict[str, Registrar] = {}

    def has_frameworks(self) -> bool:
        """True once a module with an entry is loaded. Until then no call needs a hook."""
        if self._module_count != len(self.modules):
            self._module_count = len(self.modules)
            self._has_frameworks |= not self.modules.keys().isdisjoint(_MODULES)
            self._installed.clear()
        return self._has_frameworks

    def has_tool_classes(self) -> bool:
        return not self.modules.keys().isdisjoint(_MODULES_OF_TOOL_CLASSES)

    def usage(self, api: Api, options: "CallOptions") -> Usage:
        """Joins one registration's options with what holds in the whole program."""
        # A private class may be given under the name that its package exports.
        private = [*self._private]
        for entry in self._private:
            if cls := _compat.loaded_class(api, entry):
                private.append(cls.fullname)
        return options.usage(api, self._as_installed(options.entry), private)

    def _as_installed(self, entry: str) -> Registrar:
        """Returns an entry with only the facts that hold in the release which mypy sees."""
        if entry not in self._installed:
            self._installed[entry] = REGISTRARS[entry].as_installed(self._defines)
        return self._installed[entry]

    def registrar_named(self, fullname: str) -> Registrar | None:
        for name in self._declared:
            if fullname in (name, self._definition_of(name)):
                return self._declared[name]
        return _REGISTRARS.get(fullname)

    def registrar_of_class(self, info: TypeInfo) -> Registrar | None:
        """Finds the entry that constructing a class reaches, as `Agent(tools=[...])` does."""
        registrar = self._inherited(info, "__init__", "")
        return None if registrar and registrar.entry.fullname in TOOL_CLASSES else registrar

    def registrar_of_method(self, owner: TypeInfo, method: str) -> Registrar | None:
        return self._inherited(owner, method, f".{method}")

    def is_registering_class(self, fullname: str) -> bool:
        node = _compat.module_member(self.modules, fullname)
        return isinstance(node, TypeInfo) and self.registrar_of_class(node) is not None

    def may_be_registering_method(self, owner: str, method: str) -> bool:
        """True for an entry's method, and for one of that name in a class that is local."""
        if method not in self.method_names:
            return False
        node = _compat.module_member(self.modules, owner)
        return not isinstance(node, TypeInfo) or self.registrar_of_method(node, method) is not None

    def _inherited(self, owner: TypeInfo, member: str, suffix: str) -> Registrar | None:
        is_overridden = False
        for base in owner.mro:
            if registrar := self.registrar_named(base.fullname + suffix):
                return registrar._replace(is_wrapper=True) if is_overridden else registrar
            if member in base.names and not base.names[member].plugin_generated:
                is_overridden = is_overridden or framework_of(base.fullname) is None
        return None

    def _definition_of(self, name: str) -> str | None:
        """Follows a re-export: a team may declare its decorator under its package's name."""
        if node := _compat.module_member(self.modules, name):
            return node.fullname
        owner, _, method = name.rpartition(".")
        node = _compat.module_member(self.modules, owner)
        return f"{node.fullname}.{method}" if node else None

    def _defines(self, fullname: str) -> bool | None:
        module, (name, *members) = split(fullname)
        if module not in self.modules:
            return None
        symbol = self.modules[module].names.get(name)
        if symbol and members and isinstance(symbol.node, TypeInfo):
            return members[0] in symbol.node.names
        return symbol is not None
