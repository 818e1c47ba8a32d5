"""Carries a tool's hidden parameters on its type.

They form a TypedDict, in which a key is required once it is sure to have a value. It is attached
to the type, where subtyping does not see it: so tools fit the same variables as without the
plugin. mypy fills in no type variables there, so the parameters that have any also go in `Tool`'s
last type argument.
"""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mypy.types import Instance, LiteralType, Type, TypedDictType, get_proper_type

from toolveil.rules import unbound
from toolveil.rules.facts import Finding
from toolveil.rules.members import context_type
from toolveil.rules.roles import RECEIVERS
from toolveil_mypy import _compat, _names
from toolveil_mypy._read.members import members_of

_KEY = "toolveil hidden"
_AGENT_KEY = "toolveil agent type"
_ALIASES_KEY = "toolveil aliases"
_GENERIC_IN_HIDDEN = (_names.TOOL, _names.TOOL_FUNCTION)


class Details(NamedTuple):
    """What a tool's type carries beside its hidden parameters."""

    agent_type: Type | None = None
    aliases: Sequence[str] = ()
    """Those of the visible parameters, which a signature's type does not have."""


def make_hidden(
    api: _compat.Api, types: dict[str, Type], unsettled: Collection[str]
) -> TypedDictType:
    fallback = api.named_generic_type("typing._TypedDict", [])
    return TypedDictType(types, types.keys() - unsettled, set(types), fallback)


def hidden_of(tool: Type | None) -> TypedDictType | None:
    """None if the type is no tool's, or if what it hides is unknown."""
    tool = get_proper_type(tool)
    if not isinstance(tool, Instance):
        return None
    hidden = get_proper_type(_compat.attached(tool, _KEY))
    if not isinstance(hidden, TypedDictType):
        return None
    generic = get_proper_type(tool.args[2]) if tool.type.fullname in _GENERIC_IN_HIDDEN else None
    if isinstance(generic, TypedDictType):
        return hidden.copy_modified(item_types=[*(hidden.items | generic.items).values()])
    return hidden


def with_hidden(tool: Type, hidden: TypedDictType) -> Type:
    instance = get_proper_type(tool)
    if not isinstance(instance, Instance) or instance.type.fullname.startswith("builtins."):
        return tool
    generic = {name: typ for name, typ in hidden.items.items() if _compat.has_variables(typ)}
    if instance.type.fullname in _GENERIC_IN_HIDDEN:
        # A receiver's type would keep one class's tool from overriding another's.
        shown = {name: typ for name, typ in generic.items() if name not in RECEIVERS}
        # An Any there would make mypy unsure of any overload that takes a Tool.
        last: Type = Instance(instance.type.mro[-1], [])
        if shown:
            last = TypedDictType(shown, set(shown), set(shown), hidden.fallback)
        instance = instance.copy_modified(args=[*instance.args[:2], last])
    return _compat.attach(
        instance, _KEY, _compat.erase_all_variables(hidden) if generic else hidden
    )


def keep_hidden(source: Type, derived: Type) -> Type:
    hidden = hidden_of(source)
    return with_details(with_hidden(derived, hidden), details_of(source)) if hidden else derived


def details_of(tool: Type) -> Details:
    instance = get_proper_type(tool)
    if not isinstance(instance, Instance):
        return Details()
    text = get_proper_type(_compat.attached(instance, _ALIASES_KEY))
    aliases = json.loads(str(text.value)) if isinstance(text, LiteralType) else ()
    return Details(_compat.attached(instance, _AGENT_KEY), aliases)


def with_details(tool: Type, details: Details) -> Type:
    instance = get_proper_type(tool)
    if not any(details) or not isinstance(instance, Instance):
        return tool
    if details.agent_type:
        instance = _compat.attach(instance, _AGENT_KEY, details.agent_type)
    if details.aliases:
        text = LiteralType(json.dumps(details.aliases), Instance(instance.type.mro[-1], []))
        instance = _compat.attach(instance, _ALIASES_KEY, text)
    return instance


def unsettled_names(hidden: TypedDictType) -> list[str]:
    return [name for name in hidden.items if name not in hidden.required_keys]


def unbound_findings(api: _compat.Api, hidden: TypedDictType) -> list[Finding]:
    return [
        unbound.finding(name)
        for name in unsettled_names(hidden)
        if not context_type(members_of(api, hidden.items[name]))
    ]
