"""Every limit on data and queries. docs/operations.md lists them."""

BOXES_PER_IMAGE = 100_000  # a side
ROWS_PER_SESSION = 2**31 - 1  # a side
CLASSES = 50_000
LARGEST_LABEL = 2**31 - 1
IMAGE_ID_LENGTH = 1_024
NAME_LENGTH = 256  # of a class, a tag, a tag's value or a stage
TAGS = 64  # names a session
STAGES = 64

IOU_THRESHOLDS = 100
CURVE_POINTS = 10_000  # a curve
CURVE_POINTS_PER_ANSWER = 60_000
BINS = 1_000
GROUPS = 1_000  # rows of a group-by or a trend
LISTED_TAG_VALUES = 100
PAGE_SIZE = 1_000
RESAMPLES = 10_000
RESAMPLED_DETECTIONS = 10_000_000_000  # resamples x detections
