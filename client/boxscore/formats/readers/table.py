"""Tables with one box a row, whatever held them: CSV, Parquet, JSON records or a data frame."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boxscore.formats.annotations import Annotations, Locate
from boxscore.formats.errors import FormatError, counted, shown
from boxscore.formats.readers import arrow_columns as arrow
from boxscore.formats.readers.arrow_columns import Array
from boxscore.formats.readers.assembly import assemble
from boxscore.formats.readers.delimited import Table
from boxscore.formats.readers.splits import in_chosen_split
from boxscore.formats.readers.table_classes import columns_advice, read_classes
from boxscore.formats.readers.table_columns import (
    BOX_COLUMNS,
    COLUMNS_EXAMPLE,
    Roles,
    box_roles,
    find_roles,
    holds_boxes,
    plain_heading,
)
from boxscore.formats.readers.table_images import attach_sizes, read_images
from boxscore.formats.source import Source
from boxscore.formats.values import BLANKS, Column, Mask, text_of

_SIDES = {"truth": "truth", "detections": "detection"}


def stated_headings(source: Source) -> list[str] | None:
    stated = source.use_own("columns")
    if stated and not holds_boxes(stated.split(",")):
        raise FormatError(
            f"--{source.role}-columns must name the image and the box, as in {COLUMNS_EXAMPLE}"
        )
    return stated.split(",") if stated else None


def read_table(source: Source, table: Table) -> Annotations:
    roles = find_roles(table.headings)
    _refuse_repeats(source, table, roles)
    if source.scored and "score" not in roles:
        raise FormatError(
            f"{source}: detections need a score column; {columns_advice(source, table)}"
        )
    table = _chosen_rows(source, table, roles)

    def parsed(role: str, parse: Callable[[Array], Column]) -> Column | None:
        return parse(table.columns[roles[role][0]]) if role in roles else None

    numbers = partial(arrow.numbers, mark=table.mark)
    layout = box_roles(roles)
    columns = [table.columns[roles[role][0]] for role in layout]
    boxes, skipped = (
        _one_column_boxes(source, columns[0], table.locate)
        if len(columns) == 1
        else (numbers(*columns), np.zeros(len(columns[0]), np.bool_))
    )
    scores = parsed("score", numbers) if source.scored else None
    blank = _rows_without_box(source, boxes, scores) & ~skipped
    images, image, framed = read_images(table, roles)
    labels = read_classes(source, table, roles, image)
    if (nameless := (image < 0) & ~blank & ~skipped).any():
        place = table.locate(int(nameless.argmax()))
        source.reject(f"{place}: the image is missing", int(nameless.sum()))
    side = assemble(
        source,
        images=images,
        image=image,
        labels=labels,
        boxes=boxes,
        box_formats=BOX_COLUMNS[layout],
        locate=table.locate,
        scores=scores,
        crowd=parsed("crowd", arrow.flags),
        difficult=parsed("difficult", arrow.flags),
        area=parsed("area", numbers),
        skipped=skipped | blank | nameless,
    )
    side.normalized, side.lists_images, side.framed = None, False, framed
    side.numberings = frozenset({"table"})
    if "categoryid" in map(plain_heading, table.headings):
        side.numberings |= {"coco"}
        side.customary_box_format = "xywh" if layout == ("bbox",) else None
    attach_sizes(side, table, roles, image)
    return side


def _refuse_repeats(source: Source, table: Table, roles: Roles) -> None:
    spelled = [plain_heading(heading) for heading in table.headings]
    for role, (column, *_) in roles.items():
        if role not in ("row", "detail") and spelled.count(spelled[column]) > 1:
            raise FormatError(
                f"{source}: two columns are called {shown(table.headings[column])}; rename one"
            )


def _chosen_rows(source: Source, table: Table, roles: Roles) -> Table:
    """Those of one split; and of one side, in a table that Boxscore exported."""
    kept = np.ones(len(table.columns[0]), np.bool_)
    if "split" in roles:
        splits, index = arrow.distinct(table.columns[roles["split"][0]])
        kept &= in_chosen_split(source, [text_of(split) for split in splits])[index]
    if "side" in roles:
        sides, index = arrow.distinct(table.columns[roles["side"][0]])
        if set(sides) <= set(_SIDES.values()):
            kept &= np.array([side == _SIDES[source.role] for side in sides], np.bool_)[index]
        else:
            del roles["side"]
    if kept.all():
        return table
    rows = np.flatnonzero(kept)
    columns = [arrow.take(column, rows) for column in table.columns]
    return table._replace(columns=columns, locate=lambda row: table.locate(int(rows[row])))


def _one_column_boxes(source: Source, column: Array, locate: Locate) -> tuple[Column, Mask]:
    """From lists, or from text such as "[1, 2, 30, 40]". Also gives the rows that were rejected."""
    lists = column
    if not pa.types.is_nested(column.type):
        spaced = pc.replace_substring_regex(column.cast(pa.large_string()), r"[][(),;]", " ")
        lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(spaced))
    lengths = arrow.to_indices(pc.list_value_length(lists), missing=0)
    whole = np.flatnonzero(lengths == 4)
    wrong = (lengths != 4) & (lengths != 0)
    if (single := np.flatnonzero(lengths == 1)).size:
        spellings, index = arrow.distinct(pc.list_flatten(arrow.take(lists, single)))
        wrong[single] = np.array([text_of(text).lower() not in BLANKS for text in spellings])[index]
    if wrong.any():
        row = int(wrong.argmax())
        fault = f"the box {shown(column[row].as_py())} does not hold 4 numbers"
        source.reject(f"{locate(row)}: {fault}", int(wrong.sum()))
    if len(whole) == len(lengths):
        return arrow.numbers(pc.list_flatten(lists)), wrong
    found = arrow.numbers(pc.list_flatten(arrow.take(lists, whole)))
    values = np.full((len(lengths), 4), np.nan)
    values[whole] = found.values.reshape(-1, 4)
    return Column(values.ravel(), lambda n: lists[n // 4].as_py()[n % 4]), wrong


def _rows_without_box(source: Source, boxes: Column, scores: Column | None) -> Mask:
    """A row lists an image that has no boxes by leaving the box empty, or writing 0,0,0,0."""
    values = boxes.values.reshape(-1, 4)
    suspects = np.flatnonzero((values[:, 3] == 0) | np.isnan(values[:, 3]))
    zeros, empty = (values[suspects] == 0).all(axis=1), np.isnan(values[suspects]).all(axis=1)
    if scores is not None:  # With a score, it is a detection, however odd.
        unscored = ~(np.abs(scores.values[suspects]) > 0)
        zeros, empty = zeros & unscored, empty & unscored
    if zeros.any():
        source.note(f"{counted(int(zeros.sum()), 'row')} of 0,0,0,0 in {source} read as no box")
    blank = np.zeros(len(values), np.bool_)
    blank[suspects[zeros | empty]] = True
    return blank
