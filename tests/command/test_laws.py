"""The command against generated programs: no leak is silent, and no order matters."""

import random
from pathlib import Path

import pytest

from support.checks import Checked, write
from support.programs import program, really_registered
from toolveil._check import registrations
from toolveil._check.project.modules import Modules
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import External, Unresolved


def programs(folder, seed, count):
    rng, names = random.Random(seed), [f"app{number}" for number in range(count)]
    for name in names:
        write(folder, program(rng, name))
    return names


def package_of(place):
    return Path(place.path).parent.name


@pytest.mark.parametrize("seed", range(3))
def test_each_leak_is_a_finding_or_an_unchecked_place(tmp_path, seed):
    names = programs(tmp_path, seed, 100)
    leaks = {pair for pair in really_registered(tmp_path, names) if pair[1].startswith("leak")}
    checked = Checked(tmp_path, libraries=())
    findings = {(package_of(tool.defined), tool.name) for tool in checked.tools if tool.findings}
    doubted = {package_of(unknown.place) for unknown in checked.unknown}
    assert len(leaks) > 50
    assert {leak for leak in leaks - findings if leak[0] not in doubted} == set()
    assert len(leaks & findings) >= 0.7 * len(leaks)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_files_changes_nothing(tmp_path, seed):
    programs(tmp_path, seed + 10, 40)

    def report(order):
        checked = Checked(tmp_path, libraries=(), order=order)
        tools = {(tool.defined, tool.registered, len(tool.findings)) for tool in checked.tools}
        return tools, {(unknown.place, unknown.reason.message) for unknown in checked.unknown}

    shuffled = report(lambda files: random.Random(seed).sample(files, len(files)))
    assert report(sorted) == shuffled == report(lambda files: sorted(files, reverse=True))


@pytest.mark.parametrize("steps", [0, 3, 10, 30])
def test_a_budget_that_runs_out_hides_no_leak(tmp_path, monkeypatch, steps):
    monkeypatch.setattr(registrations, "_STEPS_FOR_A_REGISTRATION", steps)
    monkeypatch.setattr(registrations, "_STEPS_FOR_EACH_TOOL", 0)
    names = programs(tmp_path, 20, 30)
    leaks = {pair for pair in really_registered(tmp_path, names) if pair[1].startswith("leak")}
    checked = Checked(tmp_path, libraries=())
    findings = {(package_of(tool.defined), tool.name) for tool in checked.tools if tool.findings}
    doubted = {package_of(unknown.place) for unknown in checked.unknown}
    assert any("too many steps" in reason for reason in checked.reasons)
    assert {leak for leak in leaks - findings if leak[0] not in doubted} == set()


def test_what_a_spent_budget_leaves_unread_is_unresolved_and_not_empty(tmp_path):
    file = write(tmp_path, "chosen = print\nchosen") / "app.py"
    modules = Modules([file], lambda _: (), {})
    scope, resolver = modules.load(str(file)), Resolver(modules, {})
    name, frame = scope.tree.body[1].value, resolver.any_run(scope)
    with resolver.answers.budget(0):
        assert [type(value) for value in resolver.read(name, frame)] == [Unresolved]
    assert resolver.read(name, frame) == (External("builtins.print"),)
