"""Helps with a misspelled name."""

from collections.abc import Iterable


def suggestion(name: str, candidates: Iterable[str]) -> str:
    """A question to append to a message, or nothing."""
    import difflib

    nearest = difflib.get_close_matches(name, sorted(candidates), n=1)
    return f' (did you mean "{nearest[0]}"?)' if nearest else ""
