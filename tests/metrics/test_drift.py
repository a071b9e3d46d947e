"""The signals that need no labels, against numpy and scipy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

import boxscore
from benchmarks.cameras import Cameras, attributes_of, detections_of
from boxscore import Detections
from boxscore_core import Evaluator

from ..scenes import add, evaluate, random_images
from ..service.common import BOX, TRUTH

FRAMES = np.arange(3_000)
FOUND = Cameras(0, detections=12).frames(FRAMES)[0]
TIMES = attributes_of(FRAMES)["timestamps"]


def streamed(found, **settings):
    evaluator = Evaluator(box_format="xywh", **settings)
    evaluator.add_batch(FRAMES, detections_of(found), **attributes_of(FRAMES))
    return evaluator


def histograms(images, threshold):
    sides = [(image.detections, image.detections.scores >= threshold) for image in images]
    scores, labels, boxes = (
        np.concatenate([getattr(side, column)[kept] for side, kept in sides])
        for column in ("scores", "labels", "boxes")
    )
    areas, counts = boxes[:, 2] * boxes[:, 3], np.array([kept.sum() for _, kept in sides])
    return {
        "scores": np.histogram(scores, 20, (0, 1))[0],
        "classes": np.bincount(labels, minlength=5),
        "sizes": np.histogram(areas, [-np.inf, *2.0 ** np.arange(-31, 32)])[0],
        "counts": np.histogram(counts + 1, 2 ** (np.arange(30) / 3))[0],
    }


@pytest.mark.parametrize("threshold", [0, 0.6])
def test_distances_are_scipys(threshold):
    images = random_images(3, count=200, classes=5, most=20, ties=False)
    evaluator = Evaluator(box_format="xywh", score_threshold=threshold)
    add(evaluator, images[:150], truth=False)
    add(evaluator, images[150:])
    answer = evaluator.drift(where={"camera": "gate"}, reference_where={"camera": "dock"})
    gate, dock = (
        histograms([image for image in images if image.tags["camera"] == camera], threshold)
        for camera in ("gate", "dock")
    )
    wanted = {name: jensenshannon(gate[name], dock[name], 2) for name in gate}
    assert {name: getattr(answer, name) for name in wanted} == pytest.approx(wanted, abs=1e-12)
    assert answer.distance == answer.groups["gate"].distance == pytest.approx(max(wanted.values()))
    assert sum(row.divergence for row in answer.per_class.values()) == pytest.approx(
        answer.classes**2
    )


@pytest.mark.parametrize(
    ("query", "counts"),
    [
        ({}, lambda scores, labels: scores >= 0.5),
        ({"score_threshold": 0.9}, lambda scores, labels: scores >= 0.9),
        (
            {"score_threshold": {1: 0.8}},
            lambda scores, labels: scores >= np.where(labels == 1, 0.8, 0.5),
        ),
        ({"only_classes": [0, 2]}, lambda scores, labels: (labels != 1) & (scores >= 0.5)),
        (
            {"merge_classes": {"two": [0, 2]}, "class_thresholds": {"two": 0.7}},
            lambda scores, labels: scores >= np.where(labels == 1, 0.5, 0.7),
        ),
    ],
)
def test_signals_count_every_image_at_the_threshold(query, counts):
    images = random_images(5, count=90, ties=False)
    evaluator = evaluate(images[:10], score_threshold=0.5)
    add(evaluator, images[10:], truth=False)
    for camera, group in evaluator.group_by("camera", **query).groups.items():
        sides = [image.detections for image in images if image.tags["camera"] == camera]
        kept = [side.scores[counts(side.scores, side.labels)] for side in sides]
        assert group.detections_per_image == pytest.approx(np.mean(list(map(len, kept))))
        assert group.empty_share == pytest.approx(np.mean([not len(one) for one in kept]))
        assert group.mean_score == pytest.approx(np.concatenate(kept).mean(), abs=1e-12)


def test_scores_cut_mid_stream_show_in_the_trend_with_no_labels():
    found = FOUND.copy()
    found[2_000:, :, 4] *= 0.4
    *_, before, after = streamed(found, score_threshold=0.4).trend(window_images=1_000).windows
    assert before.mean_score == pytest.approx(0.7, abs=0.01)
    assert (after.detections_per_image, after.empty_share, after.mean_score) == (0, 1, None)


def test_a_float32_score_reaches_its_threshold_and_a_replacement_counts_once():
    evaluator = Evaluator(box_format="xywh", score_threshold=0.7, on_duplicate="replace")
    for scores, wanted in (([0.7, 0.69], 1), ([0.9, 0.8], 2)):
        evaluator.add(1, Detections([BOX] * 2, np.float32(scores), [0, 0]))
        assert evaluator.trend().windows[0].detections_per_image == wanted


def test_it_names_the_camera_and_the_class_that_moved():
    found = FOUND.copy()
    recent = found[2_000:]
    recent[3::10, :, 4] *= 0.4
    recent[..., 5][recent[..., 5] == 17] = 18
    answer = streamed(found).drift(since=TIMES[2_000])
    assert (next(iter(answer.groups)), next(iter(answer.per_class))) == ("camera-3", 17)
    assert answer.groups["camera-3"].scores > 0.5 > 0.2 > answer.groups["camera-4"].scores
    assert (answer.per_class[17].share, answer.current.images, answer.reference.images) == (
        0,
        1000,
        2000,
    )
    assert streamed(FOUND).drift(last=1_000).distance < 0.06


def test_a_camera_that_fell_silent_comes_first():
    evaluator, sent = Evaluator(box_format="xywh"), FRAMES[(FRAMES < 2_000) | (FRAMES % 10 != 6)]
    evaluator.add_batch(sent, detections_of(FOUND[sent]), **attributes_of(sent))
    first = next(iter(evaluator.drift(since=TIMES[2_000]).groups.values()))
    assert (first.value, first.distance, first.current.images) == ("camera-6", None, 0)


def test_each_kind_of_reference():
    evaluator = streamed(FOUND, score_threshold=0.5)

    def sizes(**options):
        answer = evaluator.drift(**options)
        return answer.current.images, answer.reference.images

    assert sizes(last=505) == (505, 2_495)
    assert sizes(since=TIMES[1_000], until=TIMES[1_500]) == (500, 1_000)
    assert sizes(last=100, reference_since=TIMES[500], reference_until=TIMES[700]) == (100, 200)
    assert sizes(last=100, reference_since=TIMES[2_000]) == (100, 900)
    one, another = {"camera": "camera-1"}, {"camera": "camera-2"}
    assert sizes(where=one, last=100) == (100, 200)
    assert sizes(where=one, since=TIMES[2_000], reference_where=another) == (100, 100)
    assert evaluator.drift(other=streamed(FOUND, score_threshold=0.5)).distance == 0
    assert evaluator.drift(other=streamed(FOUND)).scores > 0.5  # each at its own threshold
    assert evaluator.drift(other=streamed(FOUND), score_threshold=0.2).distance == 0
    with pytest.raises(boxscore.InvalidArgument, match="drift needs a reference"):
        evaluator.drift(where=one)


def test_two_sessions_share_classes_by_name_and_sparse_labels_work():
    first, second = (
        Evaluator(box_format="xywh", classes=classes)
        for classes in ({0: "cat", 2**31 - 1: "dog"}, {70_000: "cat", 3: "dog", 4: "fox"})
    )
    first.add(1, Detections([BOX] * 301, [-7.5] * 301, [0] * 300 + [2**31 - 1]), TRUTH)
    second.add(1, Detections([BOX] * 301, [2.5] * 301, [70_000] * 300 + [3]))
    answer = first.drift(other=second)
    assert (answer.classes, answer.scores, answer.per_class["cat"].per_image) == (0, 1, 300)
    assert {notice.code for notice in answer.notices} == {"few_images"}
    empty = first.drift(other=Evaluator(box_format="xywh"))
    assert "reference has no images" in empty.notices[-1].message


def test_windows_of_images_break_ties_in_time_by_id():
    images = [replace(image, timestamp=5.0 + n // 9) for n, image in enumerate(random_images(1))]
    ordered = sorted(images, key=lambda image: (image.timestamp, image.id))
    for n, window in enumerate(evaluate(images).trend(window_images=4).windows):
        counts = [len(image.detections.labels) for image in ordered[4 * n : 4 * n + 4]]
        assert window.detections_per_image == np.mean(counts)
