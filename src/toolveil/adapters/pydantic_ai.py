"""A `Tool` as one of Pydantic AI's."""

from typing import Any

from toolveil._errors import ArgumentError, ToolError
from toolveil._markers import UNSET
from toolveil._tool.tool import Tool
from toolveil.adapters._supply import binding_for, context_parameters
from toolveil.frameworks.pydantic_ai import PYDANTIC_AI

try:
    import pydantic_ai
    from pydantic_ai import exceptions
except ModuleNotFoundError as error:
    if error.name != "pydantic_ai":  # it is installed, and its own import is broken
        raise
    raise ModuleNotFoundError(
        "toolveil.adapters.pydantic_ai needs pydantic-ai: install the extra toolveil[pydantic-ai]",
        name=error.name,
    ) from error

__all__ = ["tool"]

# ModelRetry ends the run once its retries are spent, but it is all that release 1 has.
_FAILURE: type[Exception] = vars(exceptions).get("ToolFailed", exceptions.ModelRetry)


def tool(source: Tool, /) -> pydantic_ai.Tool[Any]:
    """Makes Pydantic AI's tool from any `Tool`.

    `agent` receives the invoking agent, and a parameter annotated `RunContext` the context. The
    model gets the text of an `ArgumentError` or a `ToolError`, and the run goes on.

    Example:
        agent = Agent(model, tools=[tool(each) for each in tools.bind(request)])
    """
    binding = binding_for(source, PYDANTIC_AI)
    takes_context = bool(context_parameters(binding.definition, PYDANTIC_AI))

    async def call(context: Any, /, **arguments: Any) -> Any:
        agent = getattr(context, "agent", None) or UNSET
        try:
            return await source.ainvoke(
                arguments, agent=agent, context=context if takes_context else UNSET
            )
        except (ArgumentError, ToolError) as error:
            raise _FAILURE(str(error)) from error

    vars(call)["_toolveil_binding"] = binding  # for provide()
    schema = source.schema()["parameters"]
    return pydantic_ai.Tool.from_schema(
        call, source.name, source.description, schema, takes_ctx=True
    )
