"""Translates mypy's tree, and the source behind it, into the neutral forms."""
