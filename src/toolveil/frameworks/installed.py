"""Narrows a framework's row to the release that is installed."""

from typing import TypeVar

from toolveil.frameworks.model import Framework
from toolveil.frameworks.releases import Defines, Releases
from toolveil.frameworks.traits import Context, Evaluates, Limit, Marker, Reserved, Shows

_Fact = TypeVar("_Fact", Context, Reserved, Limit, Evaluates, Shows)


def as_installed(framework: Framework, defines: Defines) -> Framework:
    """Returns the framework less the facts that may not hold in the installed release."""

    def sure(facts: tuple[_Fact, ...]) -> tuple[_Fact, ...]:
        return tuple(fact for fact in facts if fact.releases.include(defines))

    named: list[Context | Reserved] = [*framework.contexts, *framework.reserved]
    anywhere = [
        Context(context.types, in_union=True, subclassed=True) for context in framework.contexts
    ]
    shows = framework.shows or (Shows(),)
    return framework._replace(
        contexts=(*sure(framework.contexts), *anywhere),
        reserved=sure(framework.reserved),
        limits=sure(framework.limits),
        evaluates=sure(framework.evaluates),
        context_names=tuple(context.name for context in framework.contexts),
        shows=sure(shows) or (_agreed(shows),),
        unsure_shapes=tuple(
            limit.shape for limit in framework.limits if limit.releases.include(defines) is None
        ),
        markers=tuple(
            marker if marker.releases.include(defines) else Marker(*marker[:3])
            for marker in framework.markers
        ),
        unsure_names=tuple(
            fact.name for fact in named if fact.name and fact.releases.include(defines) is None
        ),
    )


def _agreed(shows: tuple[Shows, ...]) -> Shows:
    """Returns what holds in every release, and leaves the rest unknown."""
    unknown = {"models": "by name", "releases": Releases()}
    agreed = []
    for name in Shows._fields:
        values = {getattr(release, name) for release in shows}
        agreed.append(values.pop() if len(values) == 1 else unknown.get(name))
    return Shows._make(agreed)
