"""How fast the model is. It needs no ground truth."""

import numpy as np

from ..batch import ABSENT
from ..kernels.layout import Array
from ..query import require_count
from ..record import Indexed, Keyed, Record
from ..scope import Scope
from ..selection import by_time, latest
from ..store import Store

TOTAL = "total"


def stage_times(store: Store, images: Array) -> dict[str, Array]:
    """Milliseconds by stage, ABSENT where not measured. A submitted total stands for the sum."""
    times = {stage: column.read(images) for stage, column in store.named("timings").items()}
    if not times:
        return times
    given = times.pop(TOTAL, np.full(len(images), ABSENT))
    table = np.array([*times.values(), given])
    summed = np.where((table != ABSENT).any(0), table.clip(0).sum(0), ABSENT)
    return {**times, TOTAL: np.where(given != ABSENT, given, summed)}


def describe(stage: str, times: Array | None) -> Record | None:
    if times is None or not len(times := np.sort(times[times != ABSENT])):
        return None
    average = float(times.mean())
    places = np.array([0.5, 0.95, 0.99]) * (len(times) - 1)
    p50, p95, p99 = np.interp(places, np.arange(len(times)), times).tolist()
    return Record(
        name=stage,
        count=len(times),
        mean=average,
        p50=p50,
        p95=p95,
        p99=p99,
        max=float(times[-1]),
        images_per_second=1000 / average if average else None,
    )


def latency(scope: Scope, *, warmup: int = 0) -> Record:
    require_count("warmup", warmup, least=0)
    store, images = scope.store, scope.selection.detected
    if (total := stage_times(store, images).get(TOTAL)) is not None:
        images = images[total != ABSENT]
    if warmup:
        images = by_time(store, images)[warmup:]
    times = stage_times(store, latest(store, images, scope.query.filter.last))
    stages = {stage: describe(stage, column) for stage, column in times.items()}
    return Indexed(warmup=warmup, stages=Keyed({name: row for name, row in stages.items() if row}))
