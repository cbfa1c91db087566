"""Keyword arguments, as the programs' flags. The library says which it takes."""
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from ._errors import InputError
from ._points import Parameters, index_of, length_of, number


def flags(options: Mapping[str, Any]) -> list[str]:
    """quiet_start=True is --quiet-start, and columns={"r": "dist"} is --columns r=dist."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            value = ",".join(f"{key}={item}" for key, item in value.items()) or None
        elif hasattr(value, "unit"):
            if name != "stream_mass" or not value.unit.is_equivalent("solMass"):
                raise InputError(f"found {name} in {value.unit}, expected a plain number")
            value = float(value.to_value("solMass"))
        if isinstance(value, (bool, np.bool_)):
            words += [flag] if value else []
        elif value is not None:
            words.append(f"{flag}={value}")
    return words


def settings(values: Mapping[str, Any], parameters: Parameters | None) -> list[str]:
    """--set. The parameters are needed only to convert units."""
    words = []
    for name, value in values.items():
        if not isinstance(name, str):
            raise InputError(f"found {name!r} in `set`, expected the name of a search parameter")
        if parameters is not None:
            value = number(value, parameters, index_of(name, parameters))
        words.append(f"--set={name}={float(value) if isinstance(value, np.floating) else value}")
    return words


def _axis(name: str, span: Any, parameters: Parameters, form: str) -> str:
    index = index_of(name, parameters)
    if span is None:
        return name
    if length_of(span) < 2:
        raise InputError(f"found {span!r} for {name}, expected {form}, and then perhaps 'log' or 'linear'")
    low, high, *rest = span
    return ":".join(map(str, [f"{name}={number(low, parameters, index)}", number(high, parameters, index), *rest]))


def ranges(vary: Mapping[str, Any] | Iterable[str] | None, parameters: Parameters) -> list[str]:
    if isinstance(vary, str):
        return [f"--vary={vary}"]
    spans = vary if isinstance(vary, Mapping) else dict.fromkeys(vary if vary is not None else ())
    if vary is not None and not spans:
        raise InputError("`vary` is empty: name a parameter, or leave it out to vary all that have a range")
    return [f"--vary={_axis(name, span, parameters, '(MIN, MAX)')}" for name, span in spans.items()]


def scans(scan: Mapping[str, Sequence[Any]] | None, parameters: Parameters) -> list[str]:
    return [f"--scan={_axis(name, span, parameters, '(MIN, MAX, STEPS)')}" for name, span in (scan or {}).items()]
