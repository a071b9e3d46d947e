"""Sessions of labels and scores without boxes."""

import numpy as np

from boxscore.model.results import ClassDecisions, Classification

from ..engine.scope import Scope
from .figures import per_class
from .guesses import Guesses
from .notices import notice
from .presence import BEST_OF_PRESENT, NOT_BEST, mark_presence, two_by_two


def classification(scope: Scope, *, top_k: int) -> Classification:
    guesses, images = Guesses(scope), len(scope.images)
    ranks = guesses.ranks_of_truth()
    truth, predicted, called, holders = guesses.top_pairs()
    tp = np.bincount(truth[truth == predicted], minlength=len(scope.classes))
    answer = Classification(
        top1_accuracy=int(np.count_nonzero(ranks < 1)) / images if images else None,
        top_k_accuracy=int(np.count_nonzero(ranks < top_k)) / images if images else None,
        top_k=top_k,
        per_class=per_class(
            scope, ClassDecisions, **two_by_two(tp, called - tp, holders - tp, images)
        ),
    )
    if outside := np.count_nonzero((guesses.scores < 0) | (guesses.scores > 1)):
        message = f"{outside:,} scores are outside 0 to 1, so their MAE and MSE are not defined."
        answer.notices = [notice("not_probabilities", outside, message)]
    elif cells := images * len(scope.listed_classes):
        # A label that was not sent has the score 0.
        marks, _ = mark_presence(scope)
        scores = scope.store.detections.values_at(scope.ranking.rows)
        errors = np.abs(scores - (marks == BEST_OF_PRESENT))[marks != NOT_BEST]
        unsent = holders.sum() - np.count_nonzero(marks == BEST_OF_PRESENT)
        answer.mae = float(errors.sum() + unsent) / cells
        answer.mse = float(np.square(errors).sum() + unsent) / cells
    return answer
