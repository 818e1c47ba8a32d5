"""Derives the facts about fields, aliases and options, once for all three readers.

A reader translates what is written into the neutral `forms`, and decides nothing.
"""
