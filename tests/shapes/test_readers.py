"""Each format gives its real shapes, and an export gives them back."""

import base64
import io
import json
import math
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from boxscore.formats import FormatError, ReadOptions, load, read_truth
from boxscore.formats.outlines import rectangle
from boxscore_cli.local import from_dataset

from ..scenes import evaluate, send
from .scenes import SETTINGS, SIGMAS, as_coco, encoded, shaped_images, undefined_as_minus_one

SIZE = {"image_size": (40, 20)}
TRIANGLE, DIAMOND = [4, 2, 36, 2, 4, 18], [20, 0, 30, 10, 20, 20, 10, 10]
PATCH = np.array([[1, 1, 0], [0, 1, 1]], np.uint8)  # at x 5, y 2
PAINTED = {"size": [20, 40], "counts": [102, 1, 19, 2, 19, 1, 656]}


def objects(path, geometry, **options):
    data = read_truth(path, ReadOptions(geometry=geometry, **options))
    return from_dataset(data).image(data.image_ids[0]).objects


def masks(path, **options):
    return [box.mask.to_dict() for box in objects(path, "mask", **options)]


def fractions(ring):
    return " ".join(map(str, np.divide(np.reshape(ring, (-1, 2)), (40, 20)).ravel()))


def painted():
    return {"size": [20, 40], "counts": coco_mask.frPyObjects(PAINTED, 20, 40)["counts"].decode()}


def test_yolo_polygons_and_oriented_boxes(write):
    labels = write("labels/a.txt", f"0 {fractions(DIAMOND)}\n").parent
    assert objects(labels, "oriented", **SIZE)[0].corners == DIAMOND
    assert "pass --geometry oriented" in read_truth(labels).notes[-1]
    write("labels/a.txt", f"0 {fractions(DIAMOND)}\n1 {fractions(TRIANGLE)}\n")
    assert masks(labels, **SIZE) == [encoded([ring], 20, 40) for ring in (DIAMOND, TRIANGLE)]
    with pytest.raises(FormatError, match="line 2: the other rows are oriented boxes"):
        objects(labels, "oriented", **SIZE)
    with pytest.raises(FormatError, match="--image-size"):
        objects(labels, "mask")


@pytest.mark.parametrize(("points", "per_point"), [("0.25 0.5 1 0 0 0", 3), ("0.25 0.5 -1 -1", 2)])
def test_yolo_poses(write, points, per_point):
    description = f"names: [person]\nkpt_shape: [2, {per_point}]\n"
    write("data.yaml", description)
    labels = write("labels/a.txt", f"0 0.5 0.5 1 1 {points}\n").parent
    (pose,) = objects(labels, "keypoints", **SIZE)
    assert (pose.keypoints[:3], pose.keypoints[5], pose.xyxy) == ([10, 10, 1], 0, [0, 0, 40, 20])
    options = ReadOptions(geometry="keypoints", **SIZE)
    assert read_truth(labels, options).sigmas == [0.5, 0.5]
    write("data.yaml", description + "kpt_oks_sigmas: [0.1, 0.2]\n")
    assert read_truth(labels, options).sigmas == [0.1, 0.2]


def cvat(write, shapes, labels=""):
    meta = f"<meta><task><labels>{labels}</labels></task></meta>"
    image = f'<image id="0" name="a.jpg" width="40" height="20">{shapes}</image>'
    return write("annotations.xml", f"<annotations>{meta}{image}</annotations>")


def test_cvat(write):
    polygon = '<polygon label="a" points="4,2;36,2;4,18"/>'
    mask = '<mask label="a" rle="0, 2, 2, 2" left="5" top="2" width="3" height="2"/>'
    assert masks(cvat(write, polygon + mask)) == [encoded([TRIANGLE], 20, 40), painted()]
    turned = cvat(write, '<box label="a" xtl="10" ytl="5" xbr="30" ybr="15" rotation="90"/>')
    assert objects(turned, "oriented")[0].corners == pytest.approx([25, 0, 25, 20, 15, 20, 15, 0])
    parts = "".join(f"<label><name>{n}</name><parent>a</parent></label>" for n in "xyz")
    points = '<points label="z" points="3,4" occluded="1"/><points label="x" points="1,2"/>'
    posed = cvat(write, f'<skeleton label="a">{points}</skeleton>', parts)
    assert objects(posed, "keypoints", sigmas=SIGMAS)[0].keypoints == [1, 2, 2, 0, 0, 0, 3, 4, 1]
    with pytest.raises(FormatError, match="--sigmas"):
        objects(posed, "keypoints")


