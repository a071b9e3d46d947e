"""Hostile and damaged files give an answer or a FormatError, quickly and in little memory."""

import gzip
import json
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from boxscore.formats import FormatError, load, read_detections, read_truth
from tests.formats.helpers import box, coco, voc, voc_object
from tests.support import ROOT

LABEL = "0 0.5 0.5 0.2 0.2\n"
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 9)
)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.long
def test_fuzz():
    command = [sys.executable, "-m", "tests.formats.fuzz", "0", "1200"]
    few_threads = os.environ | {"OMP_NUM_THREADS": "2"}  # Their stacks count against the cap.
    done = subprocess.run(command, cwd=ROOT, env=few_threads, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout)
    assert outcomes["answers"] > 200 and outcomes["refusals"] > 200


def test_yaml_aliases_beside_the_labels_are_refused_in_little_memory(write):
    write("other.yaml", ALIASES + "names: [*a8]\n")
    write("labels/a.txt", LABEL)
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=r"other\.yaml: with its aliases .* over 200,000"):
            read_truth("labels")
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_plain_aliases_and_unrelated_yaml_are_harmless(write):
    write("args.yaml", ALIASES)
    write("data.yaml", "train: &all labels\nval: *all\nnames: [cat]\n")
    write("labels/a.txt", LABEL)
    assert read_truth("data.yaml").classes == read_truth("labels").classes == {0: "cat"}


def with_image(**image):
    return json.dumps(coco([]) | {"images": [{"id": 1, "width": 5, "height": 5} | image]})


CASES = {
    "deep YAML": ("data.yaml", "val: " + "[" * 40 + "]" * 40, "nested over 32 levels"),
    "very deep YAML": ("data.yaml", "val: " + "[" * 50_000, "nest"),
    "long YAML": ("data.yaml", "# " + "x" * (1 << 20), "over 1 MiB"),
    "many classes": ("data.yaml", "val: .\nnc: 99999999999", "nc is '99999999999'"),
    "deep JSON": ("gt.json", "[" * 500_000, "nested too deeply"),
    "deep XML": ("a.xml", "<annotation>" + "<a>" * 5_000, "the XML cannot be read"),
    "long id": ("gt.json", with_image(id="?").replace('"?"', "9" * 5_000), "thousands of digits"),
    "wide image": ("gt.json", with_image(width=10**400), "image size .* at most 1,000,000,000"),
    "wide VOC": ("a.xml", voc(voc_object(), size=("9" * 400, 5)), "image size"),
    "wide box": ("gt.json", coco([box(bbox=(0, 0, 10**400, 1))]), "annotation 1: the coordinate"),
    "far box": ("gt.json", coco([box(bbox=(0, 1e300, 1, 1))]), "1e\\+300 is out of range"),
    "large class": ("a.txt", "4294967296 0.5 0.5 0.1 0.1", "class id 4294967296 is not between"),
    "late frame": ("gt.txt", "99999999,1,10,10,40,40,1,1,1", "the frame '99999999'"),
    "long video": (
        "cvat.xml",
        "<annotations><meta><task><size>9999999999</size></task></meta></annotations>",
        "the limit is 1,000,000",
    ),
    "wide table": ("gt.csv", "a," * 2_000, "over 1,000 columns"),
    "cut gzip": ("gt.json.gz", gzip.compress(json.dumps(coco([])).encode())[:-9], "damaged"),
}


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit(write, case):
    name, content, message = CASES[case]
    with pytest.raises(FormatError, match=message) as caught:
        read_truth(write(name, content))
    assert len(str(caught.value)) < 400


def test_a_long_id_in_text_is_a_name(write):
    path = write("gt.csv", f"image_id,class,xmin,ymin,xmax,ymax\n{'9' * 5_000},cat,1,2,30,40\n")
    assert read_truth(path).image_ids == ["9" * 5_000]


def test_gzip_unpacks_only_so_far(write):
    member = gzip.compress(b" " * (1 << 22))
    with pytest.raises(FormatError, match="unpacks to over 32 MiB"):
        read_detections(write("dt.json.gz", gzip.compress(b"[") + member * 30))


@pytest.mark.parametrize("in_lists", [False, True])
def test_parquet_unpacks_only_so_far(write, in_lists):
    zeros = pa.array(np.zeros(5_000_000, np.int8))
    column = pa.ListArray.from_arrays([0, len(zeros)], zeros) if in_lists else zeros
    pq.write_table(pa.table({"bbox": column}), write("dt.parquet", ""))
    with pytest.raises(FormatError, match="unpacks to over 32 MiB"):
        read_detections("dt.parquet")


def test_data_in_memory_that_holds_itself():
    results = [box(score=1)]
    results[0]["more"] = results
    with pytest.raises(FormatError, match="the detections in memory"):
        load(None, results)
