"""The assimilator's script. A failure stops that daemon, and the workunit waits for it to be started again."""
import re
from pathlib import Path

from . import files
from .command import Refusal, warn
from .ledger import RESULTS, Ledger

# The server gives the script no name but the upload's: the workunit's, the copy's number, a random part that older
# servers lack, and the output's number.
UPLOAD = re.compile(r"(.+)_\d+(?:_r\d+)?_0")


def store_result(number: int, upload: Path) -> None:
    data, ledger = upload.read_bytes(), Ledger()
    files.replace(RESULTS / f"{number}.json", data)
    match = UPLOAD.fullmatch(upload.name)
    if match and ledger.find(match[1]):
        ledger.accept(match[1], number, data.decode(errors="replace"))
    else:
        warn(f"halostream_submit has no record of {upload.name}, so it is kept only as results/{number}.json")


def store_failure(mask: int, name: str, number: int) -> None:
    Ledger().fail(name, number, mask)
    with open(RESULTS / "errors.txt", "a") as errors:
        errors.write(f"{name} failed with error mask {mask}\n")


def main(words: list[str]) -> int:
    if len(words) >= 4 and words[0] == "--error" and words[1].isdecimal() and words[3].isdecimal():
        store_failure(int(words[1]), words[2], int(words[3]))
    elif len(words) >= 2 and words[0].isdecimal():
        store_result(int(words[0]), Path(words[1]))
    else:
        raise Refusal("usage: halostream_store WORKUNIT_ID FILE, or halostream_store --error MASK NAME ID BATCH")
    return 0
