"""The library's open models and searches, and the recipes that open them again in another process."""
import ctypes
import hashlib
import math
import os
import weakref
from ctypes import c_size_t, c_void_p
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np
from numpy.typing import NDArray

from ._calls import Line, Watcher
from ._inputs import Input
from ._library import Floats, HsArray, HsInput, HsParameter, HsSearchState, items, lib, text_of, word_list
from ._points import Parameter


@dataclass(frozen=True)
class Recipe:
    """All that makes a model, with its files' contents."""
    is_stripe: bool
    script: Input  # the workunit, or the stripe's parameter file
    data: Input | None
    body_files: tuple[Input, ...]
    options: tuple[str, ...]
    values: tuple[str, ...]  # the search parameters

    @property
    def inputs(self) -> list[Input]:
        return [self.script, *([self.data] if self.data else []), *self.body_files]

    @cached_property
    def key(self) -> str:
        files = [(name, hashlib.sha256(contents).digest()) for name, contents in self.inputs]
        return hashlib.sha256(repr((self.is_stripe, files, self.options, self.values)).encode()).hexdigest()


class Column(NamedTuple):
    values: NDArray[Any]
    unit: str


class Answer(NamedTuple):
    """A copy of an hs_result."""
    tables: dict[str, dict[str, Column]]
    text: str


def _column(array: HsArray) -> Column:
    values = np.empty(array.count)
    ctypes.memmove(values.ctypes.data, array.values, values.nbytes)
    return Column(values.astype(np.int64) if array.is_whole else values, text_of(array.unit))


def _answer(tables: Sequence[str], function: Callable[..., None], *arguments: object) -> Answer:
    result = c_void_p()
    function(*arguments, result)
    try:
        return Answer({table: {text_of(array.name): _column(array)
                               for array in items(lib.hs_get_array, HsArray, result, table.encode())}
                       for table in tables}, text_of(lib.hs_result_text(result)))
    finally:
        lib.hs_result_free(result)


def _input(source: Input) -> HsInput:
    """It points into `source`."""
    return HsInput(os.fsencode(source.name), ctypes.cast(ctypes.c_char_p(source.contents), c_void_p),
                   len(source.contents))


def _parameter(given: HsParameter) -> Parameter:
    low, high = (given.min, given.max) if given.min != given.max else (None, None)
    return Parameter(text_of(given.name), text_of(given.unit), None if math.isnan(given.value) else given.value, low,
                     high, bool(given.is_log))


def _release(close: Callable[[c_void_p], None], pointer: c_void_p, process: int, needed: object) -> None:
    """`needed` lives until now. After a fork the handle's threads are gone, and closing would wait for them."""
    if os.getpid() == process:
        close(pointer)


def _pointer_of(owner: object, close: Callable[[c_void_p], None], needed: object) -> c_void_p:
    pointer = c_void_p()
    weakref.finalize(owner, _release, close, pointer, os.getpid(), needed).atexit = False
    return pointer


