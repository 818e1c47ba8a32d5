"""What the adapters share when they give an adopted tool back to its own framework.

The result is a copy of the original. Only its schema and its arguments are changed.
"""

from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from functools import cache
from types import MemberDescriptorType
from typing import Any, NoReturn, Self, cast

from toolveil._arguments.refusal import refusal, unknown_key
from toolveil._definition.callables import Kind
from toolveil._errors import ArgumentError, ToolError
from toolveil._from_schema.definition import SchemaDefinition
from toolveil._markers import PerCall
from toolveil._schema.walk import Schema, copied
from toolveil._tool.call import run, run_directly
from toolveil._tool.refusals import refused
from toolveil._values.binding import Binding, Unmade
from toolveil._values.screen import Screen

Body = Callable[[dict[str, Any], Screen], Any]
"""Calls the original, given the merged arguments and the screen for its failures."""


def veiled_copy(original: Any, veil: type) -> Any:
    """Copies a tool into a subclass of its own class, by which frameworks tell tools apart."""
    own: Any = type(original)
    cls: Any = _subclass(own, veil)
    copy = cls.__new__(cls)
    vars(copy).update(vars(original))
    for base in own.__mro__:
        for slot in vars(base).values():
            if isinstance(slot, MemberDescriptorType):
                with suppress(AttributeError):  # it is not set
                    slot.__set__(copy, slot.__get__(original))
    return copy


@cache
def _subclass(cls: type, veil: type) -> type:
    if issubclass(cls, veil):
        return cls
    metaclass: Any = type(cls)
    return cast(type, metaclass(cls.__name__, (veil, cls), {"__module__": __name__}))


class Veil:
    """Puts one tool's hidden values into the calls that its framework makes."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.definition = cast(SchemaDefinition, binding.definition)
        self.definition.refuse_if_stopped()
        self._interface = binding.interface
        self.hides = bool(self.definition.hidden or binding.interface.named)
        """The schema and the arguments are not the original's."""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def schema(self) -> Schema:
        return copied(self._interface.view.less_hidden)

    @property
    def description(self) -> str:
        return self._interface.view.description

    def call(self, sent: dict[str, Any], body: Body, kind: Kind) -> Any:
        """Runs `body`, a function of this kind, inside the hooks and with the values made.

        If the call is refused, the result may be a coroutine, whatever the kind.
        """
        hidden = self.binding.resolve(None)
        if type(hidden) is Unmade:
            hidden.may_start_loop = True
        arguments = self.definition.without_rivals(sent)
        try:
            if arguments is not sent and self.definition.on_refusal:
                raise self._refusal_of_hidden(sent, arguments)
            if self.definition.hooks and PerCall in map(type, hidden.values()):
                # The original cannot say what its body will get before the values are made.
                self._interface.reader.read(arguments, decodes=False)
            arguments = self.binding.admitted(arguments)
        except ArgumentError as error:
            return self.refuse(sent, error)
        return run(self._calling(body, kind), dict(arguments), hidden)

    def call_directly(self, arguments: dict[str, Any], body: Body, kind: Kind) -> Any:
        """Makes the application's own call, which runs no hook."""
        calling = self._calling(body, kind)
        return run_directly(self.binding, (), arguments, lambda _, *call: run(calling, *call))

    def refuse(self, sent: object, error: ArgumentError) -> Coroutine[Any, Any, NoReturn]:
        return refused(self.binding, sent, error).report()

    def for_guard(self, sent: Mapping[str, Any]) -> tuple[dict[str, Any], Screen]:
        """Returns the arguments that the body will get, for a guard that runs before it."""
        hidden = self.binding.resolve(None)
        self.refuse_per_call(hidden)
        arguments = self.definition.without_rivals(dict(sent))
        with suppress(ArgumentError):  # the call itself will be refused
            arguments = self.binding.admitted(arguments)
        return self.definition.merged({**arguments, **hidden}), Screen(self.definition, hidden)

    def refuse_per_call(self, hidden: Mapping[str, Any]) -> None:
        if PerCall in map(type, hidden.values()):
            raise TypeError(
                f'Tool "{self.definition.name}" has a guard that reads its arguments, and would '
                "not see the per_call() value that the body gets; bind an ordinary value"
            )

    def _calling(self, body: Body, kind: Kind) -> SchemaDefinition:
        definition = self.definition

        def function(**arguments: Any) -> Any:
            hidden = {name: arguments[name] for name in definition.hidden if name in arguments}
            return body(definition.merged(arguments), Screen(definition, hidden))

        return definition.calling(function, kind)

    def _refusal_of_hidden(self, sent: dict[str, Any], kept: dict[str, Any]) -> ArgumentError:
        visible = self.definition.hider.schema["properties"]
        problems = [
            f"{key}: It holds an unknown key" if key in kept else unknown_key(key, visible)
            for key in sent
            if key not in kept or kept[key] is not sent[key]
        ]
        return refusal(self.definition.name, problems, len(problems))


class Reported(ToolError):
    """A failure that the original has put into its result. Hooks and factories see it raised."""


class Outcome:
    """Tells the original's own errors, which stay its framework's business, from a hook's."""

    def __init__(self) -> None:
        self.has_failed = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.has_failed = error is not None
