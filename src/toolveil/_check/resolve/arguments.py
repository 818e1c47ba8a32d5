"""What a call passes, and which parameter gets each argument.

    options = {"name": "find"}
    add(*[search], **options)

Stars are opened as far as their items are known, so this is the same as `add(search, name="find")`.
"""

import ast
from collections import defaultdict
from itertools import zip_longest
from typing import TYPE_CHECKING

from toolveil._check.resolve import containers
from toolveil._check.resolve.values import (
    NONE,
    Arguments,
    Collection,
    Constant,
    Frame,
    Function,
    Item,
    OneOf,
    Spread,
    Term,
    Written,
    one_of,
)
from toolveil._static.functions import defaults_of

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver


def arguments_of(resolver: "Resolver", call: ast.Call, frame: Frame) -> Arguments:
    positional: list[Term] = []
    for node in call.args:
        term = containers.term_of(node, frame)
        positional += _starred(resolver, term) if isinstance(term, Spread) else [term]

    keywords: dict[str, Term] = {}
    unpacked: dict[object, list[Item]] = defaultdict(list)
    for keyword in call.keywords:
        term = Written(keyword.value, frame)
        if keyword.arg:
            keywords[keyword.arg] = term
        else:
            for item in containers.items_of(resolver, term):
                unpacked[resolver.literal(item.key)].append(item)
    for name, items in unpacked.items():
        if isinstance(name, str) and name not in keywords:
            terms = [item.value for item in items]
            if not any(item.is_sure for item in items):
                terms.append(NONE)  # it stands for a keyword that is left out in some runs
            keywords[name] = one_of(terms)
    is_open = not all(isinstance(name, str) for name in unpacked)
    return Arguments(Written(call, frame), tuple(positional), keywords, is_open)


def by_parameter(function: Function, arguments: Arguments) -> dict[str, Term]:
    """Matches arguments to parameters. One that is left out, and has no default, gets nothing."""
    signature = function.scope.signature
    positional, keywords = list(arguments.positional), dict(arguments.keywords)
    bound: dict[str, Term] = {}
    for parameter in signature.posonlyargs + signature.args:
        if positional and parameter.arg not in keywords:
            # A `*spread` of unknown length may fill all that follow too.
            is_spread = isinstance(positional[0], Spread)
            bound[parameter.arg] = positional[0] if is_spread else positional.pop(0)

    defaults = defaults_of(signature)
    for parameter in signature.posonlyargs + signature.args + signature.kwonlyargs:
        name = parameter.arg
        if name in keywords:
            bound[name] = keywords.pop(name)
        elif name not in bound and name in defaults:
            default = Written(defaults[name], function.closure)
            bound[name] = OneOf((default, arguments.unresolved)) if arguments.is_open else default

    if signature.vararg:
        bound[signature.vararg.arg] = containers.sequence_of(positional)
    if signature.kwarg:
        items = [Item(value, Constant(name)) for name, value in keywords.items()]
        if arguments.is_open:
            items.append(Item(Spread(arguments.unresolved)))
        bound[signature.kwarg.arg] = Collection(tuple(items), is_mapping=True)
    return bound


def _starred(resolver: "Resolver", spread: Spread) -> list[Term]:
    """Opens `*args` where its items are known in order."""
    rows = []
    for value in resolver.values(spread.collection):
        if not isinstance(value, Collection) or not value.is_in_order:
            return [spread]
        rows.append([item.value for item in value.items])
    return [one_of(column) for column in zip_longest(*rows, fillvalue=NONE)]
