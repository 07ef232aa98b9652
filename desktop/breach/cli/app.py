"""The list of commands."""

import typer

from breach.cli.decode import decode
from breach.cli.evaluate import evaluate
from breach.cli.train import train

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(decode)
app.command()(train)
app.command("eval")(evaluate)
