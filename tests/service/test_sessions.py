"""Sessions, sides that arrive apart, and duplicates."""

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import boxscore
import boxscore_server
from boxscore import Detections, GroundTruth
from boxscore.v1 import images_pb2, sessions_pb2

from ..scenes import figures, random_images, send
from .common import FAR, HIT, MISS, TRUTH, put, raw_stub, request, waiting


def test_create_and_join(client):
    name = "a name <b>with</b> 猫/%s?"
    with pytest.raises(boxscore.NotFound, match="box_format"):
        client.session(name)
    with pytest.raises(boxscore.InvalidArgument, match=r"box_format .*no default"):
        client.session(name, classes=["cat"])
    created = client.session(name, box_format="xyxy", classes={7: "cat"}, on_duplicate="replace")
    assert (
        client.session(name).settings
        == client.session(name, box_format="xyxy").settings
        == created.settings
    )
    assert created.settings.to_dict()["classes"] == {"7": "cat"}
    with pytest.raises(boxscore.AlreadyExists, match="box_format 'xyxy', not 'xywh'"):
        client.session(name, box_format="xywh")
    with pytest.raises(boxscore.AlreadyExists, match="label 7 is 'cat', not 'dog'"):
        client.session(name, classes={7: "dog"})
    with pytest.raises(boxscore.AlreadyExists, match="normalized"):
        client.session(name, normalized=True)


@pytest.mark.parametrize(
    "settings",
    [
        {"box_format": "ltrb"},
        {"classes": ["a", "a"]},
        {"classes": "cat"},
        {"classes": {-1: "a"}},
        {"protocol": "x"},
    ],
)
def test_bad_settings_name_the_field(new_session, settings):
    with pytest.raises(boxscore.InvalidArgument, match=f"^{next(iter(settings))}"):
        new_session(**settings)


def test_listing_pages_and_delete():
    with boxscore_server.embedded() as address, boxscore.connect(address) as client:
        sessions = [client.session(name, box_format="xywh") for name in "cab"]
        stub = raw_stub(address)
        first = stub.ListSessions(sessions_pb2.ListSessionsRequest(page_size=2))
        last = stub.ListSessions(sessions_pb2.ListSessionsRequest(page_token=first.next_page_token))
        assert [[s.name for s in page.sessions] for page in (first, last)] == [["a", "b"], ["c"]]
        assert last.next_page_token == ""
        sessions[0].delete()
        assert [info.name for info in client.sessions()] == ["a", "b"]


def test_a_handle_never_changes_a_successor_of_its_session(client, new_session):
    old = new_session()
    old.delete()
    new = client.session(old.name, box_format="xyxy")
    with pytest.raises(boxscore.NotStored, match="was deleted"):
        put(old, 1, HIT, TRUTH)
    for call in (old.finish, old.delete):
        with pytest.raises(boxscore.NotFound, match="was deleted"):
            call()
    assert waiting(new) == (0, 0, 0)


def test_truth_from_is_not_silently_ignored_on_joining(client, new_session):
    source, empty = new_session(), new_session()
    put(source, 1, None, TRUTH)
    with pytest.raises(boxscore.AlreadyExists, match="truth_from"):
        client.session(empty.name, truth_from=source)
    copy = new_session(truth_from=source)
    assert waiting(client.session(copy.name, truth_from=source)) == (0, 1, 0)


def test_sides_apart_and_finish(new_session):
    session = new_session()
    put(session, "a", HIT)
    put(session, "b", ground_truth=TRUTH)
    put(session, 3, ground_truth=TRUTH)
    put(session, "d", HIT)
    assert waiting(session) == (0, 2, 2)
    put(session, "a", ground_truth=TRUTH)
    put(session, "3", HIT)
    assert (waiting(session), session.metrics().recall) == ((2, 1, 1), 1)
    assert session.finish().revision == session.finish().revision == session.metrics().revision
    assert (waiting(session), session.metrics().fn) == ((3, 0, 1), 1)
    with pytest.raises(boxscore.NotStored, match="finished"):
        put(session, "b", HIT)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(("policy", "tp"), [("refuse", 1), ("keep_first", 1), ("replace", 0)])
def test_a_changed_side(new_session, policy, tp, together):
    session, errors = new_session(on_duplicate=policy), []
    with session.stream(on_error=errors.append, delay=10) as stream:
        stream.add("a", HIT, TRUTH)
        together or stream.flush()
        stream.add("a", MISS, TRUTH)
    assert (session.metrics().tp, waiting(session)) == (tp, (1, 0, 0))
    assert [r.reason for error in errors for r in error.refusals] == ["changed"] * (
        policy == "refuse"
    )


