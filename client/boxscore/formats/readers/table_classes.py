"""A table's class column. A column that may be the class is never passed over in silence."""

import math

import numpy as np
import pyarrow as pa

from boxscore.formats.errors import FormatError, examples, shown
from boxscore.formats.readers import arrow_columns as arrow
from boxscore.formats.readers.assembly import Labels
from boxscore.formats.readers.delimited import Table
from boxscore.formats.readers.table_columns import COLUMNS_EXAMPLE, Roles, plain_heading
from boxscore.formats.source import Source
from boxscore.formats.values import Indices, number, text_of, whole_number

_SAMPLE = 200


def read_classes(source: Source, table: Table, roles: Roles, image: Indices) -> Labels | None:
    """None if the table has no classes. `image` is each row's."""
    unknown = {} if source.use_own("columns") else _unknown_columns(table, roles)
    if "class" not in roles:
        for n in sorted(unknown, key=lambda n: not _has_words(unknown[n]))[:1]:
            raise FormatError(
                f"{source} has no class column, unless it is {shown(table.headings[n])}; "
                f"{columns_advice(source, table, {n: 'class'})}, "
                "with skip for class if there is one class"
            )
        return None
    for n, column in unknown.items():
        if "frame" in roles and "video" not in roles and _parts_frames(column, image):
            raise FormatError(
                f"{source}: the frames start again for each {shown(table.headings[n])}; "
                f"{columns_advice(source, table, {n: 'video'})}"
            )
    if unknown:
        names = examples((table.headings[n] for n in unknown), 8)
        source.note(f"columns of {source} that are not read: {names}")
    return _one_class_column(source, table, roles["class"])


def columns_advice(source: Source, table: Table, renamed: dict[int, str] | None = None) -> str:
    headings = [
        (renamed or {}).get(n, plain_heading(h) or "skip") for n, h in enumerate(table.headings)
    ]
    example = ",".join(headings[:30]) if renamed else COLUMNS_EXAMPLE
    return f"name the columns in order, as in --{source.role}-columns {example}"


def _unknown_columns(table: Table, roles: Roles) -> dict[int, Labels]:
    """Those with words, or with whole numbers under a heading."""
    # With no class column, even one that usually means something else may be the class.
    known = {n for role, own in roles.items() for n in own if role != "detail" or "class" in roles}
    columns = {
        n: arrow.distinct(column)
        for n, column in enumerate(table.columns)
        if n not in known and not pa.types.is_nested(column.type)
    }

    def is_numbered(n: int) -> bool:
        values = [value for value in columns[n].distinct[:_SAMPLE] if text_of(value)]
        is_named = bool(plain_heading(table.headings[n])) and n not in roles.get("detail", ())
        return is_named and bool(values) and None not in map(whole_number, values)

    return {n: column for n, column in columns.items() if _has_words(column) or is_numbered(n)}


def _parts_frames(column: Labels, image: Indices) -> bool:
    """Whether each value has one run of rows, and the runs share frames, as videos would."""
    runs = np.count_nonzero(np.diff(column.position)) + 1
    frames = Labels(range(image.max(initial=0) + 2), image + 1)
    pairs, alone = (len(arrow.combinations(parts)[0]) for parts in ([frames, column], [frames]))
    return bool(runs == len(column.distinct) <= len(image) / 2 and pairs > alone)


def _has_words(column: Labels) -> bool:
    return any(map(_is_word, column.distinct[:_SAMPLE]))


def _is_word(value: object) -> bool:
    return isinstance(value, str) and math.isinf(number(value, "," if "," in value else "."))


def _one_class_column(source: Source, table: Table, columns: list[int]) -> Labels:
    """Several must agree, as a class's number and its name do. Then names are better."""
    every = {n: arrow.distinct(table.columns[n]) for n in columns}
    filled = {n: c for n, c in every.items() if any(map(text_of, c.distinct))} or every
    first, *others = filled.values()
    if others:
        groupings = [[labels] for labels in filled.values()] + [list(filled.values())]
        if len({len(arrow.combinations(grouping)[0]) for grouping in groupings}) > 1:
            renamed = dict.fromkeys(filled, "skip") | {min(filled): "class"}
            raise FormatError(
                f"{source}: {' or '.join(shown(table.headings[n]) for n in filled)} could be the "
                f"class, and they differ; {columns_advice(source, table, renamed)}"
            )
    return next((c for c in filled.values() if _has_words(c)), first)
