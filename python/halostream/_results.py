"""Scores, runs and fits. Astropy is imported only for their tables, so workers and samplers start without it."""
import html
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Mapping

from . import _display, _masses, _plots
from ._handles import Answer, Column
from ._library import Floats
from ._points import Parameters

if TYPE_CHECKING:
    from astropy.coordinates import SkyCoord
    from astropy.table import QTable
    from matplotlib.figure import Figure

TOTAL = "search_likelihood"
STREAM_TAGS = "stream_integral", "stream_only_likelihood"
ICRS_COLUMNS = "ra", "dec", "distance", "pm_ra_cosdec", "pm_dec", "radial_velocity"


def _table(columns: Mapping[str, Column], **meta: Any) -> "QTable":
    from astropy.table import QTable
    return QTable({name: column.values for name, column in columns.items()},
                  units={name: column.unit for name, column in columns.items() if column.unit}, meta=meta)


@dataclass(frozen=True)
class Score:
    """`total` is the program's search_likelihood, and `components` has its other tags. Higher is better."""
    total: float
    components: dict[str, Any]

    def __float__(self) -> float:
        return self.total

    def _repr_html_(self) -> str:
        return _display.table(("", "score"), [("total", self.total), *self.components.items()])


def score_of(answer: Answer) -> Score:
    tags = {name.removeprefix(TOTAL + "_"): column.values.tolist() if name in STREAM_TAGS else column.values.item()
            for name, column in answer.tables["tags"].items()}
    return Score(tags.pop(TOTAL), tags)


class Run:
    """The end of a simulation. `score` is None if the model has no data."""

    def __init__(self, answer: Answer, seed: int) -> None:
        self._tables = answer.tables
        self.seed = seed
        self.score = score_of(answer) if TOTAL in answer.tables["tags"] else None

    @cached_property
    def bodies(self) -> "QTable":
        """The columns of the program's -o FILE.ecsv, with `mass` in solMass. `ignore` is 1 for dark matter."""
        masses, note = _masses.to_solar(*self._tables["bodies"]["mass"])
        columns = {**self._tables["bodies"], "mass": Column(masses, _masses.SOLAR)}
        return _table(columns, simple_output=0, seed=self.seed, **note)  # by the first key, it reads back as bodies

    @cached_property
    def histogram(self) -> "QTable | None":
        """The columns and keys of the program's -z FILE.ecsv; None if the workunit makes no histogram."""
        keys = {name: values.item() if len(values) == 1 else values.tolist()
                for name, (values, _) in self._tables["histogram_keys"].items()}
        return _table(self._tables["histogram"], **keys) if self._tables["histogram"] else None

    def skycoord(self) -> "SkyCoord":
        """Each row of `bodies` in ICRS, with its distance and its velocity."""
        from astropy.coordinates import SkyCoord
        return SkyCoord(frame="icrs", **{name: self.bodies[name] for name in ICRS_COLUMNS})

    def plot(self) -> "Figure":
        """The bodies on the sky and in the Galaxy, and their histogram."""
        return _plots.run(self._tables["bodies"], self._tables["histogram"])

    def __repr__(self) -> str:
        score = f", score {self.score.total!r}" if self.score else ""
        return f"<halostream.Run of {len(self._tables['bodies']['id'].values)} bodies, seed {self.seed}{score}>"

    def _repr_html_(self) -> str:
        score = self.score._repr_html_() if self.score else ""
        return f"<p>{html.escape(repr(self)[1:-1])}</p>{score}{self.bodies[:5]._repr_html_()}"


class Fit:
    """What a search found. Numbers are in the parameters' own units.

    `values` has every parameter, so it is a point for the model. `varied` names those that were fitted, in the order
    of `covariance`; that is None, and `errors` is empty, if the method gave none. `statistics` has the program's other
    tags, such as chi_squared.
    """

    def __init__(self, answer: Answer, parameters: Parameters) -> None:
        self._tables, self._text = answer.tables, answer.text.strip("\n")
        tags = {name.removeprefix("fit_"): column.values for name, column in answer.tables["tags"].items()}
        names = [parameter.name for parameter in parameters]
        indices = answer.tables["varied"]["index"].values.tolist()
        values = tags.pop("parameters").tolist() if "parameters" in tags else [own.value for own in parameters]
        errors, covariance = tags.pop("errors", None), tags.pop("covariance", None)

        self.values: dict[str, float] = dict(zip(names, values))
        self.varied: list[str] = [names[index] for index in indices]
        self.errors: dict[str, float] = {} if errors is None else {names[i]: float(errors[i]) for i in indices}
        self.covariance: Floats | None = None if covariance is None else covariance.reshape(len(indices), -1)
        self.statistics: dict[str, float] = {name: value.item() for name, value in tags.items()}

    @cached_property
    def samples(self) -> "QTable | None":
        """Draws from a posterior; None for the other methods."""
        return _table(self._tables["samples"]) if self._tables["samples"] else None

    @cached_property
    def evaluations(self) -> "QTable":
        """Every point that was scored, as in the program's --fit-log."""
        return _table(self._tables["evaluations"])

    def plot(self) -> "Figure":
        """A corner plot of a posterior, or else the score of each evaluation."""
        samples = self._tables["samples"]
        return _plots.corner(samples) if samples else _plots.scores(self._tables["evaluations"])

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text)}</pre>"
