import re
from collections.abc import Iterable, Iterator

from toolveil.rules.facts import Finding

CODE = "tool-name"

_PLAIN = 'letters, digits, "_" and "-"'
# By format: the pattern, the same in words, and the greatest length.
_ACCEPTED = {
    "openai": (r"[\w-]+", _PLAIN, 64),
    "openai-responses": (r"[\w-]+", _PLAIN, 64),
    "anthropic": (r"[\w-]+", _PLAIN, 128),
    "bedrock": (r"[\w-]+", _PLAIN, 64),
    "gemini": (r"[a-zA-Z_][\w.:-]*", 'a letter or "_", then also digits, ".", ":" and "-"', 128),
    "mcp": (r"[\w.-]+", 'letters, digits, "_", "." and "-"', 128),
}
_KEY = re.compile(r"[\w.-]{1,64}", re.ASCII)
_LIMITING_KEYS = ("anthropic", "bedrock")


def check(name: str, keys: Iterable[str], format: str) -> Iterator[Finding]:
    """`keys` are the schema's top-level properties."""
    for key in keys if format in _LIMITING_KEYS else ():
        if not _KEY.fullmatch(key):
            yield Finding(
                CODE,
                key,
                'Parameter name "{name}" will be refused in the "{format}" format, which takes '
                'letters, digits, "_", "." and "-", up to 64 characters; rename it, or give it '
                "an alias",
                {"format": format},
            )
    pattern, words, length = _ACCEPTED[format]
    if len(name) <= length and re.fullmatch(pattern, name, re.ASCII):
        return
    yield Finding(
        CODE,
        name,
        'Tool name "{name}" will be refused in the "{format}" format, which takes {words}, up to '
        "{length} characters; pass name=",
        {"format": format, "words": words, "length": length},
    )
