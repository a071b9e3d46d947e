"""The one table of a batch's columns. Checking, slicing, joining, encoding and storing read it."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .inputs import ABSENT, Detections, GroundTruth
from .masks import Masks
from .ragged import Ragged
from .results.common import SessionSettings
from .shapes import NUMBERS_PER_KEYPOINT, ORIENTED_WIDTHS


class Column(NamedTuple):
    name: str  # in Python and in images.proto alike
    dtype: Any  # np.floating: float32 where that loses nothing, and otherwise float64
    row_shape: tuple[int, ...] = ()  # of a ragged column, that of a row that is right
    unset: Any = None  # stands in the rows that lack it; None if it is required
    holder: Any = np.ndarray  # or Ragged or Masks, whose rows differ in length


BOXES = Column("boxes", np.floating, (4,), unset=ABSENT)
LABELS = Column("labels", np.int32)
LABEL_NAMES = Column("label_names", np.str_, unset="")  # held as objects; in no session's layout
MASKS = Column("masks", None, holder=Masks)
KEYPOINTS = Column("keypoints", np.floating, holder=Ragged)
SHAPES = (BOXES, MASKS, KEYPOINTS)

SIDE_TYPES: dict[str, Any] = {"detections": Detections, "ground_truth": GroundTruth}
SIDES = tuple(SIDE_TYPES)

# The columns that each side has, a row a box.
Columns = dict[str, tuple[Column, ...]]
EVERY_COLUMN: Columns = {
    "detections": (LABELS, LABEL_NAMES, *SHAPES, Column("scores", np.floating)),
    "ground_truth": (
        LABELS,
        LABEL_NAMES,
        *SHAPES,
        Column("crowd", np.bool_, unset=False),
        Column("difficult", np.bool_, unset=False),
        Column("area", np.float64, unset=ABSENT),
    ),
}
_BESIDE_SHAPES: Columns = {
    side: tuple(column for column in columns if column not in (*SHAPES, LABEL_NAMES))
    for side, columns in EVERY_COLUMN.items()
}
# Those of a side with a list of labels for each image.
LABEL_LISTS: Columns = {
    "detections": (),
    "ground_truth": (
        Column("verified", np.int32, unset=(), holder=Ragged),
        Column("not_exhaustive", np.int32, unset=(), holder=Ragged),
    ),
}
# A row an image. Timings and tags are such columns too, under names that the caller chooses.
IMAGE_COLUMNS = (
    Column("sizes", np.float64, (2,), unset=0),
    Column("timestamps", np.float64, unset=ABSENT),
    Column("file_names", object, unset=""),
    Column("arrivals", np.float64, unset=ABSENT),
)
NAMED_COLUMNS = (Column("timings", np.float64, unset=ABSENT), Column("tags", object, unset=""))


class Layout(Columns):
    """The columns of a session, with its shapes at their widths, and what their numbers mean."""

    def __init__(self, settings: SessionSettings) -> None:
        self.box_format, self.normalized = settings.box_format, settings.normalized
        self.has_only_boxes = bool(self.box_format) and settings.geometry in ("box", "oriented")
        self._classes = settings.classes
        shapes = _shape_columns(settings)
        super().__init__({side: (*columns, *shapes) for side, columns in _BESIDE_SHAPES.items()})

    @property
    def is_oriented(self) -> bool:
        return self.box_format in ORIENTED_WIDTHS

    @cached_property
    def declared_labels(self) -> dict[str, int]:
        """By name."""
        return {name: label for label, name in self._classes.items()}


def _shape_columns(settings: SessionSettings) -> list[Column]:
    shapes, box_format = [], settings.box_format
    if settings.geometry == "mask":
        shapes.append(MASKS)
    elif settings.geometry == "keypoints":
        shapes.append(KEYPOINTS._replace(row_shape=(len(settings.sigmas) * NUMBERS_PER_KEYPOINT,)))
    if box_format and shapes:
        shapes.append(BOXES)
    elif box_format:
        shapes.append(BOXES._replace(row_shape=(ORIENTED_WIDTHS.get(box_format, 4),), unset=None))
    return shapes
