"""`boxscore compare`."""

import click

from .. import gates, remote
from ..flags import (
    Bundle,
    Flags,
    bootstrap_flags,
    command,
    json_flag,
    query_flags,
    read_flags,
    server_flags,
)
from ..sources import FileSource, refuse_read_flags
from ..terminal import progress, show

_bootstrap = Bundle("bootstrap", "Options", *bootstrap_flags)


@command("compare", _bootstrap, query_flags, server_flags, read_flags)
@click.argument("first")
@click.argument("second")
@click.option("--truth", metavar="PATH", help="FIRST and SECOND are paths, scored against this.")
@click.option(
    "--fail-on-drop",
    type=click.Choice(["map", "map50"]),
    help="Exit with 4 if the whole interval of this figure's change is below zero.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    metavar="D",
    help="Fail only if the whole interval is below -D.",
)
@json_flag
def compare(
    first: str,
    second: str,
    truth: str | None,
    fail_on_drop: str | None,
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
    if truth is None:
        refuse_read_flags(reading)
        client = remote.connect(server)
        for name in (first, second):
            remote.join(client, name)
        with progress("Resampling"):
            comparison = client.compare(first, second, **bootstrap, **query)
    else:
        before, after = (FileSource(truth, path, reading) for path in (first, second))
        with progress("Resampling"):
            comparison = before.ask("compare", after.evaluator(), **bootstrap, **query)
    show(comparison, as_json)
    if fail_on_drop:
        gates.require_no_drop(comparison, fail_on_drop, tolerance or 0.0)
