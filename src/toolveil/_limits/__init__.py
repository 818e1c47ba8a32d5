"""Limits: the model still sets a parameter, but only within bounds. Loaded on first use."""
