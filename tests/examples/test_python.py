"""The Python examples, run as their users would, against the in-process evaluator."""

import os
import subprocess
import sys
import uuid

import pytest

from boxscore_core import Detections, Evaluator, GroundTruth
from examples.python.toy_data import annotate, detect

from ..support import ROOT


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def run_example(address, name):
    def run(script):
        command = [sys.executable, ROOT / "examples" / "python" / script, "--session", name]
        environment = os.environ | {"BOXSCORE_ADDRESS": address}
        return subprocess.check_output(command, env=environment, text=True)

    return run


def map_of(image_ids):
    evaluator = Evaluator(box_format="xyxy")
    for image_id in image_ids:
        target = annotate(image_id)
        truth = GroundTruth(target["boxes"], target["labels"], crowd=target["iscrowd"])
        evaluator.add_batch([image_id], Detections(**detect(image_id)), truth)
    return evaluator.metrics().map


def test_frames_are_scored_once_the_labeller_has_run(run_example, client, name):
    assert "200 frames served, 0 not reported" in run_example("inference_service.py")
    session = client.session(name)
    assert session.metrics().images.waiting_for_truth == 200
    assert session.latency()["inference"].p95 > 0

    printed = run_example("labeller.py")
    metrics = session.metrics()
    assert (metrics.images.scored, metrics.images.waiting_for_truth) == (50, 150)
    assert metrics.map == map_of(range(0, 200, 4))
    assert str(metrics) in printed


def test_padded_ranks_count_each_image_once(run_example, client, name):
    printed = run_example("validation_loop.py")
    session = client.session(name)
    metrics = session.metrics()
    assert session.info().finished
    assert metrics.images.scored == 101
    assert metrics.map == map_of(range(101))
    assert str(metrics) in printed
