"""Files with a shape that is wrong, or with less than usual."""

import pytest

from boxscore.formats import FormatError, ReadOptions, load, read_truth
from boxscore_cli.local import evaluate_files

from .scenes import SIGMAS, encoded
from .test_readers import DIAMOND, TRIANGLE, coco_with, objects

POSE = [4, 2, 2, 30, 9, 1, 0, 0, 0]
BOW_TIE = [0, 0, 10, 10, 10, 0, 0, 10]


@pytest.mark.parametrize(
    ("geometry", "key", "sound", "odd", "fault"),
    [
        ("oriented", "poly", DIAMOND, BOW_TIE, "crosses itself"),
        ("mask", "segmentation", [TRIANGLE], encoded([DIAMOND], 40, 40), "has height x width"),
        ("mask", "segmentation", [TRIANGLE], {"size": [23, 37], "counts": "1"}, "has runs that"),
    ],
)
def test_an_odd_shape_is_a_bad_box(cli, write, geometry, key, sound, odd, fault):
    def run(truth, results, *flags):
        paths = write("truth.json", truth), write("results.json", results)
        return cli("eval", *paths, "--geometry", geometry, "--json", *flags)

    truth, results = coco_with(bbox=[4, 2, 32, 16], **{key: sound})
    truth["images"][1]["neg_category_ids"] = [0]
    stray = results[1] | {key: odd}
    ran = run(truth, [*results, stray])
    assert (ran.json["tp"], ran.json["fp"]) == (2, 0)
    assert f"image '2', detection 2: it {fault}" in ran.err
    assert "--skip-bad-boxes" in run(truth, results + [stray] * 4).error
    truth["annotations"].append(truth["annotations"][1] | {key: odd})
    assert f"image '2', object 2: it {fault}" in run(truth, results).error
    mended = run(truth, results, "--skip-bad-boxes").json
    assert (mended["tp"], mended["fn"]) == (2, 0)


def test_an_image_without_a_size_costs_the_others_nothing():
    truth, results = coco_with(segmentation=[TRIANGLE])
    truth["images"].append({"id": 3})
    assert evaluate_files(truth, results, ReadOptions(geometry="mask")).map == pytest.approx(1)
    assert load(truth, results).sizes.tolist() == [[37, 23], [37, 23], [0, 0]]


def test_the_box_of_a_pose_leaves_out_unlabelled_points():
    truth, _ = coco_with(keypoints=POSE)
    assert objects(truth, "box")[0].xyxy == [4, 2, 30, 9]


def test_either_of_lvis_lists_may_be_missing():
    truth, _ = coco_with(bbox=[4, 2, 32, 16])
    truth["images"][0]["not_exhaustive_category_ids"] = [0]
    assert read_truth(truth).truth.not_exhaustive.tolist() == [[0], []]


def test_cvats_rotation_in_a_coco_file_is_read_or_noted():
    truth, _ = coco_with(bbox=[4, 2, 32, 16], attributes={"rotation": 45})
    assert "2 boxes with CVAT's rotation" in read_truth(truth).notes[0]


def test_a_skeletons_track_ends_when_all_its_points_are_outside(write):
    def skeleton(frame, *outside):
        points = (
            f'<points label="{n}" points="1,{n}" outside="{o}"/>' for n, o in enumerate(outside)
        )
        return f'<skeleton frame="{frame}">{"".join(points)}</skeleton>'

    track = f'<track label="a">{skeleton(0, 0, 0, 1)}{skeleton(1, 1, 1, 1)}</track>'
    path = write("video.xml", f"<annotations>{track}</annotations>")
    data = read_truth(path, ReadOptions(geometry="keypoints", sigmas=SIGMAS))
    assert data.truth.counts.tolist() == [1]


def test_sigmas_go_with_an_export_and_must_be_the_sessions(cli, name, write):
    truth, results = coco_with(keypoints=POSE)
    truth["categories"] = [{"id": 0, "name": "a", "sigmas": SIGMAS}]
    sides = "--truth", write("truth.json", truth), "--detections", write("found.json", results)
    assert cli("push", name, *sides, "--geometry", "keypoints").code == 0
    assert "kpt_oks_sigmas" in cli("export", name, "out").err
    assert read_truth("out/gt.json", ReadOptions(geometry="keypoints")).sigmas == list(SIGMAS)

    other = f"{name}-2"
    assert cli("push", other, *sides[2:], "--geometry=keypoints", "--sigmas=.5,.5,.5").code == 0
    assert "other sigmas" in cli("push", other, *sides[:2]).error
    assert cli("push", other, *sides[:2], "--sigmas=.5,.5,.5").code == 0
    truth["categories"].append({"id": 1, "name": "b", "sigmas": [1, 1, 1]})
    with pytest.raises(FormatError, match="one list of numbers"):
        read_truth(truth, ReadOptions(geometry="keypoints"))


def test_a_session_whose_sides_never_meet_is_left_open(cli, client, name, write):
    truth, results = coco_with(bbox=[4, 2, 32, 16])
    truth["categories"] = [{"id": 0, "name": "a", "frequency": "r"}]
    found = write("found.json", [result | {"image_id": 9} for result in results])
    assert cli("push", name, "--detections", found).code == 0
    pushed = cli("push", name, "--truth", write("truth.json", truth), "--finish")
    assert "without these frequencies" in pushed.err and "their ids differ" in pushed.err
    assert pushed.code == 2 and not client.session(name).info().finished
