import pytest

from boxscore.formats import FormatError, ReadOptions, load, read_detections, read_truth
from tests.formats.helpers import found, noted, objects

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
        "image;class;x1;y1;x2;y2\na.jpg;cat;10.500;20.000;1040.000;60.000\n",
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
        ((HEADER + "a,cat,10,20,1.040,60").replace(",", ";"), "'1.040' may mark decimals"),
        ("xmin," + HEADER, "two columns are called 'xmin'"),
        ("image,class,x,y,w,h\na,cat,50,50,10,10\n", "xywh or cxcywh.*--truth-box-format"),
    ],
)
def test_bad_tables_are_named(write, text, message):
    with pytest.raises(FormatError, match=message):
        read_truth(write("boxes.csv", text))


@pytest.mark.parametrize("cell", ["oak", "3"])
def test_an_unknown_column_may_be_the_class(write, cell):
    path = write("boxes.csv", f"image,species,xmin,ymin,xmax,ymax\na,{cell},10.5,20,1040,60\n")
    with pytest.raises(FormatError, match=r"'species'.*-columns image,class,xmin,ymin,xmax,ymax"):
        read_truth(path)
    for heading, name in (("class", cell), ("skip", "object")):
        options = ReadOptions(truth_columns=f"image,{heading},xmin,ymin,xmax,ymax")
        assert read_truth(path, options).classes.popitem()[1] == name


def test_other_text_columns_are_named_and_rival_class_columns_stop_reading(write):
    data = read_truth(write("boxes.csv", f"species,depth,{HEADER}oak,1.5,{ROW}"))
    assert data.notes == ["columns of boxes.csv that are not read: 'species'"]
    with pytest.raises(FormatError, match="'name' or 'class' could be the class"):
        read_truth(write("boxes.csv", f"name,{HEADER}Tom,{ROW}Felix,{ROW}"))


def test_a_table_with_no_classes_has_the_one_class_of_the_other_side(write):
    results = write("dt.csv", "image,score,xmin,ymin,xmax,ymax\na,0.5,10.5,20,1040,60\n")
    assert found(load(write("gt.csv", HEADER + ROW), results)) == [(*CAT, 0.5)]
    with pytest.raises(FormatError, match=r"gives no classes.*'cat', 'dog'"):
        load(write("gt.csv", HEADER + ROW + ROW.replace("cat", "dog")), results)
    names = ReadOptions(names=write("names.txt", "dog"))
    assert found(load(None, results, names, classes={0: "cat", 1: "dog"}))[0][1] == "dog"


def test_an_image_is_a_video_and_a_frame(write):
    header, row = "video,frame,label,score,x1,y1,x2,y2\n", "{}.mp4,7,cat,1,10,20,40,60\n"
    truth = write("gt.csv", header + row.format("gate"))
    data = read_truth(truth)
    assert (data.image_ids, data.videos, data.file_names) == (["gate/7"], ["gate.mp4"], None)
    with pytest.raises(FormatError, match="not in the truth: 'yard/7'"):
        load(truth, write("dt.csv", header + row.format("yard")))


def test_a_path_tells_apart_images_that_share_a_file_name(write):
    data = read_truth(write("boxes.csv", f"path,{HEADER}day/a.jpg,{ROW}night/a.jpg,{ROW}"))
    assert data.image_ids == ["day/a", "night/a"]


def test_untidy_rows_keep_their_order_and_their_lines(write):
    rows = ["a,cat,.1,1,2,3,4,x", "", "# a comment", "a,cat,.2,1,2,3,4", "a,cat,.3,1,2,3,4,x,,"]
    rows += ["a,cat,oops,1,2,3,4,x", 'a,cat,.4,1,2,3,4,"two\nlines"']
    data = read_detections(write("dt.csv", "\n".join(["image,class,score,x1,y1,x2,y2,id", *rows])))
    assert data.detections.scores.tolist() == [0.1, 0.2, 0.3, 0.4]
    assert noted(data, "dt.csv, line 7: the score 'oops'")


def test_one_column_shows_the_decimal_mark_of_the_others(write):
    path = write("dt.csv", "image;class;score;x1;y1;x2;y2\na;cat;0,5;10;20;1.040;60\n")
    assert found(read_detections(path)) == [("a", "cat", [10, 20, 1040, 60], 0.5)]


def test_names_that_look_the_same_are_the_same(write):
    rows = "é 1,tabby cat,1,2,3,4\ne\u0301\u00a01,tabby\u00a0cat,1,2,3,4\n"
    data = read_truth(write("boxes.csv", HEADER + rows))
    assert (data.image_ids, data.classes) == (["é 1"], {0: "tabby cat"})


@pytest.mark.parametrize("heading", ["source", "", "kind"])
def test_any_column_with_a_word_in_it_may_be_the_class(write, heading):
    rows = "a,1,2,3,4,\n" * 300 + "a,1,2,3,4,oak\n"
    with pytest.raises(FormatError, match="no class column, unless it is"):
        read_truth(write("boxes.csv", f"image,x1,y1,x2,y2,{heading}\n{rows}"))


def test_an_unknown_column_may_be_the_video(write):
    rows = "".join(f"{run},{frame},cat,1,2,3,4\n" for run in (1, 2) for frame in (0, 1))
    with pytest.raises(FormatError, match=r"again for each 'run'.*-columns video,frame,class"):
        read_truth(write("boxes.csv", f"run,frame,class,x1,y1,x2,y2\n{rows}"))


def test_a_folder_and_a_name_make_an_image(write):
    rows = "day,a.jpg,cat,1,2,3,4\nnight,a.jpg,cat,1,2,3,4\n"
    data = read_truth(write("boxes.csv", f"folder,name,class,x1,y1,x2,y2\n{rows}"))
    assert (data.image_ids, data.classes) == (["day/a", "night/a"], {0: "cat"})


@pytest.mark.parametrize("odd", ['a,"cat,1,1,2,3,4,x\n', 'a,cat,1,1,2,3,4,"x\n'])
@pytest.mark.parametrize("times", [1, 2])
def test_a_stray_quote_swallows_no_rows(write, odd, times):
    good = "a,cat,1,1,2,3,4,x\n" * 9
    path = write("dt.csv", f"image,class,score,x1,y1,x2,y2,id\n{good}{(odd + good) * times}")
    with pytest.raises(FormatError, match="line 11: a quote is opened and not closed"):
        read_detections(path)


def test_sizes_that_disagree_are_noted(write):
    header = "image,class,xmin,ymin,xmax,ymax,image_width,image_height\n"
    data = read_truth(write("gt.csv", header + "a,cat,1,1,5,5,10,10\na,cat,1,1,5,5,20,10\n"))
    assert data.sizes is None
    assert data.notes == ["the image sizes are not read, as one image has two: gt.csv, line 3"]
