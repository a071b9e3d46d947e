"""A seeded stand-in for a data set and a model, so that the examples need no download."""

import numpy as np

CLASSES = ["car", "person", "bicycle"]


def annotate(image_id: int) -> dict[str, np.ndarray]:
    """An image's target, with torchvision's keys. Boxes are xyxy."""
    rng = np.random.default_rng([image_id, 0])
    count = rng.integers(1, 6)
    corners = rng.uniform(0, 400, (count, 2))
    return {
        "boxes": np.hstack([corners, corners + rng.uniform(20, 200, (count, 2))]),
        "labels": rng.integers(0, len(CLASSES), count),
        "iscrowd": rng.random(count) < 0.05,
    }


def detect(image_id: int) -> dict[str, np.ndarray]:
    """A model's output, with torchvision's keys: most objects, a little off."""
    rng, target = np.random.default_rng([image_id, 1]), annotate(image_id)
    found = rng.random(len(target["labels"])) < 0.85
    return {
        "boxes": target["boxes"][found] + rng.uniform(-8, 8, (found.sum(), 4)),
        "scores": rng.uniform(0.3, 1, found.sum()),
        "labels": target["labels"][found],
    }
