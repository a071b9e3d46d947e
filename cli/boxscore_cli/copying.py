"""A session into another server, and later what that copy lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from boxscore import Client, ImagesRefused, Session
from boxscore.model.batches import sides_of, take_images
from boxscore.model.columns import SIDES
from boxscore.model.inputs import ABSENT, Batch
from boxscore.model.session_settings import CHANGEABLE
from boxscore.results import SessionInfo

from .failures import Exit, Failure
from .terminal import counted, note

_RETENTION = ("keep_for", "keep_unlabelled_for")
_START_AGAIN = "copy it again with --rename"


def copy_session(session: Session, destination: Client, name: str) -> SessionInfo:
    export = session.export()
    original = export.info
    settings: dict[str, Any] = {
        field: value for field, value in original.settings.fields().items() if value not in ([], {})
    }
    # Images that come with their times into a session with retention may have lost others to it,
    # so that waiting ground truth is no miss. One that has counted its misses must keep them.
    deferred = {field: settings.pop(field) for field in _RETENTION if _counts_misses(original)}
    copy = destination.session(name, created=original.created, **settings)
    _send(copy, export)
    info = _completed(copy, original)
    return copy.update(**deferred) if any(deferred.values()) else info


def resume_copy(session: Session, copy: Session, *, keeps_own: bool) -> SessionInfo:
    """With `keeps_own`, no side that the copy holds is sent."""
    is_finished, export = copy.info().finished, session.export()
    batches = _lacking(copy, export) if keeps_own or is_finished else export
    if is_finished and (lacking := sum(len(batch.image_ids) for batch in batches)):
        raise Failure(f"the copy {copy.name!r} is finished, and lacks {counted(lacking, 'image')}")
    if expired := set() if is_finished else _send(copy, batches):
        labelled = (_carried(batch, "ground_truth") for batch in session.export())
        if lost := sum(len(expired.intersection(ids)) for ids in labelled):
            raise Failure(
                f"the original keeps {counted(lost, 'labelled image')} that expired in the copy "
                f"{copy.name!r}: {_START_AGAIN}"
            )
    info = _completed(copy, export.info)
    ours, theirs = info.settings.fields(), export.info.settings.fields()
    for field in CHANGEABLE:
        if ours[field] != theirs[field]:
            note(
                f"the {field} of the copy {info.name!r} is {ours[field]}, and the original's is "
                f"{theirs[field]}; `boxscore sessions update` changes it"
            )
    return info


def _counts_misses(info: SessionInfo) -> bool:
    return info.finished and not info.images.waiting_for_detections


def _expires(info: SessionInfo) -> bool:
    return any(getattr(info.settings, field) for field in _RETENTION)


def _carried(batch: Batch, side: str) -> list[str]:
    counts = sides_of(batch)[side].counts.tolist() if side in sides_of(batch) else ()
    return [one for one, count in zip(batch.image_ids, counts, strict=False) if count != ABSENT]


def _lacking(copy: Session, batches: Iterable[Batch]) -> Iterator[Batch]:
    """The sides that the copy does not hold. Those of one image go together, or one may expire."""
    held: dict[str, set[str]] = {side: set() for side in SIDES}
    for batch in copy.export():
        for side, ids in held.items():
            ids.update(_carried(batch, side))
    for batch in batches:
        wanted = {side: set(_carried(batch, side)) - ids for side, ids in held.items()}
        images_by_sides: dict[tuple[str, ...], list[int]] = {}
        for image, image_id in enumerate(batch.image_ids):
            if sides := tuple(side for side in SIDES if image_id in wanted[side]):
                images_by_sides.setdefault(sides, []).append(image)
        for sides, images in images_by_sides.items():
            part = take_images(batch, np.array(images))
            for side in set(SIDES).difference(sides):
                setattr(part, side, None)
            yield part


def _send(copy: Session, batches: Iterable[Batch]) -> set[str]:
    """Returns the images that had expired there."""
    errors: list[Exception] = []
    with copy.stream(on_error=errors.append) as stream:
        for batch in batches:
            stream.add_batch(**{field.name: getattr(batch, field.name) for field in fields(batch)})
            if not all(isinstance(error, ImagesRefused) for error in errors):
                break
    expired = set()
    for error in errors:
        refusals = error.refusals if isinstance(error, ImagesRefused) else None
        if not refusals or any(refusal.reason != "expired" for refusal in refusals):
            raise error
        expired |= {refusal.image_id for refusal in refusals}
    return expired


def _completed(copy: Session, original: SessionInfo) -> SessionInfo:
    """It may have more, from writers that have moved over; under retention, it may have fewer."""
    info = copy.info()
    if _counts_misses(original) and _expires(info) and info.images.waiting_for_detections:
        raise Failure(
            f"the original is finished, and the copy {info.name!r} cannot count as missed the "
            f"{counted(info.images.waiting_for_detections, 'image')} without detections: "
            f"{_START_AGAIN}"
        )
    if original.finished:
        info = copy.finish()
    held, wanted = (sum(one.images.to_dict().values()) for one in (info, original))
    is_short = held < wanted or info.images.scored < original.images.scored
    if is_short and not _expires(info) and not _expires(original):
        raise Failure(
            f"the copy {info.name!r} has {counted(held, 'image')}, {info.images.scored:,} scored, "
            f"and the original has {wanted:,}, {original.images.scored:,} scored",
            Exit.SERVER,
        )
    return info
