import pytest

from boxscore_cli import upload

from .samples import IMAGES, read, write

TRUTH, DETECTIONS = ("--truth", "gt.json"), ("--detections", "dt.json")


def statistics(cli, *source):
    return cli("eval" if len(source) == 2 else "metrics", *source, "--json").json["coco_stats"]


@pytest.mark.parametrize("sides", [(TRUTH, DETECTIONS), (DETECTIONS, TRUTH)])
def test_sides_apart_equal_the_files(cli, client, name, sides, monkeypatch):
    monkeypatch.setattr(upload, "_BOXES_A_STEP", 50)
    assert cli("push", name, *sides[0], "--json").json["session"]["images"]["scored"] == 0
    assert "no detections yet for 1 image" in cli("push", name, *sides[1]).err
    assert cli("sessions", "finish", name, "--json").json["images"]["scored"] == IMAGES
    assert statistics(cli, name) == statistics(cli, "gt.json", "dt.json")
    assert bool(client.session(name).settings.classes) == (sides[0] == TRUTH)


def test_shared_truth(cli, pushed):
    flags = "--truth-from", pushed, "--detections", "worse.json", "--finish"
    assert cli("push", f"{pushed}-2", *flags, "--json").json["session"]["finished"]
    assert statistics(cli, f"{pushed}-2") == statistics(cli, "gt.json", "worse.json")
    bare = cli("push", f"{pushed}-3", "--truth-from", pushed, "--json").json["session"]
    assert bare["images"]["waiting_for_detections"] == IMAGES
    assert "finished" in cli("push", f"{pushed}-2", *DETECTIONS).error


def test_files_are_fitted_to_an_existing_session(cli, new_session):
    classes = ["dog", "truck", "bicycle", "car", "person"]
    session = new_session(box_format="cxcywh", normalized=True, classes=classes)
    assert cli("push", session.name, *TRUTH, *DETECTIONS).code == 0
    expected = cli("eval", "gt.json", "dt.json", "--json").json["per_class"]
    found = session.metrics().per_class
    assert {n: found[n].ap for n in classes} == pytest.approx(
        {n: expected[n]["ap"] for n in classes}
    )


def test_pixels_need_sizes_to_become_fractions(cli, new_session):
    session = new_session(normalized=True)
    assert "--image-size" in cli("push", session.name, *DETECTIONS).error
    assert cli("push", session.name, *DETECTIONS, "--image-size", "1280x720").code == 0


def test_names_are_not_guessed_onto_numbers(cli, name):
    write("named.csv", "image,class,xmin,ymin,xmax,ymax\n1,dog,10,10,50,50\n")
    cli("push", name, *DETECTIONS)
    assert "--names" in cli("push", name, "--truth", "named.csv").error


def test_again_unchanged_does_nothing_and_changed_is_refused(cli, client, pushed):
    revision = client.session(pushed).info().revision
    assert cli("push", pushed, *TRUTH, *DETECTIONS).code == 0
    records = read("dt.json")
    write("changed.json", [{**records[0], "score": 0.001}, *records[1:]])
    outcome = cli("push", pushed, "--detections", "changed.json", "--finish")
    assert f"1 of {IMAGES - 1} were not stored; image '1'" in outcome.error
    info = client.session(pushed).info()
    assert (info.revision, info.finished) == (revision, False)


def test_replacing(cli, name):
    cli("push", name, *TRUTH, *DETECTIONS, "--on-duplicate", "replace")
    assert cli("push", name, *TRUTH, "--detections", "worse.json").code == 0
    assert statistics(cli, name) == statistics(cli, "gt.json", "worse.json")


def test_a_mistake_creates_no_session(cli, client, name):
    assert "keep_for must be" in cli("push", name, *TRUTH, "--keep-for", "0").error
    assert "--truth, --detections or both" in cli("push", name).error
    assert "nowhere" in cli("push", name, "--truth", "nowhere").error
    assert "no session 'nobody'" in cli("push", name, *DETECTIONS, "--truth-from", "nobody").error
    assert name not in [info.name for info in client.sessions()]
