"""Runs the examples on machines made to order by tests/mock_driver."""
import os
import re
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from programs import BUILD, NBODY, SEPARATION, WORKUNITS, run

MOCK_DRIVER = BUILD / "tests" / "mock_driver" / "libmock_driver.so"


def mock(fault="", devices="Mock Vendor", **more):
    """An environment in which the loader finds only the mock driver: see tests/mock_driver/settings.h."""
    return {**os.environ, "OCL_ICD_VENDORS": str(MOCK_DRIVER), "OCL_ICD_PLATFORM_SORT": "none",
            "MOCK_CL_FAULT": fault, "MOCK_CL_DEVICES": devices, **more}


@dataclass(frozen=True)
class Example:
    program: Path
    name: str
    opencl_status: int  # the exit status when a device that was named outright fails

    def validate(self, scratch, *flags, **options):
        """Runs it against its reference. Only a flag among `flags` turns the cache of built programs on."""
        folder = WORKUNITS / self.name
        arguments = (folder / "command").read_text().split()[1:]
        return run(self.program, "--validate", "reference.json", "--checkpoint", scratch / "checkpoint",
                   "--cl-cache", "", *flags, *arguments, cwd=folder, **options)


ORPHAN = Example(NBODY, "orphan-brief", 7)
STRIPE = Example(SEPARATION, "stripe", 1)
EXAMPLES = [ORPHAN, STRIPE]


def name_of(value):
    """For pytest's ids."""
    return value.name if isinstance(value, Example) else None


def complaints(done):
    return re.findall(r"^warning: OpenCL: (.*)$", done.stderr, re.MULTILINE)


def back_end(done):
    [name] = re.findall(r"^Back end: (.*)$", done.stderr, re.MULTILINE)
    return name


def profile_section(text, heading):
    """One table of the last profile in `text`, as {name: [numbers]}."""
    table = re.findall(rf"^{heading}\b.*\n((?:  .*\n)+)", text, re.MULTILINE)[-1]
    return {row[2:30].strip(): [float(word) for word in re.findall(r"[\d.]+", row[30:])] for row in table.splitlines()}


def rewrite(path, old, new):
    """Changes a cached program or a capture, and gives it a valid checksum again."""
    body = path.read_bytes()[:-8]
    assert old in body and len(old) == len(new)
    body = body.replace(old, new)
    path.write_bytes(body + struct.pack("<Q", zlib.crc32(body)))
