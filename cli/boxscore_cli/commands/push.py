"""`boxscore push`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from .. import files, remote
from ..failures import Failure
from ..flags import (
    Bundle,
    Flags,
    changeable_flags,
    command,
    flag,
    json_flag,
    read_flags,
    server_flags,
    values,
)
from ..flags.shared import PROTOCOLS
from ..terminal import counted, emit, note
from .sessions import sessions_table

if TYPE_CHECKING:
    import boxscore
    from boxscore.formats import Dataset

_IDS_DIFFER = "if they are the same images, their ids differ; see --image-key"

_settings = Bundle(
    "settings",
    "For a new session",
    flag("--truth-from", str, "SESSION", "Start with that session's ground truth and settings."),
    flag("--protocol", PROTOCOLS, "NAME", "For queries that name none. Default: coco."),
    flag(
        "--on-duplicate",
        click.Choice(["refuse", "keep_first", "replace"]),
        "RULE",
        "For an image sent again, changed: refuse (the default), keep_first or replace.",
    ),
)


@command("push", _settings, changeable_flags, server_flags, read_flags)
@click.argument("name", metavar="SESSION")
@click.option("--truth", metavar="PATH", help="A file or folder of ground truth.")
@click.option("--detections", metavar="PATH", help="A file or folder of detections.")
@click.option(
    "--tag",
    "tags",
    type=values.tag,
    metavar="TAG=VALUE",
    multiple=True,
    callback=values.by_name,
    help="Tag every image. Repeatable.",
)
@click.option("--finish", is_flag=True, help="Then seal it: images with no detections count.")
@json_flag
def push(
    name: str,
    truth: str | None,
    detections: str | None,
    tags: dict[str, str] | None,
    finish: bool,
    as_json: bool,
    settings: Flags,
    changes: Flags,
    server: Flags,
    reading: Flags,
) -> None:
    """Send files to a session, creating it if need be.

    Ground truth and detections may come together, or apart in either order.
    """
    from boxscore.model.session_settings import checked_changes

    from ..upload import upload

    checked_changes(changes)  # before anything is created
    has_files = truth is not None or detections is not None
    if not has_files and "truth_from" not in settings:
        raise click.UsageError("give --truth, --detections or both")
    client, sent, refusals = remote.connect(server), 0, []
    if has_files:
        session, data = _open(client, name, settings, truth, detections, reading)
    else:
        session = client.session(name, **settings)
    if changes:
        session.update(**changes)
    if has_files:
        sent, refusals = len(data.image_ids), upload(session, data, tags)

    # A session with refused images stays open for their corrections.
    info = session.info()
    counts = info.images
    if finish and counts.waiting_for_detections and counts.waiting_for_truth and not counts.scored:
        raise Failure(f"the session is left open, since no image has both sides: {_IDS_DIFFER}")
    if finish and not refusals:
        info = session.finish()
    emit(
        {"sent": sent, "refused": [r._asdict() for r in refusals], "session": info.to_dict()},
        f"Sent {counted(sent, 'image')}\n\n{sessions_table([info])}",
        as_json,
    )
    if refusals:
        raise Failure(f"{len(refusals):,} of {sent:,} were not stored; {refusals[0].message}")
    if counts.waiting_for_detections and counts.waiting_for_truth:
        note(f"some images have only detections and others only truth: {_IDS_DIFFER}")
    else:
        _explain_waiting(info.images, pushed_detections=detections is not None)


def _open(
    client: boxscore.Client,
    name: str,
    settings: Flags,
    truth: str | None,
    detections: str | None,
    reading: Flags,
) -> tuple[boxscore.Session, Dataset]:
    """The session, and the files in its terms. Unreadable files create no session."""
    from boxscore.model.shapes import COCO_SIGMAS

    from ..fitting import fit_to_session
    from ..upload import declarations, named_classes

    existing = remote.find_session(client, name)
    if existing and existing.info().finished:
        raise Failure(f"the session {name!r} is finished and takes no more images")
    source = settings.get("truth_from")
    if (model := existing or (remote.join(client, source) if source else None)) is None:
        data = files.read(truth, detections, reading)
        return client.session(name, **declarations(data), **settings), data

    fit = model.settings
    if fit.task == "classification":
        raise Failure(f"{model.name!r} is a classification session, and files hold boxes")
    if (geometry := reading.setdefault("geometry", fit.geometry)) != fit.geometry:
        raise Failure(f"the geometry of {model.name!r} is {fit.geometry}, not {geometry}")
    given, sigmas = reading.get("sigmas"), fit.sigmas or list(COCO_SIGMAS)
    if geometry == "keypoints":
        reading.setdefault("sigmas", sigmas)
    box_format = None if geometry == "oriented" else fit.box_format
    data = files.read(truth, detections, reading, classes=fit.classes, box_format=box_format)
    if (spelled := _spelled(sigmas)) != _spelled(given or data.stated_sigmas or sigmas):
        raise Failure(
            f"{model.name!r} has other sigmas, {spelled}: give those as --sigmas, or start a "
            "session with the truth"
        )
    if data.frequencies.items() - fit.frequencies.items():
        note("the session began without these frequencies, which APr, APc and APf need")
    fit_to_session(data, fit)
    if not fit.classes and (named := named_classes(data)):
        numbers = ", ".join(f"{text!r} as {label}" for label, text in list(named.items())[:3])
        more = ", ..." if len(named) > 3 else ""
        note(f"the session names no classes, so these go by number: {numbers}{more}")
    return client.session(name, **settings), data


def _spelled(sigmas: list[float]) -> str:
    """Rounded, since COCO's are tenths of tenths, which floats do not hold exactly."""
    return ",".join(f"{sigma:.9g}" for sigma in sigmas)


def _explain_waiting(images: boxscore.results.ImageCounts, pushed_detections: bool) -> None:
    if images.waiting_for_detections and (pushed_detections or images.scored):
        note(
            f"no detections yet for {counted(images.waiting_for_detections, 'image')}; if the "
            "model found nothing there, `boxscore sessions finish` counts them as all missed"
        )
