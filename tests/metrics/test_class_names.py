"""Labels that are names: declared, or learnt as they arrive."""

import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace

import grpc
import numpy as np
import pytest

import boxscore
import boxscore_server
from boxscore import Detections, GroundTruth
from boxscore.v1 import images_pb2, service_pb2_grpc
from boxscore_core import Evaluator
from boxscore_core.store.classes import learnt_label

from ..scenes import add, evaluate, figures, random_images, send
from .test_invariants import ASKED

NAMES = ["ant", "bee", "cat", "猫"]
NUMBERED = random_images(3, count=24, classes=len(NAMES))
BOX = [0, 0, 10, 10]
COLLIDING = "class 39154", "class 77386"


def by_name(side):
    return replace(side, labels=np.array(NAMES)[side.labels])


NAMED = [replace(i, detections=by_name(i.detections), truth=by_name(i.truth)) for i in NUMBERED]


def without_labels(plain):
    if isinstance(plain, dict):
        labels = ("label", "labels", "object_label")
        return {key: without_labels(value) for key, value in plain.items() if key not in labels}
    return list(map(without_labels, plain)) if isinstance(plain, list) else plain


def answers(target):
    asked = [
        ("metrics", {"merge_classes": {"pet": ["猫", "ant"]}, "score_threshold": {"bee": 0.5}})
    ]
    asked += [(query, {}) for query in dict(ASKED) if query not in ("group_by", "image", "trend")]
    asked[asked.index(("find_images", {}))] = "find_images", {"text": "1"}
    asked.remove(("curves", {}))  # whose points are float32 on the wire
    return [figures(getattr(target, query)(**options)) for query, options in asked]


@pytest.fixture(scope="module")
def learnt():
    return answers(evaluate(NAMED))


def test_names_stand_for_declared_labels(new_session, learnt):
    expected = answers(evaluate(NUMBERED, classes=NAMES))
    assert answers(evaluate(NAMED, classes=NAMES)) == expected
    assert without_labels(learnt) == without_labels(expected)

    session = new_session(classes=NAMES)
    with session.stream(delay=10) as stream:  # one request, with rows of both kinds
        for n, pair in enumerate(zip(NAMED, NUMBERED, strict=True)):
            add(stream, [pair[n % 2]])
    assert answers(session) == expected


def test_no_order_of_arrival_changes_an_answer(new_session, learnt):
    evaluator, session = Evaluator(box_format="xywh"), new_session()
    for image in NAMED[::-1]:
        add(evaluator, [image])
        evaluator.metrics()
    send(send(session, NAMED[5:], truth=False), NAMED)
    assert answers(evaluator) == answers(session) == learnt
    assert list(session.metrics().per_class) == NAMES


def test_copies_keep_the_names(new_session, learnt):
    first, second = evaluate(NAMED[:1]), evaluate(NAMED[:0:-1])
    first.merge(pickle.loads(pickle.dumps(second)))
    session = new_session()
    with session.stream() as stream:
        for batch in first.export():
            sides = batch.detections, batch.ground_truth
            others = {"tags": batch.tags, "timings": batch.timings, "timestamps": batch.timestamps}
            stream.add_batch(batch.image_ids, *sides, **others)
    export = session.export()
    copy = Evaluator.from_export(export.info, export)
    heir = send(new_session(truth_from=session), NAMED[::-1], truth=False)
    assert answers(first) == answers(copy) == answers(heir) == learnt

    comparison = send(new_session(), NAMED[::-1]).compare(heir, resamples=20)
    assert list(comparison.per_class) == NAMES
    assert {row.ap.difference for row in comparison.per_class.values()} == {0}


def test_the_command_line_exports_them(new_session, address, tmp_path):
    session = send(new_session(), NAMED)
    command = [sys.executable, "-m", "boxscore_cli", "export", session.name, tmp_path]
    subprocess.check_call(command, env=os.environ | {"BOXSCORE_ADDRESS": address})
    (truth,) = (
        one for path in tmp_path.iterdir() if "images" in (one := json.loads(path.read_text()))
    )
    names = {category["id"]: category["name"] for category in truth["categories"]}
    assert names == dict(enumerate(NAMES))
    exported = sorted(names[annotation["category_id"]] for annotation in truth["annotations"])
    assert exported == sorted(name for image in NAMED for name in image.truth.labels)


