"""Compile or load every kernel, so that no request waits for the compiler."""

from .batch import Detections, GroundTruth
from .evaluator import Evaluator


def warm_up() -> None:
    evaluator = Evaluator(box_format="xywh", on_duplicate="replace")
    box = [[0.0, 0.0, 10.0, 10.0]]
    for image, score in ((1, 0.9), (2, 0.9), (3, 0.9), (1, 0.8)):
        evaluator.add_batch([image], Detections(box, [score], [0]), GroundTruth(box, [0]))
        evaluator.metrics()
    evaluator.metrics(protocol="yolo")
    evaluator.presence()
    evaluator.calibration()
    evaluator.image(1)
    evaluator.uncertainty(resamples=2)
