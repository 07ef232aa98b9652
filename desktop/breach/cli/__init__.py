"""The `breach` command. Commands that draw import Qt themselves, so the others start quickly."""

import sys

from breach.cli.app import app
from breach.errors import BreachError, InputError


def main() -> None:
    try:
        app(prog_name="breach")
    except BreachError as error:
        print(f"breach: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
