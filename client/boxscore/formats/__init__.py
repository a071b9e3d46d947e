"""Read ground truth and detections from the files people already have."""

from boxscore.formats._dataset import Dataset
from boxscore.formats._errors import FormatError
from boxscore.formats._load import load, read_detections, read_truth
from boxscore.formats._options import BOX_FORMATS, FORMATS, ReadOptions
from boxscore.formats._write_coco import write_coco

__all__ = [
    "BOX_FORMATS",
    "FORMATS",
    "Dataset",
    "FormatError",
    "ReadOptions",
    "load",
    "read_detections",
    "read_truth",
    "write_coco",
]
