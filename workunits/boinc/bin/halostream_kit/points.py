"""A table of points: CSV, ECSV or columns between blanks, with a header or else every parameter in order."""
from __future__ import annotations

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

from . import parameters
from .command import Refusal, warn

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


def is_label(kind: str, word: str) -> bool:
    return word.lower() == "seed" or parameters.index_of(kind, word) is not None


def check_comments(path: Path, kind: str, lines: list[str], has_header: bool) -> None:
    """Nothing is converted or read from a comment, so one that could change the numbers' meaning is an error."""
    comments = "\n".join(comment for line in lines for comment in COMMENT.findall(line))
    for entry in re.split(r"(?m)^ - ", comments):  # ECSV's list of columns
        name, unit = (re.search(rf"""\b{key}: *["']?([^,"'}}\n]*)""", entry) for key in ("name", "unit"))
        index = parameters.index_of(kind, name[1]) if name else None
        if unit and unit[1] and index is not None:
            column = parameters.name_of(kind, index)
            if unit[1] != (expected := parameters.unit_of(column)):
                raise Refusal(f"{path}: found {column} in {unit[1]}, expected {expected or 'no unit'}")
    if not has_header and any(is_label(kind, word) for word in re.findall(r"\w+", comments)):
        raise Refusal(f"{path}: a comment may be the header; reword it, or remove its #")


def place_columns(path: Path, kind: str, header: Row) -> dict[str, int]:
    """The position of the seed and of each parameter that has a column, by its usual name."""
    places: dict[str, int] = {}
    for position, label in enumerate(header.fields):
        index = parameters.index_of(kind, label)
        name = label.lower() if index is None else parameters.name_of(kind, index)
        if name in places:
            raise Refusal(f"{path}:{header.line}: found two columns named {name}")
        if is_label(kind, label):
            places[name] = position
        elif any(is_label(kind, word) for word in re.findall(r"\w+", label)) or label[:1] in ("[", "("):
            raise Refusal(f"{path}:{header.line}: found the column '{label}', expected a bare name without a unit")
        elif not PASSED_OVER.fullmatch(name):
            warn(f"{path}: the column '{label}' is no search parameter, and is passed over")
    if not places:
        raise Refusal(f"{path}:{header.line}: found '{' '.join(header.fields)}', expected a row of numbers, or a "
                      f"header that names seed or a parameter, such as {parameters.name_of(kind, 0)}")
    return places


def cell(path: Path, row: Row, position: int, name: str) -> str:
    word = row.fields[position]
    if not NUMBER.fullmatch(word) or not math.isfinite(float(word)):
        raise Refusal(f"{path}:{row.line}: found '{word}', expected a finite number for {name}")
    if name != "seed":
        return word
    if not float(word).is_integer() or abs(float(word)) > 2**53:
        raise Refusal(f"{path}:{row.line}: found {word} as the seed, expected a whole number of at most 15 digits")
    return str(int(float(word)))  # the programs would read 010 as octal


def read_points(path: Path, kind: str, given: list[str]) -> list[Point]:
    """A parameter without a column keeps its value in `given`."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not plain UTF-8 text: save it as such, uncompressed") from None
    rows = read_rows(path, lines)
    has_header = bool(rows) and not all(map(NUMBER.fullmatch, rows[0].fields))
    if len(rows) <= has_header:
        raise Refusal(f"{path}: found no rows of numbers")
    check_comments(path, kind, lines, has_header)
    first, width = rows[0], len(rows[0].fields)
    if has_header:
        places = place_columns(path, kind, rows.pop(0))
    elif given and len(given) != width:
        raise Refusal(f"{path}:{first.line}: found {width} columns, expected {len(given)}; a header can name them")
    elif first.fields == [str(number) for number in range(width)]:
        raise Refusal(f"{path}:{first.line}: this may be a point or the columns' numbers; give the table a header")
    else:
        places = {parameters.name_of(kind, index): index for index in range(width)}

    count = max([len(given), *(index + 1 for name in places if (index := parameters.index_of(kind, name)) is not None)])
    names = [parameters.name_of(kind, index) for index in range(count)]
    if missing := [name for name in names[len(given):] if name not in places]:
        raise Refusal(f"{path}: found no column {missing[0]}, and the command line has no value for it")
    points = []
    for row in rows:
        if len(row.fields) != width:
            raise Refusal(f"{path}:{row.line}: found {len(row.fields)} columns, expected {width}")
        own = {name: cell(path, row, position, name) for name, position in places.items()}
        points.append(Point(row.line, [own.get(name) or given[i] for i, name in enumerate(names)], own.get("seed")))
    return points
