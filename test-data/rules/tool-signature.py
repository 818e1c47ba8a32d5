"""What toolveil and the adapters cannot serve. tests/support/traps.py has each framework's."""

import dataclasses
import datetime
import enum
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, PlainValidator, WithJsonSchema

from toolveil import tool
from toolveil.adapters import openai_agents, strands


class Plain: ...


class Colour(enum.Enum): ...


class Model(BaseModel): ...


@dataclasses.dataclass
class Data: ...


Described = Annotated[Plain, PlainValidator(lambda _: Plain()), WithJsonSchema({})]


# fmt: off
@tool
def served(a: Colour, b: Model, c: list[Data], d: Path, e: datetime.date, f: Described, g: str | Callable[[], int]) -> None: ...
@tool
def described_items(a: list[Described], b: dict[str, list[Described | None]]) -> None: ...
@tool
def any_name(_path: str, model_config: str, /, *rest: int, **more: int) -> None: ...
@tool(exclude_params=["db"])
def hidden(db: sqlite3.Connection | None = None) -> None: ...
@tool
def visible(db: sqlite3.Connection | None = None) -> None: ...  # E: tool-signature (mypy only)
@tool
def in_a_list(things: list[Plain]) -> None: ...  # E: tool-signature (mypy only)
@strands.tool
def mended_by_the_adapter(query: str, /, **more: int) -> None: ...
@openai_agents.function_tool(strict_mode=False)
def not_strict(counts: dict[str, int], **more: int) -> None: ...

with suppress(TypeError):
    @strands.tool
    def underscore(_path: str = "") -> None: ...  # E: tool-signature
with suppress(TypeError):
    @openai_agents.function_tool
    def configured(model_config: str) -> None: ...  # E: tool-signature
with suppress(TypeError):
    @openai_agents.function_tool
    def strict(counts: dict[str, int]) -> None: ...  # E: tool-signature
with suppress(TypeError):
    @openai_agents.function_tool
    def variadic(**more: int) -> None: ...  # E: tool-signature

class Service:
    @openai_agents.function_tool
    def method(self, query: str) -> None: ...  # E: tool-signature
    @tool
    def right(self, query: str) -> None: ...

openai_agents.function_tool(Service().right)
openai_agents.function_tool(Service.right)  # E: tool-signature
