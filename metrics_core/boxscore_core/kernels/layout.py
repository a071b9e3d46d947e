"""The columns and bit layouts that kernels share."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]

XYXY, XYWH, CXCYWH = range(3)

# An object's flags.
CROWD, DIFFICULT = 1, 2

# A lane is one matching problem, and a word holds them all: bit 16 * size bucket + threshold.
BUCKETS = 4  # all, small, medium, large
LANE_STRIDE = 16
THRESHOLDS_PER_WORD = 15
OPERATING_LANE = 1 << 15  # the operating point's IoU, with no size bucket and no cap
ALL_SIZES_LANES = OPERATING_LANE - 1
AMONG_TOP_1, AMONG_TOP_10 = 1 << 31, 1 << 47  # spare bits: rank within image and class

# A detection's outcome, one byte. Bits 0 to 3 are the size buckets that it counts in.
HIT = 16  # matched in some lane, and so has a row of hit columns
TRUE_POSITIVE, IGNORED = 32, 64  # at the operating point
OVER_CAP = 128

# The hit columns: true-positive lanes; lanes in which it counts though outside the bucket, or
# is dropped though inside; and the object that it matched at the operating point, or -1.
FOUND, FLIPPED, PARTNER = range(3)


class Rows(NamedTuple):
    """One side of many images. One of the two box arrays is empty, so kernels compile once."""

    narrow_boxes: Array  # float32 (rows, 4)
    wide_boxes: Array  # float64 (rows, 4)
    values: Array  # a detection's score; an object's area, or -1
    flags: Array  # objects only
    starts: Array  # by image
    counts: Array  # by image; -1 where the side is absent


class Scene(NamedTuple):
    """Everything that matching reads."""

    detections: Rows
    detection_classes: Array
    truth: Rows
    truth_classes: Array
    scales: Array  # (images, 2): what turns a box into pixels
    box_format: int


class Rule(NamedTuple):
    """A protocol and a query, as matching needs them."""

    levels: Array  # every lane's IoU threshold, rising, and padded with 2 to LANE_STRIDE
    reach: Array  # reach[n]: the lanes of the first n levels
    bucket_lanes: Array  # bucket_lanes[bucket bits]: the lanes of those buckets
    size_buckets: bool
    cap: int
    best_object_only: bool
    side_padding: float
    drop_crowds: bool
    ignored_flags: int  # objects with any of these are never a miss
    across_classes: bool
    cap_whole_image: bool  # or else each class within it


class Outcomes(NamedTuple):
    """Matched detections, a row each, and the hit columns of those that are hits."""

    rows: Array  # in the store
    images: Array
    kinds: Array  # the outcome bytes
    hits: Array
