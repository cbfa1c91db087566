"""Submits one workunit, or one for each row of a table. All of them are checked before the first is made."""
from __future__ import annotations

import argparse
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from . import files, points
from .collect import LEADING
from .command import LARGEST, Parser, Refusal, warn, whole_number
from .inputs import RESULT, USUAL, Inputs
from .ledger import Ledger, Workunit
from .parameters import NO_VALUE, Names, Parameter, sets_of
from .points import NUMBER, Point
from .program import Arguments, Program

USAGE = """bin/halostream_submit nbody NAME WORKUNIT.lua [HISTOGRAM] --seed S [OPTION ...] [PARAMETER ...]
       bin/halostream_submit separation NAME PARAMETERS STARS [OPTION ...] [PARAMETER ...]"""
MOST_WORDS = 95  # a client has room for 100, with the program's name and those that it appends
LIBRARY_BYTES = 5e7  # the client copies them into the task's folder, where they count against its bound
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
PLAIN = re.compile(r"""[^\s"'<>&]+""")  # a word that survives the server's XML and the client's splitting


def duration(word: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d*)?)([smhd])", word)
    if match and 1 <= (seconds := round(float(match[1]) * SECONDS[match[2]])) <= LARGEST:
        return seconds
    raise argparse.ArgumentTypeError(f"found '{word}', expected a time with its unit, such as 90m, 36h or 7d")


