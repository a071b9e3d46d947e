"""What the numbers of a box mean, where a file does not say.

A reading is taken only when the others would put boxes where boxes cannot be.
"""

from functools import reduce

import numpy as np

from boxscore.formats.annotations import Annotations
from boxscore.formats.errors import FormatError
from boxscore.formats.options import BOX_FORMATS
from boxscore.formats.source import are_strays
from boxscore.formats.values import Floats, Mask
from boxscore.model.box_formats import convert

# Unclipped boxes overhang the image a little: this share of a box's side is let pass.
_OVERHANG = 0.2
# Shares of impossible boxes: a reading is out at the first, and beyond doubt wrong at the second.
_RULED_OUT = 0.05
_ABSURD = 0.25
_LARGEST_FRACTION = 2.0
_LARGEST_UNCLIPPED_FRACTION = 10.0
_ENOUGH_BOXES = 15
_SAMPLE = 4096
_BLOCK_ROWS = 1 << 14
_UNIT = np.ones((1, 2))


def is_normalized(boxes: Floats) -> bool:
    """Whether most boxes are fractions of the image. Rows of zeros say nothing."""
    sample = np.asfortranarray(_sample(boxes))  # numpy is slow along a short axis
    small = (np.abs(sample) <= _LARGEST_FRACTION).all(axis=1)
    fractional = (sample != sample.round()).any(axis=1)
    return bool((small & fractional).sum() > (~small).sum())


def settle_units(side: Annotations) -> None:
    if side.normalized is None:
        side.normalized = is_normalized(side.boxes)
        if side.normalized:
            side.source.note(f"the boxes of {side.source} are fractions of the image")
            if side.area is not None and not (side.area > 1).any():
                side.area = None
    if not side.normalized:
        return
    if max(side.boxes.max(initial=0), -side.boxes.min(initial=0)) <= _LARGEST_FRACTION:
        return
    in_pixels = _reach_beyond(side.boxes, _LARGEST_FRACTION)
    if side.source.scored:
        # Models that do not clip their boxes put some far outside the image.
        far = int(in_pixels.sum())
        if are_strays(far, len(in_pixels) - far):
            return
        in_pixels = _reach_beyond(side.boxes, _LARGEST_UNCLIPPED_FRACTION)
    side.reject(
        in_pixels,
        lambda row: (
            f"the box {side.boxes[row].tolist()} is not in fractions of the image, "
            "as the boxes of this side must all be"
        ),
    )


def _reach_beyond(boxes: Floats, limit: float) -> Mask:
    """The rows with a number further from zero. A block at a time, which copies no long column."""
    blocks = np.array_split(boxes, len(boxes) // _BLOCK_ROWS + 1)
    return np.concatenate([reduce(np.maximum, np.abs(block).T) > limit for block in blocks])


def score_is_last(side: Annotations, numbered: bool) -> bool:
    """Decide for five-number rows, which `side` holds as if the score were last."""
    rows = np.column_stack([_sample(side.boxes), _sample(np.asarray(side.scores))])
    readings = {"second": (rows[:, 0], rows[:, 1:]), "last": (rows[:, 4], rows[:, :4])}
    if is_normalized(rows):
        stated = side.source.use_own("box_format")
        layouts = (stated,) if stated else ("cxcywh",) if numbered else BOX_FORMATS
        misfits = {
            column: min(_misfit(boxes, layout, _UNIT) for layout in layouts)
            for column, (_, boxes) in readings.items()
        }
        possible = _survivors(misfits)
    else:
        # Fractions beside a score in percent, or pixels beside a score of at most 1.
        possible = [name for name, (_, boxes) in readings.items() if is_normalized(boxes)] or [
            name for name, (score, _) in readings.items() if _are_probabilities(score)
        ]
    if len(possible) != 1:
        raise FormatError(
            f"{side.source}: the rows do not show whether the score follows the class or "
            "ends the row; pass --score-column second or --score-column last"
        )
    side.source.note(f"the score is the {possible[0]} column of {side.source}")
    return possible == ["last"]


def box_format(side: Annotations, sizes: Floats) -> str:
    """The layout of a side's boxes. `sizes` has a row for each of its images, NaN if unknown."""
    if stated := side.source.use_own("box_format"):
        return stated
    if not len(side.boxes):
        return side.box_formats[0]
    boxes = np.asfortranarray(_sample(side.boxes))
    limits = _UNIT if side.normalized else np.asfortranarray(sizes.take(_sample(side.image), 0))
    misfits = {layout: _misfit(boxes, layout, limits) for layout in BOX_FORMATS}
    path, flag = side.source, f"--{side.source.role}-box-format"
    if len(side.box_formats) == 1:
        (usual,) = side.box_formats
        fitting = [layout for layout, share in misfits.items() if share == 0]
        if usual != "xyxy" and misfits[usual] >= _ABSURD and fitting and _varied(boxes):
            raise FormatError(
                f"{path}: read as {usual}, {misfits[usual]:.0%} of the boxes leave their image, "
                f"but as {fitting[0]} none does; pass {flag} {fitting[0]} or {flag} {usual}"
            )
        return usual
    possible = _survivors({layout: misfits[layout] for layout in side.box_formats})
    if "xyxy" in possible and _ends_follow_starts(boxes):
        possible = ["xyxy"]
    customary = side.customary_box_format
    if len(possible) != 1 and customary and customary in (possible or side.box_formats):
        side.source.note(
            f"the boxes of {path} are taken as {customary}, as is usual for "
            f"its columns; if they are not, pass {flag}"
        )
        return customary
    if len(possible) != 1:
        choices = " or ".join(possible or side.box_formats)
        raise FormatError(f"{path}: the boxes could be {choices}; say which with {flag}")
    side.source.note(f"the boxes of {path} are {possible[0]}: no other layout fits them")
    return possible[0]


def _are_probabilities(column: Floats) -> bool:
    beyond = int((np.abs(column) > 1).sum())
    return are_strays(beyond, len(column) - beyond) and 2 * beyond < len(column)


def _sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _SAMPLE + 1]


def _misfit(boxes: Floats, layout: str, limits: Floats) -> float:
    """The share of boxes that are inside out or well outside the image."""
    corners = convert(boxes, layout, "xyxy")
    start, end = corners[:, :2], corners[:, 2:]
    slack = (end - start) * _OVERHANG
    return float(((slack < 0) | (start < -slack) | (end > limits + slack)).any(axis=1).mean())


def _survivors(misfits: dict[str, float]) -> list[str]:
    best = min(misfits.values())
    if best >= _ABSURD:
        return []
    return [name for name, share in misfits.items() if share < 3 * best + _RULED_OUT]


def _ends_follow_starts(boxes: Floats) -> bool:
    """Were the last two numbers sizes, they would not come this near the first two so often
    without ever falling below them."""
    start, end = boxes[:, :2], boxes[:, 2:]
    return (end < start).any(axis=1).mean() < 0.002 and _varied(
        boxes[(2 * start > end).any(axis=1)]
    )


def _varied(boxes: Floats) -> bool:
    return len(np.unique(boxes, axis=0)) >= _ENOUGH_BOXES
