"""Reads a `FunctionTool`, and runs it for a caller that is not the SDK."""

import inspect
import json
import logging
from contextvars import ContextVar
from functools import cached_property
from typing import Any
from uuid import uuid4

from agents import tool as sdk
from agents.function_schema import function_schema
from agents.tool_context import ToolContext

from toolveil._definition.signature import Signature
from toolveil._errors import ToolError
from toolveil._from_schema.definition import Adopted, SchemaSource
from toolveil._results import Whole, plain_result
from toolveil._values.control_flow import pauses_or_ends_the_run
from toolveil.adapters.openai_agents._content import from_sdk
from toolveil.adapters.openai_agents._invoker import (
    Invoke,
    inner_invoke,
    is_from_mcp,
    is_made_by_sdk,
    noting_mcp_results,
)
from toolveil.rules.members import context_type

_of_server: ContextVar[list[Whole]] = ContextVar("toolveil_mcp_result")


class AdoptedFromOpenAIAgents(Adopted):
    adapter = "openai_agents"

    def source(self) -> SchemaSource:
        original = self.original
        return SchemaSource(self, original.name, original.params_json_schema, original.description)

    def metadata(self) -> dict[str, Any]:
        hints = self.original.mcp_annotations
        annotations = hints and hints.model_dump(by_alias=True, exclude_none=True)
        listed = {"title": self.original._mcp_title, "annotations": annotations}
        return {key: part for key, part in listed.items() if part}

    def obstacle(self) -> str | None:
        original = self.original
        guardrails = original.tool_input_guardrails or original.tool_output_guardrails
        obstacles = {
            "has needs_approval": original.needs_approval is not False,
            "has guardrails": guardrails,
            "has is_enabled": original.is_enabled is not True,
            "has a timeout": original.timeout_seconds is not None,
            "has allowed_callers": original.allowed_callers,
            "is an agent, and so needs the run's context": original._is_agent_tool,
            "takes the run's context": self._takes_context,
            "is an MCP server's, with a policy": self.hides_failures,
        }
        return next(filter(obstacles.get, obstacles), None)

    def validated(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return dict(self._model(**arguments)) if self._model else arguments

    @property
    def hides_failures(self) -> bool:
        """True if there is no telling whether a result is the report of a failure."""
        return is_from_mcp(self.original) and self._noting is None

    async def invoke(self, context: ToolContext[Any], arguments: str) -> tuple[Any, Whole | None]:
        """Returns the tool's output and, if it is an MCP server's, the server's own result."""
        noted: list[Whole] = []
        token = _of_server.set(noted)
        try:
            output = await (self._noting or inner_invoke(self.original))(context, arguments)
        finally:
            _of_server.reset(token)
        return output, next(iter(noted), None)

    async def __call__(self, arguments: dict[str, Any]) -> Any:
        name, text = self.original.name, json.dumps(arguments)
        context = _NoRun(self, tool_name=name, tool_call_id=uuid4().hex, tool_arguments=text)
        try:
            output, of_server = await self.invoke(context, text)
        except Exception as error:
            # Whether the model may read of it is for the tool's error handler to say.
            word = sdk.resolve_function_tool_failure_error_function(self.original)
            is_final = isinstance(error, ToolError) or pauses_or_ends_the_run(error)
            if word is None or is_final or context.was_read or not is_made_by_sdk(self.original):
                raise
            worded = word(context, error)
            logging.getLogger("toolveil").error('Tool "%s" raised %s', name, type(error).__name__)
            raise ToolError(await worded if inspect.isawaitable(worded) else worded) from error
        return plain_result(of_server) if of_server else from_sdk(output)

    @cached_property
    def _noting(self) -> Invoke | None:
        def note(result: Any) -> None:
            _of_server.get().append(
                result.model_dump(mode="json", by_alias=True, exclude_none=True)
            )

        return noting_mcp_results(self.original, note)

    @cached_property
    def _model(self) -> Any:
        function = getattr(self.original, "__wrapped__", None)
        return (
            function and function_schema(function, strict_json_schema=False).params_pydantic_model
        )

    @cached_property
    def _takes_context(self) -> bool:
        function = getattr(self.original, "__wrapped__", None)
        if function is None:
            return False
        signature = Signature(function)
        return any(context_type(signature.members(name)) for name in signature.parameters)


class _NoRun(ToolContext[Any]):
    """The context of a call outside a run. Code that is written by hand may ask for the run's."""

    was_read = False

    @property
    def context(self) -> Any:
        self.was_read = True
        raise self._adopted.not_portable(self.tool_name, "reads the run's context")

    @context.setter
    def context(self, adopted: Adopted) -> None:
        self._adopted = adopted
