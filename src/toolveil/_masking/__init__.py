"""Keeps hidden values out of errors, and secrets out of results. Loaded on first use."""
