"""What the caller can state when the files do not."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from boxscore.formats import limits
from boxscore.formats.errors import FormatError
from boxscore.model.shapes import BOX_FORMATS as BOX_FORMATS
from boxscore.model.shapes import GEOMETRIES

FORMATS = (
    *("coco", "yolo", "text", "voc", "cvat", "labelme", "csv", "parquet", "jsonl"),
    *("huggingface", "createml", "label-studio", "mot", "kitti", "visdrone", "dota"),
)

_CHOICES = {
    "geometry": GEOMETRIES,
    "truth_format": FORMATS,
    "detections_format": FORMATS,
    "truth_box_format": BOX_FORMATS,
    "detections_box_format": BOX_FORMATS,
    "score_column": ("second", "last"),
    "image_key": ("id", "name"),
}
# What each option applies to, for the error about one that has no effect.
SCOPES = {
    "sigmas": "--geometry keypoints",
    "keypoint_names": "LabelMe's points, with --geometry keypoints",
    "image_labels": "truth",
    "hierarchy": "truth",
    "expand_detections": "detections that are read with --hierarchy",
    "truth_format": "truth in files",
    "detections_format": "detections in files",
    "truth_box_format": "truth",
    "detections_box_format": "detections",
    "score_column": "detections in text rows of a class, a score and a box",
    "truth_columns": "truth in a table",
    "detections_columns": "detections in a table",
    "names": "files that number their classes",
    "detection_names": "detections that number their classes",
    "class_offset": "detections that number their classes",
    "image_size": "images whose sizes the files do not give",
    "sizes": "images that it lists, and whose sizes the files do not give",
    "images": "images that are in that folder, and whose sizes the files do not give",
    "split": "a data.yaml, or a folder or table that holds several splits",
    "skip_unknown_images": "detections that are read together with the truth",
    "mend_flipped_boxes": "truth",
    "annotator": "truth in Label Studio's JSON",
    "model_version": "detections in Label Studio's JSON",
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is the command-line flag of the same name. Unset means: work it out, or stop.

    A field that is set and has no effect on the inputs is an error.
    """

    # The shapes to read: "box" when unset, "mask", "keypoints" or "oriented".
    geometry: str | None = None
    # For keypoints: the spread of each.
    sigmas: Sequence[float] | None = None
    # For LabelMe's keypoints: their comma-separated labels, in order.
    keypoint_names: str | None = None
    # Open Images' CSV file of image-level labels, and its JSON file of classes within classes.
    image_labels: str | Path | None = None
    hierarchy: str | Path | None = None
    # Copy detections to their wider classes, as the hierarchy does with the truth.
    expand_detections: bool = False
    # One of FORMATS.
    truth_format: str | None = None
    detections_format: str | None = None
    # One of BOX_FORMATS.
    truth_box_format: str | None = None
    detections_box_format: str | None = None
    # In text rows: "second" (after the class) or "last".
    score_column: str | None = None
    # Comma-separated names for the columns of a table, in order.
    truth_columns: str | None = None
    detections_columns: str | None = None
    # A names file or data.yaml that class numbers index.
    names: str | Path | None = None
    # The same for the detections, where they are numbered differently from the truth.
    detection_names: str | Path | None = None
    # The detections' class number minus the truth's (or the names file's).
    class_offset: int | None = None
    # The width and height of every image.
    image_size: tuple[float, float] | None = None
    # A CSV file of file_name, width, height; or annotations that hold the sizes.
    sizes: str | Path | None = None
    # The folder of the images, read for their sizes.
    images: str | Path | None = None
    # What identifies an image: its "id" or its file "name".
    image_key: str | None = None
    # The split to read, or "all". A data.yaml's "val" when unset.
    split: str | None = None
    # Drop, rather than refuse, detections on images that the truth lacks.
    skip_unknown_images: bool = False
    # Drop, rather than refuse, unreadable truth and any number of unreadable detections.
    skip_bad_boxes: bool = False
    # Swap the edges of truth boxes that have a negative width or height.
    mend_flipped_boxes: bool = False
    # In Label Studio's JSON: whose annotations (`completed_by`), and which model's predictions.
    annotator: str | None = None
    model_version: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise FormatError(f"{flag(name)} is {value!r}; use one of {', '.join(choices)}")
        size = self.image_size
        if size is not None and (
            len(size) != 2 or not all(0 < n <= limits.IMAGE_SIDE for n in size)
        ):
            raise FormatError(f"--image-size is {size!r}; give a positive width and height")


def flag(field_name: str) -> str:
    return "--" + field_name.replace("_", "-")
