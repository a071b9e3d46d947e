"""What the plots have in common."""

from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxscore.model.results.text import overlap_name
from boxscore.results import Confusion, Curves

from ..terminal import counted, printable

INK, MUTED, FAINT = "#1b1f24", "#59636e", "#c3c9d0"
_LONGEST_NAME = 26

STYLE: Any = {
    "text.parse_math": False,  # a $ in a class name is a dollar
    "text.usetex": False,
    "savefig.dpi": 160,
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.2,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e9ecef",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "text.color": INK,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


def short(name: str) -> str:
    """Cut in the middle, since long names often differ only at one end."""
    text, half = printable(name), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"


def titled_axes(
    size: tuple[float, float], title: str, answer: Curves | Confusion, *more: str
) -> Axes:
    """Under the title stand the settings that produced the answer."""
    settings, overlap = answer.settings, overlap_name(vars(answer.settings))
    facts = [
        counted(answer.images.scored, "image"),
        f"{settings.protocol} matching at {overlap} {settings.operating_iou:g}",
        *(f"{short(tag)}={short(value)}" for tag, value in settings.where.items()),
        *more,
    ]
    axes = Figure(figsize=size).add_subplot()
    usual_family = matplotlib.rcParams["font.family"][0]  # those added for names may have no bold
    axes.set_title(title, loc="left", fontsize=13, fontweight="bold", family=usual_family, pad=24)
    axes.annotate(
        ", ".join(facts),
        (0, 1),
        xycoords="axes fraction",
        xytext=(0, 9),
        textcoords="offset points",
        color=MUTED,
        fontsize=9,
    )
    return axes


def say_empty(axes: Axes, reason: str) -> None:
    axes.text(0.5, 0.5, reason, transform=axes.transAxes, ha="center", color=MUTED)
