"""Compile or load every kernel, so that no request waits for the compiler."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from .batch import Detections, GroundTruth
from .evaluator import Evaluator
from .kernels.compiler import CACHE_FOLDER, is_cached
from .metrics.bootstrap import Resampler
from .threads import WORKERS

_HOME = Path(__file__).parent.parent  # `python -c` imports from its folder: make that this copy


def warm_up() -> None:
    if CACHE_FOLDER is not None and WORKERS > 1 and not is_cached():
        # numba compiles on one core, so another process puts half the kernels into the cache.
        program = f"from {__name__} import use_box_kernels; use_box_kernels()"
        with subprocess.Popen(
            [sys.executable, "-c", program], cwd=_HOME, stderr=subprocess.DEVNULL
        ):
            use_ranking_kernels()
    use_ranking_kernels()
    use_box_kernels()
    evaluator = _evaluator([[0, 0, 1, 1]], box_format="xywh")
    evaluator.metrics(protocol="yolo")


def _evaluator(boxes: Any, **settings: Any) -> Evaluator:
    evaluator = Evaluator(on_duplicate="replace", **settings)
    for image in (1, 2, 3):
        evaluator.add_batch([image], Detections(boxes, [0.9], [0]), GroundTruth(boxes, [0]))
    return evaluator


def use_box_kernels() -> None:
    _evaluator([[0, 0, 1, 1]], box_format="xywh").image(1)


def use_ranking_kernels() -> None:
    """Labels without boxes reach them with no matching."""
    evaluator = _evaluator(None, task="classification")
    evaluator.calibration()
    evaluator.add_batch([1], Detections(None, [0.8], [0]))
    with evaluator._scope({}, None) as scope:
        sampler = Resampler(scope)
        sampler.evaluate(sampler.images)
        scope.view.ranking.count(scope.scores, 0.0)
