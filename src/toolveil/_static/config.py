"""Reads `[tool.toolveil]` from pyproject.toml, or `[toolveil]` from mypy's INI file."""

import configparser
import io
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from toolveil.frameworks.table import FRAMEWORKS
from toolveil.rules import CODES
from toolveil.rules.spelling import suggestion

# Where releases share a public name, the newest comes first in the table and last here.
_KNOWN = {
    name: entry.fullname
    for framework in FRAMEWORKS
    for entry in reversed(framework.entries)
    if entry.kind == "function" and not entry.is_class
    for name in (entry.public_name, entry.fullname)
}
_TOML_FORM = """\
    [tool.toolveil]
    private = ["user_id", "*_token", "sqlalchemy.orm.Session"]
    [tool.toolveil.decorators]
    "myapp.tools.traced_tool" = "strands.tool"
"""
_INI_FORM = """\
    [toolveil]
    private = user_id, *_token, sqlalchemy.orm.Session
    decorators =
        myapp.tools.traced_tool = strands.tool
"""
CONFIGURATION_FILES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_LISTS = ("private", "exclude", "enable", "disable")
_NEARLY_OURS = re.compile(r"\s*(?:tools?[.:])?tool[-_]?veil\s*", re.I)
_GLOB = re.compile(r"[\w*?\[\]!-]*[^\W_][\w*?\[\]!-]*")


class Config(NamedTuple):
    decorators: Mapping[str, str] = {}
    """From the name of a team's decorator to the full name of the one that it behaves like."""
    private: tuple[str, ...] = ()
    removes: Mapping[str, tuple[str, ...]] = {}
    """From the name of a decorator to the parameters that it takes out of a signature."""
    exclude: tuple[str, ...] = ()
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    snapshot: str | None = None
    error: str | None = None


def read(config_file: str | None) -> Config:
    """Reads the file, or else the pyproject.toml beside it. A mistake is returned as `error`."""
    path, form = Path(config_file or "pyproject.toml"), _TOML_FORM
    try:
        if path.suffix != ".toml":
            form = _INI_FORM
            if (section := _ini_section(path)) is not None:
                return _config(section)
            path, form = path.with_name("pyproject.toml"), _TOML_FORM
        return _config(_toml_table(path))
    except (ValueError, OSError, configparser.Error) as error:
        return Config(error=f"{path}: error: toolveil: {error}. The form is:\n{form}")


def in_folder(folder: Path) -> Config:
    """Returns a folder's own configuration, from the first file that has one."""
    files = (
        os.path.relpath(folder / name)
        for name in CONFIGURATION_FILES
        if os.path.isfile(folder / name)
    )
    return next((config for config in map(read, files) if config != Config()), Config())


def folders_up_from(folder: Path) -> Iterator[Path]:
    """Yields a folder and those above it, up to the top of its repository."""
    for parent in (folder, *folder.parents):
        yield parent
        if os.path.exists(parent / ".git"):
            return


def for_mypy(config_file: str | None) -> Config:
    """Reads mypy's file, and adds the private names of the configurations above it."""
    found = read(config_file)
    _, *above = folders_up_from(Path(config_file or "_").absolute().parent)
    return found._replace(
        private=(*found.private, *(name for parent in above for name in in_folder(parent).private))
    )


def private_entry(entry: object) -> str:
    """Returns an entry of `private`, stripped. Raises ValueError if it could never match."""
    if not isinstance(entry, str):
        raise ValueError(f'"private" holds {entry!r}, which is not a string')
    entry = entry.strip()
    if "." in entry and not all(part.isidentifier() for part in entry.split(".")):
        raise ValueError(f'private entry "{entry}" has a dot, but is not the full name of a class')
    if "." not in entry and not _GLOB.fullmatch(entry):
        raise ValueError(f'private entry "{entry}" is not a name, a glob or a class')
    return entry


def _text(path: Path) -> str:
    """Reads a file that mentions toolveil. Any other may be a template, and not parse."""
    content = path.read_bytes() if path.is_file() else b""
    return content.decode("utf-8-sig") if b"veil" in content.replace(b"\0", b"").lower() else ""


def _toml_table(path: Path) -> object:
    document = tomllib.loads(_text(path))
    for name, table in document.items():
        headings = [f"{name}.{key}" for key in table] if isinstance(table, dict) else []
        _refuse_near_misses([name, *headings], "tool.toolveil")
    tools = document.get("tool")
    return tools.get("toolveil", {}) if isinstance(tools, dict) else {}


