"""The commands for streams that never end: drift, gates on any figure, retention and copy."""

import time

import pytest

import boxscore
import boxscore_server
from boxscore import Detections

from ..metrics.test_invariants import everything
from ..scenes import assert_close, random_images, send
from ..service.common import BOX, HIT, MISS, TRUTH, put
from ..service.stores import serving


@pytest.fixture
def dimmed(new_session):
    """The gate's scores fall, and the model slows, in the last 200 of 400 frames."""
    session = new_session()
    with session.stream() as stream:
        for n in range(400):
            camera, is_late = ("gate", "dock.1")[n % 2], n >= 200
            found = Detections([BOX], [0.3 if is_late and camera == "gate" else 0.9], [0])
            extras = {"tags": {"camera": camera}, "timings": {"inference": 80 if is_late else 10}}
            stream.add(n, found, TRUTH if n % 50 < 2 else None, timestamp=1.7e9 + n, **extras)
    return session


def test_drift(cli, dimmed):
    assert list(cli("drift", dimmed.name, "--last", 200, "--json").json["groups"]) == [
        "gate",
        "dock.1",
    ]
    assert cli("drift", dimmed.name, "--reference", dimmed.name, "--json").json["distance"] == 0
    slices = "--where", "camera=gate", "--reference-where", "camera=dock.1"
    assert cli("drift", dimmed.name, *slices, "--since", 1700000200, "--json").json["scores"] == 1
    assert "needs a reference" in cli("drift", dimmed.name).error


@pytest.mark.parametrize(
    ("command", "passing", "failing", "message"),
    [
        (["latency"], "p95=80", "p95=50", "stages.total.p95 is 80.0000, over 50"),
        (["metrics"], "latency.p95=90", "latency.p95=50", "p95 is 80.0000"),
        (["metrics"], "fp=0", "tp=3", "tp is 16, over 3"),
        (["metrics", "--last", 200], "drift=0.6", "drift.scores=0.2", "scores is 0.55"),
        (
            ["metrics", "--group-by", "camera"],
            "empty_share=0",
            "mean_score=0.8",
            "camera=dock.1: mean_score",
        ),
        (
            ["drift", "--last", 200],
            "groups.dock.1.distance=0",
            "groups.*.distance=0.9",
            "groups.gate.distance",
        ),
        (
            ["trend", "--window-images", 200],
            "latency.p95=80",
            "latency.p95=20",
            "windows.1.latency",
        ),
        (["metrics", "--group-by", "camera", "--last", 6], "fp=0", "scored=2", "scored is 3"),
        (["watch"], None, "latency.p95=50", "over 50"),
        (["watch", "--last", 200], None, "drift=0.2", "distance is 0.55"),
    ],
)
def test_fail_over(cli, dimmed, command, passing, failing, message):
    if passing:
        assert cli(*command, dimmed.name, "--fail-over", passing).code == 0
    outcome = cli(*command, dimmed.name, "--fail-over", failing)
    assert (outcome.code, message in outcome.err) == (3, True), outcome.err


def test_gates_refuse_what_is_no_figure_and_fail_what_is_undefined(cli, dimmed, new_session):
    assert "'p96' is not" in cli("latency", dimmed.name, "--fail-over", "p96=1").error
    assert "from 0 to 1" in cli("drift", dimmed.name, "--fail-over", "drift=20").error
    assert cli("trend", dimmed.name, "--fail-under", "mean_score=0.8").code == 3
    untimed = new_session()
    put(untimed, 1, HIT, TRUTH)
    untimed.finish()
    assert cli("watch", untimed.name, "--fail-under", "map=0.9").code == 0
    for command in ("latency", "watch"):
        outcome = cli(command, untimed.name, "--fail-over", "latency.p95=50")
        assert (outcome.code, "is undefined" in outcome.err) == (3, True)


def test_retention_flags(cli, dimmed):
    def update(*flags):
        return cli("sessions", "update", dimmed.name, *flags, "--json").json["settings"]

    assert update("--keep-for", "30d", "--keep-unlabelled-for", "0.001")["keep_for"] == 30 * 86_400
    assert "16 images scored, kept from 2023-11-1" in cli("metrics", dimmed.name).out
    assert update("--keep-for", "forever")["keep_for"] is None


def test_copy_keeps_times_settings_and_answers(cli, new_session, storage):
    images = random_images(2, count=30)
    source = new_session(
        classes=["a", "b", "c"], score_threshold={"b": 0.5}, metadata={"epoch": 7}, keep_for=1e6
    )
    send(source, images[:20])
    send(source, images[20:25], truth=False)
    send(source, images[25:], detections=False)
    put(source, "timed by its arrival", HIT, TRUTH)
    source.finish()
    with serving(storage) as target:
        assert cli("copy", source.name, "--to", target.address).code == 0
        copy = target.session(source.name)
        assert (copy.settings, copy.info().finished) == (source.settings, True)
        assert copy.info().created == source.info().created
        assert_close(everything(copy), everything(source))
        assert [b.arrivals.tolist() for b in copy.export()] == [
            b.arrivals.tolist() for b in source.export()
        ]
        assert "--resume" in cli("copy", source.name, "--to", target.address).error
        assert cli("copy", source.name, "--to", target.address, "--resume").code == 0


