"""The log on disk, and the sessions in memory."""

import json
import logging
import queue
import resource
import time

import grpc
import numpy as np
import psutil
import pytest

import boxscore
from benchmarks.processes import ServerProcess, wait_until
from boxscore import Detections
from boxscore.v1 import images_pb2
from boxscore_server import StartupError, embedded

from ..deploy.cluster import is_serving
from ..scenes import figures, random_images, send
from .common import HIT, TRUTH, put, raw_stub, request, waiting
from .stores import fill, run_sql, serving


def test_everything_is_there_after_a_restart(storage):
    images = random_images(0)
    for image in images:
        image.timestamp = None  # so that arrival times must survive too

    def state(client):
        return [
            (i, (s := client.session(i.name)).metrics(last=7), s.trend(), s.latency())
            for i in client.sessions()
        ]

    with serving(storage) as client:
        first = client.session(
            "first", box_format="xywh", classes=list("abc"), on_duplicate="replace"
        )
        for image in images[::-1]:
            send(first, [image], truth=False)
        send(first, images[:20], detections=False)
        put(first, images[3].id, HIT)
        with pytest.raises(boxscore.ImagesRefused), first.stream(delay=10) as stream:
            stream.add("refused", Detections([[0, 0, 1, np.nan]], [1], [9]))
            stream.add("neighbour", HIT, TRUTH)
        send(client.session("second", truth_from="first"), images[:5], truth=False).finish()
        client.session("deleted", box_format="xyxy").delete()
        wait_until(lambda: all(i.figures and not i.figures.stale for i in client.sessions()))
        before = state(client)
    with serving(storage) as client:
        assert state(client) == before
        assert [info.finished for info in client.sessions()] == [False, True]


def test_a_log_that_names_many_unused_tags_loads(storage):
    with serving(storage) as client:
        session = client.session("s", box_format="xywh")
        for n in range(140):
            put(session, n, HIT, TRUTH, tags={f"tag {n}": None})
    with serving(storage) as client:
        assert client.session("s").metrics().tp == 140


def test_a_newer_format_is_refused(storage):
    with serving(storage):
        pass
    run_sql(storage, "UPDATE boxscore_format SET version = 3")
    with pytest.raises(StartupError, match=r"format 3.*upgrade"), serving(storage):
        pass


def test_idle_sessions_leave_memory_and_come_back(storage, caplog):
    caplog.set_level(logging.INFO, "boxscore")
    with serving(storage, memory_bytes=8 << 20) as client:
        sessions = [fill(client.session(name, box_format="xywh")) for name in "abcd"]
        answers = [figures(session.metrics()) for session in sessions]
        assert answers == [answers[0]] * 4
        assert not [r for r in caplog.records if r.msg == "session unloaded"]  # only their rows
        for name in "ef":
            with client.session(name, box_format="xywh").stream() as stream:
                stream.add_batch(range(15_000), boxscore.Detections([], [], []))
        assert {r.session for r in caplog.records if r.msg == "session unloaded"} >= {"a", "b"}
        assert [figures(session.metrics()) for session in sessions] == answers
        with pytest.raises(boxscore.NotStored, match="memory budget of 8 MiB"):
            fill(sessions[0], 200, first=100)
        assert waiting(sessions[0])[0] >= 100


def test_expiry_and_the_limit_on_sessions(storage):
    with serving(storage, expire_after=1, max_sessions=2) as client:
        _, busy = (client.session(name, box_format="xywh") for name in ("idle", "busy"))
        with pytest.raises(boxscore.LimitExceeded, match="2 sessions"):
            client.session("third", box_format="xywh")
        wait_until(lambda: put(busy, busy.info().revision, HIT) or len(client.sessions()) == 1)
        assert [info.name for info in client.sessions()] == ["busy"]


def test_one_server_a_folder_and_a_port(tmp_path):
    with embedded(tmp_path) as address:
        with pytest.raises(StartupError, match="another server"), embedded(tmp_path):
            pass
        with pytest.raises(StartupError, match="in use"), embedded(port=int(address.split(":")[1])):
            pass


def test_delete_frees_the_disk(tmp_path):
    with embedded(tmp_path) as address, boxscore.connect(address) as client:
        session = fill(client.session("s", box_format="xywh"), 800)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) > 19e6
        session.delete()
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 1e6


def test_failing_writes_leave_reads_working_and_recover(tmp_path):
    with (
        ServerProcess("--data-dir", tmp_path) as server,
        boxscore.connect(server.address, retry_for=0.3) as client,
    ):
        session = fill(client.session("s", box_format="xywh"), 10)
        before, limit = session.metrics(), psutil.Process(server.process.pid).rlimit
        limit(resource.RLIMIT_FSIZE, (1 << 20, resource.RLIM_INFINITY))
        with pytest.raises(boxscore.NotStored, match="storage failed") as caught:
            fill(session, 45, first=10)
        assert len(caught.value.image_ids) == 45
        assert session.metrics() == before
        limit(resource.RLIMIT_FSIZE, (8 << 10, resource.RLIM_INFINITY))  # now no write fits
        with pytest.raises(boxscore.NotStored, match="storage failed"):
            put(session, "small", HIT)
        wait_until(lambda: not is_serving(server.address), 5, "NOT_SERVING")
        assert session.metrics() == before
        limit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        wait_until(lambda: is_serving(server.address), 5, "SERVING")
        after = fill(session, 45, first=10).metrics()
    with embedded(tmp_path) as address, boxscore.connect(address) as client:
        assert (client.session("s").metrics(), after.images.scored) == (after, 55)


def test_sigterm_drains_and_exits_with_streams_open(storage):
    with ServerProcess(*storage) as server, boxscore.connect(server.address, retry_for=0) as client:
        session, outbox = client.session("s", box_format="xywh"), queue.Queue()
        answers, acks = (
            session.watch(interval=600),
            raw_stub(server.address).SubmitStream(iter(outbox.get, None)),
        )
        for n in range(500):
            outbox.put(request("s", n, kind=images_pb2.SubmitStreamRequest))
        next(answers)
        acknowledged = [next(acks)]
        assert server.stop() == 0
        with pytest.raises(grpc.RpcError) as caught:
            acknowledged.extend(acks)
        outbox.put(None)
        assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
        with pytest.raises(boxscore.Unavailable):
            next(answers)
        events = [json.loads(line)["event"] for line in server.log.splitlines()]
        assert [events[0], events[-1]] == ["serving", "stopped"]
        server.start()
        with boxscore.connect(server.address) as again:
            assert again.session("s").metrics().tp == len(acknowledged)


def test_a_large_commit_that_fails_leaves_nothing_in_answers(storage, monkeypatch):
    """It is applied in memory while the disk takes it."""

    def fail(*_):
        time.sleep(0.1)
        raise boxscore.Unavailable("the disk failed")

    with serving(storage) as client:
        session = fill(client.session("s", box_format="xywh"), images=2)
        before = session.metrics()
        with monkeypatch.context() as patch, pytest.raises(boxscore.NotStored, match="disk failed"):
            patch.setattr("boxscore_server.storage.tables.insert_rows", fail)
            fill(session, first=2)
        assert session.metrics() == before
        assert fill(session, first=2).metrics().images.scored == 102
