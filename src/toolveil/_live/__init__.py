"""Translates live annotations, classes and defaults into the neutral forms."""
