"""A function with its options: which parameters are hidden, and what the rules find."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, Required, get_args, get_origin

import typing_extensions

from toolveil._definition.callables import Kind, inner_kind_of, is_awaited, kind_of
from toolveil._definition.options import Hook, Options
from toolveil._definition.signature import EMPTY, POSITIONAL, VARIADIC, Signature
from toolveil._errors import ToolWarning
from toolveil._live.annotations import QUALIFIERS, UNPACK
from toolveil._live.members import loaded_class, members_of
from toolveil._live.values import is_field
from toolveil._markers import REQUIRED, PerCall
from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.model import Framework
from toolveil.rules import (
    Rule,
    agent,
    exclude_default,
    exclude_unknown,
    exposed,
    findings_of,
    reserved,
    value,
    without_repeats,
)
from toolveil.rules import signature as signature_rule
from toolveil.rules.facts import Case, Finding, Role, Usage
from toolveil.rules.markers import is_dependency
from toolveil.rules.members import context_type
from toolveil.rules.roles import case_of

if TYPE_CHECKING:
    from toolveil._facts.paths import Arguments, Route

# The others are about a framework, or need facts that only the source can give.
_OWN_RULES = tuple(
    rule.check
    for rule in (agent, reserved, exclude_default, exposed, signature_rule, value, exclude_unknown)
)
_RULES_OF_FIELDS = (exposed.check, value.check, exclude_unknown.check)


class Omitted:
    """The default of an optional key of `**kwargs: Unpack[...]`, which has none."""


class Host(NamedTuple):
    """What the tool is being made for: toolveil itself, or an adapter's framework."""

    framework: Framework = TOOLVEIL
    rules: Sequence[Rule] = _OWN_RULES
    strict: bool = True


