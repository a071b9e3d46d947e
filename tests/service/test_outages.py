"""What the SDK does when the server is away, and when its own process exits or forks."""

import signal
import subprocess
import sys
import threading
from textwrap import dedent

import pytest

import boxscore
from benchmarks.processes import ServerProcess
from boxscore_server import embedded

from .common import HIT, TRUTH, waiting


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ServerProcess("--data-dir", tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def frozen(server):
    """Stops the server dead, with its connections open."""
    yield lambda: server.process.send_signal(signal.SIGSTOP)
    server.process.send_signal(signal.SIGCONT)


def test_past_the_deadline_the_error_names_the_images(server, frozen):
    with boxscore.connect(server.address, timeout=0.5, retry_for=1) as client:
        session = client.session("deadline", box_format="xywh")
        with session.stream() as stream:
            stream.add("kept", HIT, TRUTH)
            stream.flush()
            frozen()
            stream.add_batch(["a", "b"], boxscore.Detections([], [], []))
            stream.add("c", HIT)
            with pytest.raises(boxscore.NotStored, match="did not answer in time") as caught:
                stream.flush()
        assert caught.value.image_ids == ["a", "b", "c"]
        with pytest.raises(boxscore.DeadlineExceeded):
            session.metrics()


def test_a_full_buffer_blocks_or_drops_and_counts(server, frozen):
    with boxscore.connect(server.address) as client:
        sessions = [client.session(name, box_format="xywh") for name in ("drop", "block")]
        dropping, blocking = (s.stream(when_full=s.name, buffer_bytes=10_000) for s in sessions)
        frozen()
        for n in range(100):
            dropping.add(n, HIT, TRUTH)
        writer = threading.Thread(target=lambda: [blocking.add(n, HIT, TRUTH) for n in range(100)])
        writer.start()
        writer.join(0.5)
        assert writer.is_alive()
        server.process.send_signal(signal.SIGCONT)
        writer.join()
        dropping.close(), blocking.close()
        assert 50 < dropping.dropped < 100
        assert [waiting(session)[0] for session in sessions] == [100 - dropping.dropped, 100]


def run_script(session, address, body):
    start = f"""
        import multiprocessing, boxscore
        ADDRESS, NAME = {str(address)!r}, {session.name!r}
        HIT = boxscore.Detections([[0, 0, 1, 1]], [1], [0])
    """
    command = [sys.executable, "-c", dedent(start) + dedent(body)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_an_exiting_interpreter_sends_what_is_queued_and_reports_refusals(address, new_session):
    session = new_session()
    body = """
        stream = boxscore.connect(ADDRESS).session(NAME).stream(delay=0.3)
        stream.add("last", HIT)
        stream.add("", HIT)
    """
    assert "its id is empty" in run_script(session, address, body).stderr
    assert waiting(session) == (0, 0, 1)


def test_exit_with_an_embedded_server_and_a_large_stream_open(address, new_session, tmp_path):
    body = f"""
        import boxscore_server
        server = boxscore_server.embedded({str(tmp_path)!r})
        stream = boxscore.connect(server.__enter__()).session("s", box_format="xywh").stream()
        count = 50_000
        ones = [1] * count
        found = boxscore.Detections([[0, 0, 1, 1]] * count, ones, ones, counts=ones)
        stream.add_batch(range(count), found)
    """
    assert run_script(new_session(), address, body).returncode == 0
    with embedded(tmp_path) as again, boxscore.connect(again) as client:
        assert waiting(client.session("s")) == (0, 0, 50_000)


def test_fork(address, new_session):
    session = new_session()
    body = """
        def in_child(work):
            def run():
                try:
                    work()
                    print("worked", flush=True)
                except boxscore.FailedPrecondition as error:
                    print(error, flush=True)
            child = multiprocessing.get_context("fork").Process(target=run)
            child.start()
            child.join()

        def connect_and_add():
            with boxscore.connect(ADDRESS) as client, client.session(NAME).stream() as stream:
                stream.add("child", HIT)

        with boxscore.connect(ADDRESS) as client, client.session(NAME).stream() as stream:
            stream.add("before", HIT)
            in_child(lambda: stream.add("inherited", HIT))
            in_child(connect_and_add)
            in_child(lambda: None)
            stream.add("after", HIT)
        in_child(connect_and_add)
    """
    lines = run_script(session, address, body).stdout.splitlines()
    assert ['get_context("spawn")' in line for line in lines[:2]] == [True, True]
    assert lines[2:] == ["worked", "worked"]
    assert waiting(session) == (0, 0, 3)
