"""Where a model meets one definition. Bound copies of a tool share it."""

from typing import TYPE_CHECKING

from toolveil._live.definition import Definition
from toolveil._schema.view import View

if TYPE_CHECKING:
    from toolveil._arguments.read import Reader


class Interface:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.view = View(definition)
        self.reader: Reader | None = None

    def first_reader(self) -> "Reader":
        from toolveil._arguments.read import Reader  # and with it, pydantic

        self.reader = Reader(self.definition, self.view.inputs)
        return self.reader
