"""Two replicas on one PostgreSQL, each called directly, behave as one server."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest

import boxscore
from benchmarks.processes import wait_until
from boxscore.v1 import images_pb2, service_pb2_grpc

from .cluster import is_serving
from .images import add_image, exported_ids, figures, send


@pytest.fixture
def clients(cluster):
    """With no retries, which could hide a replica's error."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(boxscore.connect(replica.address, retry_for=0))
            for replica in cluster.replicas
        ]


@pytest.fixture
def open_on_both(clients, name):
    return lambda **settings: [c.session(name, box_format="xyxy", **settings) for c in clients]


@pytest.fixture
def submit(cluster, name):
    """Send image 0 with one object of a label, through the stubs of one replica."""

    def call(replica, request_id, label):
        truth = {"boxes": [0, 0, 9, 9], "labels": [label]}
        batch = images_pb2.Batch(image_ids=["0"], ground_truth=truth)
        request = images_pb2.SubmitRequest(session=name, request_id=request_id, batch=batch)
        with grpc.insecure_channel(cluster.replicas[replica].address) as channel:
            return service_pb2_grpc.BoxscoreServiceStub(channel).Submit(request).ack

    return call


def test_a_read_sees_what_the_other_acknowledged(open_on_both):
    sessions = open_on_both()
    for image_id in range(10):
        writer, reader = sessions[image_id % 2], sessions[1 - image_id % 2]
        send(writer, [image_id])
        seen = reader.metrics()
        assert seen.images.scored == image_id + 1
        assert seen == writer.metrics()


def test_settings_are_checked_against_the_others(clients, name):
    clients[0].session(name, box_format="xyxy")
    with pytest.raises(boxscore.AlreadyExists):
        clients[1].session(name, box_format="xywh")


def test_duplicates_are_checked_against_the_others_images(open_on_both):
    first, second = open_on_both()
    second.metrics()  # so that its copy is stale
    send(first, [0])
    send(second, [0])
    with pytest.raises(boxscore.ImagesRefused, match="already stored"):
        send(second, [0], like=1)
    assert first.info().revision == 1


def test_a_resend_to_the_other_never_undoes_a_replacement(open_on_both, submit):
    sessions = open_on_both(on_duplicate="replace")
    acknowledged = submit(0, "original", label=1)
    submit(0, "correction", label=2)
    assert submit(1, "original", label=1) == acknowledged
    for session in sessions:
        assert [found.label for found in session.image(0).objects] == [2]


def test_a_session_finished_on_one_is_sealed_on_the_other(open_on_both, submit):
    first, second = open_on_both()
    acknowledged = submit(1, "truth", label=1)
    assert second.metrics().fn == 0
    first.finish()
    assert second.metrics().fn == 1
    assert submit(1, "truth", label=1) == acknowledged
    with pytest.raises(grpc.RpcError, match="FAILED_PRECONDITION"):
        submit(1, "too late", label=1)


def test_a_session_deleted_on_one_is_gone_from_the_other(open_on_both, clients, name):
    first, second = open_on_both()
    send(second, range(3))
    first.delete()
    with pytest.raises(boxscore.NotFound):
        second.metrics()
    assert name not in [session.name for session in clients[1].sessions()]


def test_a_session_made_again_shares_nothing_with_the_old_one(open_on_both, clients, name):
    first, stale = open_on_both()
    send(stale, range(3))
    first.delete()
    send(clients[0].session(name, box_format="xyxy"), [7])
    assert exported_ids(clients[1].session(name)) == [7]
    with pytest.raises(boxscore.BoxscoreError, match="was deleted"):
        send(stale, [8])


def test_a_watch_follows_the_others_writes_until_it_finishes(open_on_both):
    first, second = open_on_both()
    answers = second.watch(interval=0.01)
    assert next(answers).images.scored == 0
    send(first, [0])
    assert next(answers) == first.metrics()
    first.finish()
    assert list(answers) == [first.metrics()]


def test_a_watch_ends_when_the_other_deletes(open_on_both):
    first, second = open_on_both()
    answers = second.watch(interval=0.01)
    next(answers)
    first.delete()
    with pytest.raises(boxscore.NotFound):
        next(answers)


def test_writers_racing_on_both_store_each_image_once(clients, name, new_session):
    def write(writer):
        session = clients[writer % 2].session(name, box_format="xyxy")
        with session.stream() as stream:
            for image_id in range(writer // 2, 120, 2):  # as does a writer on the other replica
                add_image(stream, image_id)
                stream.flush()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    alone = new_session(box_format="xyxy")
    send(alone, range(120))
    for client in clients:
        session = client.session(name)
        assert session.info().revision == session.info().images.scored == 120
        assert figures(session.metrics()) == figures(alone.metrics())


def test_losing_the_database_is_unavailable_and_unhealthy_until_it_is_back(
    cluster, open_on_both, submit
):
    sessions = open_on_both()
    send(sessions[0], [1])
    before = sessions[1].metrics()
    cluster.postgres.stop()
    try:
        for number, session in enumerate(sessions):
            with pytest.raises(boxscore.Unavailable, match="storage"):
                session.metrics()
            with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
                submit(number, "during", label=1)
        wait_until(lambda: not any(is_serving(replica.address) for replica in cluster.replicas))
    finally:
        cluster.postgres.start()
        cluster.wait_until_serving()
    assert [session.metrics() for session in sessions] == [before, before]
    assert submit(0, "during", label=1).stored == 1
