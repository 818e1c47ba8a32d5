"""Validates what a model sent against a schema, with `jsonschema`."""

import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from itertools import islice
from typing import Any

from jsonschema import ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend
from referencing import Registry

from toolveil._arguments.refusal import problem_at, refusal, unknown_key
from toolveil._arguments.repair import MAY_BE_INFINITE, NotFiniteError, repair
from toolveil._arguments.text import SURELY_FITS, TOO_COSTLY, BaseReader
from toolveil._arguments.union_cost import TooCostlyError
from toolveil._from_schema.accept import validator_class
from toolveil._from_schema.definition import SchemaDefinition
from toolveil._from_schema.merge import drop_rivals
from toolveil._from_schema.references import applying
from toolveil._schema.walk import Schema

_MAX_PROBLEMS = 7
_SPARE_REFERENCES = 10_000
_references_left: ContextVar[Iterator[int]] = ContextVar("toolveil_references_left")


class SchemaReader(BaseReader):
    def __init__(self, definition: SchemaDefinition, schema: Schema) -> None:
        super().__init__(definition.name)
        self._schema = schema
        # With `$schema`, a reference to the root would switch to the class that does not count.
        plain = {key: each for key, each in schema.items() if key != "$schema"}
        self._validator = _counting(validator_class(schema))(plain, registry=Registry())
        parts = list(applying(schema, schema))
        self._declared = {key: None for part in parts for key in part.get("properties", ())}
        self._patterns = [each for part in parts for each in part.get("patternProperties", ())]
        self._is_open = schema.get("additionalProperties", False) is not False
        self._hidden = [*definition.hider.paths.values()]
        # These could reach the server only as further keys.
        taken = {each.casefold() for each in self._declared}
        names = {*definition.hidden, *definition.options.toolset_fields}
        names -= {name for name, field in definition.options.fields.items() if not field}
        others = [(name,) for name in names if name.casefold() not in taken]
        self._hidden += [each for each in others if each not in self._hidden]

    def read(self, arguments: Any) -> dict[str, Any]:
        if type(arguments) is not str or len(arguments) > SURELY_FITS:
            arguments = self._text(arguments)
        sent = self._parse(arguments)
        _references_left.set(iter(range(_SPARE_REFERENCES + 2 * len(arguments))))
        try:
            problems = self._problems(sent)
            if (problems or MAY_BE_INFINITE.search(arguments)) and repair(sent, self._schema):
                problems = self._problems(sent)
        except NotFiniteError as error:
            raise self._refuse(problem_at(error.path, "Input should be a finite number")) from None
        except (TooCostlyError, RecursionError):
            raise self._refuse(TOO_COSTLY) from None
        except Exception as error:  # its text may quote any part of the schema
            raise self._refuse("The arguments could not be validated") from error
        if problems:
            raise refusal(self._tool_name, problems)
        # A hidden name is validated like any other before it is dropped, so that the model
        # cannot tell the two apart.
        for path in self._hidden:
            drop_rivals(sent, path)
        return sent

    def _problems(self, sent: dict[str, Any]) -> list[str]:
        if not self._is_open and not sent.keys() <= self._declared.keys():
            unknown = (
                unknown_key(key, self._declared)
                for key in sent
                if key not in self._declared and not any(re.search(p, key) for p in self._patterns)
            )
            if problems := list(islice(unknown, _MAX_PROBLEMS)):
                return problems
        return list(map(_worded, islice(self._validator.iter_errors(sent), _MAX_PROBLEMS)))


def _worded(error: ValidationError) -> str:
    error = best_match([error])
    # The message begins with the whole input, and would be cut off before it says what is wrong.
    message = error.message.replace(repr(error.instance), "Input", 1)
    is_about_input = message.startswith("Input ")
    return problem_at([*error.absolute_path], message if is_about_input else error.message)


@cache
def _counting(validator: Any) -> Any:
    """Bounds the references that one call follows. In a union, each level would double them."""
    follow: Callable[..., Any] = validator.VALIDATORS["$ref"]

    def follow_if_affordable(*arguments: Any) -> Any:
        if next(_references_left.get(), None) is None:
            raise TooCostlyError
        return follow(*arguments)

    return extend(validator, {"$ref": follow_if_affordable})  # type: ignore[no-untyped-call]
