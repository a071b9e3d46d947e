"""What the suites share: workloads, the peers' times, and a server."""

import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import boxscore

from . import peers, workloads
from .inputs import Call, batches
from .measure import Measure, Row, require_equal, side_by_side, timed, timing
from .processes import ServerProcess

_names = map(str, itertools.count())


class Rival(NamedTuple):
    name: str
    measure: Measure

    def race(
        self, what: str, workload: str, ours: Measure, repeats: int, target: float | None
    ) -> Row:
        """The two must give the same statistics."""
        mine, theirs = side_by_side(ours, self.measure, repeats)
        require_equal(mine.result, theirs.result)
        return Row(what, workload, mine.seconds, self.name, theirs.seconds, target)


def fastest_of(runs: dict[str, peers.Run], repeats: int = 5) -> Rival:
    """Those within twice the best of a first try are timed in full."""
    tries = {peer: timed(run, repeats=1).seconds for peer, run in runs.items()}
    close = [peer for peer in runs if tries[peer] < 2 * min(tries.values())]
    best = min(close, key=lambda peer: timed(runs[peer], repeats=repeats).seconds)
    return Rival(best.replace("_", "-"), timing(runs[best]))


class Case:
    """One workload, and how the peers do on it."""

    def __init__(self, name: str, workload: workloads.Workload) -> None:
        self.name, self.workload = name, workload
        self.repeats = (
            3 if len(workload.dt_image) > 2e6 else 9 if len(workload.dt_image) > 1e5 else 30
        )

    @cached_property
    def calls(self) -> list[Call]:
        return batches(self.workload, 32)

    @cached_property
    def fastest(self) -> Rival:
        return fastest_of(
            {peer: peers.from_arrays(peer, self.workload) for peer in peers.FAST}, self.repeats
        )

    def against_fastest(self, what: str, ours: Measure, target: float | None = None) -> Row:
        return self.fastest.race(what, self.name, ours, self.repeats, target)


class Cases(dict[str, Case]):
    def __init__(self, seed: int, names: list[str]) -> None:
        super().__init__({name: Case(name, workloads.generate(name, seed)) for name in names})
        self.seed = seed

    def among(self, *names: str) -> list[Case]:
        return [self[name] for name in names if name in self]


@contextmanager
def serving(*storage: Any, http: bool = False) -> Iterator[tuple[ServerProcess, boxscore.Client]]:
    """A separate server process that stores on disk, with every default."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ServerProcess(*(storage or ("--data-dir", folder)), http=http) as server,
        boxscore.connect(server.address) as client,
    ):
        yield server, client


def fresh_session(client: boxscore.Client, **settings: Any) -> boxscore.Session:
    return client.session(next(_names), box_format="xywh", **settings)


def ingest(session: boxscore.Session, calls: list[Call], method: str = "add_batch") -> Any:
    """Send everything, and return the final statistics."""
    with session.stream() as stream:
        add = getattr(stream, method)
        for call in calls:
            add(*call)
    return session.metrics().coco_stats
