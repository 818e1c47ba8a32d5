"""Lets pydantic read `typing.TypedDict` on Python 3.11, where it insists on the backport."""

import threading
import types
import typing
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, get_args, get_origin

import typing_extensions

from toolveil._live.annotations import ALIASES
from toolveil._live.members import field_types, kind_of_record

_HOOK = "__get_pydantic_core_schema__"
_QUALIFIERS: tuple[object, ...] = (typing.Required, typing.NotRequired)
_lock = threading.RLock()


@contextmanager
def readable_by_pydantic(annotations: Iterable[Any]) -> Iterator[None]:
    """Lends each `typing.TypedDict` within the annotations a schema hook, for the block.

    A hook on the class works at any depth, where a rewritten annotation would not reach into
    the fields of a dataclass.
    """
    with _lock:
        hooks = {
            cls: _hook(cls, hints)
            for cls, hints in _models_within(annotations)
            if typing.is_typeddict(cls)
            and len(hints) == len(cls.__annotations__)
            and not hasattr(cls, _HOOK)
        }
        for cls, hook in hooks.items():
            setattr(cls, _HOOK, hook)
        try:
            yield
        finally:
            for cls in hooks:
                delattr(cls, _HOOK)


def _models_within(annotations: Iterable[Any]) -> Iterator[tuple[type, dict[str, Any]]]:
    """Yields each class with fields, at any depth of resolved annotations, with their types."""
    pending = list(annotations)
    seen: set[object] = set()
    while pending:
        annotation = pending.pop()
        pending += get_args(annotation)
        cls = get_origin(annotation) or annotation
        if isinstance(cls, ALIASES) and cls not in seen:
            seen.add(cls)
            with suppress(NameError):
                pending.append(cls.__value__)
        elif isinstance(cls, type) and cls not in seen and kind_of_record(cls):
            seen.add(cls)
            hints = field_types(cls)
            pending += hints.values()
            yield cls, hints


def _hook(cls: Any, hints: dict[str, Any]) -> object:
    fields = {
        key: typing.NotRequired[hint]
        if key in cls.__optional_keys__ and get_origin(hint) not in _QUALIFIERS
        else hint
        for key, hint in hints.items()
    }
    namespace = {"__annotations__": fields, "__doc__": cls.__doc__, "__module__": cls.__module__}
    variables = getattr(cls, "__parameters__", ())
    generic: Any = Generic
    bases = (typing_extensions.TypedDict, *([generic[variables]] if variables else []))
    backport: Any = types.new_class(cls.__name__, bases, None, lambda body: body.update(namespace))

    def schema(source: Any, handler: Any) -> Any:
        arguments = get_args(source)
        return handler.generate_schema(backport[arguments] if arguments else backport)

    return staticmethod(schema)
