"""A function with its options: what it is, how it is called, and what is hidden of it."""

# Pickles of the first release look for this class here.
from toolveil._definition.options import Options

__all__ = ["Options"]
