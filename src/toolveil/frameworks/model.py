"""The shape of what is known about a framework.

Classes and functions are given by the full name of their definition, so that neither the plugin
nor the runtime imports a framework. A class that has moved is listed under each of its names.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

# What becomes of a tool, as the second half of a sentence.
AT_DEFINITION = "defining the tool fails"
AT_RUN = "the agent's run fails"
CALLS_FAIL = "every call fails"
LEFT_TO_MODEL = "it is taken for one of the model's arguments"
DEMANDED = "the model is asked to send it"
LOST = "it is left out of the schema, and the model can never set it"
EMPTY = "the model is given no parameters at all"

Defines = Callable[[str], bool | None]
"""Whether the installed release defines a name. None if its module is not loaded."""


class Releases(NamedTuple):
    """The releases in which a fact holds, told by a name that they define, or do not yet."""

    since: str | None = None
    until: str | None = None

    def include(self, defines: Defines) -> bool | None:
        """Whether the installed release is one of them. None if that cannot be told."""
        is_new_enough = self.since is None or defines(self.since)
        is_too_new = self.until is not None and defines(self.until)
        if is_new_enough is False or is_too_new:
            return False
        return None if is_new_enough is None or is_too_new is None else True


class Entry(NamedTuple):
    """A function, method or class that turns functions into tools."""

    public_name: str
    fullname: str
    is_ours: bool = False
    """It takes `exclude_params`, and fills a context wherever it stands."""
    takes_list: bool = False
    positional: tuple[str, ...] = ()
    """The names of its leading parameters, if it takes more by position than a function."""
    returns_function: bool = False
    """As a decorator it leaves the function as it was, which another framework may then take."""
    only_made_tools: bool = False
    """It passes over a plain function, and so over a Tool, with no more than a line in the log."""
    takes_context: bool | None = None
    """Whether the function must, or must not, have a context parameter."""
    takes_context_in: Releases = Releases()
    own_schema: bool = False
    """The schema never comes from the signature."""
    hides: tuple[str, ...] = ()
    takes_methods: bool = False
    """It only marks a function, so a method can be bound before it is read."""
    methods: tuple[str, ...] = ()
    """A class that is subclassed: the methods that are the tool."""
    methods_attribute: str | None = None
    """A class that is subclassed: the attribute that lists its tools by name."""
    kind: Literal["function", "schema", "opaque", "reshaping"] = "function"
    """It makes a tool of a function, of a schema alone, or by means that are not read. A reshaping
    one alters tools that were made before. The plugin reads only the first kind."""
    schema_options: tuple[str, ...] = ()
    """In place of the framework's."""
    takes_models: bool = False
    """It also makes a tool of a pydantic model or a TypedDict."""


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


_Fact = TypeVar("_Fact", Context, Reserved, Limit, Evaluates, Shows)


