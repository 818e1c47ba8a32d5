"""The one place where hidden values are merged: the caller's, `bind`, `provide`, the default."""

import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from toolveil._arguments.interface import Interface
from toolveil._definition.definition import Definition
from toolveil._definition.options import Hook
from toolveil._errors import MissingValueError, cannot_be_per_call, not_set_up
from toolveil._markers import REQUIRED, UNSET, PerCall
from toolveil._values.blocks import Block, Refusal, current, held
from toolveil._values.choice import chosen_values
from toolveil.rules.spelling import suggestion

_PLACEHOLDERS = frozenset({type(REQUIRED), Refusal, PerCall})


class _Lineage:
    """Tells a tool's copies from other tools.

    Ancestors are held weakly: one that is gone can no longer be listed in `provide`, so a
    tool that is rebound in a loop keeps no history.
    """

    __slots__ = ("__weakref__", "key", "keys", "streams")

    def __init__(self, parent: "_Lineage | None" = None) -> None:
        self.key = weakref.ref(self)
        self.keys: list[weakref.ref[_Lineage]] = [self.key]
        """Its own and its ancestors'."""
        self.streams: dict[Block, None] | None = None
        """The open, streamed blocks that list the tool."""
        if parent is not None:
            self.keys += [key for key in parent.keys if key() is not None]


class Instances:
    """The instances of the toolsets that a call's tool is in."""

    def __init__(self, bound: Sequence[object] = (), provided: Mapping[type, object] = {}) -> None:
        self._bound = bound
        self._provided = provided

    def __iter__(self) -> Iterator[object]:
        return iter((*self._bound, *self._provided.values()))

    def of(self, values_class: type, tool_name: str) -> object:
        """Returns `Call.values` for a toolset of this class. `object` stands for the nearest."""
        for instance in self._bound:
            if isinstance(instance, values_class):
                return instance
        instance = self._provided.get(values_class, self._provided.get(object))
        if type(instance) is Refusal:
            raise not_set_up(tool_name, (), instance.reason)
        return instance if isinstance(instance, values_class) else None


class Unmade(dict[str, Any]):
    """Hidden values that are not ready: hooks have to run first, or `per_call` factories."""

    hooks: Sequence[Hook] = ()
    instances = Instances()
    may_start_loop = False
    """The caller is a framework that was shown a plain function, and cannot be told to await."""


