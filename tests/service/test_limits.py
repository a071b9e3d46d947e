"""Real use fits the limits, and past them comes a clear refusal."""

import tracemalloc

import grpc
import numpy as np
import pytest

import boxscore
import boxscore_core
from boxscore import Detections, GroundTruth
from boxscore.v1 import images_pb2, metrics_pb2

from .common import BOX, HIT, TRUTH, put, raw_stub, waiting


def grid(count):
    cells = np.arange(count)
    return np.column_stack([cells % 200 * 12, cells // 200 * 12, np.full((count, 2), 10)]).astype(
        float
    )


def test_30_000_boxes_a_side_build_no_matrix(new_session):
    boxes, labels = grid(30_000), np.zeros(30_000, int)
    sides = (
        Detections(boxes, np.random.default_rng(0).random(30_000), labels),
        GroundTruth(boxes, labels),
    )
    session = new_session()
    put(session, 1, *sides)
    assert session.metrics(max_detections=30_000).map == 1
    evaluator = boxscore_core.Evaluator(box_format="xywh")
    tracemalloc.start()
    evaluator.add_batch([1], *sides)
    assert (
        evaluator.metrics().tp,
        evaluator.errors().missed.count,
        evaluator.confusion().counts,
    ) == (30_000, 29_900, [30_000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # one bit for each pair would be 112 MB


@pytest.mark.parametrize("declared", [True, False])
def test_25_000_sparse_classes_fit_a_default_client(address, new_session, declared):
    labels = np.linspace(0, 2**31 - 1, 25_000).astype(int)
    session = new_session(classes={int(n): f"species {n}" for n in labels} if declared else None)
    put(
        session,
        1,
        Detections(grid(25_000), labels / 2**31, labels),
        GroundTruth(grid(25_000), labels),
    )
    answer = raw_stub(address).GetMetrics(metrics_pb2.GetMetricsRequest(session=session.name))
    assert (answer.map, len(answer.per_class), answer.per_class[-1].label) == (1, 25_000, 2**31 - 1)


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (("x" * 1025, HIT), {}, "id is over 1,024"),
        (("x", HIT), {"tags": {"t": "v" * 257}}, "tag 't' is over 256"),
        (("x", HIT), {"timestamp": 1.7e12}, "seconds since 1970"),
        (("x", HIT), {"timings": {"nms": float("nan")}}, "timing 'nms'"),
        (("x", HIT), {"size": (0, 480)}, "size"),
        (
            ("x", Detections(grid(100_001), np.ones(100_001), np.zeros(100_001))),
            {},
            "limit of 100,000",
        ),
    ],
)
def test_an_image_past_a_limit_is_refused_alone(new_session, image, options, message):
    session = new_session()
    with pytest.raises(boxscore.ImagesRefused, match=message), session.stream(delay=10) as stream:
        stream.add("x" * 1024, HIT, TRUTH, tags={"t": "v" * 256})
        stream.add(*image, **options)
    assert waiting(session) == (1, 0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tags": {"t" * 257: "v"}}, "1 to 256 characters"),
        ({"timings": {"": 1}}, "1 to 256 characters"),
        ({"tags": {str(n): "v" for n in range(65)}}, "limit of 64"),
    ],
)
def test_bad_tag_or_stage_names_cost_no_neighbour(new_session, options, message):
    session = new_session()
    with (
        pytest.raises(boxscore.BoxscoreError, match=message) as caught,
        session.stream(delay=10) as stream,
    ):
        stream.add("before", HIT, TRUTH)
        stream.add("bad", HIT, TRUTH, **options)
        stream.add("after", HIT, TRUTH, tags={"camera": "gate"})
    assert (caught.value.image_ids, waiting(session)) == (["bad"], (2, 0, 0))


def test_limits_of_a_session_and_a_query(new_session):
    session = new_session()
    with pytest.raises(boxscore.LimitExceeded, match="classes: 50,001"):
        new_session(classes=list(map(str, range(50_001))))
    with pytest.raises(boxscore.NotStored, match="classes in the session: 50,001"):
        put(session, 1, Detections(grid(50_001), np.ones(50_001), np.arange(50_001)))
    with pytest.raises(boxscore.LimitExceeded, match="iou: thresholds: 101"):
        session.metrics(iou=np.linspace(0.1, 1, 101))
    with pytest.raises(boxscore.LimitExceeded, match="bins"):
        session.calibration(bins=2**32 - 1)
    assert session.info().revision == 0


def test_message_size_and_many_refusals(address, new_session):
    stub, name = raw_stub(address), new_session().name
    with pytest.raises(grpc.RpcError) as caught:
        stub.Submit(images_pb2.SubmitRequest(session=name, request_id="x" * (64 << 20)))
    assert caught.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    count = 20_000
    truth = {"counts": [1] * count, "boxes": BOX * count, "labels": [-1] * count}
    batch = {"image_ids": [f"{n:0>300}" for n in range(count)], "ground_truth": truth}
    refusals = stub.Submit(images_pb2.SubmitRequest(session=name, batch=batch)).ack.refusals
    assert [refusal.position for refusal in refusals] == list(range(count))
    assert "label -1" in refusals[0].message