def test_copy_all_resume_and_tokens(cli, monkeypatch):
    with (
        boxscore_server.embedded(tokens=("first",)) as origin,
        boxscore_server.embedded(tokens=("first", "second")) as other,
        boxscore.connect(origin, token="first") as source,
        boxscore.connect(other, token="second") as target,
    ):
        monkeypatch.setenv("BOXSCORE_TOKEN", "first")
        live = source.session("live", box_format="xywh", keep_unlabelled_for=0.01)
        source.session("empty", task="classification")
        put(live, "expired", HIT)
        put(live, 1, HIT, TRUTH)
        time.sleep(0.01)
        command = "copy", "--all", "--address", origin, "--to", other
        assert "needs a token" in cli(*command).err  # the first server's is not passed on
        assert cli(*command, "--to-token", "second").code == 0
        put(live, 2, HIT, TRUTH)
        assert cli(*command, "--to-token", "second", "--resume").code == 0
        put(copy := target.session("live"), "expired", None, TRUTH)
        copy.finish()
        assert (copy.metrics().tp, copy.metrics().fn, len(target.sessions())) == (2, 0, 2)


def test_resume_adds_to_a_copy_and_undoes_nothing(cli, new_session):
    source, other = new_session(on_duplicate="replace"), new_session()
    put(source, "corrected", MISS, TRUTH)
    put(source, "labelled late", HIT)
    with boxscore_server.embedded() as address, boxscore.connect(address) as target:
        command = "copy", source.name, "--to", address
        assert cli(*command).code == 0
        put(copy := target.session(source.name), "corrected", HIT)
        put(copy, "after the move", HIT, TRUTH)
        copy.update(score_threshold=0.1)
        put(source, "labelled late", None, TRUTH)
        put(source, "meanwhile", HIT, TRUTH)
        assert "--keep copy" in cli(*command, "--resume").error
        resumed = cli(*command, "--resume", "--keep", "copy")
        assert resumed.code == 0 and "score_threshold of the copy" in resumed.err
        assert (copy.metrics().tp, copy.info().settings.score_threshold) == (4, 0.1)
        assert cli(*command, "--resume", "--keep", "original").code == 0
        assert (copy.metrics().tp, copy.metrics().fn) == (3, 1)

        namesake = target.session(other.name, box_format="xywh")
        put(other, 1, HIT, TRUTH)
        assert "another session" in cli("copy", other.name, "--to", address, "--resume").error
        assert namesake.info().revision == 0


def test_resume_fails_if_the_copy_cannot_equal_the_original(cli, new_session):
    sealed, missed, brief = (new_session(keep_for=1e6) for _ in range(3))
    put(missed, 1, None, TRUTH)
    put(brief, 1, HIT)
    with boxscore_server.embedded() as address, boxscore.connect(address) as target:
        assert cli("copy", sealed.name, missed.name, brief.name, "--to", address).code == 0
        target.session(sealed.name).finish()
        put(sealed, 1, HIT, TRUTH)
        missed.finish()
        target.session(brief.name).update(keep_unlabelled_for=0.001)
        put(brief, 1, None, TRUTH)
        for session, cause in (
            (sealed, "is finished, and lacks 1 image"),
            (missed, "cannot count as missed the 1 image"),
            (brief, "keeps 1 labelled image that expired"),
        ):
            assert cause in cli("copy", session.name, "--to", address, "--resume").error


def test_the_last_images_give_the_signals_though_none_is_labelled(cli, dimmed):
    put(dimmed, "new", Detections([BOX], [0.1], [0]), tags={"camera": "gate"})
    groups = dimmed.group_by("camera", last=1)
    assert (groups["gate"].mean_score, groups["gate"].waiting) == (pytest.approx(0.1), 1)
    assert (groups["dock.1"].scored, groups["dock.1"].mean_score) == (1, None)
    assert cli("trend", dimmed.name, "--last", 1, "--fail-under", "mean_score=0.5").code == 3


def test_no_errors_among_no_scored_images_pass_no_gate(cli, new_session):
    put(session := new_session(), 1, HIT, tags={"camera": "gate"})
    for command in (["metrics"], ["trend"], ["metrics", "--group-by", "camera"]):
        outcome = cli(*command, session.name, "--fail-over", "fp=0")
        assert (outcome.code, "fp is undefined" in outcome.err) == (3, True)
    assert cli("metrics", session.name, "--fail-over", "images.waiting_for_truth=1").code == 0
