"""What a model meets of a tool with limits. It shares the reader of the tool without them."""

import inspect
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_jsonable_python

from toolveil._arguments.interface import Interface, Supplied
from toolveil._arguments.refusal import problem_at, refusal
from toolveil._definition.definition import Definition
from toolveil._limits.judge import BreachError, Judge
from toolveil._limits.kinds import Limit, allows_nothing, limit_from
from toolveil._limits.show import show
from toolveil._limits.targets import Target, targets_of
from toolveil._schema.references import drop_unused_definitions
from toolveil._schema.view import View
from toolveil._schema.walk import Schema, copied
from toolveil.rules.spelling import suggestion

if TYPE_CHECKING:
    from toolveil._arguments.text import BaseReader

Named = Sequence[tuple[str, Limit]]


class Bounded(NamedTuple):
    target: Target
    judge: Judge


class LimitedInterface(Interface):
    def __init__(self, base: Interface, named: Named, bounded: Sequence[Bounded]) -> None:
        self.definition = base.definition
        self.read = self._read_for_the_first_time
        self.has_more = True
        self.base, self.named, self.bounded = base, named, bounded

    @cached_property
    def view(self) -> View:
        return _LimitedView(self)

    @cached_property
    def reader(self) -> "BaseReader":
        return self.base.reader

    @cached_property
    def allows_nothing(self) -> bool:  # type: ignore[override]
        return any(
            allows_nothing([*filter(None, [target.choices]), *judge.limits])
            for target, judge in self.bounded
        )

    def redefined(self, definition: Definition) -> Interface:
        return limited(self.base.redefined(definition), self.named)

    def function_parameters(self, shows_limits: bool = True) -> tuple[list[inspect.Parameter], str]:
        return self.base.parameters_showing(self.view, shows_limits)

    def admitted(self, values: dict[str, Any], supplied: Supplied, decodes: bool) -> dict[str, Any]:
        if self.base.has_more:
            values = self.base.admitted(values, supplied, decodes)
        values = self._within_limits(values)
        if self.definition.has_own_validators:
            self._judge_as_validated(values, supplied(self.definition.hidden))
        return values

    def admitted_directly(self, values: dict[str, Any], bound: Mapping[str, Any]) -> dict[str, Any]:
        return self._within_limits(self.base.admitted_directly(values, bound))

    @cached_property
    def _declared(self) -> frozenset[str] | None:
        """The top-level keys, none of which can be a rival. None if no call may pass."""
        if self.allows_nothing:
            return None
        return self.bounded[0].target.route.branches[0].shape.declared

    def _within_limits(self, values: dict[str, Any]) -> dict[str, Any]:
        declared = self._declared
        if declared is None:
            raise refusal(self.definition.name, ["No value is allowed for its arguments now"])
        is_closed = values.keys() <= declared
        for target, judge in self.bounded:
            # Most limits are on a parameter that has been given one plain value.
            if is_closed and target.only_key in values and judge.allows(values[target.only_key]):
                continue
            try:
                if judge.fills_defaults:
                    values = judge.passed(target.route, values)
                else:
                    judge.passed(target.route, self.definition.call_arguments(values, (), {}))
            except BreachError as breach:
                raise self._refusal(breach) from None
        return values

    def _judge_as_validated(self, values: dict[str, Any], hidden: Mapping[str, Any]) -> None:
        """An adopted tool's own validators may change a value after it has passed."""
        validated = self.definition.call_arguments(dict(values), (), hidden)
        as_json = to_jsonable_python(validated, fallback=str)
        for target, judge in self.bounded:
            try:
                judge.passed(target.route, as_json)
            except BreachError as breach:
                if not breach.is_missing:  # a field may be dumped under another name
                    raise self._refusal(breach) from None

    def _refusal(self, breach: BreachError) -> Exception:
        return refusal(self.definition.name, [problem_at(breach.location, breach.problem)])


class _LimitedView(View):
    def __init__(self, interface: LimitedInterface) -> None:
        super().__init__(interface.definition)
        self._base, self._bounded = interface.base.view, interface.bounded

    @property
    def description(self) -> str:
        return self._base.description

    @property
    def whole_docstring(self) -> str:
        return self._base.whole_docstring

    @cached_property
    def inputs(self) -> Any:
        return self._base.inputs

    @cached_property
    def parameters(self) -> Schema:
        return self._narrowed(self._base.parameters)

    @cached_property
    def less_hidden(self) -> Schema:
        return self._narrowed(self._base.less_hidden)

    def _narrowed(self, original: Schema) -> Schema:
        schema = copied(original)
        for target, judge in self._bounded:
            for keys in dict.fromkeys(shown for _, shown, _ in target.route.leaves()):
                show(judge, keys, schema, original)
        drop_unused_definitions(schema)
        return schema


def named_limits(given: Iterable[tuple[str, object]]) -> Named:
    return [(name, limit_from(name, value)) for name, value in given]


def limited(interface: Interface, named: Named) -> Interface:
    """Adds the limits whose names match anything. If none does, returns the same interface."""
    base, applied = interface, []
    bounded: dict[tuple[str, ...], Bounded] = {}
    if isinstance(interface, LimitedInterface):
        base, applied = interface.base, [*interface.named]
        bounded = {earlier.target.path: earlier for earlier in interface.bounded}
    count = len(applied)
    for name, limit in named:
        for target in (targets := _targets(base, name)):
            _add(bounded, target, limit, base.definition)
        if targets:
            applied.append((name, limit))
    if len(applied) == count:
        return interface
    return LimitedInterface(base, applied, [*bounded.values()])


def limited_at(base: Interface, limits: Iterable[tuple[Target, Limit]]) -> Interface:
    """Gives each target a limit of its own."""
    bounded: dict[tuple[str, ...], Bounded] = {}
    for target, limit in limits:
        _add(bounded, target, limit, base.definition)
    return LimitedInterface(base, (), [*bounded.values()])


def _add(
    bounded: dict[tuple[str, ...], Bounded], target: Target, limit: Limit, definition: Definition
) -> None:
    path, is_json = target.path, definition.is_from_schema
    fitted = target.fitted(limit, is_json)
    if fitted is None:
        raise TypeError(
            f'The limit on "{".".join(path)}" cannot fit its type in tool "{definition.name}"'
        )
    earlier = bounded[path].judge.limits if path in bounded else ()
    bounded[path] = Bounded(target, Judge(path, (*earlier, fitted), is_json))


def check_names(names: Iterable[str], interfaces: Collection[Interface], owner: str) -> None:
    """Raises TypeError for a name that is visible in none of these tools."""
    for name in names:
        if not any(_targets(unlimited(interface), name) for interface in interfaces):
            visible = {known for i in interfaces for known in i.definition.arguments.names()}
            hint = suggestion(name, visible - {name})
            raise TypeError(
                f'limit() got "{name}", which is no parameter or field that the model sets in '
                f"{owner}{hint}"
            )


def unlimited(interface: Interface) -> Interface:
    return interface.base if isinstance(interface, LimitedInterface) else interface


def _targets(base: Interface, name: str) -> Sequence[Target]:
    if name not in base.by_limit_name:
        base.by_limit_name[name] = targets_of(base.definition, name)
    return base.by_limit_name[name]  # type: ignore[no-any-return]
