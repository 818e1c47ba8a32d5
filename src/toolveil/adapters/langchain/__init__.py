"""A `Tool` as one of LangChain's, and one of LangChain's as a `Tool`."""

import copy
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypedDict, Unpack

from pydantic import PrivateAttr
from pydantic.alias_generators import to_snake

from toolveil._errors import ArgumentError, ToolError
from toolveil._markers import UNSET
from toolveil._results import whole_of
from toolveil._tool.call import run_off_the_loop
from toolveil._tool.tool import Tool
from toolveil._values.binding import Binding
from toolveil.adapters._supply import (
    adopted_tool,
    binding_for,
    finished_now,
    invoke_for_model,
    needing_extra,
    prepare_to_serve,
)
from toolveil.frameworks.langchain import LANGCHAIN
from toolveil.rules.members import context_type

with needing_extra("langchain", "langchain_core"):
    from langchain_core.callbacks import Callbacks
    from langchain_core.messages import ToolMessage
    from langchain_core.runnables import ensure_config
    from langchain_core.tools import BaseTool, ToolException

    from toolveil.adapters.langchain._adopted import AdoptedFromLangChain
    from toolveil.adapters.langchain._content import to_langchain

__all__ = ["adopt", "tool"]

_call = AdoptedFromLangChain  # the name that pickles have for it

_CONFIG = "langchain_core.runnables.config.RunnableConfig"
_CALL = "_toolveil_call"


class _Keywords(TypedDict, total=False):
    name: str
    description: str
    return_direct: bool
    verbose: bool
    callbacks: Callbacks
    tags: list[str] | None
    metadata: dict[str, Any] | None
    handle_tool_error: bool | str | Callable[[ToolException], Any] | None
    handle_validation_error: bool | str | Callable[[Any], str] | None
    response_format: Literal["content", "content_and_artifact"]
    extras: dict[str, Any] | None


def tool(source: Tool, /, **keywords: Unpack[_Keywords]) -> BaseTool:
    """Makes LangChain's tool from any `Tool`. The keywords are the fields of `BaseTool`.

    A parameter annotated `RunnableConfig` receives the run's configuration. The model gets the
    text of an `ArgumentError` or a `ToolError`, and the run goes on. A tool that was adopted from
    LangChain comes back as a copy of the original, with all that it could do.

    Example:
        agent = create_agent(model, [tool(each) for each in tools.bind(request)])
    """
    for keyword in keywords.keys() - _Keywords.__annotations__.keys():
        raise TypeError(f"tool() got an unexpected keyword argument {keyword!r}")
    binding = binding_for(source, LANGCHAIN)
    fields: dict[str, Any] = {"handle_tool_error": True, "metadata": _as_metadata(source.metadata)}
    if isinstance(adopted := getattr(binding.definition, "adopted", None), AdoptedFromLangChain):
        from toolveil.adapters.langchain._veiled import can_be_veiled, veiled

        original = adopted.original
        if can_be_veiled(original):
            own = {name: getattr(original, name) for name in ("return_direct", "tags", "metadata")}
            added = _added_to(own, {"metadata": fields["metadata"]})
            return veiled(original, binding, _added_to(added, keywords))
        fields |= {name: getattr(original, name) for name in ("tags", "metadata", "extras")}
    prepare_to_serve(binding, keywords.get("name"))
    for name in binding.definition.contexts:
        if name not in binding.values and _context_of(binding, name) not in (None, _CONFIG):
            raise TypeError(
                f'This adapter cannot fill parameter "{name}" of tool "{source.name}"; '
                "give LangChain's own decorator the tool's as_function()"
            )
    fields |= {"name": source.name, "description": source.description}
    made = _Adapted(args_schema=source.schema()["parameters"], **_added_to(fields, keywords))
    made._toolveil_binding = binding
    return made


def adopt(ready_made: BaseTool, /) -> Tool[..., Coroutine[Any, Any, Any]]:
    """Makes a `Tool` from one of LangChain's. An `InjectedToolArg` becomes a hidden parameter.

    One that has `return_direct`, or takes the state or context of a run, runs only under `tool`.

    Example:
        tools.tool(adopt(vendor_tool), fields={"workspace": "tenant"})
    """
    if not isinstance(ready_made, BaseTool):
        raise TypeError(f"adopt() takes a LangChain tool, not {type(ready_made).__name__}")
    return adopted_tool(AdoptedFromLangChain(ready_made))


class _Adapted(BaseTool):
    """With a dict for its schema, LangChain validates nothing, and passes every key on."""

    _toolveil_binding: Binding = PrivateAttr()

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> Any:
        return (), {_CALL: (super()._to_args_and_kwargs(tool_input, tool_call_id)[1], tool_call_id)}

    def _run(self, /, **given: Any) -> Any:
        arguments, call_id = given[_CALL]
        with _for_the_model():
            result = invoke_for_model(self._toolveil_binding, arguments, self._context())
            return self._converted(finished_now(result, self.name), call_id)

    async def _arun(self, /, **given: Any) -> Any:
        arguments, call_id = given[_CALL]
        binding = self._toolveil_binding
        with _for_the_model():
            result = await invoke_for_model(binding, arguments, self._context(), run_off_the_loop)
            return self._converted(result, call_id)

    def _context(self) -> dict[str, Any]:
        binding = self._toolveil_binding
        name = binding.definition.context
        takes_config = name and _context_of(binding, name) == _CONFIG
        return binding.of_invocation(UNSET, ensure_config() if takes_config else UNSET)

    def _converted(self, result: Any, call_id: str | None) -> Any:
        """Gives a remote tool's result the form that LangChain's own MCP client does."""
        whole = whole_of(result)
        if whole is None:
            return result
        content, structured = to_langchain(whole), whole.get("structuredContent")
        artifact = None if structured is None else {"structured_content": structured}
        if self.response_format == "content_and_artifact":
            return content, artifact
        if call_id is None:
            return content
        return ToolMessage(content, artifact=artifact, tool_call_id=call_id, name=self.name)


@contextmanager
def _for_the_model() -> Iterator[None]:
    try:
        yield
    except (ArgumentError, ToolError) as error:
        raise ToolException(str(error)) from error


def _context_of(binding: Binding, name: str) -> str | None:
    return context_type(binding.definition.signature.members(name))


def _as_metadata(listing: Mapping[str, Any]) -> dict[str, Any] | None:
    """Puts a listing's hints where `langchain.mcp` does, and where its forerunner did."""
    annotations = listing.get("annotations", {})
    kept = {"annotations": {to_snake(key): hint for key, hint in annotations.items()}}
    kept = {key: part for key, part in (kept | {"_meta": listing.get("_meta")}).items() if part}
    return {**annotations, "mcp": {"tool": kept}} if kept else None


def _added_to(fields: Mapping[str, Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Applies keywords without taking anything away: a gate may select tools by tag or metadata."""
    added = {**fields, **keywords}
    if fields.get("return_direct"):
        added["return_direct"] = True
    if fields.get("tags"):
        added["tags"] = [*dict.fromkeys([*fields["tags"], *(added["tags"] or ())])]
    if fields.get("metadata"):
        added["metadata"] = {**(added["metadata"] or {}), **copy.copy(fields["metadata"])}
    return added
