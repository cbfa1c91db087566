"""What an executor's workers run."""
import socket
import time
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from ._cache import Cache
from ._calls import Message, Watcher
from ._handles import ModelHandle, Recipe, SearchHandle
from ._library import VERSION, HsSearchState
from ._models import SILENT


class Signature(NamedTuple):
    """Two searches can share work if these agree."""
    revision: int
    identity: int

    @staticmethod
    def of(state: HsSearchState) -> "Signature":
        return Signature(state.revision, state.identity)


class Task(NamedTuple):
    fit: str  # tells one call of fit from any other
    attempt: int  # Dask would answer the same arguments from its memory
    signature: Signature
    setup: tuple[Recipe, tuple[str, ...]] | None  # the model and the search's options; sent at first, and on request
    point: list[float]
    seed: int


class Reply(NamedTuple):
    answer: list[float] | None = None  # None asks for the setup, or goes with a refusal
    warnings: tuple[str, ...] = ()
    seconds: float = 0
    refusal: str = ""


_searches: Cache[SearchHandle] = Cache()

# The fits that have ended or been interrupted in this process. Their tasks give up, so that a pool can shut down.
abandoned: deque[str] = deque(maxlen=1000)


def _set_up(recipe: Recipe, options: tuple[str, ...]) -> SearchHandle:
    """The executor has a worker for each core, unless the model was told otherwise."""
    if not any(word.startswith("--nthreads=") for word in recipe.options):
        recipe = replace(recipe, options=(*recipe.options, "--nthreads=1"))
    return SearchHandle(ModelHandle(recipe, SILENT), options, 0, None, SILENT)


def _refusal(own: Signature, wanted: Signature) -> str:
    difference = (f"has physics revision {own.revision}, and this search has {wanted.revision}"
                  if own.revision != wanted.revision else "makes another search from the same inputs")
    return (f"a worker on {socket.gethostname()}, with Halostream {VERSION}, {difference}. Their results must not be "
            "mixed: install the same release everywhere")


def _evaluate(task: Task) -> Reply:
    def check_wanted(_: float = 0) -> None:
        if task.fit in abandoned:
            raise InterruptedError("the fit was stopped")

    check_wanted()
    search = _searches.get(task.fit)
    if search is None:
        if task.setup is None:
            return Reply()
        search = _searches.put(task.fit, _set_up(*task.setup))
    if Signature.of(search.state) != task.signature:
        return Reply(refusal=_refusal(Signature.of(search.state), task.signature))
    messages: list[Message] = []
    start = time.perf_counter()
    answer = search.evaluate(task.point, task.seed, Watcher(check_wanted, messages.append))
    return Reply(answer, tuple(message.text for message in messages if message.is_warning), time.perf_counter() - start)


def evaluate(task: Task) -> Reply:
    try:
        return _evaluate(task)
    except KeyboardInterrupt:
        abandoned.append(task.fit)
        raise