class ModelHandle:
    def __init__(self, recipe: Recipe, watcher: Watcher = Watcher()) -> None:
        self.recipe = recipe
        self.process = os.getpid()
        self.line = Line()
        self.pointer = _pointer_of(self, lib.hs_close, self.line)
        self.line.call(self._open, watcher)
        self.parameters = tuple(map(_parameter, items(lib.hs_get_parameter, HsParameter, self.pointer)))
        self.log_likelihood_scale: float = lib.hs_log_likelihood_scale(self.pointer)

    def _open(self) -> None:
        recipe = self.recipe
        script, data = _input(recipe.script), _input(recipe.data) if recipe.data else None
        words = word_list(recipe.options + recipe.values)
        if recipe.is_stripe:
            lib.hs_open_stripe(self.pointer, script, data, words, self.line.callbacks)
        else:
            files = (HsInput * len(recipe.body_files))(*map(_input, recipe.body_files))
            lib.hs_open_nbody(self.pointer, script, data, files, len(files), words, self.line.callbacks)

    def portable_recipe(self) -> Recipe:
        """With the body files that the workunit has read from disk."""
        def read() -> Recipe:
            given = {file.name for file in self.recipe.body_files}
            more = tuple(Input(os.fsdecode(file.name), ctypes.string_at(file.bytes, file.size))
                         for file in items(lib.hs_get_body_file, HsInput, self.pointer)
                         if os.fsdecode(file.name) not in given)
            if more:
                self.recipe = replace(self.recipe, body_files=self.recipe.body_files + more)
            return self.recipe
        return self.recipe if self.recipe.is_stripe else self.line.call(read)

    def score(self, point: Floats, seed: int, watcher: Watcher) -> Answer:
        return self.line.call(lambda: _answer(["tags"], lib.hs_score, self.pointer, point, len(point), seed), watcher)

    def run(self, point: Floats, seed: int, watcher: Watcher) -> Answer:
        tables = "tags", "bodies", "histogram", "histogram_keys"
        return self.line.call(lambda: _answer(tables, lib.hs_run, self.pointer, point, len(point), seed), watcher)

    def score_many(self, points: Floats, seeds: NDArray[np.uint32], watcher: Watcher) -> Floats:
        rows, width = points.shape
        scores = np.empty(rows)
        self.line.call(partial(lib.hs_score_many, self.pointer, points, width, rows, seeds, scores), watcher)
        return scores


class SearchHandle:
    def __init__(self, model: ModelHandle, options: Sequence[str], seed: int, saved: bytes | None,
                 watcher: Watcher) -> None:
        self.model = model
        self._call = model.line.call
        self._watcher = watcher
        self._pointer = _pointer_of(self, lib.hs_search_close, model)
        self._call(partial(lib.hs_search_open, self._pointer, model.pointer, word_list(options), seed, saved,
                           len(saved or b"")), watcher)
        self.state = self._call(self._read_state, watcher)

    def _read_state(self) -> HsSearchState:
        state = HsSearchState()
        lib.hs_get_search_state(self._pointer, state)
        return state

    def _change(self, function: Callable[..., None], *arguments: object, watcher: Watcher | None = None) -> None:
        def work() -> HsSearchState:
            function(self._pointer, *arguments)
            return self._read_state()
        self.state = self._call(work, watcher or self._watcher)

    def close(self) -> None:
        """Now, and not when it is collected, which could be while another thread uses the model."""
        def work() -> None:
            lib.hs_search_close(self._pointer)
            self._pointer.value = None
        self._call(work)

    def run(self, seconds: float) -> None:
        self._change(lib.hs_search_run, seconds)

    def ask(self, most: int) -> list[tuple[list[float], int]]:
        """Points with their seeds; none once the search is done."""
        points, seeds, count = np.empty((most, self.state.point_size)), np.empty(most, np.uint32), c_size_t()
        self._change(lib.hs_search_ask, most, points, seeds, count)
        return list(zip(points[:count.value].tolist(), seeds[:count.value].tolist()))

    def tell(self, index: int, answer: Sequence[float]) -> None:
        self._change(lib.hs_search_tell, index, np.array(answer, float).reshape(self.state.answer_size))

    def evaluate(self, point: Sequence[float], seed: int, watcher: Watcher) -> list[float]:
        answer = np.empty(self.state.answer_size)
        self._change(lib.hs_search_evaluate, np.array(point, float).reshape(self.state.point_size), seed, answer,
                     watcher=watcher)
        return list(answer.tolist())

    def save(self) -> bytes:
        def work() -> bytes:
            start, size = c_void_p(), c_size_t()
            lib.hs_search_save(self._pointer, start, size)
            return ctypes.string_at(start, size.value)
        return self._call(work)

    def result(self) -> Answer:
        tables = "tags", "varied", "evaluations", "samples"
        return self._call(lambda: _answer(tables, lib.hs_search_result, self._pointer), self._watcher)
