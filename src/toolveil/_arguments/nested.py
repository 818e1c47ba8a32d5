"""Builds the arguments that have hidden fields inside them.

The model's JSON is left as it is until the hidden values are known. They are put into it, and the
user's own class is validated from that, once.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from enum import Enum
from typing import Any
from uuid import UUID

from pydantic_core import SchemaValidator, ValidationError, to_json, to_jsonable_python

from toolveil._arguments.fail_fast import failing_fast
from toolveil._arguments.objects import fields_set, owners_in, rewritable_fields, value_in
from toolveil._arguments.read import TOO_MANY, is_too_much_to_list
from toolveil._arguments.refusal import problem_at, refusal
from toolveil._arguments.repair import NotFiniteError, repair
from toolveil._arguments.text import TOO_COSTLY
from toolveil._arguments.union_cost import TooCostlyError, check_cost, may_multiply
from toolveil._definition.definition import Definition
from toolveil._errors import already_bound, cannot_be_per_call, not_set_up
from toolveil._facts.paths import Branch
from toolveil._markers import UNSET, PerCall
from toolveil._masking.mask import Mask
from toolveil._masking.values import secrets_in, texts_of
from toolveil._schema.build import Inputs
from toolveil._schema.places import Place

_SETS_HIDDEN = "The arguments hold something that is not in the tool's schema"


class Builder:
    def __init__(self, definition: Definition, inputs: Inputs) -> None:
        self._definition = definition
        self._routes = definition.routes
        assert inputs.nested
        self._validator = failing_fast(inputs.nested)
        self.names: set[str] = set()
        """The parameters that have hidden fields inside them."""
        self._leaves: dict[str, list[Branch]] = {}
        self._rewritable: dict[str, list[SchemaValidator]] = {}
        """By path, its validator wherever one of the user's could put another value in."""
        keys: set[str] = set()
        for path, route in self._routes.items():
            self.names.update(branch.slot.name for branch in route.branches)
            self._leaves[path] = [leaf for _, _, leaf in route.leaves()]
            self._rewritable[path] = []
            for leaf in self._leaves[path]:
                keys.update(leaf.spellings)
                self._rewritable[path] += rewritable_fields(inputs.nested, leaf.slot.name)
        self._places = {
            path: Place(route, keys, makes_parents=False) for path, route in self._routes.items()
        }
        properties, required = inputs.schema["properties"], inputs.schema["required"]
        self._schema = inputs.schema | {
            "properties": {name: properties[inputs.keys[name]] for name in self.names},
            "required": [name for name in self.names if inputs.keys[name] in required],
        }
        self._may_multiply = may_multiply(self._schema)

    def built(
        self, values: dict[str, Any], supplied: Mapping[str, Any], decodes: bool
    ) -> dict[str, Any]:
        """Returns the arguments with the user's objects in place of the model's JSON."""
        hidden = self._complete(supplied)
        raw = self._repaired({n: values[n] for n in self.names if n in values}, decodes)
        for place in self._places.values():
            raw = place.cleared(raw)
        for path, value in hidden.items():
            raw = self._places[path].filled(raw, value)
        made = self._validated(raw, hidden)
        for path in filter(self._rewritable.get, self._routes):
            for owner, name in owners_in(self._routes[path], made):
                if not self._has_kept(path, owner, name, hidden):
                    raise refusal(self._definition.name, [_SETS_HIDDEN])
        return {name: value for name, value in values.items() if name not in self.names} | made

    def _complete(self, supplied: Mapping[str, Any]) -> dict[str, Any]:
        name, hidden = self._definition.name, dict(supplied)
        for path, leaves in self._leaves.items():
            kinds = {branch.field.default for branch in leaves}
            if type(hidden.get(path)) is PerCall or (path not in hidden and "per call" in kinds):
                raise cannot_be_per_call(name, path)
            if path not in hidden and kinds & {"missing", "required"}:
                detail = (
                    f'Tool "{name}" has no value for: {path}. Supply it with bind() or provide().'
                )
                raise not_set_up(name, (path,), detail)
        return hidden

    def _repaired(self, sent: dict[str, Any], decodes: bool) -> dict[str, Any]:
        name = self._definition.name
        try:
            raw: dict[str, Any] = to_jsonable_python(sent, inf_nan_mode="constants")  # a copy
            repair(raw, self._schema, decodes)
            if self._may_multiply:
                check_cost(raw, self._schema)
        except TooCostlyError:
            raise refusal(name, [TOO_COSTLY]) from None
        except NotFiniteError as error:
            problem = problem_at(error.path, "Input should be a finite number")
            raise refusal(name, [problem]) from None
        except ValueError:
            raise refusal(name, ["The arguments are not JSON data"]) from None
        return raw

    def _validated(self, raw: dict[str, Any], hidden: Mapping[str, Any]) -> dict[str, Any]:
        try:
            # A strict field takes a date as text only in JSON, but an object has no JSON form.
            if all(self._survives_json(path, value) for path, value in hidden.items()):
                return dict(self._validator.validate_json(to_json(raw)))
            return dict(self._validator.validate_python(raw))
        except ValidationError as error:
            failure = self._failure(error, len(repr(raw)), hidden)
        except Exception as error:
            # A validator of the author's broke on this input. Its text may hold anything.
            raise refusal(
                self._definition.name, ["The arguments could not be validated"]
            ) from error
        raise failure  # outside of `except`, since pydantic's error quotes its input

    def _survives_json(self, path: str, value: object) -> bool:
        if type(value) in (str, int, float, bool, type(None)):
            return True
        classes = {getattr(m, "cls", None) for b in self._leaves[path] for m in b.slot.members}
        return isinstance(value, UUID | Enum | date) and classes - {type(None)} == {type(value)}

    def _failure(self, error: ValidationError, length: int, hidden: Mapping[str, Any]) -> Exception:
        """Tells the application's mistake from the model's, and keeps the values out of both."""
        name = self._definition.name
        if is_too_much_to_list(error, length):
            return refusal(name, [f"{' or '.join(sorted(self.names))}: {TOO_MANY}"])
        mask = Mask(texts_of(hidden.values()), secrets_in(hidden.values()))
        problems, unplaced = [], []
        for detail in error.errors(include_url=False, include_context=False, include_input=False):
            path, message = self._hidden_at(detail["loc"]), mask.text(detail["msg"])
            if path is None:
                problems.append(problem_at(detail["loc"], message))
            elif detail["type"] in ("missing", "extra_forbidden", "unexpected_keyword_argument"):
                unplaced.append(path)  # as in a member of a union that the model did not mean
            else:
                text = f'The field "{path}" of tool "{name}" refuses its value: {message}'
                return not_set_up(name, (path,), text)
        if not problems:
            text = f'Tool "{name}" cannot put a value into "{unplaced[0]}".'
            return not_set_up(name, (unplaced[0],), text)
        return refusal(name, problems, len(problems))

    def _hidden_at(self, location: Sequence[object]) -> str | None:
        """Returns the path whose steps are all in a location, between its indices and tags."""
        for path, route in self._routes.items():
            for written, shown, _ in route.leaves():
                remaining = iter(location)  # shared, so that the steps are found in their order
                steps = zip(written, shown, strict=True)
                if all(any(part in spellings for part in remaining) for spellings in steps):
                    return path
        return None

    def _has_kept(self, path: str, owner: Any, name: str, hidden: Mapping[str, Any]) -> bool:
        """True if a field has what its own validators make of its value, or else its default."""
        held = value_in(owner, name)
        if path in hidden and held == hidden[path]:
            return True
        if path not in hidden and (held is UNSET or name not in fields_set(owner, [name])):
            return True
        for validator in self._rewritable[path]:
            with suppress(Exception):
                if path in hidden:
                    expected = validator.validate_python(hidden[path])
                else:
                    expected = getattr(validator.get_default_value(), "value", UNSET)
                if held == expected:
                    return True
        return False


def refuse_other_values(
    definition: Definition, values: Mapping[str, Any], bound: Mapping[str, Any]
) -> None:
    """Raises TypeError if a direct call's objects have another value than the bound one."""
    for path in filter(bound.__contains__, definition.paths):
        route = definition.routes.get(path)
        for owner, name in owners_in(route, values, with_defaults=True) if route else ():
            if value_in(owner, name) != bound[path]:
                raise already_bound(definition.name, path)
