"""`boxscore copy`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from .. import remote
from ..failures import Failure
from ..flags import Bundle, Flags, command, flag, json_flag, server_flags
from ..terminal import emit, progress
from .sessions import sessions_table

if TYPE_CHECKING:
    from boxscore.results import SessionInfo

_NO_TOKEN = " "  # an empty one would mean BOXSCORE_TOKEN

_target_flags = Bundle(
    "target",
    "The other server",
    flag("--to", str, "HOST:PORT", "Where the copies go.", required=True),
    flag("--to-token", str, "TOKEN", "Default: BOXSCORE_TO_TOKEN.", envvar="BOXSCORE_TO_TOKEN"),
    flag("--to-tls", bool, None, "Use TLS, trusting the usual authorities."),
    flag("--to-tls-ca", str, "FILE", "Use TLS, trusting this certificate."),
)


@command("copy", _target_flags, server_flags)
@click.argument("names", metavar="[SESSION]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Copy every session.")
@click.option("--rename", metavar="NAME", help="The name of the one copy.")
@click.option("--resume", is_flag=True, help="Add what an earlier copy lacks.")
@click.option(
    "--keep",
    type=click.Choice(["copy", "original"]),
    help="With --resume, in a session that replaces images: whose version of an image stands.",
)
@json_flag
def copy(
    names: tuple[str, ...],
    every: bool,
    rename: str | None,
    resume: bool,
    keep: str | None,
    as_json: bool,
    target: Flags,
    server: Flags,
) -> None:
    """Copy sessions to another server, keeping all their times.

    This is also the way from SQLite to PostgreSQL. The originals stay.
    """
    if bool(names) == every:
        raise click.UsageError("give some sessions, or --all")
    if rename is not None and len(names) != 1:
        raise click.UsageError("--rename goes with one session")
    if keep is not None and not resume:
        raise click.UsageError("--keep goes with --resume")
    from ..copying import copy_session, resume_copy

    source = remote.connect(server)
    # The first server's token and certificate, from the environment, are not for the other.
    destination = remote.connect(
        {name: server[name] for name in server.keys() & {"timeout"}}
        | {"address": target["to"], "token": target.get("to_token", _NO_TOKEN)}
        | {"tls_ca": target.get("to_tls_ca"), "tls": target.get("to_tls", False)}
    )
    # All are checked before any is copied, so a misspelt name copies nothing.
    listed = names or [info.name for info in source.sessions()]
    plan = {rename or name: remote.join(source, name) for name in listed}
    earlier = {name: remote.find_session(destination, name) for name in plan}
    for name, found in earlier.items():
        if found is not None:
            _require_resumable(plan[name].info(), found.info(), target["to"], resume, keep)
    copies = []
    for name, session in plan.items():
        with progress(f"Copying {session.name}"):
            if (found := earlier[name]) is None:
                copies.append(copy_session(session, destination, name))
            else:
                copies.append(resume_copy(session, found, keeps_own=keep == "copy"))
    emit([info.to_dict() for info in copies], sessions_table(copies), as_json)


def _require_resumable(
    original: SessionInfo, found: SessionInfo, address: str, resume: bool, keep: str | None
) -> None:
    if found.created != original.created:
        raise Failure(f"{address} has another session {found.name!r}: give --rename")
    if not resume:
        raise Failure(f"{address} has a copy {found.name!r}: give --resume, or --rename")
    if keep is None and found.settings.on_duplicate == "replace" and not found.finished:
        raise Failure(
            f"session {found.name!r} replaces images, so either server may have the newer version "
            "of one: give --keep copy or --keep original"
        )