def _refuse_near_misses(headings: Iterable[str], right: str) -> None:
    """Settings under a heading that is nearly right would be passed over in silence."""
    for heading in headings:
        if heading != right and _NEARLY_OURS.fullmatch(heading):
            raise ValueError(f"[{heading}] is not read; in this file, the heading is [{right}]")


def _ini_section(path: Path) -> dict[str, Any] | None:
    parser = configparser.RawConfigParser(inline_comment_prefixes=("#", ";"), default_section="")
    parser.read_file(io.StringIO(_text(path), newline=None), str(path))
    _refuse_near_misses(parser.sections(), "toolveil")
    if not parser.has_section("toolveil"):
        return None
    section: dict[str, Any] = dict(parser["toolveil"])
    if "decorators" in section:
        section["decorators"] = dict(_ini_pairs(section["decorators"]))
    if "removes" in section:
        pairs = (line.partition("=") for line in section["removes"].splitlines() if line.strip())
        section["removes"] = {
            key.strip(" \"'"): re.findall(r"\w+", names) for key, _, names in pairs
        }
    for key in section.keys() & _LISTS:
        # People write these with commas, on lines, or as they would in TOML.
        text = re.sub(r"^\[(?=[\s\"'])|(?<=[\s\"',])\]$", "", section[key].strip())
        section[key] = [
            part.strip().strip("\"'") for part in re.split(r"[,\n]", text) if part.strip()
        ]
    return section


def _ini_pairs(text: str) -> Iterator[tuple[str, str]]:
    for line in text.replace(",", "\n").splitlines():
        wrapper, separator, known = line.replace(":", "=").partition("=")
        if separator:
            yield wrapper.strip().strip("\"'"), known.strip().strip("\"'")
        elif line.strip():
            raise ValueError(f'"{line.strip()}" does not say which decorator it behaves like')


def _config(table: object) -> Config:
    if not isinstance(table, dict):
        raise ValueError("the configuration must be a table")
    keys = ["decorators", "removes", "snapshot", *_LISTS]
    for key in sorted(table.keys() - keys):
        raise ValueError(f'unknown key "{key}"{suggestion(key, keys)}')
    for key in _LISTS:
        if not isinstance(table.get(key, []), list):
            raise ValueError(f'"{key}" must be a list')
    if not isinstance(table.get("snapshot", ""), str):
        raise ValueError('"snapshot" must be the path of a file')
    if not all(isinstance(pattern, str) for pattern in table.get("exclude", ())):
        raise ValueError('"exclude" must be a list of patterns')
    return Config(
        _decorators(table.get("decorators", {})),
        tuple(map(private_entry, table.get("private", ()))),
        _removes(table.get("removes", {})),
        tuple(table.get("exclude", ())),
        tuple(map(known_code, table.get("enable", ()))),
        tuple(map(known_code, table.get("disable", ()))),
        table.get("snapshot", "").strip("\"'") or None,
    )


def known_code(given: object) -> str:
    """Returns an error code, stripped. Raises ValueError if there is none such."""
    code = str(given).strip()
    if code not in CODES:
        hint = suggestion(code, CODES) or f" (the codes are {', '.join(sorted(CODES))})"
        raise ValueError(f'there is no code "{code}"{hint}')
    return code


def _decorators(declared: object) -> dict[str, str]:
    if not isinstance(declared, dict):
        raise ValueError('"decorators" must map names to names')
    decorators = {}
    for wrapper, known in _flattened(declared, ""):
        _require_full_name(wrapper)
        if not isinstance(known, str):
            raise ValueError(f'the value for "{wrapper}" must be the name of a decorator')
        if known.strip() not in _KNOWN:
            raise ValueError(f'"{known}" is not a known decorator{suggestion(known, _KNOWN)}')
        decorators[wrapper] = _KNOWN[known.strip()]
    return decorators


def _removes(declared: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(declared, dict):
        raise ValueError('"removes" must map a decorator to a list of parameters')
    removes = {}
    for decorator, names in _flattened(declared, ""):
        _require_full_name(decorator)
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise ValueError(f'the value for "{decorator}" must be a list of parameters')
        removes[decorator] = tuple(name.strip() for name in names)
    return removes


def _require_full_name(name: str) -> None:
    if "." not in name or not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f'"{name}" is not a full name, with its module')


def _flattened(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, object]]:
    """TOML reads a dotted name without quotes as tables within tables."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".strip(), value
