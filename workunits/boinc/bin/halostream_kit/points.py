"""A table of points: CSV, ECSV or columns between blanks, with a header or else every parameter in order."""
from __future__ import annotations

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

from .command import Refusal
from .parameters import NO_VALUE, Names

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# A spreadsheet's #DIV/0!, #N/A or ##### is a cell: as a comment it would hide its row.
COMMENT = re.compile(r"(?:^|(?<= ))#(?![A-Z][A-Z/0]*[!?]|N/?[AV]\b|#+[,;\t])(.*)")
# What a fit's log and halostream_collect's table hold besides points, and the index of pandas and R.
PASSED_OVER = re.compile(r"|evaluation|stage|name|id|set|physics_revision|.*likelihood.*|.*_integral.*")


class Point(NamedTuple):
    line: int
    values: list[str]
    seed: str | None


class Row(NamedTuple):
    line: int
    fields: list[str]


class Table(NamedTuple):
    path: Path
    comments: str
    header: Row | None
    rows: list[Row]


def read_rows(path: Path, lines: list[str]) -> list[Row]:
    kept = [(number, COMMENT.sub("", line).strip(" ")) for number, line in enumerate(lines, 1)]
    kept = [(number, line) for number, line in kept if line.strip("\t,; ")]
    separator = next((mark for mark in ";,\t" if kept and mark in kept[0][1]), " ")
    rows = []
    for number, line in kept:
        try:
            line = line.replace("\t", " ").strip() if separator == " " else line
            fields, = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
        except csv.Error as error:
            raise Refusal(f"{path}:{number}: {error}") from None
        rows.append(Row(number, [field.strip() for field in fields]))
    return rows


def read_table(path: Path) -> Table:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not plain UTF-8 text: save it as such, uncompressed") from None
    rows = read_rows(path, lines)
    header = rows.pop(0) if rows and not all(map(NUMBER.fullmatch, rows[0].fields)) else None
    if not rows:
        raise Refusal(f"{path}: found no rows of numbers")
    return Table(path, "\n".join(comment for line in lines for comment in COMMENT.findall(line)), header, rows)


def first_values(table: Table) -> list[str]:
    """Those of the first row that may be parameters, in the table's order."""
    fields = table.rows[0].fields
    if not table.header:
        return fields
    return [word for label, word in zip(table.header.fields, fields)
            if label.lower() != "seed" and not PASSED_OVER.fullmatch(label.lower())]


def is_label(names: Names, word: str) -> bool:
    return word.lower() == "seed" or names.index_of(word) is not None


def check_comments(table: Table, names: Names) -> None:
    """Nothing is converted or read from a comment, so one that could change the numbers' meaning is an error."""
    for entry in re.split(r"(?m)^ - ", table.comments):  # ECSV's list of columns
        name, unit = (re.search(rf"""\b{key}: *["']?([^,"'}}\n]*)""", entry) for key in ("name", "unit"))
        index = names.index_of(name[1]) if name else None
        if unit and unit[1] and index is not None:
            own = names.at(index)
            if unit[1].replace(" ", "") != own.unit.replace(" ", ""):  # astropy respells km/s as km / s
                raise Refusal(f"{table.path}: found {own.name} in {unit[1]}, expected {own.unit or 'no unit'}")
    if not table.header and any(is_label(names, word) for word in re.findall(r"\w+", table.comments)):
        raise Refusal(f"{table.path}: a comment may be the header; reword it, or remove its #")


def place_by_header(path: Path, header: Row, names: Names) -> dict[str, int]:
    """The position of the seed and of each parameter that has a column, by the program's name for it."""
    places: dict[str, int] = {}
    unknown = []
    for position, label in enumerate(header.fields):
        index = names.index_of(label)
        name = label.lower() if index is None else names.at(index).name
        if name in places:
            raise Refusal(f"{path}:{header.line}: found two columns named {name}")
        if is_label(names, label):
            places[name] = position
        elif any(is_label(names, word) for word in re.findall(r"\w+", label)) or label[:1] in ("[", "("):
            raise Refusal(f"{path}:{header.line}: found the column '{label}', expected a bare name without a unit")
        elif not PASSED_OVER.fullmatch(name):
            unknown.append(label)
    if not places:
        raise Refusal(f"{path}:{header.line}: found '{' '.join(header.fields)}', expected a row of numbers, or a "
                      f"header that names seed or a parameter: {names}")
    if unknown:
        raise Refusal(f"{path}:{header.line}: found the column '{unknown[0]}', expected seed or a parameter: {names}")
    return places


def place_by_order(path: Path, first: Row, names: Names) -> dict[str, int]:
    width = len(first.fields)
    if names.known and len(names.known) != width:
        raise Refusal(f"{path}:{first.line}: found {width} columns, expected {len(names.known)}; "
                      "a header can name them")
    if first.fields == [str(number) for number in range(width)]:
        raise Refusal(f"{path}:{first.line}: this may be a point or the columns' numbers; give the table a header")
    return {names.at(index).name: index for index in range(width)}


def cell(path: Path, row: Row, position: int, name: str) -> str:
    word = row.fields[position]
    if not NUMBER.fullmatch(word) or not math.isfinite(float(word)):
        raise Refusal(f"{path}:{row.line}: found '{word}', expected a finite number for {name}")
    if name != "seed":
        return word
    if not float(word).is_integer() or abs(float(word)) > 2**53:
        raise Refusal(f"{path}:{row.line}: found {word} as the seed, expected a whole number of at most 15 digits")
    return str(int(float(word)))  # the programs would read 010 as octal


def points_of(table: Table, names: Names) -> list[Point]:
    """A parameter without a column keeps the value that the program gave it."""
    path, first = table.path, table.header or table.rows[0]
    check_comments(table, names)
    places = (place_by_header if table.header else place_by_order)(path, first, names)
    count = max([len(names.known), *(index + 1 for name in places if (index := names.index_of(name)) is not None)])
    parameters = [names.at(index) for index in range(count)]
    if missing := [own.name for own in parameters if own.value == NO_VALUE and own.name not in places]:
        raise Refusal(f"{path}: found no column {missing[0]}, and the command line has no value for it")
    points = []
    for row in table.rows:
        if len(row.fields) != len(first.fields):
            raise Refusal(f"{path}:{row.line}: found {len(row.fields)} columns, expected {len(first.fields)}")
        cells = {name: cell(path, row, position, name) for name, position in places.items()}
        points.append(Point(row.line, [cells.get(own.name, own.value) for own in parameters], cells.get("seed")))
    return points
