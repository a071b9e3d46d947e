"""The one pool that kernels share."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from .kernels.layout import Array

T = TypeVar("T")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(_CORES, 8)
ROWS_WORTH_A_THREAD = 20_000
_pool: ThreadPoolExecutor


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(WORKERS, "boxscore-kernel")


_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)


def run_all(task: Callable[..., T], parts: Sequence[tuple[Any, ...]]) -> list[T]:
    """`task(*part)` for each part. The caller works too, so a busy pool never holds it up."""
    if len(parts) == 1:
        return [task(*parts[0])]
    futures = [_pool.submit(task, *part) for part in parts[1:]]
    results = [task(*parts[0])]
    for future, part in zip(futures, parts[1:], strict=True):
        results.append(task(*part) if future.cancel() else future.result())
    return results


def threads_for(rows: int) -> int:
    return max(1, min(WORKERS, rows // ROWS_WORTH_A_THREAD))


def split(bounds: Array) -> list[tuple[int, int]]:
    """Ranges of the items that `bounds` delimits, one a thread, with about equal rows."""
    items, rows = len(bounds) - 1, int(bounds[-1])
    parts = threads_for(rows)
    if parts < 2:
        return [(0, items)]
    middles = (bounds[:-1] + bounds[1:]) / 2
    cuts = np.searchsorted(middles, np.arange(1, parts) * rows / parts).tolist()
    return list(pairwise(sorted({0, *cuts, items})))
