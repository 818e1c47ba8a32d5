"""What mypy must add to a module's cache key, so that no finding outlives its cause."""

import re
import zlib
from pathlib import Path

import toolveil
from toolveil._static.config import Config

# A tool's findings can depend on these in another module, and mypy's types record none of them.
_READ_FROM_SOURCE = re.compile(
    rb"Annotated|SkipJsonSchema|REQUIRED|per_call|Depends|args_schema|alias|init *=|= *[\w.]+\.tool"
)
# In any other module, a key can come from anything outside a function, or from what one returns.
# The rest of a body is left out, so that most edits have no other module checked again.
_FUNCTION = re.compile(rb"\n([ \t]*+)(?:async )?def .*(?:\n\1[ \t)].*|\n\r?(?=\n))*+")
_RETURN = re.compile(rb"return (?:\([^)]*+)?.*")


def fingerprint(config: Config) -> str:
    """Digests the configuration, the rules and the plugin. mypy itself hashes only one file."""
    runtime = Path(toolveil.__file__).parent
    folders = [
        *(runtime / name for name in ("rules", "frameworks", "_facts", "_static")),
        Path(__file__).parent,
    ]
    sources = [path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))]
    return str(zlib.crc32(b"".join([repr(config).encode(), *sources])))


def beyond_types(path: str) -> int:
    """Digests what the plugin may read from a module's text while it checks another module.

    mypy counts this as part of the module's interface, so a change has its importers checked again.
    """
    if not path.endswith(".py") or "site-packages" in path:
        return 0
    try:
        text = Path(path).read_bytes()
    except OSError:  # an editor's buffer that is not saved yet
        return 0
    if _READ_FROM_SOURCE.search(text):
        return zlib.crc32(text)
    outside_functions = _FUNCTION.sub(b"", b"\n" + text)
    return zlib.crc32(b"".join([outside_functions, *_RETURN.findall(text)]))