def test_a_cvat_group_is_one_mask(write):
    def grouped(*shapes, group=1):
        return "".join(shape.replace("/>", f' group_id="{group}"/>') for shape in shapes)

    def patch(left, top):
        return f'<mask label="a" rle="0, 2, 2, 2" left="{left}" top="{top}" width="3" height="2"/>'

    triangle = '<polygon label="a" points="4,2;36,2;4,18"/>'
    diamond = '<polygon label="a" points="20,0;30,10;20,20;10,10"/>'
    box = '<box label="a" xtl="0" ytl="0" xbr="40" ybr="20"/>'
    path = cvat(write, grouped(box, triangle, diamond) + grouped(triangle, group=2))
    assert masks(path) == [encoded([TRIANGLE, DIAMOND], 20, 40), encoded([TRIANGLE], 20, 40)]
    assert "2 shapes" in read_truth(path, ReadOptions(geometry="mask")).notes[0]
    assert len(objects(path, "box")) == 4
    assert len(masks(cvat(write, grouped(triangle, diamond.replace('"a"', '"b"'))))) == 2
    left, right = box.replace('xbr="40"', 'xbr="9"'), box.replace('xtl="0"', 'xtl="9"')
    assert masks(cvat(write, grouped(left, right))) == masks(cvat(write, box))

    def marked(shape, name, value):
        tag = shape[1:].split()[0]
        return grouped(shape).replace(
            "/>", f'><attribute name="{name}">{value}</attribute></{tag}>'
        )

    path = cvat(write, marked(triangle, "is_crowd", "false") + marked(box, "is_crowd", "true"))
    assert [one.crowd for one in objects(path, "mask")] == [True]
    with pytest.raises(FormatError, match="differ in their score"):
        masks(cvat(write, marked(triangle, "score", 0.5) + marked(diamond, "score", 0.6)))

    places, pixels = [(5, 2), (6, 2), (5, 4), (37, 18)], np.zeros((20, 40), np.uint8, order="F")
    for left, top in places:
        pixels[top : top + 2, left : left + 3] |= PATCH
    (united,) = masks(cvat(write, grouped(*(patch(*place) for place in places))))
    assert np.array_equal(coco_mask.decode(united), pixels)
    with pytest.raises(FormatError, match="cannot share its group"):
        masks(cvat(write, grouped(triangle, patch(5, 2))))


def test_labelme(write):
    def shape(kind, ring, **more):
        return {
            "label": "a",
            "shape_type": kind,
            "points": np.reshape(ring, (-1, 2)).tolist(),
        } | more

    def document(*shapes):
        return write("a.json", {"shapes": shapes, "imageWidth": 40, "imageHeight": 20})

    Image.fromarray(PATCH * 255).save(picture := io.BytesIO(), "PNG")
    path = document(
        shape("polygon", TRIANGLE, group_id=1),
        shape("mask", [5, 2, 7, 3], mask=base64.b64encode(picture.getvalue()).decode()),
        shape("rectangle", [38, 18, 30, 10], group_id=1),
    )
    assert masks(path) == [encoded([TRIANGLE, [30, 10, 38, 10, 38, 18, 30, 18]], 20, 40), painted()]
    assert objects(path, "box")[1].xyxy == [5, 2, 8, 4]
    assert objects(document(shape("polygon", DIAMOND)), "oriented")[0].corners == DIAMOND


