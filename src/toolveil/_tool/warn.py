"""Gives a finding as a warning that points at the user's own code."""

import warnings
from collections.abc import Iterator
from itertools import dropwhile
from types import FrameType

from toolveil._definition.signature import frames
from toolveil._errors import ToolWarning
from toolveil.rules.facts import Finding


def warn(finding: Finding, frame: FrameType | None = None) -> None:
    frame = frame or next(user_frames())
    warnings.warn_explicit(
        ToolWarning(finding.message, finding.code),
        ToolWarning,
        frame.f_code.co_filename,
        frame.f_lineno,
        frame.f_globals.get("__name__", "<string>"),
        frame.f_globals.setdefault("__warningregistry__", {}),
    )


def user_frames() -> Iterator[FrameType]:
    return dropwhile(lambda frame: _package(frame) == "toolveil", frames())


def frame_defining(function: object) -> FrameType | None:
    """The frame that is applying decorators to `function`, perhaps through a team's wrapper."""
    code = getattr(function, "__code__", None)
    if code is None:
        return None
    last_line = max(line or 0 for _, _, line in code.co_lines())
    for frame in user_frames():
        if code in frame.f_code.co_consts and code.co_firstlineno <= frame.f_lineno <= last_line:
            return frame
    return None


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
