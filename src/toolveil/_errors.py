"""What toolveil raises and warns."""


class ToolWarning(UserWarning):
    """A mistake in a tool's definition. `code` is the error code that mypy gives it.

    Example:
        warnings.simplefilter("error", ToolWarning)
    """

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return f"{self.args[0]}  [{self.code}]"


class ArgumentError(ValueError):
    """The model's arguments are wrong. The text is safe to send back to the model.

    Example:
        try:
            result = orders.invoke(arguments)
        except ArgumentError as error:
            result = str(error)
    """


class MissingValueError(RuntimeError):
    """The application supplied no value for the hidden `parameters`.

    Frameworks send an exception's text to the model, so the text does not name them.

    Example:
        try:
            orders.invoke(arguments)
        except MissingValueError as error:
            log.error("Not supplied: %s", error.parameters)
    """

    def __init__(self, message: str, parameters: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.parameters = parameters


class CleanupError(RuntimeError):
    """The body ran, and then a `per_call` context manager failed on leaving, as a commit may.

    The manager's own error is the `__cause__`. It is kept out of the text, which reaches the model.

    Example:
        try:
            refund.invoke(arguments)
        except CleanupError as error:
            log.error("The refund was not committed: %s", error.__cause__)
    """


class ToolError(Exception):
    """A failure that the model may read. The adapters send it the text, and the run goes on.

    Example:
        if order is None:
            raise ToolError("There is no such order.")
    """


def not_set_up(
    tool_name: str, names: tuple[str, ...], detail: str, cause: BaseException | None = None
) -> MissingValueError:
    """Logs a MissingValueError, and returns it.

    The detail goes to the application alone: into the traceback, and the log.
    """
    import logging

    error = MissingValueError(
        f'Tool "{tool_name}" cannot run, because the application has not set it up.', names
    )
    error.add_note(detail)
    logging.getLogger("toolveil").error("%s", detail, exc_info=cause)
    return error


def already_bound(tool_name: str, name: str) -> TypeError:
    # The text may reach a model, so the name is only in the note.
    error = TypeError(f"{tool_name}() got an argument whose value is bound")
    error.add_note(f'To give "{name}" another value, bind it again.')
    return error


def cannot_be_per_call(tool_name: str, path: str) -> TypeError:
    return TypeError(
        f'Tool "{tool_name}" cannot take a per_call() value for "{path}", because its arguments '
        "are built before any value is made; bind an ordinary value, or make it a parameter"
    )


class UsageError(Exception):
    """The command line, or the configuration, is wrong. The text is one line."""
