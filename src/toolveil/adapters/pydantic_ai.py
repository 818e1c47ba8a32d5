"""A `Tool` as one of Pydantic AI's."""

import base64
import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from toolveil._errors import ArgumentError, ToolError
from toolveil._markers import UNSET
from toolveil._results import Part, parts_of, text_of, whole_of
from toolveil._tool.call import run_off_the_loop
from toolveil._tool.refusals import RefusedCall, refused
from toolveil._tool.tool import Tool
from toolveil._values.binding import Binding
from toolveil.adapters._supply import (
    binding_for,
    context_parameters,
    needing_extra,
    prepare_to_serve,
)
from toolveil.frameworks.pydantic_ai import PYDANTIC_AI

with needing_extra("pydantic-ai", "pydantic_ai"):
    import pydantic_ai
    from pydantic_ai import exceptions

__all__ = ["tool"]

# ModelRetry ends the run once its retries are spent, but it is all that release 1 has.
_FAILURE: type[Exception] = getattr(exceptions, "ToolFailed", exceptions.ModelRetry)
_REFUSED = "_toolveil_refused"
_HINTS = {
    "read_only": "readOnlyHint",
    "destructive": "destructiveHint",
    "idempotent": "idempotentHint",
    "open_world": "openWorldHint",
}


def tool(source: Tool, /, **keywords: Any) -> pydantic_ai.Tool[Any]:
    """Makes Pydantic AI's tool from any `Tool`. The keywords are those of `pydantic_ai.Tool`.

    `agent` receives the invoking agent, and a parameter annotated `RunContext` the context. The
    model gets the text of an `ArgumentError` or a `ToolError`, and the run goes on.

    Example:
        agent = Agent(model, tools=[tool(each) for each in tools.bind(request)])
    """
    binding = binding_for(source, PYDANTIC_AI)
    prepare_to_serve(binding, keywords.get("name"))
    takes_context = bool(context_parameters(binding.definition, PYDANTIC_AI))

    async def call(context: Any, /, **values: Any) -> Any:
        given = binding.of_invocation(context.agent or UNSET, context if takes_context else UNSET)
        try:
            return _converted(
                await run_off_the_loop(binding.definition, values, binding.resolve(given))
            )
        except (ArgumentError, ToolError) as error:
            raise _FAILURE(str(error)) from error

    vars(call)["_toolveil_binding"] = binding  # for provide()
    is_strict = bool(keywords.get("strict"))
    schema = source.schema(strict=is_strict)["parameters"]
    unvalidated = pydantic_ai.Tool.from_schema(call, source.name, source.description, schema, True)
    changes: dict[str, Any] = {"validator": _Validator(binding)}
    if "outputSchema" in source.metadata:
        changes["return_schema"] = source.metadata["outputSchema"]
    listed = _of_listing(source.metadata)
    options = {"name": source.name, "description": source.description, **listed, **keywords}
    if listed:  # a gate may select tools by it
        options["metadata"] = {**(keywords.get("metadata") or {}), **listed["metadata"]}
    options["args_validator"] = _reporting_first(keywords.get("args_validator"))
    function_schema = dataclasses.replace(unvalidated.function_schema, **changes)
    return pydantic_ai.Tool(call, takes_ctx=True, function_schema=function_schema, **options)


class _Validator:
    """Reads the arguments where Pydantic AI does, so that an approval judges what will run."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding

    def validate_python(self, sent: object, **options: object) -> dict[str, Any]:
        try:
            values = self._binding.read(sent)
        except ArgumentError as error:
            # Nothing can be awaited here, so `args_validator`, which comes next, reports it.
            return {_REFUSED: refused(self._binding, sent, error)}
        definition = self._binding.definition
        return values if definition.is_from_schema else definition.call_arguments(values, (), {})

    validate_json = validate_python


def _reporting_first(validate: Callable[..., Any] | None) -> Callable[..., Any]:
    async def args_validator(context: Any, /, **values: Any) -> None:
        if isinstance(refusal := values.get(_REFUSED), RefusedCall):
            try:
                await refusal.report()
            except (ArgumentError, ToolError) as error:
                raise _FAILURE(str(error)) from error
        if validate and inspect.isawaitable(answer := validate(context, **values)):
            await answer

    return args_validator


def _of_listing(listing: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the keywords that keep a listing's hints where Pydantic AI's own MCP client does."""
    hints = listing.get("annotations")
    options: dict[str, Any] = {}
    if listing:
        options["metadata"] = {"meta": listing.get("_meta"), "annotations": hints}
    if hints and hasattr(pydantic_ai, "ToolAnnotations"):  # release 1 has none
        named = {name: hints.get(key) for name, key in _HINTS.items()}
        options["annotations"] = pydantic_ai.ToolAnnotations(**named)
    return options


def _converted(result: Any) -> Any:
    whole = whole_of(result)
    if whole is None:
        return result
    parts, structured = parts_of(whole), whole.get("structuredContent")
    if (text := text_of(parts)) is None:
        contents = [_content(part) for part in parts]
        return contents[0] if len(contents) == 1 else contents
    if structured is not None and len(parts) == 1:  # the text says the same, or there is none
        is_wrapped = isinstance(structured, dict) and list(structured) == ["result"]
        return structured["result"] if is_wrapped else structured
    return text


def _content(part: Part) -> Any:
    if part.data is None:
        return part.uri if part.text is None else part.text
    kind = pydantic_ai.BinaryImage if part.is_image else pydantic_ai.BinaryContent
    return kind(base64.b64decode(part.data), media_type=part.media_type)
