"""What a call reaches, and what it returns.

    def logged(function):
        return functools.partial(function, log=True)

    server.tool(logged(search))

The call is entered with its own arguments, so its result is a partial of `search` alone.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import Decoration, decorators_of, last_name
from toolveil._check.resolve import containers, standard
from toolveil._check.resolve.annotations import instances_of
from toolveil._check.resolve.conditions import holds
from toolveil._check.resolve.entry_points import result_of_entry, result_of_tool_method
from toolveil._check.resolve.names import HANDING_OVER, TOOLSET
from toolveil._check.resolve.values import (
    NONE,
    Alias,
    Arguments,
    Class,
    Collection,
    Constant,
    EntryPoint,
    External,
    Frame,
    Function,
    Instance,
    Item,
    MadeTool,
    Method,
    Obscured,
    OneOf,
    Partial,
    Reduced,
    Remover,
    Spread,
    Term,
    Unresolved,
    Value,
    Values,
    Wrapping,
    Written,
    distinct,
    is_function,
    one_of,
)
from toolveil._static.functions import defaults_of
from toolveil.frameworks.exports import RETURNS
from toolveil.rules.markers import MADE_BY

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

Target = tuple[Value, Arguments]
"""What a call reaches in the end, and the arguments that get there."""

MAX_CALLS = 6
"""How many calls deep the arguments are kept apart. Deeper, those of all callers are merged."""


class Calls:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._frames: dict[tuple[Function, Arguments], Frame] = {}

    def targets(self, call: ast.Call, frame: Frame) -> list[Target]:
        """Returns each function or entry point that a call runs, a constructor's among them."""

        def answer() -> list[Target]:
            found = []
            for callee, arguments in self._callees(call, frame):
                inits = (
                    self.initializers(Instance(callee, arguments))
                    if isinstance(callee, (Class, External))
                    else []
                )
                found += inits or [(callee, arguments)]
            return found

        return self._resolver.remembered(("targets", call, frame), answer, [])

    def reached(self, call: ast.Call, frame: Frame) -> list[Value]:
        """Returns the callees of `targets`, without reading any argument."""

        def of_callee(callee: Value) -> list[Value]:
            found: list[Value] = []
            for each, arguments in self._unwrapped(callee, Arguments(Written(call, frame))):
                inits = (
                    self.initializers(Instance(each, arguments))
                    if isinstance(each, Class | External)
                    else []
                )
                found += [init for init, _ in inits] or [each]
            return found

        resolver = self._resolver
        callees = resolver.read(call.func, frame)
        return [
            v
            for each in callees
            for v in resolver.remembered(("reached", each), partial(of_callee, each), [each])
        ]

    def initializers(self, instance: Instance) -> list[Target]:
        """Returns the `__init__` that constructing an instance runs."""
        resolver, arguments = self._resolver, instance.arguments
        assert arguments

        def answer() -> list[Target]:
            methods = resolver.attributes.of(instance, "__init__", _unresolved(arguments))
            found = [each for method in methods for each in self._unwrapped(method, arguments)]
            return [item for item in found if not isinstance(item[0], Unresolved)]

        return resolver.remembered(("init", instance), answer, [])

    def results(self, call: ast.Call, frame: Frame) -> Values:
        callees = self._callees(call, frame)
        values = distinct(v for callee, given in callees for v in self.result(callee, given))
        if not isinstance(call, Decoration):
            return values
        # A decorator that gives anything else has done who knows what to the function.
        understood = [value for value in values if _is_understood(value)]
        if (values or self._resolver.answers.may_still_grow()) and len(understood) == len(values):
            return values
        below = self._resolver.read(call.args[0], frame)
        return (*understood, *(Obscured(each, Written(call.func, frame)) for each in below))

    def result(self, callee: Value, arguments: Arguments) -> Values:
        resolver = self._resolver
        match callee:
            case Function(scope) if scope.source.is_project:
                return self._returned(callee, arguments)
            case Function(scope, closure):
                returns = None if scope.fullname in MADE_BY else scope.returns
                declared = instances_of(resolver, returns, closure) if returns else ()
                return declared or (Instance(External(scope.fullname), arguments),)
            case Remover(names):
                first = resolver.values(arguments.positional[0]) if arguments.positional else ()
                is_applied = isinstance(arguments.call.node, Decoration) or any(
                    map(is_function, first)
                )
                return tuple(Reduced(item, names) for item in first) if is_applied else (callee,)
            case EntryPoint():
                return result_of_entry(resolver, callee, arguments)
            case External() if (term := standard.result(resolver, callee, arguments)) is not None:
                return resolver.values(term)
            case External(fullname) if fullname in RETURNS:
                return (Instance(External(RETURNS[fullname])),)
            case External("toolveil.adapters.mcp.adopt"):
                return (Collection((Item(Instance(callee, arguments)),)),)
            case External(fullname) if fullname in HANDING_OVER:  # checked where it was made
                return (Instance(External(TOOLSET)),)
            case Class() | External():
                return (Instance(callee, arguments),)
            case Method(Constant(str(name)), Collection() as collection):
                term = containers.method_result(resolver, collection, name, arguments)
                return resolver.values(term or _unresolved(arguments))
            # A toolset stands for its copies and its tools: each was checked as it was added.
            case Method(Constant(), Instance() as toolset):
                return (toolset,)
            case Method(Constant(), Class() as model):  # and a model stands for its JSON schema
                return (model,)
            case Method(Constant(str(name)), MadeTool() as tool):
                return (result_of_tool_method(tool, name, arguments) or _unresolved(arguments),)
        return (_unresolved(arguments),)

    def result_of_property(self, function: Function, receiver: Value) -> Values:
        call = Written(function.scope.node, function.closure)
        return self._returned(function, Arguments(call, (receiver,)))

    def enter(self, function: Function, arguments: Arguments) -> Frame:
        """Returns the frame in which a function runs with these arguments."""
        resolver, depth = self._resolver, arguments.call.frame.depth + 1
        merged = resolver.any_run(function.scope, function.closure)
        if depth > MAX_CALLS or _is_running(function, arguments.call.frame):
            return merged

        # A cycle is answered until its values are the same, so one call must have one frame.
        if (function, arguments) not in self._frames:
            bound = _bound(function, arguments)
            frame = Frame(function.scope, function.closure, bound, arguments.call, depth)
            self._frames[function, arguments] = frame
        return self._frames[function, arguments]

    def _callees(self, call: ast.Call, frame: Frame) -> list[Target]:
        def answer() -> list[Target]:
            callees = self._resolver.read(call.func, frame)
            arguments = self._arguments(call, frame)
            return [each for callee in callees for each in self._unwrapped(callee, arguments)]

        return self._resolver.remembered(("callees", call, frame), answer, [])

    def _unwrapped(self, callee: Value, arguments: Arguments) -> Iterator[Target]:
        """Looks through partials, bound methods and wrappers, which pass their arguments on."""
        resolver = self._resolver
        inner: Values = ()
        match callee:
            case Constant():  # None, before the variable is set
                return
            case Method(Constant()):
                pass
            case Method(function, receiver):
                inner, arguments = (
                    (function,),
                    Arguments(arguments.call, (receiver,)).then(arguments),
                )
            case Partial(function, earlier):
                inner, arguments = (function,), earlier.then(arguments)
            case Alias(ast.Subscript(value=generic), frame):  # Agent[Deps](...)
                inner = tuple(value for value in resolver.read(generic, frame) if value != callee)
            case Alias(ast.Name() | ast.Attribute() as name, frame):
                inner = tuple(value for value in resolver.read(name, frame) if value != callee)
            case Instance(Class()):
                methods = resolver.attributes.of(callee, "__call__", _unresolved(arguments))
                inner = tuple(method for method in methods if not isinstance(method, Instance))
            case _ if isinstance(callee, Wrapping):
                inner = (callee.function,)
        for item in inner:
            yield from self._unwrapped(item, arguments)
        if not inner:
            yield callee, arguments

    def _arguments(self, call: ast.Call, frame: Frame) -> Arguments:
        positional: list[Term] = []
        for node in call.args:
            term = containers.term_of(node, frame)
            positional += self._starred(term) if isinstance(term, Spread) else [term]
        keywords: dict[str, Term] = {k.arg: Written(k.value, frame) for k in call.keywords if k.arg}
        unpacked: dict[object, list[Item]] = defaultdict(list)
        for mapping in (keyword.value for keyword in call.keywords if not keyword.arg):
            for item in containers.items_of(self._resolver, Written(mapping, frame)):
                unpacked[getattr(self._resolver.constant(item.key), "value", None)].append(item)
        for name, items in unpacked.items():
            if isinstance(name, str) and name not in keywords:
                # None stands for a keyword that is left out in some runs.
                absent = [] if any(each.is_sure for each in items) else [NONE]
                keywords[name] = one_of([*(each.value for each in items), *absent])
        is_open = not all(isinstance(name, str) for name in unpacked)
        return Arguments(Written(call, frame), tuple(positional), keywords, is_open)

    def _starred(self, spread: Spread) -> list[Term]:
        """Opens `*args` where its items are known in order."""
        values = self._resolver.values(spread.collection)
        known = [value for value in values if isinstance(value, Collection) and value.is_in_order]
        if len(known) < len(values):
            return [spread]
        columns = zip_longest(
            *([item.value for item in each.items] for each in known), fillvalue=NONE
        )
        return [one_of(column) for column in columns]

    def _returned(self, function: Function, arguments: Arguments) -> Values:
        resolver, scope = self._resolver, function.scope

        def read() -> Values:
            frame = self.enter(function, arguments)
            sites = [
                site
                for site in scope.results
                if all(holds(resolver, guard, frame) is not False for guard in site.guards)
            ]
            results = [(site.node, getattr(site.node, "value", None)) for site in sites]
            yielded = [
                Written(value, frame)
                if isinstance(node, ast.Yield)
                else Spread(Written(value, frame))
                for node, value in results
                if value and not isinstance(node, ast.Return)
            ]
            decorators = map(last_name, decorators_of(scope.node))
            if any(
                decorator.endswith("contextmanager") for decorator in decorators
            ):  # as `with` sees it
                return resolver.values(OneOf(tuple(yielded)))
            if yielded:
                return (Collection(containers.in_doubt(map(Item, yielded))),)
            returned = (Written(value, frame) if value else NONE for _, value in results)
            # A body that returns nothing is most often abstract.
            values = resolver.values(OneOf(tuple(returned)))
            return (
                values if values or resolver.answers.may_still_grow() else (_unresolved(arguments),)
            )

        annotation = getattr(scope.node, "returns", None)
        unresolved: Values = (_unresolved(arguments),)
        return resolver.variables.refined(
            lambda: resolver.answers.further(1, read, unresolved),
            annotation,
            function.closure,
        )


