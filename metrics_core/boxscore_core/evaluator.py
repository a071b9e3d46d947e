"""The core's front door: batches in, answers out."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import wraps
from typing import Any

import numpy as np

from .admission import Admission, admit, check_room, gains
from .batch import Batch, Detections, GroundTruth, arrival_times, make_batch
from .config import Config, class_table
from .errors import ImagesRefused, WrongState
from .export import export
from .kernels.layout import Array
from .metrics import (
    breakdown,
    calibration,
    classification,
    comparison,
    confusion,
    curves,
    deviations,
    groups,
    images,
    latency,
    presence,
    summary,
)
from .metrics.bootstrap import Bootstrap, Resampler
from .metrics.notices import data_notices, notice
from .query import QUERY_FIELDS, make_query
from .record import Record
from .scope import Scope
from .selection import select
from .store import Store
from .views import Views


def _never() -> bool:
    return False


def _query(metric: Callable[..., Record], task: str | None = "detection") -> Callable[..., Record]:
    """A method that takes the settings of `make_query` beside the metric's own options."""

    @wraps(metric)
    def ask(self: "Evaluator", *subject: Any, **options: Any) -> Record:
        with self._scope(options, task) as scope:
            return _answer(scope, metric(scope, *subject, **options))

    return ask


def _answer(scope: Scope, fields: Record) -> Record:
    selection = scope.selection
    fields["notices"] = data_notices(scope) + fields.get("notices", [])
    fields["revision"], fields["settings"] = scope.store.revision, scope.query.settings()
    fields["images"] = Record(
        scored=len(selection.scored),
        waiting_for_detections=selection.waiting_for_detections,
        waiting_for_truth=selection.waiting_for_truth,
    )
    return fields


def _confusion(scope: Scope) -> Record:
    has_boxes = scope.store.config.has_boxes
    return confusion.box_confusion(scope) if has_boxes else classification.label_confusion(scope)


