import pytest

from boxscore.formats import FormatError, ReadOptions, read_detections, read_truth
from tests.formats.helpers import found, objects

HEADER = "filename,class,xmin,ymin,xmax,ymax\n"
ROW = "a.jpg,cat,10.5,20,1040,60\n"
CAT = ("a", "cat", [10.5, 20, 1040, 60])


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROW,
        f"\ufeffBoxes of May\n\n{HEADER}\n,,,,,\n{ROW}{HEADER}".replace("\n", "\r\n"),
        f"```csv\n{HEADER}{ROW}```\n",
        "sep=;\nFile Name;Label;X1;Y1;X2;Y2\na.jpg;cat;10,5;20;1.040;60\n",
        "\timage\tname\tleft\ttop\twidth (px)\theight (px)\n0\ta.jpg\tcat\t10.5\t20\t1,029.5\t40\n",
        'image, label, x_center, y_center, w, h\n"C:\\set\\a.jpg", "cat", 525.25, 40, 1029.5, 40\n',
        "path,label,x,y,w,h\na.jpg,cat,10.5,20,1029.5,40\n",
    ],
)
def test_tables_that_mean_the_same_box(write, text):
    assert objects(read_truth(write("boxes.csv", text))) == [CAT]


def test_open_images(write):
    text = (
        "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf\n"
        '00ab,x,/m/01,1,"0,1","0,4","0,125","0,3",1\n'
        '00ab,x,/m/02,1,"0,1","0,4","0,125","0,3",-1\n'
    )
    data = read_truth(write("boxes.csv", text), ReadOptions(image_size=(100, 200)))
    assert objects(data)[0] == ("00ab", "/m/01", [10, 25, 40, 60])
    assert data.truth.crowd.tolist() == [True, False]


@pytest.mark.parametrize(
    ("width", "sizes"),
    [("1920", [[1920, 40]]), ("1.920", [[1920, 40]]), ('"1,920"', [[1920, 40]]), ("30", None)],
)
def test_width_beside_corners_is_the_images_unless_it_is_the_boxs(write, width, sizes):
    text = f"filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,{width},40,cat,10,0,40,40\n"
    data = read_truth(write("boxes.csv", text))
    assert (None if data.sizes is None else data.sizes.tolist()) == sizes


@pytest.mark.parametrize("header", ["", "p,a,b,c,d,kind\n"])
def test_stated_columns_and_an_image_with_no_boxes(write, header):
    path = write("boxes.csv", f"{header}a.jpg,10.5,20,1040,60,cat\nb.jpg,,,,,\n")
    with pytest.raises(FormatError, match="--truth-columns"):
        read_truth(path)
    data = read_truth(path, ReadOptions(truth_columns="image,xmin,ymin,xmax,ymax,class"))
    assert (objects(data), data.image_ids) == ([CAT], ["a", "b"])


def test_a_box_in_one_cell(write):
    path = write("boxes.csv", 'image_id,category_id,bbox,score\n7,2,"[1, 2, 30, 40]",85%\n')
    data = read_detections(path, ReadOptions(detections_box_format="xywh"))
    assert found(data) == [(7, "2", [1, 2, 31, 42], 0.85)]


def test_classes_spelled_alike_are_pointed_out(write):
    data = read_truth(write("boxes.csv", HEADER + ROW + ROW.replace("cat", "Cat")))
    assert data.notes == ["classes spelled alike are kept apart: 'Cat', 'cat'"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + 'a.jpg,cat,10,20,"1,040",60\n', "line 2: .*'1,040' may mark decimals"),
        (HEADER + "a.jpg,cat,10,5,20,40,60\n", "line 2: 7 cells under 6 columns"),
        (HEADER + ROW + "Exported in May\n", "line 3: 1 cells under 6 columns"),
        (HEADER + ROW + "Total,,1,2,3,4\n", "line 3: the class is missing"),
        (HEADER + "a.jpg,cat,#DIV/0!,2,3,4\n", "line 2: the coordinate '#DIV/0!'"),
        ("xmin," + HEADER, "two columns are called 'xmin'"),
        ("image,class,x,y,w,h\na,cat,50,50,10,10\n", "xywh or cxcywh.*--truth-box-format"),
    ],
)
def test_bad_tables_are_named(write, text, message):
    with pytest.raises(FormatError, match=message):
        read_truth(write("boxes.csv", text))
