"""Ask each format whether files are its own. Files that none accepts get one plain error.

A reader is imported only for the kind of file that it reads, since each brings a library.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from boxscore.formats.errors import FormatError
from boxscore.formats.files import File
from boxscore.formats.options import FORMATS
from boxscore.formats.readers.reader import Reader
from boxscore.formats.source import Source

# For each kind of file, the modules whose READERS are asked, in order.
_MODULES = {
    "json": ("coco", "labelme", "huggingface", "label_studio", "createml", "table_files"),
    "xml": ("voc", "cvat"),
    "text": ("text_layouts", "text"),
}
_KIND_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    ".xml": "xml",
}
_PARQUET_MAGIC = b"PAR1"
_JSON_START = re.compile(rb'\s*(\[\s*[]{]|\{\s*["}])')
_XML_START = re.compile(rb"\s*<[?!a]")
_ADVICE_BY_SUFFIX = {
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz"), "unpack it first"),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "save the sheet as CSV"),
}


def kind_of(file: File) -> str:
    if file.head.startswith(_PARQUET_MAGIC):
        return "parquet"
    if file.suffix in _KIND_BY_SUFFIX:
        return _KIND_BY_SUFFIX[file.suffix]
    if _JSON_START.match(file.head):
        return "json"
    return "xml" if _XML_START.match(file.head) else "text"


def recognise(source: Source, files: list[File], *, trust_stated: bool = True) -> Reader | None:
    """The reader of one file, or of text files that go together.

    With `trust_stated`, a format that the options state gets the files without being asked.
    """
    file, stated = files[0], source.use_own("format")
    if file.suffix in _ADVICE_BY_SUFFIX:
        return None
    kind = kind_of(file) if len(files) == 1 else "text"
    if kind == "parquet":
        reader: Reader = _module("table_files").PARQUET
        return reader if stated in (None, "parquet", "huggingface") else None
    if kind == "csv" or (kind == "text" and len(files) == 1):
        table: Reader = _module("table_files").CSV
        trusted = trust_stated and stated == "csv"
        if trusted or (stated in (None, "csv", "huggingface") and table.accepts(source, file)):
            return table
        if kind == "csv" and stated is None:
            return None
    readers = _readers("text" if kind == "csv" else kind)
    # "jsonl" says how records are stored, and they may be those of any format.
    if stated and not (stated == "jsonl" and kind == "json"):
        readers = (reader for reader in readers if reader.name == stated)
        if trust_stated:
            return next(readers, None)
    if kind == "text" and file.suffix != ".txt" and not _is_text(file):
        return None
    sample = _sample(kind, files)
    return next((reader for reader in readers if reader.accepts(source, *sample)), None)


def not_recognised(source: Source, file: File) -> FormatError:
    if stated := source.use_own("format"):
        return FormatError(f"{file} is not in the {stated} format; check --{source.role}-format")
    if not file.head.strip():
        return FormatError(f"{file} is empty")
    advice = _ADVICE_BY_SUFFIX.get(file.suffix)
    if kind_of(file) == "csv":
        file.text()
        advice = _module("table_files").no_header(source, file)
    message = f"{file} is not in a format that Boxscore reads ({', '.join(FORMATS)})"
    return FormatError(f"{message}; {advice}" if advice else message)


def _is_text(file: File) -> bool:
    return bool(file.head.strip()) and b"\0" not in file.head


def _module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


def _readers(kind: str) -> Iterator[Reader]:
    for name in _MODULES[kind]:
        yield from _module(name).READERS


def _sample(kind: str, files: list[File]) -> tuple[Any, ...]:
    """What the `accepts` of that kind's readers take."""
    if kind == "json":
        return (_module("json_documents").preview(files[0]),)
    if kind == "xml":
        return (_module("xml_documents").root_tag(files[0]),)
    return _module("text_sample").sample_rows(files), files
