"""Every example in the README and the docs is type-checked and run, and what they quote is true."""

import asyncio
import re
import warnings

import pytest

import toolveil
from support import pages
from support.cases import assert_readers_agree, import_file, marks
from support.checks import Checked, write
from support.loops import LOOPS
from support.mypy_runs import ROOT
from toolveil import rules
from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.schemas import PROVIDER_API
from toolveil.frameworks.table import FRAMEWORKS

pytestmark = pytest.mark.xdist_group("mypy on frameworks")
EXAMPLES = pages.examples()
BLOCKS = [block for page in pages.PAGES for block in pages.blocks(page)]
PROGRAMS = [
    "incident_evaluation.py",
    "mcp_server.py",
    "pinned_server.py",
    "quickstart.py",
    "support_backend.py",
]
SECTIONS = {
    "strands": "Strands",
    "openai_agents": "OpenAI Agents",
    "langchain": "LangChain and LangGraph",
    "pydantic_ai": "Pydantic AI",
    "mcp": "MCP SDK",
    "fastmcp": "FastMCP",
    "anthropic": "Anthropic SDK",
    "adk": "Google ADK",
    "llama_index": "LlamaIndex",
    "agno": "Agno",
}


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def checked(new_project):
    files = {name: example.source for name, example in EXAMPLES.items()}
    files |= {name: read(f"docs/examples/{name}") for name in PROGRAMS}
    project = new_project("frameworks").write(files)
    return project.folder, project.errors()


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(checked, name, capsys, tmp_path):
    folder, errors = checked
    example, errors = EXAMPLES[name], [error for error in errors if error.file == name]
    assert_readers_agree(folder / name, errors)
    reported = "".join(f"{error.message}  [{error.code}]\n" for error in errors)
    if "(command only)" in example.source:
        [unknown] = Checked(write(tmp_path, example.source)).unknown
        assert [(unknown.place.line, unknown.reason.code)] == marks(example.source, "command")
        reported = f"{unknown.reason.message}  [{unknown.reason.code}]\n"
    assert reported + capsys.readouterr().out == example.output


def test_the_programs_pass_mypy(checked):
    assert [error for error in checked[1] if error.file in PROGRAMS] == []


@pytest.mark.parametrize("framework", LOOPS)
def test_each_frameworks_example_works_in_its_loop(checked, framework):
    [name] = [name for name, each in EXAMPLES.items() if each.heading == SECTIONS[framework]]
    example = import_file(checked[0] / name)
    made = example.server if "mcp" in framework else example.search
    is_adapted = framework in ("strands", "openai_agents")
    with toolveil.provide(made if is_adapted else example.search_slack, timestamp="June"):
        exchange = asyncio.run(LOOPS[framework].run(made, {"query": "errors"}))
    assert exchange.parameters == ["query"]
    assert "timestamp" not in exchange.definition
    assert "errors before June" in exchange.result


@pytest.mark.parametrize("framework", ["strands", "openai_agents", "langchain", "pydantic_ai"])
@pytest.mark.parametrize(
    ("order", "is_approved", "outcome"),
    [(3, True, "done"), (3, False, "failed"), ("three", True, "refused")],
)
def test_the_recipe_for_approval(checked, framework, order, is_approved, outcome):
    async def confirm(question):
        assert question == "Allow refund with {'order': 3}?"
        return is_approved

    [name] = [name for name, each in EXAMPLES.items() if each.page.stem == "approval"]
    recipe = import_file(checked[0] / name)
    made = recipe.tools_for(recipe.Request("ann", confirm))[framework]
    told = asyncio.run(LOOPS[framework].run(made, {"order": order})).result
    assert ("refunded 3 to ann" in told) == (outcome == "done")
    assert ("did not approve" in told) == (outcome == "failed")
    assert recipe.log == [("ann", "refund", outcome)]


def test_an_excerpt_is_from_its_file():
    [excerpt] = [block for block in BLOCKS if 'title="examples' in block.language]
    assert excerpt.text in read("docs/" + excerpt.language.split('"')[1])


@pytest.mark.parametrize(("language", "file"), [("toml", "pyproject.toml"), ("ini", "mypy.ini")])
def test_the_configuration_examples(project, tmp_path, language, file):
    blocks = pages.blocks(ROOT / "docs/configuration.md")
    config = "\n".join(block.text for block in blocks if block.language == language)
    source = """
        def traced_tool(function: object) -> None: ...
        @traced_tool
        def delegate(agent: str, userId: str) -> None: ...
    """
    (project.folder / "mypy.ini").unlink()
    project.cache = tmp_path
    project.write({file: config, "myapp/__init__.py": "", "myapp/tools.py": source})
    assert project.codes() == ["tool-agent", "tool-private"]


def test_the_recipes_turn_warnings_into_errors(project):
    mistake = """\
from toolveil import tool
@tool
def f(agent: str): ...
def test_nothing(): ..."""
    recipes = {b.language: b.text for b in BLOCKS if b.heading == "Warnings as errors"}
    project.write({"test_tools.py": mistake})
    pytest_alone = ("pytest", "-p", "no:cacheprovider", "--disable-plugin-autoload")
    assert project.run(*pytest_alone).returncode == 0
    project.write({"pyproject.toml": recipes["toml"]})
    assert re.search(r"E +toolveil\S*ToolWarning", project.run(*pytest_alone).stdout)
    with warnings.catch_warnings():
        warnings.resetwarnings()
        with pytest.raises(toolveil.ToolWarning):
            exec(recipes["python"] + mistake, {"__name__": "production"})


def test_ci_runs_the_readmes_test_command():
    [commands] = [b.text for b in pages.blocks(ROOT / "README.md") if b.language == "sh"]
    assert commands.splitlines()[1] in read(".ci/run").splitlines()


def test_the_table_of_frameworks_is_current():
    table = read("docs/frameworks.md").partition("## Releases tested")[2]
    pins = "".join(map(read, ["pyproject.toml", *ROOT.glob("tests/environments/*.txt")]))
    for framework in set(FRAMEWORKS) - {TOOLVEIL, PROVIDER_API}:
        name = framework.name.removeprefix("the ")
        [(package, releases, names)] = re.findall(
            rf"^\| {name} \| `(.*?)` \| (.*?) \|(.*)", table, re.M
        )
        assert {*releases.split(", ")} == {*re.findall(rf"(?<![\w-]){package}==([\d.]+)", pins)}
        assert all(f"`{reserved.name}`" in names for reserved in framework.reserved)


def test_the_references_are_complete():
    for code in rules.CODES:
        sources = [each.source for each in EXAMPLES.values() if each.page.stem == code]
        expected = [] if code in pages.CODES_OF_REVIEW else [True, False]
        assert [f"# E: {code}" in source for source in sources] == expected
        assert f"(rules/{code}.md)" in read("docs/errors.md")
    assert [name for name in toolveil.__all__ if f"`{name}" not in read("docs/api.md")] == []


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page)):
        target = read(page.parent / path if path else page)
        headings = re.findall(r"^#+ (.*)", target, re.M)
        slugs = {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
        assert not anchor or anchor in slugs, (path, anchor)
