"""A simulated detector that watches a few cameras, one of which goes dark."""

from typing import NamedTuple

import numpy as np

from boxscore import Detections, GroundTruth

CLASSES = ("person", "car", "bicycle", "truck", "dog")
CAMERAS = ("dock", "gate", "lobby", "yard")
FAILING_CAMERA = "yard"
IMAGE_SIZE = (1280, 720)

_CLASS_SHARES = (0.4, 0.27, 0.14, 0.11, 0.08)
_CLASS_SHAPES = np.array([(50, 130), (170, 100), (80, 75), (240, 160), (55, 40)])
_CLASS_DIFFICULTY = np.array([0.04, 0.0, 0.12, 0.06, 0.2])
_MISTAKEN_FOR = np.array([2, 3, 0, 1, 0])
_CAMERA_DIFFICULTY = {"dock": 0.14, "gate": 0.04, "lobby": 0.09, "yard": 0.06}


class Frame(NamedTuple):
    detections: Detections
    truth: GroundTruth
    timings: dict[str, float]


def darkness(camera: str, elapsed_share: float) -> float:
    """From 0 to 1. The failing camera is fine for the first third of a run."""
    return float(np.clip(2 * (elapsed_share - 1 / 3), 0, 1)) if camera == FAILING_CAMERA else 0.0


def _scatter(random: np.random.Generator, count: int) -> GroundTruth:
    labels = random.choice(len(CLASSES), count, p=_CLASS_SHARES)
    sides = _CLASS_SHAPES[labels] * random.uniform(0.35, 1.6, (count, 1))
    corners = random.random((count, 2)) * (IMAGE_SIZE - sides)
    return GroundTruth(np.hstack([corners, sides]), labels)


def simulate(random: np.random.Generator, camera: str, dark: float) -> Frame:
    """One image, in xywh. Harder objects are missed more, fitted worse and scored lower."""
    truth = _scatter(random, 1 + random.poisson(5))
    count = len(truth.labels)
    difficulty = _CAMERA_DIFFICULTY[camera] + _CLASS_DIFFICULTY[truth.labels] + 0.55 * dark
    slips = random.normal(size=(count, 4)) * (0.025 + 0.1 * difficulty)[:, None]
    boxes = truth.boxes + slips * np.tile(truth.boxes[:, 2:], 2)
    mistaken = random.random(count) < 0.2 * difficulty
    labels = np.where(mistaken, _MISTAKEN_FOR[truth.labels], truth.labels)
    scores = random.beta(7 - 5 * difficulty, 1.5 + 2 * mistaken)
    seen = random.random(count) > 0.55 * difficulty

    ghosts = _scatter(random, random.poisson(0.6 + 1.5 * dark))
    detections = Detections(
        np.vstack([boxes[seen], ghosts.boxes]),
        np.append(scores[seen], random.beta(2, 4, len(ghosts.labels))),
        np.append(labels[seen], ghosts.labels),
    )
    timings = {
        "preprocess": random.lognormal(0.2, 0.15),
        "inference": random.lognormal(2.05, 0.12),
        "nms": random.lognormal(-1.2, 0.2) + 0.08 * len(detections.labels),
    }
    return Frame(detections, truth, timings)
