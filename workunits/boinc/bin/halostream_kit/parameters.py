"""The names and units of search parameters, as a fit's log has them."""
from __future__ import annotations

import re

HALO = ("f", "q")
STREAM = {"epsilon": "", "mu": "deg", "r": "kpc", "theta": "rad", "phi": "rad", "sigma": "kpc"}


def name_of(kind: str, index: int) -> str:
    if kind == "nbody":
        return f"p{index + 1}"
    stream, member = divmod(index - len(HALO), len(STREAM))
    return HALO[index] if stream < 0 else f"{list(STREAM)[member]}_{stream + 1}"


def index_of(kind: str, name: str) -> int | None:
    """Letter case and underscores do not count, as in the programs."""
    match = re.fullmatch(r"([a-z]+)([1-9]\d?)?", name.lower().replace("_", ""))
    word, number = (match[1], int(match[2] or 0)) if match else ("", 0)
    if kind == "nbody":
        return number - 1 if word == "p" and number else None
    if word in STREAM and number:
        return len(HALO) + len(STREAM) * (number - 1) + list(STREAM).index(word)
    return HALO.index(word) if word in HALO and not number else None


def unit_of(name: str) -> str:
    return STREAM.get(name.split("_")[0], "")
