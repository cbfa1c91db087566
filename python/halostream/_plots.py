"""Figures, by matplotlib, which is an extra."""
from typing import Any, Mapping

import numpy as np

from ._handles import Column

Columns = Mapping[str, Column]

STARS, DARK = "C0", "0.75"
CONTOUR_SHARES = 0.865, 0.393  # of the samples: two deviations and one of a Gaussian in two dimensions


def _subplots(*shape: int, **options: Any) -> Any:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib, which this installs: pip install matplotlib") from error
    figure, axes = pyplot.subplots(*shape, layout="constrained", **options)
    if "inline" in pyplot.get_backend():  # a notebook shows each open figure, besides the one that is returned
        pyplot.close(figure)
    return figure, axes


def _label(columns: Columns, name: str) -> str:
    return f"{name} [{columns[name].unit}]" if columns[name].unit else name


def _scatter(axes: Any, bodies: Columns, x: str, y: str) -> None:
    is_dark = bodies["ignore"].values != 0
    for chosen, colour, label in (is_dark, DARK, "dark matter"), (~is_dark, STARS, "stars"):
        if chosen.any():
            axes.plot(bodies[x].values[chosen], bodies[y].values[chosen], ".", color=colour, markersize=2,
                      markeredgewidth=0, label=label, rasterized=True)
    axes.set(xlabel=_label(bodies, x), ylabel=_label(bodies, y))


def _counts(axes: Any, histogram: Columns) -> None:
    """Summed across the stream."""
    centres, column = np.unique(histogram["lambda"].values, return_inverse=True)
    axes.step(centres, np.bincount(column, histogram["fraction"].values), where="mid", color=STARS)
    axes.set(xlabel=_label(histogram, "lambda"), ylabel="share of the stars")


def run(bodies: Columns, histogram: Columns) -> Any:
    count = 3 if histogram else 2
    figure, (sky, galaxy, *rest) = _subplots(1, count, figsize=(4 * count, 3.6))
    _scatter(sky, bodies, "ra", "dec")
    sky.invert_xaxis()
    sky.legend(markerscale=4)
    _scatter(galaxy, bodies, "x", "z")
    galaxy.set_aspect("equal", adjustable="datalim")
    if histogram:
        _counts(rest[0], histogram)
    return figure


def _contours(axes: Any, x: Any, y: Any) -> None:
    counts, x_edges, y_edges = np.histogram2d(x, y, bins=16)
    ordered = np.sort(counts, axis=None)[::-1]
    levels = np.unique(ordered[np.searchsorted(np.cumsum(ordered), np.multiply(CONTOUR_SHARES, len(x)))])
    axes.plot(x, y, ".", color=DARK, markersize=1.5, markeredgewidth=0, rasterized=True, zorder=0)
    axes.contour((x_edges[1:] + x_edges[:-1]) / 2, (y_edges[1:] + y_edges[:-1]) / 2, counts.T, levels, colors=STARS)


def corner(samples: Columns) -> Any:
    names = list(samples)
    side = 1.5 + 1.8 * len(names)
    figure, grid = _subplots(len(names), len(names), figsize=(side, side), sharex="col", squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        x, y = samples[names[column]].values, samples[names[row]].values
        if column > row:
            axes.remove()
        elif column == row:
            axes.hist(x, bins=30, histtype="step", color=STARS)
            axes.set_yticks([])
        else:
            _contours(axes, x, y)
            axes.tick_params(labelleft=column == 0)
            axes.set_ylabel(_label(samples, names[row]) if column == 0 else "")
        if row == len(names) - 1:
            axes.set_xlabel(_label(samples, names[column]))
    return figure


def scores(evaluations: Columns) -> Any:
    figure, axes = _subplots()
    number, score = evaluations["evaluation"].values, evaluations["likelihood"].values
    axes.plot(number, score, ".", color=DARK, label="each")
    axes.step(number, np.fmax.accumulate(score), where="post", color=STARS, label="the best so far")
    axes.set(xlabel="evaluation", ylabel="score")
    axes.legend()
    return figure
