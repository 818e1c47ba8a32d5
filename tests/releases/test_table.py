"""The names in the table of frameworks are those of real classes and functions."""

import inspect
import pkgutil
from contextlib import suppress

import pytest

from support.installed import FRAMEWORKS as TESTED
from support.installed import RELEASES, is_earlier
from toolveil._check.project.modules import Modules
from toolveil._check.resolve.resolver import Resolver
from toolveil._static.entries import KNOWN_CLASSES, split, top_package
from toolveil.frameworks.exports import BASES, EXPORTS
from toolveil.frameworks.table import FRAMEWORKS

ROWS = {
    name: [row for row in FRAMEWORKS if TESTED[name].distribution.startswith(row.distribution)]
    for name in RELEASES
}


def find(name):
    with suppress(ImportError, AttributeError):
        found = pkgutil.resolve_name(name)
        if inspect.ismodule(found):  # it may share its name with a function of its package
            found = pkgutil.resolve_name(":".join(name.rsplit(".", 1)))
        return found if callable(found) else None
    return None


@pytest.mark.parametrize("name", RELEASES)
def test_each_entry_that_this_release_has_is_listed_where_it_is_defined(name):
    entries = [entry for row in ROWS[name] for entry in row.entries if not entry.is_ours]
    public = {each.public_name: found for each in entries if (found := find(each.public_name))}
    assert public
    for public_name, found in public.items():
        listed = [find(each.fullname) for each in entries if each.public_name == public_name]
        functions = [getattr(each, "__func__", each) for each in listed]
        assert getattr(found, "__func__", found) in functions, public_name


@pytest.mark.parametrize("name", RELEASES)
def test_each_export_that_this_release_has_is_its_definition(name):
    packages = {top_package(entry.fullname) for row in ROWS[name] for entry in row.entries}
    for public, definition in EXPORTS.items():
        if top_package(definition) in packages and (found := find(public)) and find(definition):
            assert found is find(definition) or is_earlier(name), public
    for cls, base in BASES.items():
        if top_package(cls) in packages and find(cls) and find(base):
            assert issubclass(find(cls), find(base))


@pytest.mark.parametrize("name", RELEASES)
def test_each_entrys_public_name_is_known_without_the_framework(name):
    names = Resolver(Modules([], lambda _: (), {}), {}).names
    for entry in (entry for row in ROWS[name] for entry in row.entries if find(entry.public_name)):
        module, path = split(entry.public_name)
        first = names.external(f"{module}.{path[0]}")
        assert getattr(first, "registrar", None) or first.fullname in {*KNOWN_CLASSES, *BASES}, (
            entry.public_name
        )
