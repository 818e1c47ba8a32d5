"""Checks a class that is a tool, or that lists its methods as tools."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from toolveil._check.inspection import Inspector, Registration
from toolveil._check.project.scopes import Scope, Site, last_name
from toolveil._check.read.options import Options
from toolveil._check.resolve import containers
from toolveil._check.resolve.entry_points import Given
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    NONE,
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
    Written,
    distinct,
)
from toolveil._check.specs import Found, Unknown, place_of, with_twins
from toolveil._facts.values import FIELD
from toolveil._static.entries import TOOL_CLASSES, Registrar
from toolveil.rules import unchecked

# A class that has one of these makes its schema in a way of its own.
_SCHEMA_OVERRIDES = ("args", "get_input_schema", "tool_call_schema")


def tool_classes(inspector: Inspector, calls: Sequence[Site]) -> Iterator[Found]:
    """`calls` are searched for the constructions of each class."""
    resolver = inspector.resolver
    constructions: defaultdict[Scope, list[Written]] = defaultdict(list)
    names = {"cls", *(each.name for each in resolver.modules.index.classes)}
    for site in calls:
        callee_node = site.call.func
        frame = resolver.any_run(site.scope)
        for callee in resolver.read(callee_node, frame) if last_name(callee_node) in names else ():
            if isinstance(callee, Class):
                constructions[callee.scope].append(Written(site.node, frame))
    for cls in resolver.hierarchy.project_classes():
        order = resolver.hierarchy.mro(cls)
        base = next((each for each in order[1:] if each.fullname in TOOL_CLASSES), None)
        if base and not resolver.names.is_inside_registrar(cls.scope):
            inherited = resolver.hierarchy.mro(base)
            own = [each for each in order if isinstance(each, Class) and each not in inherited]
            yield from _ToolClass(
                inspector, own, TOOL_CLASSES[base.fullname], constructions[cls.scope]
            ).tools()


class _ToolClass:
    def __init__(
        self,
        inspector: Inspector,
        own: list[Class],
        registrar: Registrar,
        constructions: list[Written],
    ) -> None:
        """`own` is the class's MRO, less the framework's base class and what that derives from."""
        self._inspector = inspector
        self._resolver: Resolver = inspector.resolver
        self._own = own
        self._registrar = registrar
        self._constructions = constructions
        self._scope = own[0].scope
        self._place = place_of(self._scope.node, self._scope)
        self._unresolved = Unresolved(ast.Name(self._scope.name), self._scope)

    def tools(self) -> Iterator[Found]:
        framework, entry, _ = self._registrar
        if entry.methods_attribute:
            yield from self._listed(entry.methods_attribute)
            return
        names = self._attribute("name")
        is_abstract = (
            not names
            and not self._constructions
            and len(self._resolver.hierarchy.family(self._own[0])) > 1
        )
        if is_abstract:
            return
        name = (
            names[0]
            if len(names) == 1 and isinstance(names[0], Constant)
            else Constant(self._scope.name)
        )
        # With no name of its own, it is made by code elsewhere, which may give it a schema too.
        is_complete = bool(names or self._constructions or not framework.schema_options)
        for schema in (
            self._schemas() if is_complete or self._schemas() != (NONE,) else [self._unresolved]
        ):
            options = {"name": name, **dict.fromkeys(framework.schema_options[:1], schema)}
            yield from self._tool(entry.methods, options)

    def _listed(self, attribute: str) -> Iterator[Found]:
        """Checks each method that `spec_functions` names. A pair is a method and its async twin."""
        resolver = self._resolver
        for item in containers.iterated(resolver, OneOf(self._attribute(attribute))):
            for value in resolver.values(item):
                parts = (
                    containers.iterated(resolver, value)
                    if isinstance(value, Collection)
                    else [value]
                )
                names = [resolver.constant(part) for part in parts]
                if names and all(names):
                    yield from self._tool([str(name.value) for name in names if name], {})
                else:
                    yield Unknown(unchecked.unknown_function(attribute), self._place)

    def _tool(self, methods: Sequence[str], given: Mapping[str, Term]) -> list[Found]:
        options = Options(
            self._resolver, EntryPoint(self._registrar), Given({}, given, False), self._scope
        )
        found: list[Found] = []
        if (
            not any(map(self._method, methods))
            and (usage := options.usage(())).schema
            and self._defines_schema()
        ):
            # The method is a library's, and only the schema is the project's.
            return list(
                self._inspector.schema(
                    options.name() or self._scope.name,
                    usage,
                    self._place,
                    Registration(self._place),
                )
            )
        for name in methods:
            for method in self._method(name):
                tools = self._inspector.function(method, options, Registration(self._place))
                found = with_twins(found, list(tools))
        # A tool is listed at its class, unless the class itself defines the method.
        lines = range(self._place.line, self._scope.last_line + 1)
        return [
            item
            if isinstance(item, Unknown)
            or (item.defined.path == self._place.path and item.defined.line in lines)
            else item._replace(defined=self._place)
            for item in found
        ]

    def _defines_schema(self) -> bool:
        return any(
            option in self._scope.bindings for option in self._registrar.framework.schema_options
        )

    def _method(self, name: str) -> Values:
        definer = next((base for base in self._own if name in base.scope.bindings), None)
        if definer is None or not definer.scope.source.is_project:
            return ()
        decorators = getattr(definer.scope.bindings[name][-1].site.node, "decorator_list", ())
        if any(ast.unparse(decorator).endswith("abstractmethod") for decorator in decorators):
            return ()
        return self._resolver.attributes.of(Instance(self._own[0]), name, self._unresolved)

    def _schemas(self) -> Sequence[Value]:
        """Returns each schema that the class or a construction gives. NONE leaves the signature."""
        if any(name in base.scope.bindings for base in self._own for name in _SCHEMA_OVERRIDES):
            return [self._unresolved]
        options = self._registrar.framework.schema_options[:1]
        own = [each for option in options for each in self._attribute(option) if each != NONE]
        given = [
            value
            for call in self._constructions
            for keyword in cast(ast.Call, call.node).keywords
            if keyword.arg in options
            for value in self._resolver.read(keyword.value, call.frame)
        ]
        is_always_given = bool(given) and len(given) >= len(self._constructions)
        return distinct([*given, *([] if is_always_given else own or [NONE])])

    def _attribute(self, name: str) -> Values:
        """Returns what the class gives an attribute, in its body or in its `__init__`."""
        resolver = self._resolver
        for cls in self._own:
            values = [*self._passed_up(cls, name)]
            if not values and any(binding.value for binding in cls.scope.bindings.get(name, ())):
                is_property = any(
                    isinstance(each, Descriptor) for each in resolver.attributes.in_class(cls, name)
                )
                values += (
                    resolver.attributes.of(Instance(cls), name, self._unresolved)
                    if is_property
                    else resolver.attributes.in_class(cls, name)
                )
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
                    case ast.Call(func=ast.Attribute(attr="__init__"), keywords=keywords):
                        for each in (keyword.value for keyword in keywords if keyword.arg == name):
                            yield from self._resolver.read(each, self._resolver.any_run(scope))
                    case ast.Constant(value=value) if value == name != "name":
                        yield self._unresolved

    def _default_of(self, value: Value) -> Values:
        if isinstance(value, Instance) and value.cls.fullname == FIELD and value.arguments:
            given = value.arguments.keywords.get("default") or next(
                iter(value.arguments.positional), NONE
            )
            return self._resolver.values(given)
        return (value,)
