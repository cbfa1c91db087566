"""Changing a project's files while its daemons and other commands are at work."""
import contextlib
import fcntl
import os
import stat
from pathlib import Path
from typing import Iterator

# The project that this copy of the kit was deployed in: PROJECT/bin/halostream_kit/files.py.
PROJECT = Path(__file__).absolute().parents[2]


def replace(path: Path, data: bytes, executable: bool = False) -> None:
    """The file appears whole or not at all. It keeps its owner and mode, since config.xml holds a password."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with open(temporary, "wb") as file:
            if old:
                with contextlib.suppress(PermissionError):
                    os.fchown(file.fileno(), old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            mode = stat.S_IMODE((old or temporary.stat()).st_mode)
            os.fchmod(file.fileno(), mode | (mode & 0o444) >> 2 if executable else mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(project: Path) -> Iterator[None]:
    """Commands that change a project take turns."""
    with open(project / ".halostream.lock", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
