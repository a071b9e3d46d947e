"""10,000 seeded malformed requests, through the raw stubs."""

import math
import random
from collections import Counter

import grpc
import pytest

import boxscore
from benchmarks.processes import ServerProcess
from boxscore.transport.schema import SERVICE, message_class
from boxscore.v1 import images_pb2

from ..scenes import random_images, send
from .common import BOX

CLEAR = {
    "OK",
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "FAILED_PRECONDITION",
    "RESOURCE_EXHAUSTED",
}
TARGETS = ["plain", "named", "labels", "sealed"]
WRITES = ("Submit", "SubmitStream")
FLOATS = [
    0,
    -0.0,
    -1,
    0.5,
    1,
    1.5,
    1e-320,
    1e-9,
    1e15,
    1e38,
    1e308,
    -1e308,
    math.nan,
    math.inf,
    -math.inf,
]
INTEGERS = [0, 1, 2, 3, 5, 7, 99, 1001, 2**31 - 1]
TEXTS = [
    "",
    " ",
    "0",
    "007",
    "camera",
    "voc07",
    "yolo",
    "total",
    "misses",
    "\0",
    "%s'--",
    "²",
    "猫" * 3000,
    "9" * 5000,
    *TARGETS,
]


def odd_value(rng, field):
    if field.type == field.TYPE_STRING:
        return rng.choice(TEXTS)
    if field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE):
        return rng.choice(FLOATS)
    if field.type == field.TYPE_BYTES:
        return rng.choice(TEXTS).encode()
    if field.type == field.TYPE_BOOL:
        return rng.random() < 0.5
    unsigned = field.type in (field.TYPE_UINT32, field.TYPE_UINT64)
    return rng.choice([*INTEGERS, *([2**32 - 1] if unsigned else [-1, -2, -(2**31)])])


def damage(rng, message):
    field = rng.choice(
        list(message.DESCRIPTOR.fields)
        + [f for f in message.DESCRIPTOR.fields if f.message_type] * 3
    )
    value = getattr(message, field.name)
    if rng.random() < 0.1:
        message.ClearField(field.name)
    elif field.message_type and field.message_type.GetOptions().map_entry:
        key = odd_value(rng, field.message_type.fields_by_name["key"])
        if (item := field.message_type.fields_by_name["value"]).message_type:
            damage(rng, value[key])
        else:
            value[key] = odd_value(rng, item)
    elif field.message_type and hasattr(value, "add"):
        damage(rng, rng.choice(value) if value and rng.random() < 0.7 else value.add())
    elif field.message_type:
        damage(rng, value)
    elif not hasattr(value, "append"):
        setattr(message, field.name, odd_value(rng, field))
    elif value and rng.random() < 0.7:
        place = rng.randrange(len(value))
        value[place : place + 1] = [odd_value(rng, field)] * (rng.random() < 0.8)
    else:
        value.extend(odd_value(rng, field) for _ in range(rng.choice([1, 2, 4])))


def malformed(rng, method, number):
    message = message_class(method, "input")()
    for name, value in (
        ("session", rng.choice(TARGETS)),
        ("second_session", rng.choice(TARGETS)),
        ("resamples", 2),
        ("tag", "camera"),
        ("image_id", "0"),
    ):
        if hasattr(message, name):
            setattr(message, name, value)
    if method == "OpenSession":
        message.session, message.settings.box_format = f"new {number % 50}", 1
    if method in WRITES:
        side = {
            "counts": [1, 1],
            "boxes": [] if message.session == "labels" else BOX * 2,
            "labels": [0, 1],
        }
        ids = [str(rng.randrange(400)) for _ in range(2)]
        tags, timings = (
            [{"name": "camera", "values": ["a", "b"]}],
            [{"stage": "nms", "milliseconds": [1, 2]}],
        )
        batch = images_pb2.Batch(
            image_ids=ids,
            detections={**side, "scores": [0.5, 1]},
            ground_truth=side,
            tags=tags,
            timings=timings,
            sizes=[9] * 4,
            timestamps=[1, 2],
        )
        message.batch.CopyFrom(batch)
    for _ in range(rng.randint(1, 3)):
        damage(rng, message)
    if getattr(message, "resamples", 0) in (99, 1001):
        message.resamples = 3  # sound, and only slow
    raw = bytearray(message.SerializeToString())
    if raw and rng.random() < 0.1:
        place = rng.randrange(len(raw))
        raw[place : rng.choice([place + 1, len(raw)])] = rng.randbytes(1)
    return bytes(raw)


@pytest.mark.timeout(600)
@pytest.mark.long
def test_each_gets_a_clear_status_and_a_refused_one_changes_nothing(tmp_path):
    rng, codes = random.Random(0), Counter()
    methods = [
        m.name for m in SERVICE.methods if m.name not in ("FinishSession", "DeleteSession")
    ] + [*WRITES] * 8
    with (
        ServerProcess("--data-dir", tmp_path) as server,
        boxscore.connect(server.address) as client,
    ):
        send(
            client.session("plain", box_format="xywh", on_duplicate="replace"), random_images(0, 5)
        )
        send(client.session("named", box_format="xyxy", classes=["a", "b"], normalized=True), [])
        client.session("labels", task="classification")
        send(client.session("sealed", box_format="xywh"), random_images(1, 5)).finish()
        revisions = {name: client.session(name).info().revision for name in TARGETS}
        channel = grpc.insecure_channel(server.address)
        for number in range(10_000):
            method = (
                rng.choice(methods)
                if number < 9_900
                else rng.choice(["FinishSession", "DeleteSession"])
            )
            if number == 9_900:
                # Only acknowledged changes moved a session, and what is stored loads again.
                assert {
                    name: client.session(name).info().revision for name in revisions
                } == revisions
                before = [client.session(name).presence() for name in TARGETS]
                server.kill()
                server.start()
                assert [client.session(name).presence() for name in TARGETS] == before
            raw, path = malformed(rng, method, number), f"/{SERVICE.full_name}/{method}"
            try:
                if SERVICE.methods_by_name[method].server_streaming:
                    call = channel.stream_stream(path)(iter([raw]), timeout=30)
                    response = next(call, None)
                    call.cancel()
                else:
                    response = channel.unary_unary(path)(raw, timeout=30, wait_for_ready=True)
            except grpc.RpcError as error:
                assert error.code().name in CLEAR and error.details(), (
                    method,
                    raw[:300],
                    server.log[-3000:],
                )
                codes[error.code().name] += 1
            else:
                codes["OK"] += 1
                if (
                    method in WRITES
                    and (ack := images_pb2.SubmitResponse.FromString(response).ack).stored
                ):
                    name = images_pb2.SubmitRequest.FromString(raw).session
                    revisions[name] = max(revisions.get(name, 0), ack.revision)
        assert codes.keys() == CLEAR
        assert codes["INVALID_ARGUMENT"] > 3_000
        assert server.process.poll() is None
        assert "Warning" not in server.log and "Traceback" not in server.log
