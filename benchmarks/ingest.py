"""The whole service: into a separate server, onto disk, and to the final answer."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import grpc

import boxscore
from boxscore.transport.batch_codec import with_batch
from boxscore.transport.codec import decode_result
from boxscore.v1 import images_pb2, metrics_pb2, service_pb2_grpc

from . import inputs, peers
from .context import Case, Cases, Rival, fresh_session, ingest, serving
from .measure import Measure, Row, Timed, side_by_side, timed, timing
from .processes import PostgresProcess, find_postgres


def _only_session(client: boxscore.Client, **settings: Any) -> boxscore.Session:
    """Every run starts from an empty server."""
    for info in client.sessions():
        client.session(info.name).delete()
    return fresh_session(client, **settings)


def _into_empty(client: boxscore.Client, run: Any, **settings: Any) -> Measure:
    return timing(run, lambda: _only_session(client, **settings))


def _through_sdk(client: boxscore.Client, calls: list[inputs.Call], **settings: Any) -> Measure:
    return _into_empty(client, lambda session: ingest(session, calls), **settings)


def _through_aio(address: str, name: str, calls: list[inputs.Call]) -> Any:
    async def run() -> Any:
        async with boxscore.aio.connect(address) as client:
            session = await client.session(name)
            async with session.stream() as stream:
                for call in calls:
                    await stream.add_batch(*call)
            return (await session.metrics()).coco_stats

    return asyncio.run(run())


def _messages(case: Case, size: int) -> list[images_pb2.SubmitStreamRequest]:
    """Built beforehand: that cost belongs to the caller's language."""
    batches = [
        boxscore.Batch(list(map(str, ids)), *sides)
        for ids, *sides in inputs.batches(case.workload, size)
    ]
    return [
        images_pb2.SubmitStreamRequest.FromString(
            with_batch(images_pb2.SubmitRequest(request_id=str(n)), batch)
        )
        for n, batch in enumerate(batches)
    ]


def _raw(address: str, client: boxscore.Client, requests: list[Any]) -> Measure:
    stub = service_pb2_grpc.BoxscoreServiceStub(grpc.insecure_channel(address))

    def run(session: boxscore.Session) -> Any:
        for request in requests:
            request.session = session.name
        list(stub.SubmitStream(iter(requests)))
        return decode_result(
            boxscore.Metrics, stub.GetMetrics(metrics_pb2.GetMetricsRequest(session=session.name))
        ).coco_stats

    return _into_empty(client, run)


@contextmanager
def _bare(requests: list[Any]) -> Iterator[Measure]:
    command = [sys.executable, "-m", "benchmarks.bare_stream"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            channel = grpc.insecure_channel(f"127.0.0.1:{int(server.stdout.readline())}")
            stub = service_pb2_grpc.BoxscoreServiceStub(channel)
            yield timing(lambda: list(stub.SubmitStream(iter(requests))))
        finally:
            server.kill()


def _raw_rows(address: str, client: boxscore.Client, case: Case) -> Iterator[Row]:
    ours = _raw(address, client, _messages(case, 32))
    yield case.against_fastest("Raw stubs, 32 images a message", ours)
    what, requests = "Raw stubs, one image a message", _messages(case, 1)
    yield case.against_fastest(what, ours := _raw(address, client, requests))
    with _bare(requests) as bare:
        mine, least = side_by_side(ours, bare, 3)
    yield Row(what, case.name, mine.seconds, "a bare stream", least.seconds, 0.8)


def _one_image_a_call(client: boxscore.Client, case: Case) -> Iterator[Row]:
    images = inputs.single_images(case.workload)
    hotcoco = Rival("hotcoco `stream`", timing(peers.hotcoco_stream(case.workload)[0]))
    ours = _into_empty(client, lambda session: ingest(session, images, "add"))
    yield hotcoco.race("SDK, `add` one image a call", case.name, ours, case.repeats, 2)
    spent = []
    for _ in range(5):
        with fresh_session(client).stream() as stream:
            start = time.perf_counter()
            for image in images:
                stream.add(*image)
            spent.append((time.perf_counter() - start) / len(images))
    yield Row(
        "The caller's time in each `add`", case.name, sorted(spent)[2], "the budget", 25e-6, 1, "us"
    )


def _with_watchers(address: str, client: boxscore.Client, case: Case, repeats: int) -> Timed:
    stub = service_pb2_grpc.BoxscoreServiceStub(grpc.insecure_channel(address))
    with ExitStack() as stack:

        def watched() -> boxscore.Session:
            stack.close()
            session = _only_session(client)
            for _ in range(100):
                answers = stub.WatchMetrics(metrics_pb2.WatchMetricsRequest(session=session.name))
                stack.callback(answers.cancel)
                next(answers)
            return session

        return timed(lambda session: ingest(session, case.calls), watched, repeats)


def _other_inputs(client: boxscore.Client, case: Case) -> Iterator[Row]:
    apart = [(ids, found, None) for ids, found, _ in case.calls]
    apart += [(ids, None, truth) for ids, _, truth in case.calls]
    yield case.against_fastest("SDK, sides apart", _through_sdk(client, apart))
    drafts = inputs.batches(inputs.unsorted(case.workload), 32)
    twice = _through_sdk(client, drafts + case.calls, on_duplicate="replace")
    yield case.against_fastest("SDK, every image sent, then replaced", twice)
    wide = Case(case.name, inputs.float64(case.workload))
    yield wide.against_fastest("SDK, float64", _through_sdk(client, wide.calls))


def _on_postgres(client: boxscore.Client, cases: Cases) -> Iterator[Row]:
    with (
        PostgresProcess() as postgres,
        serving("--database", postgres.new_database()) as (_, other),
    ):
        for case in cases.among("coco", "coco-10x"):
            sqlite, ours = (_through_sdk(one, case.calls) for one in (client, other))
            what = "SDK, on PostgreSQL"
            yield Rival("SQLite", sqlite).race(what, case.name, ours, case.repeats, 0.5)


def service(cases: Cases) -> Iterator[Row]:
    with serving() as (server, client):
        for case in cases.values():
            target = 2 if case.name in ("coco", "dense", "coco-10x") else None
            ours = _through_sdk(client, case.calls)
            yield case.against_fastest("SDK, 32 images a call", ours, target)
        for case in cases.among("coco", "dense"):
            ours = _into_empty(
                client, lambda s, c=case: _through_aio(server.address, s.name, c.calls)
            )
            yield case.against_fastest("Async SDK, 32 images a call", ours, 2)
        for case in cases.among("coco"):
            yield from _one_image_a_call(client, case)
            yield from _raw_rows(server.address, client, case)
            yield from _other_inputs(client, case)
        for case in cases.among("small"):
            ours = timing(lambda c=case: ingest(fresh_session(client), c.calls))
            yield case.against_fastest("SDK, with opening a new session", ours)
        for case in cases.among("coco", "coco-10x"):
            alone = Rival("none", _through_sdk(client, case.calls))
            ours = partial(_with_watchers, server.address, client, case)
            yield alone.race("SDK, with 100 watchers", case.name, ours, case.repeats, 1 / 1.15)
        if find_postgres() is not None:
            yield from _on_postgres(client, cases)
