"""`boxscore watch`."""

from __future__ import annotations

import shutil
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click

from .. import gates, remote
from ..failures import Exit
from ..flags import Bundle, Flags, command, json_flag, query_flags, server_flags
from ..terminal import note, printable, redraw, show
from .scores import beta_flag, beta_of, group_flag, query_of

if TYPE_CHECKING:
    from rich.text import Text

    from boxscore.results import Groups, Metrics


_view_flags = Bundle("view", "Options", group_flag, beta_flag, *gates.gate_flags)


@command("watch", _view_flags, query_flags, server_flags)
@click.argument("name", metavar="SESSION")
@click.option("--interval", type=float, metavar="SECONDS", help="Between updates. Default: 0.5.")
@json_flag
def watch(
    name: str, interval: float | None, as_json: bool, view: Flags, query: Flags, server: Flags
) -> None:
    """Show a session's metrics as they change.

    A terminal gets a live table, and anything else a line for each update, until the session is
    finished or Ctrl-C. A gate ends it at the first update that fails; an undefined figure fails
    only once the session is finished.
    """
    beta, tag, shown = beta_of(view), view.get("group_by"), query_of(view)
    wanted = gates.gates_of(shown, view)
    session = remote.join(remote.connect(server), name)
    if wanted and "since" in query and "last" not in query:
        note("--since stays where it is now, so old images dilute the gate; --last moves along")
    updates = session.watch(interval=interval, omit_per_class=tag is not None, **beta, **query)

    def judged() -> Iterator[Metrics | Groups]:
        for update in updates:
            yield (answer := update if tag is None else session.group_by(tag, **query))
            figures = gates.answers_for(wanted, session, query, {shown: answer})
            gates.require_passing(wanted, figures, is_final=False)
        if wanted:
            gates.require_trust(update.notices, "allow_waiting" in view, Exit.UNDER_MINIMUM)
            gates.require_passing(wanted, figures)

    answers = judged()
    with suppress(KeyboardInterrupt), closing(updates):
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