def test_what_counts_as_unchanged(new_session):
    session, narrow = (
        new_session(),
        Detections(np.float32([[0.1, -0.0, 10, 10]]), np.float32([0.7]), [0]),
    )
    put(session, "a", narrow, TRUTH, tags={"camera": "gate"}, timings={"nms": 1})
    wide = Detections(narrow.boxes.astype(float) + 0.0, narrow.scores.astype(float), [0.0])
    put(session, "a", wide, timings={"nms": 2})
    put(session, "a", None, GroundTruth(TRUTH.boxes, [0], crowd=[False]), tags={"camera": "gate"})
    assert session.info().revision == 1
    with pytest.raises(boxscore.ImagesRefused, match="different tags"):
        put(session, "a", narrow, tags={"camera": "dock"})


def test_corrected_labels_keep_their_image_in_its_slice(new_session):
    session = new_session(on_duplicate="replace")
    put(session, "a", HIT, TRUTH, tags={"camera": "gate"})
    put(session, "a", MISS, GroundTruth([FAR], [0]))
    assert session.metrics(where={"camera": "gate"}).tp == 1


def test_a_late_resend_never_undoes_a_replacement(address, new_session):
    session, stub = new_session(on_duplicate="replace"), raw_stub(address)
    stored, unchanged = (request(session.name, "a", request_id=name) for name in ("one", "two"))
    acks = [stub.Submit(stored).ack, stub.Submit(unchanged).ack]
    assert [(ack.stored, ack.unchanged, ack.revision) for ack in acks] == [(1, 0, 1), (0, 1, 1)]
    stub.Submit(request(session.name, "a", FAR, request_id="three"))
    assert [stub.Submit(stored).ack, stub.Submit(unchanged).ack] == acks
    assert session.metrics().tp == 0
    with pytest.raises(grpc.RpcError, match="request_id 'one' was already used"):
        stub.Submit(request(session.name, "b", request_id="one"))


def test_a_stream_is_acknowledged_in_order_and_stops_at_a_malformed_batch(address, new_session):
    session, kind = new_session(on_duplicate="replace"), images_pb2.SubmitStreamRequest
    requests = [
        request(session.name, n % 40, [n, 0, 10, 10], kind, request_id=str(n)) for n in range(100)
    ]
    requests[70].batch.detections.scores.append(0.5)
    acks = []
    with pytest.raises(grpc.RpcError) as caught:
        acks.extend(response.ack for response in raw_stub(address).SubmitStream(iter(requests)))
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert "detections.scores" in caught.value.details()
    assert [(ack.request_id, ack.revision) for ack in acks] == [(str(n), n + 1) for n in range(70)]
    assert (session.info().revision, session.image(29).detections[0].xyxy[0]) == (70, 69)


def test_batches_that_share_a_commit_cannot_make_up_for_each_other(address, new_session):
    session, kind = new_session(), images_pb2.SubmitStreamRequest
    requests = [request(session.name, n, kind=kind) for n in range(60)]
    requests[50].batch.detections.scores.append(0.5)
    del requests[51].batch.detections.scores[:]
    requests[20].batch.ground_truth.labels[0] = -3
    acks = []
    with pytest.raises(grpc.RpcError, match=r"detections\.scores must have 1 values"):
        acks.extend(response.ack for response in raw_stub(address).SubmitStream(iter(requests)))
    assert [(ack.stored, len(ack.refusals)) for ack in acks] == [
        (n != 20, n == 20) for n in range(50)
    ]
    assert (acks[20].refusals[0].position, waiting(session)) == (0, (49, 0, 0))


def test_export_gives_back_what_is_stored(new_session):
    images = random_images(1, ties=False, difficult=True)
    session, copy = send(send(new_session(), images[:20]), images[20:], truth=False), new_session()
    with copy.stream() as stream:
        for b in session.export():
            stream.add_batch(
                b.image_ids,
                b.detections,
                b.ground_truth,
                tags=b.tags,
                timings=b.timings,
                timestamps=b.timestamps,
            )
    for query in ("metrics", "latency", "trend", "tags"):
        assert figures(getattr(copy, query)()) == figures(getattr(session, query)())


def test_health_and_reflection(address):
    assert address.startswith("127.0.0.1:")
    with grpc.insecure_channel(address) as channel:
        status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status
        assert status == health_pb2.HealthCheckResponse.SERVING
        reflection = ProtoReflectionDescriptorDatabase(channel)
        assert "boxscore.v1.BoxscoreService" in reflection.get_services()
        assert (
            reflection.FindFileContainingSymbol("boxscore.v1.Batch").name
            == "boxscore/v1/images.proto"
        )
