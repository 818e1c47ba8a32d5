"""The one error that the command reports to its user."""


class UsageError(Exception):
    """The command, or the configuration, is wrong. The text is one line."""
