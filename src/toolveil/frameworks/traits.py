"""The kinds of fact that a framework's row lists: what it fills, reserves, refuses and shows."""

from typing import Literal, NamedTuple

from toolveil.frameworks.releases import Releases

# What becomes of a tool, as the second half of a sentence.
AT_DEFINITION = "defining the tool fails"
AT_RUN = "the agent's run fails"
AT_FIRST_USE = "the tool fails when it is first used"
CALLS_FAIL = "every call fails"
LEFT_TO_MODEL = "it is taken for one of the model's arguments"
DEMANDED = "the model is asked to send it"
LOST = "it is left out of the schema, and the model can never set it"
EMPTY = "the model is given no parameters at all"


class Context(NamedTuple):
    """A kind of context, and the ways of declaring it that the framework fills."""

    types: tuple[str, ...]
    otherwise: str = ""
    """What happens to a parameter that the framework does not recognise."""
    only_first: bool = False
    only_named: bool = False
    """It is filled in the parameter that the context option names."""
    only_by_name: bool = False
    """It is filled under `name` alone, whatever the annotation."""
    before_major: int | None = None
    """For the runtime, which cannot test `releases`: from this release on, any name will do."""
    only_once: bool = False
    in_union: bool = False
    in_annotated: bool = True
    in_quotes: bool = True
    """It is recognised when it is quoted, or postponed by the `__future__` import."""
    subclassed: bool = False
    name: str | None = None
    """The name that is filled when no parameter is annotated."""
    effect: str = ""
    """What the framework does with a parameter of that name, if it does not just hide it."""
    only_with_schema: bool = False
    """The model sees it unless a schema is written for the tool."""
    only_in_schema: bool = False
    """Where a schema is written for the tool, it is filled only if that lists it."""
    releases: Releases = Releases()


class Reserved(NamedTuple):
    """A parameter name that the framework takes for itself."""

    name: str
    effect: str
    receives: tuple[str, ...] = ()
    """An annotation that can hold one of these is the intended use of the name."""
    in_sequence: bool = False
    only_with_default: bool = False
    only_inferred_schema: bool = False
    releases: Releases = Releases()
    is_shown: bool | None = False
    """It is in the schema all the same. None if that varies."""
    hiding: str | None = None
    """What even the intended use needs, or the model is shown the framework's own object."""


Shape = Literal[
    "method",
    "late self",
    "underscore",
    "name",
    "class",
    "*args",
    "**kwargs",
    "positional-only",
    "no schema",
    "open dict",
    "nested model",
    "unannotated",
    "annotated field",
    "excluded",
]


class Limit(NamedTuple):
    """A kind of parameter that the framework cannot serve."""

    shape: Shape
    effect: str
    name: str | None = None
    types: tuple[str, ...] = ()
    """The classes that make it so. With `name`, the annotation must be able to hold one."""
    only_if: Literal["strict", "plain function", "required", "used", "idle"] | None = None
    """A variadic parameter is idle if the body never reads it, or if it has no type."""
    unless_in: str | None = None
    """The base class in which such a method does work."""
    under_adapter: bool = False
    remedy: str = ""
    """In place of the usual one."""
    releases: Releases = Releases()


class Evaluates(NamedTuple):
    """What a name that exists only for type checkers leads to, by its place. None is no harm."""

    visible: str | None = None
    returned: str | None = None
    context: str | None = None
    by_name: str | None = None
    """In a parameter that the framework knows by its name."""
    releases: Releases = Releases()


class Marker(NamedTuple):
    """`Annotated` metadata that hides a parameter."""

    fullname: str
    is_filled: bool = False
    """The framework has a value of its own for it."""
    only_instance: bool = False
    """The class itself, uncalled, does not count."""
    unfilled_without_schema: bool = False
    unfilled_outside_schema: bool = False
    open_outside_schema: bool = False
    """Left out of a written schema, the parameter takes the model's value all the same."""
    releases: Releases = Releases()


class Shows(NamedTuple):
    """How a framework turns a signature into a schema. None is unknown, or varies by release."""

    star_args: bool | None = True
    """`*args` is a property of that name."""
    star_kwargs: bool | None = True
    default_alias: bool | None = False
    """`x: str = Field(alias="y")` is shown as y."""
    annotated_alias: bool | None = False
    skips: bool | None = True
    """A parameter under `SkipJsonSchema` is left out."""
    models: Literal["as pydantic", "by name", "not at all"] = "as pydantic"
    """How a model's fields are shown. By name, nothing is sure but a plain model's own fields."""
    typed_dicts: bool = True
    """A TypedDict's keys are shown as a model's fields are."""
    lone_model_inline: bool = False
    """If a model is the only parameter, its fields are the tool's."""
    single_input: str | None = None
    """With no written schema, the model sends one value under this name."""
    only_functions: bool = False
    """It does not look through a partial or a cache."""
    unsure_prefix: str | None = None
    releases: Releases = Releases()


ALIASES = Shows(default_alias=True, annotated_alias=True)
"""What comes of handing the whole signature to pydantic."""


class Cache(NamedTuple):
    """An option that keeps results by the tool's name and the model's arguments alone."""

    option: str
    owner: str | None = None
    """The class that takes the option, if the entry itself does not."""


# Limits that come of building a pydantic model from the signature.
UNDERSCORE = Limit("underscore", AT_DEFINITION, under_adapter=True)
MODEL_CONFIG = Limit("name", AT_DEFINITION, "model_config", under_adapter=True)
NO_SCHEMA = Limit("no schema", AT_DEFINITION, under_adapter=True)
EVERY_ANNOTATION = Evaluates(AT_DEFINITION, AT_DEFINITION, AT_DEFINITION, AT_DEFINITION)
POSITIONAL_ONLY = Limit("positional-only", CALLS_FAIL)
ANNOTATED_FIELD = Limit("annotated field", AT_DEFINITION)
METHOD = Limit("method", DEMANDED)
VARIADICS = (Limit("*args", DEMANDED), Limit("**kwargs", DEMANDED))
