"""Release gates: the figures that fail a build."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from .failures import Exit, Failure
from .figures import EVERY, Path, path_in, values_at
from .flags import Flags, flag
from .terminal import note

if TYPE_CHECKING:
    from boxscore import Session
    from boxscore.results import Answer, Comparison, Difference, Notice
    from boxscore_core import Evaluator

_EXAMPLES = {
    "Metrics": "map, map50, precision, recall, f1, coco_stats.ap_small, per_class.cat.recall, "
    "latency.p95 or drift",
    "Groups": "map, recall, mean_score, empty_share or latency.p95",
    "Latency": "p95 or stages.nms.p95",
    "Drift": "distance, scores, current.mean_score or groups.*.distance",
}
# Figures that run from 0 to 1. A limit given in percent would never be passed, or never be met.
_SHARE = re.compile(
    r"(map|ap|ar)(\d+|_\w+)?|(\w+_)?(precision|recall|accuracy|auc|share|iou|ap)"
    r"|f1|f_beta|specificity|ece|mce|distance|scores|classes|sizes|counts"
)

# Notices that make a figure unfit to pass a release on.
_INCOMPLETE = ("waiting_for_detections", "missing_images")
_MISDECLARED = ("looks_normalized", "looks_like_pixels", "shifted_classes", "wrong_box_format")
_WITHOUT_MATCHING = ("latency", "drift", "tags")

allow_waiting_flag = flag(
    "--allow-waiting", bool, None, "Let a gate pass although images still lack detections."
)


def require_trust(notices: Sequence[Notice], allow_waiting: bool, code: Exit) -> None:
    for notice in notices:
        if notice.code in _MISDECLARED:
            raise Failure(f"the data is not what it is declared to be. {notice.message}", code)
        if notice.code in _INCOMPLETE and not allow_waiting:
            advice = "To judge the other images alone, pass --allow-waiting."
            raise Failure(f"the run is incomplete. {notice.message} {advice}", code)


class Bound(NamedTuple):
    name: str
    value: float


def bound(text: str) -> Bound:
    name, _, number = text.rpartition("=")
    try:
        value = float(number if name else "")
    except ValueError:
        raise ValueError(f"{text!r} is not like map=0.4") from None
    return Bound(name, value)


gate_flags = (
    flag(
        "--fail-under",
        bound,
        "NAME=VALUE",
        "Exit with 3 if a figure is lower or undefined: map=0.4. Repeatable.",
        multiple=True,
    ),
    flag(
        "--fail-over",
        bound,
        "NAME=VALUE",
        "Likewise if it is higher: latency.p95=50, or drift=0.2. Repeatable.",
        multiple=True,
    ),
    allow_waiting_flag,
)


class Gate(NamedTuple):
    query: str  # that has the figure
    path: Path
    limit: float
    is_minimum: bool

    def breaches(self, answer: Mapping[str, Any], *, if_undefined: bool) -> Iterator[str]:
        for name, value in self._values(answer):
            if self.query == "group_by" and answer["groups"]:
                group, _, figure = name.removeprefix("groups.").rpartition(f".{self.path[2]}")
                name = f"{answer['tag']}={group}: {self.path[2]}{figure}"
            name = name.removeprefix(f"groups.{EVERY}.") if self.query == "group_by" else name
            if value is None:
                goal = "reach" if self.is_minimum else "stay within"
                if if_undefined:
                    yield f"{name} is undefined, so it does not {goal} {self.limit:g}"
            elif self._fails(value):
                shown = f"{value:.4f}" if self._fails(round(value, 4)) else repr(value)
                shown = str(value) if isinstance(value, int) else shown
                yield f"{name} is {shown}, {'under' if self.is_minimum else 'over'} {self.limit:g}"

    def _values(self, answer: Mapping[str, Any]) -> list[tuple[str, float | None]]:
        """A count of errors among no scored images is undefined too, or it would pass."""
        values, is_of_rows = list(values_at(answer, self.path)), self.query in ("group_by", "trend")
        if is_of_rows and self.path[-1] in ("tp", "fp", "fn"):
            scored = [count for _, count in values_at(answer, (*self.path[:-1], "scored"))]
        elif is_of_rows or self.query in _WITHOUT_MATCHING or self.path[0] == "images":
            return values
        else:
            scored = [answer["images"]["scored"]] * len(values)
        return [
            (name, value if n else None) for (name, value), n in zip(values, scored, strict=True)
        ]

    def _fails(self, value: float) -> bool:
        return value < self.limit if self.is_minimum else value > self.limit


def _figure(query: str, name: str) -> tuple[str, Path] | None:
    """In that query's own answer, or else in that of the query with which the name starts."""
    from boxscore.model.queries import QUERIES

    within = {"group_by": "groups.*.", "trend": "windows.*.", "latency": "stages.total."}
    first, _, rest = name.partition(".")
    readings = [(query, name)] * (query != "group_by")
    readings += [(query, within[query] + name)] if query in within else []
    if first == "latency":
        readings += [(first, rest), (first, within[first] + rest)]
    elif first == "drift":
        readings += [(first, rest or "distance")]
    for source, inner in readings:
        if path := path_in(QUERIES[source].answer, inner):
            return source, path
    return None


