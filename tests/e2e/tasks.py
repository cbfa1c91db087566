"""One adjustable task of each program, for the tests of what both share."""
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from programs import NBODY, ROOT, SEPARATION, run

SAMPLES = ROOT / "tests" / "checkpoints"


@dataclass(frozen=True)
class Task:
    program: Path
    files: dict  # name: contents
    flags: tuple
    parameters: tuple

    @property
    def kind(self):
        return self.program.name.removeprefix("milkyway_")

    @property
    def checkpoint(self):
        return f"{self.kind}_checkpoint"

    def arguments(self, *flags):
        return [str(word) for word in (*self.flags, *flags, "-np", len(self.parameters), "-p", *self.parameters)]

    def place(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, contents in self.files.items():
            (folder / name).write_text(contents)
        return folder

    def run(self, folder, *flags, **options):
        return run(self.program, *self.arguments(*flags), cwd=folder, **options)

    def start(self, folder, *flags):
        return subprocess.Popen([self.program, *self.arguments(*flags)], cwd=folder, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def altered(self):
        """The same task with another last parameter."""
        return replace(self, parameters=(*self.parameters[:-1], self.parameters[-1] + 1))

    def edited(self, old, new, **files):
        """The same task with a change to its first file, and any more files."""
        name, text = next(iter(self.files.items()))
        assert old in text
        return replace(self, files={**self.files, name: text.replace(old, new, 1), **files})

    def with_body_file(self, name, contents=None):
        call = f'predefinedModels.manual_bodies{{ body_file = "{name}" }}'
        return self.edited("return predefined", f"return {call}, predefined", **({name: contents} if contents else {}))

    def fields(self, path):
        """A checkpoint's single values, as {name: number}."""
        listing = run(self.program, "--describe-checkpoint", path, cwd=path.parent).stdout
        return {name: float(value) for name, value in re.findall(r"^(.+?) *= (.*)", listing, re.M)}


def nbody_task(bodies=100, steps=40):
    """Two passes, with the best-likelihood window in the second half of each."""
    files = {"nbody_parameters.lua": (SAMPLES / "nbody" / "workunit.lua").read_text(),
             "histogram.txt": (SAMPLES / "nbody" / "data.hist").read_text()}
    return Task(NBODY, files, ("-f", "nbody_parameters.lua", "-h", "histogram.txt", "--seed", 1), (bodies, steps))


def separation_task(sets=4, mu_steps=80, quadrature="direct"):
    stripe = (SAMPLES / "separation" / "stripe.lua").read_text().replace("mu_steps = 80", f"mu_steps = {mu_steps}")
    files = {"astronomy_parameters.txt": stripe, "stars.txt": (SAMPLES / "separation" / "stars.txt").read_text()}
    parameters = [value for k in range(sets) for value in (0.998, 0.56, -1.4, 205 - k, 38, -1.5, -0.1, 4.5)]
    return Task(SEPARATION, files, ("-f", "--quadrature", quadrature), tuple(parameters))


BODY = "1 777 9 9 9 0 0 0 1\n"


def tag_lines(text):
    """The lines that hold a result, in order and with any repeats."""
    return [line for line in text.splitlines() if re.match(r"<(search_likelihood|background_|stream_|number_)", line)]


# These take many seconds, and the tests stop them.
ENDLESS = {"nbody": nbody_task(3000, 5000), "separation": separation_task(mu_steps=10**6)}
