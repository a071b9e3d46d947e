"""`boxscore sessions`: list, show, update, finish and delete."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from .. import ranking, remote
from ..failures import Failure
from ..flags import Flags, changeable_flags, command, json_flag, server_flags
from ..terminal import counted, emit

if TYPE_CHECKING:
    from boxscore.results import SessionInfo

_COLUMNS = {
    "session": "name",
    "scored": "images.scored",
    "no detections": "images.waiting_for_detections",
    "no truth": "images.waiting_for_truth",
    "finished": "finished",
    "updated": "updated",
}


def sessions_table(infos: Sequence[SessionInfo]) -> str:
    from boxscore.results import rows_table

    return rows_table((info.to_dict() for info in infos), **_COLUMNS)


@command("list", server_flags)
@click.option("--find", metavar="TEXT", default="", help="Only with this in a name or KEY=VALUE.")
@click.option(
    "--sort",
    metavar="KEY",
    default="created",
    help="name, updated, a figure such as map, or a key of the metadata. Default: newest first.",
)
@click.option("--reverse", is_flag=True, help="The other way round.")
@click.option("--over", metavar="KEY", help="Chart a figure over this key, such as epoch.")
@click.option("--figure", type=click.Choice(list(ranking.FIGURES)), help="To chart. Default: map.")
@json_flag
def list_(
    find: str,
    sort: str,
    reverse: bool,
    over: str | None,
    figure: str | None,
    as_json: bool,
    server: Flags,
) -> None:
    """List the sessions, with their mAP, metadata and images."""
    if figure and not over:
        raise click.UsageError("--figure goes with --over")
    every = remote.connect(server).sessions()
    infos = ranking.matching(ranking.ranked(every, sort, reverse=reverse), find)
    if not every:
        text = "There are no sessions yet. `boxscore push` or the SDK creates one."
    elif not infos:
        text = f"No session has {find!r} in its name or metadata."
    else:
        text = ranking.chart(infos, over, figure) if over else ranking.ranking_table(infos, sort)
    emit([info.to_dict() for info in infos], text, as_json)


@command("show", server_flags)
@click.argument("session")
@json_flag
def show(session: str, as_json: bool, server: Flags) -> None:
    """Print a session's settings and classes."""
    from boxscore.results import rows_table, table

    info = remote.join(remote.connect(server), session).info()
    settings = info.settings.fields()
    listings = {
        ("metadata", "value"): settings.pop("metadata"),
        ("class", "threshold"): settings.pop("class_thresholds"),
        ("label", "class"): settings.pop("classes"),
    }
    blocks = [sessions_table([info]), rows_table([settings])]
    for headings, pairs in listings.items():
        if pairs:  # as they were given: a learning rate of 0.0001 is not 0.000
            blocks.append(table(headings, ([str(key), str(value)] for key, value in pairs.items())))
    emit(info.to_dict(), "\n\n".join(blocks), as_json)


@command("finish", server_flags)
@click.argument("session")
@json_flag
def finish(session: str, as_json: bool, server: Flags) -> None:
    """Seal a session. Images that never got detections count as all missed."""
    info = remote.join(remote.connect(server), session).finish()
    emit(info.to_dict(), sessions_table([info]), as_json)


@command("update", changeable_flags, server_flags)
@click.argument("session")
@json_flag
def update(session: str, as_json: bool, changes: Flags, server: Flags) -> None:
    """Change a session's threshold, retention or metadata."""
    if not changes:
        raise click.UsageError("give a setting to change")
    joined = remote.join(remote.connect(server), session)
    if "metadata" in changes:
        changes["metadata"] = {**joined.settings.metadata, **changes["metadata"]}
    info = joined.update(**changes)
    emit(info.to_dict(), sessions_table([info]), as_json)


@command("delete", server_flags)
@click.argument("names", metavar="SESSION...", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. Only a terminal is asked.")
@json_flag
def delete(names: tuple[str, ...], yes: bool, as_json: bool, server: Flags) -> None:
    """Delete sessions and all their data."""
    from boxscore import DataLoss

    client = remote.connect(server)
    # All are found before any is deleted, so a misspelt name deletes nothing.
    doomed: dict[str, Callable[[], None]] = {}
    for name in names:
        try:
            doomed[name] = remote.join(client, name).delete
        except DataLoss:
            doomed[name] = partial(client.delete, name)
    listed = f"{counted(len(doomed), 'session')}: {', '.join(map(repr, doomed))}"
    if not yes and sys.stdin.isatty() and not click.confirm(f"Delete {listed}?", err=True):
        raise Failure("nothing was deleted")
    for delete_one in doomed.values():
        delete_one()
    emit({"deleted": list(doomed)}, f"Deleted {listed}", as_json)


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if bare else args)


sessions = _ListsByDefault(
    "sessions",
    [list_, show, update, finish, delete],
    help="List, show, update, finish or delete sessions.",
)
