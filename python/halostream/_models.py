"""The two kinds of model."""
import html
import os
from dataclasses import replace
from typing import Any, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from . import _display, _options
from ._cache import Cache
from ._calls import Watcher
from ._errors import InputError
from ._handles import ModelHandle, Recipe
from ._inputs import Path, read_file, read_table
from ._library import Floats
from ._points import Parameter, is_one_point, many_points, named, number, one_point, seed_of, seeds_of
from ._progress import Bar
from ._results import Run, Score, score_of

Values = Sequence[float] | NDArray[Any]

# The original has given the warnings about its inputs.
SILENT = Watcher(message=lambda message: None)

# A pool pickles a model with every task, so its copies share a handle.
_copies: Cache[ModelHandle] = Cache()


class Model:
    """What NBody and Stripe share. A model does not change, and pickles with the contents of its files."""

    def __init__(self, recipe: Recipe, settings: Mapping[str, Any] | None, progress: bool | None) -> None:
        if settings:
            has_units = any(hasattr(value, "unit") for value in settings.values())
            declared = ModelHandle(recipe, SILENT).parameters if has_units else None
            recipe = replace(recipe, options=(*recipe.options, *_options.settings(settings, declared)))
        self._recipe = recipe
        self._progress = progress
        self._own: ModelHandle | None = ModelHandle(recipe)

    def _handle(self) -> ModelHandle:
        if self._own is None or self._own.process != os.getpid():
            key = self._recipe.key
            self._own = _copies.get(key) or _copies.put(key, ModelHandle(self._recipe, SILENT))
        return self._own

    def __getstate__(self) -> dict[str, Any]:
        is_open = self._own is not None and self._own.process == os.getpid()
        return {**vars(self), "_own": None, "_recipe": self._handle().portable_recipe() if is_open else self._recipe}

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The search parameters by name, in their order."""
        return {parameter.name: parameter for parameter in self._handle().parameters}

    def _score(self, point: Floats, seed: int) -> Score:
        with Bar("score", self._progress) as bar:
            return score_of(self._handle().score(point, seed, Watcher(bar.show)))

    def _score_many(self, points: Floats, seed: Any) -> Floats:
        with Bar("scores", self._progress) as bar:
            return self._handle().score_many(points, seeds_of(seed, len(points)), Watcher(bar.show))

    def __repr__(self) -> str:
        return f"<halostream.{type(self).__name__} of {' and '.join(file.name for file in self._recipe.inputs)}>"

    def _repr_html_(self) -> str:
        rows = [(own.name, own.value, own.unit, own.min, own.max) for own in self.parameters.values()]
        table = _display.table(("parameter", "value", "unit", "min", "max"), rows) if rows else ""
        return f"<p>{html.escape(repr(self)[1:-1])}</p>{table}"


def _value_words(values: Values | None) -> tuple[str, ...]:
    if hasattr(values, "keys"):
        raise InputError("`parameters` lists the values in their order; give named ones as set={...}")
    return tuple(str(number(value, (), index)) for index, value in enumerate(() if values is None else values))


class NBody(Model):
    """A Lua workunit, and perhaps the data to score it against.

    `data` is a histogram or a catalogue of stars: a path, a table or an array. `parameters` lists the search
    parameters' values, and `set` holds some by name. `body_files` stands in for the files that the workunit names.
    Other keywords are milkyway_nbody's flags, such as gravity="fast", quiet_start=True or nthreads=4.
    """

    def __init__(self, workunit: Path, data: Any = None, *, parameters: Values | None = None,
                 set: Mapping[str, Any] | None = None, body_files: Mapping[str, Any] | None = None,
                 progress: bool | None = None, **options: Any) -> None:
        files = tuple(read_table(source, name)._replace(name=name) for name, source in (body_files or {}).items())
        super().__init__(Recipe(False, read_file(workunit), None if data is None else read_table(data, "data"), files,
                                tuple(_options.flags(options)), _value_words(parameters)), set, progress)

    def score(self, point: Any = None, *, seed: int = 1) -> Score:
        """Simulates and scores a point: a list of the first parameters, or a dict. The others stay the model's."""
        return self._score(one_point(point, self._handle().parameters), seed_of(seed))

    def score_many(self, points: Any, *, names: Sequence[str] | None = None, seed: Any = 1) -> Floats:
        """The total scores of a table of points, or of rows whose columns are `names`; NaN where there is none.

        `seed` is one for all, or one for each. The runs share the cores.
        """
        return self._score_many(many_points(points, names, self._handle().parameters), seed)

    def run(self, point: Any = None, *, seed: int = 1) -> Run:
        """Like score, but it also gives the bodies and their histogram, and needs no data."""
        handle = self._handle()
        with Bar("run", self._progress) as bar:
            answer = handle.run(one_point(point, handle.parameters), seed_of(seed), Watcher(bar.show))
        return Run(answer, seed_of(seed))


class Stripe(Model):
    """A model of the halo and its streams, and the stars of one stripe.

    `stars` is a path, a table, or an array whose columns are l, b and r. `parameters` replaces all of the file's
    values, and `set` holds some by name. Other keywords are milkyway_separation's flags, such as modfit=True.
    """

    def __init__(self, parameter_file: Path, stars: Any, *, parameters: Values | None = None,
                 set: Mapping[str, Any] | None = None, progress: bool | None = None, **options: Any) -> None:
        super().__init__(Recipe(True, read_file(parameter_file), read_table(stars, "stars"), (),
                                tuple(_options.flags(options)), _value_words(parameters)), set, progress)

    def _whole(self, points: Floats) -> Floats:
        """A shorter list could mean the first parameters, or those that a sampler varies."""
        count = len(self._handle().parameters)
        if points.shape[-1] != count:
            raise InputError(f"found {points.shape[-1]} search parameters, expected all {count}, or their names")
        return points

    def score(self, point: Any = None) -> Score:
        """The mean log10 likelihood of a star, at a list of all the parameters or a dict of some."""
        return self._score(self._whole(one_point({} if point is None else point, self._handle().parameters)), 0)

    def log_likelihood(self, points: Any, names: Sequence[str] | None = None) -> Any:
        """The natural logarithm of the likelihood of all the stars; -inf where the parameters are no model.

        One point gives a float. A table of points, or rows, give an array. `names` says which parameters they are.
        """
        handle, is_one = self._handle(), is_one_point(points)
        rows = (one_point(named(points, names), handle.parameters)[np.newaxis] if is_one else
                many_points(points, names, handle.parameters))
        scores = self._score_many(self._whole(rows), 0)
        totals = np.where(np.isnan(scores), -np.inf, scores * handle.log_likelihood_scale)
        return float(totals[0]) if is_one else totals
