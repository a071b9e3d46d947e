"""Turn a session's retained window over and over, with late labels, corrections and kill -9.

python -m benchmarks.soak [--turns 20] [--window SECONDS] [--frames N] [--postgres]
"""

import argparse
import statistics
import tempfile
import time
from typing import Any, NamedTuple

import numpy as np

import boxscore
from boxscore_core import Evaluator

from .cameras import Cameras, attributes_of, detections_of, truth_of
from .endless import Storage, disk_bytes, empty_storage, resident_bytes, seconds_of
from .processes import ServerProcess

STEPS_A_TURN = 10
RESTARTS_A_TURN = 3
LABELLED_SHARE, CORRECTED_SHARE = 0.05, 0.2
UNLABELLED_KEEP_SHARE = 0.5  # of the window
SETTLING_TURNS, FLAT_WITHIN = 3, 0.15
_SETTINGS: dict[str, Any] = {
    "box_format": "xywh",
    "on_duplicate": "replace",
    "score_threshold": 0.3,
}


class Turn(NamedTuple):
    images: int
    memory: float  # bytes
    disk: float
    restart: float  # seconds, to the first answer
    empty_start: float  # of a server with no data, which varies by a third with the machine's load
    relative_restart: float  # one over the other, timed in turns


def _seconds_to_start(server: ServerProcess) -> float:
    seconds = seconds_of(server.start)
    server.kill()
    return seconds


