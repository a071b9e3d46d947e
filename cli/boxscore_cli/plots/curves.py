"""PR, F1 and ROC curves: all classes together, over each class."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from boxscore.results import Curve, Curves, Thresholds

from .style import FAINT, INK, MUTED, say_empty, short, titled_axes

_SIZE = (6.4, 5.2)
_COLOURS = [f"C{n}" for n in range(10)]
_BEST_COLOURS = ["#08519c", "#3f9fd8", "#1b9e77"]
_WORST_COLOURS = ["#e6ab02", "#e8590c", "#a50f15"]

Points = list[tuple[float, float]]


class Line(NamedTuple):
    name: str
    points: Points
    value: float | None  # in the legend, and what ranks the classes


def pr_figure(curves: Curves) -> Figure:
    def points(curve: Curve) -> Points:
        return _steps([0.0, *curve.recall], curve.precision)

    axes = titled_axes(_SIZE, "Precision against recall", curves)
    axes.set(xlabel="Recall", ylabel="Precision")
    lines = _lines(curves, points, curves.pr_auc, lambda name: curves.per_class[name].pr_auc)
    return _draw(axes, *lines, "Area under the curve", "No detections, or no objects")


def f1_figure(curves: Curves, thresholds: Thresholds) -> Figure:
    scores = curves.curve.score
    low, high = min([0.0, *scores]), max([1.0, *scores])

    def points(curve: Curve) -> Points:
        # Any threshold between two scores keeps what the higher one keeps.
        return _steps([*curve.score, low], curve.f1)

    def best_of(name: str | int) -> float | None:
        point = thresholds.per_class[name].best_f1
        return point.f1 if point else None

    best = thresholds.best_f1
    peak = [f"best at score {best.score_threshold:.3g}"] if best else []
    axes = titled_axes(_SIZE, "F1 against score threshold", curves, *peak)
    axes.set(xlabel="Score threshold", ylabel="F1")
    lines = _lines(curves, points, best.f1 if best else None, best_of)
    if best:
        axes.plot(best.score_threshold, best.f1, "o", color=INK, markeredgecolor="white", zorder=5)
    return _draw(axes, *lines, "Best F1", "No detections", (low, high))


def roc_figure(curves: Curves) -> Figure:
    def points(curve: Curve) -> Points:
        pairs = list(zip(curve.false_positive_rate, curve.true_positive_rate, strict=False))
        return pairs and [(0.0, 0.0), *pairs]

    axes = titled_axes(_SIZE, "ROC of the detections", curves, "misses do not count")
    axes.set(xlabel="Share of false positives kept", ylabel="Share of true positives kept")
    lines = _lines(curves, points, curves.auc, lambda name: curves.per_class[name].auc)
    if curves.auc is not None:
        axes.plot([0, 1], [0, 1], ":", color=MUTED, linewidth=1)
    return _draw(axes, *lines, "Area under the curve", "Needs both true and false positives")


def _steps(edges: list[float], heights: list[float]) -> Points:
    """Level between each two edges. A slope would show values that no threshold gives."""
    return [(x, y) for span, y in zip(pairwise(edges), heights, strict=False) for x in span]


def _lines(
    curves: Curves,
    points: Callable[[Curve], Points],
    overall: float | None,
    value_of: Callable[[str | int], float | None],
) -> tuple[Line, list[Line]]:
    """The line of all classes, and those of the classes that have one, best first."""
    rows = curves.per_class
    lines = [Line(short(row.name), points(row.curve), value_of(key)) for key, row in rows.items()]
    if len(lines) == 1:
        return lines[0], []
    drawn = [line for line in lines if line.points and line.value is not None]
    drawn.sort(key=lambda line: -(line.value or 0))
    return Line("All classes together", points(curves.curve), overall), drawn


def _draw(
    axes: Axes,
    overall: Line,
    classes: list[Line],
    value_name: str,
    why_empty: str,
    span: tuple[float, float] = (0, 1),
) -> Figure:
    """A few classes each get a colour. Of many, the best and worst do, and the rest are grey."""
    margin = (span[1] - span[0]) / 100
    axes.set(xlim=(span[0] - margin, span[1] + margin), ylim=(-0.01, 1.02))
    axes.grid()
    axes.set_axisbelow(True)
    assert isinstance(axes.figure, Figure)
    if not overall.points or overall.value is None:
        say_empty(axes, why_empty)
        return axes.figure

    def plot(line: Line, colour: str, width: float = 1.4, layer: int = 3) -> Line2D:
        # The number comes first: a label that starts with an underscore would be hidden.
        label = f"{line.value:.3f}  {line.name}"
        xs, ys = zip(*line.points, strict=True)
        return axes.plot(xs, ys, color=colour, linewidth=width, zorder=layer, label=label)[0]

    handles = [plot(overall, INK, 2.6, 4)]
    if len(classes) <= len(_COLOURS):
        handles += map(plot, classes, _COLOURS)
    else:
        others = classes[len(_BEST_COLOURS) : -len(_WORST_COLOURS)]
        opacity = max(0.15, min(0.8, 50 / len(others)))
        segments = [line.points for line in others]
        axes.add_collection(LineCollection(segments, colors=FAINT, linewidths=0.7, alpha=opacity))
        handles += map(plot, classes, _BEST_COLOURS)
        handles.append(Line2D([], [], color=FAINT, label=f"{len(others):,} classes in between"))
        handles += map(plot, classes[-len(_WORST_COLOURS) :], _WORST_COLOURS)
    axes.legend(
        handles=handles, title=value_name, alignment="left", loc="upper left", bbox_to_anchor=(1, 1)
    )
    return axes.figure
