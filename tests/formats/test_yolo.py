import io
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from boxscore.formats import FormatError, ReadOptions, load, read_detections, read_truth
from boxscore.formats.readers import text_columns
from tests.formats.helpers import box, coco, found, noted, objects

LABEL = "1 0.25 0.2 0.3 0.2\n"
CORNERS = [10, 20, 40, 60]
SIZED = ReadOptions(image_size=(100, 200))


def picture(width=100, height=200, orientation=1):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    PIL.Image.new("L", (width, height)).save(file, "JPEG", exif=exif)
    return file.getvalue()


@pytest.mark.parametrize("path", [".", "data.yaml", "labels/val"])
@pytest.mark.parametrize("names", ["[no, dog]", "\n  0: no\n  1: dog"])
def test_a_data_set_needs_no_options(write, path, names):
    write("data.yaml", f"path: /gone/set\nval: images/val\nnames: {names}\n")
    write("labels/val/a.txt", LABEL)
    write("labels/train/t.txt", LABEL)
    write("images/val/a.jpg", picture())
    write("images/val/background.JPG", picture(30, 40))
    data = read_truth(path)
    assert objects(data) == [("a", "dog", CORNERS)]
    assert (data.image_ids, data.classes) == (["a", "background"], {0: "no", 1: "dog"})
    assert data.sizes.tolist() == [[100, 200], [30, 40]]


@pytest.mark.parametrize("entry", ["../test/images", "list.txt", "[test/images]"])
def test_a_split_may_be_a_stale_path_or_a_list(write, entry):
    write("data.yaml", f"test: {entry}\nnames: [cat, dog]\n")
    write("list.txt", "./test/images/a.jpg\n")
    write("test/labels/a.txt", LABEL)
    write("test/images/a.jpg", picture())
    assert objects(read_truth("data.yaml", ReadOptions(split="test"))) == [("a", "dog", CORNERS)]


def test_a_missing_split_does_not_become_all_splits(write):
    write("data.yaml", "val: valid/images\nnames: [cat, dog]\n")
    write("labels/train/a.txt", LABEL)
    with pytest.raises(FormatError, match="labels for val: valid/images were not found"):
        read_truth("data.yaml")


def test_a_label_studio_export(write):
    write("set/classes.txt", "cat\r\ndog\r\n\r\n")
    write("set/notes.json", {})
    write("set/labels/a.txt", LABEL)
    write("set/labels/._a.txt", b"\x00\xff")
    write("set/images/a.jpg", picture())
    data = read_truth("set")
    assert (objects(data), data.image_ids) == ([("a", "dog", CORNERS)], ["a"])


def test_a_photo_has_the_size_it_is_shown_at(write):
    write("labels/a.txt", LABEL)
    write("photos/a.jpg", picture(200, 100, orientation=6))
    assert objects(read_truth("labels", ReadOptions(images="photos"))) == [("a", "1", CORNERS)]


@pytest.mark.parametrize("sizes", ["listed.csv", "gt.json"])
def test_sizes_from_a_list_or_other_annotations(write, sizes):
    write("labels/img1.txt", LABEL)
    write("listed.csv", "File name;Width;Height\nimg1.jpg;100;200\n")
    write("gt.json", coco([]))
    assert objects(read_truth("labels", ReadOptions(sizes=sizes))) == [("img1", "1", CORNERS)]


def test_without_sizes_boxes_stay_fractions(write):
    data = load(write("t/a.txt", LABEL).parent, write("d/a.txt", "1 0.5 0.5 0.2 0.2 0.9").parent)
    assert (data.normalized, data.sizes, data.box_format) == (True, None, "cxcywh")
    assert data.detections.boxes.tolist() == [[0.5, 0.5, 0.2, 0.2]]


def test_fractions_cannot_meet_pixels_without_sizes(write):
    with pytest.raises(FormatError, match=r"size of 'a' is unknown.*--image-size"):
        load(write("t/a.txt", LABEL).parent, write("dt.json", [box("a", score=1)]))


