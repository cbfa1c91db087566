"""The server's own copy of a program: what it makes of a command line, and its estimate of a run."""
from __future__ import annotations

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from . import parameters
from .command import Refusal, warn
from .files import PROJECT
from .parameters import Parameter


class Arguments(NamedTuple):
    flags: list[str]
    parameters: list[str]
    names: set[str]  # the long name of each flag among them


class Estimate(NamedTuple):
    figures: dict[str, float]
    parameters: list[Parameter]  # as the run will have them, after defaults and --set


class Program:
    def __init__(self, kind: str) -> None:
        self.path = PROJECT / "bin" / "halostream" / f"milkyway_{kind}"
        if not self.path.exists():
            raise Refusal(f"there is no {self.path}: use the project's own copy of this script, after deploying an "
                          "archive that runs on this machine")
        self.warnings: set[str] = set()
        # {spelling: (long name, number of arguments)}, from entries such as [-e|--seed N].
        self.flags = {"-np": ("--np", 1)}
        for letter, name, arguments in re.findall(r"\[(?:(-.)\|)?(--[^] ]+)([^]]*)]", self.run(["--usage"], PROJECT)):
            self.flags[letter or name] = self.flags[name] = name, len(arguments.split())

    def attempt(self, words: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.path, *words], cwd=folder, capture_output=True, text=True, errors="replace")

    def run(self, words: list[str], folder: Path) -> str:
        done = self.attempt(words, folder)
        remarks, _, error = f"\n{done.stderr}".partition("\nerror: ")
        for warning in re.findall(r"(?m)^warning: (.*)", remarks):
            if warning not in self.warnings:  # each row of a table would repeat it
                self.warnings.add(warning)
                warn(warning)
        if done.returncode:
            raise Refusal((error or remarks).strip() or f"{self.path.name} failed", max(done.returncode, 1))
        return done.stdout

    def estimate(self, words: list[str], folder: Path) -> Estimate:
        printed = self.run(["--estimate", *words], folder)
        figures = re.findall(r"(?m)^(steps|operations|\w+_bytes) ([\d.e+]+)$", printed)
        resolved = parameters.parse(printed)
        if len(dict(figures)) < 4 or resolved is None:
            raise Refusal("these flags ask for something other than a run, so a host would return no result")
        return Estimate({key: float(value) for key, value in figures}, resolved)

    def list_parameters(self, words: list[str], folder: Path) -> list[Parameter] | None:
        """N-body lists them even if it then fails, as it does for want of a value that a table will give."""
        return parameters.parse(self.attempt(["--estimate", *words], folder).stdout)

    def read_option(self, word: str) -> tuple[list[str], int]:
        """The long names of the flags in a word such as -te5, and how many more words they take."""
        spelling, equals, _ = word.partition("=")
        if spelling in self.flags:
            name, count = self.flags[spelling]
            return [name], max(count - bool(equals), 0)
        names = []
        for place, letter in enumerate(word[1:], 2):
            if f"-{letter}" not in self.flags:
                raise Refusal(f"{word} is not an option of halostream_submit or of {self.path.name}")
            name, count = self.flags[f"-{letter}"]
            names.append(name)
            if count:
                return names, count - (place < len(word))
        return names, 0

    def split(self, words: list[str]) -> Arguments:
        """Takes the parameters from among the flags, whether they are bare or follow `-np N -p`."""
        found, rest, announced = Arguments([], [], set()), list(words), ""
        while rest and re.match(r"-(?!\.?\d|-?$)", rest[0]):
            names, count = self.read_option(rest[0])
            if len(rest) <= count:
                raise Refusal(f"{rest[0]} needs a value")
            option, rest = rest[:count + 1], rest[count + 1:]
            found.names.update(names)
            if names == ["--np"]:
                announced = option[-1].rpartition("=")[2]
            elif names != ["--p"]:
                found.flags.extend(option if "--p" not in names else [option[0].replace("p", "", 1), *option[1:]])
            if "--p" in names and announced.isdecimal() and not found.parameters:
                rest = rest[rest[:1] == ["--"]:]
                found.parameters.extend(rest[:int(announced)])
                del rest[:int(announced)]
        found.parameters.extend(rest[rest[:1] == ["--"]:])
        if announced and announced != str(len(found.parameters)):
            raise Refusal(f"-np announces {announced} parameters, but {len(found.parameters)} follow")
        if misplaced := [word for word in found.parameters if word.partition("=")[0] in self.flags]:
            raise Refusal(f"found {misplaced[0]} among the parameters: put flags before them")
        return found
