"""What a library's dotted name means, and which names register tools.

    from langchain.tools import tool as make_tool

`make_tool` is followed to the library's own definition, and that is looked up in the table. If the
library is not installed, the table's list of exports stands in for it.
"""

import ast
from collections.abc import Mapping
from functools import cache, partial
from typing import TYPE_CHECKING

from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import END, Scope, SourceFile, Variable
from toolveil._check.resolve.values import EntryPoint, External, Remover, Value, Values
from toolveil._facts.values import ALIAS_CHOICES, ALIAS_PATH, FIELD, PER_CALL, REQUIRED
from toolveil._static.entries import KNOWN_CLASSES, REGISTRARS, Registrar, split
from toolveil.frameworks.exports import EXPORTS

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

TOOLSET = "toolveil._tool.toolset.Toolset"
FROM_SCHEMA = "toolveil._tool.tool.Tool.from_schema"
_ADAPTERS = ("langchain", "mcp", "openai_agents", "strands")
ADOPTING = {FROM_SCHEMA, *(f"toolveil.adapters.{name}.adopt" for name in _ADAPTERS)}
"""These make tools from a schema that exists only at run time."""
HANDING_OVER = ("toolveil.adapters.langchain.tool", "toolveil.adapters.pydantic_ai.tool")
BASE_MODEL = "pydantic.main.BaseModel"

# Where the names of the libraries that are never read are defined.
_DEFINED_AS = {
    "toolveil.Agent": "toolveil._markers.Agent",
    "toolveil.REQUIRED": REQUIRED,
    "toolveil.Tool": "toolveil._tool.tool.Tool",
    "toolveil.Toolset": TOOLSET,
    "toolveil.function_schema": "toolveil._tool.decorator.function_schema",
    "toolveil.per_call": PER_CALL,
    "toolveil.tool": "toolveil._tool.decorator.tool",
    "pydantic.AliasChoices": ALIAS_CHOICES,
    "pydantic.AliasPath": ALIAS_PATH,
    "pydantic.BaseModel": BASE_MODEL,
    "pydantic.Field": FIELD,
    "pydantic.generics.GenericModel": BASE_MODEL,
    "pydantic.root_model.RootModel": "pydantic.RootModel",
    "pydantic.v1.BaseModel": BASE_MODEL,
    "pydantic.v1.generics.GenericModel": BASE_MODEL,
    "pydantic.v1.Field": FIELD,
    "pydantic.v1.main.BaseModel": BASE_MODEL,
    "pydantic.v1.fields.Field": FIELD,
}


Declared = Mapping[Variable | Module, str | tuple[str, ...]]
"""The configuration's decorators: the entry that each is like, or the names that it removes."""


class Names:
    def __init__(self, resolver: "Resolver", declared: Declared) -> None:
        self._resolver = resolver
        self._declared: dict[Variable | str, EntryPoint | Remover] = {}
        for key, meaning in declared.items():
            # An unread library's name is known by its spelling alone.
            self._declared[key.name if isinstance(key, Module) else key] = _value_of(meaning)
        self._installed: dict[tuple[SourceFile, str, bool], Registrar] = {}
        self.known_classes = {*KNOWN_CLASSES}
        """The table's, and those that the configuration names."""
        self.declarations_met: set[str] = set()
        """The unread libraries' names that the configuration declares, and that code has used."""
        self.declared_names = {key.name.rpartition(".")[2] for key in declared}

    def values(self, found: Variable | Module) -> Values:
        """Returns what an import gives."""
        if isinstance(found, Variable):
            frame = self._resolver.any_run(found.scope)
            return self._resolver.variables.held(found, frame, (END, 0))
        return (found if found.places else self.external(found.name, found.libraries),)

    def external(self, name: str, libraries: tuple[str, ...] = ()) -> Value:
        """Returns a name that was not read, under the name of its definition if that is known."""
        if name.startswith("typing_extensions."):
            name = name.replace("typing_extensions", "typing", 1)
        name = _DEFINED_AS.get(name) or EXPORTS.get(name, name)
        if name in self._declared:
            self.declarations_met.add(name)
        return self._declared.get(name) or _entry_point(name) or External(name, libraries)

    def read(self, external: External) -> Values:
        """Reads a library's name from its source after all, if it is installed."""
        modules = self._resolver.modules
        top, *parts = external.fullname.split(".")
        found: Variable | Module = modules.installed(top, external.libraries)
        for part in parts:
            if isinstance(found, Variable):  # an attribute of a class, such as an enum's member
                return (external,)
            found = modules.member(found, part)
        return self.values(found)

    def known(self, scope: Scope, name: str) -> EntryPoint | Remover | None:
        """Finds what the table, or the configuration, says that a function or a method is."""
        return self._declared.get(Variable(scope, name)) or _entry_point(f"{scope.fullname}.{name}")

    def as_installed(self, importer: Scope, registrar: Registrar) -> Registrar:
        """Narrows an entry to the release of its framework that a file would import."""
        key = (importer.source, registrar.entry.fullname, registrar.is_wrapper)
        if key not in self._installed:
            self._installed[key] = registrar.as_installed(partial(self.defines, importer))
        return self._installed[key]

    def is_installed(self, importer: Scope, fullname: str) -> bool:
        """True if the module of a name in the table is there, for a file that would import it."""
        return self.defines(importer, fullname) is not None

    def is_inside_registrar(self, scope: Scope) -> bool:
        """True in the body of an entry, or of a declared decorator. Its callers are checked."""
        while parent := scope.parent:
            declared = self._declared.get(Variable(parent, scope.name))
            if scope.fullname in REGISTRARS or isinstance(declared, EntryPoint):
                return True
            scope = parent
        return False

    def defines(self, importer: Scope, fullname: str) -> bool | None:
        """True if the release that a module imports has a name. None if it is not installed."""
        modules, (module, (name, *members)) = self._resolver.modules, split(fullname)
        scope = next(modules.scopes_of(modules.imported(importer.source, module)), None)
        if scope is None:
            return None
        classes = [child for child in scope.children.values() if child.name == name]
        if members and classes:
            return members[0] in member_names(classes[-1])
        return name in scope.bindings


def _value_of(meaning: str | tuple[str, ...]) -> EntryPoint | Remover:
    if isinstance(meaning, str):
        return EntryPoint(REGISTRARS[meaning]._replace(is_wrapper=True))
    return Remover(meaning)


def _entry_point(fullname: str) -> EntryPoint | None:
    """Looks a function up in the table. A class stays a class, since it has methods too."""
    registrar = REGISTRARS.get(fullname)
    return EntryPoint(registrar) if registrar and not registrar.entry.is_class else None


@cache
def member_names(cls: Scope) -> set[str]:
    """Returns the names in a class's body, and the attributes that its methods use."""
    return {*cls.bindings, *(n.attr for n in ast.walk(cls.node) if isinstance(n, ast.Attribute))}
