"""The public data sets, read by the project's own readers."""

import numpy as np

from boxscore import Detections, GroundTruth
from boxscore.formats import ReadOptions, load

from .scenes import Image
from .support import public_data

_MANY = "padilla-voc100-multiformat"
_FILES = {
    "coco": (
        "coco-val2014-100",
        "instances_val2014_100.json",
        "instances_val2014_fakebbox100_results.json",
    ),
    "medwaste": ("roboflow-medwaste", "test/_annotations.coco.json", "coco_instances_results.json"),
    "teeth": ("ultralytics-teeth", "derived/gt.json", "derived/dt.json"),
    "cartucho": ("cartucho-map", "ground-truth", "detection-results"),
    "seven": ("padilla-7", "groundtruths", "detections"),
    "toy": ("padilla-toyexample", "gts_vocpascal_format", "dets_classname_abs_xyx2y2"),
    "voc100": (_MANY, "gts/pascalvoc_format", "dets/abs_xyx2y2"),
    "voc100-coco": (
        _MANY,
        "gts/coco_format_v1/instances_default.json",
        "derived/dt_for_coco_format_v1.json",
    ),
}


def read(name):
    folder, truth, detections = _FILES[name]
    folder = public_data(folder)
    options = ReadOptions(detection_names=folder / "voc.names" if name == "voc100" else None)
    return load(folder / truth, folder / detections, options)


def as_images(data):
    def split(side, column):
        values = getattr(side, column)
        values = np.zeros(len(side.labels), bool) if values is None else values
        return np.split(values, np.cumsum(side.counts)[:-1])

    found = zip(
        *(split(data.detections, name) for name in ("boxes", "scores", "labels")), strict=True
    )
    truth = zip(*(split(data.truth, name) for name in ("boxes", "labels", "crowd")), strict=True)
    return [
        Image(image_id, Detections(*columns), GroundTruth(boxes, labels, crowd=crowd))
        for image_id, columns, (boxes, labels, crowd) in zip(
            data.image_ids, found, truth, strict=True
        )
    ]