def test_labelme_poses(write):
    def poses(*shapes, names="nose, eye,ear"):
        keys = "label", "shape_type", "points", "group_id"
        path = write("a.json", {"shapes": [dict(zip(keys, one, strict=False)) for one in shapes]})
        found = objects(path, "keypoints", keypoint_names=names, sigmas=SIGMAS)
        return [(pose.name, pose.xyxy, pose.keypoints) for pose in found]

    cat, dog = ("cat", "rectangle", [[0, 0], [9, 9]]), ("dog", "rectangle", [[5, 5], [20, 20]])
    nose, ear = ("nose", "point", [[1, 2]]), ("ear", "point", [[6, 7]])
    whole_cat = ("cat", [0, 0, 9, 9], [1, 2, 2, 0, 0, 0, 6, 7, 2])
    assert poses((*ear, 0), (*dog, 1), (*cat, 0), (*ear, 1), (*nose, 0), cat, cat) == [
        whole_cat,
        ("dog", [5, 5, 20, 20], [0] * 6 + [6, 7, 2]),
        *[("cat", [0, 0, 9, 9], [0] * 9)] * 2,
    ]
    assert poses(ear, cat, nose) == [whole_cat]
    for shapes, fault in (
        ((cat, dog, nose), "one rectangle or polygon, not 2"),
        (((*nose, 1), cat), "one rectangle or polygon, not 0"),
        ((cat, nose, nose), "two points called 'nose'"),
        ((cat, ("paw", "point", [[1, 1]])), "'paw' is not in --keypoint-names"),
    ):
        with pytest.raises(FormatError, match=fault):
            poses(*shapes)
    with pytest.raises(FormatError, match="in what order"):
        poses(cat, nose, names=None)


def test_ultralytics_oriented_results(write):
    truth = write("labelTxt/a.txt", "25 0 25 20 15 20 15 0 ship 0\n").parent
    record = {
        "image_id": "a",
        "category_name": "ship",
        "score": 1,
        "rbox": [20, 10, 20, 10, math.pi / 2],
    }
    data = load(truth, [record], ReadOptions(geometry="oriented"))
    assert from_dataset(data).localization().mean_iou == pytest.approx(1)


def test_files_of_boxes_are_not_taken_for_other_shapes(write):
    with pytest.raises(FormatError, match="gives no masks"):
        objects(write("labels/a.txt", "0 0.5 0.5 1 1\n").parent, "mask", **SIZE)
    truth, _ = as_coco(shaped_images("keypoints", 0))
    with pytest.raises(FormatError, match='annotation 1: there is no usable "segmentation"'):
        objects(truth, "mask")


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
@pytest.mark.parametrize("change", ["none", "sorted keys", "escapes", "a string for a number"])
@pytest.mark.parametrize("geometry", ["mask", "keypoints"])
def test_coco_is_read_alike_by_every_route(write, geometry, change, separators):
    images = shaped_images(geometry, 3, count=150)
    truth, results = as_coco(images)
    if change == "a string for a number":
        results[-1]["score"] = str(results[-1]["score"])
    text = json.dumps(results, sort_keys=change == "sorted keys", separators=separators)
    path = write("dt.json", text.replace("<", "\\u003c") if change == "escapes" else text)
    options = ReadOptions(geometry=geometry, sigmas=SETTINGS[geometry].get("sigmas"))
    answer = from_dataset(load(truth, path, options)).metrics()
    assert answer.coco_stats == evaluate(images, **SETTINGS[geometry]).metrics().coco_stats


@pytest.mark.parametrize("geometry", SETTINGS)
def test_an_export_scores_as_its_session(cli, new_session, geometry):
    session = send(new_session(**SETTINGS[geometry]), shaped_images(geometry, 2))
    assert cli("export", session.name, "out").code == 0
    flags = ["--sigmas", ",".join(map(str, SIGMAS))] * (geometry == "keypoints")
    again = cli("eval", "out/gt.json", "out/dt.json", "--geometry", geometry, "--json", *flags).json
    assert list(again["coco_stats"].values()) == list(session.metrics().coco_stats)


def coco_with(**shape):
    """One object in each of two images of 37 x 23, and a detection that is the same."""
    records = [{"image_id": n, "category_id": 0, **shape} for n in (1, 2)]
    images = [{"id": n, "width": 37, "height": 23} for n in (1, 2)]
    annotations = [record | {"area": 300} for record in records]
    return {"images": images, "annotations": annotations}, [r | {"score": 1} for r in records]


def push(cli, write, session, truth, results):
    paths = write("truth.json", truth), write("results.json", results)
    return cli("push", session.name, "--truth", paths[0], "--detections", paths[1])


def parquet_rows(cli, session, *flags):
    path = cli("export", session.name, "out", "--format", "parquet", "--json", *flags).json["boxes"]
    return pq.read_table(path).to_pylist()


