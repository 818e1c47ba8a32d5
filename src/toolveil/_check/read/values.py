"""Translates what the resolver has found an expression to hold into a neutral value."""

from toolveil._check.resolve import containers
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Collection, Constant, External, Instance, Term, Value
from toolveil._facts import forms
from toolveil._facts.forms import UNKNOWN, Call, Name, Pairs

_MAX_NESTING = 4
_CALLEES = {
    **{name: name for name in (*forms.FIELD_FUNCTIONS, forms.PER_CALL)},
    **dict.fromkeys(("pydantic.AliasChoices", forms.ALIAS_CHOICES), forms.ALIAS_CHOICES),
    **dict.fromkeys(("pydantic.AliasPath", forms.ALIAS_PATH), forms.ALIAS_PATH),
}
"""The calls that a fact depends on. Where pydantic is absent, only their public names are known."""


def value_of(resolver: Resolver, term: Term | None, depth: int = 0) -> object:
    held = resolver.values(term) if term and depth < _MAX_NESTING else ()
    return translated(resolver, held[0], depth) if len(held) == 1 else UNKNOWN


def translated(resolver: Resolver, value: Value, depth: int = 0) -> object:
    def inner(term: Term | None) -> object:
        return value_of(resolver, term, depth + 1)

    match value:
        case Constant():
            return value.value
        case External():
            return Name(value.fullname)
        case Collection():
            items = containers.items_of(resolver, value)
            # What is there in some runs only can hide nothing.
            held = [inner(item.value) if item.is_sure else UNKNOWN for item in items]
            if not value.is_mapping:
                return held
            keys = [inner(item.key) if item.is_sure else UNKNOWN for item in items]
            return Pairs([*zip(keys, held, strict=True)])
        case Instance(cls, given) if given and cls.fullname in _CALLEES:
            keywords = {
                key: inner(term) for key, term in given.keywords.items() if key in forms.KEYWORDS
            }
            positional = [*map(inner, given.positional)]
            return Call(_CALLEES[cls.fullname], positional, keywords, given.is_open)
    return UNKNOWN
