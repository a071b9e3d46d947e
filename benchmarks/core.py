"""The core: arrays to the 12 statistics."""

from collections.abc import Iterator
from typing import Any

from boxscore_core import Evaluator

from . import inputs
from .context import Case, Cases
from .measure import Row, timing

_TARGETS = {"small": 4, "voc": 5, "coco": 10, "dense": 7, "many-classes": 12, "coco-10x": 10}


def evaluate(calls: list[inputs.Call], method: str = "add_batch", **settings: Any) -> Any:
    evaluator = Evaluator(box_format="xywh", **settings)
    add = getattr(evaluator, method)
    for call in calls:
        add(*call)
    return evaluator.metrics().coco_stats


def _row(
    what: str, case: Case, calls: list[inputs.Call], target: float | None, **settings: Any
) -> Row:
    return case.against_fastest(what, timing(lambda: evaluate(calls, **settings)), target)


def core(cases: Cases) -> Iterator[Row]:
    for case in cases.values():
        yield _row("Arrays to statistics", case, inputs.batches(case.workload), _TARGETS[case.name])
    for case in cases.among("coco"):
        ((ids, found, truth),) = whole = inputs.batches(case.workload)
        yield _row("String ids", case, [([f"frame-{n:08}.jpg" for n in ids], found, truth)], 6)
        yield _row("Sides apart", case, [(ids, found, None), (ids, None, truth)], 6)
        for what, change in (
            ("float64", inputs.float64),
            ("Unsorted detections", inputs.unsorted),
            ("Mostly tied scores", inputs.tied),
        ):
            changed = Case(case.name, change(case.workload))
            yield _row(what, changed, inputs.batches(changed.workload), 6)
        drafts = inputs.batches(inputs.unsorted(case.workload))
        yield _row(
            "Every image sent, then replaced", case, drafts + whole, None, on_duplicate="replace"
        )
        yield _row("32 images a call", case, case.calls, None)
        yield _row("8 images a call", case, inputs.batches(case.workload, 8), 4)
        yield _row("One image a call", case, inputs.batches(case.workload, 1), 1.5)
        images = inputs.single_images(case.workload)
        yield _row("One image a call, by `add`", case, images, 1.5, method="add")
