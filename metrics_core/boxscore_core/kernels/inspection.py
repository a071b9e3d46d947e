"""One pass over arriving boxes, for validation, notices and duplicate checks."""

from .compiler import kernel, step
from .geometry import raw_box, to_xywh
from .layout import Array, Rows
from .machine import float_bits, unsigned

# What is learnt about each image. A "first" is a position in the image, or -1.
FACTS = 6
FINGERPRINT, FIRST_NOT_FINITE, FIRST_INVERTED, INVERTED, BEYOND_UNIT, FAR_BEYOND_UNIT = range(FACTS)


@step
def _mix(state: int, word: int) -> int:
    # A bijection of either argument, so a change to any one number always shows.
    state = (state ^ word) * 0x2545F4914F6CDD1D
    return state ^ ((state >> 32) & 0xFFFFFFFF)


@kernel
def inspect_images(
    side: Rows, labels: Array, box_format: int, facts: Array, first: int, last: int
) -> None:
    has_boxes = len(side.narrow_boxes) + len(side.wide_boxes) > 0
    for image in range(first, last):
        start, count = side.starts[image], side.counts[image]
        fingerprint, not_finite, first_inverted, inverted, extent = count + 1, -1, -1, 0, 0.0
        for row in range(start, start + count):
            box = raw_box(side, row) if has_boxes else (0.0, 0.0, 0.0, 0.0)
            a, b, c, d = box
            value = side.values[unsigned(row)]
            if a * 0 + b * 0 + c * 0 + d * 0 + value * 0 != 0 and not_finite < 0:
                not_finite = row - start
            _, _, width, height = to_xywh(box, box_format)
            if min(width, height) < 0:
                first_inverted = first_inverted if inverted else row - start
                inverted += 1
            extent = max(extent, max(max(a, b), max(c, d)))
            flags = side.flags[unsigned(row)] if len(side.flags) else 0
            state = _mix(labels[unsigned(row)] * 4 + flags, float_bits(value + 0.0))
            # Adding zero turns -0.0 into 0.0.
            state = _mix(_mix(state, float_bits(a + 0.0)), float_bits(b + 0.0))
            state = _mix(_mix(state, float_bits(c + 0.0)), float_bits(d + 0.0))
            fingerprint = _mix(fingerprint, state)
        facts[image, FINGERPRINT] = fingerprint
        facts[image, FIRST_NOT_FINITE] = not_finite
        facts[image, FIRST_INVERTED] = first_inverted
        facts[image, INVERTED] = inverted
        facts[image, BEYOND_UNIT] = extent > 1.05  # unclipped normalised boxes spill a little
        facts[image, FAR_BEYOND_UNIT] = extent > 4


@kernel
def look_up_classes(
    labels: Array, direct: Array, known: Array, known_classes: Array, classes: Array
) -> int:
    """Each label's class, from a table or else a search. Returns how many are unknown."""
    unknown = 0
    for row in range(len(labels)):
        label = labels[row]
        if 0 <= label < len(direct):
            found = direct[unsigned(label)]
        else:
            low, high = 0, len(known)
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if known[middle] < label else (low, middle)
            found = known_classes[low] if low < len(known) and known[low] == label else -1
        classes[row] = found
        unknown += found < 0
    return unknown


@kernel
def mark_labels(labels: Array, seen: Array) -> bool:
    """Set seen[label] for every label. False if one is beyond it."""
    for row in range(len(labels)):
        if not 0 <= labels[row] < len(seen):
            return False
        seen[unsigned(labels[row])] = True
    return True
