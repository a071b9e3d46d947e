"""A long JSON array of numeric records, straight to a matrix.

msgspec decodes a slice small enough to stay in the processor's cache and encodes it again as
MessagePack. There every float takes nine bytes, so numpy reads the records at a fixed stride and
no Python code runs per record.
"""

import re
from collections.abc import Iterator

import msgspec
import numpy as np

from boxscore.formats._values import Floats

_SLICE_BYTES = 1 << 16
_BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
_FLOAT_TAG = 0xCB


def float_matrix(array: memoryview, blank: msgspec.Struct) -> Floats:
    """One row a record, one column a float. `blank` is a record of zeros, to learn the layout.

    Raises msgspec.DecodeError if any record does not fit.
    """
    decode = msgspec.json.Decoder(list[type(blank)]).decode  # type: ignore[misc]
    encode = msgspec.msgpack.Encoder().encode
    sample = encode(blank)
    offsets = [n + 1 for n, byte in enumerate(sample) if byte == _FLOAT_TAG]
    names = [str(offset) for offset in offsets]
    formats = [">f8"] * len(names)
    wire = np.dtype(
        {"names": names, "formats": formats, "offsets": offsets, "itemsize": len(sample)}
    )
    native = np.dtype([(name, "f8") for name in names])
    parts = []
    for piece in _slices(array):
        records = decode(piece)
        packed = encode(records)
        header = len(packed) - len(records) * wire.itemsize
        parts.append(np.frombuffer(packed, wire, offset=header).astype(native).view(np.float64))
    return np.concatenate(parts).reshape(-1, len(names))


def _slices(array: memoryview) -> Iterator[bytes]:
    # A cut inside a string or a nested list leaves a slice unbalanced, which the decoder refuses.
    start, opening = 0, b""
    while cut := _BETWEEN_RECORDS.search(array, start + _SLICE_BYTES):
        yield b"".join((opening, array[start : cut.start(1)], b"]"))
        start, opening = cut.end(1), b"["
    yield b"".join((opening, array[start:]))
