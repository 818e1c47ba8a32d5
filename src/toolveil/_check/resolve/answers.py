"""Remembers the resolver's answers, so that none depends on what was asked before.

    first, second = leaky, safe
    for _ in range(2):
        first, second = second, first
        tool(first)

What `first` holds depends on `second`, which depends on `first`. Such a cycle is answered with a
guess, and then again with that answer as the guess, until nothing changes.

An answer is cut short in two ways. It may lead through more functions than it has *hops* left, and
is then the answer for just that many. Or its *budget* of steps may run out, and it is then
forgotten along with that budget.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple, TypeVar

_T = TypeVar("_T")

MAX_HOPS = 6
"""How many other functions one answer may lead through. What lies further is unresolved."""
_MAX_ROUNDS = 12
_NOWHERE = 1 << 30
"""A depth past any, for an answer that rests on no guess."""
# These stand in for a count of hops left, and are lower than any, so that `min` passes them on.
_OUT_OF_HOPS = -1
_OUT_OF_STEPS = -2


class _Pending(NamedTuple):
    """An answer that rests on the guess for a question which is still open."""

    answer: Any
    fewest_hops: int
    rests_on: int


class Answers:
    def __init__(self, steps_for_a_question: int) -> None:
        self.steps = 0
        """How many questions have been worked out."""
        self._usual_budget = steps_for_a_question

        # What has been answered. Each kind holds for as long as what has limited it does.
        self._whole: dict[Hashable, tuple[Any, int]] = {}
        """Each with the hops that it took."""
        self._by_hops: dict[tuple[Hashable, int], Any] = {}
        self._by_budget: dict[tuple[Hashable, int], Any] = {}

        # What is left for the open question.
        self.hops = MAX_HOPS
        self._fewest_hops = MAX_HOPS
        """The fewest that it has had left, or else why it is cut short."""
        self._last_step: int | None = None
        """None between budgets."""
        self._is_thorough = False

        # The cycles that are being iterated.
        self._open: dict[Hashable, int] = {}
        """The questions that are being answered, each with its depth."""
        self._rests_on = _NOWHERE
        """The depth of the outermost open question whose guess the innermost has used."""
        self._guesses: dict[Hashable, Any] = {}
        self._pending: dict[tuple[Hashable, int], _Pending] = {}
        self._has_changed = False
        """A guess has turned out wrong in this round."""
        self._has_waited = False
        """An empty answer has been left empty in this round, in the hope of a better guess."""
        self._is_last_word = False
        """The guesses hold, so that hope is over."""

    @property
    def depth(self) -> int:
        return len(self._open)

    def remembered(self, question: Hashable, answer: Callable[[], _T], guess: _T) -> _T:
        """Answers a question once. One that leads back to itself starts from `guess`."""
        hops = self.hops
        known: _T
        whole = self._whole.get(question)
        if whole is not None and whole[1] <= hops:
            known, taken = whole
            if hops - taken < self._fewest_hops:
                self._fewest_hops = hops - taken
            return known
        key = (question, hops)
        if key in self._by_hops:
            known = self._by_hops[key]
            return self._used(known, _OUT_OF_HOPS, _NOWHERE)
        if question in self._open:  # it has led back to itself
            known = self._guesses.setdefault(question, guess)
            return self._used(known, hops, self._open[question])
        if self._pending and key in self._pending:
            known, fewest_hops, rests_on = self._pending[key]
            return self._used(known, fewest_hops, rests_on)
        if self._by_budget and key in self._by_budget:
            known = self._by_budget[key]
            return self._used(known, _OUT_OF_STEPS, _NOWHERE)
        if self._last_step is None:
            with self.budget(self._usual_budget):
                return self._work_out(question, answer)
        return self._work_out(question, answer)

    def on_a_budget(self, steps: int, answer: Callable[[], _T]) -> _T:
        """Answers within this many steps, unless it is part of what has a budget already."""
        if self._last_step is not None:
            return answer()
        with self.budget(steps):
            return answer()

    def may_still_grow(self) -> bool:
        """True if the open question rests on a guess, so that an empty answer means nothing yet."""
        is_waiting = self._rests_on != _NOWHERE and not self._is_last_word
        self._has_waited |= is_waiting
        return is_waiting

    def further(self, hops: int, answer: Callable[[], _T], otherwise: _T) -> _T:
        """Answers at the cost of some hops, or gives `otherwise` if too few are left."""
        outer = self.hops
        if outer < hops:
            self._fewest_hops = min(self._fewest_hops, _OUT_OF_HOPS)
            return otherwise
        self.hops = min(outer - hops, MAX_HOPS)
        self._fewest_hops = min(self._fewest_hops, self.hops)
        try:
            return answer()
        finally:
            self.hops = outer

    def within(self, hops: int, answer: Callable[[], _T]) -> _T:
        """Answers with this many hops at the most. Having more would then change nothing."""
        outer, fewest = self.hops, self._fewest_hops
        if outer < hops:
            return answer()
        self.hops = hops
        try:
            return answer()
        finally:
            self.hops = outer
            if self._fewest_hops != _OUT_OF_STEPS:
                self._fewest_hops = min(fewest, outer - hops)

    def on_its_own(self, answer: Callable[[], _T]) -> _T:
        """Answers with all the hops, a fresh budget, and no guess of any open question.

        This is for what is kept for good, such as an MRO. It must not depend on who asked first:

            class Shop(make_base()): ...
        """
        whole, by_hops = self._whole, self._by_hops
        outer = dict(vars(self))
        self.__init__(self._usual_budget)  # type: ignore[misc]
        self._whole, self._by_hops, self.steps = whole, by_hops, outer["steps"]
        try:
            return answer()
        finally:
            vars(self).update(outer)

    @contextmanager
    def budget(self, steps: int, is_thorough: bool = False) -> Iterator[None]:
        """Gives the questions that are asked in the block this many steps between them."""
        self._last_step, self._fewest_hops = self.steps + steps, self.hops
        self._is_thorough = is_thorough
        try:
            yield
        finally:
            self._last_step = None
            self._by_budget.clear()

    def grant(self, steps: int) -> None:
        """Adds to the budget."""
        if self._last_step is not None:
            self._last_step += steps

    def widen(self, steps: int) -> None:
        """Adds to a budget that is meant to see a thing through, and not to a quick look's."""
        if self._is_thorough:
            self.grant(steps)

    def is_spent(self) -> bool:
        return self._last_step is not None and self.steps > self._last_step

    def cut_short(self) -> None:
        """Records that the open questions will not be answered whole within this budget."""
        self._fewest_hops = _OUT_OF_STEPS

    @property
    def has_run_out(self) -> bool:
        """True if any answer of the present budget has been cut short by it."""
        return self._fewest_hops == _OUT_OF_STEPS

    def forget(self) -> None:
        """Drops every answer, after more has become known of the project."""
        self._whole.clear()
        self._by_hops.clear()

    def _used(self, answer: _T, fewest_hops: int, rests_on: int) -> _T:
        """Returns an answer, and passes on to the open question what it has taken."""
        if fewest_hops < self._fewest_hops:
            self._fewest_hops = fewest_hops
        if rests_on < self._rests_on:
            self._rests_on = rests_on
        return answer

    def _work_out(self, question: Hashable, answer: Callable[[], _T]) -> _T:
        hops, depth, first_pending = self.hops, len(self._open), len(self._pending)
        outer_fewest, outer_rests_on = self._fewest_hops, self._rests_on
        had_changed, had_waited = self._has_changed, self._has_waited
        self._fewest_hops, self._rests_on = hops, _NOWHERE
        self._has_changed = self._has_waited = False
        self._open[question] = depth
        self.steps += 1
        found = answer()
        if self._rests_on != _NOWHERE:  # it is part of a cycle
            self._improve_guess(question, found)
            if self._rests_on == depth:  # and is the outermost question of it
                found = self._iterate(question, answer, found, first_pending)
        del self._open[question]
        fewest, rests_on = self._fewest_hops, self._rests_on
        if rests_on < depth:  # it may yet change, with the guess of a question further out
            self._pending[question, hops] = _Pending(found, fewest, rests_on)
            self._lower_pending(first_pending, depth, rests_on)
        else:
            self._keep(question, hops, found, fewest)
            if rests_on == depth:
                self._settle(question, first_pending, fewest)
            rests_on, self._has_changed, self._has_waited = _NOWHERE, False, False
        # Back to the question that has asked this one.
        self._has_changed |= had_changed
        self._has_waited |= had_waited
        self._fewest_hops, self._rests_on = outer_fewest, outer_rests_on
        return self._used(found, fewest, rests_on)

    def _iterate(self, question: Hashable, answer: Callable[[], _T], found: _T, first: int) -> _T:
        """Answers the outermost question of a cycle again, until its guesses hold."""
        depth, was_last_word = self._rests_on, self._is_last_word
        for _ in range(_MAX_ROUNDS):
            if self._rests_on < depth or not (self._has_changed or self._has_waited):
                break
            if self.is_spent():
                self.cut_short()
                break
            # With the guesses settled, what is still empty will stay so.
            self._is_last_word |= not self._has_changed
            self._has_changed = self._has_waited = False
            while len(self._pending) > first:
                self._pending.popitem()
            found = answer()
            self._improve_guess(question, found)
        else:
            self.cut_short()
        self._is_last_word = was_last_word
        return found

    def _improve_guess(self, question: Hashable, found: object) -> None:
        if question in self._guesses and not _is_same(self._guesses[question], found):
            self._guesses[question] = found
            self._has_changed = True

    def _lower_pending(self, first: int, depth: int, rests_on: int) -> None:
        """Makes what rested on a question that has just ended rest on what that one does."""
        for key in islice(reversed(self._pending), len(self._pending) - first):
            if self._pending[key].rests_on >= depth:
                self._pending[key] = self._pending[key]._replace(rests_on=rests_on)

    def _settle(self, question: Hashable, first: int, fewest_hops: int) -> None:
        """Keeps the other answers of a cycle. Each has taken as much as the whole cycle has."""
        self._guesses.pop(question, None)
        while len(self._pending) > first:
            (member, hops), pending = self._pending.popitem()
            self._guesses.pop(member, None)
            self._keep(member, hops, pending.answer, min(fewest_hops, hops))

    def _keep(self, question: Hashable, hops: int, found: object, fewest_hops: int) -> None:
        if fewest_hops >= 0:
            self._whole[question] = found, hops - fewest_hops
        elif fewest_hops == _OUT_OF_HOPS:
            self._by_hops[question, hops] = found
        else:
            self._by_budget[question, hops] = found


def _is_same(guess: object, found: object) -> bool:
    if isinstance(guess, tuple | list) and isinstance(found, tuple | list):
        return set(guess) == set(found)
    return guess == found
