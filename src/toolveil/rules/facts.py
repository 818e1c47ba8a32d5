"""What the rules are told about a tool, whichever reader has read it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self

from toolveil.frameworks.model import Entry, Framework

ANYTHING = "builtins.object"
"""The MRO of `object`, of `Any` and of a missing annotation."""
NONE = "builtins.NoneType"
UNKNOWN_FIELD = "?"
"""Stands in `fields=` for a value that the reader could not tell."""

Default = Literal["missing", "required", "per call", "none", "other"]
Kind = Literal["positional-only", "either", "keyword-only", "*", "**"]
Role = Literal["receiver", "agent", "context", "reserved", "value"]


class UnionMember(Protocol):
    """One member of an annotation's union, with aliases and the like looked through."""

    @property
    def mro(self) -> Sequence[str]:
        """The full names of the class and of its bases, its own first. Empty if unknown."""

    def protocol_members(self) -> Collection[str] | None:
        """What the protocol asks for; None if this is no protocol."""

    def may_be_met_by(self, other: Self) -> bool:
        """False only if `other` is known not to meet this protocol."""

    def items(self) -> Sequence[Self]:
        """The members of the first type argument."""


class Metadata(NamedTuple):
    """The MROs, run together, of an annotation's `Annotated` metadata.

    A dict among it gives the keys whose value is False.
    """

    outermost: Collection[str] | None
    """None if the annotation is not an `Annotated`."""
    inside_union: Collection[str] = ()
    uncalled: Collection[str] = ()
    """Those that are given as a class, and not as an instance."""


NO_METADATA = Metadata(None)


class Keys(NamedTuple):
    """The keys under which the model can set a parameter or a field, beside its name."""

    shown: str | None = None
    """The alias that the schema has in place of the name."""
    others: tuple[str, ...] = ()
    """What validation also reads, though the schema does not show it."""
    is_known: bool = True
    is_in_default: bool = False
    """The alias is in a `Field` that is the default, and not in one inside `Annotated`."""

    def every(self) -> tuple[str, ...]:
        return (self.shown, *self.others) if self.shown else self.others


NO_KEYS = Keys()


class Parameter(NamedTuple):
    name: str
    members: Sequence[UnionMember]
    default: Default
    kind: Kind
    first: bool
    is_untyped: bool = False
    """It has no annotation, or an explicit `Any`."""
    metadata: Metadata | None = NO_METADATA
    """None if any of it is unknown."""
    keys: Keys = NO_KEYS
    default_classes: Collection[str] = ()
    """The full names of the default's class and of its bases."""
    may_be_dependency: bool = False
    """The default may be a marker such as `Depends(...)`."""


class Field(NamedTuple):
    """Something that the model fills in inside a parameter, or in a schema's class."""

    path: tuple[str, ...]
    members: Sequence[UnionMember] = ()
    metadata: Metadata | None = NO_METADATA
    keys: Keys = NO_KEYS
    origin: object = None
    """Where it is written, in the reader's own terms."""
    is_sure: bool = True
    """False if its name in the schema could not be told."""
    in_typed_dict: bool = False
    default: Default = "other"

    def spellings(self) -> tuple[str, ...]:
        """Returns each key that it may be read from. The first is the one in the schema."""
        name = self.path[-1]
        return tuple(dict.fromkeys((self.keys.shown or name, name, *self.keys.others)))


class Reach(NamedTuple):
    """Where a dotted path leads."""

    outcome: Literal["found", "missing", "unknown", "recursive", "positional"]
    """The last two are found too, but on a way through a recursive type or a NamedTuple."""
    paths: Sequence[tuple[str, ...]] = ()
    """As the source spells them."""
    near: Sequence[str] = ()
    """The names that stand where a step was not found."""


class Schema(NamedTuple):
    """What is given in place of the schema which the signature would make."""

    fields: Sequence[Field]
    """At any depth."""
    is_complete: bool
    is_json: bool = False
    """It is a JSON schema, which most frameworks show and do not enforce."""


