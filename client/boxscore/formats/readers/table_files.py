"""What holds tables: CSV, Parquet, JSON records and data frames."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from boxscore.formats import limits
from boxscore.formats.annotations import Annotations, Locate
from boxscore.formats.errors import FormatError, examples, shown
from boxscore.formats.files import File
from boxscore.formats.readers import arrow_columns as arrow
from boxscore.formats.readers import huggingface
from boxscore.formats.readers.arrow_columns import Array
from boxscore.formats.readers.delimited import Table, find_header, read_delimited
from boxscore.formats.readers.json_documents import Preview, Record, read_records
from boxscore.formats.readers.reader import Reader, Spread
from boxscore.formats.readers.table import read_table, stated_headings
from boxscore.formats.readers.table_columns import (
    COLUMNS_EXAMPLE,
    box_roles,
    find_roles,
    holds_boxes,
    number_columns,
    plain_heading,
)
from boxscore.formats.source import Source
from boxscore.formats.values import text_of


def _accepts_csv(source: Source, file: File) -> bool:
    return bool(source.use_own("columns")) or find_header(file, holds_boxes) is not None


def _read_csv(source: Source, files: list[File]) -> Annotations:
    (file,) = files
    header = find_header(file, holds_boxes, stated_headings(source))
    if header is None:
        raise FormatError(f"{file}: {no_header(source, file)}")
    return _read(
        source, file, read_delimited(source, file, header, number_columns(header.headings))
    )


def no_header(source: Source, file: File) -> str:
    first = file.head.decode(errors="replace").lstrip().partition("\n")[0].strip()
    return (
        f"no header names an image and a box (the file starts {shown(first)}); "
        f"name the columns in order, as in --{source.role}-columns {COLUMNS_EXAMPLE}"
    )


def _accepts_records(source: Source, preview: Preview) -> bool:
    records = preview.records or ()
    stated = records and source.use_own("columns")
    return bool(stated) or any(holds_boxes(list(_flat(record))) for record in records)


def _read_records(source: Source, files: list[File]) -> Annotations:
    (file,) = files
    places: list[str] = []
    cells: dict[str, list[str]] = {}
    for place, record in read_records(source, file, "record"):
        for heading, value in _flat(record).items():
            column = cells.setdefault(heading, [])
            column += [""] * (len(places) - len(column))
            column.append(json.dumps(value) if type(value) is list else text_of(value))
        places.append(place)
        if len(cells) > limits.TABLE_COLUMNS:
            raise FormatError(f"{file} has over {limits.TABLE_COLUMNS:,} different keys")
    source.check_rejected(len(places))
    columns = [arrow.from_texts(c + [""] * (len(places) - len(c))) for c in cells.values()]
    return _read(source, file, _headed(source, Table(list(cells), columns, places.__getitem__)))


def _flat(record: Record) -> Record:
    """A box such as {"box": {"xmin": 1, ...}} becomes columns of its own."""
    flat: Record = {}
    for key, value in record.items():
        flat |= (
            value if type(value) is dict and plain_heading(key) in ("box", "bbox") else {key: value}
        )
    return flat


def _read_parquet(source: Source, files: list[File]) -> Annotations:
    from boxscore.formats.readers.parquet import read_parts

    table, locate = read_parts(source, files)
    side = _read_arrow(source, files[0], table, locate)
    if side.format == "huggingface":
        huggingface.name_by_features(side, (table.schema.metadata or {}).get(b"huggingface", b"{}"))
    return side


def read_frame(source: Source, frame: Any) -> Annotations:
    """pandas, or anything that offers Arrow's stream: polars, pyarrow or DuckDB."""
    try:
        table = _from_pandas(frame) if hasattr(frame, "reset_index") else pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise FormatError(f"{source}: the data frame cannot be read ({error})") from None
    return _read_arrow(source, File(str(source)), table, lambda row: f"{source}, row {row + 1}")


def _from_pandas(frame: Any) -> Any:
    def column(series: Any) -> Array:
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # mixed types, or objects such as tensors
            return pa.array(series.map(_object_text), pa.string(), from_pandas=True)

    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return pa.table([column(series) for _, series in frame.items()], list(map(str, frame.columns)))


def _object_text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    return "" if value is None or value != value else str(value)


def _read_arrow(source: Source, file: File, table: Any, locate: Locate) -> Annotations:
    columns = list(_plain_columns(zip(table.column_names, table.columns, strict=True)))
    headings = [heading for heading, _ in columns]
    return _read(source, file, _headed(source, Table(headings, [c for _, c in columns], locate)))


def _plain_columns(columns: Any) -> Iterator[tuple[str, Array]]:
    """Only numbers, text and lists of them: each other type becomes text, or an empty column."""
    for heading, column in columns:
        kind, is_box = column.type, "bbox" in find_roles([heading])
        if plain_heading(heading) == "objects":
            yield heading, column
        elif pa.types.is_struct(kind) and (is_box or plain_heading(heading) == "image"):
            names = [field.name for field in kind]
            yield from _plain_columns(zip(names, column.flatten(), strict=True))
        elif (
            is_box
            and pa.types.is_nested(kind)
            and kind.num_fields == 1
            and _is_plain(kind.field(0).type)
        ):
            yield heading, column.cast(pa.large_list(kind.field(0).type))
        elif _is_plain(kind):
            yield heading, column
        else:
            yield heading, _as_text(column)


def _is_plain(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_integer(kind)) or kind in (
        pa.float32(),
        pa.float64(),
        pa.string(),
        pa.large_string(),
    )


def _as_text(column: Array) -> Array:
    try:
        if pa.types.is_float16(column.type):
            return column.cast(pa.float32())
        return column.cast(pa.large_string())
    except pa.ArrowException:
        return pa.nulls(len(column), pa.large_string())


def _headed(source: Source, table: Table) -> Table:
    if stated := stated_headings(source):
        if len(stated) > len(table.headings):
            raise FormatError(
                f"--{source.role}-columns names {len(stated)} columns, and {source} has "
                f"{len(table.headings)}: {examples(table.headings, 12)}"
            )
        return table._replace(headings=stated + [""] * (len(table.headings) - len(stated)))
    if not holds_boxes(table.headings):
        raise FormatError(
            f"{source}: the columns ({examples(table.headings, 12)}) do not name an image and a "
            f"box; name them in order, as in --{source.role}-columns {COLUMNS_EXAMPLE}"
        )
    return table


def _read(source: Source, file: File, table: Table) -> Annotations:
    roles = find_roles(table.headings)
    if box_roles(roles):
        return read_table(source, table)
    keys = {
        "file_name": "image",
        "image_id": "image_id",
        "width": "width",
        "height": "height",
        "objects": "objects",
    }
    try:
        cells = {
            key: table.columns[roles[role][0]].to_pylist()
            for key, role in keys.items()
            if role in roles
        }
    except (ValueError, OverflowError) as error:  # a time that Python cannot hold
        raise FormatError(f"{source}: the objects cannot be read ({error})") from None
    records = (dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))
    placed = ((f"{source}, record {n}", record) for n, record in enumerate(records, start=1))
    return huggingface.read_images(source, [(file, placed)])


CSV = Reader("csv", _accepts_csv, _read_csv)
PARQUET = Reader("parquet", lambda *_: True, _read_parquet, Spread.PARTS)
READERS = (Reader("jsonl", _accepts_records, _read_records),)
