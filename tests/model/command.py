"""Runs `breach` inside the test's own process, which is quick."""

import contextlib
import io
from typing import NamedTuple
from unittest import mock

from breach.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


def breach_command(*arguments):
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch("sys.argv", ["breach", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code
    return Result(code, out.getvalue(), err.getvalue())
