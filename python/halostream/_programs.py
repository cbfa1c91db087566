"""The commands that pip installs. Each becomes the wheel's own copy of a program."""
import os
import signal
import sys
from typing import NoReturn

from ._library import NATIVE


def _become(name: str) -> NoReturn:
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(NATIVE / name, [name, *sys.argv[1:]])


def nbody() -> NoReturn:
    _become("milkyway_nbody")


def separation() -> NoReturn:
    _become("milkyway_separation")
