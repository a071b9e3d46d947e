"""Images expire: from answers at once, and then from memory and disk."""

import pickle
import time
from datetime import timedelta

import numpy as np
import pytest

import boxscore
from benchmarks.processes import wait_until
from benchmarks.soak import Soak
from boxscore_core import Evaluator
from boxscore_core.scoreboard import Scoreboard

from .common import HIT, MISS, TRUTH, put, raw_stub, request, waiting
from .stores import run_sql, serving

TABLES = {"log": "header", "segments": "outline", "blocks": "addresses"}


def stored_bytes(storage):
    return b"".join(
        bytes(value)
        for table, column in TABLES.items()
        for row in run_sql(storage, f"SELECT {column}, body FROM boxscore_{table}")
        for value in row
    )


def test_all_that_an_image_brought_leaves_the_disk(storage):
    with serving(storage) as client:
        session, stub = (
            client.session("s", box_format="xywh", on_duplicate="replace"),
            raw_stub(client.address),
        )
        stub.Submit(request("s", "old-frame", box=[1.5, 2.5, 3.5, 4.5], request_id="old-request"))
        stub.Submit(request("s", "old-frame", request_id="old-correction"))
        stub.Submit(request("s", "old-frame", request_id="old-repeat"))
        put(session, "old-too", HIT, tags={"old-tag": "old-value"})
        with session.stream() as stream:
            stream.add_batch(["new-frame"], HIT, TRUTH, arrivals=[time.time() + 3_600])
        replaced = np.float32([1.5, 2.5, 3.5, 4.5]).tobytes()
        assert replaced in stored_bytes(storage)

        session.update(keep_for=timedelta(milliseconds=1))
        assert (session.info().images.scored, list(session.tags().tags)) == (1, [])
        wait_until(lambda: b"old-" not in stored_bytes(storage), 10, "the old images to leave")
        assert replaced not in stored_bytes(storage)
        before = session.metrics()
    with serving(storage) as client:
        assert client.session("s").metrics() == before
        (refusal,) = (
            raw_stub(client.address)
            .Submit(request("s", "old-frame", request_id="old-request"))
            .ack.refusals
        )
        assert "has expired" in refusal.message


def test_a_session_that_nobody_asks_about_expires_after_a_restart(storage, monkeypatch):
    monkeypatch.setattr("boxscore_server.rpc.upkeep._OTHERS_FIRST_SECONDS", 0)
    with serving(storage) as client:
        put(client.session("s", box_format="xywh", keep_for=0.5), "old-frame", HIT, TRUTH)
    with serving(storage) as client:
        wait_until(lambda: b"old-frame" not in stored_bytes(storage), 10, "the image to leave")
        assert client.sessions()[0].images.scored == 0


def test_a_label_is_judged_by_the_time_at_which_it_comes(new_session):
    session = new_session(keep_unlabelled_for=0.2)
    put(session, "early", HIT)
    put(session, "early", None, TRUTH)
    put(session, "late", HIT)
    time.sleep(0.2)
    with pytest.raises(boxscore.ImagesRefused, match="has expired"):
        put(session, "late", None, TRUTH)
    put(session, "never detected", None, TRUTH)
    session.finish()
    assert (session.metrics().tp, session.metrics().fn) == (1, 1)


@pytest.mark.parametrize("kind", ["session", "evaluator"])
def test_a_label_for_a_frame_that_is_forgotten_is_no_miss(kind, new_session, monkeypatch):
    monkeypatch.setattr("boxscore_core.store.past._FEWEST_REMEMBERED", 1)
    settings = {"box_format": "xywh", "keep_unlabelled_for": 1e-4}
    target = new_session(**settings) if kind == "session" else Evaluator(**settings)
    add = target.add if kind == "evaluator" else lambda *sides: put(target, *sides)
    for frame in range(8):
        add(frame, HIT)
        time.sleep(1e-3)
        assert target.metrics().images.waiting_for_truth == 0
    add(0, None, TRUTH)
    add("whole", MISS, TRUTH)
    if kind == "evaluator":
        target = pickle.loads(pickle.dumps(target))
        with pytest.raises(boxscore.ImagesRefused, match="has expired"):
            target.add(7, None, TRUTH)
    target.finish()
    answer = target.metrics()
    assert (answer.fn, answer.images.scored, answer.images.waiting_for_detections) == (1, 1, 1)
    if kind == "session":
        assert target.info().images.waiting_for_detections == 1
        export = target.export()
        assert Evaluator.from_export(export.info, export).metrics().fn == 1


def test_an_evaluators_memory_stays_flat():
    evaluator, sizes = Evaluator(box_format="xywh", keep_for=1_000), []
    empty, now = boxscore.Detections([], [], []), time.time()
    for turn in range(12):
        ids = [f"{turn}-{n}" for n in range(4_000)]
        arrivals = np.where(np.arange(4_000) < 3_000, now - 2_000, now)
        evaluator.add_batch(ids, empty, tags={"clip": ids}, arrivals=arrivals)
        evaluator.update(keep_for=1e-9)
        evaluator.flush()
        evaluator.update(keep_for=1_000)
        sizes.append(evaluator.nbytes)
    assert max(sizes[4:]) < 1.01 * sizes[4] < 300_000


@pytest.mark.parametrize("kind", ["session", "evaluator"])
def test_the_boxes_of_a_few_expired_images_leave_memory(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("boxscore_core.scoreboard._PURGE_SECONDS", 0)
    boards, start = [], Scoreboard.__init__
    monkeypatch.setattr(
        Scoreboard,
        "__init__",
        lambda self, settings: (boards.append(self), start(self, settings))[1],
    )
    ids, now = [f"frame-{n}" for n in range(400)], time.time()
    arrivals = np.where(np.arange(400) < 3, now - 2_000, now)
    with serving(("--data-dir", tmp_path)) as client:
        if kind == "session":
            target = client.session("s", box_format="xywh")
            with target.stream() as stream:
                stream.add_batch(ids, [HIT] * 400, [TRUTH] * 400, arrivals=arrivals)
        else:
            target = Evaluator(box_format="xywh")
            target.add_batch(ids, [HIT] * 400, [TRUTH] * 400, arrivals=arrivals)
        assert target.metrics().tp == 400
        board = next(board for board in boards if board.rows == 800 and board.revision)
        target.update(keep_for=1_000)
        assert target.metrics().tp == 397
        if kind == "evaluator":
            target.flush()
        wait_until(lambda: board.rows == 2 * 397, 10, "the boxes to leave")
        assert (target.metrics().tp, target.metrics().images.scored) == (397, 397)


def test_it_is_off_by_default_and_can_be_turned_off(new_session):
    session = new_session(keep_for=timedelta(days=30))
    assert (session.settings.keep_for, session.settings.keep_unlabelled_for) == (30 * 86_400, None)
    put(session, 1, HIT, TRUTH, timestamp=1_000.0)
    assert session.metrics().oldest == 1_000
    session.update(keep_for=None)
    assert (session.metrics().oldest, waiting(session)) == (None, (1, 0, 0))


@pytest.mark.long
def test_a_short_soak(storage):
    soak = Soak(storage, seed=1, window=2.0, frames=1_000)
    soak.run(turns=2, restarts=1)
    assert soak.answers_checked >= 8
    assert soak.labels_too_late
