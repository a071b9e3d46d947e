"""Public data sets, as their authors saved them, against their known answers."""

from pathlib import Path

import numpy as np
import pytest

import boxscore_core
from boxscore.formats import FormatError, ReadOptions, load, read_truth
from tests.formats.helpers import objects, pycocotools_stats

DATA = Path(__file__).parents[2].parent / "shared" / "data"
VOC100 = DATA / "padilla-voc100-multiformat"
VOC_XML = VOC100 / "gts/pascalvoc_format"
VOC100_OPTIONS = ReadOptions(detection_names=VOC100 / "voc.names", sizes=VOC_XML)
TRUTH_FORMATS = ["coco_format_v1", "coco_format_v2"] + [
    f"{name}_format" for name in ("cvat", "labelme", "openimages", "pascalvoc", "yolo")
]

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the public data is not at {DATA}")


def mean_ap(data, **query):
    evaluator = boxscore_core.Evaluator(box_format=data.box_format, normalized=data.normalized)
    sides = (
        kind(**{name: getattr(side, name) for name in side.__dataclass_fields__})
        for kind, side in (
            (boxscore_core.Detections, data.detections),
            (boxscore_core.GroundTruth, data.truth),
        )
    )
    evaluator.add_batch(data.image_ids, *sides, sizes=data.sizes)
    return evaluator.metrics(**query).map


@pytest.mark.parametrize(
    ("folder", "truth", "detections", "expected"),
    [
        (
            "coco-val2014-100",
            "instances_val2014_100.json",
            "instances_val2014_fakebbox100_results.json",
            0.504580699,
        ),
        ("roboflow-medwaste", "test", "coco_instances_results.json", 0.217227175),
        ("ultralytics-teeth", "labels", "predictions.json", 0.634835488),
        ("ultralytics-teeth", "data.yaml", "predictions.json", 0.634835488),
        ("padilla-toyexample", "gts_coco_format", "dets_coco_format", 0.597923149),
        ("padilla-toyexample", "gts_coco_format", "dets_classname_abs_xyx2y2", 0.597923149),
        ("padilla-toyexample", "gts_vocpascal_format", "dets_classname_abs_xywh", 0.597923149),
        *((VOC100, f"gts/{name}", "dets/coco_format", 0.346958186) for name in TRUTH_FORMATS),
    ],
)
def test_coco_ap_with_no_options(tmp_path, folder, truth, detections, expected):
    data = load(DATA / folder / truth, DATA / folder / detections)
    # As fractions, an IoU that lies exactly on a threshold may round to either side of it.
    tolerance = 1e-4 if data.normalized else 1e-9
    assert pycocotools_stats(data, tmp_path)[0] == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("folder", "truth", "detections", "iou", "expected"),
    [
        ("cartucho-map", "ground-truth", "detection-results", 0.5, 0.310477),
        ("padilla-7", "groundtruths", "detections", 0.3, 0.245687),
        ("padilla-toyexample", "gts_vocpascal_format", "dets_coco_format", 0.75, 0.509722),
    ],
)
def test_voc_ap_with_no_options(folder, truth, detections, iou, expected):
    data = load(DATA / folder / truth, DATA / folder / detections)
    assert mean_ap(data, protocol="voc12", iou=iou) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("detections", ["abs_xyx2y2", "abs_xywh", "rel_xywh", "coco_format"])
def test_every_detection_format_leaves_difficult_objects_out(detections):
    data = load(VOC_XML, VOC100 / "dets" / detections, VOC100_OPTIONS)
    assert mean_ap(data, protocol="voc12") == pytest.approx(0.613875, abs=1e-6)


@pytest.mark.parametrize("name", TRUTH_FORMATS)
def test_every_truth_format_holds_the_same_objects(name):
    def sorted_objects(path):
        data = read_truth(path, ReadOptions(sizes=VOC_XML, image_key="name"))
        return sorted(
            (image, label, np.round(box, 2).tolist()) for image, label, box in objects(data)
        )

    assert sorted_objects(VOC100 / "gts" / name) == sorted_objects(VOC_XML)
    data = load(VOC100 / "gts" / name, VOC100 / "dets/abs_xyx2y2", VOC100_OPTIONS)
    score = mean_ap(data, protocol="voc12", include_difficult=True)
    assert score == pytest.approx(0.610913, abs=1e-6)


@pytest.mark.parametrize("name", TRUTH_FORMATS)
def test_detections_that_index_another_names_file_are_never_misread(name):
    with pytest.raises(FormatError, match="--detection-names"):
        load(VOC100 / "gts" / name, VOC100 / "dets/rel_xywh")
