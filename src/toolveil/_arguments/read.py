"""Turns what a model sent into keyword arguments, or into an ArgumentError."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import ValidationError, to_json

from toolveil._arguments.fail_fast import failing_fast
from toolveil._arguments.refusal import problem_at, refusal, unknown_key
from toolveil._arguments.repair import MAY_BE_INFINITE, NotFiniteError, repair
from toolveil._arguments.text import SURELY_FITS, TOO_COSTLY, TOO_DEEP, BaseReader
from toolveil._arguments.union_cost import TooCostlyError, check_cost, may_multiply
from toolveil._definition.definition import Definition
from toolveil._definition.signature import VARIADIC
from toolveil._schema.build import Inputs

# pydantic describes all of its errors or none, and each may quote keys as long as the input.
_MAX_ERRORS, _MAX_ERRORS_TIMES_LENGTH = 1000, 20_000_000
TOO_MANY = "Too many problems to list; see the tool's schema"


class Reader(BaseReader):
    def __init__(self, definition: Definition, inputs: Inputs) -> None:
        super().__init__(definition.name)
        self._schema = inputs.schema
        self._validate_named = failing_fast(inputs.named).validate_json
        self._extra = failing_fast(inputs.extra) if inputs.extra else None
        self._may_multiply = may_multiply(inputs.schema)
        self._is_simple = not inputs.extra and _keeps_floats_finite(inputs.schema)
        parameters = definition.signature.parameters.values()
        named = {parameter.name for parameter in parameters if parameter.kind not in VARIADIC}
        self._never_extra = definition.hidden_names | named

    def read(self, arguments: Any, decodes: bool = True) -> dict[str, Any]:
        """Well-formed text costs one call into pydantic."""
        if type(arguments) is not str or len(arguments) > SURELY_FITS:
            arguments = self._text(arguments)
        if not self._is_simple and (
            self._extra or self._may_multiply or MAY_BE_INFINITE.search(arguments)
        ):
            return self._read_with_repairs(arguments, None, decodes)
        try:
            return self._validate_named(arguments)  # type: ignore[no-any-return]
        except Exception as error:
            return self._read_with_repairs(arguments, error, decodes)

    def _read_with_repairs(
        self, text: str, failure: Exception | None, decodes: bool
    ) -> dict[str, Any]:
        """`failure` is what came of validating the text as it is, if that was tried."""
        sent = self._parse(text)
        try:
            is_repaired = repair(sent, self._schema, decodes)
            is_repaired |= not text.lstrip(" \t\r\n").startswith("{")
            if self._may_multiply:
                check_cost(sent, self._schema)
            if failure is None or is_repaired or not text.rstrip(" \t\r\n").endswith("}"):
                return self._validate_all(sent)
            raise failure
        except TooCostlyError:
            raise self._refuse(TOO_COSTLY) from None
        except NotFiniteError as error:
            raise self._refuse(problem_at(error.path, "Input should be a finite number")) from None
        except ValidationError as error:
            problems = self._problems(error, sent, len(text))
            raise refusal(self._tool_name, problems, error.error_count()) from None
        except Exception as error:
            # A validator of the author's broke on this input. Its text may hold anything.
            raise self._refuse("The arguments could not be validated") from error

    def _validate_all(self, sent: dict[str, Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        if self._extra:
            extra = {
                key: sent.pop(key) for key in list(sent) if key not in self._schema["properties"]
            }
            # A hidden name is validated like any other before it is dropped, so that the
            # model cannot tell the two apart.
            validated = self._extra.validate_json(to_json(extra))
            values = {
                key: value for key, value in validated.items() if key not in self._never_extra
            }
        values |= self._validate_named(to_json(sent))
        return values

    def _problems(self, error: ValidationError, sent: dict[str, Any], length: int) -> Iterator[str]:
        expected = self._schema["properties"]
        if is_too_much_to_list(error, length):
            nested = [key for key in expected if isinstance(sent.get(key), (dict, list))]
            if nested:
                yield f"{' or '.join(nested)}: {TOO_MANY}"
            yield from (unknown_key(key, expected) for key in sent if key not in expected)
            return
        for detail in error.errors(include_url=False, include_context=False, include_input=False):
            path = detail["loc"]
            if detail["type"] == "extra_forbidden" and len(path) == 1:
                yield unknown_key(str(path[0]), expected)
            else:
                yield problem_at(path, TOO_DEEP if "recursion" in detail["type"] else detail["msg"])


def is_too_much_to_list(error: ValidationError, length: int) -> bool:
    count = error.error_count()
    return count > _MAX_ERRORS or (count > 7 and count * length > _MAX_ERRORS_TIMES_LENGTH)


def _keeps_floats_finite(schema: Any) -> bool:
    """Whether our `allow_inf_nan=False` covers all of it: there is no nested model or `Any`."""
    if not isinstance(schema, dict):
        return False
    if "anyOf" in schema:
        return all(map(_keeps_floats_finite, schema["anyOf"]))
    if "properties" in schema:
        return all(map(_keeps_floats_finite, schema["properties"].values()))
    if schema.get("type") in ("array", "object"):
        return _keeps_floats_finite(schema.get("items", schema.get("additionalProperties")))
    return "type" in schema
