"""Checks a class that is a tool, or that lists its methods as tools."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from toolveil._check.describe import Registration
from toolveil._check.inspection import Inspector
from toolveil._check.project.scopes import Scope, Site, decorators_of, last_name, written_items
from toolveil._check.read.options import Options
from toolveil._check.resolve import containers
from toolveil._check.resolve.entry_points import Given
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    NONE,
    Arguments,
    Class,
    Collection,
    Constant,
    Descriptor,
    EntryPoint,
    Instance,
    OneOf,
    Term,
    Unresolved,
    Value,
    Values,
    distinct,
)
from toolveil._check.specs import Found, Unknown, is_within, place_of_scope, with_twins
from toolveil._facts.values import FIELD
from toolveil._static.classes import SCHEMA_OVERRIDES
from toolveil._static.entries import TOOL_CLASSES, Registrar
from toolveil.rules import unchecked


def tool_classes(inspector: Inspector, calls: Sequence[Site]) -> Iterator[Found]:
    """`calls` are searched for the constructions of each class."""
    resolver = inspector.resolver
    constructions = _constructions(resolver, calls)
    for cls in resolver.hierarchy.project_classes():
        order = resolver.hierarchy.mro(cls)
        entry = next((base for base in order[1:] if base.fullname in TOOL_CLASSES), None)
        if entry and not resolver.names.is_inside_registrar(cls.scope):
            inherited = resolver.hierarchy.mro(entry)
            own = [base for base in resolver.hierarchy.read_mro(cls) if base not in inherited]
            registrar = TOOL_CLASSES[entry.fullname]
            yield from _ToolClass(inspector, own, registrar, constructions[cls.scope]).tools()


def _constructions(resolver: Resolver, calls: Sequence[Site]) -> dict[Scope, list[Site]]:
    found = defaultdict(list)
    names = {"cls", *(cls.name for cls in resolver.modules.index.classes)}
    for site in calls:
        if last_name(site.call.func) in names:
            for callee in resolver.values(resolver.at(site, site.call.func)):
                if isinstance(callee, Class):
                    found[callee.scope].append(site)
    return found


class _ToolClass:
    def __init__(
        self,
        inspector: Inspector,
        own: list[Class],
        registrar: Registrar,
        constructions: list[Site],
    ) -> None:
        """`own` is the class's MRO, less the framework's base class and what that derives from."""
        self._inspector = inspector
        self._resolver: Resolver = inspector.resolver
        self._own = own
        self._registrar = registrar
        self._constructions = constructions
        self._scope = own[0].scope
        self._place = place_of_scope(self._scope)
        self._unresolved = Unresolved(ast.Name(self._scope.name), self._scope)

    def tools(self) -> Iterator[Found]:
        framework, entry, _ = self._registrar
        if entry.methods_attribute:
            yield from self._listed(entry.methods_attribute)
            return
        names = self._attribute("name")
        is_used = bool(names or self._constructions)
        if not is_used and len(self._resolver.hierarchy.family(self._own[0])) > 1:
            return  # it is only a base for others
        is_named = len(names) == 1 and isinstance(names[0], Constant)
        name = names[0] if is_named else Constant(self._scope.name)
        schemas = self._schemas()
        # With no name of its own, it is made by code elsewhere, which may give it a schema too.
        if not is_used and framework.schema_options and schemas == (NONE,):
            schemas = [self._unresolved]
        for schema in schemas:
            options = {"name": name, **dict.fromkeys(framework.schema_options[:1], schema)}
            yield from self._tool(entry.methods, options)

    def _listed(self, attribute: str) -> Iterator[Found]:
        """Checks each method that `spec_functions` names. A pair is a method and its async twin."""
        resolver = self._resolver
        for item in containers.iterated(resolver, OneOf(self._attribute(attribute))):
            for value in resolver.values(item):
                is_pair = isinstance(value, Collection)
                parts = containers.iterated(resolver, value) if is_pair else [value]
                names = [resolver.constant(part) for part in parts]
                if names and all(names):
                    yield from self._tool([str(name.value) for name in names if name], {})
                else:
                    yield Unknown(unchecked.unknown_function(attribute), self._place)

    def _tool(self, methods: Sequence[str], given: Mapping[str, Term]) -> list[Found]:
        entry_point, registration = EntryPoint(self._registrar), Registration(self._place)
        options = Options(self._resolver, entry_point, Given({}, given, False), self._scope)
        if not any(map(self._method, methods)):
            # The method is a library's, and only the schema may be the project's.
            usage = options.usage(())
            if usage.schema and self._defines_schema():
                name = options.name() or self._scope.name
                return self._inspector.schema(name, usage, self._place, registration)
        found: list[Found] = []
        for method_name in methods:
            for method in self._method(method_name):
                found = with_twins(
                    found, [*self._inspector.function(method, options, registration)]
                )
        return [*map(self._at_its_class, found)]

    def _at_its_class(self, tool: Found) -> Found:
        """Moves a tool whose method is inherited to the class that makes a tool of it."""
        if isinstance(tool, Unknown) or is_within(tool.defined, self._scope):
            return tool
        return tool._replace(defined=self._place)

    def _defines_schema(self) -> bool:
        return any(
            option in self._scope.bindings for option in self._registrar.framework.schema_options
        )

    def _method(self, name: str) -> Values:
        definer = next((base for base in self._own if name in base.scope.bindings), None)
        if definer is None or not definer.scope.source.is_project:
            return ()
        decorators = decorators_of(definer.scope.bindings[name][-1].site.node)
        if any(ast.unparse(decorator).endswith("abstractmethod") for decorator in decorators):
            return ()
        return self._resolver.attributes.of(Instance(self._own[0]), name, self._unresolved)

    def _schemas(self) -> Sequence[Value]:
        """Returns each schema that the class or a construction gives. NONE leaves the signature."""
        if any(name in base.scope.bindings for base in self._own for name in SCHEMA_OVERRIDES):
            return [self._unresolved]
        own: list[Value] = []
        given: list[Value] = []
        for option in self._registrar.framework.schema_options[:1]:
            own += (value for value in self._attribute(option) if value != NONE)
            for site in self._constructions:
                if argument := written_items(site.call).get(option):
                    given += self._resolver.values(self._resolver.at(site, argument))
        is_always_given = bool(given) and len(given) >= len(self._constructions)
        return distinct([*given, *([] if is_always_given else own or [NONE])])

    def _attribute(self, name: str) -> Values:
        """Returns what the class gives an attribute, in its body or in its `__init__`."""
        resolver = self._resolver
        for cls in self._own:
            values = [*self._passed_up(cls, name)]
            if not values and any(binding.value for binding in cls.scope.bindings.get(name, ())):
                declared = resolver.attributes.in_class(cls, name)
                if any(isinstance(value, Descriptor) for value in declared):  # a property
                    declared = resolver.attributes.of(Instance(cls), name, self._unresolved)
                values += declared
            # What `__init__` assigns comes after what the class's body has said.
            values += resolver.instances.stored(Instance(self._own[0]), [cls], name)
            if values:
                return distinct(default for value in values for default in self._default_of(value))
        return ()

    def _passed_up(self, cls: Class, name: str) -> Iterator[Value]:
        """Yields what `__init__` passes on as `super().__init__(name=...)`, or puts in a dict."""
        for scope in cls.scope.children.values():
            for node in ast.walk(scope.node) if scope.name in ("__init__", "__new__") else ():
                match node:
                    case ast.Call(func=ast.Attribute(attr="__init__")):
                        if argument := written_items(node).get(name):
                            yield from self._resolver.read(argument, self._resolver.any_run(scope))
                    # kwargs["args_schema"] = ...; "name" is too common a word to tell anything.
                    case ast.Constant(value=value) if value == name != "name":
                        yield self._unresolved

    def _default_of(self, value: Value) -> Values:
        """Opens `Field(default=...)`. Any other value stands for itself."""
        match value:
            case Instance(cls, Arguments(_, positional, keywords)) if cls.fullname == FIELD:
                return self._resolver.values(
                    keywords.get("default") or next(iter(positional), NONE)
                )
        return (value,)
