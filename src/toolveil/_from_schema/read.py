"""Validates what a model sent against a schema."""

import re
from functools import cached_property
from itertools import islice
from typing import Any

from toolveil._arguments.refusal import problem_at, refusal, unknown_key
from toolveil._arguments.repair import NotFiniteError, repair
from toolveil._arguments.text import SURELY_FITS, BaseReader
from toolveil._from_schema.definition import SchemaDefinition
from toolveil._from_schema.explain import Explainer
from toolveil._from_schema.validator import validator_of
from toolveil._schema.references import applying, is_opaque
from toolveil._schema.walk import copied

_MAX_PROBLEMS = 7
_HUGE = re.compile(r"[0-9](?:[eE]\+?[0-9]{3}|[0-9]{199})")


class SchemaReader(BaseReader):
    def __init__(self, definition: SchemaDefinition) -> None:
        super().__init__(definition.name)
        definition.refuse_if_stopped()
        self._definition = definition
        self.schema = schema = definition.visible_schema
        self._is_valid = validator_of(schema).is_valid
        parts = list(applying(schema, schema))
        self._declared = {key: None for part in parts for key in part.get("properties", ())}
        self._patterns = [text for part in parts for text in part.get("patternProperties", ())]
        self._is_open = schema.get("additionalProperties", False) is not False
        self._is_open |= "$ref" in schema and is_opaque(schema)
        self._may_hold_rivals = self._is_open or self._patterns or definition.hides_nested

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.schema)

    def read(self, arguments: Any, decodes: bool = True) -> dict[str, Any]:
        if type(arguments) is not str or len(arguments) > SURELY_FITS:
            arguments = self._text(arguments)
        sent = self._parse(arguments)
        try:
            is_valid = self._accepts(sent)
            may_be_infinite = (
                "NaN" in arguments or "Infinity" in arguments or _HUGE.search(arguments)
            )
            if not is_valid or may_be_infinite:
                # Arguments that are valid stay as they are: only their numbers are looked at.
                repair(self._parse(arguments) if is_valid else sent, self.schema, decodes)
                is_valid = is_valid or self._accepts(sent)
            problems = None if is_valid else self._problems(sent)
        except NotFiniteError as error:
            raise self._refuse(problem_at(error.path, "Input should be a finite number")) from None
        except Exception as error:  # its text may quote any part of the schema
            raise self._refuse("The arguments could not be validated") from error
        if problems:
            raise refusal(self._tool_name, problems)
        # A hidden name is validated like any other before it is dropped, so that the model
        # cannot tell the two apart.
        return self._definition.without_rivals(sent) if self._may_hold_rivals else sent

    def problems_of_property(self, name: str, value: object) -> list[str]:
        """Returns what is wrong with one argument, for a framework that validates them apart."""
        sent = {name: copied(value)}
        declared = self.schema.get("properties", {}).get(name)
        try:
            repair(sent, self.schema, decodes=False)
        except NotFiniteError:
            return ["Input should be a finite number"]
        if self.explainer.is_valid(declared, value) or self.explainer.is_valid(
            declared, sent.get(name)
        ):
            return []
        return self.explainer.problems(declared, value, _MAX_PROBLEMS)

    def _accepts(self, sent: dict[str, Any]) -> bool:
        is_known = self._is_open or sent.keys() <= self._declared.keys() or not self._unknown(sent)
        return is_known and self._is_valid(sent)

    def _unknown(self, sent: dict[str, Any]) -> list[str]:
        further = (key for key in sent if key not in self._declared)
        return list(islice((key for key in further if not self._fits_pattern(key)), _MAX_PROBLEMS))

    def _fits_pattern(self, key: str) -> bool:
        return any(is_valid(key) for is_valid in self._key_validators)

    @cached_property
    def _key_validators(self) -> list[Any]:
        return [validator_of({"pattern": pattern}).is_valid for pattern in self._patterns]

    def _problems(self, sent: dict[str, Any]) -> list[str]:
        unknown = [] if self._is_open else self._unknown(sent)
        if unknown:
            return [unknown_key(key, self._declared) for key in unknown]
        return self.explainer.problems(self.schema, sent, _MAX_PROBLEMS)
