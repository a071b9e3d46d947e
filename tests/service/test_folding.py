"""Rows stay on disk, and the log is folded, without a change in any answer."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import boxscore
from benchmarks.cameras import Cameras, attributes_of, detections_of, pycocotools_stats, truth_of
from benchmarks.measure import require_equal
from benchmarks.processes import wait_until
from boxscore.transport.batch_codec import encode_batch
from boxscore_core import Evaluator
from boxscore_server.sessions.archive import LogArchive

from ..metrics.test_invariants import everything
from ..scenes import add, assert_close, figures, random_images, send
from .common import BOX, FAR, HIT, SHAPES, TRUTH, put, raw_stub, request, sides_with
from .stores import fill, folding_at_once, run_sql, serving, wait_until_folded


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    folding_at_once(monkeypatch)


@pytest.fixture
def reads(monkeypatch):
    """How many images' rows each read of the disk asked for."""
    counts, read = [], LogArchive.__call__
    monkeypatch.setattr(
        LogArchive,
        "__call__",
        lambda self, wanted: (counts.append(len(wanted)), read(self, wanted))[1],
    )
    return counts


def exported(source):
    return [b"".join(encode_batch(replace(batch, arrivals=None))) for batch in source.export()]


@pytest.mark.parametrize(("seed", "read_by_one"), [(0, 1_000), (1, 1)])
def test_any_history_answers_as_an_evaluator_does(storage, monkeypatch, seed, read_by_one):
    monkeypatch.setattr("boxscore_server.sessions.archive._FEW_ADDRESSES", read_by_one)
    rng, settings = np.random.default_rng(seed), {"box_format": "xywh", "on_duplicate": "replace"}
    evaluator, images = Evaluator(**settings), random_images(seed, count=60, difficult=True)
    corrections = [replace(b, id=a.id) for a, b in zip(images, random_images(9, 60), strict=True)]
    for _ in range(3):
        with serving(storage) as client:
            session = client.session("s", **settings)
            for _ in range(8):
                chosen = [(images, corrections)[n % 2][n // 2] for n in rng.integers(0, 120, 9)]
                sides = [{"truth": False}, {"detections": False}, {}][rng.integers(3)]
                send(session, chosen, **sides)
                add(evaluator, chosen, **sides)
                if rng.random() < 0.3:
                    threshold = {"score_threshold": float(rng.choice([0.2, 0.6]))}
                    session.update(**threshold)
                    evaluator.update(**threshold)
                    assert_close(figures(session.drift(last=9)), figures(evaluator.drift(last=9)))
            wait_until_folded(storage)
    with serving(storage) as client:
        session = client.session("s")
        assert exported(session) == exported(evaluator)
        for image in images[:5]:
            assert_close(figures(session.image(image.id)), figures(evaluator.image(image.id)))
        assert_close(figures(session.drift(last=20)), figures(evaluator.drift(last=20)))
        assert_close(everything(session), everything(evaluator), 1e-7)
        session.delete()
    for table in ("log", "segments", "blocks"):
        assert run_sql(storage, f"SELECT count(*) FROM boxscore_{table}") == [(0,)]


def test_only_the_rows_of_labelled_images_are_ever_read(storage, reads):
    cameras, frames, labelled = (
        Cameras(0, detections=20),
        np.arange(2_000),
        np.arange(7, 2_000, 100),
    )
    found, objects = cameras.frames(frames)
    with serving(storage) as client:
        session = client.session("s", box_format="xywh", score_threshold=0.3)
        with session.stream() as stream:
            stream.add_batch(frames, detections_of(found), **attributes_of(frames))
        wait_until_folded(storage)
    with serving(storage) as client:
        session = client.session("s")
        assert session.trend().windows[0].mean_score == pytest.approx(0.65, abs=0.02)
        assert session.drift(last=1_000).distance < 0.1
        with session.stream() as stream:
            stream.add_batch(labelled, None, truth_of(objects[labelled]))
        assert reads == []
        wanted = pycocotools_stats(labelled, found[labelled], objects[labelled])
        require_equal(session.metrics().coco_stats, wanted)
        assert len(session.image(0).detections) == 20
        assert reads == [len(labelled), 1]

        # Another threshold needs the rows once, and is then stored with the segments.
        cuts = run_sql(storage, "SELECT checksum FROM boxscore_segments ORDER BY position LIMIT 1")
        session.update(score_threshold=0.8)
        scores = found[..., 4].astype(float)
        (window,) = session.trend(window_images=2_000).windows
        assert window.mean_score == pytest.approx(
            scores[scores >= np.float32(0.8)].mean(), abs=1e-12
        )
        wait_until(lambda: run_sql(storage, "SELECT 1 FROM boxscore_heads WHERE due > 1e300"), 10)
        assert cuts[0] not in run_sql(storage, "SELECT checksum FROM boxscore_segments")
    with serving(storage) as client:
        reads.clear()
        assert client.session("s").drift(last=2_000).current.mean_score == window.mean_score
        assert reads == []


def test_writes_go_on_while_a_query_reads_every_box(tmp_path, monkeypatch):
    monkeypatch.setattr("boxscore_server.rpc.queries._SECONDS_AT_ONCE", 0)
    monkeypatch.setattr("boxscore_server.sessions.archive._PART_BYTES", 1)
    frames, storage = np.arange(60), ("--data-dir", tmp_path)
    found, _ = Cameras(0, detections=20).frames(frames)
    reading, written, read = threading.Event(), threading.Event(), LogArchive.__call__

    def slow_until_written(self, wanted):
        for part in read(self, wanted):
            reading.set()
            written.wait(0.5)
            yield part

    with serving(storage) as client, ThreadPoolExecutor(1) as pool:
        session = client.session("s", box_format="xywh")
        for frame in frames:
            put(session, frame, detections_of(found[frame : frame + 1]), timestamp=1.0)
        wait_until_folded(storage)
        monkeypatch.setattr(LogArchive, "__call__", slow_until_written)
        asked = pool.submit(session.trend, window_images=100, score_threshold=0.5)
        assert reading.wait(10)
        put(session, "meanwhile", HIT)
        written.set()
        (window,) = asked.result().windows
    assert window.waiting == 61
    assert window.detections_per_image == ((found[..., 4] >= 0.5).sum() + 1) / 61


@pytest.mark.parametrize("kind", SHAPES)
def test_shapes_and_names_outlast_folding_and_expiry(tmp_path, kind):
    storage, (settings, _, _) = ("--data-dir", tmp_path), SHAPES[kind]
    (found, truth), evaluator = sides_with(kind), Evaluator(**settings)
    with serving(storage) as client:
        session = client.session("s", **settings)
        with session.stream() as stream:
            for frame in range(12):  # the first, which teaches the name, expires
                stream.add(frame, found, size=(20, 20))
                if frame % 3 == 1:
                    stream.add(frame, None, truth, size=(20, 20))
                    evaluator.add(frame, found, truth, size=(20, 20))
        wait_until_folded(storage)
        session.update(keep_unlabelled_for=1e-3)
        assert session.metrics().images.waiting_for_truth == 0
        session.update(keep_unlabelled_for=None)
        assert exported(session) == exported(evaluator)
        wait_until_folded(storage)
    with serving(storage) as client:
        session = client.session("s")
        assert exported(session) == exported(evaluator)
        assert session.metrics().tp == 4
        for name, options in (("metrics", {}), ("drift", {"last": 2}), ("image", {"image_id": 4})):
            ours, theirs = (
                figures(getattr(one, name)(**options), "time") for one in (session, evaluator)
            )
            assert_close(ours, theirs)


def test_a_resend_gets_its_receipt_from_a_segment_and_undoes_nothing(storage):
    with serving(storage) as client:
        client.session("s", box_format="xywh", on_duplicate="replace")
        first = raw_stub(client.address).Submit(request("s", 1, FAR, request_id="first"))
        raw_stub(client.address).Submit(request("s", 1, BOX, request_id="second"))
        wait_until_folded(storage)
    with serving(storage) as client:
        assert raw_stub(client.address).Submit(request("s", 1, FAR, request_id="first")) == first
        assert client.session("s").metrics().tp == 1


def test_replicas_agree_while_both_fold_and_expire(postgres):
    storage = "--database", postgres.new_database()
    with serving(storage) as first, serving(storage) as second:
        sessions = [
            c.session("s", box_format="xywh", keep_unlabelled_for=0.3) for c in (first, second)
        ]
        for frame in range(40):
            writer, labeller = sessions[frame % 2], sessions[frame % 3 % 2]
            with writer.stream() as stream:
                stream.add_batch([frame], HIT, arrivals=[time.time() + 3_600])
                stream.add(f"unlabelled-{frame}", HIT)
            put(labeller, frame, None, TRUTH)
            assert retried(sessions[frame % 5 % 2].metrics).tp == frame + 1
        wait_until(lambda: not retried(sessions[0].metrics).images.waiting_for_truth)
        wait_until_folded(storage)
        assert retried(sessions[0].metrics) == retried(sessions[1].metrics)


def test_no_replica_clears_out_what_another_is_exporting(postgres, monkeypatch):
    monkeypatch.setattr("boxscore_core.paged._MOST_FOR_A_SNAPSHOT", 0)
    storage = "--database", postgres.new_database()
    with serving(storage) as first, serving(storage) as second:
        fill(first.session("s", box_format="xywh"), 1_000)
        wait_until_folded(storage)
        export = iter(first.session("s").export())
        images = len(next(export).image_ids)
        (other := second.session("s")).update(keep_for=0.001)
        assert not retried(other.metrics).images.scored
        time.sleep(0.5)  # for the folding that must not come
        assert images + sum(len(batch.image_ids) for batch in export) == 1_000
        wait_until(lambda: not run_sql(storage, "SELECT 1 FROM boxscore_blocks"), 20, "clearing")


def test_a_longer_retention_brings_no_image_back(tmp_path):
    with serving(storage := ("--data-dir", tmp_path)) as client:
        put(client.session("s", box_format="xywh", keep_for=0.5), 1, HIT, TRUTH)
    time.sleep(0.5)
    with serving(storage) as client:
        (session := client.session("s")).update(keep_for=None)
        assert not session.metrics().images.scored


def retried(ask):
    """These clients do not, and rows may move under a query."""
    try:
        return ask()
    except boxscore.Unavailable:
        return ask()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE boxscore_segments SET body = substr(body, 2)",
        "UPDATE boxscore_segments SET outline = substr(outline, 2)",
        "DELETE FROM boxscore_segments",
        "UPDATE boxscore_blocks SET body = substr(body, 2)",
        "UPDATE boxscore_blocks SET addresses = substr(addresses, 9)",
        "DELETE FROM boxscore_blocks WHERE address = (SELECT max(address) FROM boxscore_blocks)",
    ],
)
def test_damage_is_never_a_wrong_answer(tmp_path, damage):
    storage = "--data-dir", tmp_path
    with serving(storage) as client:
        fill(client.session("s", box_format="xywh"), 5)
        wait_until_folded(storage)
    assert run_sql(storage, damage)
    with serving(storage) as client:
        with pytest.raises(boxscore.DataLoss, match="'s' is damaged"):
            client.session("s").metrics()
        client.delete("s")


