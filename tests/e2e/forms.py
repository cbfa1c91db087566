"""The ways in which people and programs save the same data, as functions from a document to bytes."""
import gzip
import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

NUMBER = re.compile(r"(?<![\w.\[])-?\d+(\.\d+)?(e-?\d+)?(?![\w.\]])")


@dataclass(frozen=True)
class Document:
    """Lines of its own kind, then perhaps a table."""
    lines: list
    names: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    comment: str = "#"

    def text(self, separator=" "):
        return "".join(line + "\n" for line in self.lines + [separator.join(row) for row in self.rows])

    def with_header(self, spell=str):
        return replace(self, rows=[[spell(name) for name in self.names]] + self.rows)

    def shuffled(self):
        """Its columns backwards under a header, between two that mean nothing to the reader."""
        extras = [("label", "note")] + [('"row, the next"', "0")] * len(self.rows)
        rows = self.with_header().rows
        return replace(self, rows=[[first, *row[::-1], last] for (first, last), row in zip(extras, rows)])


def respelt(spell):
    return lambda document: NUMBER.sub(lambda match: spell(match[0]), document.text()).encode()


def with_exponent(letter):
    return respelt(lambda number: f"{Decimal(number):E}".replace("E", letter))


def between_lines(document, filler):
    return filler + document.text().replace("\n", "\n" + filler)


def from_spreadsheet(document, separator=";"):
    """Decimal commas, and every line padded to the width of the table."""
    lines = [line.replace(",", ";") for line in document.lines]
    padded = replace(document, lines=[line + separator * (len(document.names) - 1) for line in lines])
    return (padded.text(separator).replace(".", ",") + separator * 3 + "\n").replace("\n", "\r\n").encode("utf-8-sig")


ENCODINGS = {
    "crlf": lambda d: d.text().replace("\n", "\r\n").encode(),
    "cr": lambda d: d.text().replace("\n", "\r").encode(),
    "no final newline": lambda d: d.text().rstrip().encode(),
    "utf-8 with a mark": lambda d: d.text().encode("utf-8-sig"),
    "utf-16 with crlf": lambda d: d.text().replace("\n", "\r\n").encode("utf-16"),
    "utf-16be without a mark": lambda d: d.text().encode("utf-16-be"),
    "gzip": lambda d: gzip.compress(d.text().encode()),
    "gzip of utf-16": lambda d: gzip.compress(d.text().encode("utf-16")),
    "blank lines": lambda d: between_lines(d, " \t\n\n").encode(),
    "trailing blanks": lambda d: d.text().replace("\n", " \t\n").encode(),
}
COMMENTS = {
    "comments": lambda d: between_lines(d, f"{d.comment} 1 2 3, at 5° ± 1\n").encode(),
    "latin-1 comments": lambda d: between_lines(d, f"{d.comment} mesuré à 5°\n").encode("latin-1"),
}
SPELLINGS = {
    "title": lambda d: ("Survey of 2018, part 2\n\n" + d.text()).encode(),
    "upper case": lambda d: d.text().upper().encode(),
    "1E5": with_exponent("E"),
    "1D5": with_exponent("D"),
    "+1.": respelt(lambda number: "+" * (number[0] != "-") + number + "." * number.lstrip("-").isdigit()),
    "typographic minus": respelt(lambda number: number.replace("-", "\u2212")),
    "quoted numbers": respelt(lambda number: f'"{number}"'),
    "spreadsheet": from_spreadsheet,
}
LAYOUTS = {
    "tabs": lambda d: d.text("\t").encode(),
    "commas": lambda d: d.text(",").encode(),
    "commas and blanks": lambda d: d.text(", ").encode(),
    "semicolons": lambda d: d.text(";").encode(),
    "header": lambda d: d.with_header().text().encode(),
    "upper-case quoted header": lambda d: d.with_header(lambda name: f'"{name.upper()}"').text(",").encode(),
    "shuffled csv": lambda d: d.shuffled().text(",").encode(),
    "shuffled tsv": lambda d: d.shuffled().text("\t").encode(),
    "shuffled under a comment": lambda d: d.shuffled().text().replace("label", "# label").encode(),
    "shuffled spreadsheet": lambda d: from_spreadsheet(d.shuffled()),
}
