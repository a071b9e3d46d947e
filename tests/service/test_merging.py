"""Messages that are decoded together give what they give apart."""

import random
from dataclasses import asdict

import numpy as np
import pytest

from boxscore import InvalidArgument
from boxscore.model.batches import join_batches
from boxscore.model.columns import Layout
from boxscore.transport.batch_codec import decode_batch
from boxscore.transport.batch_merging import _merged, decode_batches
from boxscore.v1 import images_pb2
from boxscore_core import Evaluator

LAYOUT = Layout(Evaluator(box_format="xywh").settings)


def message(rng, faults):
    def values(count):
        count = max(count + rng.choice([-1, 1, -count]), 0) if rng.random() < faults else count
        return [rng.randrange(9) for _ in range(count)]

    found, real = rng.randrange(3), rng.randrange(3)
    fields = {
        "image_ids": list(map(str, values(1))),
        "detections": {
            "boxes": values(4 * found),
            "scores": values(found),
            "labels": values(found),
        },
        "ground_truth": {
            "boxes_f64": values(4 * real),
            "labels": values(real),
            "area": values(real),
            "counts": rng.choice([[], [real]]) if rng.random() > faults else values(1),
        },
        "sizes": values(2),
        "timestamps": values(1),
        "timings": [
            {"stage": "nms" if rng.random() < faults else stage, "milliseconds": values(1)}
            for stage in ("model", "nms")
        ],
        "tags": [{"name": "camera", "values": list(map(str, values(1)))}],
    }
    fields.pop(rng.choice(["detections", "ground_truth", "", ""]), None)
    return images_pb2.Batch(**fields)


def outcome(decode):
    try:
        batch = asdict(decode())
    except InvalidArgument as error:
        return str(error)
    for side in filter(None, (batch["detections"], batch["ground_truth"])):
        side.update({name: None for name, values in side.items() if not np.size(values)})
    return batch


@pytest.mark.parametrize("faults", [0, 0.01, 0.05])
def test_together_as_apart(faults):
    rng, merges = random.Random(1), 0
    for _ in range(400):
        messages = [message(rng, faults) for _ in range(4)]
        apart = outcome(lambda m=messages: join_batches([decode_batch(one, LAYOUT) for one in m]))
        np.testing.assert_equal(outcome(lambda m=messages: decode_batches(m, LAYOUT)), apart)
        merges += _merged(messages, LAYOUT) is not None
    assert merges == 400 if not faults else 0 < merges < 400
