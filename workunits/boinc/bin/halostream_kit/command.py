"""How the kit's commands read their arguments, warn and fail."""
import argparse
import sys
from typing import Callable, NoReturn

LARGEST = 2**31 - 1  # in the server's database


class Refusal(Exception):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class Parser(argparse.ArgumentParser):
    """Leaves -h to N-body, where it names the histogram, and fails with status 1 as the programs do."""

    def __init__(self, usage: str, description: str) -> None:
        super().__init__(usage=usage, description=description, add_help=False, allow_abbrev=False)
        self.add_argument("--help", action="help", help="print this")

    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}\n{self.format_usage().rstrip()}")


def whole_number(least: int, most: int = LARGEST) -> Callable[[str], int]:
    def convert(word: str) -> int:
        if word.removeprefix("-").isdecimal() and least <= int(word) <= most:
            return int(word)
        raise argparse.ArgumentTypeError(f"found '{word}', expected a whole number from {least} to {most}")
    return convert


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
