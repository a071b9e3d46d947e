import numpy as np
import pytest
from pycocotools import mask as coco_mask
from scipy.ndimage import binary_erosion

from boxscore import Detections, GroundTruth, ImagesRefused, InvalidArgument
from boxscore_core import Evaluator

from .scenes import encoded, similarity

MASK = {"geometry": "mask"}


def square(start, stop, shift=0):
    left, right = start + shift, stop + shift
    return [[left, start, right, start, right, stop, left, stop]]


def stored(masks, size=None, **settings):
    evaluator = Evaluator(**MASK, **settings)
    evaluator.add(0, None, GroundTruth(None, [0] * len(masks), masks=masks), size=size)
    return evaluator.image(0).objects


def pixels(box):
    return coco_mask.decode(box.mask.to_dict())


@pytest.mark.parametrize(
    ("rings", "area"),
    [
        (square(1, 4), 9),
        (square(1.4, 3.6), 9),
        (square(1.5, 3.5), 4),
        ([[0, 0, 5, 0, 0, 5]], 10),
        ([[1, 0, 1.4, 0, 1.4, 6, 1, 6]], 0),
        ([[0, 0, 5, 5]], 0),
        ([*square(1, 4), [0, 0, 5, 5]], 9),
    ],
)
def test_worked_polygons(rings, area):
    assert pixels(*stored([rings], (6, 6))).sum() == area


def test_a_triangle_fills_from_the_top_left():
    assert pixels(*stored([[[0, 0, 5, 0, 0, 5]]], (6, 6))).sum(1).tolist() == [4, 3, 2, 1, 0, 0]


@pytest.mark.parametrize(
    ("runs", "size", "text"),
    [
        ([7, 3, 3, 3, 3, 3, 14], [6, 6], "733000;"),
        ([0, 4], [2, 2], "04"),
        ([100, 20, 5, 3, 72], [10, 20], "T3d05_OS2"),
    ],
)
def test_worked_run_lengths_in_every_spelling(runs, size, text):
    masks = [{"size": size, "counts": counts} for counts in (runs, text, text.encode())]
    assert [box.mask.counts for box in stored(masks)] == [text] * 3


def test_a_mask_sent_again_is_changed_only_if_its_pixels_are():
    def truth(*counts):
        return GroundTruth(None, [0], masks=[{"size": [4, 5], "counts": list(counts)}])

    evaluator = Evaluator(geometry="mask")
    for counts in ([2, 3, 4, 11], [2, 3, 4, 11, 0], [1, 0, 1, 3, 4, 11], [2, 1, 0, 2, 4, 11]):
        evaluator.add(1, None, truth(*counts))
        evaluator.flush()
    with pytest.raises(ImagesRefused, match="already stored"):
        evaluator.add(1, None, truth(2, 2, 1, 1, 3, 11))
        evaluator.flush()


@pytest.mark.parametrize("height", [1, 3, 32_767, 32_768])
def test_the_far_corner_of_the_widest_mask_is_bounded_exactly(height):
    width, evaluator = 32_768, Evaluator(geometry="mask")
    for image, y in enumerate((0, height - 1)):
        counts = [(width - 1) * height + y, 1, height - 1 - y]
        mask = {"size": [height, width], "counts": counts}
        evaluator.add(
            image, Detections(None, [], [], masks=[]), GroundTruth(None, [0], masks=[mask])
        )
        assert evaluator.image(image).objects[0].xyxy == [width - 1, y, width, y + 1]


def test_worked_overlaps():
    small, large = {"masks": [square(1, 4)]}, {"masks": [square(2, 6)]}
    assert similarity(MASK, small, large, size=(6, 6)) == 4 / 21
    evaluator = Evaluator(**MASK)
    crowd = GroundTruth(None, [0], crowd=[True], **large)
    evaluator.add(0, Detections(None, [1], [0], **small), crowd, size=(6, 6))
    assert [evaluator.metrics(iou=t).fp for t in (4 / 9, 4 / 9 + 1e-9)] == [0, 1]
    pair = {"masks": [square(10, 70)]}, {"masks": [square(10, 70, shift=2)]}
    assert similarity(MASK, *pair, size=(100, 100)) == 3480 / 3720
    assert similarity(MASK, *pair, size=(100, 100), geometry="boundary") == 456 / 912


@pytest.mark.parametrize("seed", range(4))
def test_polygons_are_filled_as_pycocotools_fills_them(seed):
    rng = np.random.default_rng(seed)
    width, height = rng.integers(1, 60, 2).tolist()

    def ring():
        points = rng.uniform(-15, 75, 2 * rng.integers(3, 12))
        return (points.round(rng.integers(0, 3)) if rng.random() < 0.7 else points).tolist()

    masks = [[ring() for _ in range(rng.integers(1, 4))] for _ in range(400)]
    for box, rings in zip(stored(masks, (width, height)), masks, strict=True):
        expected = encoded(rings, height, width)
        assert box.mask.to_dict() == expected
        x, y, across, down = coco_mask.toBbox(expected).tolist()
        assert box.xyxy == [x, y, x + across, y + down]


def test_arrays_and_tensors_are_encoded_as_pycocotools_encodes_them():
    rng = np.random.default_rng(0)
    masks = rng.random((60, 7, 9)) < rng.choice([0, 0.1, 0.5, 0.95, 1], (60, 1, 1))
    expected = coco_mask.encode(np.asfortranarray(masks.transpose(1, 2, 0), np.uint8))
    torch = pytest.importorskip("torch")
    for given in (masks, masks * np.uint8(255), list(masks), torch.tensor(masks[:, None]).float()):
        assert [box.mask.counts for box in stored(given)] == [
            m["counts"].decode() for m in expected
        ]


def test_probabilities_are_not_taken_for_masks():
    with pytest.raises(InvalidArgument, match="threshold it first"):
        stored(np.full((1, 4, 4), 0.3))


def test_normalised_polygons_are_scaled_by_their_image():
    (box,) = stored([square(0.25, 0.75)], (40, 20), normalized=True)
    assert box.xyxy == [10, 5, 30, 15]


@pytest.mark.parametrize("seed", range(25))
def test_boundary_iou_equals_that_of_eroded_pixels(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(8, 50, 2).tolist()
    masks = rng.random((2, height, width)) > rng.choice([0, 0.003, 0.02])
    for mask in masks:
        mask[: rng.integers(0, 3)] = mask[:, : rng.integers(0, 3)] = False
    share = float(rng.choice([0.005, 0.02, 0.1]))
    depth = max(1, round(share * np.hypot(height, width)))
    bands = np.array([mask & ~binary_erosion(mask, np.ones((3, 3)), depth) for mask in masks])
    expected = min(pair.all(0).sum() / pair.any(0).sum() for pair in (masks, bands))
    sides = {"masks": masks[:1]}, {"masks": masks[1:]}
    assert similarity(MASK, *sides, geometry="boundary", boundary_width=share) == expected


def test_a_detection_has_the_area_of_its_box_or_else_of_its_mask():
    evaluator = Evaluator(**MASK, box_format="xyxy")
    found = Detections([[0, 0, 50, 50], [-1] * 4], [1, 1], [0, 1], masks=[square(0, 10)] * 2)
    evaluator.add(0, found, GroundTruth(None, []), size=(60, 60))
    for geometry in ("mask", "box"):
        rows = evaluator.metrics(area=(0, 100), geometry=geometry).per_class
        assert [row.fp for row in rows.values()] == [0, 1]
