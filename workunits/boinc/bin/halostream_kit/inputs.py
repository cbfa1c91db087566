"""A submission's input files: their copies in a folder like a task's, their names on the server, and their template."""
from __future__ import annotations

import hashlib
import re
from pathlib import Path

from . import files
from .command import Refusal

# The flag and the logical name of each file that follows the workunit's name.
USUAL = {"nbody": (("-f", "nbody_parameters.lua"), ("-h", "histogram.txt")),
         "separation": (("-a", "astronomy_parameters.txt"), ("-s", "stars.txt"))}
RESULT = "result.json"
IN_EVERY_TASK = re.compile(rf"{RESULT}|init_data\.xml|std(err|out)\.txt|boinc_.*|\w+_checkpoint.*|lib.*\.so.*")


class Inputs:
    def __init__(self, kind: str, usual: list[str], more: list[str], scratch: Path) -> None:
        self.kind, self.task, self.staging = kind, scratch / "task", scratch / "staging"
        self.usual = usual
        self.flags = [word for pair in USUAL[kind][:len(usual)] for word in pair]
        self.staged: dict[str, str] = {}  # by logical name
        self.task.mkdir()
        self.staging.mkdir()
        for path, (_, logical) in zip(usual, USUAL[kind]):
            self.add(Path(path), logical)
        for word in more:
            logical, equals, path = word.partition("=")
            if equals and not Path(word).exists():
                self.add(Path(path), logical)
            else:
                self.add(Path(word), Path(word).name)

    def add(self, path: Path, logical: str) -> None:
        if not re.fullmatch(r"\w[\w.+=-]*", logical, re.ASCII):
            raise Refusal(f"a task cannot have a file named '{logical}': give it a plain name with --file NAME=PATH")
        if logical in self.staged or IN_EVERY_TASK.fullmatch(logical):
            raise Refusal(f"a task already has a file named {logical}: give this one another with --file NAME=PATH")
        try:
            data = path.read_bytes()
        except OSError as error:
            raise Refusal(f"cannot read {path}: {error.strerror}") from None
        # A server never lets a staged file change, so each edition gets a name of its own.
        self.staged[logical] = f"{logical}_{hashlib.sha256(data).hexdigest()[:16]}"
        (self.task / logical).write_bytes(data)
        (self.staging / self.staged[logical]).write_bytes(data)

    def template(self, sticky: bool) -> str:
        """Its path within the project. One is written for any other set of files than the usual two."""
        if list(self.staged) == [logical for _, logical in USUAL[self.kind]] and not sticky:
            return f"templates/milkyway_{self.kind}_in"
        infos = references = ""
        for number, logical in enumerate(self.staged):
            infos += f"  <file_info><number>{number}</number>{'<sticky/>' * sticky}<no_delete/></file_info>\n"
            references += (f"    <file_ref><file_number>{number}</file_number>"
                           f"<open_name>{logical}</open_name></file_ref>\n")
        text = f"<input_template>\n{infos}  <workunit>\n{references}  </workunit>\n</input_template>\n".encode()
        name = f"templates/halostream_{hashlib.sha256(text).hexdigest()[:16]}_in"
        files.replace(files.PROJECT / name, text)
        return name
