"""A session as a data set."""

import numpy as np
from numpy.typing import NDArray

import boxscore
from boxscore.formats import Dataset
from boxscore.model.batches import join_batches, sides_of
from boxscore.model.inputs import ABSENT
from boxscore.model.results import SessionSettings
from boxscore.model.shapes import COCO_SIGMAS

from .fitting import to_pixels
from .images import choose
from .terminal import counted, progress


def download(session: boxscore.Session, include_waiting: bool) -> Dataset:
    """The scored images, or all. The notes say where another tool's numbers will differ."""
    info, settings = session.info(), session.settings
    batches = []
    with progress("Downloading", sum(info.images.fields().values())) as advance:
        for batch in session.export():
            batches.append(batch)
            advance(len(batch.image_ids))
    batch = join_batches(batches)

    count = len(batch.image_ids)
    detected, labelled = (
        np.zeros(count, bool) if side is None else side.counts != ABSENT
        for side in (batch.detections, batch.ground_truth)
    )
    kept = np.flatnonzero((labelled & (detected | info.finished)) | include_waiting)
    data = as_dataset(batch, settings, kept)

    if waiting := count - len(kept):
        data.notes.append(
            f"left out {counted(waiting, 'image')} with one side only; see --include-waiting"
        )
    if data.normalized and (data.sizes is None or not data.sizes.all()):
        data.sizes = None
        data.notes.append("boxes are written as fractions, since not every image has a size")
    if data.truth and data.truth.area is not None:
        data.truth.area = np.where(data.truth.area == ABSENT, np.nan, data.truth.area)
    if data.truth and _has_difficult_objects(data.truth):
        data.notes.append("pycocotools counts difficult objects, as --include-difficult does")
    if data.sigmas:
        data.notes.append('pycocotools needs the categories\' "sigmas" as params.kpt_oks_sigmas')
    return data


def as_dataset(
    batch: boxscore.Batch, settings: SessionSettings, images: NDArray[np.intp]
) -> Dataset:
    """Some images of an export. Shapes other than boxes have their image's size, so are pixels."""
    data = Dataset(
        batch.image_ids,
        settings.classes or _renumber_learnt(batch),
        settings.box_format or "xywh",
        settings.normalized,
        batch.sizes,
        batch.detections,
        batch.ground_truth,
        file_names=None if batch.file_names is None else [n or None for n in batch.file_names],
        geometry=settings.geometry,
        sigmas=None if settings.sigmas in ([], list(COCO_SIGMAS)) else settings.sigmas,
        frequencies=settings.frequencies,
    )
    data = choose(data, images)
    if data.normalized and data.geometry != "box" and data.sizes is not None:
        to_pixels(data, data.sizes)
    return data


def _has_difficult_objects(truth: boxscore.GroundTruth) -> bool:
    """A crowd is never a miss in any case."""
    difficult, crowd = (np.asarray(mark, np.bool_) for mark in (truth.difficult, truth.crowd))
    return bool((difficult & ~crowd).any())


def _renumber_learnt(batch: boxscore.Batch) -> dict[int, str]:
    """Number the class names that a session learnt from 0, in order. Returns them by label."""
    sides = [side for side in sides_of(batch).values() if side.label_names is not None]
    names = np.array(sorted(set().union(*(side.label_names for side in sides))), object)
    for side in sides:
        side.labels, side.label_names = names.searchsorted(side.label_names), None
    return dict(enumerate(names.tolist()))
