"""`toolveil check`: finds the tools in a project's source, and never runs it."""
