"""Every query, just after new images, through the core and through the SDK."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import hotcoco

from boxscore.model.queries import QUERIES as KINDS
from boxscore.transport.codec import encode_result
from boxscore.transport.schema import message_class
from boxscore_core import Evaluator

from . import inputs, peers
from .context import Case, Cases, fresh_session, serving
from .measure import Row, timed

RESAMPLES = 50
QUERIES: dict[str, Callable[[Any], Any]] = {
    "thresholds": lambda s: s.thresholds(min_precision=0.9, min_recall=0.5),
    "curves": lambda s: s.curves(),
    "confusion": lambda s: s.confusion(),
    "localization": lambda s: s.localization(),
    "counting": lambda s: s.counting(score_threshold=0.5),
    "presence": lambda s: s.presence(score_threshold=0.5, include_curves=True),
    "latency": lambda s: s.latency(),
    "group_by": lambda s: s.group_by("camera"),
    "trend": lambda s: s.trend(),
    "errors": lambda s: s.errors(),
    "worst_images": lambda s: s.worst_images(),
    "image": lambda s: s.image(1),
    "label_errors": lambda s: s.label_errors(),
    "calibration": lambda s: s.calibration(),
}


def _hotcoco_times(case: Case) -> dict[str, tuple[float, float]]:
    """Seconds for its counterpart of a query, and the ratio to reach."""
    run = peers.hotcoco_evaluation(case.workload)
    slices = {str(n): list(range(n + 1, case.workload.images + 1, 4)) for n in range(4)}
    counterparts = {
        "confusion": (run.confusion_matrix, 2),
        "errors": (run.tide_errors, 2),
        "calibration": (run.calibration, 2),
        "worst_images": (run.image_diagnostics, 2),
        "group_by": (lambda: run.slice_by(slices), 3),
    }
    times = {
        name: (timed(call, repeats=3).seconds, target)
        for name, (call, target) in counterparts.items()
    }
    base, more = (
        timed(lambda n=n: hotcoco.compare(run, run, n_bootstrap=n), repeats=1).seconds
        for n in (0, 10)
    )
    return {**times, "compare": ((more - base) / 10, 15)}


def _wire_bytes(name: str, answer: Any) -> int:
    return message_class(KINDS[name].rpc, "output")(**encode_result(answer)).ByteSize()


def queries(cases: Cases) -> Iterator[Row]:
    with serving() as (_, client):
        for case in cases.among("small", "coco", "many-classes"):
            yield from _queries(case, client, _hotcoco_times(case) if case.name == "coco" else {})


def _queries(
    case: Case, client: Any, counterparts: dict[str, tuple[float, float]]
) -> Iterator[Row]:
    (whole,), is_coco = inputs.batches(case.workload), case.name == "coco"
    ids, (_, *sides) = count(10**7, 32), case.calls[0]
    evaluator, session = Evaluator(box_format="xywh"), fresh_session(client)

    def add(call: inputs.Call) -> None:
        evaluator.add_batch(*call, **inputs.with_attributes(call))
        evaluator.flush()
        with session.stream() as stream:
            stream.add_batch(*call, **inputs.with_attributes(call))

    def add_new() -> None:
        add((case.calls[0][0] + next(ids), *sides))

    peer_seconds = case.fastest.measure(case.repeats).seconds

    def against_scoring(what: str, seconds: float, target: float | None) -> Row:
        return Row(what, case.name, seconds, case.fastest.name, peer_seconds, target)

    add(whole)
    for name, ask in QUERIES.items():
        for interface, target in (("core", evaluator), ("SDK", session))[0 if is_coco else 1 :]:
            ours = timed(
                lambda _, ask=ask, target=target: ask(target),
                add_new if len(whole[0]) > 200 else lambda: None,
            )
            what = f"`{name}`, {interface}"
            if interface == "SDK" and _wire_bytes(name, ours.result) > 4 << 20:
                raise AssertionError(f"{name} on {case.name} does not fit a default gRPC client")
            if name in counterparts:
                yield Row(what, case.name, ours.seconds, "hotcoco", *counterparts[name])
            else:
                yield against_scoring(what, ours.seconds, 5 if is_coco else None)
    if not is_coco:
        return
    for protocol in ("voc07", "voc12", "yolo", "yolo-legacy"):
        caps = count(1000)  # each cap is a view of its own, so each query is a first
        ours = timed(
            lambda p=protocol, caps=caps: session.metrics(protocol=p, max_detections=next(caps))
        )
        yield against_scoring(f"First query under `{protocol}`, SDK", ours.seconds, 2)
    ours = timed(lambda: client.compare(session.name, session.name, resamples=RESAMPLES), repeats=3)
    yield Row(
        "`compare`, SDK, each resample",
        case.name,
        ours.seconds / RESAMPLES,
        "hotcoco",
        *counterparts["compare"],
    )
    ours = timed(lambda: session.uncertainty(resamples=RESAMPLES), repeats=3)
    yield Row("`uncertainty`, SDK, each resample", case.name, ours.seconds / RESAMPLES)
