"""Presence and classification equal scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics as sk

import boxscore
from boxscore import Detections, GroundTruth

from ..scenes import assert_close, random_images, send


def assert_two_by_two(row, actual, predicted):
    (tn, fp), (fn, tp) = sk.confusion_matrix(actual, predicted).tolist()
    assert (row.tp, row.fp, row.fn, row.tn) == (tp, fp, fn, tn)
    scorers = [sk.accuracy_score, sk.precision_score, sk.recall_score, sk.f1_score]
    expected = [float(score(actual, predicted)) for score in scorers]
    assert_close([row.accuracy, row.precision, row.recall, row.f1], expected)
    assert_close(row.specificity, float(sk.recall_score(actual, predicted, pos_label=0)))


def assert_presence(row, actual, scores, threshold):
    assert_two_by_two(row, actual, scores >= threshold)
    assert_close(row.auc, float(sk.roc_auc_score(actual, scores)))
    assert_close(row.pr_auc, float(sk.average_precision_score(actual, scores)))
    false, true, at = sk.roc_curve(actual, scores, drop_intermediate=False)
    sent = np.isfinite(at) & (at >= 0)
    precision = sk.precision_recall_curve(actual, scores)[0][-2::-1][: sent.sum()]
    assert row.curve.score == at[sent].tolist()
    assert_close(row.curve.false_positive_rate, false[sent].tolist(), 1e-6)
    assert_close(row.curve.true_positive_rate, true[sent].tolist(), 1e-6)
    assert_close(row.curve.precision, precision.tolist(), 1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_presence_of_boxes(new_session, seed):
    images = random_images(seed, count=60, classes=4, ties=seed > 0)
    answer = send(new_session(), images).presence(score_threshold=0.6, include_curves=True)
    for label, row in answer.per_class.items():
        actual = np.array([label in image.truth.labels for image in images])
        best = [i.detections.scores[i.detections.labels == label].max(initial=-1) for i in images]
        assert_presence(row, actual, np.array(best), 0.6)


@pytest.mark.parametrize("seed", range(3))
def test_classification(new_session, seed):
    rng, count, classes = np.random.default_rng(seed), 80, 5
    actual = rng.integers(0, classes, count)
    scores = (rng.dirichlet(np.ones(classes), count) + np.eye(classes)[actual] * 0.3).round(1) / 1.5
    session = new_session(task="classification", classes=list("abcde"))
    with session.stream() as stream:
        for n in range(count):
            # Ties go to the earlier row, and in scikit-learn to the later class.
            stream.add(
                n,
                Detections(None, scores[n, ::-1], np.arange(classes)[::-1]),
                GroundTruth(None, [actual[n]]),
                tags={"odd": n % 2},
            )
    answer, top = session.classification(top_k=2), classes - 1 - scores[:, ::-1].argmax(1)
    assert_close(answer.top1_accuracy, float(sk.accuracy_score(actual, top)))
    assert_close(answer.top_k_accuracy, float(sk.top_k_accuracy_score(actual, scores, k=2)))
    assert_close(answer.mae, float(sk.mean_absolute_error(np.eye(classes)[actual], scores)))
    assert_close(answer.mse, float(sk.mean_squared_error(np.eye(classes)[actual], scores)))
    assert (
        session.confusion().matrix.tolist()
        == np.pad(sk.confusion_matrix(actual, top), (0, 1)).tolist()
    )
    assert session.group_by("odd")["1"].top1_accuracy == sk.accuracy_score(actual[1::2], top[1::2])
    assert "top-1" in str(session.trend())
    presence = session.presence(score_threshold=0.25, include_curves=True)
    for label, name in enumerate("abcde"):
        assert_two_by_two(answer.per_class[name], actual == label, top == label)
        assert_presence(presence.per_class[name], actual == label, scores[:, label], 0.25)


def test_several_true_labels_no_guess_and_logits(new_session):
    session = new_session(task="classification")
    with session.stream() as stream:
        stream.add("right", Detections(None, [3.0, 1.0], [1, 2]), GroundTruth(None, [0, 1]))
        stream.add("wrong", Detections(None, [-1.0], [2]), GroundTruth(None, [0]))
        stream.add("silent", Detections(None, [], []), GroundTruth(None, [2]))
    answer = session.classification()
    assert answer.top1_accuracy == 1 / 3
    assert answer.mse is None
    assert [notice.code for notice in answer.notices] == ["not_probabilities"]
    assert session.confusion().matrix.tolist() == [
        [0, 0, 1, 1],
        [0, 1, 0, 0],
        [0, 0, 0, 1],
        [0, 0, 0, 0],
    ]


def test_a_query_for_the_other_task_says_what_to_ask(new_session):
    with pytest.raises(boxscore.FailedPrecondition, match="ask for classification"):
        new_session(task="classification").metrics()
    with pytest.raises(boxscore.FailedPrecondition, match="for classification sessions"):
        new_session().classification()
