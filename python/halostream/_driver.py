"""Has an executor evaluate what a search asks. Which worker does what, and when, is the executor's business."""
import itertools
import queue
import uuid
from collections import Counter
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from typing import Callable

from . import _worker
from ._calls import WAIT_SECONDS, Message, announce
from ._durations import Durations
from ._errors import WorkerError
from ._handles import SearchHandle
from ._worker import Reply, Signature, Task

# Each of the first tasks carries the model, so fewer are out at once for a large one. Later, a new worker asks for it.
MOST_BYTES_OUT = 1 << 30
FEWEST_TASKS_OUT, MOST_TASKS_OUT = 64, 4096


class Driver:
    def __init__(self, search: SearchHandle, options: tuple[str, ...], executor: Executor, retries: int) -> None:
        self._search, self._executor, self._retries = search, executor, retries
        self._setup = search.model.portable_recipe(), options
        self._fit = uuid.uuid4().hex
        self._attempts = itertools.count()
        self._asked: list[tuple[list[float], int]] = []
        self._failures: Counter[int] = Counter()
        self._out: dict[Future[Reply], int] = {}  # each one's index among the asked
        self._finished: queue.SimpleQueue[Future[Reply]] = queue.SimpleQueue()
        self._durations = Durations()
        self._warned: set[str] = set()

    def run(self, tick: Callable[[], None]) -> None:
        """To the search's end. It calls `tick` after every answer, and often while it waits."""
        size = sum(len(file.contents) for file in self._setup[0].inputs)
        most = min(max(MOST_BYTES_OUT // size, FEWEST_TASKS_OUT), MOST_TASKS_OUT)
        try:
            while asked := self._search.ask(most):
                is_first, self._asked = not self._asked, asked
                self._failures.clear()
                for index in self._durations.longest_first([point for point, _ in asked]):
                    self._submit(index, with_setup=is_first)
                while self._out:
                    self._wait()
                    tick()
        finally:
            _worker.abandoned.append(self._fit)
            for future in self._out:
                future.cancel()

    def _submit(self, index: int, with_setup: bool) -> None:
        task = Task(self._fit, next(self._attempts), Signature.of(self._search.state),
                    self._setup if with_setup else None, *self._asked[index])
        try:
            future = self._executor.submit(_worker.evaluate, task)
        except BrokenExecutor as error:
            raise WorkerError(f"the executor takes no more tasks: {error}") from error
        self._out[future] = index
        future.add_done_callback(self._finished.put)

    def _wait(self) -> None:
        try:
            future = self._finished.get(timeout=WAIT_SECONDS)
        except queue.Empty:
            return
        index = self._out.pop(future)
        failure = CancelledError() if future.cancelled() else future.exception()
        if failure is None:
            self._take(index, future.result())
        else:
            self._retry(index, failure)

    def _take(self, index: int, reply: Reply) -> None:
        if reply.refusal:
            raise WorkerError(reply.refusal)
        if reply.answer is None:
            self._submit(index, with_setup=True)
            return
        self._search.tell(index, reply.answer)
        self._durations.add(self._asked[index][0], reply.seconds)
        for text in reply.warnings:
            self._warn(text)

    def _retry(self, index: int, failure: BaseException) -> None:
        cause = f"{type(failure).__name__}: {failure}"
        self._failures[index] += 1
        if self._failures[index] > self._retries:
            raise WorkerError(f"the task for the point {self._asked[index][0]} has failed with no retries left: "
                              f"{cause}") from failure
        self._submit(index, with_setup=True)
        self._warn(f"a task failed, and is submitted again: {cause}")

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            announce(Message(True, text))
