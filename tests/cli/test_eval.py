import csv
import dataclasses
import time
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest

import boxscore
import boxscore_core
from boxscore.formats import ReadOptions
from boxscore_cli.flags import query_flags, read_flags, values
from boxscore_cli.local import evaluate_files

from .samples import IMAGES, one_object_a_class, read, write

FILES = "gt.json", "dt.json"


def test_json_and_table_are_the_sdks(cli, client, pushed):
    flags = "--iou", "0.5,0.6", "--score-threshold", 0.4, "--max-detections", 3, "--beta", 2
    query = {"iou": [0.5, 0.6], "score_threshold": 0.4, "max_detections": 3, "beta": 2}
    expected = client.session(pushed).metrics(**query)
    assert expected.images.scored == IMAGES
    assert cli("eval", *FILES, *flags, "--json").json == expected.to_dict()
    assert cli("eval", *FILES, *flags) == (0, f"{expected}\n", "")
    assert evaluate_files(*FILES, **query) == expected


def test_there_is_a_flag_for_every_setting():
    assert {o.name for o in query_flags.options} == set(boxscore.Query.__annotations__)
    assert {o.name for o in read_flags.options} == {f.name for f in dataclasses.fields(ReadOptions)}


def test_a_range_of_thresholds_is_cocos_grid():
    assert values.iou_thresholds("0.5:0.95") == np.linspace(0.5, 0.95, 10).tolist()
    assert values.iou_thresholds("0.25:0.75:0.25") == [0.25, 0.5, 0.75]


def test_times():
    noon = datetime(2025, 6, 30, 12, tzinfo=timezone.utc).timestamp()
    assert values.moment("2025-06-30T12:00Z") == values.moment(str(noon)) == noon
    before, moment, after = time.time(), values.moment("1.5h"), time.time()
    assert before - 5_400 <= moment <= after - 5_400


def test_what_was_inferred_goes_to_stderr(cli):
    write("extra.json", [*read("dt.json"), {**read("dt.json")[0], "image_id": 999}])
    assert "--skip-unknown-images" in cli("eval", "gt.json", "extra.json").error
    outcome = cli("eval", "gt.json", "extra.json", "--skip-unknown-images", "--json")
    assert outcome.err.startswith("note: skipped 1 detection")
    assert outcome.json == cli("eval", *FILES, "--json").json


def test_an_image_listed_twice(cli):
    truth = read("gt.json")
    write("same.json", {**truth, "images": [*truth["images"], truth["images"][0]]})
    outcome = cli("eval", "same.json", "dt.json", "--json")
    assert outcome.json["images"]["scored"] == IMAGES and "counts once" in outcome.err
    write("other.json", {**truth, "images": [*truth["images"], {"id": 1, "file_name": "z.jpg"}]})
    assert "two different images have the id 1" in cli("eval", "other.json", "dt.json").error


def test_bad_boxes_score_nothing(cli):
    write("bad.json", [{**record, "bbox": [9, 9, -5, 5]} for record in read("dt.json")])
    outcome = cli("eval", "gt.json", "bad.json")
    assert "image '1' refused" in outcome.error and "negative width" in outcome.error
    assert not outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gt.json"], "Missing argument 'DETECTIONS'"),
        (["gt.json", "nowhere"], "nowhere: no such file"),
        (["gt.json", ""], "the path of the detections is empty"),
        (["dt.json", "gt.json"], "the truth comes first"),
        ([*FILES, "--iou", "50"], "iou must be over 0 and at most 1"),
        ([*FILES, "--iou", "0.5:0.9:0"], "first:last:step"),
        ([*FILES, "--iou", "0.5:0.9:0.3"], "first:last:step"),
        ([*FILES, "--protocol", "voc"], "voc12"),
        ([*FILES, "--last", "0"], "last must be 1 or more"),
        ([*FILES, "--since", "15"], "15m"),
        ([*FILES, "--where", "gate"], "camera=gate"),
        ([*FILES, "--where", "a=1", "--where", "a=2"], "one value of 'a'"),
        ([*FILES, "--image-size", "big"], "640x480"),
        ([*FILES, "--truth-format", "pdf"], "--truth-format is 'pdf'"),
        ([*FILES, "--fail-under", "0.4"], "like map=0.4"),
        ([*FILES, "--fail-under", "map=40"], "from 0 to 1"),
        ([*FILES, "--fail-under", "map=nan"], "from 0 to 1"),
        ([*FILES, "--fail-under", "mep=0.4"], "'mep' is not one of"),
        ([*FILES, "--plots", "gt.json"], "is a file"),
        ([*FILES, "--csv", "gt.json/rows.csv"], "gt.json"),
    ],
)
def test_mistakes_are_one_line(cli, arguments, message):
    assert message in cli("eval", *arguments).error


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--fail-under mAP=0.2 --fail-under per_class.car.recall=0.3", None),
        ("--fail-under map=0.2 --fail-under macro.f1=0.99", "macro.f1 is 0."),
        ("--fail-under map75=0 --iou 0.5", "map75 is undefined"),
        ("--fail-under coco_stats.ap=0 --protocol voc12", "coco_stats.ap is undefined"),
        ("--fail-under per_class.unicorn.ap=0", "per_class.unicorn.ap is undefined"),
    ],
)
def test_the_gate(cli, flags, complaint):
    outcome = cli("eval", *FILES, *flags.split(), "--csv", "rows.csv")
    assert outcome.code == (3 if complaint else 0)
    assert (f"failed: {complaint}" in outcome.err) == bool(complaint)
    assert "person" in outcome.out and Path("rows.csv").exists()


def test_a_figure_equal_to_its_minimum_passes(cli):
    files = one_object_a_class(["st. bernard=dog"])
    assert cli("eval", *files, "--fail-under", "per_class.st. bernard=dog.recall=1").code == 0


def test_csv_has_unrounded_numbers_and_empty_cells(cli):
    flags = "--iou", 0.5, "--json", "--csv", "new/rows.csv"
    classes = cli("eval", *FILES, *flags).json["per_class"]
    with open("new/rows.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(r["name"], float(r["ap"]), r["ap75"]) for r in rows] == [
        (name, row["ap"], "") for name, row in classes.items()
    ]


def test_names_stay_text(cli):
    files = one_object_a_class(["=1+1", "@x", "-2", "[red]猫[/]", "\x1b[2Jboo", 'a,"b"\nc'])
    outcome = cli("eval", *files, "--csv", "rows.csv")
    assert "\x1b" not in outcome.out and "[red]猫[/]" in outcome.out
    with open("rows.csv", encoding="utf-8-sig", newline="") as file:
        names = [row["name"] for row in csv.DictReader(file)]
    assert names == ["'=1+1", "'@x", "'-2", "[red]猫[/]", r"\x1b[2Jboo", r'a,"b"\nc']
    assert "\x1b" not in cli("eval", "\x1b[2J", "dt.json").error


def test_report(cli):
    outcome = cli("eval", *one_object_a_class(["<b>okapi"]), "--report", "out/report.html")
    assert outcome.code == 0
    page = Path("out/report.html").read_text("utf-8")
    assert "okapi" in page and "<b>okapi" not in page


def test_compiling_is_announced(cli, monkeypatch):
    monkeypatch.setattr(boxscore_core, "is_cached", lambda **_: False)
    assert "compiling kernels" in cli("eval", *FILES).err


def test_values_that_their_parsers_choke_on(cli):
    assert "not a number" in cli("demo", "--seconds", "nan").error
    merged = cli("eval", "gt.json", "dt.json", "--merge-classes", "vehicle=car\ntruck")
    assert "is not like pet=cat,dog" in merged.error
