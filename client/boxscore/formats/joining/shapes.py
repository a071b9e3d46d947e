"""What a joined data set has beyond boxes: other shapes, and labels of whole images."""

from typing import Any

import numpy as np

from boxscore.formats.annotations import Annotations, Category
from boxscore.formats.dataset import Dataset
from boxscore.formats.errors import FormatError, examples
from boxscore.formats.joining.class_table import ClassTable, name_of
from boxscore.formats.outlines import NOUNS
from boxscore.model.inputs import ABSENT, GroundTruth
from boxscore.model.ragged import Ragged
from boxscore.model.shapes import COCO_SIGMAS, NUMBERS_PER_KEYPOINT


def add_shapes(data: Dataset, sides: list[Annotations]) -> None:
    source = sides[0].source
    data.geometry = source.geometry
    if data.geometry == "box":
        if len(held := {side.holds for side in sides}) == 1 and (more := held.pop()):
            source.note(f"the files hold {NOUNS[more]}; to score those, pass --geometry {more}")
            data.has_boxless_masks = more == "mask" and sides[-1].boxless is not None
        return
    for side in sides:
        columns: Any = data.detections if side.source.scored else data.truth
        if data.geometry == "oriented":
            columns.boxes, data.box_format = side.outlines, "corners"
            continue
        setattr(columns, "masks" if data.geometry == "mask" else "keypoints", side.outlines)
        if side.boxless is not None:
            columns.boxes = np.where(side.boxless[:, None], ABSENT, columns.boxes)
    if data.geometry == "keypoints":
        data.stated_sigmas = next(filter(None, (side.source.sigmas for side in sides)), None)
        data.sigmas = list(source.use("sigmas") or data.stated_sigmas or ()) or _sigmas(sides)


def _sigmas(sides: list[Annotations]) -> list[float] | None:
    """Where none are stated."""
    source = sides[0].source
    poses: list[Any] = [side.outlines for side in sides]
    counts = np.unique(np.concatenate([rows.lengths for rows in poses])) // NUMBERS_PER_KEYPOINT
    if len(counts) > 1:
        raise FormatError(
            f"the poses differ in their number of keypoints: {examples(counts.tolist())}"
        )
    if not len(counts) or counts[0] == len(COCO_SIGMAS):
        return None
    if sides[0].format not in ("yolo", "ultralytics"):
        raise FormatError(
            f"the poses have {counts[0]} keypoints, and COCO's sigmas are for {len(COCO_SIGMAS)}; "
            "give each one's with --sigmas"
        )
    source.note(f"each sigma is 1/{counts[0]}, as in Ultralytics; --sigmas gives others")
    return [1 / int(counts[0])] * int(counts[0])


def add_image_labels(data: Dataset, side: Annotations, classes: ClassTable) -> None:
    """`side` is the truth."""
    truth: GroundTruth | Any = data.truth
    by_name = {name: label for label, name in classes.names.items()}
    names = {category.id: category.name for category in side.categories}

    def label(category: Category) -> int | None:
        """None for a class that a session lacks, which no detection can have."""
        name = category.name or names.get(category.id) or name_of(category)
        if name not in by_name and category.id is None and not classes.closed:
            by_name[name] = classes.add(side, None, name)
        is_same_id = classes.names.get(-1 if category.id is None else category.id) in (
            name,
            str(category.id),
        )
        return category.id if is_same_id else by_name.get(name)

    for column in ("verified", "not_exhaustive"):
        lists = [getattr(image, column) for image in side.images]
        if any(lists):
            labels = {
                category: label(category)
                for category in dict.fromkeys(c for row in lists for c in row)
            }
            rows = [[labels[c] for c in row if labels[c] is not None] for row in lists]
            setattr(truth, column, Ragged.of_rows(rows, np.int32))
    groups = ((label(category), group) for category, group in side.frequencies.items())
    data.frequencies = {number: group for number, group in groups if number is not None}
    data.classes = dict(sorted(classes.names.items()))