class Soak:
    """It keeps its own account of what the session must hold, and never asks the session."""

    def __init__(self, storage: Storage, seed: int, window: float, frames: int) -> None:
        self._storage, self._window, self._per_step = storage, window, frames // STEPS_A_TURN
        self._rng, self._cameras = np.random.default_rng(seed), Cameras(seed)
        self._arrivals: dict[int, float] = {}  # by step
        self._versions: dict[int, int] = {}  # of the labels, by frame
        self._orphans: dict[int, float] = {}  # arrivals of labels for frames gone and forgotten
        self.answers_checked = self.labels_too_late = 0

    def run(self, turns: int, restarts: int = RESTARTS_A_TURN) -> list[Turn]:
        results = []
        with ServerProcess(*self._storage) as server, tempfile.TemporaryDirectory() as folder:
            empty = ServerProcess("--data-dir", folder)
            for turn in range(turns):
                with boxscore.connect(server.address) as client:
                    session = self._open(client)
                    memory, disk, start = [], [], time.monotonic()
                    for step in range(STEPS_A_TURN):
                        time.sleep(max(start + step * self._pace - time.monotonic(), 0))
                        self._step(session, turn * STEPS_A_TURN + step)
                        memory.append(resident_bytes(server))
                        disk.append(disk_bytes(self._storage))
                    images = self._check(session)
                    time.sleep(self._rng.random() * self._pace)  # to strike in the midst of upkeep
                times = [
                    (self._restart(server, check=not n), _seconds_to_start(empty))
                    for n in range(restarts)
                ]
                ours, controls = np.array(times).T
                medians = map(statistics.median, (memory, disk, ours, controls, ours / controls))
                results.append(Turn(images, *medians))
        return results

    def _restart(self, server: ServerProcess, *, check: bool) -> float:
        server.kill()
        seconds = seconds_of(server.start)
        with boxscore.connect(server.address) as client:
            session = self._open(client)
            seconds += seconds_of(session.metrics)
            if check:
                self._check(session)
        return seconds

    @property
    def _pace(self) -> float:
        return self._window / STEPS_A_TURN

    def _open(self, client: boxscore.Client) -> boxscore.Session:
        unlabelled = self._window * UNLABELLED_KEEP_SHARE
        return client.session(
            "soak", keep_for=self._window, keep_unlabelled_for=unlabelled, **_SETTINGS
        )

    def _frames(self, step: int) -> np.ndarray:
        return step * self._per_step + np.arange(self._per_step)

    def _step(self, session: boxscore.Session, step: int) -> None:
        numbers, self._arrivals[step] = self._frames(step), time.time()
        with session.stream() as stream:
            stream.add_batch(
                numbers,
                detections_of(self._cameras.frames(numbers)[0]),
                arrivals=np.full(len(numbers), self._arrivals[step]),
                **attributes_of(numbers),
            )
        self._label(session, self._some(self._frames(max(step - 2, 0)), LABELLED_SHARE), 0)
        earlier = [n for n in self._frames(max(step - 3, 0)).tolist() if n in self._versions]
        self._label(session, self._some(np.array(earlier, int), CORRECTED_SHARE), step)
        if step > STEPS_A_TURN:  # too late: some of these frames are gone
            self._label(session, self._some(self._frames(step - STEPS_A_TURN - 1), 0.01), step)
        session.metrics(last=100)

    def _some(self, numbers: np.ndarray, share: float) -> np.ndarray:
        return numbers[self._rng.random(len(numbers)) < share]

    def _label(self, session: boxscore.Session, numbers: np.ndarray, version: int) -> None:
        errors: list[Any] = []
        truth, now = truth_of(self._cameras.frames(numbers, version=version)[1]), time.time()
        present = {*self._kept(now).tolist()}
        with session.stream(on_error=errors.append) as stream:
            stream.add_batch(numbers, None, truth, arrivals=np.full(len(numbers), now))
        refusals = [refusal for error in errors for refusal in error.refusals]
        refused = {int(refusal.image_id) for refusal in refusals}
        if any(r.reason != "expired" for r in refusals) or refused & {
            *self._kept(time.time()).tolist()
        }:
            raise AssertionError(f"a label was refused without cause: {refusals}")
        self.labels_too_late += len(refused)
        for number in {*numbers.tolist()} - refused:
            if number in present:
                self._versions[number] = version
            elif number not in self._waiting(now):
                self._orphans[number] = now

    def _waiting(self, now: float) -> list[int]:
        return [number for number, since in self._orphans.items() if since + self._window > now]

    def _kept(self, now: float) -> np.ndarray:
        kept = [np.empty(0, int)]
        for step, arrival in self._arrivals.items():
            if arrival + self._window * UNLABELLED_KEEP_SHARE > now:
                kept.append(self._frames(step))
            elif arrival + self._window > now:
                kept.append(
                    np.array([n for n in self._frames(step).tolist() if n in self._versions], int)
                )
        return np.concatenate(kept)

    def _check(self, session: boxscore.Session) -> int:
        """Each answer against that of a fresh session of the images kept. Returns how many are."""
        fresh: dict[object, Evaluator] = {}
        for name, options in (
            ("metrics", {}),
            ("group_by", {"tag": "camera"}),
            ("trend", {"window_images": self._per_step}),
            ("drift", {"last": self._per_step}),
        ):
            while True:  # until no image expires during the call
                kept, waiting = self._kept(now := time.time()), self._waiting(now)
                if not len(kept):
                    return 0
                answer = getattr(session, name)(**options)
                key = (*self._kept(now := time.time()).tolist(), None, *self._waiting(now))
                if key == (*kept.tolist(), None, *waiting):
                    break
            if key not in fresh:
                fresh[key] = self._fresh(kept)
                orphans = np.array(waiting, int)
                fresh[key].add_batch(orphans, None, truth_of(self._cameras.frames(orphans)[1]))
            wanted = getattr(fresh[key], name)(**options)
            ours, theirs = (one.to_dict() | {"revision": 0} for one in (answer, wanted))
            oldest, _ = ours.pop("oldest"), theirs.pop("oldest")
            if ours != theirs or oldest != attributes_of(kept)["timestamps"].min():
                raise AssertionError(f"{name} differs from a fresh session's:\n{answer}\n{wanted}")
            self.answers_checked += 1
        return len(kept)

    def _fresh(self, kept: np.ndarray) -> Evaluator:
        evaluator = Evaluator(**_SETTINGS)
        evaluator.add_batch(
            kept, detections_of(self._cameras.frames(kept)[0]), **attributes_of(kept)
        )
        versions = np.array([self._versions.get(n, -1) for n in kept.tolist()])
        for version in np.unique(versions[versions >= 0]).tolist():
            numbers = kept[versions == version]
            objects = self._cameras.frames(numbers, version=version)[1]
            evaluator.add_batch(numbers, None, truth_of(objects))
        return evaluator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--window", type=float, default=10, help="keep_for, in seconds")
    parser.add_argument("--frames", type=int, default=8_000, help="a window")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgres", action="store_true")
    args = parser.parse_args()
    with empty_storage(postgres=args.postgres) as storage:
        soak = Soak(storage, args.seed, args.window, args.frames)
        turns = soak.run(args.turns)
    print("| Turn | Images | Memory, MB | Disk, MB | Restart, s | An empty start, s | Ratio |")
    print("|" + " --- |" * 7)
    for number, (images, memory, disk, *times) in enumerate(turns, 1):
        sizes = f"{images:,} | {memory / 1e6:.0f} | {disk / 1e6:.1f}"
        print(f"| {number} | {sizes} | " + "".join(f"{one:.2f} | " for one in times).strip())
    print(f"\n{soak.answers_checked} answers equal a fresh session's.")
    print(f"{soak.labels_too_late} labels came too late, and were refused.")
    for figure in Turn._fields[1:]:
        values = np.array([getattr(turn, figure) for turn in turns[SETTLING_TURNS:]])
        spread = np.abs(values / np.median(values) - 1).max()
        verdict = "flat" if spread <= FLAT_WITHIN else "**not flat**"
        print(f"{figure}: within {spread:.0%} of its median after turn {SETTLING_TURNS}: {verdict}")


if __name__ == "__main__":
    main()
