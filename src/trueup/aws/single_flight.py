"""Call `SingleFlight.ask` from any thread, and AWS is asked each question only once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from trueup.aws.client import AwsError

T = TypeVar("T")


class SingleFlight:
    """Caches each key's result. An AwsError is cached too, and raised to every caller."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._answers: dict[Hashable, Any] = {}

    def ask(self, key: Hashable, read: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._answers:
                try:
                    self._answers[key] = read()
                except AwsError as error:
                    self._answers[key] = error
        answer: T | AwsError = self._answers[key]
        if isinstance(answer, AwsError):
            raise answer
        return answer
