"""Searches, here or on an executor."""
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from typing import Any, Iterable, Mapping, Sequence

from . import _options
from ._calls import Watcher
from ._checkpoint import Checkpoint
from ._driver import Driver
from ._errors import InputError
from ._handles import ModelHandle, SearchHandle
from ._inputs import Path
from ._models import SILENT, Model
from ._points import length_of, number, seed_of
from ._progress import Bar
from ._results import Fit


def fit(model: Model, method: str | None = None, *, vary: Mapping[str, Any] | Iterable[str] | None = None,
        evaluations: int | None = None, scan: Mapping[str, Sequence[Any]] | None = None, ensemble: int | None = None,
        seed: int = 1, jobs: int | None = None, executor: Executor | None = None, retries: int = 3,
        checkpoint: Path | None = None, checkpoint_interval: float = 10) -> Fit:
    """Searches a model's parameters. However the work is shared, stopped or resumed, it ends on the program's bits.

    `method` is "local", "global" or "posterior"; or None, for only a scan or an ensemble. `vary` maps names to
    (MIN, MAX), or lists names that have ranges of their own. `scan` maps names to (MIN, MAX, STEPS). `evaluations`
    is the most to make, `ensemble` a number of seeds, and `jobs` how many evaluations this process makes at once.

    An `executor` makes the evaluations instead, and each failed task is submitted up to `retries` times more. With a
    `checkpoint` file, the same call goes on from where an earlier one stopped.
    """
    _check_arguments(model, executor, jobs, checkpoint_interval)
    handle = _with_parameters(model._handle(), vary)
    options = (*_options.flags({"fit": method, "fit_evaluations": evaluations, "ensemble": ensemble, "jobs": jobs}),
               *_options.ranges(vary, handle.parameters), *_options.scans(scan, handle.parameters))
    file = Checkpoint(checkpoint, checkpoint_interval)
    with Bar(method or "search", model._progress) as bar, \
            closing(_open(handle, options, seed_of(seed), file, Watcher(bar.show))) as search:
        file.write(search.save)  # so that a wrong path shows before the work
        try:
            if executor is None:
                _run_here(search, file)
            else:
                Driver(search, options, executor, retries).run(lambda: _tick(search, file, bar))
        finally:
            file.write(search.save)
        return Fit(search.result(), handle.parameters)


def _check_arguments(model: object, executor: object, jobs: int | None, checkpoint_interval: float) -> None:
    if not isinstance(model, Model):
        raise InputError(f"found {type(model).__name__} as the model, expected an NBody or a Stripe")
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(f"found {type(executor).__name__} as the executor, expected a concurrent.futures.Executor, "
                         "such as a ProcessPoolExecutor, an MPIPoolExecutor, or a Dask client's get_executor()")
    if executor is not None and jobs is not None:
        raise InputError("`jobs` is for evaluations in this process, and the executor makes them all")
    if not checkpoint_interval >= 0:
        raise InputError(f"found {checkpoint_interval} as checkpoint_interval, expected 0 or more seconds")


def _with_parameters(handle: ModelHandle, vary: object) -> ModelHandle:
    """A model that has none gets p1, p2 and so on in the middles of their ranges, if `vary` skips none of them."""
    if handle.parameters or not isinstance(vary, Mapping):
        return handle
    spans = [vary.get(f"p{index + 1}", ()) for index in range(len(vary))]
    if any(length_of(span) < 2 for span in spans):
        return handle
    middles = [(number(span[0], (), index) + number(span[1], (), index)) / 2 for index, span in enumerate(spans)]
    return ModelHandle(replace(handle.recipe, values=tuple(map(str, middles))), SILENT)


def _open(handle: ModelHandle, options: Sequence[str], seed: int, file: Checkpoint, watcher: Watcher) -> SearchHandle:
    saved = file.read()
    try:
        return SearchHandle(handle, options, seed, saved, watcher)
    except InputError as error:
        if saved is None:
            raise
        SearchHandle(handle, options, seed, None, SILENT).close()  # which fails if the file is not to blame
        raise InputError(f"{file.path}: {error}. A search resumes only with the arguments that began it, "
                         "`evaluations` included. To start afresh, name another checkpoint or delete this one"
                         ) from None


def _run_here(search: SearchHandle, file: Checkpoint) -> None:
    search.run(file.interval)
    while not search.state.is_done:
        file.write(search.save)
        search.run(file.interval)


def _tick(search: SearchHandle, file: Checkpoint, bar: Bar) -> None:
    bar.show(search.state.fraction)
    if file.is_due():
        file.write(search.save)
