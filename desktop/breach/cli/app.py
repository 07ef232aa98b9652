"""The list of commands."""

import typer

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