def test_a_restart_keeps_them(tmp_path, learnt):
    for images in (NAMED[12:], NAMED[:12], []):
        with boxscore_server.embedded(tmp_path) as address, boxscore.connect(address) as client:
            found = answers(send(client.session("s", box_format="xywh"), images))
    assert found == learnt


def test_labels_of_learnt_names_never_change():
    assert [learnt_label(name) for name in ("cat", "猫")] == [991071082, 1190431910]


def test_a_threshold_may_name_a_class_that_is_yet_to_come(new_session):
    session = new_session(score_threshold={"cat": 0.95})
    with session.stream() as stream:
        stream.add(1, Detections([BOX] * 2, [0.9] * 2, ["cat", "dog"]), GroundTruth([BOX], ["dog"]))
    assert (session.metrics().tp, session.metrics().fp) == (1, 0)


@pytest.mark.parametrize(
    ("classes", "first", "second", "cause"),
    [
        (["cat"], "cat", "cot", "label 'cot', which is not one of the 1 declared classes"),
        (["cat", "N/A", "N/A"], "N/A (2)", "N/A", "not one of the 3 declared"),
        (None, 0, "cat", "the session's labels are numbers: declare"),
        (None, "cat", 0, "label 0, but the session's labels are names: declare"),
        (None, "cat", "x" * 257, "over 256 characters"),
        (None, "cat", "", "ground_truth box 0 has label -1"),
        (None, *COLLIDING, f"the same number as '{COLLIDING[0]}'"),
    ],
)
def test_an_unfit_label_refuses_its_image_alone(new_session, classes, first, second, cause):
    session, evaluator = new_session(classes=classes), Evaluator(box_format="xywh", classes=classes)
    with session.stream() as stream:
        for sink, target in ((stream, session), (evaluator, evaluator)):
            sink.add(1, Detections([], [], []), GroundTruth([BOX], [first]))
            sink.flush()
            sides = [GroundTruth([BOX], [label]) for label in (second, first)]
            with pytest.raises(boxscore.ImagesRefused, match=cause):
                sink.add_batch([2, 3], Detections([], [], []), sides)
                sink.flush()
            assert target.metrics().images.scored == 2
            assert [row.objects for row in target.metrics().per_class.values() if row.objects] == [
                2
            ]


def test_lists_of_numbers_need_declared_classes_beside_names():
    truth = GroundTruth([BOX], ["cat"], verified=[1])
    Evaluator(box_format="xywh", classes=["cat", "dog"]).add(1, ground_truth=truth)
    with pytest.raises(boxscore.ImagesRefused, match="verified lists numbers, but"):
        Evaluator(box_format="xywh").add(1, ground_truth=truth)


def test_a_side_has_names_or_numbers():
    with pytest.raises(boxscore.InvalidArgument, match="not of both"):
        Evaluator(box_format="xywh").add(1, ground_truth=GroundTruth([BOX, BOX], ["cat", 1]))


def test_names_on_the_wire(new_session, address):
    session = new_session()
    batch = images_pb2.Batch(
        image_ids=["1"],
        detections={"boxes": BOX, "scores": [0.9], "label_names": ["cat"]},
        ground_truth={"boxes": BOX * 2, "label_names": ["dog", "cat"]},
    )
    with grpc.insecure_channel(address) as channel:
        request = images_pb2.SubmitRequest(session=session.name, batch=batch)
        assert service_pb2_grpc.BoxscoreServiceStub(channel).Submit(request).ack.stored == 1
    assert {name: row.ap for name, row in session.metrics().per_class.items()} == {
        "cat": 1,
        "dog": 0,
    }


def test_lists_of_classes_take_declared_names():
    def score(**lists):
        evaluator = Evaluator(box_format="xywh", classes={3: "cat", 7: "dog"}, protocol="lvis")
        evaluator.add(1, Detections([BOX], [0.5], ["cat"]), GroundTruth([BOX], ["cat"]))
        evaluator.add(2, Detections([BOX], [0.9], ["cat"]), GroundTruth([], [], **lists))
        return evaluator.metrics().map

    assert score(verified=["dog"]) == 1
    assert score(verified=["dog", "cat"]) == score(verified=[3]) == 0.5
    assert score(verified=[3], not_exhaustive=["cat"]) == 1
    with pytest.raises(boxscore.InvalidArgument, match="verified: 'cow' is not among the declared"):
        score(verified=["cow"])
