"""A live function in, facts out."""
