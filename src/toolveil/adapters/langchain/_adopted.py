"""Reads one of LangChain's tools, and runs it for a caller that is not LangChain."""

import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from uuid import uuid4

from langchain_core.messages import ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.tools import InjectedToolArg, StructuredTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError

from toolveil._definition.signature import EMPTY, Signature
from toolveil._errors import ToolError
from toolveil._facts.slots import keys_of
from toolveil._from_schema.definition import Adopted, SchemaSource
from toolveil._live.annotations import Reading, Scope
from toolveil._live.members import slot_of
from toolveil._live.values import mro_of
from toolveil._masking.values import is_secret
from toolveil._results import plain_result
from toolveil.adapters.langchain._content import from_langchain
from toolveil.rules.members import context_type

_INJECTED = mro_of(InjectedToolArg)[0]
# StructuredTool takes these keys for itself, so the function would never get them.
_SWALLOWED = ("config", "run_manager", "self")


class _Injected(NamedTuple):
    """A parameter that LangChain keeps from the model."""

    name: str
    is_of_the_run: bool
    """The loop fills it, with its state or its context. Otherwise the application does."""
    has_default: bool
    takes_secret: bool


class AdoptedFromLangChain(Adopted):
    adapter = "langchain"

    def source(self) -> SchemaSource:
        original = self.original
        schema = original.args_schema
        if not isinstance(schema, dict):
            schema = convert_to_openai_tool(original)["function"]["parameters"]
        declared = schema.get("properties", {})
        for key in _SWALLOWED if isinstance(original, StructuredTool) else ():
            if key in declared:
                raise TypeError(
                    f'Tool "{original.name}" cannot be adopted, because LangChain drops its "{key}"'
                )
        ours = [injected for injected in self._injected if not injected.is_of_the_run]
        names = tuple(dict.fromkeys(injected.name for injected in ours))
        optional = tuple(injected.name for injected in ours if injected.has_default)
        if names:
            schema = {**schema, "properties": {**declared, **dict.fromkeys(names, True)}}
        return SchemaSource(self, original.name, schema, original.description, names, optional)

    @cached_property
    def of_the_run(self) -> list[str]:
        return [injected.name for injected in self._injected if injected.is_of_the_run]

    def obstacle(self) -> str | None:
        if self.original.return_direct:
            return "has return_direct"
        return f'takes the run\'s context as "{self.of_the_run[0]}"' if self.of_the_run else None

    def aliases(self) -> Mapping[str, Sequence[str]]:
        others = {}
        for name, aliases in self._aliases.items():
            # The schema may have the name, or any of the aliases.
            for key in (name, *aliases) if aliases else ():
                others[key] = [other for other in (name, *aliases) if other != key]
        return others

    def validated(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = self.as_input(arguments, self._aliases)
        return self.original._to_args_and_kwargs(given, "")[1] or arguments

    def as_input(self, arguments: dict[str, Any], renamed: Collection[str]) -> dict[str, Any]:
        """Puts values under the keys that are read: LangChain shows names, and reads aliases."""
        plain = {injected.name for injected in self._injected if not injected.takes_secret}
        given = {}
        for name, value in arguments.items():
            key = next(iter(self._aliases.get(name, ())), name) if name in renamed else name
            given[key] = value.get_secret_value() if name in plain and is_secret(value) else value
        return given

    async def __call__(self, arguments: dict[str, Any]) -> Any:
        original = self.original
        given = self.as_input(arguments, self._aliases)
        if isinstance(original.args_schema, dict):  # nothing would keep these from the function
            declared = original.args_schema.get("properties", ())
            for key in (key for key in (*_SWALLOWED, "callbacks") if key not in declared):
                given.pop(key, None)
        # Bare arguments with "type": "tool_call" would be taken for the envelope, and an error
        # would look like a success. So the whole envelope is always sent.
        envelope = {"type": "tool_call", "name": original.name, "args": given, "id": uuid4().hex}
        try:
            # An enclosing run's callbacks would get a second event, with the hidden values in it.
            result = await original.ainvoke(envelope, {"callbacks": []})
        except (ToolException, ValidationError) as error:
            raise ToolError(str(error)) from error
        if isinstance(result, ToolMessage):
            return plain_result(from_langchain(result.content, result.status == "error"))
        if isinstance(result, ToolOutputMixin | list):
            raise self.not_portable(original.name, "has returned a command for its graph")
        return result

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        fields = getattr(self.original.args_schema, "model_fields", {})
        slots = (slot_of(name, object, field, Scope({}, {})) for name, field in fields.items())
        return {slot.name: [*keys_of(slot).every()] for slot in slots}

    @cached_property
    def _injected(self) -> list[_Injected]:
        original = self.original
        functions = [getattr(original, name, None) for name in ("func", "coroutine")]
        sources = [*filter(None, functions)] or [original._run, original._arun]
        if isinstance(original.args_schema, type):
            sources.append(original.args_schema)
        return [injected for source in sources for injected in _injected_into(source)]


def _injected_into(source: Any) -> Iterator[_Injected]:
    try:
        signature = Signature(source)
    except ValueError:  # a built-in function has none
        return
    for name, parameter in signature.parameters.items():
        notes = [note for note, _ in Reading(parameter.annotation, signature.scope).notes]
        markers = [mro_of(note if inspect.isclass(note) else type(note)) for note in notes]
        classes = [mro[0] for mro in markers if _INJECTED in mro]
        members = signature.members(name)
        is_of_the_run = bool(context_type(members)) or any(
            cls.startswith("lang") and cls != _INJECTED for cls in classes
        )
        if classes or is_of_the_run:
            takes_text = any(member.cls in (str, bytes) for member in members)
            yield _Injected(name, is_of_the_run, parameter.default is not EMPTY, not takes_text)
