"""The commands, and how their errors reach the user."""

import gc
import io
import os
import sys
from collections.abc import Sequence

import click

from .commands import (
    compare,
    copy,
    demo,
    export,
    health,
    push,
    queries,
    scores,
    serve,
    sessions,
    view,
    watch,
)
from .failures import Exit, explain
from .terminal import say

_SECTIONS: dict[str, list[click.Command]] = {
    "Start here": [demo.demo, scores.evaluate, view.view, serve.serve],
    "Sessions on a server": [
        push.push,
        scores.metrics,
        watch.watch,
        sessions.sessions,
        export.export,
        copy.copy,
        health.health,
    ],
    "Look closer, at a session or at files": [compare.compare, *queries.COMMANDS],
}


class _InSections(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:14}", c.get_short_help_str(80)) for c in commands])


@click.group(
    cls=_InSections,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="boxscore", message="%(prog)s %(version)s")
def app() -> None:
    """Exact, live metrics for object detectors."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    try:
        return int(app.main(arguments, "boxscore", standalone_mode=False) or Exit.OK)
    except click.exceptions.NoArgsIsHelpError as request:
        click.echo(request.format_message())
        return Exit.OK
    except click.Abort:
        return Exit.INTERRUPTED
    except Exception as error:
        if (failure := explain(error)) is None:
            raise
        say(f"{failure.heading}: {failure}")
        return failure.code


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the locale lacks
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # or it logs what the error line says anyway
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads for nothing
    gc.set_threshold(50_000)  # importing numba makes many objects and no garbage
    code = run()
    gc.freeze()  # or Python walks all of numba's objects on its way out
    sys.exit(code)
