"""Runs the command that the first argument names. Only this file prints an error and picks its exit status."""
import sqlite3
import sys

from . import collect, deploy, store, submit
from .command import Refusal

COMMANDS = {"collect": collect.main, "deploy": deploy.main, "store": store.main, "submit": submit.main}


def main() -> int:
    try:
        return COMMANDS[sys.argv[1]](sys.argv[2:])
    except (Refusal, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status if isinstance(error, Refusal) else 1
    except sqlite3.Error as error:
        print(f"error: results/workunits.sqlite: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


sys.exit(main())
