"""Where a model meets one definition. Bound copies of a tool share it."""

from functools import cached_property
from typing import TYPE_CHECKING

from toolveil._live.definition import Definition
from toolveil._schema.view import View

if TYPE_CHECKING:
    from toolveil._arguments.read import Reader


class Interface:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.view = View(definition)

    @cached_property
    def reader(self) -> "Reader":
        from toolveil._arguments.read import Reader  # and with it, pydantic

        return Reader(self.definition, self.view.inputs)
