"""Pushed answers."""

import time
from contextlib import closing

import pytest

import boxscore
from benchmarks.processes import ServerProcess
from boxscore_core.metrics import METRICS

from .common import HIT, MISS, TRUTH, put


def test_at_once_then_as_data_lands_until_finished(new_session):
    session = new_session()
    answers = session.watch(interval=0.01, where={"camera": "gate"})
    assert next(answers).images.scored == 0
    put(session, 1, HIT, TRUTH, tags={"camera": "gate"})
    assert next(answers).tp == 1
    put(session, 2, None, TRUTH, tags={"camera": "gate"})
    session.finish()
    assert list(answers)[-1] == session.metrics(where={"camera": "gate"})


def test_a_slow_watcher_skips_to_the_newest(new_session):
    session = new_session()
    slow, quick = session.watch(interval=0.01), session.watch(interval=0.01)
    next(slow), next(quick)
    for n in range(6):
        put(session, n, HIT, TRUTH)
        assert next(quick).tp == n + 1
    session.finish()
    list(quick)
    seen = [answer.tp for answer in slow]
    assert len(seen) <= 3
    assert seen[-1] == 6


def test_no_more_often_than_asked(new_session):
    session = new_session()
    started = time.monotonic()
    with closing(session.watch(interval=0.4)) as answers:
        next(answers)
        put(session, 1, HIT, TRUTH)
        next(answers)
    assert time.monotonic() - started >= 0.4


def test_watchers_share_one_computation(new_session, monkeypatch):
    session, computed, compute = new_session(), [], METRICS["metrics"]

    def counting(scope, **options):
        computed.append(options["beta"])
        return compute(scope, **options)

    monkeypatch.setitem(METRICS, "metrics", counting)
    beta = 7  # tells these from the figures that the server works out for its listing
    watchers = [session.watch(interval=0.01 * n, beta=beta) for n in range(1, 21)]
    assert [next(answers).tp for answers in watchers] == [0] * 20
    put(session, 1, HIT, TRUTH)
    assert [next(answers).tp for answers in watchers] == [1] * 20
    assert computed.count(beta) == 2


def test_errors_end_a_watch(new_session):
    session = new_session()
    with pytest.raises(boxscore.InvalidArgument, match="iou"):
        next(session.watch(iou=7))
    answers = session.watch(interval=0.01)
    next(answers)
    session.delete()
    with pytest.raises(boxscore.NotFound):
        next(answers)


def test_it_resumes_after_a_restart(tmp_path):
    with (
        ServerProcess("--data-dir", tmp_path) as server,
        boxscore.connect(server.address) as client,
    ):
        session = client.session("s", box_format="xywh")
        put(session, 1, HIT, TRUTH)
        with closing(session.watch(interval=0.01)) as answers:
            assert next(answers).tp == 1
            server.kill()
            server.start()
            put(session, 2, MISS, TRUTH)
            assert next(answers).fp == 1
