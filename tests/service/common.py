import grpc

from boxscore import Detections, GroundTruth
from boxscore.v1 import images_pb2, service_pb2_grpc

BOX, FAR = [0, 0, 10, 10], [50, 50, 10, 10]
HIT, MISS = Detections([BOX], [0.9], [0]), Detections([FAR], [0.9], [0])
TRUTH = GroundTruth([BOX], [0])


def raw_stub(address):
    """As a client in another language has it: default options, and nothing of the SDK."""
    return service_pb2_grpc.BoxscoreServiceStub(grpc.insecure_channel(address))


def request(session, image_id, box=BOX, kind=images_pb2.SubmitRequest, **fields):
    batch = {
        "image_ids": [str(image_id)],
        "detections": {"boxes": box, "scores": [0.9], "labels": [0]},
        "ground_truth": {"boxes": BOX, "labels": [0]},
    }
    return kind(session=session, batch=batch, **fields)


def put(session, *sides, **options):
    with session.stream() as stream:
        stream.add(*sides, **options)


def waiting(session):
    """(scored, waiting for detections, waiting for truth), which a listing and a query agree on."""
    counts = session.metrics().images
    assert counts == session.info().images
    return tuple(counts.to_dict().values())
