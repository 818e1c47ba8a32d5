"""Reads one of Strands' tools, and runs it for a caller that is not Strands."""

import inspect
from functools import cached_property
from typing import Any
from uuid import uuid4

from toolveil._from_schema.definition import Adopted, SchemaSource
from toolveil._results import plain_result
from toolveil.adapters.strands._content import from_strands


class AdoptedFromStrands(Adopted):
    adapter = "strands"

    def source(self) -> SchemaSource:
        spec = self.original.tool_spec
        schema = spec["inputSchema"].get("json", spec["inputSchema"])
        return SchemaSource(self, self.original.tool_name, schema, spec["description"])

    def metadata(self) -> dict[str, Any]:
        spec = self.original.tool_spec
        output = spec.get("outputSchema", {})
        listed = {
            "annotations": spec.get("annotations"),
            "outputSchema": output.get("json", output),
        }
        return {key: part for key, part in listed.items() if part}

    def obstacle(self) -> str | None:
        if getattr(self.original, "delegate", False) is True:
            return "ends the run by delegating"
        context = getattr(getattr(self.original, "_metadata", None), "_context_param", None)
        if "agent" in self._parameters:
            return "takes the agent"
        return "takes the context" if context in self._parameters else None

    def validated(self, arguments: dict[str, Any]) -> dict[str, Any]:
        metadata = getattr(self.original, "_metadata", None)
        return metadata.validate_input(arguments) if metadata else arguments

    async def __call__(self, arguments: dict[str, Any]) -> Any:
        name = self.original.tool_name
        use = {"toolUseId": uuid4().hex, "name": name, "input": arguments}
        request_state: dict[str, Any] = {}
        last: Any = {}
        async for event in self.original.stream(use, {"request_state": request_state}):
            last = event
        result = getattr(last, "tool_result", last)
        if request_state.get("stop_event_loop"):
            raise self.not_portable(name, "has run, and asks to end the run")
        if "status" not in result:
            raise self.not_portable(name, "interrupts the agent")
        return plain_result(from_strands(result))

    @cached_property
    def _parameters(self) -> list[str]:
        function = getattr(self.original, "_tool_func", None)
        return list(inspect.signature(function).parameters) if function else []
