"""Masks as COCO's compressed run lengths: check them, write them, and intersect them.

A position counts pixels down the columns, left to right. A mask's "edges" are the positions at
which its runs of foreground start and stop, in turn. No position is ever used as an index.
"""

from typing import NamedTuple

import numpy as np

from boxscore.model import limits
from boxscore.model.inputs import Array

from ..runtime.compiler import kernel, step
from ..runtime.machine import as_int64, unsigned
from ..store.side import CROWD
from .inspection import mix
from .shape import FIRST_OWN_FAULT, SOUND, Examined

GARBLED, WRONG_TOTAL, FIRST_FREE_FAULT = range(FIRST_OWN_FAULT, FIRST_OWN_FAULT + 3)

# A character is 48 + five bits of a number, lowest first, and a bit that says that more follow.
# The top one of the last five is the sign. From the fourth on, a number is the difference between
# its run and the one two before.
_ZERO, _DIGIT_BITS, _DIGIT, _SIGN, _MORE, _CHARACTERS = 48, 5, 31, 16, 32, 64
_FIRST_DIFFERENCE = 3
LONGEST_NUMBER = 7  # characters
_MOST_PIXELS = limits.MASK_SIDE**2
_NOT_A_NUMBER = -(1 << 40)  # so that any run plus this is negative
_RECIPROCAL_BITS = (_MOST_PIXELS * limits.MASK_SIDE - 1).bit_length()  # enough to divide exactly
# By character: the number that it is by itself, as nearly every one is; or _NOT_A_NUMBER.
_SHORT_NUMBERS = np.full(256, _NOT_A_NUMBER)
_SHORT_NUMBERS[_ZERO : _ZERO + _MORE] = (np.arange(_MORE) ^ _SIGN) - _SIGN


class Texts(NamedTuple):
    characters: Array
    bounds: Array


class MaskColumn(NamedTuple):
    texts: Texts
    sizes: Array  # height and width
    tight: Array  # xywh, in float32
    pixels: Array


@step
def _short_number(characters: Array, at: int) -> int:
    number: int = _SHORT_NUMBERS[characters[unsigned(at)]]
    return number


@step
def _read_number(characters: Array, at: int, stop: int) -> tuple[int, int]:
    """The number, and where the next one starts."""
    number, shift = 0, 0
    for place in range(at, min(stop, at + LONGEST_NUMBER)):
        code = as_int64(characters[unsigned(place)]) - _ZERO
        if code < 0 or code >= _CHARACTERS:
            break
        number |= (code & _DIGIT) << shift
        shift += _DIGIT_BITS
        if not code & _MORE:
            return number - ((code & _SIGN) << (shift - _DIGIT_BITS + 1)), place + 1
    return _NOT_A_NUMBER, stop


@step
def write_run(characters: Array, at: int, run: int, index: int, two_before: int) -> int:
    """Returns where the next goes: at most LONGEST_NUMBER on, for runs of 0 to 2^31."""
    number = run - two_before if index >= _FIRST_DIFFERENCE else run
    if -_SIGN <= number < _SIGN:  # nearly always
        characters[unsigned(at)] = _ZERO + (number & _DIGIT)
        return at + 1
    while True:
        digit, number = number & _DIGIT, number >> _DIGIT_BITS
        more = number != -(digit >> _DIGIT_BITS - 1)
        characters[unsigned(at)] = _ZERO + digit + _MORE * more
        at += 1
        if not more:
            return at


@step
def _read_positions(texts: Texts, row: int, positions: Array) -> int:
    """Where each run ends, background and foreground in turn. Returns how many, or 0 if garbled.

    `positions` has room for one a character.
    """
    characters, at, stop = texts.characters, texts.bounds[row], texts.bounds[row + 1]
    earlier, latest, count, position = 0, 0, 0, 0  # the lengths of the last two runs
    while at < stop and position <= _MOST_PIXELS:
        while count >= _FIRST_DIFFERENCE and at < stop - 1:
            one = earlier + _short_number(characters, at)
            two = latest + _short_number(characters, at + 1)
            if one | two < 0:
                break
            earlier, latest, position, at = one, two, position + one + two, at + 2
            positions[unsigned(count)], positions[unsigned(count + 1)] = position - two, position
            count += 2
        if at < stop:
            number, at = _read_number(characters, at, stop)
            earlier, latest = latest, number + earlier * (count >= _FIRST_DIFFERENCE)
            if latest < 0:
                return 0
            position += latest
            positions[unsigned(count)], count = position, count + 1
    return count


@step
def read_edges(texts: Texts, row: int, edges: Array) -> int:
    """Of a sound mask; `edges` has room for one a character. Returns how many."""
    return _read_positions(texts, row, edges) & ~1


