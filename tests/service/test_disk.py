"""SQLite and its disk: small ones, full ones, and how much a commit writes."""

import errno
import os
import shutil
import sqlite3
import subprocess
import threading
import time
import uuid

import psutil
import pytest

import boxscore
from benchmarks.processes import ServerProcess, wait_until
from boxscore.v1 import images_pb2
from boxscore_server import StartupError

from ..deploy.cluster import is_serving
from .common import BOX, HIT, TRUTH, put, raw_stub
from .formats import restore
from .stores import fill, run_sql, serving


@pytest.fixture
def volume(tmp_path):
    """An empty file system of 32 MiB."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a tmpfs cannot be mounted here")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def frame(session, image_id, detections):
    found = {"boxes": BOX * detections, "scores": [0.5] * detections, "labels": [0] * detections}
    batch = images_pb2.Batch(image_ids=[str(image_id)], detections=found)
    return images_pb2.SubmitRequest(session=session, batch=batch, request_id=uuid.uuid4().hex)


def take_every_byte(volume):
    with (volume / "filler").open("ab", buffering=0) as filler, pytest.raises(OSError) as caught:
        while True:
            filler.write(bytes(1 << 20))
    assert caught.value.errno == errno.ENOSPC


def wait_until_unhealthy(client, volume):
    """The server first gives back what its write-ahead log held, and that is taken too."""
    wait_until(lambda: take_every_byte(volume) or not is_serving(client.address), 5, "NOT_SERVING")
    take_every_byte(volume)


def test_small_commits_never_fill_a_disk_that_has_room(volume):
    with serving(("--data-dir", volume / "data")) as client:
        session, stub = client.session("s", box_format="xywh"), raw_stub(client.address)
        for n in range(1_200):  # over 32 MiB pass through the write-ahead log
            stub.Submit(frame("s", n, detections=150))
        assert session.info().revision == 1_200


def test_writes_stop_short_of_full_and_resume_after_a_delete(volume):
    with serving(("--data-dir", volume / "data")) as client:
        session = client.session("s", box_format="xywh")
        with pytest.raises(boxscore.NotStored, match="disk is full"):
            for first in range(0, 2_000, 20):
                fill(session, 20, first)
        assert 2 << 20 < shutil.disk_usage(volume).free < 6 << 20
        assert session.metrics().images.scored == first
        session.delete()
        assert shutil.disk_usage(volume).free > 31 << 20
        fill(client.session("next", box_format="xywh"))


def test_with_no_byte_free_it_reads_deletes_and_says_that_it_is_unhealthy(volume):
    with serving(("--data-dir", volume / "data")) as client:
        large = fill(client.session("large", box_format="xywh"), 300)
        kept = fill(client.session("kept", box_format="xywh"), 50)
        before = kept.metrics()
        wait_until_unhealthy(client, volume)
        with pytest.raises(boxscore.NotStored, match="disk is full"):
            put(kept, "more", HIT, TRUTH)
        assert kept.metrics() == before
        large.delete()
        assert shutil.disk_usage(volume).free > 6 << 20
        put(kept, "more", HIT, TRUTH)
        wait_until(lambda: is_serving(client.address), 5, "SERVING")


def test_deletes_work_when_the_disk_fills_before_a_checkpoint(volume):
    with serving(("--data-dir", volume / "data")) as client:
        small, large = (client.session(name, box_format="xywh") for name in ("small", "large"))
        for first in range(150):
            fill(small, 1, first)
        before = fill(large, 250).metrics()
        take_every_byte(volume)
        small.delete()
        assert shutil.disk_usage(volume).free > 3 << 20
        assert large.metrics() == before


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_with_no_byte_free_it_starts_and_deletes(volume, ending):
    storage = "--data-dir", volume / "data"
    with ServerProcess(*storage) as server, boxscore.connect(server.address) as client:
        fill(client.session("large", box_format="xywh"), 300)
        before = fill(client.session("kept", box_format="xywh"), 50).metrics()
        getattr(server, ending)()
    take_every_byte(volume)
    with serving(storage) as client:
        assert client.session("kept").metrics() == before
        wait_until_unhealthy(client, volume)
        client.session("large").delete()
        put(client.session("kept"), "more", HIT, TRUTH)
    assert run_sql(storage, "PRAGMA integrity_check") == [("ok",)]


def test_a_migration_without_room_changes_nothing(volume):
    storage = "--data-dir", volume / "data"
    restore(storage, 1, extra_entries=400)
    take_every_byte(volume)
    os.truncate(volume / "filler", (volume / "filler").stat().st_size - (1 << 20))
    with pytest.raises(StartupError, match="room for a second copy"), serving(storage):
        pass
    assert run_sql(storage, "SELECT version FROM boxscore_format") == [(1,)]
    (volume / "filler").unlink()
    with serving(storage) as client:
        assert client.session("padding").metrics().tp == 400


@pytest.mark.skipif(not hasattr(psutil.Process, "io_counters"), reason="it needs Linux")
@pytest.mark.parametrize(("detections", "migrated"), [(1, False), (100, True)])
def test_a_one_image_commit_writes_at_most_32_kib(tmp_path, detections, migrated):
    storage, commits = ("--data-dir", tmp_path / "data"), 200
    if migrated:
        restore(storage, 1)
    with serving(storage) as client:
        lvis = {"box_format": "xywh", "frequencies": dict.fromkeys(range(1_203), "r")}
        cameras = [client.session(f"camera {n}", **lvis) for n in range(10)]
        stub, before = raw_stub(client.address), psutil.Process().io_counters().write_chars
        for n in range(commits):
            stub.Submit(frame(cameras[n % 10].name, n, detections))
    written = psutil.Process().io_counters().write_chars - before  # the last checkpoint too
    assert written / commits <= 32 << 10


def test_no_checkpoint_runs_beside_a_write(tmp_path, monkeypatch):
    """Up to SQLite 3.51.2 that can corrupt the file. Here a slow disk holds a commit open."""
    is_slow, committing, checkpoints = threading.Event(), threading.Event(), []
    connect = sqlite3.connect

    def trace(statement):
        if "wal_checkpoint" in statement:
            checkpoints.append("during a commit" if committing.is_set() else "alone")
        elif statement == "COMMIT" and is_slow.is_set():
            is_slow.clear()
            committing.set()
            time.sleep(1.2)
            committing.clear()

    def connect_traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(trace)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_traced)
    with serving(("--data-dir", tmp_path)) as client:
        session = client.session("s", box_format="xywh")
        is_slow.set()
        put(session, 0, HIT, TRUTH)
        wait_until(lambda: checkpoints, 5, "a checkpoint")
    assert set(checkpoints) == {"alone"}