class Details:
    """The facts that cost something to read. Each default is the answer that leads to silence."""

    def is_in_doubt(self, name: str) -> bool:
        """Whether it is declared in a way that frameworks differ on, such as a `type` statement."""
        return False

    def is_quoted(self, name: str) -> bool:
        """Whether its annotation is a string at run time."""
        return False

    def is_unannotated(self, name: str) -> bool:
        return False

    def has_default(self, name: str) -> bool:
        """Whether it has a default, and not only a `Field(...)` that holds none."""
        return False

    def unpacked_keys(self) -> Collection[str]:
        """The keys of `**kwargs: Unpack[...]`."""
        return ()

    def is_used(self, name: str) -> bool | None:
        """Whether the body reads the parameter."""
        return None

    def is_used_as_object(self, name: str) -> bool:
        """Whether it is a model, and the body counts on its attributes."""
        return False

    def class_without_schema(self, name: str) -> str | None:
        """A class in the annotation that pydantic cannot describe."""
        return None

    def fields(self, name: str, of_any_class: bool = False) -> Sequence[Field]:
        """The fields of the models in the annotation, or of any class in it, at any depth."""
        return ()

    def distinct_fields(self, name: str, along: Collection[str] = ()) -> Sequence[Field]:
        """The same, with each class only once, but for the way to the dotted paths in `along`."""
        return ()

    def reach(self, path: str, parameters: Sequence[str]) -> Reach:
        """Follows a dotted path that begins with one of these parameters."""
        return Reach("unknown")

    def skipped_paths(self, parameters: Sequence[str]) -> Sequence[str] | None:
        """The dotted path of each nested `SkipJsonSchema` field. None if there are too many."""
        return ()

    def only_for_checkers(self, in_arguments: bool = True) -> Mapping[str, str]:
        """By parameter, and "return": a name in the annotation that is absent at run time.

        `in_arguments` looks inside a generic class's type arguments too.
        """
        return {}

    def mismatch(self, name: str, field: Any) -> tuple[str, str] | None:
        """The parameter's type and its toolset field's, as text, if they do not fit."""
        return None


class Function(NamedTuple):
    parameters: Sequence[Parameter]
    """The named ones."""
    find_class: Callable[[str], UnionMember | None]
    """Looks a full name up among the classes that are already loaded."""
    details: Details = Details()
    variadics: Sequence[Parameter] = ()
    fixed: Collection[str] = ()
    """The keywords that a partial has set."""
    owner: Sequence[str] | None = None
    """For a method that no instance is bound to, its class's MRO. Empty if unknown."""
    is_async: bool | None = None
    all_names_known: bool = True
    all_fixed_known: bool = True


class Usage(NamedTuple):
    """What a function was handed to, and with which options."""

    framework: Framework
    entry: Entry
    excluded: Sequence[str] = ()
    context_name: str | None = None
    agent_type: Sequence[UnionMember] = ()
    takes_context: bool | None = None
    strict: bool = True
    own_schema: bool = False
    schema: Schema | None = None
    """The own schema, if it can be read."""
    toolset_fields: Mapping[str, object] = {}
    """Each with its type, in the reader's own terms."""
    private: Sequence[str] = ()
    unknown: Collection[str] = ()
    """The fields above whose value, or whose whole value, the reader could not tell.

    "reshaped" says that something may change the schema after it is made.
    """
    schema_option: str | None = None
    """The keyword that the own schema was given under."""
    mapped: Mapping[str, str | None] = {}
    """What `fields=` says. A name that gets a field is in `excluded` too."""


class Case(NamedTuple):
    """All that a rule is given."""

    function: Function
    usage: Usage
    roles: Mapping[str, Role]
    """The parameters that are not the model's, and what each one is for."""
    nested: Sequence[Parameter]
    """The model's parameters, variadic ones too, that may have fields inside them."""
    paths: Mapping[str, Reach]
    """The nested fields that are meant to be hidden, each under its dotted path."""

    def written_paths(self) -> list[str]:
        """Returns the hidden fields' dotted paths, as the source spells them."""
        return [".".join(path) for reach in self.paths.values() for path in reach.paths]

    def hides(self, field: Field) -> bool:
        """True if a field is hidden, or is inside of a parameter or a field that is."""
        hidden = (path for reach in self.paths.values() for path in reach.paths)
        return field.path[0] in self.roles or any(field.path[: len(p)] == p for p in hidden)

    def having(self, *roles: Role | None) -> list[Parameter]:
        """The parameters in these roles. None is the role of the model's own."""
        return [
            parameter
            for parameter in self.function.parameters
            if self.roles.get(parameter.name) in roles
        ]


class Finding(NamedTuple):
    """A mistake, as data. Its text is written only when it is shown."""

    code: str
    name: str
    """The parameter, or the excluded name, that it is about."""
    template: str
    """The text, with `{name}` and a field for each key of `data`."""
    data: Mapping[str, object] = {}
    stops: bool = False
    """The mistake would leak, so the tool refuses to serve a model until it is mended."""

    @property
    def message(self) -> str:
        return self.template.format(name=self.name, **self.data)