@pytest.mark.parametrize("geometry", SETTINGS)
def test_parquet_has_the_shape_of_each_row(cli, new_session, geometry):
    images, column = shaped_images(geometry, 2), geometry.replace("oriented", "corners")
    session = send(new_session(**SETTINGS[geometry], on_duplicate="replace"), images)
    send(session, [replace(images[0], detections=images[1].detections)])
    rows = parquet_rows(cli, session, "--where", f"camera={images[0].tags['camera']}")
    answers = {image_id: session.image(image_id) for image_id in {r["image_id"] for r in rows}}
    assert 1 < len(answers) < len(images)
    for row in rows:
        image = answers[row["image_id"]]
        judged = (image.objects if row["side"] == "truth" else image.detections)[row["position"]]
        assert row[column] == judged.to_dict()[column]


@pytest.mark.parametrize("geometry", SETTINGS)
def test_parquet_of_shapes_with_a_side_missing(cli, new_session, geometry):
    session, column = new_session(**SETTINGS[geometry]), geometry.replace("oriented", "corners")
    assert parquet_rows(cli, session) == []
    send(session, shaped_images(geometry, 2), detections=False)
    assert parquet_rows(cli, session) == []
    rows = parquet_rows(cli, session, "--include-waiting")
    assert rows and all(row[column] for row in rows)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("turned", [[20, 10, 16, 6, 0.5], [20, 10, 6, 16, -1.2]])
def test_rectangles_are_pushed_as_cxcywhr(cli, new_session, write, turned, normalized):
    session = new_session(geometry="oriented", box_format="cxcywhr", normalized=normalized)
    corners = rectangle(*turned)
    assert push(cli, write, session, *coco_with(poly=np.round(corners, 3).tolist())).code == 0
    (batch,) = session.export()
    scale = [37, 23, 37, 23, 1] if normalized else 1
    assert batch.detections.boxes[0] * scale == pytest.approx(turned, abs=2e-3)
    assert parquet_rows(cli, session)[0]["corners"] == pytest.approx(corners, abs=2e-3)


@pytest.mark.parametrize("corners", [[0, 0, 20, 0, 21, 9, 1, 9], [0, 0, 20, 0, 19, 9, 1, 9]])
def test_other_quadrilaterals_are_not_made_rectangles(cli, new_session, write, corners):
    session = new_session(geometry="oriented", box_format="cxcywhr")
    truth, results = coco_with(poly=DIAMOND)
    results[1]["poly"] = corners
    error = push(cli, write, session, truth, results).error
    assert "a detection in the image 2 is not a rectangle" in error
    assert not any(session.info().images.fields().values())


@pytest.mark.parametrize("box_format", [None, "xyxy"])
def test_polygons_fill_the_same_pixels_as_fractions(cli, new_session, write, box_format):
    # Tenths are where COCO's rounding of a vertex changes.
    rings = (np.random.default_rng(0).integers(-30, 370, (200, 12)) / 10).tolist()
    truth, results = coco_with(segmentation=[TRIANGLE], bbox=[4, 2, 32, 16])
    results = [{"image_id": 1, "category_id": 0, "score": 1, "segmentation": [r]} for r in rings]
    session = new_session(geometry="mask", box_format=box_format, normalized=True)
    assert push(cli, write, session, truth, results).code == 0
    image = session.image(1)
    assert [d.mask.to_dict() for d in image.detections] == [encoded([r], 23, 37) for r in rings]
    assert image.objects[0].xyxy == pytest.approx([4, 2, 36, 18], abs=1e-9 if box_format else 1)


@pytest.mark.parametrize(
    ("geometry", "key", "column", "values"),
    [
        ("keypoints", "keypoints", "keypoints", [4, 2, 2, 30, 9, 1, 0, 0, 0]),
        ("oriented", "poly", "corners", [0, 0, 20, 0, 19, 9, 1, 9]),
    ],
)
def test_points_are_pushed_as_fractions(cli, new_session, write, geometry, key, column, values):
    session = new_session(**SETTINGS[geometry], normalized=True)
    truth, results = coco_with(**{key: values})
    assert (
        "--image-size" in cli("push", session.name, "--detections", write("d.json", results)).error
    )
    assert push(cli, write, session, truth, results).code == 0
    assert getattr(session.image(2).objects[0], column) == pytest.approx(values)
    assert [row[column] for row in parquet_rows(cli, session)] == [pytest.approx(values)] * 4


