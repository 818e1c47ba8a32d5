"""Resolved values in, facts for the rules out."""