def test_a_full_session_takes_labels_and_names_the_setting(tmp_path):
    cameras, frames = Cameras(0), np.arange(250)
    found, objects = cameras.part(0)
    with serving(("--data-dir", tmp_path), memory_bytes=2 << 20) as client:
        session = client.session("s", box_format="xywh")
        with (
            pytest.raises(boxscore.NotStored, match="its keep_unlabelled_for"),
            session.stream() as stream,
        ):
            for part in range(40):
                stream.add_batch(frames + 250 * part, detections_of(found))
                stream.flush()
        held = session.info().images.waiting_for_truth
        assert held > (2 << 20) / 500 / 1.3
        for first in range(0, held, 250):
            with session.stream() as stream:
                stream.add_batch(frames + first, None, truth_of(objects))
        assert session.metrics(last=250).images.scored == 250
        with pytest.raises(boxscore.LimitExceeded, match="ask about fewer"):
            session.metrics()
        assert session.metrics(image_ids=frames).map == session.metrics(last=250).map


def test_writes_to_sessions_that_do_not_fit_together_load_nothing(tmp_path, reads, caplog):
    caplog.set_level(logging.INFO, "boxscore")
    with serving(("--data-dir", tmp_path), memory_bytes=6 << 20) as client:
        sessions = [fill(client.session(name, box_format="xywh")) for name in "abc"]
        for frame in range(5):
            for session in sessions:
                put(session, f"more-{frame}", HIT, TRUTH)
        assert (reads, [r for r in caplog.records if r.msg == "session unloaded"]) == ([], [])
        assert {session.metrics().images.scored for session in sessions} == {105}
        assert reads