class Binding:
    """A definition with some of its hidden values fixed. Never changed once it is made."""

    __slots__ = ("_lineage", "definition", "instances", "interface", "ready", "values")

    def __init__(
        self,
        interface: Interface,
        values: dict[str, Any],
        lineage: _Lineage | None = None,
        instances: tuple[object, ...] = (),
    ) -> None:
        self.instances = instances
        self.interface = interface
        self.definition = interface.definition
        self.values = values
        self._lineage = lineage or _Lineage()
        is_complete = len(values) == len(self.definition.hidden) and not self.definition.hooks
        self.ready = values if is_complete and PerCall not in map(type, values.values()) else None
        """The values, if a call needs nothing more."""

    @property
    def streams(self) -> dict[Block, None]:
        """The open, streamed blocks that list this tool."""
        if self._lineage.streams is None:
            self._lineage.streams = {}
        return self._lineage.streams

    def bind(self, values: Mapping[str, Any], instance: object = None) -> "Binding":
        """A copy with those of `values` that it hides. REQUIRED takes a value away."""
        instances: tuple[object, ...] = () if instance is None else (instance,)
        for earlier in self.instances:
            if type(earlier) is not type(instance):
                instances += (earlier,)
        hidden = self.definition.hidden
        kept = {}
        for name, value in {**self.values, **values}.items():
            if name in hidden and value is not REQUIRED:
                kept[name] = value
        for path in self.definition.paths:
            if type(kept.get(path)) is PerCall:
                raise cannot_be_per_call(self.definition.name, path)
        return Binding(self.interface, kept, _Lineage(self._lineage), instances)

    def copy(self, values: dict[str, Any], definition: Definition | None = None) -> "Binding":
        interface = self.interface if definition is None else self.interface.redefined(definition)
        return Binding(interface, values, _Lineage(self._lineage), self.instances)

    def through(self, interface: Interface) -> "Binding":
        """A copy that the model meets through another interface, as one with limits."""
        return Binding(interface, self.values, _Lineage(self._lineage), self.instances)

    def read(self, arguments: object, decodes: bool = True) -> dict[str, Any]:
        """Returns a model's arguments as the body will get them, or raises ArgumentError."""
        return self.admitted(self.interface.reader.read(arguments, decodes), decodes)

    def admitted(self, values: dict[str, Any], decodes: bool = False) -> dict[str, Any]:
        """Builds the hidden fields into a model's validated arguments, and checks the limits."""
        interface = self.interface
        return interface.admitted(values, self.supplied, decodes) if interface.has_more else values

    def supplied(self, names: Iterable[str]) -> dict[str, Any]:
        """Returns those of these hidden values that are bound, or are provided now."""
        values = self.ready or self._with_provided(self.values)
        found = {name: values[name] for name in names if values.get(name, REQUIRED) is not REQUIRED}
        if Refusal in map(type, found.values()):
            raise _missing(self.definition, found)
        return found

    def on_instance(self, instance: object) -> "Binding":
        """A method's binding. Each attribute access makes one, so they share a lineage."""
        receiver = self.definition.receiver
        if receiver is None or receiver in self.values:
            return self
        values = {**self.values, receiver: instance}
        return Binding(self.interface, values, self._lineage, self.instances)

    def descends_from(self, other: "Binding") -> bool:
        return other._lineage.key in self._lineage.keys

    def resolve(self, given: Mapping[str, Any] | None) -> dict[str, Any]:
        """The hidden values for one call. Plain defaults are left to the function."""
        if self.ready is not None and not given:
            return self.ready
        values = self._with_provided({**self.values, **given} if given else self.values)
        definition = self.definition
        if definition.unfinished_defaults and len(values) < len(definition.hidden):
            values = self._with_defaults(values)
        for name in values:
            if type(values[name]) in _PLACEHOLDERS:
                return self._unmade(values)
        return self._unmade(values) if definition.hooks else values

    def all_instances(self) -> Instances:
        """The instances that the tool is bound to, and those that are provided now."""
        if not held and not current.get():
            return Instances(self.instances)
        wanted = set() if self.instances else {object}
        return Instances(
            self.instances, chosen_values(self._instances_offered_by, wanted, self._streams())
        )

    def of_invocation(self, agent: object, context: object) -> dict[str, Any]:
        """The values that `invoke` is given, under the names of their parameters."""
        given = {}
        if agent is not UNSET and self.definition.takes_agent:
            given["agent"] = agent
        if context is not UNSET and self.definition.context:
            given[self.definition.context] = context
        return given

    def _with_provided(self, values: dict[str, Any]) -> dict[str, Any]:
        blocks, innermost_wins = current.get(), not held
        for block in blocks:
            if block.is_streamed or block.has_ended:
                innermost_wins = False
        if innermost_wins:
            return self._with_offers(blocks, values, values)
        return self._chosen_values(values) | values

    def _with_offers(
        self, blocks: Iterable[Block], values: dict[str, Any], own: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Adds what the blocks offer this tool, as itself or as a copy of a listed one."""
        for block in blocks:
            for listed, offered in block.offers:
                if listed._lineage.key in self._lineage.keys and (
                    not listed.values or listed._has_receiver_of(own)
                ):
                    values = offered | values if values else offered
        return values

    def _chosen_values(self, own: Mapping[str, Any]) -> dict[str, Any]:
        wanted = self.definition.hidden - own.keys()
        return chosen_values(
            lambda block: self._with_offers([block], {}, own), wanted, self._streams()
        )

    def _streams(self) -> Iterator[dict[Block, None]]:
        for key in self._lineage.keys:
            if (ancestor := key()) and ancestor.streams:
                yield ancestor.streams

    def _unmade(self, values: dict[str, Any]) -> Unmade:
        """Prepares values that need a hook or a factory first. Raises if any is missing."""
        if any(value is REQUIRED or type(value) is Refusal for value in values.values()):
            raise _missing(self.definition, values)
        unmade = Unmade(values)
        unmade.hooks, unmade.instances = self.definition.hooks, self.all_instances()
        return unmade

    def _instances_offered_by(self, block: Block) -> Mapping[type, object]:
        is_listed = block.instances and any(self.descends_from(tool) for tool, _ in block.offers)
        return block.instances if is_listed else {}

    def _has_receiver_of(self, values: Mapping[str, Any]) -> bool:
        """A method that is listed through an instance, or a class, stands for it alone."""
        receiver = self.definition.receiver
        if receiver is None or receiver not in self.values:
            return True
        mine, theirs = self.values[receiver], values.get(receiver)
        are_classes = isinstance(mine, type) and isinstance(theirs, type)
        return mine is theirs or (are_classes and mine in getattr(theirs, "__mro__", ()))

    def _with_defaults(self, values: dict[str, Any]) -> dict[str, Any]:
        values = {**values}
        for name, default in self.definition.unfinished_defaults.items():
            if name in values:
                continue
            if name in self.definition.required:
                values[name] = REQUIRED
            elif isinstance(default, PerCall):
                values[name] = default
            else:
                values[name] = default.get_default(call_default_factory=True, validated_data=values)
        return values


def check_names(caller: str, names: Iterable[str], bindings: Collection[Binding]) -> None:
    hidden = {name for binding in bindings for name in binding.definition.hidden}
    for name in names:
        if name not in hidden:
            tools = " or ".join(binding.definition.name for binding in bindings) or "any tool"
            hint = suggestion(name, hidden) or f" (hidden: {', '.join(sorted(hidden)) or 'none'})"
            raise TypeError(
                f'{caller}() got "{name}", which is not a hidden parameter of {tools}{hint}'
            )


def _missing(definition: Definition, values: Mapping[str, Any]) -> MissingValueError:
    refusals = {name: value for name, value in values.items() if type(value) is Refusal}
    names = tuple(
        name for name in definition.roles if name in refusals or values.get(name) is REQUIRED
    )
    remedy = "Supply it with bind() or provide()."
    if refusals:
        remedy = next(iter(refusals.values())).reason
    elif definition.receiver in names:
        remedy = "Reach the tool through an instance, or put @tool above @classmethod."
    detail = f'Tool "{definition.name}" has no value for: {", ".join(names)}. {remedy}'
    return not_set_up(definition.name, names, detail)