def _is_running(function: Function, frame: Frame | None) -> bool:
    """True if a call from this frame would be a recursive one."""
    while frame and frame.scope is not function.scope:
        frame = frame.call.frame if frame.call else frame.parent
    return frame is not None


def _bound(function: Function, arguments: Arguments) -> dict[str, Term]:
    """Matches arguments to parameters. One that is left out has a value that is unknown."""
    signature = function.scope.signature
    names = [parameter.arg for parameter in signature.posonlyargs + signature.args]
    positional, keywords = list(arguments.positional), dict(arguments.keywords)
    bound: dict[str, Term] = {}
    for name in names:
        if positional and name not in keywords:
            bound[name] = positional[0] if isinstance(positional[0], Spread) else positional.pop(0)
    defaults = defaults_of(signature)
    for name in (*names, *(parameter.arg for parameter in signature.kwonlyargs)):
        if name in keywords:
            bound[name] = keywords.pop(name)
        elif name not in bound and name in defaults:
            default = Written(defaults[name], function.closure)
            bound[name] = OneOf((default, _unresolved(arguments))) if arguments.is_open else default
    if signature.vararg:
        is_in_order = not any(isinstance(argument, Spread) for argument in positional)
        bound[signature.vararg.arg] = Collection(tuple(map(Item, positional)), False, is_in_order)
    if signature.kwarg:
        items = [Item(value, Constant(name)) for name, value in keywords.items()]
        if arguments.is_open:
            items.append(Item(Spread(_unresolved(arguments))))
        bound[signature.kwarg.arg] = Collection(tuple(items), is_mapping=True)
    return bound


def _is_understood(result: Value) -> bool:
    if isinstance(result, Instance):  # an object of the project's, or a framework's tool
        return isinstance(result.cls, Class) and result.arguments is not None
    return isinstance(result, Function | Wrapping | MadeTool | EntryPoint | Constant)


def _unresolved(arguments: Arguments) -> Unresolved:
    return Unresolved(arguments.call.node, arguments.call.frame.scope)
