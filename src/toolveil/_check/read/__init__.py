"""Translates what the resolver finds into the neutral forms."""
