"""`boxscore copy`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from .. import remote
from ..failures import Exit, Failure
from ..flags import Bundle, Flags, command, flag, json_flag, server_flags
from ..terminal import counted, emit, note, progress
from .sessions import sessions_table

if TYPE_CHECKING:
    from boxscore import Client, Session
    from boxscore.model.inputs import Batch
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
                copies.append(_copy(session, destination, name))
            else:
                copies.append(_resume(session, found, keeps_own=keep == "copy"))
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


def _copy(session: Session, destination: Client, name: str) -> SessionInfo:
    export = session.export()
    original = export.info
    settings: dict[str, Any] = {
        field: value for field, value in original.settings.fields().items() if value not in ([], {})
    }
    # Images that come with their times into a session with retention may have lost others to it,
    # so that waiting ground truth is no miss. One that has counted its misses must keep them.
    has_counted = original.finished and not original.images.waiting_for_detections
    deferred = {field: settings.pop(field) for field in _RETENTION if has_counted}
    copy = destination.session(name, created=original.created, **settings)
    info = _fill(copy, export, original)
    return copy.update(**deferred) if any(deferred.values()) else info


def _resume(session: Session, copy: Session, *, keeps_own: bool) -> SessionInfo:
    from boxscore.model.session_settings import CHANGEABLE

    export = session.export()
    info = _fill(copy, _lacking(copy, export) if keeps_own else export, export.info)
    ours, theirs = info.settings.fields(), export.info.settings.fields()
    if differing := [field for field in CHANGEABLE if ours[field] != theirs[field]]:
        note(f"The copy {info.name!r} keeps its own {', '.join(differing)}.")
    return info


def _lacking(copy: Session, batches: Iterable[Batch]) -> Iterator[Batch]:
    """The sides that the copy does not hold. Those of one image go together, or one may expire."""
    import numpy as np

    from boxscore.model.batches import sides_of, take_images
    from boxscore.model.columns import SIDES
    from boxscore.model.inputs import ABSENT

    def carried(batch: Batch, side: str) -> list[str]:
        counts = sides_of(batch)[side].counts.tolist() if side in sides_of(batch) else ()
        return [one for one, count in zip(batch.image_ids, counts, strict=False) if count != ABSENT]

    held: dict[str, set[str]] = {side: set() for side in SIDES}
    for batch in copy.export():
        for side, ids in held.items():
            ids.update(carried(batch, side))
    for batch in batches:
        wanted = {side: set(carried(batch, side)) - ids for side, ids in held.items()}
        images_by_sides: dict[tuple[str, ...], list[int]] = {}
        for image, image_id in enumerate(batch.image_ids):
            if sides := tuple(side for side in SIDES if image_id in wanted[side]):
                images_by_sides.setdefault(sides, []).append(image)
        for sides, images in images_by_sides.items():
            part = take_images(batch, np.array(images))
            for side in set(SIDES).difference(sides):
                setattr(part, side, None)
            yield part


def _fill(copy: Session, batches: Iterable[Batch], original: SessionInfo) -> SessionInfo:
    from boxscore import ImagesRefused

    errors: list[Exception] = []
    if not copy.info().finished:
        with copy.stream(on_error=errors.append) as stream:
            for batch in batches:
                stream.add_batch(
                    **{field.name: getattr(batch, field.name) for field in fields(batch)}
                )
                if not all(isinstance(error, ImagesRefused) for error in errors):
                    break
    expired = 0
    for error in errors:
        refusals = error.refusals if isinstance(error, ImagesRefused) else None
        if not refusals or any(refusal.reason != "expired" for refusal in refusals):
            raise error
        expired += len(refusals)
    if expired:
        note(f"{counted(expired, 'image')} had expired in the copy {copy.name!r}.")
    if original.finished:
        copy.finish()
    _require_whole(info := copy.info(), original)
    return info


def _require_whole(copy: SessionInfo, original: SessionInfo) -> None:
    """It may have more, from writers that have moved over; under retention, it may have fewer."""
    if any(getattr(one.settings, field) for one in (copy, original) for field in _RETENTION):
        return
    held, wanted = (sum(one.images.to_dict().values()) for one in (copy, original))
    if held < wanted or copy.images.scored < original.images.scored:
        raise Failure(
            f"the copy {copy.name!r} has {counted(held, 'image')}, {copy.images.scored:,} scored, "
            f"and the original has {wanted:,}, {original.images.scored:,} scored",
            Exit.SERVER,
        )
