"""No image, query or scrape can hold up the rest, or take the server past its memory."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import numpy as np
import psutil
import pytest

import boxscore
import boxscore_server
from benchmarks import inputs, workloads
from benchmarks.processes import ServerProcess, wait_until
from boxscore import Detections, GroundTruth
from boxscore.v1 import images_pb2, metrics_pb2
from boxscore_core.metrics import METRICS

from ..web.scenes import fetch
from .common import BOX, HIT, TRUTH, put, raw_stub, waiting


def pile(detections, objects):
    found = Detections([BOX] * detections, np.linspace(0, 1, detections), [0] * detections)
    return found, GroundTruth([BOX] * objects, [0] * objects)


@pytest.mark.parametrize(("detections", "objects"), [(30_000, 30_000), (100_000, 1), (1, 1_500)])
def test_a_pile_of_boxes_is_refused_alone(new_session, detections, objects):
    session = new_session()
    with (
        pytest.raises(
            boxscore.ImagesRefused, match="overlap in more pairs than the limit"
        ) as caught,
        session.stream(delay=10) as stream,
    ):
        stream.add("pile", *pile(detections, objects))
        stream.add("other", HIT, TRUTH)
    assert (caught.value.refusals[0].reason, waiting(session)) == ("limit", (1, 0, 0))


def test_a_real_crowd_is_far_from_the_limit(new_session):
    rng, session = np.random.default_rng(0), new_session()
    heads = np.hstack([rng.uniform(0, 3_000, (30_000, 2)), np.full((30_000, 2), 30)])
    labels = np.zeros(30_000, int)
    put(session, 1, Detections(heads, rng.random(30_000), labels), GroundTruth(heads, labels))
    assert session.metrics().tp == 30_000


def test_slow_work_stops_when_its_caller_leaves_and_at_sigterm(tmp_path):
    """VOC's extra pixel makes these specks all overlap, which no check on arrival could know."""
    cells, labels = np.arange(100_000), np.zeros(100_000, int)
    specks = np.column_stack([cells % 400, cells // 400, np.full((100_000, 2), 0.5)]) / 4_000
    with (
        ServerProcess("--data-dir", tmp_path) as server,
        boxscore.connect(server.address) as client,
    ):
        session, process = (
            client.session("s", box_format="xywh"),
            psutil.Process(server.process.pid),
        )
        put(session, 1, Detections(specks, cells, labels), GroundTruth(specks, labels))
        slow = metrics_pb2.GetMetricsRequest(session="s", query={"protocol": "voc12"})
        ask = raw_stub(server.address).GetMetrics
        with pytest.raises(grpc.RpcError):
            ask(slow, timeout=0.5)
        before = sum(process.cpu_times()[:2])
        put(session, 2, HIT, TRUTH)  # which has its turn only once the work has stopped
        assert sum(process.cpu_times()[:2]) - before < 1

        call = ask.future(slow)
        wait_until(lambda: process.cpu_percent(0.1) > 20)
        assert server.stop(signal.SIGTERM) == 0
        assert call.exception().code() == grpc.StatusCode.UNAVAILABLE


@contextmanager
def stuck(address, sessions, monkeypatch):
    """Each session is in a query that lasts as long as the block."""
    release, started, tags = threading.Event(), [], METRICS["tags"]
    monkeypatch.setitem(
        METRICS, "tags", lambda s: (started.append(0), release.wait(60), tags(s))[-1]
    )
    ask = raw_stub(address).GetTags
    calls = [ask.future(metrics_pb2.GetTagsRequest(session=s.name)) for s in sessions]
    try:
        wait_until(lambda: len(started) == len(sessions))
        yield
        assert not any(call.done() for call in calls)
    finally:
        release.set()


def test_writes_that_wait_for_their_sessions_hold_up_no_other(address, new_session, monkeypatch):
    busy, idle = [new_session() for _ in range(20)], new_session()
    with stuck(address, busy, monkeypatch):
        streams = [session.stream(delay=0) for session in busy]
        for stream in streams:
            stream.add(1, HIT, TRUTH)
        time.sleep(0.3)  # for them to reach the server
        with idle.stream() as stream:
            stream.add(1, HIT, TRUTH)
            stream.flush(timeout=20)
    for stream in streams:
        stream.close()
    assert {session.metrics().tp for session in (idle, *busy)} == {1}


def test_scrapes_never_wait_on_a_session(monkeypatch):
    with boxscore_server.embedded(http_port=0) as server, boxscore.connect(server) as client:
        busy, other = (client.session(name, box_format="xywh") for name in ("busy", "other"))
        for session in (busy, other):
            put(session, 1, HIT, TRUTH)
        with stuck(server, [busy], monkeypatch):
            for _ in range(40):
                text = fetch(f"{server.dashboard}/metrics").text
            assert 'boxscore_session_map{session="other"} 1.0' in text
            assert other.metrics().tp == 1


def peak_bytes(server):
    with open(f"/proc/{server.process.pid}/status") as status:
        return next(int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM"))


@pytest.mark.long
def test_queries_and_exports_stay_within_one_and_a_half_budgets(tmp_path):
    budget, workload = 128, workloads.generate("coco")
    with (
        ServerProcess("--data-dir", tmp_path, "--memory", budget) as server,
        boxscore.connect(server.address) as client,
    ):
        sessions = [client.session(name, box_format="xywh") for name in ("a", "b")]
        with pytest.raises(boxscore.NotStored, match="--memory"), sessions[0].stream() as stream:
            for turn in range(7):
                for call in inputs.batches(workload, 250, first_id=turn * 10**6):
                    stream.add_batch(*call, **inputs.with_attributes(call))
        with sessions[1].stream() as stream:
            for call in inputs.batches(workload, 250):
                stream.add_batch(*call, **inputs.with_attributes(call))
        server.stop()
        server.start()
        idle = peak_bytes(server)

        def slow_export(session):
            request = images_pb2.ExportSessionRequest(session=session.name)
            return sum(
                time.sleep(0.003) or 1 for _ in raw_stub(server.address).ExportSession(request)
            )

        names = "errors confusion curves presence counting localization worst_images label_errors"
        work = [
            *(lambda s, name=name: getattr(s, name)() for name in names.split()),
            lambda s: s.metrics(iou=np.linspace(0.5, 1, 35)),
            lambda s: s.metrics(protocol="yolo"),
            lambda s: s.group_by("camera"),
            lambda s: s.uncertainty(resamples=4),
            *[slow_export] * 3,
        ]
        with ThreadPoolExecutor(2 * len(work)) as pool:
            assert all(
                pool.map(lambda job: job[0](job[1]), [(w, s) for w in work for s in sessions])
            )
        with pytest.raises(boxscore.LimitExceeded, match="--memory"):
            sessions[0].uncertainty(iou=np.linspace(0.01, 1, 100))
        assert (peak_bytes(server) - idle) / 2**20 < 1.5 * budget
