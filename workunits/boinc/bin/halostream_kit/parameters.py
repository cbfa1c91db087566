"""Search parameters, as the programs' --estimate lists them."""
from __future__ import annotations

import re
from typing import NamedTuple

NO_VALUE = "none"


class Parameter(NamedTuple):
    name: str
    value: str
    unit: str


def parse(printed: str) -> list[Parameter] | None:
    """None if the program stopped before it knew them."""
    lists = re.findall(r"(?m)^parameters \d+\n((?:parameter .*\n)*)", printed)  # a workunit may print too
    return [Parameter(*words) for words in re.findall(r"parameter (\S+) (\S*) ?(.*)", lists[-1])] if lists else None


def folded(name: str) -> str:
    """Letter case and underscores do not count, as in the programs."""
    return name.lower().replace("_", "")


class Names:
    """Those of one set. A workunit that declares none takes any number of parameters, named p1, p2 and so on."""

    def __init__(self, known: list[Parameter]) -> None:
        self.known = known
        self.are_numbered = all(own.name == f"p{number}" for number, own in enumerate(known, 1))

    def __str__(self) -> str:
        return "p1, p2 and so on" if self.are_numbered else ", ".join(own.name for own in self.known)

    def at(self, index: int) -> Parameter:
        return self.known[index] if index < len(self.known) else Parameter(f"p{index + 1}", NO_VALUE, "")

    def index_of(self, label: str) -> int | None:
        if self.are_numbered:
            match = re.fullmatch(r"p([1-9]\d?)", folded(label))
            return int(match[1]) - 1 if match else None
        return next((index for index, own in enumerate(self.known) if folded(own.name) == folded(label)), None)


def sets_of(parameters: list[Parameter]) -> list[list[Parameter]]:
    """The names come round again in each set of a bundle."""
    width = len({own.name for own in parameters})
    return [parameters[start:start + width] for start in range(0, len(parameters), width)] if width else [[]]