class Evaluator:
    """Exact metrics over the images added so far. Safe to share between threads.

    Every query takes `protocol`, `iou`, `operating_iou`, `score_threshold`, `max_detections`,
    `include_difficult`, `where`, `last`, `since` and `until`, and a `cancelled` callable.
    """

    def __init__(
        self,
        *,
        box_format: str | None = None,
        classes: Sequence[str] | Mapping[int, str] | None = None,
        normalized: bool = False,
        on_duplicate: str = "refuse",
        protocol: str = "coco",
        task: str = "detection",
    ) -> None:
        self.config = Config(
            box_format, normalized, class_table(classes), on_duplicate, protocol, task
        )
        self._store = Store(self.config)
        self._views = Views(self._store)
        self._lock = threading.RLock()
        self._last_arrival = 0.0
        self.stored_bytes = 0

    @property
    def revision(self) -> int:
        """How many changes there have been."""
        return self._store.revision

    @property
    def nbytes(self) -> int:
        """About how much memory the data and its views hold."""
        return self.stored_bytes + self._views.nbytes

    def add_batch(
        self,
        image_ids: Iterable[str | int],
        detections: Detections | None = None,
        ground_truth: GroundTruth | None = None,
        **attributes: Any,
    ) -> None:
        """Store either side, or both, of some images. ImagesRefused names any bad ones.

        `sizes` (width, height) and `timestamps` have a value an image, as does each list in the
        dicts `timings` and `tags`.
        """
        has_boxes = self.config.has_boxes
        batch = make_batch(image_ids, detections, ground_truth, has_boxes=has_boxes, **attributes)
        with self._lock:
            admission = self.admit(batch)
            self.check_room(batch, admission)
            arrivals = arrival_times(max(time.time(), self._last_arrival), len(batch.image_ids))
            self._last_arrival = max([self._last_arrival, *arrivals[-1:]])
            self.apply(batch, admission, arrivals)
        if admission.refusals:
            raise ImagesRefused(admission.refusals)

    # A writer that logs a batch before storing it takes these steps itself, one writer at a time.

    def admit(self, batch: Batch, logged: Any = None) -> Admission:
        return admit(self._store, batch, logged)

    def check_room(self, batch: Batch, admission: Admission) -> None:
        check_room(self._store, batch, admission)

    def gains(self, batch: Batch, admission: Admission) -> tuple[int, int, int]:
        return gains(self._store, batch, admission)

    def apply(
        self, batch: Batch, admission: Admission, arrivals: Array, revisions: int = 1
    ) -> None:
        if np.count_nonzero(admission.accepted):
            with self._lock:
                self._store.classes.add(admission.new_labels)
                self._store.write(batch, admission.accepted, admission.facts, arrivals)
                self._store.revision += revisions
                self.stored_bytes = self._store.nbytes

    def finish(self) -> None:
        """Take no more images, and score those that never got detections as all missed."""
        with self._lock:
            if not self._store.finished:
                self._store.finished = True
                self._store.revision += 1

    def export(self, *, truth_only: bool = False) -> list[Batch]:
        with self._lock:
            return export(self._store, truth_only=truth_only)

    @contextmanager
    def _scope(self, options: dict[str, Any], task: str | None) -> Iterator[Scope]:
        """One consistent state. The query's settings are taken out of `options`."""
        if task not in (None, self.config.task):
            hint = (
                "" if self.config.has_boxes else "; ask for classification, presence or confusion"
            )
            raise WrongState(f"this query is for {task} sessions, not {self.config.task}{hint}")
        protocol = options.pop("protocol", None) or self.config.protocol
        query = make_query(
            protocol, **{name: options.pop(name) for name in QUERY_FIELDS & options.keys()}
        )
        cancelled = options.pop("cancelled", _never)
        with self._lock:
            scope = Scope(
                self._store, query, select(self._store, query.filter), self._views, cancelled
            )
            scope.stop_if_cancelled()
            yield scope

    metrics = _query(summary.metrics)
    thresholds = _query(curves.thresholds)
    curves = _query(curves.curves)
    confusion = _query(_confusion, None)
    localization = _query(deviations.localization)
    counting = _query(deviations.counting)
    presence = _query(presence.presence, None)
    classification = _query(classification.classification, "classification")
    latency = _query(latency.latency, None)
    group_by = _query(groups.group_by, None)
    trend = _query(groups.trend, None)
    tags = _query(groups.tag_values, None)
    errors = _query(breakdown.errors)
    worst_images = _query(images.worst_images)
    image = _query(images.image)
    label_errors = _query(images.label_errors)
    calibration = _query(calibration.calibration, None)

    def uncertainty(self, **options: Any) -> Record:
        """Bootstrap intervals for mAP and mAP50. Takes `resamples`, `seed` and `confidence`."""
        with self._scope(options, "detection") as scope:
            bootstrap, sampler = Bootstrap(**options), Resampler(scope)
            headline = summary.mean_ap(scope)[0]
            answer = _answer(scope, Record(asdict(bootstrap)))
        values = bootstrap.run([sampler], scope.stop_if_cancelled)
        for n, name in enumerate(("map", "map50")):
            answer[name] = Record(
                bootstrap.interval(headline[name], values[:, 0, n]), value=headline[name]
            )
        return answer

    def compare(self, other: "Evaluator", **options: Any) -> Record:
        """`other` minus this, with a paired interval. Takes the options of `uncertainty`."""
        options["protocol"] = options.get("protocol") or self.config.protocol
        with ExitStack() as stack:
            for evaluator in sorted((self, other), key=id):  # one order, so no deadlock
                stack.enter_context(evaluator._lock)
            theirs = stack.enter_context(other._scope({**options, "last": None}, "detection"))
            last, options["last"] = options.get("last"), None
            ours = stack.enter_context(self._scope(options, "detection"))
            bootstrap = Bootstrap(**options)
            first, second = comparison.on_shared_images(ours, theirs, last)
            answer = _answer(first, comparison.differences(first, second))
            answer.update(asdict(bootstrap), second_revision=other.revision)
            answer.update(
                only_in_first=len(ours.images) - len(first.images),
                only_in_second=len(theirs.images) - len(first.images),
            )
            if not len(first.images) and len(ours.images) + len(theirs.images):
                answer["notices"] = [notice("no_images", 0, "No image is scored in both sessions.")]
            samplers = Resampler(first), Resampler(second)
        values = bootstrap.run(samplers, ours.stop_if_cancelled)
        for n, name in enumerate(("map", "map50")):
            interval = bootstrap.interval(
                answer[name].difference, values[:, 1, n] - values[:, 0, n], -1
            )
            answer[name].update(low=interval.low, high=interval.high)
        return answer
