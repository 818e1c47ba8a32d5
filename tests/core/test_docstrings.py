"""A hidden parameter's entry goes, however it is written. The rest stays."""

import re
import sys
from re._parser import parse
from typing import Unpack

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typing_extensions import TypedDict

from toolveil import tool
from toolveil._schema import docstring, lines

STYLES = {
    "google": "Find.\n\nArgs:\n    query: The words.\n    cutoff: SECRET\n",
    "typed": "Find.\n\nArgs:\n    cutoff (dict[str, (a: b)], optional): SECRET\n    query (str): The words.",
    "no blank line": "Find.\nArgs:\n    query: The words.\n    cutoff: SECRET",
    "only args": "Args:\n        query: The words.\n        cutoff: SECRET\n            SECRET\n    ",
    "only args, below": "\n    Args:\n        cutoff: SECRET\n        query: The words.\n    ",
    "keyword args": "Find.\n\nArgs:\n    query: The words.\n\nKeyword Args:\n    cutoff: SECRET",
    "paragraphs": "Find.\n\nArgs:\n    cutoff:\n        SECRET\n\n        Note: SECRET\n    query: The words.",
    "unindented text": "Find.\n\nArgs:\n    cutoff: SECRET\n    SECRET too\n    Format: SECRET\n    query: The words.",
    "unindented entries": "Find.\n\nArguments:\nquery: The words.\ncutoff: SECRET\nSECRET",
    "too deep": "Find.\n\nArgs:\n    query: The words.\n        cutoff: SECRET",
    "too shallow": "Find.\n\nArgs:\n    query: The words.\ncutoff: SECRET",
    "on the heading": "Find.\n\nArgs: query: The words.\n      cutoff: SECRET",
    "no colon": "Find.\n\nArgs:\n    query: The words.\n    cutoff (str) SECRET",
    "lower case": "Find.\n\nparams:\n  query : The words.\n  cutoff : SECRET",
    "tabs and CRLF": "Find.\r\n\r\nArgs:\r\n\tquery: The words.\r\n\tcutoff: SECRET\r\n",
    "misspelled": "Find.\n\nArgs:\n    query: The words.\n    cutof: SECRET",
    "markdown": "Find.\n\n## Parameters\n\n- `query` (str): The words.\n- **cutoff**: SECRET\n  SECRET",
    "bold": "Find.\n\n**Args:**\n* query - The words.\n* cutoff - SECRET",
    "pep 257": "Find.\n\nKeyword arguments:\nquery -- The words.\ncutoff -- SECRET",
    "numpy": "Find.\n\nParameters\n----------\nquery : str\n    The words.\ncutoff : SECRET\n    SECRET",
    "numpy, bare": "Find.\nParameters\n---\ncutoff\n    SECRET\n\nquery\n    The words.",
    "numpy, other": "Find.\n\nParameters\n---\nquery : str\n    The words.\n\nOther Parameters\n---\ncutoff, x : int\n    SECRET",
    "sphinx": "Find.\n\n:param query: The words.\n:type query: str\n:param cutoff: SECRET\n    SECRET\n:type cutoff: SECRET",
    "sphinx, typed": "Find.\n:param dict[str, int] cutoff: SECRET\nSECRET\n:param str query: The words.",
    "sphinx, role": "Find.\n\n:param :class:`Secret` cutoff: SECRET\n:param query: The words.",
    "sphinx, keyword": "Find.\n\n:arg query: The words.\n:keyword cutoff: SECRET\n:kwtype cutoff: SECRET",
    "epydoc": "Find.\n\n@param query: The words.\n@param cutoff: SECRET\n@type cutoff: SECRET",
    "javadoc": "Find.\n\n@param query The words.\n@param cutoff SECRET: really",
    "mixed": "Find.\n\nArgs:\n    query: The words.\n\n:param cutoff: SECRET",
}  # fmt: skip


def documented(text):
    def find(query: str, cutoff: str = ""): ...

    find.__doc__ = text
    return tool(find, exclude_params=["cutoff"])


