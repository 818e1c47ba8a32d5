"""Finds the entry that a call reaches, and the functions that are handed to it."""
