"""What an unpacked archive holds, and which systems its programs run on."""
import re
from pathlib import Path
from typing import Iterable, NamedTuple

from .command import Refusal

PROGRAMS = ("milkyway_nbody", "milkyway_separation")


class Platform(NamedTuple):
    name: str
    title: str
    suffix: str  # of its files and plan classes: a project has one name space for each


# By the e_machine field of a 64-bit ELF header.
PLATFORMS = {
    62: Platform("x86_64-pc-linux-gnu", "Linux x86-64", ""),
    183: Platform("aarch64-unknown-linux-gnu", "Linux ARM64", "_arm64"),
}


def platform_of(path: Path, data: bytes) -> Platform:
    machine = int.from_bytes(data[18:20], "little")
    if not data.startswith(b"\x7fELF\x02\x01") or machine not in PLATFORMS:
        raise Refusal(f"{path} is not a program or library for {' or '.join(p.title for p in PLATFORMS.values())}")
    return PLATFORMS[machine]


def glibc_needed(contents: Iterable[bytes]) -> int:
    """The newest symbol version that the files ask for, as plan classes write it: 229 is 2.29."""
    newest = 0
    for data in contents:
        versions = [200 + int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", data)]
        newest = max(newest, 236 * (b"\0GLIBC_ABI_DT_RELR\0" in data), *versions)
    return newest


class Archive:
    def __init__(self, folder: Path) -> None:
        for name in PROGRAMS:
            if not (folder / name).is_file():
                raise Refusal(f"{folder} has no {name}: give the folder that the archive unpacks to")
        self.folder = folder
        self.libraries = sorted(path.name for path in folder.glob("lib*.so*"))
        self.files = {name: (folder / name).read_bytes() for name in (*PROGRAMS, *self.libraries)}
        self.platform, *others = {platform_of(folder / name, data) for name, data in self.files.items()}
        if others:
            raise Refusal(f"{folder} mixes files for {self.platform.title} and {others[0].title}")
        self.glibc = glibc_needed(self.files.values())