def test_pixels_become_fractions_when_only_the_detections_know_sizes(write):
    write("t/img1.txt", LABEL)
    write("t/img2.txt", LABEL)
    write("t/classes.txt", "cat\ndog")
    data = load("t", write("dt.json", coco([box(1, 2, score=1)])))
    assert data.normalized
    assert found(data) == [("img1", "dog", [0.1, 0.1, 0.4, 0.3], 1)]


@pytest.mark.parametrize(
    "row",
    [
        "1 0.1 0.1 0.4 0.1 0.2 0.3",
        "1 0.1 0.1 0.4 0.1 0.4 0.3 0.1 0.3",
        "1 0.25 0.2 0.3 0.2 0.2 0.2 2 0 0 0",
        "1.0\t0.25\t2e-1\t0.3\t0.2 \r\n\r\n",
        "\ufeff1 0,25 0,2 0,3 0,2",
        "# a comment\n1,0.25,0.2,0.3,0.2",
    ],
)
def test_rows_that_mean_the_same_box(write, row):
    assert objects(read_truth(write("a.txt", row), SIZED)) == [("a", "1", CORNERS)]


def test_data_yaml_says_that_long_rows_are_poses(write):
    write("data.yaml", "kpt_shape: [2, 2]\nnames: [cat, dog]\n")
    labels = write("labels/a.txt", "1 0.25 0.2 0.3 0.2 0.2 0.2 0.3 0.25").parent
    assert objects(read_truth(labels, SIZED)) == [("a", "dog", CORNERS)]


