"""Pascal VOC, CVAT and LabelMe."""

import pytest

from boxscore.formats import FormatError, ReadOptions, load, read_detections, read_truth
from tests.formats.helpers import found, objects, voc, voc_object

CORNERS = [10, 20, 40, 60]


def test_voc_reads_objects_and_not_their_parts(write):
    head = voc_object("head", (1, 2, 3, 4)).replace("object>", "part>")
    write("set/a.xml", voc(voc_object("person", more=f"{head}<difficult>1</difficult>")))
    write("set/b.XML", voc(size=(0, 0)))
    write("set/README.txt", "About this set")
    data = read_truth("set")
    assert objects(data) == [("a", "person", CORNERS)]
    assert (data.image_ids, data.sizes.tolist()) == (["a", "b"], [[100, 200], [0, 0]])
    assert data.truth.difficult.tolist() == [True]


@pytest.mark.parametrize(
    ("name", "stated"), [("comp4_det_test_tv_set.txt", None), ("tv_set.txt", "voc")]
)
def test_devkit_results(write, name, stated):
    write("t/000012.xml", voc(voc_object("tv_set")))
    write(f"d/{name}", "000012 0.9 10 20 40 60\n")
    data = load("t", "d", ReadOptions(detections_format=stated))
    assert found(data) == [(12, "tv_set", CORNERS, 0.9)]


@pytest.mark.parametrize("definition", ['"cat"', 'SYSTEM "name.txt"'])
def test_entities_are_refused(write, definition):
    write("name.txt", "cat")
    document = f"<!DOCTYPE annotation [<!ENTITY e {definition}>]>{voc(voc_object('&e;'))}"
    with pytest.raises(FormatError, match="declares the entity 'e'"):
        read_truth(write("a.xml", document))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (voc(voc_object())[:-3], r"a\.xml: the XML cannot be read: .*line 1"),
        (voc(voc_object(corners=(1, 2, "", 4))), "object 1: the coordinate is missing"),
        (voc(voc_object(corners=(9, 2, 3, 4))), "object 1: .* negative width"),
        ("<html/>", "not in a format that Boxscore reads"),
    ],
)
def test_bad_voc_is_named(write, document, message):
    with pytest.raises(FormatError, match=message):
        read_truth(write("a.xml", document))


def test_a_folder_of_two_formats_needs_a_choice(write):
    write("set/a.xml", voc(voc_object()))
    write("set/a.txt", "0 0.5 0.5 0.1 0.1")
    with pytest.raises(FormatError, match="--truth-format"):
        read_truth("set")
    assert objects(read_truth("set", ReadOptions(truth_format="voc"))) == [("a", "cat", CORNERS)]


@pytest.mark.parametrize(
    "shape",
    [
        '<box label="cat" xtl="10" ytl="20" xbr="40" ybr="60"/>',
        '<box label="cat" xtl="5" ytl="25" xbr="45" ybr="55" rotation="90"/>',
        '<polygon label="cat" points="10,20;40,30;20,60"/>',
        '<ellipse label="cat" cx="25" cy="40" rx="15" ry="20"/>',
        '<mask label="cat" rle="1" left="10" top="20" width="30" height="40"/>',
    ],
)
def test_cvat_shapes(write, shape):
    document = f"""<annotations>
      <meta><task><labels><label><name>dog</name></label></labels></task></meta>
      <image id="0" name="day/a.jpg" width="100" height="200">{shape}<tag label="dog"/></image>
    </annotations>"""
    data = read_truth(write("annotations.xml", document))
    assert objects(data) == [("a", "cat", CORNERS)]
    assert data.classes == {0: "cat", 1: "dog"}
    assert "1 <tag>" in data.notes[0]


def test_cvat_video(write):
    edges = 'xtl="10" ytl="20" xbr="40" ybr="60"'
    document = f"""<annotations>
      <meta><task><size>3</size>
        <original_size><width>100</width><height>200</height></original_size></task></meta>
      <track id="0" label="cat">
        <box frame="1" outside="0" {edges}/><box frame="2" outside="1" {edges}/>
      </track>
    </annotations>"""
    data = read_truth(write("annotations.xml", document))
    assert objects(data) == [("frame_000001", "cat", CORNERS)]
    assert data.sizes.tolist() == [[100, 200]] * 3


@pytest.mark.parametrize(
    ("kind", "points", "corners"),
    [
        ("rectangle", [[40, 20], [10, 60]], CORNERS),
        ("polygon", [[10, 20], [40, 30], [20, 60]], CORNERS),
        ("circle", [[20, 20], [23, 24]], [15, 15, 25, 25]),
    ],
)
def test_labelme_shapes(write, kind, points, corners):
    shapes = [
        {"label": "cat", "shape_type": kind, "points": points, "score": 0.5},
        {"label": "nose", "shape_type": "point", "points": [[1, 2]]},
    ]
    write("set/a.json", {"shapes": shapes, "imageWidth": 100, "imageHeight": 200})
    assert objects(read_truth("set")) == [("a", "cat", corners)]
    assert found(read_detections("set")) == [("a", "cat", corners, 0.5)]


@pytest.mark.parametrize("encoding", ["GBK", "Shift_JIS", "Big5", "UTF-16"])
def test_xml_is_read_in_the_encoding_that_it_declares(write, encoding):
    document = f'<?xml version="1.0" encoding="{encoding}"?>{voc(voc_object("犬"))}'
    assert objects(read_truth(write("a.xml", document.encode(encoding)))) == [("a", "犬", CORNERS)]
