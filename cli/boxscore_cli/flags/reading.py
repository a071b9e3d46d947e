"""The flags for reading files. Each has the name of a field of `ReadOptions`."""

from typing import Any

import click

from . import values
from .bundle import Bundle, Flags, flag

geometry_flag = flag(
    "--geometry",
    click.Choice(["box", "mask", "boundary", "keypoints", "oriented"]),
    "SHAPE",
    "box, mask, boundary, keypoints or oriented. Default: the session's, or box.",
)


class _Reading(Bundle):
    def take(self, values: dict[str, Any]) -> Flags:
        taken = super().take(values)
        if taken.get("geometry") == "boundary":
            taken["geometry"] = "mask"
        elif values.get("protocol") == "dota":
            taken.setdefault("geometry", "oriented")
        return taken


def _sigmas(text: str) -> list[float]:
    return [float(sigma) for sigma in text.split(",")]


read_flags = _Reading(
    "reading",
    "Reading files (needed only where the files do not say)",
    geometry_flag,
    flag("--sigmas", _sigmas, "S,S,...", "The spread of each keypoint. Default: COCO's 17."),
    flag("--keypoint-names", str, "A,B,...", "The labels of LabelMe's points, in order."),
    flag("--image-labels", str, "FILE", "Open Images' CSV of the classes verified in each image."),
    flag("--hierarchy", str, "FILE", "Open Images' JSON: copy the truth to each wider class."),
    flag("--expand-detections", bool, None, "Copy the detections to wider classes too."),
    flag(
        "--truth-format",
        str,
        "NAME",
        "coco, yolo, text, voc, cvat, labelme, csv, parquet, jsonl, huggingface, createml, "
        "label-studio, mot, kitti, visdrone or dota.",
    ),
    flag("--detections-format", str, "NAME", "The same for the detections."),
    flag("--truth-box-format", str, "NAME", "xyxy, xywh or cxcywh."),
    flag("--detections-box-format", str, "NAME", "The same for the detections."),
    flag("--score-column", str, "PLACE", "In text rows: second or last."),
    flag("--truth-columns", str, "NAMES", "A table's columns: image,xmin,ymin,xmax,ymax,class."),
    flag("--detections-columns", str, "NAMES", "The same for the detections."),
    flag("--names", str, "FILE", "The names file or data.yaml that class numbers index."),
    flag("--detection-names", str, "FILE", "The same for the detections, where it differs."),
    flag("--class-offset", int, "N", "The detections' class number minus the truth's."),
    flag("--image-size", values.image_size, "WxH", "The size of every image: 640x480."),
    flag("--sizes", str, "PATH", "A CSV of file_name,width,height, or annotations with sizes."),
    flag("--images", str, "DIR", "The images: for their sizes, and to show in a page or report."),
    flag("--image-key", str, "KEY", "What identifies an image: id or name."),
    flag("--split", str, "NAME", "The split to read, or all. Default: a data.yaml's val."),
    flag("--skip-unknown-images", bool, None, "Drop detections on images that the truth lacks."),
    flag("--skip-bad-boxes", bool, None, "Drop unreadable truth, and any number of detections."),
    flag("--mend-flipped-boxes", bool, None, "Swap the edges of truth boxes that are inside out."),
    flag("--annotator", str, "ID", "In Label Studio's JSON: whose annotations are the truth."),
    flag("--model-version", str, "NAME", "In Label Studio's JSON: whose predictions to score."),
)