@pytest.mark.parametrize("style", STYLES)
def test_hidden_entry_goes(style):
    find = documented(STYLES[style])
    shown = f"{find.schema()} {find.as_function().__doc__} {find.__doc__}"
    assert "secret" not in shown.lower()
    assert "cutoff" not in shown
    assert find.description == ("" if style.startswith("only args") else "Find.")
    assert find.schema()["parameters"]["properties"]["query"]["description"] == "The words."
    assert "The words." in find.as_function().__doc__


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "after",
    [
        "Warning:\n    Slow.",
        "Returns:\n    cutoff: When each was sent.",
        "Returns\n-------\nlist\n    Messages.",
        ":return: Messages.",
        "Use it sparingly.",
    ],
)
def test_what_follows_stays(style, after):
    margin = "    " if style.startswith("only args") else ""
    after_margin = "\n".join(margin + line for line in after.splitlines())
    find = documented(f"{STYLES[style].rstrip()}\n\n{after_margin}")
    assert find.description.endswith(after)
    assert find.as_function().__doc__.endswith(after)


def test_an_entry_under_no_known_heading_goes():
    find = documented("Find.\n\nSet by the caller:\n    cutoff (str): SECRET\n\nDone.")
    assert find.description == "Find.\n\nSet by the caller:\n\nDone."


def test_prose_is_the_authors():
    text = "Find what precedes the cutoff.\n\ncutoff times vary.\n\nExample:\n    >>> find('é')"
    assert documented(text).description == text


def test_an_emptied_section_leaves_no_heading():
    find = documented("Find.\n\nArgs:\n    cutoff: SECRET\n\nReturns:\n    Messages.")
    assert find.as_function().__doc__ == "Find.\n\nReturns:\n    Messages."


def test_a_visible_entry_keeps_its_lines():
    find = documented("Args:\n    query: One of:\n        a: first\n        b: second\n\nDone.")
    description = find.schema()["parameters"]["properties"]["query"]["description"]
    assert description == "One of:\na: first\nb: second"


@pytest.mark.parametrize(
    "entry",
    [
        ":param cutoff, query: SECRET",
        ":param str query, int cutoff: SECRET",
        "Args:\n    limit (int), cutoff (str): SECRET",
        "Args:\n    query or cutoff: SECRET",
        ":param `cutoff`: SECRET",
        '"cutoff": SECRET',
        "| Name | Meaning |\n|---|---|\n| `cutoff` | SECRET |",
        "Parameters:\nquery: The words.\nExample: find it\ncutoff: SECRET",
        "Parameters:\n- query: The words.\nExample:\n- cutoff: SECRET",
        "Returns: Rows.\ncutoff: SECRET",
        "@param {string} cutoff - SECRET",
        "1. __cutoff__ \u2014 SECRET",
        "<b>cutoff</b>: SECRET",
        "`cutoff` is SECRET.",
        "(optional) cutoff: SECRET",
        "Args:\n    [required] {string} cutoff SECRET",
        "Optional cutoff: SECRET",
        "\N{LOCK} cutoff: SECRET",
        "1\ufe0f\u20e3 cutoff - SECRET",
        ":lock: cutoff: SECRET",
        "b. cutoff: SECRET",
        "iv) cutoff: SECRET",
        "2.1. cutoff: SECRET",
        "<li><code>cutoff</code> SECRET</li>",
        '<tr><td class="a">cutoff</td><td>SECRET</td></tr>',
        "&bull;&nbsp;cutoff: SECRET",
        "> - - cutoff: SECRET",
        ":param: cutoff: SECRET",
        "limit[int], cutoff[str]: SECRET",
        "Returns:\nRows.\ncutoff: SECRET",
        "Args:\n    cutoff: One of:\n    - SECRET\n    - all: SECRET",
        "* cutoff: One of:\n1. SECRET\n2. SECRET",
    ],
)
def test_a_line_that_opens_with_a_hidden_name_goes(entry):
    find = documented(f"Find.\n\n{entry}")
    assert "SECRET" not in f"{find.schema()} {find.as_function().__doc__}"
    assert find.description.startswith("Find.")


