"""Compile or load the kernels of boxes ahead of time, on two cores."""

import hashlib
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np

from boxscore.model.inputs import Detections, GroundTruth
from boxscore.model.queries import QUERIES

from .engine.matching import Matches
from .engine.protocols import PROTOCOLS
from .engine.ranking import Ranking
from .engine.scope import Scope
from .engine.sweep import average_precisions
from .evaluator import Evaluator
from .geometry.base import new_pairs
from .geometry.boxes import overlapping_pairs
from .runtime.compiler import CACHE_FOLDER, KERNELS, source_digest
from .runtime.threads import WORKERS
from .store.summaries import Summaries

_HOME = Path(__file__).parent.parent  # `python -c` imports from its folder: make that this copy
_KERNEL_FILES = sorted({kernel.py_func.__code__.co_filename for kernel in KERNELS})
_IMAGES = 300  # enough for a view to be updated, rather than built again
_BOX = [0.0, 0.0, 1.0, 1.0]


def _marker(every_query: bool) -> Path | None:
    """A file that is there once this version's kernels are in the cache."""
    sources = [(file, source_digest(Path(file))) for file in _KERNEL_FILES]
    version = hashlib.sha256(repr([sys.version, numba.__version__, sources]).encode()).hexdigest()
    return CACHE_FOLDER and CACHE_FOLDER / f"{'all' if every_query else 'first'}-{version[:16]}"


def is_cached(*, every_query: bool = True) -> bool:
    """Whether `warm_up` has already put those kernels in the cache."""
    marker = _marker(every_query)
    return marker is not None and marker.exists()


def warm_up(*, every_query: bool = True) -> None:
    """Without `every_query`, only what `metrics` needs; the others compile when first asked."""
    _share(_search, _rank_and_match, every_query=False)
    if every_query:
        _share(_ask_about_boxes, _ask_about_labels, every_query=True)


def _share(ours: Callable[[], None], theirs: Callable[[], None], *, every_query: bool) -> None:
    marker = _marker(every_query)
    if marker is not None and WORKERS > 1 and not marker.exists():
        # numba compiles on one core, so another process puts half the kernels into the cache.
        # Collecting garbage would take a tenth of its time.
        imports = f"import gc, os; gc.disable(); import {__name__} as w"
        program = f"{imports}; w.{theirs.__name__}(); os._exit(0)"
        with subprocess.Popen(
            [sys.executable, "-c", program], cwd=_HOME, stderr=subprocess.DEVNULL
        ):
            ours()
    ours()
    theirs()
    if marker is not None:
        with suppress(OSError):
            marker.touch()


def _evaluator(box: list[float] | None, **settings: Any) -> Evaluator:
    evaluator, ones = Evaluator(on_duplicate="replace", **settings), [1] * _IMAGES
    boxes = None if box is None else [box] * _IMAGES
    found, truth = Detections(boxes, ones, ones, counts=ones), GroundTruth(boxes, ones, counts=ones)
    evaluator.add_batch(range(_IMAGES), found, truth)
    return evaluator


def _scope(box: list[float] | None, **settings: Any) -> Scope:
    board = _evaluator(box, **settings)._board
    return board._scope(QUERIES["tags"].request(), board._settings({}))


def _search() -> None:
    """All that comes before the matcher."""
    scope = _scope(_BOX, box_format="xywh")
    no_images = Matches(scope.store, scope.rule, scope.images[:0])
    _, _, search = next(no_images.searches(0, 0, scope.rule))
    scope.geometry.pair_finder(scope.store)(search, 0, new_pairs(scope.store, 0))


def _rank_and_match() -> None:
    rows, scores, marks = np.zeros(1, np.int32), np.zeros(1), np.ones(1, np.bool_)
    ranking = Ranking.of_rows(rows, rows, rows, scores, 1)
    ranking.count(scores, scores)
    average_precisions(marks, marks, ranking.bounds, rows, PROTOCOLS["coco"].integration)
    # Last, since by now the other process has cached the kernels that lead up to the matcher.
    scope = _scope(None, task="classification")
    Matches(scope.store, scope.rule, scope.images)


def _ask_about_boxes() -> None:
    evaluator = _evaluator(_BOX, box_format="xywh")
    evaluator.metrics(protocol="yolo")
    evaluator.uncertainty(resamples=2)
    overlapping_pairs(evaluator.verdicts().objects["xyxy"], 0)
    evaluator.counting()


def _ask_about_labels() -> None:
    evaluator = _evaluator(None, task="classification")
    evaluator.presence()
    evaluator.add(1, Detections(None, [0.8], [1]))
    evaluator.calibration(score_threshold=0.5)
    evaluator.classification()
    evaluator.drift(last=1)
    Summaries.unknown(1).take(np.arange(1))