def test_files_are_pushed_in_the_geometry_of_the_session(cli, name, write):
    images = shaped_images("mask", 2)
    truth, results = map(write, ("truth.json", "results.json"), as_coco(images))
    assert cli("push", name, "--truth", truth, "--geometry", "mask").code == 0
    assert (
        "is mask, not box" in cli("push", name, "--detections", results, "--geometry", "box").error
    )
    assert cli("push", name, "--detections", results, "--finish").code == 0
    assert (
        cli("metrics", name, "--json").json["map"]
        == evaluate(images, **SETTINGS["mask"]).metrics().map
    )


def test_the_hierarchy_copies_boxes_up_and_absences_down(write):
    cat, dog = {"LabelName": "cat", "Part": [{"LabelName": "paw"}]}, {"LabelName": "dog"}
    wider = [
        {"LabelName": "pet", "Subcategory": [cat, dog]},
        {"LabelName": "hunter", "Subcategory": [cat]},
    ]
    options = ReadOptions(
        hierarchy=write("hierarchy.json", {"LabelName": "root", "Subcategory": wider}),
        image_labels=write("labels.csv", "ImageID,LabelName,Confidence\na,cat,1\nb,pet,0\n"),
    )
    boxes = write("boxes.csv", "ImageID,LabelName,XMin,XMax,YMin,YMax\na,cat,0.1,0.5,0.2,0.6\n")
    data = read_truth(boxes, options)
    lists = [data.truth.labels, *data.truth.verified]
    named = [sorted(data.classes[label] for label in labels.tolist()) for labels in lists]
    assert named == [["cat", "hunter", "pet"]] * 2 + [["cat", "dog", "pet"]]


def test_labels_of_images_whose_hexadecimal_id_is_all_digits(write):
    ids = ["0001234567890123", "000a1249af2bc5f0"]
    labels = "ImageID,LabelName,Confidence\n" + "".join(f"{id_},dog,0\n" for id_ in ids)
    boxes = "ImageID,LabelName,XMin,XMax,YMin,YMax\n"
    boxes += "".join(f"{id_},cat,0.1,0.5,0.2,0.6\n" for id_ in ids)
    data = read_truth(write("b.csv", boxes), ReadOptions(image_labels=write("l.csv", labels)))
    assert (data.classes, data.truth.verified.tolist()) == ({0: "cat", 1: "dog"}, [[1], [1]])


def test_pycocotools_scores_an_export_of_masks_sent_with_no_area(cli, new_session):
    images = [replace(i, truth=replace(i.truth, area=None)) for i in shaped_images("mask", 2)]
    session = send(new_session(**SETTINGS["mask"]), images)
    assert cli("export", session.name, "out").code == 0
    truth = COCO("out/gt.json")
    evaluation = COCOeval(truth, truth.loadRes("out/dt.json"), "segm")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    ours = undefined_as_minus_one(session.metrics(include_difficult=True).coco_stats)
    assert list(evaluation.stats) == pytest.approx(ours, abs=1e-12)


def test_run_lengths_in_bytes_may_follow_many_polygons():
    truth, _ = coco_with(segmentation=[TRIANGLE], bbox=[4, 2, 32, 16])
    polygon, runs = truth["annotations"][0], encoded([DIAMOND], 23, 37)
    in_bytes = polygon | {"segmentation": runs | {"counts": runs["counts"].encode()}}
    truth["annotations"] = [polygon] * 200 + [in_bytes]
    assert masks(truth)[-1] == runs


def test_an_oriented_box_may_end_with_its_first_corner():
    truth, _ = coco_with(segmentation=[[*DIAMOND, *DIAMOND[:2]]])
    assert objects(truth, "oriented")[0].corners == DIAMOND


def test_a_detection_with_an_empty_polygon_does_not_stop_the_run():
    truth, results = coco_with(segmentation=[TRIANGLE], bbox=[4, 2, 32, 16])
    data = load(
        truth, [*results, results[0] | {"segmentation": [[]]}], ReadOptions(geometry="mask")
    )
    assert from_dataset(data).metrics().map == pytest.approx(1)
    assert "dropped 1 box" in data.notes[-1]
