"""The `breach` command. Commands that draw import Qt themselves, so the others start quickly."""

import signal
import sys

from breach.cli.app import app
from breach.errors import BreachError, InputError


def main() -> None:
    # A polite kill unwinds as Ctrl-C does, so that unfinished files are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="breach")
    except BreachError as error:
        print(f"breach: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
