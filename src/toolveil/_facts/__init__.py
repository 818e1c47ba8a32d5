"""Derives the facts about fields, aliases, markers and options, once for all three readers.

A reader translates what is written into the neutral `values` and `forms`, and decides nothing.
"""
