"""The one pool that kernels share."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from boxscore.model.inputs import Array

from .work import stop_if_cancelled

T = TypeVar("T")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(_CORES, 8)
ROWS_WORTH_A_THREAD = 20_000
_ROWS_WORTH_A_TURN, _MOST_TURNS = 100_000, 8
_pool: ThreadPoolExecutor
_is_share = ContextVar("is_share", default=False)


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(WORKERS, "boxscore-kernel")


_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)


def run_all(task: Callable[..., T], parts: Sequence[tuple[Any, ...]]) -> list[T]:
    """`task(*part)` for each part. The caller works too, so a busy pool never holds it up."""
    stop_if_cancelled()
    if len(parts) <= 1 or not threading.main_thread().is_alive():  # pools close at exit
        return [task(*part) for part in parts]

    waiting = deque(enumerate(parts))
    results: list[Any] = [None] * len(parts)

    def work(turn: tuple[int, tuple[Any, ...]] | None = None) -> None:
        token = _is_share.set(True)
        try:
            while turn := turn or _taken(waiting):
                number, part = turn
                results[number], turn = task(*part), None
        finally:
            waiting.clear()  # after a failure
            _is_share.reset(token)

    first = waiting.popleft()
    helpers = [_pool.submit(copy_context().run, work) for _ in parts[1 : max(WORKERS, 2)]]
    try:
        work(first)
    finally:  # they read what the caller has locked
        helpers = [helper for helper in helpers if not helper.cancel()]
        wait(helpers)
    for helper in helpers:
        helper.result()
    return results


def _taken(waiting: deque[T]) -> T | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def threads_for(rows: int) -> int:
    """Work that is itself a share of something larger stays on its thread."""
    if rows < 2 * ROWS_WORTH_A_THREAD or _is_share.get():
        return 1
    return min(WORKERS, rows // ROWS_WORTH_A_THREAD)


def even_shares(rows: int, threads: int) -> list[tuple[int, int]]:
    return [(n * rows // threads, (n + 1) * rows // threads) for n in range(threads)]


def split(bounds: Array) -> list[tuple[int, int]]:
    """Ranges of the items that `bounds` delimits, with about equal rows.

    Much work makes several for each thread, so that one that falls behind can take fewer.
    """
    items, rows = len(bounds) - 1, int(bounds[-1])
    parts = threads_for(rows)
    if parts < 2:
        return [(0, items)]
    parts *= min(max(rows // (parts * _ROWS_WORTH_A_TURN), 1), _MOST_TURNS)
    middles = (bounds[:-1] + bounds[1:]) / 2
    cuts = np.searchsorted(middles, np.arange(1, parts) * rows / parts).tolist()
    return list(pairwise(sorted({0, *cuts, items})))


def chunks(bounds: Array, first: int, last: int, rows: int) -> list[tuple[int, int]]:
    """Items first:last in ranges of about so many rows."""
    if bounds[last] - bounds[first] <= rows:
        return [(first, last)]
    cuts = bounds.searchsorted(np.arange(bounds[first], bounds[last], rows)[1:]).tolist()
    return list(pairwise(sorted({first, *cuts, last})))
