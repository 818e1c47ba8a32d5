"""Masks an exception, and keeps its class where it can be rebuilt."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from toolveil._masking.mask import Mask


def masked_error(error: BaseException, mask: Mask) -> BaseException:
    """Returns the error if its own text holds no value, and otherwise a masked copy.

    Either way, the errors that it was raised from are masked too, since a traceback shows them.
    """
    return _Masker(mask).error(error)


class _Masker:
    def __init__(self, mask: Mask) -> None:
        self._mask = mask
        self._done: dict[int, BaseException] = {}

    def error(self, error: BaseException) -> BaseException:
        if id(error) in self._done:  # a chain of causes may go in a circle
            return self._done[id(error)]
        masked = self._done[id(error)] = self._rebuilt(error) if self._leaks(error) else error
        is_suppressed = error.__suppress_context__
        masked.__cause__ = error.__cause__ and self.error(error.__cause__)
        masked.__context__ = error.__context__ and self.error(error.__context__)
        masked.__suppress_context__ = is_suppressed
        return masked.with_traceback(error.__traceback__)

    def _leaks(self, error: BaseException) -> bool:
        # Frameworks send the model its text, its repr or its first argument.
        texts = [_text_of(error), _text_of(error, repr), *getattr(error, "__notes__", ())]
        if self._mask.data(texts) is not texts:
            return True
        if isinstance(error, BaseExceptionGroup):
            return any(self.error(inner) is not inner for inner in error.exceptions)
        return self._mask.data(error.args, as_text=False) is not error.args

    def _rebuilt(self, error: BaseException) -> BaseException:
        """Returns the copy whose text is the original's, masked; or else the nearest to that."""
        text = self._mask.text(_text_of(error))
        of_its_class = []
        for rebuild in self._ways_to_rebuild(error, text):
            with suppress(Exception):
                if not self._leaks(rebuilt := rebuild()):
                    if str(rebuilt) == text:
                        return rebuilt
                    of_its_class.append(rebuilt)
        if of_its_class:
            return of_its_class[0]
        for base in type(error).__mro__[1:]:
            with suppress(Exception):
                if isinstance(rebuilt := base(text), BaseException) and str(rebuilt) == text:
                    return rebuilt
        return RuntimeError(text)

    def _ways_to_rebuild(
        self, error: BaseException, text: str
    ) -> Iterator[Callable[[], BaseException]]:
        if hasattr(error, "from_exception_data"):
            yield partial(self._validation_error, error)
            return
        yield partial(self._clone, error, as_text=False)
        yield partial(self._as_pickle_would, error)
        yield partial(self._clone, error, as_text=True)
        yield partial(type(error), text)

    def _clone(self, error: BaseException, as_text: bool) -> BaseException:
        """Copies the error without calling `__init__`, which may take other arguments."""
        arguments = self._arguments(error.args)
        clone = type(error).__new__(type(error), *arguments)
        clone.args = arguments
        for name, value in vars(error).items():
            is_error = isinstance(value, BaseException)
            masked = self.error(value) if is_error else self._mask.data(value, as_text=as_text)
            vars(clone)[name] = masked
        return clone

    def _as_pickle_would(self, error: BaseException) -> BaseException:
        """Rebuilds the likes of `FileNotFoundError`, whose file name is no part of `args`."""
        reduced: Any = error.__reduce__()
        rebuilt: BaseException = reduced[0](*self._arguments(reduced[1]))
        vars(rebuilt).update(self._mask.data(vars(error), as_text=False))
        return rebuilt

    def _arguments(self, arguments: Any) -> Any:
        """Masks an error's arguments. Those of a group are errors themselves."""
        if isinstance(arguments, BaseException):
            return self.error(arguments)
        if type(arguments) in (list, tuple):
            return type(arguments)(map(self._arguments, arguments))
        return self._mask.data(arguments)

    def _validation_error(self, error: Any) -> BaseException:
        """Rebuilds pydantic's error, by whose class frameworks decide to let the model retry."""
        from pydantic_core import PydanticCustomError, PydanticKnownError

        details = []
        for detail in error.errors(include_url=False):
            detail = {key: self._arguments(part) for key, part in detail.items()}
            if "ctx" in detail:
                detail["ctx"] = {key: self._arguments(part) for key, part in detail["ctx"].items()}
            try:
                usual = PydanticKnownError(detail["type"], detail.get("ctx")).message()
            except (KeyError, TypeError):
                usual = None
            if usual != detail["msg"]:
                detail["type"] = PydanticCustomError(detail["type"], detail["msg"])
                detail.pop("ctx", None)
            details.append(detail)
        rebuilt: BaseException = error.from_exception_data(self._mask.text(error.title), details)
        return rebuilt


def _text_of(error: BaseException, spell: Callable[[object], str] = str) -> str:
    try:
        return spell(error)
    except Exception:
        return ""