class Definition:
    # Every call reads these. With this many attributes, an instance's dict would be slower.
    __slots__ = (
        *("__dict__", "function", "hidden_defaults", "hooks", "is_async_def", "is_from_schema"),
        *("has_own_validators", "paths", "takes_keywords_as_given", "unfinished_defaults"),
    )

    def __init__(
        self,
        signature: Signature,
        options: Options,
        home: str,
        host: Host = Host(),  # noqa: B008
        has_receiver: bool = False,
    ) -> None:
        self.is_from_schema = False
        self.has_own_validators = False
        """It is a framework's tool, which validates again what it is given."""
        self.signature = signature
        self.function = signature.function
        self.options = options
        self.home = home
        """The module that made the tool, where pickle looks for it."""
        self.name = options.name or signature.name
        self.hooks = tuple(map(Hook._make, options.around))
        self.on_refusal = tuple(map(Hook._make, options.on_refusal))
        self.kind = inner_kind_of(signature.function)
        self.starts_plain = kind_of(signature.function) == "plain"
        """Whether a call runs ordinary code at once, which may block."""
        self.is_async_def = self.kind == "coroutine" and not self.starts_plain

        takes_self = next(iter(signature.parameters), None) == "self" and signature.is_in_class()
        is_method = takes_self or options.receiver is not None
        self._case_of = partial(_case_of, signature, options, host, is_method and not has_receiver)
        case = self._case_of()
        self.findings = without_repeats(findings_of(case, host.rules))
        self.findings += value.mistakes_in_fields(case.usage)
        self._set_roles(case)
        defaults = signature.defaults()
        self._set_calling_convention(defaults)
        self._set_hidden_defaults(case, defaults)

    def _set_roles(self, case: Case) -> None:
        self._may_have_fields = bool(case.nested)
        self.roles: dict[str, Role] = {**case.roles}
        if self.options.receiver:
            self.roles[self.options.receiver] = "receiver"
        self.paths = tuple(path for path in case.paths if "." in path)
        """The hidden fields inside parameters, each of which takes a value under its path."""
        if self.paths:
            self.roles |= dict.fromkeys(self.paths, "value")
            self.function = partial(_call_without, self.paths, self.signature.function)
        self.hidden = frozenset(self.roles)
        self.receiver = next(iter(self._names("receiver")), None)
        self.contexts = self._names("context")
        named = self.options.context_name
        self.context = named if named in self.contexts else next(iter(self.contexts), None)
        self.takes_agent = self.roles.get("agent") == "agent"

    def _set_calling_convention(self, defaults: Mapping[str, Any]) -> None:
        self.positional: list[str] = []
        self.by_position: list[str] = []
        """Those that are never passed by keyword."""
        self.fields: dict[str, Any] = {}
        """The defaults that are a `Field(...)`, which Python would pass as they are."""
        for name, parameter in self.signature.parameters.items():
            if parameter.kind in POSITIONAL:
                self.positional.append(name)
                # A wrapper around a method often finds `self` in args[0].
                if name == self.receiver or parameter.kind is parameter.POSITIONAL_ONLY:
                    self.by_position.append(name)
        for name, default in defaults.items():
            if is_field(default):
                self.fields[name] = default
        self.takes_keywords_as_given = not self.by_position and not self.fields

    def _set_hidden_defaults(self, case: Case, defaults: Mapping[str, Any]) -> None:
        self.dependencies = [
            hidden.name for hidden in case.having("value") if is_dependency(hidden)
        ]
        """Those whose default is another library's marker, which nothing here resolves."""
        self.required: list[str] = []
        self.unfinished_defaults: dict[str, Any] = {}
        """Those that Python cannot be left to pass to the body as they are."""
        self.hidden_defaults: list[Any] = []
        """Those that may be secrets, or hold some."""
        for name in self.roles:
            if name in self.paths:
                continue  # whoever builds its parameter knows of its default
            default = defaults.get(name, EMPTY)  # a key of `**kwargs: Unpack[...]` has none
            is_required = _is_required(default) or name in self.dependencies
            if is_required or isinstance(default, PerCall) or name in self.fields:
                self.unfinished_defaults[name] = default
            if is_required:
                self.required.append(name)
            elif not isinstance(default, str | int | PerCall | None):
                self.hidden_defaults.append(default)

    @property
    def shown_kind(self) -> Kind:
        """The kind that a framework is shown. It has to await a tool with an asynchronous hook."""
        waits = any(is_awaited(hook.function) for hook in (*self.hooks, *self.on_refusal))
        return "coroutine" if waits and self.kind == "plain" else self.kind

    def docstring(self) -> str:
        return self.signature.docstring() or self.options.inherited_docstring

    def refuse_if_stopped(self, further: Sequence[Finding] = ()) -> None:
        """Raises TypeError if a mistake would let a value come from the wrong party."""
        for finding in (*self.findings, *further):
            if finding.stops:
                raise TypeError(str(ToolWarning(finding.message, finding.code)))

    @cached_property
    def hidden_names(self) -> frozenset[str]:
        """`hidden`, and the names beyond the signature that the model must neither see nor set."""
        unused_fields = {*self.options.toolset_fields} - self.signature.parameters.keys()
        unused_fields -= self.options.fields.keys()
        return self.hidden | self.signature.consumed_names() | unused_fields

    @cached_property
    def arguments(self) -> "Arguments":
        """All that the model can send, hidden fields too, as a path walks it."""
        details = self.signature.details()
        names = [
            name
            for name, parameter in self.signature.parameters.items()
            if name not in self.hidden
            and (parameter.kind not in VARIADIC or details.slots[name] is details.unpacked)
        ]
        return details.arguments(names)

    @cached_property
    def routes(self) -> dict[str, "Route"]:
        """The way to each hidden field. It is found on first use, when every class exists."""
        paths = self._case_of().paths if self._may_have_fields else ()
        routes = ((path, self.arguments.route(path.split("."))) for path in paths)
        return {path: route for path, route in routes if route}

    def visible_names(self) -> set[str]:
        names = self.signature.parameters.keys() - self.hidden
        for parameter in self.signature.parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                with suppress(TypeError):  # the schema will say what is wrong
                    names |= {key.name for key in _unpacked(self._resolved(parameter))}
        return names - self.hidden_names

    def visible_parameters(self) -> list[inspect.Parameter]:
        """The model's parameters, resolved, with one for each key of `**kwargs: Unpack[...]`.

        Every way of serving a model begins here, so this is where a mistake stops the tool.
        """
        # A model that is defined after the tool could not be read then.
        if self._may_have_fields:
            self.refuse_if_stopped(findings_of(self._case_of(), _RULES_OF_FIELDS))
        self.refuse_if_stopped()
        visible: list[inspect.Parameter] = []
        for name, parameter in self.signature.parameters.items():
            for part in () if name in self.hidden else _unpacked(self._resolved(parameter)):
                if part.name == name or part.name not in self.hidden_names:
                    visible.append(part)
        return visible

    def call_arguments(
        self, values: dict[str, Any], args: Sequence[Any], hidden: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Returns `Call.arguments`. A `Field`'s default joins `values`, so that it is made once."""
        given = dict(zip(self.positional, args, strict=False))
        arguments = {}
        for name, parameter in self.signature.parameters.items():
            if name in self.hidden or parameter.kind in VARIADIC:
                continue
            field = self.fields.get(name)
            if field and not (name in given or name in values or field.is_required()):
                values[name] = field.get_default(call_default_factory=True, validated_data=values)
            argument = given.get(name, values.get(name, EMPTY if field else parameter.default))
            if argument is not EMPTY:
                arguments[name] = argument
        return arguments | {key: value for key, value in values.items() if key not in self.hidden}

    def unusable(self, name: str, reason: str) -> TypeError:
        return TypeError(
            f'The type of parameter "{name}" of tool "{self.name}" {reason}. If the model is '
            f'not meant to supply it, hide it with exclude_params=["{name}"].'
        )

    def _names(self, role: Role) -> list[str]:
        return [name for name in self.roles if self.roles[name] == role]

    def _resolved(self, parameter: inspect.Parameter) -> inspect.Parameter:
        scope = self.signature.scope
        try:
            annotation = scope.resolve(parameter.annotation)
        except Exception as error:
            if parameter.kind is parameter.VAR_POSITIONAL:
                return parameter.replace(annotation=EMPTY)
            reason = (
                f"cannot be resolved ({error}). If it is imported only under TYPE_CHECKING, "
                "import it at run time: a framework's context is recognised only then"
            )
            raise self.unusable(parameter.name, reason) from error
        if annotation is parameter.annotation:
            return parameter
        if context_type(members_of(annotation, scope)):
            raise self.unusable(parameter.name, "is a context class defined after the tool")
        return parameter.replace(annotation=annotation)


def _case_of(signature: Signature, options: Options, host: Host, is_unbound_method: bool) -> Case:
    usage = Usage(
        host.framework,
        next(entry for entry in host.framework.entries if entry.is_ours),
        options.excluded,
        options.context_name,
        members_of(options.agent_type, signature.scope) if options.agent_type else (),
        strict=host.strict,
        toolset_fields=dict.fromkeys(options.toolset_fields),
        mapped=options.fields,
    )
    function = signature.details().function(
        find_class=loaded_class, fixed=signature.fixed, owner=() if is_unbound_method else None
    )
    return case_of(function, usage)


def _call_without(
    paths: Sequence[str], function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """Calls the body. The hidden fields' values are inside of its arguments by now."""
    for path in paths:
        kwargs.pop(path, None)
    return function(*args, **kwargs)


def _is_required(default: Any) -> bool:
    return default is EMPTY or default is REQUIRED or (is_field(default) and default.is_required())


def _unpacked(parameter: inspect.Parameter) -> Iterator[inspect.Parameter]:
    is_keywords = parameter.kind is parameter.VAR_KEYWORD
    if not is_keywords or get_origin(parameter.annotation) not in UNPACK:
        yield parameter
        return
    keywords = get_args(parameter.annotation)[0]
    for key, hint in typing_extensions.get_type_hints(keywords, include_extras=True).items():
        is_optional = key in keywords.__optional_keys__
        while get_origin(hint) in QUALIFIERS:
            qualifier: object = get_origin(hint)
            is_optional = qualifier is NotRequired or (is_optional and qualifier is not Required)
            hint = get_args(hint)[0]
        default = Omitted() if is_optional else EMPTY
        yield inspect.Parameter(key, parameter.KEYWORD_ONLY, default=default, annotation=hint)
