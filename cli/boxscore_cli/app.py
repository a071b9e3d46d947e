"""The commands, and how their errors reach the user."""

import typer

from .serve import serve

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(serve)


@app.callback()
def boxscore() -> None:
    """Exact, live metrics for object detectors."""


def main() -> None:
    app()
