"""Intervals by resampling images. A resample reweights what is already matched and sorted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .. import limits
from ..average_precision import sweep
from ..errors import require, require_at_most
from ..kernels.layout import BUCKETS, HIT, Array
from ..kernels.matching import count_objects
from ..kernels.resampling import SLACK, Runs, repeat_images
from ..kernels.sweep import Ranked
from ..matching import allocate_outcomes, rule_for
from ..query import require_count
from ..ranking import as_words
from ..record import Record, ratio
from ..scope import Scope
from ..threads import WORKERS, run_all
from ..views import View
from .summary import threshold_index


def _runs(values: Array, images: Array, scores: Array, bounds: Array) -> Runs:
    goes_on = np.zeros(len(images), np.bool_)
    goes_on[:-1] = (images[:-1] == images[1:]) & (scores[:-1] == scores[1:])
    goes_on[bounds[bounds > 0] - 1] = False
    return Runs(values, np.where(goes_on, ~images, images), bounds.copy())


class _ViewCopy:
    def __init__(self, view: View, scores: Array, slots: int) -> None:
        self.matching, ranking = view.matching, view.ranking
        _, images, kinds, hits = ranking.outcomes
        places = (kinds & HIT != 0).nonzero()[0]
        numbers = np.arange(len(places), dtype=np.int32)
        self._rows = _runs(kinds.copy(), images, scores, ranking.bounds)
        self._hits = _runs(numbers, images[places], scores[places], ranking.hit_bounds)
        self._hit_columns = hits.copy()
        self._sizes = [np.bincount(column, minlength=slots) for column in (images, images[places])]

    def resampled(self, slots: Array, objects: Array) -> Ranked:
        weights = np.bincount(slots, minlength=len(self._sizes[0])).astype(np.int32)
        rows, hits = (int(sizes[slots].sum()) + SLACK for sizes in self._sizes)
        room = allocate_outcomes(rows, hits)
        bounds, hit_bounds = np.zeros((2, len(objects) + 1), np.int64)
        ranked = Ranked(as_words(room.kinds), room.hits, bounds, hit_bounds, objects)
        repeat_images(
            self._rows, self._hits, self._hit_columns, weights, room.kinds, room.rows, ranked
        )
        return ranked


class Resampler:
    """A copy of what resampling needs, so that the session stays open to writers meanwhile."""

    def __init__(self, scope: Scope) -> None:
        store, scene = scope.store, scope.store.scene()
        self.images = store.image_ids.in_order(scope.images)
        self._query, self._order = scope.query, store.classes.by_label
        truth = scene.truth._replace(
            starts=scene.truth.starts.copy(), counts=scene.truth.counts.copy()
        )
        self._scene = scene._replace(truth=truth, scales=scene.scales.copy())
        self._views = [
            _ViewCopy(view, scope.scores, len(store)) for view in scope.threshold_views()
        ]
        self.detections = len(scope.scores) * len(self._views)

    def evaluate(self, drawn: Array) -> tuple[float, float]:
        """mAP and mAP50, or NaN, of the images at those places in `images`, repeats included."""
        slots, integration = self.images[drawn], self._query.protocol.integration
        objects = np.zeros((len(self._order), BUCKETS + 1), np.int64)
        count_objects(self._scene, rule_for(self._views[0].matching), slots, objects)
        by_threshold = [
            sweep(view.resampled(slots, objects), integration, len(view.matching.iou), 1).ap[:, 0]
            for view in self._views
        ]
        labelled = self._order[objects[self._order, 0] > 0]
        means = ratio(np.concatenate(by_threshold, 1)[labelled].sum(0), len(labelled))
        at_50 = threshold_index(self._query.iou, 0.5)
        return means.sum() / len(means), np.nan if at_50 is None else means[at_50]


@dataclass(frozen=True)
class Bootstrap:
    resamples: int = 200
    seed: int = 0
    confidence: float = 0.95

    def __post_init__(self) -> None:
        require_count("resamples", self.resamples, limits.RESAMPLES, least=2)
        require_count("seed", self.seed, least=0)
        require(0 < self.confidence < 1, "confidence", "between 0 and 1", self.confidence)

    def run(self, samplers: Sequence[Resampler], stop_if_cancelled: Callable[[], None]) -> Array:
        """[resample, sampler, (mAP, mAP50)]. Every sampler gets the same draws."""
        work = self.resamples * sum(sampler.detections for sampler in samplers)
        require_at_most(limits.RESAMPLED_DETECTIONS, work, "resamples x detections")
        values, images = (
            np.full((self.resamples, len(samplers), 2), np.nan),
            len(samplers[0].images),
        )

        def resample(first: int) -> None:
            for n in range(first, self.resamples if images else 0, WORKERS):
                stop_if_cancelled()
                drawn = np.sort(np.random.default_rng([self.seed, n]).integers(images, size=images))
                values[n] = [sampler.evaluate(drawn) for sampler in samplers]

        run_all(resample, [(first,) for first in range(WORKERS)])
        return values

    def interval(self, value: float | None, resampled: Array, least: float = 0.0) -> Record:
        """Percentiles of the resamples in which the value is defined, centred on the value.

        Resampled mAP runs high, as rare classes drop out and repeated images smooth the envelope.
        Plain percentiles would carry that bias, and often leave out the value itself.
        """
        resampled, tail = resampled[resampled == resampled], (1 - self.confidence) / 2
        if value is None or len(resampled) < 2:
            return Record(low=None, high=None, standard_error=None)
        spread = np.quantile(resampled, [tail, 1 - tail]) - resampled.mean()
        low, high = (value + spread).clip(least, 1).tolist()
        return Record(low=low, high=high, standard_error=float(resampled.std(ddof=1)))
