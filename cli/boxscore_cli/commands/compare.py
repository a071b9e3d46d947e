"""`boxscore compare`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from .. import gates, remote
from ..failures import Exit
from ..flags import (
    Bundle,
    Flags,
    bootstrap_flags,
    command,
    json_flag,
    query_flags,
    read_flags,
    server_flags,
    values,
)
from ..sources import evaluators_of_files, refuse_read_flags
from ..terminal import progress, show

if TYPE_CHECKING:
    from boxscore.model.queries import Queries

_bootstrap = Bundle("bootstrap", "Options", *bootstrap_flags, gates.allow_waiting_flag)


@command("compare", _bootstrap, query_flags, server_flags, read_flags)
@click.argument("first")
@click.argument("second")
@click.option("--truth", metavar="PATH", help="FIRST and SECOND are paths, scored against this.")
@click.option(
    "--fail-on-drop",
    type=gates.drop_figure,
    metavar="FIGURE",
    multiple=True,
    help="Exit with 4 if the whole interval of a change is below zero: map, map50, "
    "per_class.NAME.ap, or per_class.*.ap for every class. Repeatable.",
)
@click.option(
    "--tolerance",
    type=values.Between(0, 1),
    metavar="D",
    help="Fail only if the whole interval is below -D.",
)
@json_flag
def compare(
    first: str,
    second: str,
    truth: str | None,
    fail_on_drop: tuple[tuple[str, ...], ...],
    tolerance: float | None,
    as_json: bool,
    bootstrap: Flags,
    query: Flags,
    server: Flags,
    reading: Flags,
) -> None:
    """Whether a second model is really better than the first.

    FIRST and SECOND are sessions or, with --truth, files of detections. Differences are SECOND
    minus FIRST, on the images that both have scored.
    """
    if tolerance is not None and not fail_on_drop:
        raise click.UsageError("--tolerance goes with --fail-on-drop")
    before: Queries
    after: Queries
    if truth is None:
        refuse_read_flags(reading)
        client = remote.connect(server)
        before, after = (remote.join(client, name) for name in (first, second))
    else:
        before, after = evaluators_of_files(truth, [first, second], reading)
    with progress("Resampling"):
        comparison = before.compare(after, **bootstrap, **query)
    show(comparison, as_json)
    if fail_on_drop:
        gates.require_trust(comparison.notices, "allow_waiting" in bootstrap, Exit.SIGNIFICANT_DROP)
        gates.require_no_drop(comparison, fail_on_drop, tolerance or 0.0)
