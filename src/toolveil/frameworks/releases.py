"""Tells a framework's releases apart, without importing it."""

from collections.abc import Callable
from typing import NamedTuple

Defines = Callable[[str], bool | None]
"""Whether the installed release defines a name. None if its module is not loaded."""


class Releases(NamedTuple):
    """The releases in which a fact holds, told by a name that they define, or do not yet."""

    since: str | None = None
    until: str | None = None

    def include(self, defines: Defines) -> bool | None:
        """Whether the installed release is one of them. None if that cannot be told."""
        is_new_enough = self.since is None or defines(self.since)
        is_too_new = self.until is not None and defines(self.until)
        if is_new_enough is False or is_too_new:
            return False
        return None if is_new_enough is None or is_too_new is None else True
