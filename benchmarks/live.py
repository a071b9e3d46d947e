"""Answers just after new images, memory, restarts and start-up."""

import tempfile
import time
from collections.abc import Iterator
from typing import Any

import psutil

import boxscore

from . import inputs, peers, workloads
from .context import Case, Cases, Rival, fresh_session, ingest, serving
from .measure import Row, Timed, timed, timing
from .processes import ServerProcess


def _after_new_images(client: boxscore.Client, case: Case, **query: Any) -> Timed:
    """The last batches are held back, so the final answer is for the whole workload."""
    rounds = min(40, len(case.calls) // 2)
    session, later = fresh_session(client), iter(case.calls[-rounds - 1 :])
    ingest(session, case.calls[: -rounds - 1])
    with session.stream() as stream:

        def send() -> None:
            stream.add_batch(*next(later))
            stream.flush()

        ours = timed(lambda _: session.metrics(**query).coco_stats, send, rounds)
    session.delete()
    return ours


def _last_hundred(client: boxscore.Client, images: int, seed: int) -> float:
    """The small workload over and over, under new ids."""
    workload, session = workloads.generate("small", seed), fresh_session(client)
    ((ids, found, truth),) = inputs.batches(workload)
    ingest(session, [(ids + first, found, truth) for first in range(0, images, len(ids))])
    later = iter(inputs.batches(workload, 8, first_id=images + 1))
    with session.stream() as stream:

        def send() -> None:
            stream.add_batch(*next(later))
            stream.flush()

        ours = timed(lambda _: session.metrics(last=100), send, 20)
    session.delete()
    return ours.seconds


def live(cases: Cases) -> Iterator[Row]:
    with serving() as (_, client):
        for case in cases.values():
            hotcoco = Rival("hotcoco `live`", timing(peers.hotcoco_stream(case.workload)[1]))
            yield hotcoco.race(
                "`metrics()` after 32 new images",
                case.name,
                lambda _, case=case: _after_new_images(client, case),
                repeats=3,
                target={"coco": 35, "coco-10x": 100, "dense": 8}.get(case.name),
            )
        if len(both := cases.among("coco", "coco-10x")) == 2:
            small, large = (_after_new_images(client, case, last=1000).seconds for case in both)
            yield Row("The same, `last=1000`", "coco-10x", large, "`coco`", small, 0.5)
        if "coco-10x" in cases:
            few, many = (_last_hundred(client, images, cases.seed) for images in (10_000, 500_000))
            yield Row("`last=100`", "500,000 images", many, "10,000 images", few, 0.5)


def _resident(server: ServerProcess) -> int:
    return int(psutil.Process(server.process.pid).memory_info().rss)


def _loaded(case: Case) -> tuple[float, int, Row]:
    """Seconds to the answer, memory gained, and the first answer after a kill."""
    with serving() as (server, client):
        idle, session = _resident(server), fresh_session(client)
        start = time.perf_counter()
        ingest(session, case.calls)
        seconds, gained = time.perf_counter() - start, _resident(server) - idle

        def restart() -> None:
            server.kill()
            server.start()
            client.sessions()

        again = timing(lambda _: session.metrics().coco_stats, restart)
        return seconds, gained, case.against_fastest("First answer after a restart", again, 2)


def footprint(cases: Cases) -> Iterator[Row]:
    figures = {case.name: _loaded(case) for case in cases.among("coco", "coco-10x")}
    for case in cases.among("coco-10x"):
        seconds, gained, again = figures[case.name]
        yield Row(
            "Server memory a detection",
            case.name,
            gained / len(case.workload.dt_image),
            "the budget",
            50,
            1,
            "B",
        )
        yield again
        if "coco" in figures:
            yield Row(
                "Time for ten times the data",
                case.name,
                seconds,
                "12 x `coco`",
                12 * figures["coco"][0],
                1,
            )
            yield Row(
                "Memory for ten times the data",
                case.name,
                gained / 1e6,
                "12 x `coco`",
                12 * figures["coco"][1] / 1e6,
                1,
                "MB",
            )

    with tempfile.TemporaryDirectory() as folder:
        server = ServerProcess(
            "--data-dir", folder, http=True, env={"NUMBA_CACHE_DIR": f"{folder}/kernels"}
        )
        seconds = []
        for _ in range(4):
            start = time.perf_counter()
            with server:
                seconds.append(time.perf_counter() - start)
    yield Row("Start to healthy, first ever", "none", seconds[0])
    yield Row("Start to healthy, kernels cached", "none", sorted(seconds[1:])[1])
