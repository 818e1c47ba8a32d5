"""Where pickles of the first release look for a tool's options."""

from toolveil._live.definition import Options

__all__ = ["Options"]
