"""A note of all that was consulted in reading a state, to tell quickly whether it still holds."""

from collections.abc import Callable
from itertools import chain
from operator import call, is_
from typing import Any, TypeVar

T = TypeVar("T")


class Reading:
    def __init__(self) -> None:
        # The states read so far, by id. Holding each object keeps its id from being reused.
        self.seen: dict[int, tuple[Any, object]] = {}
        self.containers: list[Any] = []  # Lists, and live views of dictionaries.
        self._questions: list[Callable[[Any], object]] = []
        self._subjects: list[Any] = []
        self._answers: list[object] = []

    def ask(self, question: Callable[[Any], T], subject: Any) -> T:
        """Return `question(subject)`, and note it for `holds` to ask again.

        This is for values that are computed, or that change in place.
        """
        answer = question(subject)
        self._questions.append(question)
        self._subjects.append(subject)
        self._answers.append(answer)
        return answer

    def finish(self) -> None:
        self._lengths = list(map(len, self.containers))
        self._items = list(chain.from_iterable(self.containers))

    def holds(self) -> bool:
        """Whether each container has the very same items, and each question the same answer."""
        return (
            list(map(len, self.containers)) == self._lengths
            and all(map(is_, chain.from_iterable(self.containers), self._items))
            and list(map(call, self._questions, self._subjects)) == self._answers
        )