@step
def _drop_empty_runs(edges: Array, count: int) -> int:
    """So that equal pixels have equal edges. Returns how many are left."""
    repeats = 0
    for n in range(count - 1):
        repeats += edges[unsigned(n)] == edges[unsigned(n + 1)]
    if not repeats:
        return count
    kept = 0
    for n in range(count):
        if kept and edges[kept - 1] == edges[n]:
            kept -= 1
        else:
            edges[kept], kept = edges[n], kept + 1
    return kept


@step
def _describe(edges: Array, count: int, height: int, row: int, out: Examined) -> None:
    pixels, digest, top, bottom = 0, 0, height, 0
    reciprocal = (1 << _RECIPROCAL_BITS) // height + 1
    for n in range(count >> 1):  # with no branch, so that it becomes vector code
        start, stop = edges[unsigned(2 * n)], edges[unsigned(2 * n + 1)]
        y = start - (start * reciprocal >> _RECIPROCAL_BITS) * height  # far quicker than `%`
        top, bottom = min(top, y), max(bottom, y + stop - start)
        pixels += stop - start
        digest += mix(mix(start << 31, stop), 1)
    if bottom > height:  # a run goes on into the next column
        top, bottom = 0, height
    left, right = edges[0] // height, (edges[count - 1] - 1) // height + 1
    out.bounds[row, 0], out.bounds[row, 1] = left, top
    out.bounds[row, 2], out.bounds[row, 3] = right - left, bottom - top
    out.areas[row], out.digests[row] = pixels, mix(out.digests[row], digest)


@kernel
def examine_masks(
    texts: Texts, sizes: Array, positions: Array, out: Examined, first: int, last: int
) -> None:
    """Rows that have no fault so far must have sizes within the limits."""
    for row in range(first, last):
        if out.faults[row] == SOUND:
            height, width = as_int64(sizes[row, 0]), as_int64(sizes[row, 1])
            count = _read_positions(texts, row, positions)
            if count == 0 or positions[count - 1] != height * width:
                out.faults[row] = WRONG_TOTAL if count else GARBLED
            else:
                out.digests[row] = mix(height, width)
                edges = _drop_empty_runs(positions, count & ~1)
                if edges > 0:
                    _describe(positions, edges, height, row, out)


@step
def shared_pixels(ours: Array, our_count: int, theirs: Array, their_count: int) -> int:
    shared, i, j = 0, 0, 0
    while i < our_count and j < their_count:
        our_stop, their_stop = ours[unsigned(i + 1)], theirs[unsigned(j + 1)]
        start = max(ours[unsigned(i)], theirs[unsigned(j)])
        shared += max(min(our_stop, their_stop) - start, 0)
        # Mostly both go on to the next column, and a branch that is predicted spares a wait.
        if i + 2 < our_count and j + 2 < their_count:
            following = min(ours[unsigned(i + 2)], theirs[unsigned(j + 2)])
            if following >= max(our_stop, their_stop):
                i, j = i + 2, j + 2
                continue
        i += 2 * (our_stop <= their_stop)
        j += 2 * (our_stop > their_stop)
    return shared


@step
def _most_shared(ours: MaskColumn, row: int, theirs: MaskColumn, other: int) -> int:
    room = 1
    for axis in range(2):
        our_start, their_start = ours.tight[row, axis], theirs.tight[other, axis]
        stop = min(
            our_start + ours.tight[row, axis + 2], their_start + theirs.tight[other, axis + 2]
        )
        room *= max(int(stop - max(our_start, their_start)), 0)
    most: int = min(room, as_int64(ours.pixels[row]), as_int64(theirs.pixels[other]))
    return most


@kernel
def mask_ious(
    ours: MaskColumn,
    theirs: MaskColumn,
    flags: Array,
    rows: Array,
    objects: Array,
    least: float,
    edges: Array,
    out: Array,
) -> None:
    """Most pairs are ruled out by their areas and bounds, with no run read."""
    our_edges, their_edges = edges[0], edges[1]
    our_row, their_row, our_count, their_count = -1, -1, 0, 0
    for pair in range(len(rows)):
        row, other = as_int64(rows[pair]), as_int64(objects[pair])
        area, most = as_int64(ours.pixels[row]), _most_shared(ours, row, theirs, other)
        both, crowd = area + theirs.pixels[other], least > 0 and flags[other] & CROWD != 0
        out[pair] = 0.0
        if most == 0 or most / (area if crowd else both - most) < least:
            continue
        if row != our_row:
            our_row, our_count = row, read_edges(ours.texts, row, our_edges)
        if other != their_row:
            their_row, their_count = other, read_edges(theirs.texts, other, their_edges)
        shared = shared_pixels(our_edges, our_count, their_edges, their_count)
        out[pair] = shared / (area if crowd else both - shared)
