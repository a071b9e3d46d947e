"""Join the sides that were read into one batch."""

import numpy as np

from boxscore.formats import limits
from boxscore.formats.annotations import Annotations
from boxscore.formats.dataset import Dataset
from boxscore.formats.errors import FormatError, counted
from boxscore.formats.joining import units
from boxscore.formats.joining.class_table import ClassTable
from boxscore.formats.joining.classes import label_first, label_second
from boxscore.formats.joining.images import image_ids, join_images
from boxscore.formats.joining.shapes import add_image_labels, add_shapes
from boxscore.formats.joining.sizes import find_sizes
from boxscore.formats.values import Indices, encodable, renumbered
from boxscore.model.box_formats import convert
from boxscore.model.inputs import ABSENT, Detections, GroundTruth


def join(sides: list[Annotations], classes: ClassTable, box_format: str | None) -> Dataset:
    """`sides` is the truth and the detections, or one of them."""
    first, *others = sides
    for side in others:
        side.image = renumbered(side.image, join_images(first, side))
        side.images = first.images
    sizes = find_sizes(first)
    for side in sides:
        _group_by_image(side)
        units.settle_layout(side, sizes)
    box_format, normalized = units.unify(sides, sizes, box_format)
    labels = [label_first(classes, first)]
    labels += [label_second(classes, side, first, labels[0]) for side in others]
    labels[0] = _repeat_regions(first, labels[0], sorted(classes.names))

    file_names = [image.file_name and encodable(image.file_name) for image in first.images]
    videos = [image.video and encodable(image.video) for image in first.images]
    is_unknown = np.isnan(sizes)
    data = Dataset(
        image_ids(first),
        dict(sorted(classes.names.items())),
        box_format,
        normalized,
        None if is_unknown.all() or (normalized and is_unknown.any()) else np.nan_to_num(sizes),
        file_names=file_names if any(file_names) else None,
        videos=videos if any(videos) else None,
    )
    for side, label in zip(sides, labels, strict=True):
        side.source.check_rejected(len(label))
        side.source.note_rejected()
        counts = np.diff(side.image.searchsorted(np.arange(len(sizes) + 1)))
        if side.source.scored:
            data.detections = Detections(side.boxes, side.scores, label, counts=counts)
        else:
            data.truth = _ground_truth(side, label, counts)
    add_shapes(data, sides)
    if not first.source.scored:
        add_image_labels(data, first, classes)
    data.notes = list(dict.fromkeys(note for side in sides for note in side.source.notes))
    return data


def _group_by_image(side: Annotations) -> None:
    """Sort the rows by image, keeping file order within one, and drop those of skipped images."""
    if len(side.image) and (side.image[0] < 0 or (side.image[1:] < side.image[:-1]).any()):
        side.keep(np.argsort(side.image, kind="stable")[np.count_nonzero(side.image < 0) :])


def _repeat_regions(side: Annotations, labels: Indices, every_label: list[int]) -> Indices:
    """A region that absorbs detections of any class becomes a crowd region of each class.

    Of each, and not only of those detected in its image: the truth must serve for detections that
    come later, and for other models'. It is marked difficult too, so that it does not count as a
    sign that the class is in the image.
    """
    if side.any_class is None:
        return labels
    regions = int(side.any_class.sum())
    if regions * len(every_label) > limits.REGION_COPIES:
        raise FormatError(
            f"{side.source} has {regions:,} regions to ignore, for {len(every_label):,} classes; "
            f"their product may be at most {limits.REGION_COPIES:,}"
        )
    side.source.note(
        f"{counted(regions, 'region')} to ignore in {side.source} read as a crowd of every class; "
        "the yolo protocols leave crowds out"
    )
    rows = np.arange(len(labels)).repeat(np.where(side.any_class, len(every_label), 1))
    is_region, labels = side.any_class[rows], labels[rows]
    labels[is_region] = np.tile(every_label, regions)
    side.keep(rows)
    side.crowd = is_region
    side.difficult = is_region if side.difficult is None else side.difficult | is_region
    return labels


def _ground_truth(side: Annotations, labels: Indices, counts: Indices) -> GroundTruth:
    area = side.area
    if area is not None and (missing := np.isnan(area)).any():
        box_area = convert(side.boxes, side.box_formats[0], "xywh")[:, 2:].prod(axis=1)
        own_area = box_area if side.outlines is None else ABSENT
        area = None if missing.all() else np.where(missing, own_area, area)
    return GroundTruth(
        side.boxes, labels, crowd=side.crowd, area=area, difficult=side.difficult, counts=counts
    )
