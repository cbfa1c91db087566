"""The record of each workunit, from its submission to its result: results/workunits.sqlite in the project."""
from __future__ import annotations

import json
import sqlite3
from typing import NamedTuple

from .files import PROJECT
from .parameters import Parameter

RESULTS = PROJECT / "results"
PATH = RESULTS / "workunits.sqlite"
SCHEMA = """
CREATE TABLE IF NOT EXISTS workunits (
    name TEXT PRIMARY KEY,
    batch INTEGER NOT NULL,
    kind TEXT NOT NULL,         -- nbody or separation
    parameters TEXT NOT NULL,   -- a JSON list of [name, value, unit], as the program resolved them
    command_line TEXT NOT NULL,
    files TEXT NOT NULL,        -- a JSON object: each input's staged name, by its logical name
    state TEXT NOT NULL DEFAULT 'unconfirmed', -- until create_work has succeeded; then out, and accepted or failed
    id INTEGER,                 -- in the server's database
    error_mask INTEGER,
    result TEXT                 -- the result file
);
CREATE INDEX IF NOT EXISTS by_batch ON workunits (batch);
"""


class Workunit(NamedTuple):
    name: str
    batch: int
    kind: str
    parameters: list[Parameter]
    command_line: str
    files: dict[str, str]


class Entry(NamedTuple):
    workunit: Workunit
    state: str
    id: int | None
    error_mask: int | None
    result: str | None


class Ledger:
    """Each change is a transaction of its own, so a long submission never holds up the assimilators."""

    def __init__(self) -> None:
        RESULTS.mkdir(exist_ok=True)
        self.database = sqlite3.connect(PATH, timeout=600, isolation_level=None)
        self.database.executescript(SCHEMA)

    def _select(self, condition: str, value: str | int) -> list[Entry]:
        rows = self.database.execute(f"SELECT * FROM workunits WHERE {condition} ORDER BY rowid", (value,))
        return [Entry(Workunit(name, batch, kind, [Parameter(*own) for own in json.loads(parameters)], command,
                               json.loads(inputs)), *outcome)
                for name, batch, kind, parameters, command, inputs, *outcome in rows]

    def find(self, name: str) -> Entry | None:
        return next(iter(self._select("name = ?", name)), None)

    def batch(self, number: int) -> list[Entry]:
        return self._select("batch = ?", number)

    def batches(self) -> list[int]:
        return [number for number, in self.database.execute("SELECT DISTINCT batch FROM workunits ORDER BY batch")]

    def ids(self) -> set[int]:
        return {number for number, in self.database.execute("SELECT id FROM workunits WHERE id IS NOT NULL")}

    def announce(self, unit: Workunit) -> None:
        """Comes before create_work, so that no result can arrive without its parameters."""
        self.database.execute(
            "INSERT INTO workunits (name, batch, kind, parameters, command_line, files) VALUES (?, ?, ?, ?, ?, ?)",
            (unit.name, unit.batch, unit.kind, json.dumps(unit.parameters), unit.command_line, json.dumps(unit.files)))

    def confirm(self, name: str) -> None:
        self.database.execute("UPDATE workunits SET state = 'out' WHERE name = ? AND state = 'unconfirmed'", (name,))

    def withdraw(self, name: str) -> None:
        self.database.execute("DELETE FROM workunits WHERE name = ? AND state = 'unconfirmed'", (name,))

    def accept(self, name: str, number: int, result: str) -> None:
        self.database.execute("UPDATE workunits SET state = 'accepted', id = ?, result = ? WHERE name = ?",
                              (number, result, name))

    def fail(self, name: str, number: int, mask: int) -> None:
        self.database.execute("UPDATE workunits SET state = 'failed', id = ?, error_mask = ? "
                              "WHERE name = ? AND state != 'accepted'", (number, mask, name))
