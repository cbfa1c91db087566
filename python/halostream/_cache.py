"""What a worker keeps between tasks."""
import os
import threading
from typing import Generic, TypeVar

SIZE = 4

Value = TypeVar("Value")


class Cache(threading.local, Generic[Value]):
    """The last few values that this thread of this process has used."""

    def __init__(self) -> None:
        self._values: dict[tuple[int, str], Value] = {}

    def get(self, key: str) -> Value | None:
        place = os.getpid(), key
        return self.put(key, self._values.pop(place)) if place in self._values else None

    def put(self, key: str, value: Value) -> Value:
        self._values[os.getpid(), key] = value
        if len(self._values) > SIZE:
            del self._values[next(iter(self._values))]
        return value
