"""What the adapters share."""

import inspect
from collections.abc import Callable
from typing import TypeVar

from toolveil._live.definition import Definition
from toolveil._tool.as_function import model_parameters
from toolveil._values.binding import Binding
from toolveil.frameworks.model import Framework
from toolveil.rules.members import context_type, context_types

_Made = TypeVar("_Made")

CONTEXT = "_toolveil_context"
"""The name under which an adapter asks its framework for the context."""


def context_parameters(definition: Definition, framework: Framework) -> list[str]:
    own_types = context_types(framework)
    return [
        name
        for name in definition.contexts
        if name == definition.options.context_name
        or context_type(definition.signature.members(name), own_types)
    ]


def naming_the_culprit(
    binding: Binding, framework: Framework, make: Callable[[list[inspect.Parameter]], _Made]
) -> _Made:
    """Makes the framework's tool. Its errors rarely name a parameter, so each is tried alone."""
    parameters = model_parameters(binding.definition)
    try:
        return make(parameters)
    except Exception as error:
        make([])  # if this fails too, no parameter is to blame
        for parameter in parameters:
            try:
                make([parameter])
            except Exception:
                raise TypeError(
                    f'{framework.name} cannot serve parameter "{parameter.name}" of tool '
                    f'"{binding.definition.name}": {error}'
                ) from error
        raise