@pytest.mark.parametrize(
    "row",
    [
        "1 0.25 0.2 0.3 0.2 0.9",
        "1 0.9 0.25 0.2 0.3 0.2",
        "1 0.25 0.2 0.3 0.2 0.9 17",
        "1 0.1 0.1 0.4 0.1 0.2 0.3 0.9",
    ],
)
def test_saved_predictions(write, row):
    # The second row could not lie in the image if its score were at the other end.
    edge = "1 0.9 0.05 0.5 0.1 0.9" if row.startswith("1 0.9") else "1 0.5 0.05 0.9 0.1 0.9"
    data = read_detections(write("a.txt", f"{row}\n{edge}"), SIZED)
    assert found(data)[0] == ("a", "1", CORNERS, 0.9)


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_detections, LABEL, "a.txt, line 1: .*save_conf=True"),
        (read_detections, "0 0.5 0.5 0.4 0.3 0.2", "--score-column"),
        (read_truth, "0 0.5 0.5 0.4 0.3 0.2", "if these are detections"),
        (read_truth, LABEL * 2 + "1 25 20 30 20", "line 3: .* not in fractions"),
        (read_truth, LABEL + "1 0.5 nan 0.1 0.1", "line 2: the coordinate 'nan'"),
        (read_truth, LABEL.encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_bad_rows_are_named(write, reader, text, message):
    with pytest.raises(FormatError, match=message):
        reader(write("a.txt", text))


def test_a_class_beyond_the_names_is_named(write):
    write("obj.names", "cat\n")
    with pytest.raises(FormatError, match=r"a.txt, line 1: class 1 is not in obj\.names"):
        read_truth(write("labels/a.txt", LABEL).parent)


@pytest.mark.parametrize("suffix", ["dng", "heic", "jp2", "mpo", "pfm", "webp"])
def test_every_image_suffix_counts_even_if_pillow_cannot_open_it(write, suffix):
    write("data.yaml", "validation: images\nnc: 2\n")
    write("labels/a.txt", LABEL)
    for name in "ab":
        write(f"images/{name}.{suffix}", b"?")
    data = read_truth("data.yaml")
    assert (data.file_names, data.classes) == ([f"a.{suffix}", f"b.{suffix}"], {0: "0", 1: "1"})
    assert data.normalized and noted(data, "size of these images cannot be read")


@pytest.mark.parametrize(
    "description", ["path: sets/pets\nval: images/val", "val: sets/pets/images/val", "val: val.txt"]
)
def test_paths_from_the_working_folder_through_links(write, description):
    write("disk/pictures/a.jpg", picture())
    write("sets/pets/labels/val/a.txt", LABEL)
    Path("sets/pets/images").mkdir()
    Path("sets/pets/images/val").symlink_to("../../../disk/pictures")
    write("val.txt", "sets/pets/images/val/a.jpg\n")
    path = write("configs/pets.yaml", f"{description}\nnames: [cat, dog]\n")
    assert objects(read_truth(path)) == [("a", "dog", CORNERS)]


@pytest.mark.parametrize("odd", ["1 0.2", "x 0.2 0.2 0.1 0.1 0.5", "1 0.2 nan 0.1 0.1 0.5"])
def test_one_odd_prediction(write, odd):
    path = write("a.txt", f"{LABEL.strip()} 0.9\n" * 2 + odd)
    data = read_detections(path, ReadOptions(score_column="last"))
    assert len(found(data)) == 2 and noted(data, "dropped 1 box.*a.txt, line 3")


@pytest.mark.parametrize("kind", ["polygon", "oriented", "pose", "flat pose"])
def test_without_kpt_shape_the_rows_show_what_they_are(write, kind):
    rng, lines, expected = np.random.default_rng(0), [], []
    for centre, size in zip(
        rng.uniform(0.2, 0.6, (30, 2)), rng.uniform(0.05, 0.2, (30, 2)), strict=True
    ):
        turns = [(-1, 0), (0, -1), (1, 0), (0, 1), *[(0.1, 0.2)] * (kind == "polygon")]
        points = centre + size / 2 * np.array(turns)
        if kind == "pose":
            points = np.column_stack([points, rng.random(4)])
        start = [*centre, *size] if "pose" in kind else []
        lines.append(" ".join(map(str, [0, *start, *points.ravel(), 0.9])))
        expected.append([*centre, *size])
    boxes = read_detections(write("a.txt", "\n".join(lines))).detections.boxes
    assert boxes == pytest.approx(np.array(expected))


def test_oriented_predictions(write):
    write("data.yaml", "val: labels\nnames: [cat, dog]\n")
    write("labels/a.txt", "1 0.25 0.1 0.4 0.2 0.25 0.3 0.1 0.2")
    shape = {"rbox": [25, 40, 25, 25, 0.9], "poly": [25, 20, 40, 40, 25, 60, 10, 40]}
    results = write("predictions.json", [{"image_id": "a", "category_id": 2, "score": 1, **shape}])
    assert found(load("data.yaml", results, SIZED)) == [("a", "dog", CORNERS, 1)]


def test_many_batches_of_files_give_what_one_does(write, monkeypatch):
    for n in range(30):
        row = (
            f"{n % 7} 0.1 0.1 0.4 0.1 0.2 0.{n + 30} 0.5\n"
            if n % 3
            else f"{n} 0.5 0.5 0.1 0.1 0.9\n"
        )
        write(f"d/{n:02}.txt", row * (n * n % 50) + "\n1 0.5 oops 0.1 0.1 0.9" * (n == 20))
    whole = read_detections("d")
    assert noted(whole, "20.txt, line 2: the coordinate 'oops'")
    monkeypatch.setattr(text_columns, "_BATCH_BYTES", 10)
    in_batches = read_detections("d")
    assert (found(in_batches), in_batches.notes) == (found(whole), whole.notes)


@pytest.mark.parametrize("shape", ["0.25 0.2 0.3 0.2", "0.1 0.1 0.4 0.1 0.4 0.3 0.1 0.3"])
def test_a_track_id_is_never_a_score(write, shape):
    size = ReadOptions(image_size=(100, 200))
    write("pred/a.txt", f"0 {shape} 0.9 1\n0 {shape} 0.8 2\n")
    assert found(read_detections("pred", size)) == [
        ("a", "0", [10, 20, 40, 60], score) for score in (0.9, 0.8)
    ]
    write("pred/a.txt", f"0 {shape} 1\n0 {shape} 2\n")
    with pytest.raises(FormatError, match="save_conf=True"):
        read_detections("pred", size)
    stated = read_detections("pred", ReadOptions(score_column="last"))
    assert stated.detections.scores.tolist() == [1, 2]
