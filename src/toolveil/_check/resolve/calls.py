"""What a call reaches, and what it returns.

    def logged(function):
        return functools.partial(function, log=True)

    server.tool(logged(search))

The call is entered with its own arguments, so its result is a partial of `search` alone.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import Decoration, decorators_of, last_name
from toolveil._check.resolve import containers, standard
from toolveil._check.resolve.annotations import instances_of
from toolveil._check.resolve.arguments import arguments_of, by_parameter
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
)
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
            return self._with_initializers(self._callees(call, frame))

        return self._resolver.remembered(("targets", call, frame), answer, [])

    def reached(self, call: ast.Call, frame: Frame) -> list[Value]:
        """Returns the callees of `targets`, without reading any argument."""

        def answer(callee: Value) -> list[Value]:
            unwrapped = self._unwrapped(callee, Arguments(Written(call, frame)))
            return [target for target, _ in self._with_initializers(unwrapped)]

        resolver = self._resolver
        found: list[Value] = []
        for callee in resolver.read(call.func, frame):
            found += resolver.remembered(("reached", callee), partial(answer, callee), [callee])
        return found

    def initializers(self, instance: Instance) -> list[Target]:
        """Returns the `__init__` that constructing an instance runs."""
        resolver, arguments = self._resolver, instance.arguments
        assert arguments

        def answer() -> list[Target]:
            found: list[Target] = []
            for method in resolver.attributes.of(instance, "__init__", arguments.unresolved):
                for callee, given in self._unwrapped(method, arguments):
                    if not isinstance(callee, Unresolved):
                        found.append((callee, given))
            return found

        return resolver.remembered(("init", instance), answer, [])

    def results(self, call: ast.Call, frame: Frame) -> Values:
        found: list[Value] = []
        for callee, arguments in self._callees(call, frame):
            found += self.result(callee, arguments)
        values = distinct(found)
        if not isinstance(call, Decoration):
            return values
        understood = [value for value in values if _is_understood(value)]
        if (values or self._resolver.answers.may_still_grow()) and len(understood) == len(values):
            return values
        # A decorator that gives anything else has done who knows what to the function.
        decorator, below = Written(call.func, frame), self._resolver.read(call.args[0], frame)
        return (*understood, *(Obscured(function, decorator) for function in below))

    def result(self, callee: Value, arguments: Arguments) -> Values:
        resolver = self._resolver
        match callee:
            case Function(scope) if scope.source.is_project:
                return self._returned(callee, arguments)
            # A library's function is not followed, so its annotation has to do.
            case Function(scope, closure):
                returns = None if scope.fullname in MADE_BY else scope.returns
                declared = instances_of(resolver, returns, closure) if returns else ()
                return declared or (Instance(External(scope.fullname), arguments),)
            case Remover(names):
                first = resolver.values(arguments.positional[0]) if arguments.positional else ()
                if isinstance(arguments.call.node, Decoration) or any(map(is_function, first)):
                    return tuple(Reduced(function, names) for function in first)
                return (callee,)  # these are its options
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
                return resolver.values(term or arguments.unresolved)
            # A toolset stands for its copies and its tools: each was checked as it was added.
            case Method(Constant(), Instance() as toolset):
                return (toolset,)
            case Method(Constant(), Class() as model):  # and a model stands for its JSON schema
                return (model,)
            case Method(Constant(str(name)), MadeTool() as tool):
                return (result_of_tool_method(tool, name, arguments) or arguments.unresolved,)
        return (arguments.unresolved,)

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
            bound = by_parameter(function, arguments)
            frame = Frame(function.scope, function.closure, bound, arguments.call, depth)
            self._frames[function, arguments] = frame
        return self._frames[function, arguments]

    def _callees(self, call: ast.Call, frame: Frame) -> list[Target]:
        def answer() -> list[Target]:
            callees = self._resolver.read(call.func, frame)
            arguments = arguments_of(self._resolver, call, frame)
            return [target for callee in callees for target in self._unwrapped(callee, arguments)]

        return self._resolver.remembered(("callees", call, frame), answer, [])

    def _with_initializers(self, targets: Iterable[Target]) -> list[Target]:
        """Puts a class's `__init__` in the place of the class, if it has one that is known."""
        found: list[Target] = []
        for callee, arguments in targets:
            inits: list[Target] = []
            if isinstance(callee, (Class, External)):
                inits = self.initializers(Instance(callee, arguments))
            found += inits or [(callee, arguments)]
        return found

    def _unwrapped(self, callee: Value, arguments: Arguments) -> Iterator[Target]:
        """Looks through partials, bound methods and wrappers, which pass their arguments on."""
        resolver = self._resolver
        inner: Sequence[Value] = ()
        match callee:
            case Constant():  # None, before the variable is set
                return
            case Method(Constant()):  # `result` knows it by name
                pass
            case Method(function, receiver):
                inner = [function]
                arguments = Arguments(arguments.call, (receiver,)).then(arguments)
            case Partial(function, earlier):
                inner = [function]
                arguments = earlier.then(arguments)
            case Alias(ast.Subscript(value=generic), frame):  # Agent[Deps](...)
                inner = [value for value in resolver.read(generic, frame) if value != callee]
            case Alias(ast.Name() | ast.Attribute() as name, frame):
                inner = [value for value in resolver.read(name, frame) if value != callee]
            case Instance(Class()):
                methods = resolver.attributes.of(callee, "__call__", arguments.unresolved)
                inner = [method for method in methods if not isinstance(method, Instance)]
            case _ if isinstance(callee, Wrapping):
                inner = [callee.function]
        for value in inner:
            yield from self._unwrapped(value, arguments)
        if not inner:
            yield callee, arguments

    def _returned(self, function: Function, arguments: Arguments) -> Values:
        """Returns what the body gives or, for what is unresolved in that, its annotation."""
        resolver = self._resolver

        def read() -> Values:
            unresolved: Values = (arguments.unresolved,)
            return resolver.answers.further(
                1, lambda: self._given_by(function, arguments), unresolved
            )

        return resolver.variables.refined(read, function.scope.returns, function.closure)

    def _given_by(self, function: Function, arguments: Arguments) -> Values:
        resolver, frame = self._resolver, self.enter(function, arguments)
        returned: list[Term] = []
        yielded: list[Term] = []
        for node, _, guards in function.scope.results:
            assert isinstance(node, ast.Return | ast.Yield | ast.YieldFrom)
            if any(holds(resolver, guard, frame) is False for guard in guards):
                continue
            if node.value is None:
                returned.append(NONE)
            elif isinstance(node, ast.Return):
                returned.append(Written(node.value, frame))
            elif isinstance(node, ast.Yield):
                yielded.append(Written(node.value, frame))
            else:
                yielded.append(Spread(Written(node.value, frame)))
        decorators = map(last_name, decorators_of(function.scope.node))
        if any(name.endswith("contextmanager") for name in decorators):  # as `with` sees it
            return resolver.values(OneOf(tuple(yielded)))
        if yielded:
            return (Collection(containers.in_doubt(map(Item, yielded))),)
        values = resolver.values(OneOf(tuple(returned)))
        # A body that returns nothing is most often abstract.
        return values if values or resolver.answers.may_still_grow() else (arguments.unresolved,)


def _is_running(function: Function, frame: Frame | None) -> bool:
    """True if a call from this frame would be a recursive one."""
    while frame and frame.scope is not function.scope:
        frame = frame.call.frame if frame.call else frame.parent
    return frame is not None


def _is_understood(result: Value) -> bool:
    if isinstance(result, Instance):  # an object of the project's, or a framework's tool
        return isinstance(result.cls, Class) and result.arguments is not None
    return isinstance(result, Function | Wrapping | MadeTool | EntryPoint | Constant)