@pytest.mark.parametrize(
    "text",
    [
        "Parameters:\n- query: The words.\n- cutoff: SECRET\nIMPORTANT: KEPT",
        "Parameters:\n- cutoff: SECRET.\nUse it when KEPT.",
        "Args:\n    cutoff: SECRET\n\nExample input:\n    {'query': 'KEPT'}",
        "Args:\n    Required:\n        query: KEPT\n    Optional:\n        cutoff: SECRET",
        "Args:\nOptional:\n    cutoff: SECRET\nRequired:\n    query: KEPT",
        "Args:\n    cutoff: SECRET\n    retries: KEPT, though it is no parameter.",
        "Args:\n    cutoff: SECRET\n    Retries: KEPT, though it is no parameter.",
        "Args:\n    cutoff: SECRET\n    cutoffs: KEPT, though it is close.",
        "- cutoff: SECRET\n- Something KEPT",
        "Optional cutoff filters are KEPT.",
        "Pass one,\ne.g. cutoff times, which are KEPT.",
        "Example:\n    >>> cutoff: str = 'KEPT'",
        "Required:\n    A KEPT key.",
        "| cutoff | SECRET |\n| query | KEPT |",
        '<param name="cutoff">SECRET</param>\n<param name="query">KEPT</param>',
        "Args:\n    cutoff = SECRET\n    query = KEPT",
        "- [x] cutoff: SECRET\n- [ ] query: KEPT",
        "cutoff\n    SECRET\nquery\n    KEPT",
        "cutoff\n: SECRET\n\nquery\n: KEPT",
        "Rows before the given\n`cutoff` are KEPT.",
    ],
)
def test_everything_else_stays(text):
    find = documented(f"Find.\n\n{text}")
    for shown in (str(find.schema()), find.as_function().__doc__):
        assert "KEPT" in shown
        assert "SECRET" not in shown


def test_a_backslash_in_a_description_stays():
    find = documented("Args:\n    query: Write \\_ for an underscore.")
    assert "Write \\_ for" in find.schema()["parameters"]["properties"]["query"]["description"]


PIECES = [
    *"-*_`([{<>)]}|:,.#&=@\\ \t\n",
    *("\n ", "--", "1.", "b. ", "<a>", " and ", "A", "query", "cutoff", "query: a", "cutoff: a"),
    *("Args:", "Args:\n", "Returns:", ":param ", "@param ", "\n---\n", "\N{LOCK}", "optional "),
]


def steps_to_read(text):
    steps = 0

    def count(frame, event, argument):
        nonlocal steps
        steps += 1
        return count

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        docstring.read_docstring(text, ["query"], ["cutoff"])
    finally:
        sys.settrace(earlier)
    return steps


@given(*[st.lists(st.sampled_from(PIECES), max_size=5).map("".join)] * 3, st.booleans())
def test_any_text_is_read_in_linear_steps(head, repeated, tail, is_nested):
    def text(times):
        indents = (" " * number * is_nested for number in range(times))
        return head + "".join(repeated.replace("\n", f"\n{each}") for each in indents) + tail

    steps_to_read(text(2))  # for the imports
    assert steps_to_read(text(120)) <= 4.5 * steps_to_read(text(30)) + 1000


def test_no_pattern_can_backtrack_without_bound():
    """Steps inside `re` cannot be counted, but a possessive repeat never takes one back."""
    values = [*vars(docstring).values(), *vars(lines).values()]
    patterns = [each.pattern for each in values if isinstance(each, re.Pattern)]
    assert len(patterns) > 10
    for pattern in patterns:
        assert not re.search(r"(MAX|MIN)_REPEAT, \(\d+, MAXREPEAT", repr(parse(pattern))), pattern


def test_a_table_with_long_rules_is_read():
    text = f"Find.\n\n|{'-' * 100_000}|\n{'-' * 100_000} \n| cutoff | SECRET |"
    assert documented(text).description == text.rpartition("\n")[0].rstrip()


