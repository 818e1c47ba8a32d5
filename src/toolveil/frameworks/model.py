"""The shape of what is known about a framework.

Classes and functions are given by the full name of their definition, so that neither the plugin
nor the runtime imports a framework. A class that has moved is listed under each of its names.
"""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from toolveil.frameworks.releases import Releases

if TYPE_CHECKING:  # `toolveil.tool` needs none of them
    from toolveil.frameworks.traits import (
        Cache,
        Context,
        Evaluates,
        Limit,
        Marker,
        Reserved,
        Shape,
        Shows,
    )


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
    shows_whole_models: bool = False
    """No marker hides a field of such a model."""

    @property
    def is_class(self) -> bool:
        # In the table, only classes are capitalised.
        return self.fullname.rpartition(".")[2][0].isupper()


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
    contexts: tuple["Context", ...] = ()
    lookalikes: tuple[str, ...] = ()
    """Classes of the framework that pass for its context, and are never filled."""
    injected_types: tuple[str, ...] = ()
    """Further classes whose parameters the framework keeps from the model."""
    reserved: tuple["Reserved", ...] = ()
    limits: tuple["Limit", ...] = ()
    evaluates: tuple["Evaluates", ...] = ()
    markers: tuple["Marker", ...] = ()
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
    shows: tuple["Shows", ...] = ()
    """One for each range of releases, unless the defaults of `Shows` always hold."""
    cache: "Cache | None" = None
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
    unsure_shapes: tuple["Shape", ...] = ()
    """Set by `as_installed`: the limits that this release may have, or may not."""
    unsure_names: tuple[str, ...] = ()
    """Set by `as_installed`: the names that this release may take for itself, or may not."""

    def reservation_of(self, name: str) -> "Reserved":
        return next(reserved for reserved in self.reserved if reserved.name == name)


def entries_of(public: str, owner: str, *names: str, **facts: Any) -> tuple[Entry, ...]:
    """Makes an entry of each named member of a module or a class."""
    return tuple(Entry(f"{public}.{name}", f"{owner}.{name}", **facts) for name in names)


def schema_entry(public: str, fullname: str, *options: str, **facts: Any) -> Entry:
    """Makes an entry that takes a schema, under one of these keywords, and no function."""
    return Entry(public, fullname, kind="schema", schema_options=options, **facts)
