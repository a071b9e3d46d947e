"""NUMBA_BOUNDSCHECK=1 python -m tests.shapes.fuzz ROUNDS, with a NUMBA_CACHE_DIR of its own.

It drives the geometry alone, so that only the kernels of shapes are compiled again.
"""

import sys
from types import SimpleNamespace

import numba
import numpy as np
from pycocotools import mask as coco_mask

from boxscore import GroundTruth, Masks
from boxscore.model.ragged import Ragged
from boxscore_core.geometry.masks import Boundaries
from boxscore_core.geometry.oriented import Oriented
from boxscore_core.geometry.run_lengths import Texts, examine_masks
from boxscore_core.geometry.shape import Examined
from boxscore_core.store.side import ArrivingSide

ROWS = 40
ODD_NUMBERS = [np.nan, np.inf, -np.inf, 1e8, -1e8, 1e300, 2.0**31, -0.1, 0.5]


def numbers(rng, count):
    values = rng.uniform(-20, 60, count).round(rng.integers(0, 3))
    return np.where(
        rng.random(count) < rng.choice([0, 0.1]), rng.choice(ODD_NUMBERS, count), values
    )


def mask_parts(rng, height, width):
    pixels = np.asfortranarray(rng.random((height, width)) < rng.choice([0.3, 0.99]), np.uint8)
    text = bytearray(coco_mask.encode(pixels)["counts"])
    for at in rng.integers(0, len(text), rng.choice([0, 0, 1, 5])):
        text[at] = rng.integers(0, 256) if rng.random() < 0.3 else rng.integers(48, 112)
    cuts = np.sort(rng.integers(0, height * width + 1, rng.integers(0, 30)))
    rings = 2 * rng.integers(0, 9, rng.integers(1, 4))
    wild = rng.choice([-(2**31), -1, 0, 1, 6, 2**31 - 1], 4)
    forms = [
        {"compressed": bytes(text[: rng.choice([None, rng.integers(len(text))])])},
        {"compressed": rng.integers(80, 112, rng.integers(1, 30), np.uint8).tobytes()},
        {"runs": np.diff(cuts, prepend=0, append=height * width)},
        {"runs": wild},
        {"polygons": numbers(rng, rings.sum()), "rings": rings},
        {"polygons": numbers(rng, rng.integers(1, 20)), "rings": wild[: rng.integers(0, 3)]},
    ]
    return forms[rng.integers(6)] | (forms[rng.integers(6)] if rng.random() < 0.05 else {})


def measure(geometry, truth, size, rng):
    """Examine some shapes, and compare the sound ones with each other."""
    side = ArrivingSide.of("ground_truth", truth, np.array([size], float))
    found = geometry._examine(side, np.empty((0, 2)))
    side.columns |= {"bounds": found.bounds, "own_areas": found.areas}
    sound = np.flatnonzero(found.faults == 0).astype(np.int32)
    if len(sound):
        store, ious = SimpleNamespace(detections=side, truth=side), np.empty(len(sound))
        geometry._measure(store, sound, rng.permutation(sound), 0.0, ious)
        assert ((ious >= 0) & (ious <= 1)).all(), ious
    return len(sound)


def main(rounds):
    assert numba.config.BOUNDSCHECK
    try:
        beyond = Texts(np.zeros(1, np.uint8), np.array([5, 9]))
        sizes, positions = np.ones((1, 2), np.int32), np.empty(4, np.int64)
        examine_masks(beyond, sizes, positions, Examined.allocate(1), 0, 1)
    except IndexError:
        pass
    else:
        raise AssertionError("the checks are not on")
    sound, labels = np.zeros(2), np.zeros(ROWS, np.int32)
    for seed in range(rounds):
        rng = np.random.default_rng(seed)
        width, height = size = rng.integers(1, 40, 2).tolist()
        rows = [mask_parts(rng, height, width) for _ in range(ROWS)]
        parts = {
            name: Ragged.of_rows([row.get(name, b"") for row in rows], dtype)
            for name, dtype in Masks.PARTS.items()
        }
        masks = Masks(np.zeros((ROWS, 2), np.int32), **parts)
        truth = GroundTruth(None, labels, masks=masks, counts=[ROWS])
        sound[0] += measure(Boundaries(None, False, rng.choice([0.02, 0.1, 1])), truth, size, rng)
        truth = GroundTruth(numbers(rng, 8 * ROWS).reshape(-1, 8), labels, counts=[ROWS])
        sound[1] += measure(Oriented("corners", False), truth, size, rng)
    shares = sound / (rounds * ROWS)
    assert ((shares > 0.2) & (shares < 0.8)).all(), shares


if __name__ == "__main__":
    main(int(sys.argv[1]))
