"""Timing, and the rows of the report."""

import contextlib
import io
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

_ROUNDS = 3


class Timed(NamedTuple):
    seconds: float
    result: Any


def timed(
    run: Callable[..., Any], before: Callable[[], Any] | None = None, repeats: int = 5
) -> Timed:
    """The median after one warm-up. What `before` returns is passed to `run`, and is not timed."""
    seconds = []
    with contextlib.redirect_stdout(io.StringIO()):
        for _ in range(repeats + 1):
            prepared = () if before is None else (before(),)
            start = time.perf_counter()
            result = run(*prepared)
            seconds.append(time.perf_counter() - start)
    return Timed(statistics.median(seconds[1:]), result)


Measure = Callable[[int], Timed]  # given how many repeats to take


def timing(run: Callable[..., Any], before: Callable[[], Any] | None = None) -> Measure:
    return partial(timed, run, before)


def side_by_side(ours: Measure, theirs: Measure, repeats: int = 9) -> tuple[Timed, Timed]:
    """In turns, since a shared machine's speed drifts. Each side's middle round counts."""
    each = max(repeats // _ROUNDS, 1)
    rounds = [(ours(each), theirs(each)) for _ in range(_ROUNDS)]
    mine, other = (sorted(side, key=lambda one: one.seconds) for side in zip(*rounds, strict=True))
    return mine[_ROUNDS // 2], other[_ROUNDS // 2]


class Row(NamedTuple):
    what: str
    workload: str
    ours: float
    against: str = ""
    theirs: float | None = None
    target: float | None = None  # for theirs / ours
    unit: str = "ms"

    @property
    def is_short(self) -> bool:
        return (
            self.target is not None
            and self.theirs is not None
            and self.theirs < self.target * self.ours
        )

    def cells(self) -> list[str]:
        def amount(value: float | None) -> str:
            if value is None:
                return ""
            value *= {"ms": 1e3, "us": 1e6}.get(self.unit, 1)
            return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {self.unit}"

        ratio = (
            ""
            if self.theirs is None
            else f"{self.theirs / self.ours:.{1 if self.theirs > 3 * self.ours else 2}f}x"
        )
        target = "" if self.target is None else f"{self.target:.3g}x" + " **short**" * self.is_short
        return [
            self.what,
            f"`{self.workload}`",
            amount(self.ours),
            self.against,
            amount(self.theirs),
            ratio,
            target,
        ]


HEADINGS = ["What", "Workload", "Boxscore", "Against", "Its figure", "Ratio", "Target"]


def require_equal(ours: Sequence[float | None], theirs: Sequence[float]) -> None:
    """A time counts only if the 12 statistics are the peer's. It has -1 for undefined."""
    for mine, other in zip(ours, theirs, strict=True):
        if abs((-1 if mine is None else mine) - other) > 1e-12:
            raise AssertionError(f"the answers differ: {list(ours)} and {list(theirs)}")
