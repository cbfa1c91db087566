"""What the benchmarks share: the programs, the yardstick, and measured runs."""
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

BENCH = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("HALOSTREAM_BUILD", BENCH.parent / "build")).resolve()
# Of the parameters of orphan.lua.
CORNERS = {"usual": "4 1 0.2 0.2 12 0.2", "published": "3.63 1 0.18 0.18 1.22 0.0126", "dense": "4 1 0.1 0.2 30 0.1",
           "compact": "4 1 0.05 0.1 1.2 0.05", "disrupted": "4 1 0.35 0.3 4 0.3"}


@dataclass
class Run:
    output: str  # stdout and stderr together
    wall: float
    processor: float  # seconds, over all threads
    peak_bytes: int
    late_bytes: int  # the median resident size over the last quarter of the run

    def numbers(self, tag: str) -> list[float]:
        found = re.search(rf"<{tag}>(.*?)</{tag}>", self.output)
        if not found:
            sys.exit(f"no <{tag}> in:\n{self.output}")
        return [float(word) for word in found[1].split()]

    def back_end(self) -> str:
        return str(re.findall(r"Back end: (.*)", self.output)[-1])


def program(name: str) -> Path:
    path = BUILD / "bin" / name
    if not path.is_file():
        sys.exit(f"{path} is missing: run scripts/build first")
    return path


def run(command: Sequence[object]) -> Run:
    """Runs a command in a scratch folder. A failure ends the benchmark."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        start, sizes = time.perf_counter(), []
        child = subprocess.Popen([str(word) for word in command], cwd=folder, stdout=log, stderr=log)
        while True:
            sizes.append(int(Path(f"/proc/{child.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
            ended, status, usage = os.wait4(child.pid, os.WNOHANG)
            if ended:
                break
            time.sleep(0.02)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if child.returncode:
        sys.exit(f"{' '.join(map(str, command))} ended with status {child.returncode}:\n{output}")
    late = sorted(sizes[len(sizes) * 3 // 4:])
    return Run(output, wall, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss, late[len(late) // 2])


def yardstick() -> float:
    """The unit Y on this machine, just now."""
    built = BUILD / "yardstick"
    if not built.is_file():
        subprocess.run(["cc", "-O2", BENCH / "yardstick.c", "-o", built, "-lm"], check=True)
    return float(subprocess.check_output([built]))
