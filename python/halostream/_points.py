"""Search parameters, and the ways in which a caller may give their values."""
import math
import operator
from dataclasses import dataclass
from typing import Any, Iterable, Iterator, Sequence, Sized

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._library import Floats


@dataclass(frozen=True)
class Parameter:
    """A search parameter. `unit` may be empty. `value` is None without a default, and so are `min` and `max` without a
    range. With `log`, a fit searches its logarithm.
    """
    name: str
    unit: str
    value: float | None
    min: float | None
    max: float | None
    log: bool


Parameters = Sequence[Parameter]


def index_of(name: object, parameters: Parameters) -> int:
    names = [parameter.name for parameter in parameters]
    if isinstance(name, str) and name in names:
        return names.index(name)
    if not names:
        raise InputError(f"found the name {name!r}, but the workunit declares no parameters. Give NBody their values "
                         "in order, and they are named p1, p2 and so on. For the example orphan.lua, add:\n"
                         "    parameters=[4, 1, 0.2, 0.2, 12, 0.2]")
    raise InputError(f"found {name!r}, expected the name of a search parameter: {', '.join(names)}")


def as_floats(values: Any) -> Floats:
    """NaN where they are masked, in NumPy's way or in astropy's."""
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        return np.where(values.mask, np.nan, np.asarray(values, float))
    return np.asarray(values, float)


def length_of(values: Any) -> int:
    """0 for what is not a list or an array."""
    is_list = isinstance(values, Sized) and not isinstance(values, str) and getattr(values, "ndim", 1) > 0
    return len(values) if is_list else 0


def numbers(values: Any, parameters: Parameters, index: int) -> Floats:
    """In the unit of the parameter with that index."""
    name, unit = (parameters[index].name, parameters[index].unit) if index < len(parameters) else (f"p{index + 1}", "")
    if getattr(values, "unit", None) is not None:
        if not values.unit.is_equivalent(unit):
            own = f"it is in {unit}" if unit else "it declares no unit to convert that to"
            raise InputError(f"found {name} in {values.unit}, but {own}")
        values = values.unit.to(unit, as_floats(values))
    try:
        found = as_floats(values)
    except (TypeError, ValueError):
        raise InputError(f"found {values!r}, expected a number for {name}") from None
    if not np.isfinite(found).all():
        raise InputError(f"found {found[~np.isfinite(found)][0]}, expected a finite number for {name}")
    return found


def number(value: Any, parameters: Parameters, index: int) -> float:
    if isinstance(value, (int, float)) and math.isfinite(value):  # NumPy's checks would slow a sampler
        return float(value)
    found = numbers(value, parameters, index)
    if found.ndim > 0:
        raise InputError(f"found {value!r} for parameter {index + 1}, expected one number")
    return float(found)


def _names_in(source: Any) -> list[Any] | None:
    """Of a dict, a table, a row or a structured array."""
    names = source.keys() if hasattr(source, "keys") else getattr(getattr(source, "dtype", None), "names", None)
    return None if names is None else list(names)


def _indices(names: Iterable[object], parameters: Parameters) -> list[int]:
    indices = [index_of(name, parameters) for name in names]
    if len(set(indices)) < len(indices):
        raise InputError("a search parameter is named twice")
    return indices


def one_point(point: Any, parameters: Parameters) -> Floats:
    """As the library takes it: NaN where the model's own value stays."""
    if point is None:
        return np.empty(0)
    names = _names_in(point)
    if names is None and (isinstance(point, (str, bytes, set)) or not np.iterable(point)):
        raise InputError(f"found {point!r}, expected a list of search parameters, or a dict")
    if names is None:
        return np.array([number(value, parameters, index) for index, value in enumerate(point)], float)
    values = np.full(len(parameters), np.nan)
    for name, index in zip(names, _indices(names, parameters)):
        values[index] = number(point[name], parameters, index)
    return values


def is_one_point(points: Any) -> bool:
    if isinstance(points, Iterator):
        raise InputError("found an iterator, expected a list of points")
    names = _names_in(points)
    if not names and not np.iterable(points):
        return True
    first = points[names[0]] if names else next(iter(points), ())
    return names == [] or (_names_in(first) is None and not np.iterable(first))


def many_points(points: Any, names: Sequence[str] | None, parameters: Parameters) -> Floats:
    """One row for each. They are a table, or rows whose columns are `names`, or anything that lists points."""
    own_names = _names_in(points)
    if own_names is not None and names is not None:
        raise InputError("the points have names of their own: leave out `names`")
    if is_one_point(points):
        raise InputError("found one point, expected one row for each of several")
    if own_names is not None:
        return _from_columns([points[name] for name in own_names], own_names, parameters)
    if names is None:
        rows = [one_point(point, parameters) for point in points]
        if len({len(row) for row in rows}) > 1:
            raise InputError("the points have different numbers of parameters")
        return np.array(rows) if rows else np.empty((0, len(parameters)))
    rows = [one_point(named(point, names), parameters) for point in points]
    return np.array(rows).reshape(len(rows), len(parameters))


def named(point: Any, names: Sequence[str] | None) -> Any:
    """The point as a dict, if there are names."""
    if names is None:
        return point
    if _names_in(point) is not None or not length_of(point) == len(names) == len(set(names)):
        raise InputError(f"found the point {point!r}, expected one number for each of {names!r}, which must differ")
    return dict(zip(names, point))


def _from_columns(columns: Sequence[Any], names: Sequence[object], parameters: Parameters) -> Floats:
    found = {index: numbers(column, parameters, index) for index, column in zip(_indices(names, parameters), columns)}
    rows = np.full((len(columns[0]), len(parameters)), np.nan)
    for index, column in found.items():
        if column.shape not in ((), (len(rows),)):
            raise InputError(f"found {column.shape} values of {parameters[index].name}, expected {len(rows)}")
        rows[:, index] = column
    return rows


def seed_of(seed: Any) -> int:
    """Modulo 2^32, as the programs take it."""
    try:
        return operator.index(seed) % 2**32
    except TypeError:
        raise InputError(f"found {seed!r}, expected a whole number as the seed") from None


def seeds_of(seeds: Any, count: int) -> NDArray[np.uint32]:
    found = [seed_of(seed) for seed in seeds] if np.iterable(seeds) else [seed_of(seeds)] * count
    if len(found) != count:
        raise InputError(f"found {len(found)} seeds for {count} points")
    return np.array(found, np.uint32)
