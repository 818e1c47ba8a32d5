"""What an expression holds, asked of the resolver itself."""

import sys
import textwrap

import pytest

from support.checks import write
from toolveil._check.project.modules import Modules
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Constant,
    Function,
    Spread,
    Unresolved,
    Written,
    innermost,
)

FUNCTIONS = """\
def a(): ...
def b(): ...
def c(): ...
"""


@pytest.fixture
def held(tmp_path):
    """Says what the argument of `show(...)` holds, or with `show(*items)` what its items do."""

    def held(source, **others):
        files = {"app.py": FUNCTIONS + textwrap.dedent(source)} | {
            f"{n}.py": text for n, text in others.items()
        }
        paths = sorted(write(tmp_path, files).glob("*.py"))
        modules = Modules(paths, lambda _: (), {})
        assert all(modules.load(str(each)) for each in paths)
        resolver = Resolver(modules, {})
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 8000))
        resolver.link()
        [site] = [
            each
            for each in modules.index.other_calls
            if getattr(each.node.func, "id", "") == "show"
        ]
        [argument], frame = site.node.args, resolver.any_run(site.scope)
        is_starred = type(argument).__name__ == "Starred"
        term = Spread(Written(argument.value, frame)) if is_starred else Written(argument, frame)
        names = {name_of(each) for each in resolver.values(term)}
        assert resolver.answers.steps < 5000
        return "".join(sorted(names))

    return held


def name_of(value):
    match innermost(value):
        case Function(scope):
            return scope.name
        case Constant(constant):
            return str(constant)
        case Unresolved():
            return "?"
    return type(value).__name__


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            """\
x = a
x = b
show(x)
x = c""",
            "b",
        ),
        ("x = a\nif flag: x = b\nshow(x)", "ab"),
        (
            """\
x = a
if flag:
    x = b
else:
    x = c
show(x)""",
            "bc",
        ),
        ("DEBUG = False\nshow(a if DEBUG else b)", "ab"),
        ("x, (y, z) = a, (b, c)\nshow(y)", "b"),
        (
            """\
def use(): show(x)
x = a
x = b""",
            "b",
        ),
        (
            """\
x = None
def start():
    global x
    x = a
def use(): show(x)""",
            "Nonea",
        ),
        ("show((y := a))", "a"),
        (
            """\
try:
    from other import d as x
except ImportError:
    x = None
show(x)""",
            "d",
        ),
        ("from other import *\nshow(d)", "d"),
        ("import importlib\nshow(importlib.import_module('other').d)", "d"),
        ("show(nowhere)", "?"),
        ("show(f'{a.__name__}_' + 'x')", "a_x"),
        # Lists and dicts.
        ("show(*[a, *(b,)] + [c])", "abc"),
        (
            """\
x = [a]
x.append(b)
show(*x)
x.append(c)""",
            "ab",
        ),
        (
            """\
x = [a]
x.append(b)
x = [c]
show(*x)""",
            "c",
        ),
        (
            """\
x = [a]
x += [b]
y = x
y.extend([c])
show(*x)""",
            "abc",
        ),
        ("x = [a, b]\nx.remove(b)\nshow(*x)", "a"),
        (
            """\
def fill(items): items.append(b)
x = [a]
fill(x)
show(*x)""",
            "ab",
        ),
        (
            """\
from other import R
R['x'] = a
show(*list(R.values()))""",
            "ad",
        ),
        ("import other\nshow(*other.R.values())", "d"),
        ("x = {'a': a, 'b': b}\nshow(x['b'])", "b"),
        ("x = {'a': a, 'b': b}\nshow(*x)", "ab"),
        ("x = {}\nx.setdefault('k', []).append(a)\nshow(*x['k'])", "a"),
        ("x = dict(k=a)\nx.update(j=b)\nfor _, f in x.items(): show(f)", "ab"),
        ("for _, f in enumerate([a, b]): show(f)", "ab"),
        ("show(*[f for f in (a, b) if f is not b])", "a"),
        ("show(*[f for f in (a, b, c) if f.__name__ not in ('a', 'c')])", "b"),
        ("show(*[f for f in (a, b) if is_public(f)])", "?"),
        ("show(*[a, b][:1])", "?"),
        (
            """\
def each():
    yield a
    yield from [b]
show(*each())""",
            "ab",
        ),
        ("x = [a]\nx.extend(x)\nshow(*x)", "a"),
        # Calls and parameters.
        (
            """\
def same(f): return f
same(b)
show(same(a))""",
            "a",
        ),
        (
            """\
def use(f, g=c): show(f)
use(a)
use(f=b)""",
            "ab",
        ),
        ("def use(f): show(f)\nfor each in [use]: each(a)", "a"),
        ("def use(f): show(f)", "?"),
        (
            """\
def pick(f=None):
    if f is None:
        return b
    return f
show(pick(a))""",
            "a",
        ),
        (
            """\
def on(*args, **keys): return last(*args, **keys)
def last(f, g): return g
show(on(a, g=b))""",
            "b",
        ),
        ("def named(f, name=None): return name or f.__name__\nshow(named(a, 'x'))", "x"),
        (
            """\
def pick(f):
    if f is None:
        f = b
    return f
show(pick(a))""",
            "a",
        ),
        ("def on(f=a): return f\nshow(on(**load()))", "?a"),
        (f"def tree(f): return {'tree(f) or ' * 9} f\nshow(tree(a))", "?a"),
        ("def loop(f): return loop(f) or f\nshow(loop(a))", "?a"),
        # Classes.
        (
            """\
class K:
    def __init__(self, f): self.f = f
K(b)
show(K(a).f)""",
            "a",
        ),
        (
            """\
import dataclasses
@dataclasses.dataclass
class K:
    n: str
    f: object
show(K('n', a).f)""",
            "a",
        ),
        (
            """\
class K:
    T = [a]
    def use(self): show(*self.T)
class L(K):
    T = [b]""",
            "ab",
        ),
        (
            """\
class K:
    @property
    def t(self): return a
class L(K):
    def u(self): return super().t
show(L().u())""",
            "a",
        ),
        (
            """\
class K:
    def __init__(self): self.t = []
    def add(self, f): self.t.append(f)
x, y = K(), K()
x.add(a)
y.add(b)
show(*x.t)""",
            "a",
        ),
    ],
)
def test_what_is_held(held, source, expected):
    other = """\
def d(): ...
R = {}
R['d'] = d"""
    assert held(source, other=other) == expected


def test_a_long_chain_ends_as_unresolved(held):
    chain = "".join(f"x{number + 1} = x{number}\n" for number in range(2000))
    assert held(f"x0 = a\n{chain}show(x2000)") == "?"