def gates_of(query: str, flags: Flags) -> list[Gate]:
    """Take a command's gates out of its flags. A misspelt figure fails before any work."""
    from boxscore.model.queries import QUERIES

    gates = []
    for option in ("fail_under", "fail_over"):
        for name, limit in flags.pop(option, ()):
            hint = f"--{option.replace('_', '-')}"
            if (found := _figure(query, name)) is None:
                examples = _EXAMPLES.get(QUERIES[query].answer.__name__)
                known = f"one of {examples}, nor another" if examples else "a"
                cause = f"{name!r} is not {known} number in the --json answer"
                if query == "group_by":
                    cause = f"--group-by gives no {name}; it has {examples}"
                raise click.BadParameter(cause, param_hint=repr(hint))
            source, path = found
            if _SHARE.fullmatch(path[-1]) and not 0 <= limit <= 1:
                raise click.BadParameter(f"{limit:g} is not from 0 to 1", param_hint=repr(hint))
            if not math.isfinite(limit):
                raise click.BadParameter(f"{limit} is not a finite number", param_hint=repr(hint))
            gates.append(Gate(source, path, limit, is_minimum=option == "fail_under"))
    return gates


def require_passing(
    gates: Sequence[Gate], answers: Mapping[str, Answer], *, is_final: bool = True
) -> None:
    """`answers` are by query. Until they are final, a figure may yet come to be defined."""
    missed: list[str] = []
    for gate in gates:
        answer = answers[gate.query]
        if is_final or not any(notice.code == "few_images" for notice in answer.notices):
            missed += gate.breaches(answer.to_dict(), if_undefined=is_final)
    if missed:
        raise Failure("; ".join(missed), Exit.UNDER_MINIMUM)


def answers_for(
    gates: Sequence[Gate], source: object, query: Flags, given: Mapping[str, Answer]
) -> dict[str, Answer]:
    """Those that are given, and the others that the gates need."""
    lacking = {gate.query for gate in gates} - given.keys()
    return {**given, **{name: getattr(source, name)(**query) for name in lacking}}


def judge(
    gates: Sequence[Gate],
    source: Evaluator | Session,
    query: Flags,
    name: str,
    answer: Answer,
    *,
    allow_waiting: bool,
) -> None:
    """Fail unless the answer to the query `name` can be trusted, and passes every gate."""
    if not gates:
        return
    notices = answer.notices
    if source.settings.task == "detection" and name not in ("metrics", *_WITHOUT_MATCHING):
        # Only the overall answer looks for the mistakes that show in matching.
        notices = [*notices, *source.metrics(omit_per_class=True, **query).notices]
    require_trust(notices, allow_waiting, Exit.UNDER_MINIMUM)
    require_passing(gates, answers_for(gates, source, query, {name: answer}))


def drop_figure(text: str) -> tuple[str, ...]:
    """`map`, `map50`, `per_class.cat.ap` or `per_class.*.ap`, as a path."""
    if text in ("map", "map50"):
        return (text,)
    name = text.removeprefix("per_class.").removesuffix(".ap")
    if not name or text != f"per_class.{name}.ap":
        raise ValueError(f"{text!r} is not map, map50, per_class.NAME.ap or per_class.*.ap")
    return "per_class", name, "ap"


def _drop(
    name: str, change: Difference | None, confidence: float, tolerance: float
) -> Iterator[str]:
    if change is None or change.difference is None or change.low is None or change.high is None:
        yield f"the change in {name} is undefined, or has too few images for an interval"
    elif change.high < -tolerance:
        yield (
            f"{name} fell by {-change.difference:.4f} ({confidence * 100:g}% interval "
            f"{-change.high:.4f} to {-change.low:.4f})"
        )


def _drops_of_any_class(comparison: Comparison, tolerance: float) -> Iterator[str]:
    """Among many classes some fall by chance, so the bounds hold for all at once (Bonferroni)."""
    changes = {
        row.name: row.ap for row in comparison.per_class.values() if row.ap.first is not None
    }
    judged = {
        name: (change.difference, change.standard_error)
        for name, change in changes.items()
        if change.difference is not None and change.standard_error is not None
    }
    if not judged:
        yield "no class has enough images for an interval"
        return
    if rare := len(changes) - len(judged):
        note(f"classes in too few images for an interval are not judged: {rare:,}")
    errors = NormalDist().inv_cdf(1 - (1 - comparison.confidence) / 2 / len(judged))
    for name, (difference, error) in judged.items():
        if (high := difference + errors * error) < -tolerance:
            yield f"per_class.{name}.ap fell by {-difference:.4f}, and by {-high:.4f} at least"


def require_no_drop(
    comparison: Comparison, figures: Sequence[tuple[str, ...]], tolerance: float
) -> None:
    """A drop is significant when the whole interval lies below -tolerance."""
    drops: list[str] = []
    by_class = {row.name: row.ap for row in comparison.per_class.values()}
    for figure, *of_class in figures:
        if of_class == [EVERY, "ap"]:
            drops += _drops_of_any_class(comparison, tolerance)
        else:
            change = by_class.get(of_class[0]) if of_class else getattr(comparison, figure)
            drops += _drop(".".join([figure, *of_class]), change, comparison.confidence, tolerance)
    if drops:
        raise Failure("; ".join(drops), Exit.SIGNIFICANT_DROP)
