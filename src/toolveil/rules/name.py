import re

from toolveil.rules.facts import Finding

CODE = "tool-name"
SUMMARY = "Check that the provider accepts the tool's name"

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


def check(name: str, format: str) -> Finding | None:
    pattern, words, length = _ACCEPTED[format]
    if len(name) <= length and re.fullmatch(pattern, name, re.ASCII):
        return None
    return Finding(
        CODE,
        name,
        f'Tool name "{name}" will be refused in the "{format}" format, which takes {words}, up to '
        f"{length} characters; pass name=",
    )
