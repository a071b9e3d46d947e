"""`boxscore watch`."""

from __future__ import annotations

import shutil
import sys
import textwrap
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from .. import remote
from ..flags import Bundle, Flags, command, json_flag, query_flags, server_flags
from ..terminal import printable, redraw, show
from .scores import beta_flag, beta_of, group_flag

if TYPE_CHECKING:
    from rich.text import Text

    from boxscore.results import Groups, Metrics


@command("watch", Bundle("view", "Options", group_flag, beta_flag), query_flags, server_flags)
@click.argument("name", metavar="SESSION")
@click.option("--interval", type=float, metavar="SECONDS", help="Between updates. Default: 0.5.")
@json_flag
def watch(
    name: str, interval: float | None, as_json: bool, view: Flags, query: Flags, server: Flags
) -> None:
    """Show a session's metrics as they change.

    A terminal gets a live table, and anything else a line for each update, until the session is
    finished or Ctrl-C.
    """
    beta, tag = beta_of(view), view.get("group_by")
    session = remote.join(remote.connect(server), name)
    updates = session.watch(interval=interval, omit_per_class=tag is not None, **beta, **query)
    answers = (update if tag is None else session.group_by(tag, **query) for update in updates)
    with suppress(KeyboardInterrupt):
        if as_json:
            for answer in answers:
                show(answer, as_json)
        elif sys.stdout.isatty():
            redraw(_frame(name, answer) for answer in answers)
        else:
            for answer in answers:
                click.echo(log_line(answer))


def _frame(name: str, answer: Metrics | Groups) -> Text:
    from rich.text import Text

    heading, *blocks = str(answer).split("\n\n")
    if answer.notices:  # they come last, where a long table would push them off the screen
        width = shutil.get_terminal_size().columns
        notices = (textwrap.fill(line, width) for line in blocks.pop().splitlines())
        blocks.insert(0, "\n".join(notices))
    return Text.assemble((printable(name), "bold"), ": ", "\n\n".join([heading, *blocks]))


def log_line(answer: Metrics | Groups) -> str:
    from boxscore.results import Groups, cell

    if isinstance(answer, Groups):
        figures = {f"mAP[{value}]": group.map for value, group in answer.groups.items()}
    else:
        figures = {"mAP": answer.map, "mAP50": answer.map50}
        figures |= {"precision": answer.precision, "recall": answer.recall}
    shown = "  ".join(f"{cell(name)} {cell(value)}" for name, value in figures.items())
    return f"{time.strftime('%H:%M:%S')}  {answer.images.scored:,} scored  {shown}".rstrip()
