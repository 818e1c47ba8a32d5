"""Notes what a run reads from the disk, so that a later run can tell that nothing has changed."""

import hashlib
import os
from pathlib import Path

from toolveil._check.project.parsing import MAX_NOTEBOOK_MEGABYTES

Inputs = dict[str, str]
"""The digest of each file that was parsed, and of each folder that an import was sought in."""


def listing(folder: str) -> frozenset[str]:
    """Returns the names in a folder that bear on where an import leads."""
    try:
        names = {*os.listdir(folder)} - {"__pycache__"}
    except OSError:
        return frozenset()
    suffixes = (".py", ".pyi", ".git")
    return frozenset(name for name in names if name.isidentifier() or name.endswith(suffixes))


def digest_of(path: str) -> str:
    """Digests a file's content, since its size and time may stay the same after an edit."""
    try:
        if os.path.isdir(path):
            return digest(ascii(sorted(listing(path))).encode())
        is_read = os.path.isfile(path) and os.path.getsize(path) <= MAX_NOTEBOOK_MEGABYTES * 2**20
        return digest(Path(path).read_bytes()) if is_read else "not read"
    except OSError as error:
        return f"error {error.errno}"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
