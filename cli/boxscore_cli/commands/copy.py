"""`boxscore copy`."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from .. import remote
from ..failures import Exit, Failure
from ..flags import Bundle, Flags, command, flag, json_flag, server_flags
from ..terminal import emit, progress
from .sessions import sessions_table

if TYPE_CHECKING:
    from boxscore import Client, Session
    from boxscore.results import SessionInfo

_RETENTION = ("keep_for", "keep_unlabelled_for")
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
@json_flag
def copy(
    names: tuple[str, ...],
    every: bool,
    rename: str | None,
    resume: bool,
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
    for name in plan:
        if not resume and remote.find_session(destination, name) is not None:
            raise Failure(f"{target['to']} has a session {name!r}: give --rename, or --resume")
    copies = []
    for name, session in plan.items():
        with progress(f"Copying {session.name}"):
            copies.append(_copy(session, destination, name))
    emit([info.to_dict() for info in copies], sessions_table(copies), as_json)


def _copy(session: Session, destination: Client, name: str) -> SessionInfo:
    from boxscore import ImagesRefused
    from boxscore.model.session_settings import CHANGEABLE

    export = session.export()
    original = export.info
    settings: dict[str, Any] = {
        field: value for field, value in original.settings.fields().items() if value not in ([], {})
    }
    changes = {field: settings.pop(field, None) for field in CHANGEABLE}
    copy = destination.session(name, created=original.created, **settings)
    # Images that come with their times into a session with retention may have lost others to it,
    # so that waiting ground truth is no miss. One that has counted its misses must keep them.
    if not original.finished or original.images.waiting_for_detections:
        copy.update(**{field: changes[field] for field in _RETENTION})

    errors: list[Exception] = []
    if not copy.info().finished:
        with copy.stream(on_error=errors.append) as stream:
            for batch in export:
                stream.add_batch(
                    **{field.name: getattr(batch, field.name) for field in fields(batch)}
                )
                if not all(isinstance(error, ImagesRefused) for error in errors):
                    break
    for error in errors:
        refusals = error.refusals if isinstance(error, ImagesRefused) else None
        if not refusals or any(refusal.reason != "expired" for refusal in refusals):
            raise error
    if original.finished:
        copy.finish()
    info = copy.update(**changes)
    if info.images != original.images and not any(changes[field] for field in _RETENTION):
        counts = f"{info.images!r}, and the original has {original.images!r}"
        raise Failure(f"the copy {name!r} has {counts}", Exit.SERVER)
    return info
