"""Generates small programs that pass functions around, and runs them to see what they register."""

import subprocess
import sys
import textwrap

FUNCTIONS = ("leak_a", "leak_b", "leak_c", "safe_a", "safe_b")
NAMES = ("first", "second", "third")
LISTS = ("queue", "spare")

HELPERS = """\
def same(value):
    return value
def other(one, two):
    return two
def push(items, value):
    items.append(value)
def pair(one, two):
    return two, one
class Box:
    def __init__(self, item):
        self.item = item
    def swap(self, item):
        earlier, self.item = self.item, item
        return earlier
"""

STEPS = (
    "{a} = {f}",
    "{a} = {b}",
    "{a}, {b} = {b}, {a}",
    "{a}, {b}, {c} = {b}, {c}, {a}",
    "{a}, {b} = pair({a}, {b})",
    "{a} = same({b})",
    "{a} = other({b}, {f})",
    "{a} = {b} if flag else {f}",
    "{a} = {items}[-1]",
    "{a} = table['key']",
    "table['key'] = {a}",
    "{a} = box.item",
    "box.item = {a}",
    "{a} = box.swap({b})",
    "{items}.append({a})",
    "{items} = [{a}, {f}]",
    "{items} = {more}",
    "{items}, {more} = {more}, {items}",
    "{items} = {items} + [{a}]",
    "{items}.extend(list({more}))",
    "push({items}, {a})",
    "flag = not flag",
)
REGISTRATIONS = (
    "server.tool({a})",
    "server.add_tool({a})",
    "server.tool()({a})",
    "for item in list({items}): server.tool(item)",
)
BLOCKS = ("for _ in range(3):", "for _ in range(2):", "if flag:", "for {a} in list({items}):")


def _line(rng, templates):
    a, b, c = rng.sample(NAMES, 3)
    items, more = rng.sample(LISTS, 2)
    return rng.choice(templates).format(
        a=a, b=b, c=c, f=rng.choice(FUNCTIONS), items=items, more=more
    )


def _block(rng, depth):
    lines = []
    for _ in range(rng.randint(2, 4)):
        kind = rng.random()
        if kind < 0.3 and depth < 2:
            lines += [_line(rng, BLOCKS), *(f"    {line}" for line in _block(rng, depth + 1))]
        else:
            lines.append(_line(rng, REGISTRATIONS if kind > 0.8 else STEPS))
    return lines


def program(rng, name):
    """Returns the files of a package, whose `main` registers some of its functions."""
    functions = "".join(
        f"def {function}(query: str{', user_id: str' * function.startswith('leak')}): ...\n"
        for function in FUNCTIONS
    )
    start = [f"{variable} = {rng.choice(FUNCTIONS)}" for variable in NAMES]
    start += [f"{items} = [{rng.choice(FUNCTIONS)}]" for items in LISTS]
    start += ["table = {'key': safe_a}", "box = Box(safe_b)", "flag = True"]
    body = "\n".join([*start, *_block(rng, 0), _line(rng, REGISTRATIONS)])
    if rng.random() < 0.5:
        body = f"def run():\n{textwrap.indent(body, '    ')}\nrun()"
    head = f"""\
        from fastmcp import FastMCP
        from {name}.functions import {", ".join(FUNCTIONS)}
        from {name}.helpers import Box, other, pair, push, same
        server = FastMCP()
    """
    return {
        f"{name}/__init__.py": "",
        f"{name}/functions.py": functions,
        f"{name}/helpers.py": HELPERS,
        f"{name}/main.py": f"{textwrap.dedent(head)}{body}\n",
    }


# Only what reaches the entry matters here, so the server merely records it.
_RECORDER = """\
import importlib, sys, types

class FastMCP:
    def tool(self, function=None):
        if function is None:
            return self.tool
        print(function.__module__.partition(".")[0], function.__name__)
    add_tool = tool

sys.modules["fastmcp"] = types.SimpleNamespace(FastMCP=FastMCP)
for name in sys.argv[1:]:
    importlib.import_module(f"{name}.main")
"""


def really_registered(folder, names):
    """Runs the packages, and returns each one's name with each function that it registers."""
    command = [sys.executable, "-B", "-c", _RECORDER, *names]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return {tuple(line.split()) for line in output.splitlines()}
