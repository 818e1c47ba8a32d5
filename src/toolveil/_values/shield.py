"""Keeps anyio from cancelling a call's clean-up."""

import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from types import SimpleNamespace
from typing import Any


def cancel_scope(*, shield: bool) -> AbstractContextManager[Any]:
    """Returns an anyio cancel scope if the program uses anyio, and otherwise a stand-in.

    anyio cancels every `await` of a cancelled task, clean-up included, unless it is shielded.
    """
    with suppress(KeyError, RuntimeError):  # anyio is not loaded, or no event loop is running
        return sys.modules["anyio"].CancelScope(shield=shield)  # type: ignore[no-any-return]
    return nullcontext(SimpleNamespace(shield=shield))
