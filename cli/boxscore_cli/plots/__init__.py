"""Curves and the confusion matrix as images for a report."""

import warnings
from pathlib import Path

import matplotlib

from boxscore.results import Confusion, Curves, Thresholds

from .confusion import confusion_figure
from .curves import f1_figure, pr_figure, roc_figure
from .style import STYLE


def write_plots(
    folder: Path, curves: Curves, thresholds: Thresholds, confusion: Confusion
) -> list[str]:
    """Returns the names of the files."""
    folder.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # one for each letter of each name
        figures = {
            "pr.png": pr_figure(curves),
            "f1.png": f1_figure(curves, thresholds),
            "roc.png": roc_figure(curves),
            "confusion.png": confusion_figure(confusion),
        }
        for name, figure in figures.items():
            figure.savefig(folder / name)
    return list(figures)
