"""Calls into the library that Ctrl-C can stop.

Python raises KeyboardInterrupt in whatever code its main thread runs next. Were that a ctypes callback, the exception
would be printed and lost. So the library works on a thread of its own, while the caller waits where it can be
interrupted, and passes on messages and progress.
"""
import inspect
import logging
import os
import threading
import warnings
from collections import deque
from concurrent.futures import Future
from typing import Callable, NamedTuple, TypeVar

from ._errors import HalostreamWarning
from ._library import HsCallbacks, MessageCallback, ProgressCallback, text_of

WAIT_SECONDS = 0.05
PACKAGE = os.path.dirname(__file__) + os.sep

Value = TypeVar("Value")


class Message(NamedTuple):
    is_warning: bool
    text: str


def announce(message: Message) -> None:
    """A warning is laid at the user's line, so that filters and tracebacks name it."""
    if not message.is_warning:
        logging.getLogger("halostream").info("%s", message.text)
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_code.co_filename.startswith(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message.text, HalostreamWarning, stacklevel=level)


class Watcher(NamedTuple):
    """What the waiting thread does meanwhile. An exception from either cancels the call."""
    progress: Callable[[float], object] = lambda fraction: None
    message: Callable[[Message], object] = announce


class _Call:
    def __init__(self) -> None:
        self.messages: deque[Message] = deque()
        self.fraction = 0.0
        self.is_cancelled = False

    def pass_on_messages(self, watcher: Watcher) -> None:
        while self.messages:
            watcher.message(self.messages.popleft())


class Line:
    """One model's callbacks, and the lock that lets one thread at a time use the model and its searches."""

    def __init__(self) -> None:
        # The callbacks must not refer to the line: the cycle would keep a dropped model's memory.
        current = self._current = [_Call()]

        def take_message(_: int, is_warning: int, text: bytes) -> None:
            current[0].messages.append(Message(bool(is_warning), text_of(text)))

        def take_progress(_: int, fraction: float) -> bool:
            current[0].fraction = fraction
            return current[0].is_cancelled

        self.callbacks = HsCallbacks(MessageCallback(take_message), ProgressCallback(take_progress), None)
        self._lock = threading.Lock()

    def call(self, work: Callable[[], Value], watcher: Watcher = Watcher()) -> Value:
        call = _Call()
        outcome: Future[Value] = Future()
        thread = threading.Thread(target=self._perform, args=(work, call, outcome), name="halostream")
        try:
            thread.start()
            thread.join(WAIT_SECONDS)
            while not outcome.done():
                call.pass_on_messages(watcher)
                watcher.progress(call.fraction)
                thread.join(WAIT_SECONDS)
        except BaseException:
            call.is_cancelled = True
            if outcome.running():  # not Thread.join, which an interrupted join can leave confused
                outcome.exception()
            raise
        call.pass_on_messages(watcher)
        return outcome.result()

    def _perform(self, work: Callable[[], Value], call: _Call, outcome: "Future[Value]") -> None:
        with self._lock:
            outcome.set_running_or_notify_cancel()
            self._current[0] = call
            try:
                if call.is_cancelled:
                    raise InterruptedError
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
