"""The result of a check, and the forms that it is written in."""
