"""What a model meets of one definition. Bound copies of a tool share it."""

from functools import cached_property
from typing import TYPE_CHECKING

from toolveil._live.definition import Definition

if TYPE_CHECKING:
    from toolveil._arguments.text import BaseReader
    from toolveil._schema.view import View


class Interface:
    """The schema that the model sees, and the reader of what it sends.

    Each is loaded and made on first use, so that defining a tool does not import pydantic.
    """

    def __init__(self, definition: Definition) -> None:
        self.definition = definition

    @cached_property
    def view(self) -> "View":
        from toolveil._schema.view import View

        return View(self.definition)

    @cached_property
    def reader(self) -> "BaseReader":
        from toolveil._arguments.read import Reader

        return Reader(self.definition, self.view.inputs)
