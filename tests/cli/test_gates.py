"""A gate passes only a whole run of data that is what it says."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from boxscore import Detections, GroundTruth

from ..service.common import HIT, MISS, TRUTH, put
from .samples import read, write


def run_of(new_session, detected, labelled=100, found=HIT, **settings):
    session = new_session(**settings)
    with session.stream() as stream:
        for n in range(labelled):
            stream.add(n, found if n < detected else None, TRUTH, tags={"camera": "gate"})
    return session.name


def test_a_crashed_run_fails_both_gates(cli, client, new_session):
    whole, crashed = run_of(new_session, 100), run_of(new_session, 3)
    for extra in ([], ["--group-by", "camera"], ["--last", 2]):
        outcome = cli("metrics", crashed, "--fail-under", "map=0.99", *extra)
        assert (outcome.code, "sessions finish" in outcome.err) == (3, True)
        assert (
            cli("metrics", crashed, "--fail-under", "map=0.99", "--allow-waiting", *extra).code == 0
        )
    for pair in ((whole, crashed), (crashed, whole)):
        assert cli("compare", *pair, "--fail-on-drop", "map").code == 4
    for query in ("errors", "confusion", "latency", "trend", "thresholds"):
        assert "wait for detections, and are left out: 97" in cli(query, crashed).out
    assert cli("metrics", crashed, "--fail-under", "map=0.99", "--image-ids", "0,1,2").code == 0
    assert cli("metrics", whole, "--fail-under", "map=0.99", "--image-ids", "0,unsent").code == 3


def test_a_model_that_found_nothing_on_some_images_gets_no_verdict_until_finished(cli, new_session):
    whole, silent = run_of(new_session, 100), run_of(new_session, 60)
    change = cli("compare", whole, silent, "--json").json["map"]
    assert (change["low"], change["high"]) == (None, None)
    assert "no verdict" in cli("compare", whole, silent).out
    assert cli("compare", whole, silent, "--fail-on-drop", "map", "--allow-waiting").code == 0
    cli("sessions", "finish", silent)
    outcome = cli("compare", whole, silent, "--fail-on-drop", "map")
    assert (outcome.code, "map fell by 0.39" in outcome.err) == (4, True)


def test_a_run_that_crashed_with_its_labels_fails_too(cli, new_session):
    whole, short = run_of(new_session, 100), run_of(new_session, 30, labelled=30)
    outcome = cli("compare", whole, short, "--fail-on-drop", "map")
    assert (outcome.code, "the second has not: 70" in outcome.err) == (4, True)
    assert cli("compare", whole, short, "--fail-on-drop", "map", "--allow-waiting").code == 0


@pytest.mark.parametrize(
    ("found", "settings"),
    [
        (Detections([[0, 0, 0.1, 0.1]], [1], [0]), {}),
        (Detections([[5, 5, 10, 10]], [1], [0]), {}),
        (Detections([[0, 0, 10, 10]], [1], [1]), {}),
        (HIT, {"normalized": True}),
    ],
)
def test_misdeclared_data_fails_any_gate(cli, new_session, found, settings):
    name = run_of(new_session, 20, 20, found, **settings)
    for command, code in (
        (["metrics", name, "--fail-under", "map=0"], 3),
        (["metrics", name, "--fail-under", "map=0", "--group-by", "camera"], 3),
        (["trend", name, "--fail-under", "map=0"], 3),
        (["localization", name, "--fail-under", "tp=0"], 3),
        (["compare", name, name, "--fail-on-drop", "map"], 4),
    ):
        outcome = cli(*command, "--allow-waiting")
        assert (outcome.code, "not what it is declared" in outcome.err) == (code, True)


def test_a_drop_in_one_class_or_in_any(cli, new_session):
    rng, names = np.random.default_rng(0), ["cat", "dog", "rare"]
    before, after = (new_session(classes=names) for _ in range(2))
    for session, dog_recall in ((before, 0.95), (after, 0.4)):
        with session.stream() as stream:
            for n in range(120):
                label = 2 if n < 2 else n % 2
                hit = HIT if label != 1 or rng.random() < dog_recall else MISS
                stream.add(
                    n,
                    Detections(hit.boxes, [0.5], [label]),
                    GroundTruth(HIT.boxes, [label]),
                )

    def gate(*figures, pair=(before.name, after.name)):
        return cli("compare", *pair, *(f"--fail-on-drop=per_class.{name}.ap" for name in figures))

    assert [gate(name).code for name in ("cat", "dog", "rare", "cow")] == [0, 4, 4, 4]
    outcome = gate("*")
    assert (outcome.code, re.findall(r"per_class\.(\w+)", outcome.err)) == (4, ["dog"])
    assert "not judged: 1" in outcome.err
    assert gate("*", pair=(after.name, before.name)).code == 0


def recording(path):
    text = Path(path).read_text("utf-8")
    return json.loads(re.search(r'id="recording"[^>]*>(.*?)</script>', text, re.S)[1])


def test_the_report_agrees_with_the_terminal(cli, new_session):
    session = new_session()
    for image in "ab":
        put(session, image, None, TRUTH)
    put(session, "b", MISS)
    put(session, "a", HIT)
    shown = cli("metrics", session.name, "--last", 1, "--report", "r.html", "--json").json
    recorded = recording("r.html")
    assert shown == session.metrics(last=1).to_dict() == recorded["calls"][0]["answer"]
    assert (shown["map"], recorded["session"]["finished"]) == (1, False)


@pytest.mark.parametrize(
    "flags",
    [
        ["--report", "gt.json"],
        ["--csv", "./dt.json"],
        ["--report", "worse.json"],
        ["--report", "link.html"],
        ["--csv", "same", "--report", "same"],
    ],
)
def test_no_output_overwrites_data(cli, flags):
    Path("link.html").symlink_to("gt.json")
    before = [read(name) for name in ("gt.json", "dt.json", "worse.json")]
    assert re.search("overwrite|same file", cli("eval", "gt.json", "dt.json", *flags).error)
    assert [read(name) for name in ("gt.json", "dt.json", "worse.json")] == before


def test_with_no_threshold_the_best_operating_point_is_shown(cli):
    line = re.search(
        r"At the best F1, score >= (\S+): precision (\S+),", cli("eval", "gt.json", "dt.json").out
    )
    applied = cli("eval", "gt.json", "dt.json", "--score-threshold", line[1])
    assert "best F1" not in applied.out and line[2] in applied.out


def test_each_narrowing_flag_reaches_the_query(cli, client, pushed):
    write("ids.txt", "\ufeff1\r\n2\r\n\r\n3\r\n")
    flags = (
        "--only-class person --only-class vehicle --merge-classes vehicle=car,truck --area 900: "
    )
    flags += "--class-threshold vehicle=0.6 --image-ids @ids.txt"
    expected = client.session(pushed).metrics(
        only_classes=["person", "vehicle"],
        merge_classes={"vehicle": ["car", "truck"]},
        area=(900, np.inf),
        score_threshold={"vehicle": 0.6},
        image_ids=[1, 2, 3],
    )
    assert cli("metrics", pushed, *flags.split(), "--json").json == expected.to_dict()
    assert list(cli("metrics", pushed, "--class-agnostic", "--json").json["per_class"]) == ["all"]


def test_frames_from_files_are_resampled_by_their_video(cli, name):
    for folder, row in (
        ("videos", "{},1,10,20,30,40,1,1,1\n"),
        ("found", "{},7,10,20,30,40,0.9,-1,-1,-1\n"),
    ):
        Path(folder).mkdir()
        for video in range(6):
            Path(folder, f"clip-{video}.txt").write_text("".join(map(row.format, range(1, 5))))
    formats = "--truth-format", "mot", "--detections-format", "mot"
    assert cli("push", name, "--truth", "videos", "--detections", "found", *formats).code == 0
    for arguments in (
        ("compare", "found", "found", "--truth", "videos", *formats),
        ("uncertainty", name),
    ):
        assert cli(*arguments, "--resamples", 5, "--json").json["resample_by"] == "video"


def test_a_tolerance_that_is_no_number_is_refused(cli):
    compare = "compare", "dt.json", "worse.json", "--truth", "gt.json", "--fail-on-drop", "map"
    assert cli(*compare, "--tolerance", 0).code == 4
    assert "not a number" in cli(*compare, "--tolerance", "nan").error


def test_a_row_named_like_the_wildcard_hides_no_other(cli, new_session):
    session = new_session()
    with session.stream() as stream:
        stream.add(1, HIT, TRUTH, tags={"camera": "*"})
        stream.add(2, MISS, TRUTH, tags={"camera": "yard"})
    outcome = cli("metrics", session.name, "--group-by", "camera", "--fail-under", "map=0.5")
    assert (outcome.code, outcome.err) == (3, "failed: camera=yard: map is 0.0000, under 0.5\n")


@pytest.mark.parametrize(
    ("command", "figure"),
    [
        (["metrics", "--group-by", "camera"], "empty_share"),
        (["metrics"], "drift.scores"),
        (["metrics"], "coco_stats.ar10"),
        (["calibration"], "ece"),
        (["errors"], "missed.delta_ap"),
        (["presence"], "pr_auc"),
    ],
)
def test_a_share_takes_no_limit_in_percent(cli, command, figure):
    assert "20 is not from 0 to 1" in cli(*command, "any", "--fail-over", f"{figure}=20").error


def test_the_groups_of_a_classification_session(cli, client, name):
    with client.session(name, task="classification").stream() as stream:
        for camera, guess in (("gate", 0), ("yard", 1)):
            found = Detections(None, [0.9], [guess])
            stream.add(camera, found, GroundTruth(None, [0]), tags={"camera": camera})
    gate = "metrics", name, "--group-by", "camera", "--fail-under", "top1_accuracy=0.5"
    outcome = cli(*gate)
    assert (outcome.code, "camera=yard: top1_accuracy is 0.0000" in outcome.err) == (3, True)
    assert cli(*gate, "--where", "camera=gate", "--csv", "groups.csv").code == 0
    (row,) = csv.DictReader(Path("groups.csv").read_text("utf-8-sig").splitlines())
    assert (row["value"], row["top1_accuracy"]) == ("gate", "1.0")