def read_options(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Returns our own options, and the words that are the program's."""
    parser = Parser(USAGE, "Submits work, with bounds from the program's own --estimate. "
                           "Any other option is passed to the program.")
    parser.add_argument("--points", type=Path, metavar="TABLE", help="submit NAME_1, NAME_2 ... for the table's rows")
    parser.add_argument("--file", action="append", default=[], metavar="[NAME=]PATH",
                        help="one more input, which the workunit opens as NAME; give it once for each")
    parser.add_argument("--sticky", action="store_true", help="hosts keep the inputs for good, to save downloads")
    parser.add_argument("--batch", type=whole_number(0), default=0, metavar="N", help="for halostream_collect")
    parser.add_argument("--deadline", type=duration, metavar="TIME", help="for each host, such as 36h or 7d")
    parser.add_argument("--priority", type=whole_number(-LARGEST), metavar="N", help="higher is more urgent")
    parser.add_argument("--quorum", type=whole_number(1, 30), default=2, metavar="N",
                        help="the number of hosts that must agree (default 2)")
    options, rest = parser.parse_known_args(words)
    if len(rest) < 3 or rest[0] not in USUAL or any(word.startswith("-") for word in rest[:3]):
        parser.error("expected nbody or separation, a name, and the input files")
    count = 4 if rest[3:] and not rest[3].startswith("-") else 3
    options.kind, options.name, *options.usual = rest[:count]
    if options.kind == "separation" and count == 3:
        parser.error("separation needs its stars too")
    if not PLAIN.fullmatch(options.name) or "/" in options.name or len(options.name) > 200:
        parser.error(f"'{options.name}' cannot be part of a file's name, as a workunit's name must")
    return options, rest[count:]


def counted(values: list[str]) -> list[str]:
    """Bare ones would swallow the --nthreads that the client appends."""
    return ["-np", str(len(values)), "-p", *values] if values else []


def command_for(point: Point, kind: str, given: Arguments, inputs: Inputs) -> list[str]:
    if kind == "nbody" and point.seed is None and "--seed" not in given.names:
        raise Refusal("give --seed, or each host would pick its own")
    words = [*inputs.flags, "--result", RESULT, *given.flags]
    if point.seed is not None:
        words += ["--seed", point.seed]
    words += counted(point.values)
    if len(words) > MOST_WORDS:
        raise Refusal(f"a BOINC client cannot take {len(words)} words: bundle fewer sets")
    if odd := [word for word in words if not PLAIN.fullmatch(word)]:
        raise Refusal(f"'{odd[0]}' would not reach a host as it is: it is empty, or has a blank, quote, <, > or &")
    if local := [word for word in words if re.match(r"/(?!dev/)", word) and Path(word).is_file()]:
        raise Refusal(f"a host does not have {local[0]}: send it with --file, and use its bare name")
    return words


def bounds_for(estimate: dict[str, float], inputs: Inputs) -> list[str]:
    bounds = {"fpops_est": estimate["operations"], "fpops_bound": 1000 * estimate["operations"],
              "memory_bound": estimate["memory_bytes"],
              "disk_bound": 4 * estimate["disk_bytes"] + LIBRARY_BYTES + sum(
                  path.stat().st_size for path in inputs.staging.iterdir())}
    return [word for key, value in bounds.items() for word in (f"--rsc_{key}", f"{value:.4g}")]


def settings_for(options: argparse.Namespace, inputs: Inputs) -> list[str]:
    spare = 3 * max(options.quorum, 2)  # the server's defaults leave no room to resend a task that failed
    values = {"appname": f"milkyway_{options.kind}", "wu_template": inputs.template(options.sticky),
              "result_template": "templates/halostream_out", "min_quorum": options.quorum,
              "target_nresults": options.quorum, "max_error_results": spare, "max_success_results": spare,
              "max_total_results": 2 * spare, "batch": options.batch or None, "delay_bound": options.deadline,
              "priority": options.priority}
    return [word for key, value in values.items() if value is not None for word in (f"--{key}", str(value))]


def call(tool: str, *words: str) -> int:
    return subprocess.run([f"bin/{tool}", *words], cwd=files.PROJECT, stdin=subprocess.DEVNULL).returncode


def is_due(unit: Workunit, ledger: Ledger, resuming: bool) -> bool:
    entry = ledger.find(unit.name)
    if entry and (entry.workunit != unit or not resuming and entry.state != "unconfirmed"):
        other = " with other inputs, parameters or batch" if entry.workunit != unit else ""
        raise Refusal(f"{unit.name} has been submitted already{other}: choose another name")
    return not entry or entry.state == "unconfirmed"


def create(unit: Workunit, settings: list[str], ledger: Ledger) -> bool:
    """Says whether the server took it."""
    interrupted = ledger.find(unit.name) is not None
    if not interrupted:
        ledger.announce(unit)
    status = call("create_work", "--wu_name", unit.name, *settings, "--command_line", unit.command_line,
                  *unit.files.values())
    if status == 0:
        ledger.confirm(unit.name)
    elif interrupted:
        warn(f"create_work refused {unit.name}, which an interrupted call may have made: it stays unconfirmed")
    else:
        if status > 0:  # one that a signal ended may have done its work
            ledger.withdraw(unit.name)
        raise Refusal(f"create_work failed for {unit.name}. The same command goes on from there", max(status, 1))
    return status == 0


def read_points(path: Path, given: Arguments, program: Program, inputs: Inputs) -> list[Point]:
    """The program names the columns. A file that it cannot read without values is given the first row's."""
    table = points.read_table(path)
    words = [*inputs.flags, *given.flags, *counted(given.parameters)]
    known = program.list_parameters(words, inputs.task)
    if known is None and not given.parameters:
        known = program.list_parameters([*words, *counted(points.first_values(table))], inputs.task)
        known = known and [own._replace(value=NO_VALUE) for own in known]
    if known is None:
        with explained(inputs, ""):
            known = program.estimate(words, inputs.task).parameters
    if len(sets_of(known)) > 1:
        raise Refusal("--points goes with one set of parameters, and the command line has a bundle")
    return points.points_of(table, Names(known))


def check_resolved(point: Point, resolved: list[Parameter], is_row: bool) -> None:
    for own in resolved:
        if own.name in LEADING:
            raise Refusal(f"a collected table has its own column '{own.name}': give that parameter another name")
    for word, own in zip(point.values, resolved):
        if is_row and word != own.value and not (NUMBER.fullmatch(word) and float(word) == float(own.value)):
            raise Refusal(f"--set would replace this row's {own.name}: leave out that setting, or the column")


@contextmanager
def explained(inputs: Inputs, place: str) -> Iterator[None]:
    """The program's messages name the files as a host has them."""
    try:
        yield
    except Refusal as refusal:
        names = ", ".join(f"{path} as {logical}" for path, logical in zip(inputs.usual, inputs.staged))
        raise Refusal(f"{place}{refusal}\nA host gets {names}, and each --file.", refusal.status) from None


def plan(options: argparse.Namespace, words: list[str], inputs: Inputs) -> list[tuple[Workunit, list[str]]]:
    """Each workunit, with its bounds. The program sees only what a host will have, so a forgotten file shows here."""
    program = Program(options.kind)
    given = program.split(words)
    if "--result" in given.names:
        raise Refusal(f"leave out --result: a host returns {RESULT}")
    rows = read_points(options.points, given, program, inputs) if options.points else [Point(0, given.parameters, None)]
    planned = []
    for row, point in enumerate(rows, 1):
        command = command_for(point, options.kind, given, inputs)
        with explained(inputs, f"{options.points}:{point.line}: " if options.points else ""):
            figures, resolved = program.estimate(command, inputs.task)
        check_resolved(point, resolved, bool(options.points))
        unit = Workunit(f"{options.name}_{row}" if options.points else options.name, options.batch, options.kind,
                        resolved, " ".join(command), inputs.staged)
        planned.append((unit, bounds_for(figures, inputs)))
    return planned


def main(words: list[str]) -> int:
    options, words = read_options(words)
    with tempfile.TemporaryDirectory(prefix="halostream-") as scratch:
        inputs = Inputs(options.kind, options.usual, options.file, Path(scratch))
        planned = plan(options, words, inputs)
        with files.locked(files.PROJECT):
            ledger = Ledger()
            due = [(unit, bounds) for unit, bounds in planned if is_due(unit, ledger, bool(options.points))]
            for name in inputs.staged.values():
                if status := call("stage_file", "--copy", str(inputs.staging / name)):
                    raise Refusal(f"stage_file failed for {name}", max(status, 1))
            settings = settings_for(options, inputs)
            made = sum(create(unit, settings + bounds, ledger) for unit, bounds in due)
    earlier = f"; {len(planned) - len(due)} had been already" if len(due) < len(planned) else ""
    print(f"Submitted {made} workunit{'s' * (made != 1)} in batch {options.batch}{earlier}.")
    return int(made < len(due))
