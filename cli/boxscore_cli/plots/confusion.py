"""The confusion matrix as a heat map."""

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from boxscore.results import Confusion

from .style import FAINT, INK, MUTED, say_empty, short, titled_axes

_MOST_CLASSES = 100
_MOST_WITH_COUNTS = 25


def _shown(matrix: NDArray[np.int64]) -> NDArray[np.intp]:
    """The classes that occur or, of too many, those with the most errors; then the background."""
    involved = (matrix.sum(0) + matrix.sum(1))[:-1]
    errors = involved - 2 * matrix.diagonal()[:-1]
    occurring = np.flatnonzero(involved)
    worst = occurring[np.argsort(-errors[occurring], kind="stable")[:_MOST_CLASSES]]
    return np.append(np.sort(worst), len(matrix) - 1)


def confusion_figure(confusion: Confusion) -> Figure:
    whole = confusion.matrix
    shown = _shown(whole)
    cells, size = np.ix_(shown, shown), len(shown)
    counts, shares = whole[cells], (whole / np.maximum(whole.sum(1, keepdims=True), 1))[cells]
    every_name = [*confusion.names, "(background)"]
    names = [short(every_name[n]) for n in shown]

    threshold = confusion.settings.score_threshold
    facts = ["any score" if threshold is None else f"score ≥ {threshold:g}"]
    if counts.sum() < whole.sum():
        facts.append(f"the {size - 1} of {len(whole) - 1:,} classes with the most errors")
    with_counts = size <= _MOST_WITH_COUNTS + 1
    inches = max(5.0, 2.5 + size * 0.4 if with_counts else 3 + size * 0.125)
    axes = titled_axes((inches, inches), "Confusion matrix", confusion, *facts)
    figure = axes.figure
    assert isinstance(figure, Figure)

    # The square root keeps rare confusions visible beside the diagonal.
    image = axes.imshow(np.ma.masked_equal(shares, 0), cmap="Blues", norm=PowerNorm(0.5, 0, 1))
    font = 10 if with_counts else 7.5
    upright = size <= 4 and max(map(len, names)) <= 12
    axes.set_xticks(range(size), names, rotation=0 if upright else 90, fontsize=font, color=INK)
    axes.set_yticks(range(size), names, fontsize=font, color=INK)
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.spines[:].set_visible(True)
    for set_ticks in (axes.set_xticks, axes.set_yticks):
        set_ticks(np.arange(0, size, 1 if with_counts else 5) - 0.5, minor=True)
    axes.tick_params(which="both", length=0)
    axes.grid(which="minor", linewidth=0.6)
    for draw_line in (axes.axhline, axes.axvline):
        draw_line(size - 1.5, color=MUTED if size > 1 else FAINT, linewidth=0.8)

    if with_counts:
        font = min(10, 42 / len(f"{counts.max():,}") * (inches / size) / 0.55)
        for row, column in np.argwhere(counts).tolist():
            colour = "white" if shares[row, column] > 0.4 else INK
            text = f"{counts[row, column]:,}"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=font)
    if not counts.any():
        say_empty(axes, "No objects or detections")
    scale = axes.inset_axes((1 + 0.2 / inches, 1 - 3 / inches, 0.18 / inches, 3 / inches))
    ticks = [0, 0.05, 0.25, 0.5, 1]
    figure.colorbar(image, scale, ticks=ticks, format=PercentFormatter(1), label="Share of the row")
    return figure
