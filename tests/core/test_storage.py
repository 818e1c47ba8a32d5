"""Pickles and copies."""

import copy
import pickle
import pickletools
import types

import pytest

from support import picklable
from support.mypy_runs import ROOT
from toolveil import REQUIRED, ArgumentError, per_call, provide, tool

QUERY = '{"query": "q"}'
# Release 250235d wrote the pickles of version 1, 9bfbb33 those of 2, 0.3 those of 3, and 0.4 of 4.
every_version = pytest.mark.parametrize("version", ["v1", "v2"])
# What each stored tool returns.
STORED = {
    "anonymous": ("q", "t", 0),
    "called": ("q", "t", 0),
    "classmethod": ("q", "Archive", 2),
    "decorated_bound": ("q", "t", 1),
    "local": ("q", "c", "t"),
    "method": ("q", "a"),
    "partial": ("q", "fixed", 0),
    "rebound": ("q", "t", 5),
}


def stored(name, version="v2"):
    return pickle.loads((ROOT / f"test-data/pickles/{version}/{name}.pickle").read_bytes())


def again(value):
    return pickle.loads(pickle.dumps(value))


@every_version
@pytest.mark.parametrize("name", STORED)
def test_a_stored_tool_loads_and_is_stored_again(name, version):
    loaded = stored(name, version)
    assert loaded.invoke(QUERY) == again(loaded).invoke(QUERY) == STORED[name]


@every_version
def test_what_else_was_stored(version):
    assert stored("decorated", version) is picklable.decorated
    assert stored("required", version) is REQUIRED
    local = stored("local", version)
    assert (local.name, local.description) == ("renamed", "Told.")


@pytest.mark.parametrize("duplicate", [lambda loaded: loaded, again])
def test_stored_toolsets_and_factories(duplicate):
    rebound = duplicate(stored("toolset")).bind(picklable.Request("ann"))
    for run in (duplicate(stored("toolset_bound")), rebound):
        assert run.invoke("in_set", QUERY) == ("q", "ann", [])
        assert run.invoke("plain", QUERY) == ("q", "t", "ann")
    assert duplicate(stored("toolset_member")).invoke(QUERY) == ("q", "ann", [])
    assert duplicate(stored("per_call")).invoke(QUERY) == ("q", [], 0)


@pytest.mark.parametrize("duplicate", [lambda loaded: loaded, again])
def test_stored_limits_listeners_and_listings(duplicate):
    run = duplicate(stored("limited", "v4"))
    assert run["plain"].metadata == {"title": "Plain"}
    assert run.invoke("plain", QUERY) == ("q", "t", "ann")
    with pytest.raises(ArgumentError) as caught:
        run.invoke("plain", {"query": "other"})
    assert caught.value.__notes__ == ["refused plain"]


@pytest.mark.parametrize("duplicate", [lambda loaded: loaded, again])
def test_stored_hooks_and_schemas(duplicate):
    assert duplicate(stored("hooks", "v3")).invoke("plain", QUERY) == ("q", "ann", "ann")
    with pytest.raises(AssertionError):
        duplicate(stored("hooks", "v3")).bind(picklable.Request("eve")).invoke("plain", QUERY)
    assert duplicate(stored("from_schema", "v3")).invoke(QUERY) == {"query": "q", "user": "ann"}


@pytest.mark.parametrize(
    "made",
    [
        picklable.decorated,
        picklable.decorated.bind(cutoff=per_call(list)),
        tool(picklable.plain, exclude_params=["cutoff"]),
        picklable.tools.bind(picklable.Request("ann")),
    ],
    ids=range(4),
)
def test_a_pickle_names_one_module_of_ours(made):
    words = {str(argument) for _, argument, _ in pickletools.genops(pickle.dumps(made))}
    assert {word for word in words if word.startswith("toolveil")} == {"toolveil._pickling"}


@pytest.mark.parametrize("duplicate", [again, copy.deepcopy])
def test_a_value_may_refer_to_its_tool(duplicate):
    bot = types.SimpleNamespace()
    bot.tools = [picklable.decorated.bind(cutoff=bot, user="a")]
    made = duplicate(bot.tools[0])
    _, twin, user = made.invoke(QUERY)
    assert (user, twin.tools, twin is bot) == ("a", [made], False)


def test_added_options_are_kept():
    narrower = again(tool(picklable.decorated, exclude_params=[], name="other").bind(cutoff="t"))
    assert (narrower.name, narrower.invoke(QUERY)) == ("other", ("q", "t", 0))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_provide_reaches_a_copy_of_a_local_tool(duplicate):
    local = tool(lambda a=0, b=0: (a, b), exclude_params=["a", "b"])
    for original, expected in ((local, (1, 0)), (local.bind(b=2), (1, 2))):
        with provide(original, a=1):
            assert duplicate(original).invoke({}) == expected


def test_an_inherited_classmethod():
    assert again(picklable.Annex.count).invoke(QUERY) == ("q", "Annex", 0)
    with provide(picklable.Archive.count, user=7):
        assert picklable.Annex.count.invoke(QUERY) == ("q", "Annex", 7)
    with provide(picklable.Annex.count, user=7):
        assert picklable.Archive.count.invoke(QUERY) == ("q", "Archive", 0)


def test_a_tool_made_under_the_main_guard_reaches_a_spawned_process(project):
    program = """
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        from toolveil import tool

        def search(query: str, user: int = 0):
            return query, user

        at_top = tool(search, exclude_params=["user"])
        anonymous = tool(lambda query: query)
        if __name__ == "__main__":
            made = tool(search, exclude_params=["user"])
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                for each in (made, made.bind(user=1), at_top.bind(user=2), anonymous):
                    print(pool.submit(each.invoke, {"query": "q"}).result())
    """
    result = project.write({"program.py": program}).run("program")
    assert result.stdout.splitlines() == ["('q', 0)", "('q', 1)", "('q', 2)", "q"], result.stderr


def test_a_pickle_keeps_its_value_when_the_modules_name_gets_another(monkeypatch):
    def log_in(user):
        namespace = vars(picklable)
        exec(f"current = tool(plain, exclude_params=HIDDEN).bind(cutoff=0, user={user})", namespace)
        return picklable.current

    monkeypatch.setattr(picklable, "current", None, raising=False)
    job = pickle.dumps(log_in(1))
    log_in(2)
    assert pickle.loads(job).invoke(QUERY) == ("q", 0, 1)
