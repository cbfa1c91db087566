"""An input past a limit, or past the memory that there is, is refused with the reason."""
import gzip
import resource
import shutil

import pytest
from programs import NBODY, ROOT, SEPARATION, run, tags

CASES = ROOT / "tests" / "conformance"
MODEL = CASES / "separation" / "text-three-streams" / "model.txt"
STARS = CASES / "separation" / "stars" / "north-14-few.txt"
GIB = 1 << 30

AS_STARS = [SEPARATION, "--backend=scalar", "-a", MODEL, "-s", "input"]
AS_PARAMETERS = [SEPARATION, "--backend=scalar", "-a", "input", "-s", STARS]
AS_HISTOGRAM = [NBODY, "-h", "input", "-s", "model.hist"]
SIMULATE = [NBODY, "--backend=scalar", "-n1", "-z", "out", "-f"]
AS_BODIES = [*SIMULATE, "stream.lua", "body_file=input"]


def sparse(size):
    def make(path):
        with path.open("wb") as file:
            file.truncate(size)
    return make


def bomb(mebibytes):
    return lambda path: path.write_bytes(gzip.compress(b"1 2 3 4\n" * (1 << 17)) * mebibytes)


def text(string):
    return lambda path: path.write_text(string)


def edited(old, new):
    return text(MODEL.read_text().replace(old, new))


@pytest.mark.parametrize("command, make, memory, reason", [
    (AS_STARS, sparse(5 * GIB), 4 * GIB, "more than 4096 MiB"),
    (AS_BODIES, sparse(3 * GIB), 4 * GIB, "memory"),
    (AS_PARAMETERS, sparse(GIB), 4 * GIB, "more than 512 MiB"),
    (AS_HISTOGRAM, bomb(600), 4 * GIB, "more than 512 MiB"),
    (AS_STARS, bomb(5000), GIB // 2, "memory"),
    (AS_STARS, text("1e18\n1 2 3\n"), 4 * GIB, "100000000"),
    (AS_STARS, text("100000000\n1 2 3\n"), GIB // 2, "found 1 star"),
    (AS_STARS, text("a title\n" * 1000), 4 * GIB, "expected rows of numbers"),
    (AS_HISTOGRAM, text("lambdaBins = 1e6\nbetaBins = 1e6\n1 0 0 1 1 1 1 1 1\n"), 4 * GIB, "1048576"),
    (AS_PARAMETERS, edited("number_streams: 3", "number_streams: 4294967299"), 4 * GIB, "1000"),
    (AS_PARAMETERS, edited("232.0, 40", "232.0, 1e12"), 4 * GIB, "10000000"),
    ([*SIMULATE, "stream.lua", "lambdaBins=4294967297"], text(""), 4 * GIB, "lambdaBins"),
    ([*SIMULATE, "stream.lua", "timestep=1e-300"], text(""), 4 * GIB, "steps"),
    ([*SIMULATE, ROOT / "bench" / "dwarf.lua", "1e12", "1"], text(""), 4 * GIB, "100000000"),
    ([*SIMULATE, ROOT / "bench" / "dwarf.lua", "1e8", "1"], text(""), 4 * GIB, "budget|memory"),
])
def test_refusal(command, make, memory, reason, tmp_path):
    shutil.copytree(CASES / "nbody-likelihood" / "common", tmp_path, dirs_exist_ok=True)
    make(tmp_path / "input")
    done = run(*command, cwd=tmp_path, status=None,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)))
    (tmp_path / "input").unlink()
    assert 0 < done.returncode < 128 and any(part in done.stderr for part in reason.split("|")), done.stderr
    assert tags(done.stderr).get("search_likelihood", "nan") == "nan"
