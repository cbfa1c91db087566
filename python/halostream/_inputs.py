"""Files, tables and arrays, as the text that the library reads. So it alone knows the columns' names and units."""
import io
import os
import re
import zlib
from typing import Any, NamedTuple, Union

import numpy as np

from . import _masses
from ._errors import InputError
from ._points import as_floats

Path = Union[str, "os.PathLike[str]"]

# How the kinds of file begin that astropy reads for us: FITS, HDF5, Parquet and VOTable.
ASTROPY_SIGNATURES = (b"SIMPLE  =", b"\x89HDF", b"PAR1", b"<?xml", b"<VOTABLE")
# An IPAC table has rows of names and of types. Its fixed widths and its nulls need astropy too.
IPAC_HEADER = re.compile(rb"(\\.*\n| *\r?\n)*\|.*\n(\| *(double|float|real|int|long|char|date) *)+\|", re.IGNORECASE)
# So do those of a journal's machine-readable table, and of VizieR's if it holds its own description.
MRT_HEADING = re.compile(rb"^ *Byte-by-byte Description of file", re.IGNORECASE | re.MULTILINE)
# Astropy knows these by their suffixes alone.
SUFFIX_FORMATS = {".htm": "ascii.html", ".html": "ascii.html", ".tex": "ascii.latex", ".qdp": "ascii.qdp",
                  ".tdat": "ascii.tdat"}
# The library reads ECSV, but would pass over the note that restores a run's masses.
NOTED_MASSES = re.compile(rb"# %%ECSV.*\n(#.*\n)*?#[ -]+\{?%b: " % _masses.KEY.encode())
GZIP_SIGNATURE = b"\x1f\x8b"
PEEK_BYTES = 1 << 16
# FITS puts short keys in capitals.
FITS_KEYS = {key.upper(): key for key in ("frame", _masses.KEY)}


class Input(NamedTuple):
    name: str  # for messages
    contents: bytes


def read_file(path: Path) -> Input:
    with open(os.path.expanduser(path), "rb") as file:
        return Input(os.fspath(path), file.read())


def read_table(source: Any, name: str) -> Input:
    """`name` stands in messages for a source that is not a file."""
    if not isinstance(source, (str, os.PathLike)):
        return Input(name, _as_text(source, name))
    file = read_file(source)
    beginning = _beginning(file.contents)
    text_format = _text_format(file.name, beginning)
    if not text_format and not beginning.startswith(ASTROPY_SIGNATURES):
        return file
    from astropy.table import Table
    try:
        table = Table.read(os.path.expanduser(source), format=text_format)
    except ImportError:
        raise
    except Exception as error:  # each of astropy's readers has exceptions of its own
        raise InputError(f"{file.name}: astropy cannot read it as a table: {error}") from error
    return Input(file.name, _as_ecsv(table))


def _text_format(name: str, beginning: bytes) -> str | None:
    """Astropy's name for a kind of text table that it must read for us."""
    if IPAC_HEADER.match(beginning):
        return "ascii.ipac"
    if MRT_HEADING.search(beginning):
        return "ascii.mrt"
    if NOTED_MASSES.match(beginning):
        return "ascii.ecsv"
    return SUFFIX_FORMATS.get(os.path.splitext(name.lower().removesuffix(".gz"))[1])


def _beginning(contents: bytes) -> bytes:
    if contents.startswith(GZIP_SIGNATURE):
        try:
            contents = zlib.decompressobj(wbits=31).decompress(contents[:PEEK_BYTES], PEEK_BYTES)
        except zlib.error:
            return b""  # the library says what is wrong
    return contents[:PEEK_BYTES].lstrip(b"\xef\xbb\xbf \r\n")


def _as_text(source: Any, name: str) -> bytes:
    if isinstance(source, (list, tuple)) or (isinstance(source, np.ndarray) and not source.dtype.names):
        return _as_rows(source, name)
    from astropy.table import Table
    if hasattr(source, "to_records"):  # pandas
        is_unnamed = list(source.columns) == list(range(len(source.columns)))
        return _as_rows(source.to_numpy(), name) if is_unnamed else _as_ecsv(
            Table.from_pandas(source.rename(columns=str)))
    try:
        table = Table(source, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: found {type(source).__name__}, expected a path, a table or an array") from error
    return _as_ecsv(table)


def _as_rows(source: Any, name: str) -> bytes:
    """An array without names is like a file without a header."""
    try:
        rows = as_floats(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: expected rows of numbers, or a table") from error
    if _has_units(source):
        raise InputError(f"{name}: the units of an array would be lost; give a table, or a dict of columns")
    if rows.ndim != 2:
        raise InputError(f"{name}: found an array of shape {rows.shape}, expected one row for each item")
    if rows.shape[0] < rows.shape[1] > 32:
        raise InputError(f"{name}: found an array of shape {rows.shape}, expected one row for each item: transpose it")
    return "".join(" ".join(map(repr, row)) + "\n" for row in rows.tolist()).encode()


def _has_units(source: Any) -> bool:
    if isinstance(source, (list, tuple)):
        return any(map(_has_units, source))
    return getattr(source, "unit", None) is not None


def _as_ecsv(table: Any) -> bytes:
    from astropy.coordinates import SkyCoord
    from astropy.table import Column, Table
    meta = {FITS_KEYS.get(key, str(key)): given for key, given in table.meta.items()}
    note = meta.pop(_masses.KEY, None)
    plain = Table(meta={key: value for key, given in meta.items() if (value := _plain_entry(given)) is not None})
    for name in table.colnames:
        if isinstance(table[name], SkyCoord):
            raise InputError(f"the column {name} is a SkyCoord: give each coordinate a column of its own")
        column = _plain_column(table[name])
        if column is not None:
            plain[name] = column
    if note and "mass" in plain.colnames and (own := _masses.restore(plain["mass"], note)):
        plain["mass"] = Column(own[0], unit=own[1])
    text = io.StringIO()
    plain.write(text, format="ascii.ecsv")
    return text.getvalue().encode()


def _plain_column(column: Any) -> Any:
    """None for one that no model could use, such as of spectra or of dates."""
    from astropy.table import MaskedColumn
    if not isinstance(column, np.ndarray) or column.ndim != 1 or column.dtype.kind not in "biufSU":
        return None
    values: Any = np.asarray(getattr(column, "unmasked", column))
    if values.dtype.kind == "f":
        values = values.astype(np.float64)  # the shortest text of a float32 is that of another double
    return MaskedColumn(values, mask=np.asarray(getattr(column, "mask", False)), unit=getattr(column, "unit", None))


def _plain_entry(value: Any) -> Any:
    """A histogram's keys and a catalogue's stream_mass are among the metadata. None for what cannot be one."""
    if hasattr(value, "unit"):
        return value.to_value("solMass").tolist() if value.unit.is_equivalent("solMass") else None
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        entries = [_plain_entry(item) for item in value]
        return None if any(item is None or isinstance(item, str) for item in entries) else entries
    return value if isinstance(value, (int, float, str)) else None
