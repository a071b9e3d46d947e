"""The masks of a long JSON array of COCO records, with no Python object for a run or a vertex.

Each function raises BadBox, or one of msgspec's errors, for records that are not all plain.
"""

import importlib.util
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from boxscore.formats import outlines
from boxscore.formats.errors import BadBox
from boxscore.formats.source import Source
from boxscore.formats.values import Floats, Indices, Mask
from boxscore.model.masks import Masks
from boxscore.model.ragged import Ragged, bounds_of

_PEEK_BYTES, _SLICE_BYTES, _THREADS = 1 << 16, 1 << 21, 2
# What stands round a mask's size and its text, in the order of pycocotools.
_COMPRESSED = re.compile(
    rb'("segmentation"\s*:\s*\{\s*)"size"\s*:\s*\[[\d,\s]*\](\s*,\s*"counts"\s*:\s*")[^"]*("\s*\})'
)
_BETWEEN_MASKS = re.compile(rb'"segmentation"')
_MASKS_AT_ONCE = 500  # so that their text stays in the processor's cache
_RING_DEPTH = 3  # in a list of masks, each a list of rings


class _Segmented(msgspec.Struct, gc=False):
    segmentation: msgspec.Raw


def cut_compressed(array: memoryview) -> tuple[memoryview, Ragged] | None:
    """Results less their masks' text, with "size" as a key of the record; and that text.

    What is left is only numbers, which are read several times as fast. None unless a program
    wrote every mask alike.
    """
    if (first := _COMPRESSED.search(array[:_PEEK_BYTES])) is None:
        return None
    wrappers = list(first.groups())
    cuts = [0]
    while cut := _BETWEEN_MASKS.search(array, cuts[-1] + _SLICE_BYTES):
        cuts.append(cut.start())
    slices = [array[start:stop] for start, stop in zip(cuts, [*cuts[1:], len(array)], strict=True)]
    with ThreadPoolExecutor(_THREADS) as pool:
        parts = list(pool.map(lambda piece: _cut(piece, wrappers), slices))
    if not all(parts):
        return None
    rests, texts = zip(*filter(None, parts), strict=True)
    return memoryview(b"".join(rests)), Ragged.joined(texts)


def _cut(piece: memoryview, wrappers: list[bytes]) -> tuple[Any, Ragged] | None:
    """`wrappers` stand before a mask's size, between that and its text, and after the text."""
    text, (opening, middle, closing) = np.frombuffer(piece, np.uint8), wrappers
    quotes = np.flatnonzero(text == ord('"'))
    keys = np.flatnonzero(np.diff(quotes[:-2]) == len('"counts'))
    keys = keys[(keys >= 4) & (text[quotes[keys] + 1] == ord("c"))]
    first, start, stop = quotes[keys - 4], quotes[keys + 2] + 1, quotes[keys + 3]
    edges = [first, first + len(opening), start - len(middle), start, stop, stop + len(closing)]
    offsets = np.concatenate([[0], np.column_stack(edges).ravel(), [len(text)]])
    if np.diff(offsets).min() < 0:
        return None
    # In turn: what is kept, `opening`, the size, `middle`, the text and `closing`.
    kinds = np.arange(len(offsets) - 1) % len(edges)
    is_kept, is_text = (kinds == 0) | (kinds == 2), kinds == 4
    rest, characters, around = _joined_parts(piece, offsets, is_kept, is_text, ~is_kept & ~is_text)
    escapes = np.flatnonzero(characters == ord("\\"))
    if around.tobytes() != b"".join(wrappers) * len(keys):
        return None
    if not np.array_equal(escapes[::2] + 1, escapes[1::2]):  # an escape of another character
        return None
    between = np.concatenate([[0], escapes, [len(characters)]])
    (plain,) = _joined_parts(characters, between, np.arange(len(between) - 1) % 2 == 0)
    bounds = bounds_of(stop - start)
    return rest, Ragged(plain, bounds - escapes[::2].searchsorted(bounds))


def _joined_parts(content: Any, offsets: Indices, *choices: Mask) -> list[Any]:
    """Cut bytes at the offsets, and join the parts of each choice. Arrow copies whole parts."""
    import pyarrow as pa

    from boxscore.formats.readers.arrow_columns import take

    buffers = [None, pa.py_buffer(offsets.astype(np.int64)), pa.py_buffer(content)]
    parts = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)
    lengths = np.diff(offsets)
    return [
        np.frombuffer(
            take(parts, np.flatnonzero(one)).buffers()[2] or b"", np.uint8, lengths[one].sum()
        )
        for one in choices
    ]


def any_masks(source: Source, array: memoryview) -> Masks:
    """Polygons, run lengths, or some of each."""
    masks = [row.segmentation for row in msgspec.json.decode(array, type=list[_Segmented])]
    is_polygon = np.array([memoryview(mask)[0] == ord("[") for mask in masks], np.bool_)

    def listed(rows: Indices) -> bytes:
        return b"[%s]" % b",".join([masks[n] for n in rows.tolist()])

    others = msgspec.json.decode(listed(np.flatnonzero(~is_polygon)), type=list[dict[str, Any]])
    encoded: Any = outlines.column_of(source, others)
    sizes = np.zeros((len(masks), 2), np.int32)
    sizes[~is_polygon] = encoded.sizes
    before = bounds_of(~is_polygon)  # how many of the rows before each are run lengths
    parts = {name: Ragged(part.values, part.bounds[before]) for name, part in encoded.parts.items()}
    if len(rows := np.flatnonzero(is_polygon)):
        groups = np.array_split(rows, len(rows) // _MASKS_AT_ONCE + 1)
        numbers, lengths = zip(*(_polygons(listed(group)) for group in groups), strict=True)
        values, rings = np.concatenate(numbers), Ragged.joined(lengths)
        parts["rings"] = Ragged(rings.values, rings.bounds[bounds_of(is_polygon)])
        parts["polygons"] = Ragged(values, bounds_of(rings.values)[parts["rings"].bounds])
    return Masks(sizes, **parts)


def _polygons(listed: bytes) -> tuple[Floats, Ragged]:
    """Of a JSON list of masks: all their numbers, and how many each one's rings have."""
    text = np.frombuffer(listed, np.uint8)
    brackets = np.flatnonzero((text == ord("[")) | (text == ord("]")))
    opens = text[brackets] == ord("[")
    depths = np.cumsum(np.where(opens, 1, -1))
    rings, masks = (np.flatnonzero(opens & (depths == _RING_DEPTH - up)) for up in (0, 1))
    commas = np.flatnonzero(text == ord(",")).searchsorted(brackets)
    lengths = commas[rings + 1] - commas[rings] + 1
    bounds = np.append(rings.searchsorted(masks), len(rings))
    values = _all_numbers(listed)
    is_plain = (
        depths.max() == _RING_DEPTH and lengths.sum() == len(values) and np.diff(bounds).all()
    )
    if not is_plain or (lengths % 2).any():
        raise BadBox("these are not polygons")
    return values, Ragged(lengths.astype(np.int32), bounds)


def _all_numbers(listed: bytes) -> Floats:
    if importlib.util.find_spec("simdjson") is None:
        masks = msgspec.json.decode(listed, type=list[list[list[float]]])
        return np.fromiter(chain.from_iterable(chain.from_iterable(masks)), np.float64)
    import simdjson

    try:
        return np.frombuffer(simdjson.Parser().parse(listed).as_buffer(of_type="d"))  # type: ignore[union-attr]
    except (TypeError, ValueError, RuntimeError):
        raise BadBox("these are not numbers") from None
