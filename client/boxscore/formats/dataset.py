"""What loading gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxscore.model.inputs import Detections, GroundTruth


@dataclass
class Dataset:
    """Both sides as one batch, their rows grouped by image in the order of `image_ids`."""

    image_ids: list[int] | list[str]
    classes: dict[int, str]
    box_format: str
    # True only when the boxes are fractions of images whose sizes are not all known.
    normalized: bool = False
    # (images, 2): width and height, or 0, 0 where unknown. None if all are; with
    # `normalized`, if any is.
    sizes: NDArray[np.float64] | None = None
    detections: Detections | None = None
    truth: GroundTruth | None = None
    # What was inferred from the data, one line a fact.
    notes: list[str] = field(default_factory=list)
    # Each image's file name, and its video or sequence. An image's is None where the files do
    # not give it, and the list is None if they give none.
    file_names: list[str | None] | None = None
    videos: list[str | None] | None = None
    # Beside masks or keypoints, a row that has no box of its own has -1 four times.
    geometry: str = "box"
    # None stands for COCO's.
    sigmas: list[float] | None = None
    # Those that the files state, which the option overrides.
    stated_sigmas: list[float] | None = None
    # LVIS's "r", "c" or "f", by label.
    frequencies: dict[int, str] = field(default_factory=dict)
    # The boxes were taken from masks, which both sides have. COCO sizes such detections by mask.
    has_boxless_masks: bool = False

    @property
    def tags(self) -> dict[str, list[str]]:
        """For `add_batch`. With the tag `video`, intervals resample whole videos."""
        return {"video": [video or "" for video in self.videos]} if self.videos else {}

    def settings(self) -> dict[str, Any]:
        """Those of an evaluator or a session that takes this data."""
        names = ("geometry", "box_format", "normalized", "classes", "sigmas", "frequencies")
        return {name: getattr(self, name) for name in names}

    def add_to(self, target: Any, *, tags: Mapping[str, str] | None = None) -> None:
        """Add every image to an evaluator or a stream, with these tags beside its own."""
        target.add_batch(
            self.image_ids,
            self.detections,
            self.truth,
            sizes=self.sizes,
            file_names=self.file_names,
            tags={**self.tags, **(tags or {})},
        )
