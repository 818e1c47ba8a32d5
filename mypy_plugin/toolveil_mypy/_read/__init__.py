"""mypy's tree in, facts out."""
