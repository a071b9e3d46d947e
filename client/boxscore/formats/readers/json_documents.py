"""JSON and JSON Lines: a preview to recognise them by, and their whole content."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from boxscore.formats.errors import BadBox, FormatError, shown
from boxscore.formats.files import File
from boxscore.formats.source import Source

LINES_SUFFIXES = (".jsonl", ".ndjson")
# What a parser raises for content that it cannot take, UnicodeDecodeError included.
PARSE_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)

_LINE_END = re.compile(r"\r\n|\r|\n")
_BETWEEN_VALUES = re.compile(r"[\s,\[]*")
_PREVIEWED_RECORDS = 5

Record = dict[str, Any]

# A file is read just after its preview. Only one is kept, since it holds its file open.
_latest_members: WeakKeyDictionary[File, dict[str, msgspec.Raw]] = WeakKeyDictionary()


class Preview(NamedTuple):
    # The keys of a document that is one object.
    keys: frozenset[str] = frozenset()
    # The first few objects of an array or of JSON Lines; None for any other document.
    records: list[Record] | None = None

    def has_record_with(self, *alternatives: tuple[str, ...]) -> bool:
        """Whether a record has one key of each of these groups."""
        return any(
            all(not record.keys().isdisjoint(keys) for keys in alternatives)
            for record in self.records or ()
        )


def preview(file: File) -> Preview:
    if is_lines(file) or file.head.lstrip().startswith(b"["):
        if first := _leading_records(file.head.decode(errors="ignore")):
            return Preview(records=first)
        if is_lines(file):
            lines = file.read().split(b"\n", _PREVIEWED_RECORDS)
            return Preview(
                records=_leading_records(b"".join(lines[:-1] or lines).decode(errors="ignore"))
            )
    try:
        return Preview(frozenset(members(file)))
    except FormatError:
        raise
    except PARSE_ERRORS:
        document = read_json(file)
    if isinstance(document, list):
        records = [record for record in document[:_PREVIEWED_RECORDS] if type(record) is dict]
        return Preview(records=records) if records or not document else Preview()
    return Preview(frozenset(document if isinstance(document, dict) else ()))


def members(file: File) -> dict[str, msgspec.Raw]:
    """Of a document that is one object, with its values left unread."""
    if (found := _latest_members.get(file)) is None:
        found = msgspec.json.decode(file.view(), type=dict[str, msgspec.Raw])
        _latest_members.clear()
        _latest_members[file] = found
    return found


def is_lines(file: File) -> bool:
    first, _, rest = file.head.lstrip().partition(b"\n")
    if first.startswith(b"["):
        return False
    is_object = first.startswith(b"{") and first.rstrip().endswith(b"}")
    return file.suffix in LINES_SUFFIXES or (is_object and rest.lstrip().startswith(b"{"))


def _leading_records(text: str) -> list[Record]:
    records: list[Record] = []
    decode, end = json.JSONDecoder().raw_decode, 0
    while len(records) < _PREVIEWED_RECORDS and (gap := _BETWEEN_VALUES.match(text, end)):
        try:
            record, end = decode(text, gap.end())
        except PARSE_ERRORS:
            break
        if type(record) is not dict:
            break
        records.append(record)
    return records


def read_json(file: File) -> Any:
    content = file.read()
    try:
        return json.loads(content)
    except UnicodeDecodeError as error:
        raise file.not_utf8(error) from None
    except json.JSONDecodeError as error:
        place = f"{file}, line {error.lineno}, column {error.colno}"
        raise FormatError(f"{place}: {_fault(error)}") from None
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{file}: {_fault(error)}") from None


def read_records(source: Source, file: File, noun: str) -> Iterator[tuple[str, Record]]:
    """The objects of an array or of JSON Lines, each with its place."""
    if not is_lines(file):
        document = read_json(file)
        yield from objects_in(
            source, document if type(document) is list else [document], file, noun
        )
        return
    for n, line in enumerate(_LINE_END.split(file.text()), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except PARSE_ERRORS as error:
            source.reject(f"{file}, line {n}: {_fault(error)}")
            continue
        if type(record) is dict:
            yield f"{file}, line {n}", record
        else:
            source.reject(f"{file}, line {n}: this is not a JSON object")


def objects_in(
    source: Source, items: Any, place: object, noun: str
) -> Iterator[tuple[str, Record]]:
    """The objects of a list, each with its place. A list that is absent holds none."""
    if items is not None and type(items) is not list:
        source.reject(f"{place}: the {noun}s are not a list")
        return
    for n, item in enumerate(items or (), start=1):
        if type(item) is dict:
            yield f"{place}, {noun} {n}", item
        else:
            source.reject(f"{place}, {noun} {n}: this is not a JSON object")


def member(record: Record, key: str) -> Record:
    """The object under a key of a box's record. Raises BadBox."""
    if type(value := record.get(key)) is not dict:
        raise BadBox(f'there is no object of "{key}"')
    return value


def four_numbers(box: Any, key: str) -> list[Any]:
    """Raises BadBox."""
    if type(box) is not list or len(box) != 4:
        raise BadBox(f'"{key}" is {shown(box)}; it must be a list of 4 numbers')
    return box


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg})"
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply to be annotations"
    return "the JSON holds a number with thousands of digits"
