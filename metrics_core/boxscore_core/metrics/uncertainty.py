"""Intervals by resampling images. A resample reweights what is already matched and sorted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from boxscore.model import limits
from boxscore.model.checks import require_at_most
from boxscore.model.inputs import Array
from boxscore.model.results import Answer, Interval, Notice, Uncertainty

from ..engine.resampling import Resampler
from ..engine.scope import Scope
from ..runtime.arrays import distinct
from ..runtime.threads import WORKERS, run_all
from ..runtime.work import stop_if_cancelled
from .figures import column_means
from .groups import require_tag
from .notices import notice
from .summary import mean_ap, threshold_index

VIDEO_TAG = "video"
HEADLINES = ("map", "map50")
# With fewer of them holding objects, resamples repeat each other and an interval means nothing.
_FEWEST_IMAGES, _FEWEST_GROUPS = 10, 5


class Unfinished(NamedTuple):
    """An answer whose last and longest step needs nothing of the store."""

    answer: Answer
    finish: Callable[[], None]


class Units:
    """What is drawn: single images, or all the images that share a tag's value."""

    def __init__(self, scope: Scope, sampler: Resampler, tag: str | None) -> None:
        tags, images = scope.store.named("tags"), sampler.images
        self.tag = (VIDEO_TAG if VIDEO_TAG in tags else "") if tag is None else tag
        self.of_images = np.arange(len(images))
        if self.tag and len(images):
            # Numbered by their first image, so that the order of arrival changes no draw.
            codes = require_tag(scope, self.tag, "resample_by").read(images)
            _, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
            leaders = np.where(codes == 0, self.of_images, firsts[groups])  # untagged are alone
            _, self.of_images = np.unique(leaders, return_inverse=True)
        self.count = int(self.of_images.max(initial=-1)) + 1
        by_slot = np.empty(len(scope.store), np.int64)
        by_slot[images] = self.of_images
        holders, classes = by_slot[sampler.objects.images], sampler.objects.classes.astype(np.int64)
        self.fewest = _FEWEST_GROUPS if self.count < len(images) else _FEWEST_IMAGES
        self.with_objects = len(distinct(holders))
        pairs = distinct(classes * self.count + holders)
        self.by_class = np.bincount(pairs // max(self.count, 1), minlength=len(scope.classes))

    def notices(self) -> list[Notice]:
        if self.with_objects >= self.fewest or not self.count:
            return []
        what = f"values of the tag {self.tag!r}" if self.count < len(self.of_images) else "images"
        message = (
            f"An interval needs {self.fewest} {what} with objects, and there "
            f"{'is' if self.with_objects == 1 else 'are'} {self.with_objects}."
        )
        return [notice("too_few_images", self.with_objects, message)]

    def widening(self, confidence: float) -> float:
        """A few groups understate the spread, so widen it as Student's t would."""
        if self.count == len(self.of_images):
            return 1.0
        z, freedom = NormalDist().inv_cdf((1 + confidence) / 2), self.with_objects - 1
        # The Cornish-Fisher series of t / z.
        t_over_z = 1 + (z**2 + 1) / (4 * freedom) + (5 * z**4 + 16 * z**2 + 3) / (96 * freedom**2)
        return float(t_over_z * (self.with_objects / freedom) ** 0.5)


@dataclass(frozen=True)
class Bootstrap:
    units: Units
    thresholds: list[float]
    resamples: int
    seed: int
    confidence: float

    def fields(self) -> dict[str, object]:
        own = {"resamples": self.resamples, "seed": self.seed, "confidence": self.confidence}
        return {**own, "resample_by": self.units.tag}

    def run(
        self, samplers: Sequence[Resampler], orders: Sequence[Array], figures: Callable[..., Array]
    ) -> Array:
        """[resample, figure]. Every sampler gets the same draws.

        `figures` takes, for each sampler, mAP, mAP50 and then the AP of the classes in its order.
        """
        work = self.resamples * sum(sampler.detections for sampler in samplers)
        require_at_most(limits.RESAMPLED_DETECTIONS, work, "resamples x detections")
        units, at_50 = self.units, threshold_index(self.thresholds, 0.5)

        def resample(n: int) -> Array:
            stop_if_cancelled()
            drawn = np.random.default_rng([self.seed, n]).integers(units.count, size=units.count)
            copies, rows = np.bincount(drawn, minlength=units.count)[units.of_images], []
            for sampler, order in zip(samplers, orders, strict=True):
                ap = sampler.average_precisions(copies)[order]
                means = column_means(ap)
                headlines = [means.mean(), np.nan if at_50 is None else means[at_50]]
                rows.append(np.concatenate([headlines, ap.mean(1)]))
            return figures(*rows)

        shares = np.array_split(np.arange(self.resamples), WORKERS)
        parts = run_all(lambda share: list(map(resample, share)), [(s.tolist(),) for s in shares])
        return np.array([row for part in parts for row in part])

    def interval(self, value: float | None, resampled: Array, least: float) -> dict[str, float]:
        """Percentiles of the resamples in which the value is defined, centred on the value.

        Resampled mAP runs high, as rare classes drop out and repeated images smooth the envelope.
        Plain percentiles would carry that bias, and often leave out the value itself.
        """
        resampled, tail = resampled[resampled == resampled], (1 - self.confidence) / 2
        if value is None or len(resampled) < 2:
            return {}
        deviations = (resampled - resampled.mean()) * self.units.widening(self.confidence)
        low, high = (value + np.quantile(deviations, [tail, 1 - tail])).clip(least, 1).tolist()
        return {"low": low, "high": high, "standard_error": float(deviations.std(ddof=1))}


def uncertainty(
    scope: Scope, *, resamples: int, seed: int, confidence: float, resample_by: str | None
) -> Unfinished:
    sampler, (headline, _), order = Resampler(scope), mean_ap(scope), scope.classes.order
    units = Units(scope, sampler, resample_by)
    bootstrap = Bootstrap(units, scope.settings.iou, resamples, seed, confidence)
    intervals = {name: Interval(value=headline[name]) for name in HEADLINES}

    def finish() -> None:
        if units.with_objects >= units.fewest:
            values = bootstrap.run([sampler], [order], lambda row: row[: len(HEADLINES)].copy())
            for interval, resampled in zip(intervals.values(), values.T, strict=True):
                vars(interval).update(bootstrap.interval(interval.value, resampled, 0.0))

    return Unfinished(
        Uncertainty(**intervals, **bootstrap.fields(), notices=units.notices()), finish
    )