class Framework(NamedTuple):
    name: str
    entries: tuple[Entry, ...]
    distribution: str = ""
    function_keywords: tuple[str, ...] = ("func",)
    """The keywords under which an entry takes the function, or a list of them."""
    name_keyword: str = "name"
    hiding: str = "exclude it under toolveil.tool, and register its as_function()"
    """How to keep a value from the model."""
    agent_types: tuple[str, ...] = ()
    injects_agent: bool = False
    hides_receivers: bool = False
    """`self` and `cls` are left out of the schema wherever they stand."""
    contexts: tuple[Context, ...] = ()
    lookalikes: tuple[str, ...] = ()
    """Classes of the framework that pass for its context, and are never filled."""
    injected_types: tuple[str, ...] = ()
    """Further classes whose parameters the framework keeps from the model."""
    reserved: tuple[Reserved, ...] = ()
    limits: tuple[Limit, ...] = ()
    evaluates: tuple[Evaluates, ...] = ()
    markers: tuple[Marker, ...] = ()
    """The most specific first."""
    shows_marker_in_union: bool = False
    """A marker that it misses counts as a context that it does not fill."""
    hiding_key: str | None = None
    """The key of a dict in `Annotated` that hides a parameter, and leaves it open to the model."""
    dependencies: tuple[str, ...] = ()
    """The base classes of defaults that the framework replaces with a value of its own."""
    context_option: str | None = None
    takes_context_option: str | None = None
    infer_option: str | None = None
    """The option that is False when no schema is made from the signature."""
    strict_option: str | None = None
    exclude_option: str | None = None
    exclusion_is_open: bool = False
    """A parameter that `exclude_option` hides takes the model's value all the same."""
    schema_options: tuple[str, ...] = ()
    """Options, or a class's attributes, that replace the schema which the signature would give."""
    schema_must_match: bool = False
    """The function is called with the fields of a written schema, and no others."""
    schema_parameter: str | None = None
    """The parameter that gets all the arguments, where a schema is written for the tool."""
    passes_unlisted: bool = False
    """A parameter that a written JSON schema leaves out takes the model's value all the same."""
    exclude_by_key: bool = False
    """`exclude_option` is a dict, and its keys are the names."""
    shows: tuple[Shows, ...] = (Shows(),)
    """One for each range of releases."""
    cache: Cache | None = None
    reshaping_options: tuple[str, ...] = ()
    """Options of an entry, or of its owner, that may change what the model sees."""
    reshaping_members: tuple[str, ...] = ()
    """A subclass of an entry that mentions one of these may change what the model sees."""
    omit_option: str | None = None
    """The option that names the listed functions which do not become tools."""
    opaque_bases: tuple[str, ...] = ()
    """Classes whose subclasses are tools in ways that are not read."""
    context_names: tuple[str | None, ...] = ()
    """Set by `as_installed`: the names under which any release fills a context."""
    unsure_shapes: tuple[Shape, ...] = ()
    """Set by `as_installed`: the limits that this release may have, or may not."""
    unsure_names: tuple[str, ...] = ()
    """Set by `as_installed`: the names that this release may take for itself, or may not."""

    def as_installed(self, defines: Defines) -> "Framework":
        """Returns the framework less the facts that may not hold in the installed release."""

        def sure(facts: tuple[_Fact, ...]) -> tuple[_Fact, ...]:
            return tuple(fact for fact in facts if fact.releases.include(defines))

        named: list[Context | Reserved] = [*self.contexts, *self.reserved]
        anywhere = [Context(each.types, in_union=True, subclassed=True) for each in self.contexts]
        return self._replace(
            contexts=(*sure(self.contexts), *anywhere),
            reserved=sure(self.reserved),
            limits=sure(self.limits),
            evaluates=sure(self.evaluates),
            context_names=tuple(each.name for each in self.contexts),
            shows=sure(self.shows) or (_agreed(self.shows),),
            unsure_shapes=tuple(
                each.shape for each in self.limits if each.releases.include(defines) is None
            ),
            markers=tuple(
                each if each.releases.include(defines) else Marker(*each[:3])
                for each in self.markers
            ),
            unsure_names=tuple(
                each.name for each in named if each.name and each.releases.include(defines) is None
            ),
        )


def _agreed(shows: tuple[Shows, ...]) -> Shows:
    """Returns what holds in every release, and leaves the rest unknown."""
    columns = zip(Shows._fields, zip(*shows, strict=True), strict=True)
    unknown = {"models": "by name", "releases": Releases()}
    return Shows._make(
        each[0] if len({*each}) == 1 else unknown.get(name) for name, each in columns
    )


def entries_of(public: str, owner: str, *names: str, **facts: Any) -> tuple[Entry, ...]:
    """Makes an entry of each named member of a module or a class."""
    return tuple(Entry(f"{public}.{name}", f"{owner}.{name}", **facts) for name in names)


def schema_entry(public: str, fullname: str, *options: str, **facts: Any) -> Entry:
    """Makes an entry that takes a schema, under one of these keywords, and no function."""
    return Entry(public, fullname, kind="schema", schema_options=options, **facts)


# Limits that come of building a pydantic model from the signature.
UNDERSCORE = Limit("underscore", AT_DEFINITION, under_adapter=True)
MODEL_CONFIG = Limit("name", AT_DEFINITION, "model_config", under_adapter=True)
NO_SCHEMA = Limit("no schema", AT_DEFINITION, under_adapter=True)
EVERY_ANNOTATION = Evaluates(AT_DEFINITION, AT_DEFINITION, AT_DEFINITION, AT_DEFINITION)
POSITIONAL_ONLY = Limit("positional-only", CALLS_FAIL)
ANNOTATED_FIELD = Limit("annotated field", AT_DEFINITION)
METHOD = Limit("method", DEMANDED)
VARIADICS = (Limit("*args", DEMANDED), Limit("**kwargs", DEMANDED))
