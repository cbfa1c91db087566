"""Gathers a batch's accepted results into an ECSV table, and lists the workunits that have none."""
from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Iterator, Union

from . import files, ledger
from .command import Parser, Refusal, warn, whole_number
from .ledger import Entry, Ledger
from .parameters import Parameter, sets_of
from .points import NUMBER

Row = dict[str, Union[str, int, float]]
STILL_OUT = 2
# The bits of a workunit's error mask, from the lowest.
ERRORS = ("it could not be sent", "too many hosts failed", "too many results disagreed", "too many copies were made",
          "it was cancelled", "no result was accepted")
LEADING = {"name": "string", "id": "int64", "set": "int64", "likelihood": "float64", "seed": "int64",
           "physics_revision": "int64"}


def column_for(parameter: Parameter, units: dict[str, str]) -> str:
    """Adds it to `units`. Where a batch's workunits give one name two units, the later gets a column of its own."""
    name = parameter.name
    if units.setdefault(name, parameter.unit) != parameter.unit:
        name += "_" + re.sub(r"\W+", "_", parameter.unit or "plain")
        units[name] = parameter.unit
    return name


def rows_of(entry: Entry, units: dict[str, str]) -> Iterator[Row]:
    """One for each set of a bundle. The tags of later sets end in their number."""
    unit, result = entry.workunit, json.loads(entry.result or "")
    scores = result["scores"]
    for index, parameters in enumerate(sets_of(unit.parameters)):
        row: Row = {"name": unit.name, "id": entry.id or 0, "physics_revision": result["physics_revision"]}
        if unit.kind == "separation":
            row["set"] = index
        if "seed" in result:
            row["seed"] = result["seed"]
        row.update({column_for(own, units): own.value for own in parameters})
        for tag, score in scores.items():
            stem = tag.rstrip("0123456789") if unit.kind == "separation" else tag
            if int(tag[len(stem):] or 0) != index:
                continue
            if isinstance(score, list) or stem.startswith("stream_"):
                values = score if isinstance(score, list) else [score]
                row.update({f"{stem}_{number}": float(value) for number, value in enumerate(values, 1)})
            else:
                row["likelihood" if stem == "search_likelihood" else stem] = float(score)
        yield row


def datatype_of(name: str, rows: list[Row]) -> str:
    """An N-body parameter may be any word."""
    words = [value for row in rows if isinstance(value := row.get(name), str)]
    return LEADING.get(name) or ("float64" if all(map(NUMBER.fullmatch, words)) else "string")


def table_of(rows: list[Row], units: dict[str, str], batch: int, kind: str) -> str:
    present = dict.fromkeys(name for row in rows or [{"name": "", "id": 0, "likelihood": 0}] for name in row)
    names = [name for name in LEADING if name in present] + sorted(
        (name for name in present if name not in LEADING), key=lambda name: name not in units)
    lines = ["%ECSV 1.0", "---", "datatype:"]
    for name in names:
        unit = f" unit: {json.dumps(units[name])}," if units.get(name) else ""
        lines.append(f'- {{name: "{name}",{unit} datatype: {datatype_of(name, rows)}}}')
    lines += ["meta: !!omap", f'- {{program: "milkyway_{kind}"}}', f"- {{batch: {batch}}}", "schema: astropy-2.0"]
    # No word has a blank or a quote, but a name could start with the comment mark.
    cells = [[f'"{row["name"]}"', *(str(row.get(name, '""')) for name in names[1:])] for row in rows]
    return "".join(f"# {line}\n" for line in lines) + "".join(" ".join(line) + "\n" for line in [names, *cells])


def state_of(entry: Entry) -> str:
    if entry.state == "failed":
        mask = entry.error_mask or 0
        reasons = [reason for bit, reason in enumerate(ERRORS) if mask >> bit & 1]
        return ": ".join([f"failed with error mask {mask}", *reasons])
    return "is still out" if entry.state == "out" else "is unconfirmed: its submission was interrupted, so repeat that"


def choose(record: Ledger, batch: int, kind: str | None) -> list[Entry]:
    entries = [entry for entry in record.batch(batch) if kind in (None, entry.workunit.kind)]
    if not entries:
        raise Refusal(f"batch {batch} has no {kind + ' ' if kind else ''}workunits; "
                      f"the batches are: {', '.join(map(str, record.batches())) or 'none'}")
    if len({entry.workunit.kind for entry in entries}) > 1:
        raise Refusal(f"batch {batch} has work for both programs: choose one with --program")
    return entries


def main(words: list[str]) -> int:
    parser = Parser("bin/halostream_collect BATCH TABLE.ecsv [--program nbody|separation]",
                    "Writes a batch's accepted results with their parameters, and lists the workunits that failed or "
                    f"are still out. The exit status is {STILL_OUT} while any is out.")
    parser.add_argument("batch", type=whole_number(0), metavar="BATCH", help="0 for work submitted without --batch")
    parser.add_argument("table", type=Path, metavar="TABLE.ecsv")
    parser.add_argument("--program", choices=("nbody", "separation"), help="for a batch that has both")
    given = parser.parse_args(words)
    if given.table.suffix != ".ecsv":
        parser.error(f"found '{given.table}', expected a name that ends in .ecsv")
    if not ledger.PATH.exists():
        raise Refusal(f"nothing has been submitted: there is no {ledger.PATH}")
    record = Ledger()
    entries = choose(record, given.batch, given.program)

    rows: list[Row] = []
    units: dict[str, str] = {}  # of the parameters' columns
    for entry in entries:
        try:
            rows += rows_of(entry, units) if entry.state == "accepted" else []
        except (ValueError, KeyError, TypeError) as error:
            raise Refusal(f"the result stored for {entry.workunit.name} is not a result file: {error}") from None
    files.replace(given.table, table_of(rows, units, given.batch, entries[0].workunit.kind).encode())

    for entry in entries:
        if entry.state != "accepted":
            print(entry.workunit.name, state_of(entry))
    accepted, failed = (sum(entry.state == state for entry in entries) for state in ("accepted", "failed"))
    out = len(entries) - accepted - failed
    print(f"Batch {given.batch}: {accepted} accepted, {failed} failed, {out} still out.")
    if out and (unknown := {path.stem for path in ledger.RESULTS.glob("*.json")} - set(map(str, record.ids()))):
        warn(f"{len(unknown)} of the files in results/, such as {min(unknown)}.json, belong to no recorded workunit")
    return STILL_OUT if out else 0
