"""The classes, boxes and scores of `class [score] box` rows, a batch of files at a time.

Only the finished columns outlive a batch, so the text's memory is used again.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxscore.formats import shapes
from boxscore.formats.files import File
from boxscore.formats.outlines import Outlines
from boxscore.formats.readers.assembly import Labels
from boxscore.formats.readers.text_lines import NUMBER
from boxscore.formats.readers.text_rows import Places, TextRows, read_batches
from boxscore.formats.readers.yolo_shapes import LongRows, outlines_of, read_long_rows
from boxscore.formats.source import Source
from boxscore.formats.values import Floats, Indices, Mask
from boxscore.model.ragged import Ragged

_BATCH_BYTES = 1 << 20
_MOST_ROWS_FORESEEN = 20_000_000


class TextColumns(NamedTuple):
    places: Places
    labels: Labels
    # As if the score were last.
    boxes: Floats
    scores: Floats
    difficult: Mask
    # Rows that hold a shape or a pose, and rows with a number of values that means nothing.
    is_long: Mask
    wrong: Mask
    # The rows that have the geometry that is read, and a shape for every row if any has.
    fitting: Mask
    outlines: Outlines | None
    holds: str | None


class _GrowingColumns:
    """Room that is never written costs nothing, so it is reserved generously."""

    def __init__(self) -> None:
        self.rows = 0
        self._columns: dict[str, NDArray[Any]] = {}

    def extend(self, parts: dict[str, NDArray[Any]], share_read: float) -> None:
        stop = self.rows + len(parts["boxes"])
        room = (
            stop
            if share_read == 1
            else max(2 * stop, min(int(2 * stop / share_read), _MOST_ROWS_FORESEEN))
        )
        for name, part in parts.items():
            column = self._columns.get(name, part[:0])
            if stop > len(column):
                column, full = np.empty((room, *part.shape[1:]), part.dtype), column
                column[: self.rows] = full[: self.rows]
            column[self.rows : stop] = part
            self._columns[name] = column
        self.rows = stop

    def finish(self) -> dict[str, NDArray[Any]]:
        return {name: column[: self.rows] for name, column in self._columns.items()}


def read_columns(source: Source, files: list[File]) -> TextColumns:
    columns, read, first_rows, polygons = _GrowingColumns(), list[File](), [], 0
    position: dict[str, int] = {}
    numbers, holds = list[Ragged](), None
    for rows in read_batches(source, files, _BATCH_BYTES):
        labels, parts, long = _parse(source, rows, is_first=not columns.rows)
        known = [position.setdefault(name, len(position)) for name in labels.distinct]
        parts["labels"] = np.array(known, np.intp)[labels.position]
        parts["lines"] = rows.lines.astype(np.uint32)  # only for messages, so kept small
        read += rows.files
        first_rows.append(rows.first_rows + columns.rows)
        columns.extend(parts, (len(read) + 1) / (len(files) + 1))
        if long:
            polygons, holds = polygons + long.polygons, holds or long.holds
            numbers.append(long.numbers)
    shapes.note_enclosed(source, polygons, "polygon")
    found = columns.finish()
    places = Places(read, found.pop("lines"), np.concatenate(first_rows))
    labels, fitting = Labels(list(position), found.pop("labels")), found["fitting"]
    outlines = outlines_of(source, Ragged.joined(numbers), fitting) if fitting.any() else None
    return TextColumns(places, labels, **found, outlines=outlines, holds=holds)


def _parse(
    source: Source, rows: TextRows, is_first: bool
) -> tuple[Labels, dict[str, NDArray[Any]], LongRows | None]:
    """The classes, the other columns, and what the long rows hold."""
    rows, difficult = _without_difficult_marks(rows, source)
    width = 4 + source.scored
    is_long = rows.counts > width + 1
    starts = rows.starts[is_long]
    is_long[is_long] = rows.match(starts, NUMBER) & rows.match(starts + 1, NUMBER)
    wrong, long, fitting = rows.counts <= width, None, np.zeros_like(is_long)
    name_stops = np.where(is_long | wrong, rows.starts + 1, rows.stops - width)
    boxes, scores = _plain_values(rows, name_stops, ~is_long & ~wrong, source.scored)
    if is_long.any():
        are_all = is_first and bool(is_long.all())
        long = read_long_rows(source, rows.select(is_long), are_all)
        boxes[is_long], scores[is_long] = long.values[:, :4], long.values[:, -1]
        wrong[is_long], fitting[is_long] = long.wrong, long.fitting
    parts = {
        "boxes": boxes,
        "scores": scores,
        "difficult": difficult,
        "is_long": is_long,
        "wrong": wrong,
        "fitting": fitting,
    }
    return rows.words(rows.starts, name_stops), parts, long


def _plain_values(
    rows: TextRows, first: Indices, plain: Mask, scored: bool
) -> tuple[Floats, Floats]:
    """The boxes and scores of the `plain` rows, as if the score were last; zeros for the others."""
    if not plain.all():
        boxes, scores = np.zeros((len(plain), 4)), np.zeros(len(plain))
        boxes[plain], scores[plain] = _plain_values(rows, first[plain], plain[plain], scored)
        return boxes, scores
    scores = rows.numbers(first + 4).values if scored else np.zeros(len(plain))
    return rows.numbers(first, 4).values.reshape(-1, 4), scores


def _without_difficult_marks(rows: TextRows, source: Source) -> tuple[TextRows, Mask]:
    marked = rows.counts > 5 + source.scored
    marked[marked] = rows.match(rows.stops[marked] - 1, "(?i)^difficult$")
    return replace(rows, stops=rows.stops - marked) if marked.any() else rows, marked
