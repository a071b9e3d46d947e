"""How one side's class numbers relate to a table of classes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from boxscore.formats.annotations import Annotations
from boxscore.formats.errors import FormatError, examples

# How often a class number lies on an object of a label: (number, label) -> count.
Votes = Counter[tuple[int, int]]

_FEWEST_VOTES = 3
_FEWEST_TO_OVERRULE = 5
_FEWEST_REPEATS = 10


class IdTable(NamedTuple):
    """The ids that class numbers may refer to, and the label of each."""

    labels: dict[int, int]
    title: str
    # Whether it lists every class, and whether the formats' convention is that the ids are equal.
    complete: bool
    shared: bool
    # The ids of the classes whose names are numbers, by those numbers.
    by_number_name: Mapping[int, int] = {}
    is_truth: bool = False


class _Reading(NamedTuple):
    ids: dict[int, int]
    note: str | None


def table_ids(side: Annotations, numbers: Sequence[int], table: IdTable, votes: Votes) -> list[int]:
    """The table's id for each of a side's class numbers. Ids outside the table may result."""
    offset = side.source.use("class_offset") if side.source.scored else None
    if offset is not None:
        return [number - offset for number in numbers]
    readings = _readings(numbers, table)
    fitting = [r for r in readings if all(id_ in table.labels for id_ in r.ids.values())]
    chosen: _Reading | None = readings[0]
    if table.labels and table.shared:
        chosen = _by_convention(side, readings, fitting, table, votes)
    elif table.labels:
        chosen = _by_votes(readings, fitting, table, votes)
    if chosen is None:
        raise FormatError(
            f"{side.source}: how its class numbers ({examples(sorted(numbers), 5)}) relate "
            f"to those of {table.title} ({examples(sorted(table.labels), 5)}) is unclear; "
            + _advice(side)
        )
    if chosen.note:
        side.source.note(f"the class numbers of {side.source} {chosen.note}")
    return [chosen.ids[number] for number in numbers]


def refuse_scrambled(side: Annotations, labels: dict[int, int], votes: Votes) -> None:
    """Stop if detections keep landing on objects of one other class: no model errs like that."""
    usual: dict[int, tuple[int, int]] = {}
    for (number, label), count in votes.most_common():
        usual.setdefault(number, (label, count))
    # A number's first vote agrees with itself, so only repeats are evidence.
    repeats = votes.total() - len(usual)
    elsewhere = [(n, count - 1) for n, (label, count) in usual.items() if label != labels[n]]
    right = sum(count for (number, label), count in votes.items() if labels[number] == label)
    consistent = sum(count - 1 for _, count in usual.values()) >= 0.7 * repeats
    if repeats >= _FEWEST_REPEATS and consistent and right < 0.2 * votes.total():
        raise FormatError(
            f"{side.source} seems to number its classes differently from the truth: only "
            f"{right} of {votes.total()} well-placed detections have their object's class, and "
            f"class {elsewhere[0][0]} keeps landing on one other class; {_advice(side)}"
        )


def _advice(side: Annotations) -> str:
    if not side.source.scored:
        return "pass the names they index with --names"
    return (
        "pass the names they index with --detection-names, or how far they are shifted with "
        "--class-offset (0 if they are not)"
    )


def _readings(numbers: Sequence[int], table: IdTable) -> list[_Reading]:
    readings = [
        _Reading({n: n for n in numbers}, None),
        _Reading({n: n - 1 for n in numbers}, f"are those of {table.title} plus 1"),
        _Reading({n: n + 1 for n in numbers}, f"are those of {table.title} minus 1"),
    ]
    if all(n in table.by_number_name for n in numbers):
        ids = {n: table.by_number_name[n] for n in numbers}
        if all(ids != reading.ids for reading in readings):
            readings.append(_Reading(ids, f"are the names of the classes of {table.title}"))
    # Models count classes without gaps: COCO's 80 classes have ids up to 90.
    for first in (0, 1) if table.complete else ():
        ranked = dict(enumerate(sorted(table.labels), start=first))
        if all(n in ranked for n in numbers):
            ids = {n: ranked[n] for n in numbers}
            if all(ids != reading.ids for reading in readings):
                readings.append(_Reading(ids, f"count the classes of {table.title} from {first}"))
    return readings


def _by_convention(
    side: Annotations,
    readings: list[_Reading],
    fitting: list[_Reading],
    table: IdTable,
    votes: Votes,
) -> _Reading | None:
    """Ids are ids, even where the model knows classes that the table lacks, unless the boxes
    clearly say otherwise."""
    as_they_are, *others = readings
    rival = max(others, key=lambda reading: (_support(reading, table, votes), reading in fitting))
    if as_they_are in fitting or not table.complete:
        # A model that errs steadily looks the same, so this is no ground for changing the ids.
        if _outvotes(rival, as_they_are, table, votes, _FEWEST_TO_OVERRULE):
            raise FormatError(
                f"the class numbers of {side.source} fit {table.title} as they are, but its boxes "
                f"suggest that they {rival.note}; {_advice(side)}"
            )
        return as_they_are
    if _outvotes(rival, as_they_are, table, votes, _FEWEST_VOTES):
        return rival
    if fitting and not _support(as_they_are, table, votes):
        # With no truth there are no boxes to ask, and the range of the numbers decides.
        return None if table.is_truth else _by_votes(readings, fitting, table, votes)
    return as_they_are


def _by_votes(
    readings: list[_Reading], fitting: list[_Reading], table: IdTable, votes: Votes
) -> _Reading | None:
    best, second, *_ = sorted(readings, key=lambda r: _support(r, table, votes), reverse=True)
    if len(fitting) == 1 and _support(fitting[0], table, votes) == _support(best, table, votes):
        return fitting[0]
    return best if _outvotes(best, second, table, votes, _FEWEST_VOTES) else None


def _support(reading: _Reading, table: IdTable, votes: Votes) -> int:
    return sum(votes[n, table.labels[id_]] for n, id_ in reading.ids.items() if id_ in table.labels)


def _outvotes(
    reading: _Reading, rival: _Reading, table: IdTable, votes: Votes, fewest: int
) -> bool:
    # Compare only where the two differ: COCO's two numberings share their first eleven classes.
    disputed = [n for n in reading.ids if reading.ids[n] != rival.ids[n]]
    ours, theirs = (
        _support(_Reading({n: r.ids[n] for n in disputed}, None), table, votes)
        for r in (reading, rival)
    )
    return ours >= max(fewest, 3 * theirs) and 2 * _support(reading, table, votes) > votes.total()
