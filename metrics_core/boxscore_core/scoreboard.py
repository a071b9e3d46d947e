"""One session's store and views under one lock: checked batches in, answers out.

The evaluator and the server are both built on it.
"""

import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from boxscore.model.asking import Request
from boxscore.model.columns import Layout
from boxscore.model.errors import FailedPrecondition
from boxscore.model.inputs import Array, Batch
from boxscore.model.results import Answer, ImageCounts, SessionSettings, Settings

from .engine.class_map import ClassMap
from .engine.protocols import PROTOCOLS, find_protocol
from .engine.scope import Scope
from .engine.selection import Filter, Selections
from .engine.views import Views
from .geometry import BOUNDARY_WIDTH, geometry_of
from .ingest.admission import Admission, ImageTotals, admit, growth
from .ingest.arrivals import own_or
from .metrics import METRICS
from .metrics.notices import data_notices
from .metrics.signals import cut_of
from .metrics.uncertainty import Unfinished
from .metrics.verdicts import Verdicts, verdicts
from .runtime.arrays import where
from .store import retention
from .store.hashed import hashes_of
from .store.past import Past
from .store.retention import Due
from .store.side import recorded
from .store.snapshot import Snapshot
from .store.store import Store
from .store.summaries import Cut

_NEED_NO_ROWS = ("drift", "find_images", "latency", "tags")
_PURGE_SECONDS = 30.0  # purging copies every row, so it waits for more images to expire


