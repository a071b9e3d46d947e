"""Sessions of labels and scores without boxes."""

import numpy as np

from ..arrays import bounds_of, distinct
from ..kernels.layout import Array
from ..kernels.presence import BEST_OF_PRESENT, NOT_BEST
from ..query import require_count
from ..record import Record
from ..scope import Scope
from .confusion import Pairs, sparse_matrix
from .notices import notice
from .presence import mark_presence, two_by_two


class _Guesses:
    """Every scored image's labels and scores, end to end."""

    def __init__(self, scope: Scope) -> None:
        store, images = scope.store, scope.images
        counts = store.detections.counts_of(images)
        rows = store.detections.rows_of(images)
        self.images, self.counts = images[counts > 0], counts[counts > 0]
        self.starts = bounds_of(self.counts)[:-1]
        self.scores, self.classes = store.detections.values[rows], store.detections.classes[rows]
        labels = store.truth.classes[store.truth.rows_of(images)]
        self.truth = distinct(store.truth.images_of(images) << 16 | labels)
        self.right = np.isin(np.repeat(self.images, self.counts) << 16 | self.classes, self.truth)

    def best(self, scores: Array) -> Array:
        """Each image's first row with its highest score."""
        highest = np.repeat(np.maximum.reduceat(scores, self.starts), self.counts)
        rows = (scores == highest).nonzero()[0]
        first: Array = rows[rows.searchsorted(self.starts)]
        return first

    def ranks_of_truth(self) -> Array:
        """How many guesses precede the first right one, for the images that have one."""
        best = self.best(np.where(self.right, self.scores, -np.inf))
        row, score = np.repeat(best, self.counts), np.repeat(self.scores[best], self.counts)
        ahead = (self.scores > score) | (self.scores == score) & (np.arange(len(row)) < row)
        ranks: Array = np.add.reduceat(ahead, self.starts, dtype=np.int64)[self.right[best]]
        return ranks


def _top_pairs(scope: Scope, guesses: _Guesses) -> tuple[Pairs, Array]:
    """Each true label beside its image's top guess, and all the true labels."""
    top = guesses.best(guesses.scores)
    sure = guesses.scores[top] >= scope.query.lowest_score
    guess = np.full(len(scope.store), -1)
    guess[guesses.images[sure]] = guesses.classes[top[sure]]
    labels, predicted = guesses.truth & 0xFFFF, guess[guesses.truth >> 16]
    # With several true labels and a right guess, the others are missed rather than confused.
    solved = np.isin(guesses.truth >> 16, guesses.images[guesses.right[top]])
    paired = (predicted >= 0) & ((predicted == labels) | ~solved)
    paired[1:] &= solved[1:] | (np.diff(guesses.truth >> 16) != 0)
    called = np.bincount(guess[guess >= 0], minlength=len(scope.store.classes))
    return Pairs(labels[paired], predicted[paired], called), labels


def label_confusion(scope: Scope) -> Record:
    return sparse_matrix(scope, *_top_pairs(scope, _Guesses(scope)))


def classification(scope: Scope, *, top_k: int = 5) -> Record:
    require_count("top_k", top_k)
    guesses, images, classes = _Guesses(scope), len(scope.images), len(scope.store.classes)
    ranks = guesses.ranks_of_truth()
    pairs, _ = _top_pairs(scope, guesses)
    marks, holders = mark_presence(scope)
    tp = np.bincount(pairs.truth[pairs.truth == pairs.predicted], minlength=classes)
    answer = Record(
        top1_accuracy=np.count_nonzero(ranks < 1) / images if images else None,
        top_k_accuracy=np.count_nonzero(ranks < top_k) / images if images else None,
        top_k=top_k,
        mae=None,
        mse=None,
        per_class=scope.per_class(
            None, **two_by_two(tp, pairs.detections - tp, holders - tp, images)
        ),
    )
    if outside := np.count_nonzero((guesses.scores < 0) | (guesses.scores > 1)):
        message = f"{outside:,} scores are outside 0 to 1, so their MAE and MSE are not defined."
        answer["notices"] = [notice("not_probabilities", outside, message)]
    elif cells := images * len(scope.listed_classes):
        # A label that was not sent has the score 0.
        errors = np.abs(scope.scores - (marks == BEST_OF_PRESENT))[marks != NOT_BEST]
        unsent = holders.sum() - np.count_nonzero(marks == BEST_OF_PRESENT)
        answer["mae"] = float(errors.sum() + unsent) / cells
        answer["mse"] = float(np.square(errors).sum() + unsent) / cells
    return answer
