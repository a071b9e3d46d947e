"""IoU between boxes that the caller holds."""

from typing import Any

import numpy as np

from .config import box_format_code
from .errors import require
from .kernels.geometry import overlap_pairs
from .kernels.layout import XYWH, Array


def iou(first: Any, second: Any, *, box_format: str, crowd: Any = None) -> Array:
    """The (n, m) IoU of boxes (n, 4) with boxes (m, 4), in float64 and as pycocotools has it.

    Against a box that `crowd` (m,) marks, the value is the share of the first box inside it.
    """
    ours, theirs = _boxes(first, "first"), _boxes(second, "second")
    marks = np.array(np.zeros(len(theirs)) if crowd is None else crowd, np.bool_)
    require(marks.shape == (len(theirs),), "crowd", f"{len(theirs)} flags", f"shape {marks.shape}")
    out = np.empty((len(ours), len(theirs)))
    overlap_pairs(ours, theirs[None], marks, box_format_code(box_format), 0.0, out)
    return out


def paired_iou(first: Array, second: Array, padding: float) -> Array:
    """The IoU of each xywh box with its like-numbered partner."""
    out = np.empty((len(first), 1))
    overlap_pairs(first, second.reshape(-1, 1, 4), np.zeros(1, np.bool_), XYWH, padding, out)
    return out[:, 0]


def _boxes(values: Any, field: str) -> Array:
    boxes = np.array(values, np.float64, order="C")
    fits = boxes.size == 0 or (boxes.ndim <= 2 and boxes.shape[-1:] == (4,))
    require(fits, field, "boxes of shape (n, 4)", boxes.shape)
    require(np.isfinite(boxes).all(), field, "finite", "NaN or infinity")
    return boxes.reshape(-1, 4)