class Scoreboard:
    def __init__(self, settings: SessionSettings) -> None:
        find_protocol(settings.protocol, settings.geometry, settings.geometry)
        self.layout, self._geometry = Layout(settings), geometry_of(settings)
        self._store = Store(settings)
        self._selections, self._views = Selections(self._store), Views(self._store)
        self._lock = threading.RLock()
        self.expires_at = math.inf  # no image does before this time
        self._purge_at = math.inf
        self.check_changes(vars(settings))
        self._deploy()

    @property
    def settings(self) -> SessionSettings:
        return self._store.settings

    @property
    def revision(self) -> int:
        return self._store.revision

    @property
    def finished(self) -> bool:
        return self._store.finished

    @property
    def cut(self) -> Cut:
        """The deployed thresholds."""
        return self._store.deployed

    @property
    def past(self) -> Past:
        return self._store.past

    @past.setter
    def past(self, past: Past) -> None:
        self._store.past = past

    @property
    def rows(self) -> int:
        """How many boxes it holds."""
        return self._store.detections.used + self._store.truth.used

    @property
    def nbytes(self) -> int:
        """About how much memory the data and its views hold."""
        with self._lock:
            return self._store.nbytes + self._views.nbytes + self._selections.nbytes

    def _note_size(self) -> None:
        """Called after all that may change it."""

    # One writer at a time admits a batch, logs it if it keeps a log, and then applies it.

    def admit(self, batch: Batch, logged: Array | None = None) -> Admission:
        return admit(self._store, self._geometry, batch, logged)

    def growth(self, admission: Admission) -> ImageTotals:
        return growth(self._store, admission)

    def apply(self, admission: Admission, arrivals: Array, addresses: Array | None = None) -> None:
        """`arrivals` are for the images that do not bring their own."""
        if not np.count_nonzero(admission.accepted):
            return
        store, batch = self._store, admission.batch
        with self._lock:
            store.past.has_gaps |= self.opens_gaps(batch)
            self.expires_at = min(self.expires_at, self.first_deadline(batch, arrivals))
            batch.arrivals = own_or(batch.arrivals, arrivals)
            store.classes.add(admission.new_labels)
            slots = store.place(batch.image_ids, np.logical_or(*admission.accepted))
            for side, facts in admission.sides:
                images = where(admission.accepted_of(side))
                store.record(batch, side.name, recorded(side, facts), images, slots, addresses)
            self._take_rows(admission, slots)
            for stored in store.sides.values():
                if stored.compact():
                    store.journal.forget()  # views hold the numbers of rows
            store.revision += 1
            self._note_size()

    def _take_rows(self, admission: Admission, slots: Array) -> None:
        for side, _ in admission.sides:
            self._store.hold(side, admission.accepted_of(side), slots)

    def _require_rows(self, slots: Array) -> None:
        """Here they are all in memory."""

    def first_deadline(self, batch: Batch, arrivals: Array) -> float:
        """No image of the batch expires before this."""
        keep = retention.shortest_keep(self.settings)
        return keep if keep == math.inf else keep + float(own_or(batch.arrivals, arrivals).min())

    def opens_gaps(self, batch: Batch) -> bool:
        """Images that bring their arrivals come from a session that may have lost others."""
        return batch.arrivals is not None and retention.shortest_keep(self.settings) < math.inf

    def due(self, now: float) -> Due | None:
        """The images that have outlived their time, if any has."""
        if self.expires_at > now:
            return None
        if len((due := retention.due(self._store, now)).slots):
            return due
        self.expires_at = due.next_time
        return None

    def expire(self, slots: Array, id_hashes: Array, numbers: Array, forgotten: range) -> None:
        """Remove some images. Each hash is kept under a number that rises with each expiry."""
        with self._lock:
            if forgotten:
                self.past.forget_before(forgotten.stop)
                self.past.has_gaps |= not self.finished
            self.past.remember(id_hashes, numbers)
            retention.remove(self._store, slots)
            self._store.revision += 1
            self._purge_at = min(self._purge_at, time.monotonic() + _PURGE_SECONDS)
            self._note_size()

    @property
    def wants_purging(self) -> bool:
        return self._purge_at <= time.monotonic()

    def purge_if_due(self) -> None:
        """Free the boxes of the images that have expired."""
        if self.wants_purging:
            with self._lock:
                retention.purge(self._store)
                self._purge_at = math.inf
                self._note_size()

    def expire_unlogged(self, now: float) -> None:
        with self._lock:
            self.purge_if_due()
            if due := self.due(now):
                hashes = hashes_of(self._store.image_ids.at(due.slots))
                self.expire(due.slots, hashes, np.full(len(hashes), self.revision), due.forgotten)
                self.expires_at = due.next_time

    def _deploy(self) -> None:
        settings = self._settings({})
        self._store.deployed = cut_of(settings, ClassMap(self._store.classes, settings))

    def check_changes(self, changes: Mapping[str, Any]) -> None:
        if by_class := changes.get("class_thresholds"):
            classes = ClassMap(self._store.classes, self._settings({}))
            classes.require_known(by_class, "score_threshold")

    def update(self, changes: Mapping[str, Any]) -> None:
        with self._lock:
            self._store.settings = SessionSettings(**vars(self.settings) | dict(changes))
            self._store.revision += 1
            self.expires_at = 0.0
            self._deploy()

    def finish(self) -> None:
        with self._lock:
            if not self._store.finished:
                self._store.finish()
                self._store.revision += 1

    def set_revision(self, revision: int) -> None:
        """For a copy, which has the revision of its original."""
        self._store.revision = revision

    def snapshot(self) -> Snapshot:
        with self._lock:
            return Snapshot(self._store)

    def drop_derived(self) -> None:
        """Free what queries have left behind. The next one takes longer."""
        with self._lock:
            self._views.clear()
            self._selections.clear()
            self._note_size()

    def _settings(self, given: Mapping[str, Any]) -> Settings:
        """A query's settings, with the session's and the protocol's defaults filled in."""
        own = self.settings
        name, geometry = (
            given.get("protocol") or own.protocol,
            given.get("geometry") or own.geometry,
        )
        protocol = find_protocol(name, geometry, own.geometry)
        iou = given.get("iou") or list(protocol.iou)
        has_threshold = "score_threshold" in given or given.get("class_thresholds")
        defaults: dict[str, Any] = {
            "geometry": geometry,
            "boundary_width": BOUNDARY_WIDTH if geometry == "boundary" else None,
            "operating_iou": 0.5 if 0.5 in iou else min(iou),
            "score_threshold": own.score_threshold,
            "class_thresholds": {} if has_threshold else own.class_thresholds.copy(),
            "max_detections": protocol.max_detections,
            "include_difficult": False,
            "only_classes": [],
            "merge_classes": {},
            "class_agnostic": False,
            "area": [],
            "where": {},
            "image_ids": [],
        }
        return Settings(**defaults | dict(given) | {"protocol": name, "iou": iou})

    def _scope(self, request: Request, settings: Settings, *, whole: bool = False) -> Scope:
        """With `whole`, its images are those before `last` applies."""
        task, wanted = self.settings.task, Filter.of(settings)
        if request.kind.task not in (None, task):
            hint = "; ask for classification, presence or confusion" * (task != "detection")
            meant = request.kind.task
            raise FailedPrecondition(f"this query is for {meant} sessions, not {task}{hint}")
        if settings.area and task == "classification":
            raise FailedPrecondition("area has no meaning in a classification session")
        selection = self._selections.current(wanted._replace(last=None) if whole else wanted)
        classes = ClassMap(self._store.classes, settings)
        if by_class := request.settings.get("class_thresholds"):
            classes.require_known(by_class, "score_threshold")
        geometry = geometry_of(
            self.settings,
            settings.geometry,
            boundary_width=settings.boundary_width,
            as_ultralytics=PROTOCOLS[settings.protocol].ultralytics_shapes,
        )
        return Scope(
            self._store, geometry, settings, classes, selection, selection.scored, self._views
        )

    def start(self, request: Request, other: "Scoreboard | None" = None) -> Callable[[], Answer]:
        """Answer from one consistent state. The function returned needs no lock to end it."""
        boards, options = [self] if other is None else [self, other], request.options
        with ExitStack() as stack:
            for board in sorted(boards, key=id):  # one order, so no deadlock
                stack.enter_context(board._lock)
                stack.callback(board._note_size)
            settings = self._settings(request.settings)
            scope = self._scope(request, settings, whole=other is not None)
            self._require_rows(_rows_read(request, scope))
            if other is not None:
                is_own = request.kind.name == "drift"  # each model at its deployed threshold
                theirs = other._settings(request.settings) if is_own else settings
                options = options | {"other": other._scope(request, theirs, whole=True)}
                other._require_rows(_rows_read(request, options["other"]))
            found = METRICS[request.kind.name](scope, **options)
            answer, finish = found if isinstance(found, Unfinished) else (found, None)
            _add_header(answer, scope)

        def finished() -> Answer:
            if finish is not None:
                finish()
            return answer

        return finished

    def verdicts(self, request: Request) -> Verdicts:
        """Of every image that passes the filters, waiting ones included."""
        with self._lock:
            scope = self._scope(request, self._settings(request.settings))
            slots = scope.images if scope.settings.last else scope.selection.passing()
            return verdicts(replace(scope, views=None), slots)


def _rows_read(request: Request, scope: Scope) -> Array:
    """The images whose boxes a query looks at."""
    if request.kind.name == "image":
        slots = scope.store.image_ids.find([request.options["image_id"]])
        return slots[slots >= 0]
    return scope.images[:0] if request.kind.name in _NEED_NO_ROWS else scope.images


def image_counts(scope: Scope) -> ImageCounts:
    return ImageCounts(
        scored=len(scope.images),
        waiting_for_detections=scope.selection.waiting_for_detections,
        waiting_for_truth=scope.selection.waiting_for_truth,
    )


def _add_header(answer: Answer, scope: Scope) -> None:
    """What every answer starts with. One that has counted its own images has its notices too."""
    fields = vars(answer)
    fields.setdefault("settings", scope.settings)
    answer.revision = scope.store.revision
    if "images" not in fields:
        answer.notices = data_notices(scope) + fields.get("notices", [])
        answer.images = image_counts(scope)
    answer.oldest = retention.oldest_time(scope.store)
