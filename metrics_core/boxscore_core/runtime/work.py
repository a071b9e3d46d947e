"""What a query may cost: whether its caller still waits, and how much it may hold at once."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from boxscore.model.errors import BoxscoreError

T = TypeVar("T")


class Cancelled(BoxscoreError):
    """Work stopped because its caller left."""

    status = "CANCELLED"


class Paused(Exception):
    """Work stopped to give others a turn. It keeps what it has done: start it again."""


class Allowance(NamedTuple):
    is_cancelled: Callable[[], bool] = lambda: False
    rows_at_once: int = sys.maxsize  # larger views are built in parts, which is slower
    rows_in_views: int = sys.maxsize  # of one session, over all the views that it keeps
    seconds_at_once: float = math.inf  # of work that can be Paused


_allowance = ContextVar("allowance", default=Allowance())  # noqa: B039 (it cannot change)


@contextmanager
def allowing(allowance: Allowance) -> Iterator[None]:
    token = _allowance.set(allowance)
    try:
        yield
    finally:
        _allowance.reset(token)


def rows_at_once() -> int:
    return _allowance.get().rows_at_once


def rows_in_views() -> int:
    return _allowance.get().rows_in_views


def stop_if_cancelled() -> None:
    if _allowance.get().is_cancelled():
        raise Cancelled("the caller cancelled the query")


def pausing(steps: Iterable[T]) -> Iterator[T]:
    """Raises Paused once a step ends too late. At least one is always taken."""
    deadline = time.monotonic() + _allowance.get().seconds_at_once
    for step in steps:
        yield step
        if time.monotonic() > deadline:
            raise Paused
