"""Label Studio, Create ML and Hugging Face."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from boxscore.formats import FormatError, ReadOptions, load, read_truth
from tests.formats.helpers import found, noted, objects
from tests.formats.scenes import HEIGHT, WIDTH, picture

CORNERS = [10, 20, 40, 60]
SIZE = {"original_width": 100, "original_height": 200}
RECTANGLE = {"x": 10, "y": 10, "width": 30, "height": 20}


def result(kind="rectanglelabels", value=None, **more):
    return {"type": kind, **SIZE, "value": value or RECTANGLE | {kind: ["cat"]}, **more}


def task(*annotations, image="/data/upload/3/0a1b2c3d-a.jpg", **more):
    return {"data": {"image": image}, "annotations": list(annotations), **more}


@pytest.mark.parametrize(
    "results",
    [
        [result()],
        # 40 pixels wide and 30 high, turned about its corner at (40, 20).
        [
            result(
                value={
                    "x": 40,
                    "y": 10,
                    "width": 40,
                    "height": 15,
                    "rotation": 90,
                    "labels": ["cat"],
                }
            )
        ],
        [result(value={"points": [[10, 10], [40, 15], [20, 30]], "polygonlabels": ["cat"]})],
        [result(value={"x": 25, "y": 20, "radiusX": 15, "radiusY": 10, "ellipselabels": ["cat"]})],
        [result("rectangle", RECTANGLE, id="r"), result("labels", {"labels": ["cat"]}, id="r")],
        [result(), result("choices", {"choices": ["sunny"]})],
    ],
)
def test_label_studios_shapes(write, results):
    data = read_truth(write("tasks.json", [task({"result": results}, image="s3://b/a.jpg")]))
    assert (objects(data), data.file_names) == ([("a", "cat", CORNERS)], ["a.jpg"])


def test_label_studios_minimal_export(write):
    label = [RECTANGLE | SIZE | {"rectanglelabels": ["cat"]}]
    records = [
        {"image": "a.jpg", "annotation_id": 1, "label": label},
        {"image": "b.jpg", "annotation_id": 2},
    ]
    data = read_truth(write("tasks.json", records))
    assert (objects(data), data.image_ids) == ([("a", "cat", CORNERS)], ["a", "b"])


def test_uploads_meet_detections_by_their_own_name_and_unlabelled_tasks_are_not_truth(write):
    cancelled = task({"result": [], "was_cancelled": True}, image="b.jpg")
    truth = write("tasks.json", [task({"result": [result()]}), cancelled])
    data = load(truth, write("dt.csv", "image,class,score,x1,y1,x2,y2\na.jpg,cat,1,10,20,40,60\n"))
    assert found(data) == [("0a1b2c3d-a", "cat", CORNERS, 1)]
    assert noted(data, "left out 1 task with no annotation.*'b.jpg'")


def test_several_annotators_and_models_need_a_choice(write):
    predictions = [
        {"model_version": v, "score": s, "result": [result()]}
        for v, s in (("old", 0.3), ("new", 0.8))
    ]
    annotations = {"completed_by": 1, "result": []}, {"completed_by": 2, "result": [result()]}
    path = write("tasks.json", [task(*annotations, predictions=predictions)])
    with pytest.raises(FormatError, match="by '1', '2'; choose with --annotator"):
        load(path, path)
    with pytest.raises(FormatError, match="by 'old', 'new'; choose with --model-version"):
        load(path, path, ReadOptions(annotator="2"))
    data = load(path, path, ReadOptions(annotator="2", model_version="new"))
    assert (len(objects(data)), data.detections.scores.tolist()) == (1, [0.8])


def test_createml_with_a_file_an_image(write):
    cat = {"label": "cat", "coordinates": {"x": 25, "y": 40, "width": 30, "height": 40}}
    write("set/a.json", [{"image": "a.jpg", "annotations": [cat]}])
    write("set/b.json", [{"imagefilename": "b.jpg", "annotation": []}])
    data = read_truth("set")
    assert (objects(data), data.file_names) == ([("a", "cat", CORNERS)], ["a.jpg", "b.jpg"])
    write("set/a copy.json", [{"image": "a.jpg", "annotations": [cat]}])
    with pytest.raises(FormatError, match=r"both hold 'a\.jpg'"):
        read_truth("set")


@pytest.mark.parametrize(
    "objects_",
    [{"bbox": [[10, 20, 30, 40]], "category": [1]}, [{"bbox": [10, 20, 30, 40], "label": 1}]],
)
@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_an_image_folder(write, objects_, suffix):
    write("val/day/a.png", picture())
    cell = json.dumps(objects_).replace('"', '""')
    record = {"file_name": "day/a.png", "objects": objects_}
    write(
        f"val/metadata.{suffix}",
        record if suffix == "jsonl" else f'file_name,objects\nday/a.png,"{cell}"\n',
    )
    data = read_truth("val", ReadOptions(names=write("names.txt", "cat\ndog")))
    assert (objects(data), data.file_names) == ([("a", "dog", CORNERS)], ["day/a.png"])
    assert data.sizes.tolist() == [[WIDTH, HEIGHT]]
    assert noted(data, "taken as xywh.*--truth-box-format")


def test_lists_of_objects_that_differ_in_length(write):
    record = {"file_name": "a.png", "objects": {"bbox": [[1, 2, 3, 4]], "categories": [0, 1]}}
    with pytest.raises(FormatError, match=r'metadata\.jsonl, line 1: "objects" must hold'):
        read_truth(write("metadata.jsonl", record))


def test_null_lists_are_no_objects_and_a_name_beats_a_number(write):
    named = {"bbox": [[10, 20, 30, 40]], "category": [7], "category_name": ["cat"]}
    records = [{"file_name": "a.png", "objects": named}]
    records.append({"file_name": "b.png", "objects": dict.fromkeys(named)})
    data = read_truth(write("metadata.jsonl", "\n".join(map(json.dumps, records))))
    assert (objects(data), data.image_ids) == ([("a", "cat", CORNERS)], ["a", "b"])


LABEL = {"names": ["dog", "cat"], "_type": "ClassLabel"}


@pytest.mark.parametrize(
    "feature",
    [{"feature": {"category": LABEL}}, [{"category": LABEL}], {"category": {"feature": LABEL}}],
)
def test_a_data_sets_metadata_names_its_classes(tmp_path, feature):
    row = {"file_name": "a.png", "objects": {"bbox": [[10, 20, 30, 40]], "category": [1]}}
    metadata = {"huggingface": json.dumps({"info": {"features": {"objects": feature}}})}
    pq.write_table(pa.Table.from_pylist([row], metadata=metadata), path := tmp_path / "a.parquet")
    assert objects(read_truth(path)) == [("a", "cat", CORNERS)]


def test_shapes_on_one_of_several_pictures_are_not_moved_to_another(write):
    def read(data, *views):
        drawn = {"result": [result(to_name=view) for view in views]}
        return read_truth(write("tasks.json", [{"data": data, "annotations": [drawn]}]))

    assert read({"map": "m.jpg", "image": "a.jpg"}, "view").image_ids == ["a"]
    for data, *views in (
        ({"left": "a.jpg", "right": "b.jpg"}, "right"),
        ({"image": "a.jpg", "right": "b.jpg"}, "right"),
        ({"image": "a.jpg", "image2": "b.jpg"}, "first", "second"),
    ):
        with pytest.raises(FormatError, match="several pictures"):
            read(data, *views)
