"""Where a remote tool's function has to know which framework it was given to.

`as_function()` cannot know that, and the user cannot change the tool to suit the framework. So
these look at who is calling.
"""

import inspect
from collections.abc import Mapping
from functools import cache

from toolveil._definition.signature import frames
from toolveil.frameworks.table import FRAMEWORKS


def guarding_names(signature: inspect.Signature, tool_name: str) -> inspect.Signature:
    """Returns a signature that refuses to be read by a framework which takes one of its names.

    Agno keeps `files` from the model, and LangChain never passes `config`.
    """
    taken = {
        package: name
        for name in signature.parameters
        for package in _packages_by_name().get(name, ())
    }
    if not taken:
        return signature

    class Guarded(inspect.Signature):
        @property
        def parameters(self) -> Mapping[str, inspect.Parameter]:  # type: ignore[override]
            reader = _caller().partition(".")[0]
            if reader in taken:
                raise TypeError(
                    f'Tool "{tool_name}" cannot be a function under {reader}, which takes the name '
                    f'"{taken[reader]}" for itself; use one of toolveil.adapters, or give {reader} '
                    "the tool's schema() and invoke()"
                )
            return super().parameters

    return Guarded(
        list(signature.parameters.values()), return_annotation=signature.return_annotation
    )


def is_called_by_adk() -> bool:
    """Google ADK validates nothing, and ends the run on any exception."""
    return _caller().startswith("google.adk.")


def _caller() -> str:
    """Returns the calling module. `inspect` and pydantic read a signature for someone else."""
    modules = (str(frame.f_globals.get("__name__")) for frame in frames())
    ours = ("toolveil", "inspect", "pydantic")
    return next((module for module in modules if module.partition(".")[0] not in ours), "")


@cache
def _packages_by_name() -> dict[str, set[str]]:
    packages: dict[str, set[str]] = {}
    for framework in FRAMEWORKS:
        names = [reserved.name for reserved in framework.reserved if not reserved.releases.until]
        for name in [*names, "agent"] if framework.injects_agent else names:
            own = {entry.fullname.partition(".")[0] for entry in framework.entries}
            packages.setdefault(name, set()).update(own - {"toolveil"})
    return packages