NAMES = ["{}", "`{}`", "``{}``", "**{}**", "*{}*", '"{}"', "'{}'", "[{}]", "<{}>", "**`{}`**"]
TYPES = ["", " (str)", " (dict[str, int], optional)", " [int]"]
# The heading, how an entry is written, and how a line that continues it is indented.
LISTS = [
    *(("Args:", f"    {{name}}{separator}{{text}}", "        ") for separator in (": ", " - ")),
    *(
        (heading, f"{bullet} {{name}}: {{text}}", "   ")
        for heading in ("Parameters:", "## Inputs", "")
        for bullet in ("-", "*", "1.")
    ),
    ("Parameters:", "{name}: {text}", "    "),
    ("Parameters\n----------", "{name} : int\n    {text}", "    "),
    ("", ":param {name}: {text}", "    "),
    ("| Name | Meaning |\n|---|---|", "| {name} | {text} |", None),
]
REMARKS = ["IMPORTANT: {}", "Note: {}", "Example: {}", "\nExample input:\n    {}", "\n{}."]


@given(st.data())
def test_generated_markup_loses_the_hidden_entries_and_nothing_else(data):
    def find(query="", limit="", cutoff="", user_id=""): ...

    words = {"kept": [], "secret": []}

    def word(kind):
        words[kind].append(f"{kind}{len(words[kind])}x")
        return words[kind][-1]

    heading, entry, indent = data.draw(st.sampled_from(LISTS))
    lines = [f"{word('kept')}.", "", heading]
    for name in data.draw(st.permutations(["query", "limit", "cutoff", "user_id"])):
        kind = "secret" if name in ("cutoff", "user_id") else "kept"
        escaped = data.draw(st.sampled_from([name, name.replace("_", "\\_")]))
        written = data.draw(st.sampled_from(NAMES)).format(escaped)
        written += data.draw(st.sampled_from(TYPES))
        lines.append(entry.format(name=written, text=f"{word(kind)}."))
        if indent and data.draw(st.booleans()):
            lines.append(f"{indent}{word(kind)}")
        if data.draw(st.integers(0, 3)) == 0:
            lines += [data.draw(st.sampled_from(REMARKS)).format(word("kept")), ""]
    find.__doc__ = "\n".join(lines).replace("\n", "\n    ")
    made = tool(find, exclude_params=["cutoff", "user_id"])
    for shown in (str(made.schema()), made.as_function().__doc__):
        assert [each for each in (*words["secret"], "cutoff", "user_id") if each in shown] == []
        assert [each for each in words["kept"] if each not in shown] == []


class Paging(TypedDict):
    page: int


def test_unpacked_keys_keep_their_entries():
    @tool(exclude_params=["user"])
    def listing(user: int = 0, **paging: Unpack[Paging]):
        """List.

        Args:
            user: SECRET
            page: Which page.
        """

    assert listing.schema()["parameters"]["properties"]["page"]["description"] == "Which page."
    assert listing.as_function().__doc__ == "List.\n\nArgs:\n    page: Which page."


def test_an_override_inherits_its_docstring_less_what_either_hides():
    class Base:
        @tool(exclude_params=["user"])
        def find(self, query: str, user: int = 0):
            """Find.

            Args:
                query: The words.
                user: SECRET
            """

        def count(self):
            """Count."""

    class Child(Base):
        @tool
        def find(self, query: str): ...

        @tool
        def count(self): ...

    assert Child().find.as_function().__doc__ == "Find.\n\nArgs:\n    query: The words."
    assert Child().count.description == "Count."


@pytest.mark.parametrize("tag", ["params", "args", "arguments", "keywords"])
def test_a_tag_in_the_plural_opens_an_entry(tag):
    def search(query: str, user_id: str = ""): ...

    search.__doc__ = f"Search.\n\n:{tag} query: What to find.\n:{tag} user_id: Whose."
    shown = tool(search, exclude_params=["user_id"]).schema()
    assert shown["description"] == "Search."
    assert shown["parameters"]["properties"]["query"]["description"] == "What to find."
