"""A run's masses in solar masses, and the way back to the library's own.

The library's unit is a multiple of the solar mass, which FITS cannot hold. Converting there and back may change the
last bit, and with it a whole run. So a table of bodies notes its few distinct masses as the library had them.
"""
from typing import Any

import numpy as np

from ._library import Floats

KEY = "masses"  # short enough for a FITS card
MOST_NOTED = 16
SOLAR = "solMass"


def _scale(unit: str) -> float:
    return float(unit.removesuffix(SOLAR))


def to_solar(masses: Floats, unit: str) -> tuple[Floats, dict[str, str]]:
    """With the metadata for `restore`. It is text, since FITS would round numbers."""
    distinct = np.unique(masses).tolist()
    note = {KEY: f"{' '.join(map(repr, distinct))} in {unit}"} if len(distinct) <= MOST_NOTED else {}
    return masses * _scale(unit), note


def restore(column: Any, note: object) -> tuple[list[float], str] | None:
    """The library's masses and their unit; None unless every mass is still one of those noted."""
    numbers, _, unit = str(note).partition(" in ")
    try:
        own = {float(word) * _scale(unit): float(word) for word in numbers.split()}
        return ([own[mass] for mass in column.tolist()], unit) if column.unit == SOLAR else None
    except (ValueError, KeyError):
        return None
