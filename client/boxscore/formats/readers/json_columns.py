"""A long JSON array of COCO records, straight to columns, with no Python code run per record.

The array is read in slices small enough to stay in the processor's cache. Each slice takes the
faster of two routes that it fits.
"""

import importlib.util
import re
from collections.abc import Callable, Iterator

import msgspec
import numpy as np

from boxscore.formats.values import Floats

Columns = dict[str, Floats]

_SLICE_BYTES = 1 << 17
_BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
_SHORTEST_RECORD = len('{"category_id":0,"bbox":[0,0,0,0]}')
_NUMERALS = b"-.0123456789"
_PLAIN_KEY = re.compile(r"[A-Za-z_]+")
_MESSAGEPACK_FLOAT = 0xCB
_MESSAGEPACK_FLOAT_BYTES = 9


def float_columns(array: memoryview, blank: msgspec.Struct) -> Columns:
    """A column for each field of `blank`, a record whose floats and tuples of floats are all zero.

    Raises msgspec.DecodeError if any record does not fit its type.
    """
    fields = msgspec.structs.asdict(blank)
    # Room for the most records that could fit; pages that are never written cost nothing.
    room = len(array) // _SHORTEST_RECORD + 1
    columns = {name: np.empty((room, np.size(value))) for name, value in fields.items()}
    general = _general_reader(blank)
    uniform = _uniform_reader(array, type(blank))
    filled = 0
    for piece in _slices(array):
        part = (uniform and uniform(piece)) or general(piece)
        count = len(part.get(next(iter(fields)), ()))  # the first has no default
        for name, values in part.items():
            columns[name][filled : filled + count] = values
        filled += count
    return {
        name: columns[name][:filled].reshape(filled, *np.shape(value))
        for name, value in fields.items()
    }


def _slices(array: memoryview) -> Iterator[bytes]:
    # A cut inside a string or a nested list leaves a slice unbalanced, which the decoder refuses.
    start, opening = 0, b""
    while cut := _BETWEEN_RECORDS.search(array, start + _SLICE_BYTES):
        yield b"".join((opening, array[start : cut.start(1)], b"]"))
        start, opening = cut.end(1), b"["
    yield b"".join((opening, array[start:]))


def _general_reader(blank: msgspec.Struct) -> Callable[[bytes], Columns]:
    """msgspec decodes the records and encodes them again as MessagePack. There every float has
    the same length, so numpy can read each field at a fixed stride."""
    decode = msgspec.json.Decoder(list[type(blank)]).decode  # type: ignore[misc]
    encode = msgspec.msgpack.Encoder().encode
    sample = encode(blank)
    strides = len(sample), _MESSAGEPACK_FLOAT_BYTES
    fields = [
        (name, np.size(value), sample.index(_MESSAGEPACK_FLOAT, sample.index(name.encode())) + 1)
        for name, value in msgspec.structs.asdict(blank).items()
    ]

    def read(piece: bytes) -> Columns:
        packed = encode(records := decode(piece))
        header = len(packed) - len(records) * len(sample)
        return {
            name: np.ndarray((len(records), width), ">f8", packed, header + offset, strides)
            for name, width, offset in (fields if records else ())
        }

    return read


def _uniform_reader(
    array: memoryview, kind: type[msgspec.Struct]
) -> Callable[[bytes], Columns | None] | None:
    """For records that differ from the first only in their numerals, as a program writes them.

    With all but numerals and commas blanked, a slice of those is one flat list of numbers, which
    simdjson parses with no Python object for any of them.
    """
    gap = _BETWEEN_RECORDS.search(array[:_SLICE_BYTES])
    # pysimdjson is installed only where it has wheels: up to Python 3.13.
    if gap is None or importlib.util.find_spec("simdjson") is None:
        return None
    import simdjson

    first = bytes(array[: gap.start() + 1]).lstrip().removeprefix(b"[").lstrip()
    spans = _spans(first)
    if spans is None:
        return None
    defaults = msgspec.structs.asdict(msgspec.json.decode(first, type=kind))
    width = max(span.stop for span in spans.values())
    skeleton, separator = first.translate(None, _NUMERALS), bytes(gap[0][1:-1])
    parser = simdjson.Parser()

    def read(piece: bytes) -> Columns | None:
        try:
            flat = parser.parse(_blank_all_but_numbers(piece).data)
            values = np.frombuffer(flat.as_buffer(of_type="d"))  # type: ignore[union-attr]
        except (ValueError, RuntimeError):
            return None
        count, rest = divmod(len(values), width)
        found = piece.translate(None, _NUMERALS).strip()
        if rest or found[1:-1].strip() + separator != (skeleton + separator) * count:
            return None
        if found[:1] + found[-1:] != b"[]":
            return None
        matrix = values.reshape(count, width)
        return {
            name: matrix[:, spans[name]] if name in spans else np.array(default)[None]
            for name, default in defaults.items()
        }

    return read


def _spans(record: bytes) -> dict[str, slice] | None:
    """Where each key's values lie among a record's numbers, if it holds nothing but numbers."""
    try:
        values = msgspec.json.decode(record, type=dict[str, float | list[float]])
    except msgspec.DecodeError:
        return None
    spans, start = {}, 0
    for key, value in values.items():
        spans[key] = slice(start, start := start + np.size(value))
    plain = all(_PLAIN_KEY.fullmatch(key) for key in spans)
    return spans if plain and start == record.count(b",") + 1 else None


def _blank_all_but_numbers(piece: bytes) -> np.ndarray:
    text = np.frombuffer(piece, np.uint8)
    # The comma, the minus, the point and the digits are neighbours in ASCII; bytes wrap around.
    blanked: np.ndarray = text - ord(",")
    kept = blanked <= ord("9") - ord(",")
    blanked += ord(",") - ord(" ")
    blanked *= kept.view(np.uint8)
    blanked += ord(" ")
    blanked[0], blanked[-1] = b"[]"
    return blanked
