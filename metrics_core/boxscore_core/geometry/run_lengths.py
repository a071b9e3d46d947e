"""Masks as COCO's compressed run lengths: check them, write them, and intersect them.

A position counts pixels down the columns, left to right. A mask's "edges" are the positions at
which its runs of foreground start and stop, in turn. No position is ever used as an index.
"""

from typing import NamedTuple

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
_NOT_A_NUMBER = -(1 << 40)


class Texts(NamedTuple):
    characters: Array
    bounds: Array


class MaskColumn(NamedTuple):
    texts: Texts
    sizes: Array  # height and width
    tight: Array  # xywh, in float32
    pixels: Array


@step
def _read_number(characters: Array, at: int, stop: int) -> tuple[int, int]:
    """The number, and where the next one starts."""
    code = as_int64(characters[unsigned(at)]) - _ZERO
    if code & ~_DIGIT == 0:  # nearly always
        return (code ^ _SIGN) - _SIGN, at + 1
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
def _read_short_pair(characters: Array, at: int) -> tuple[int, int, bool]:
    """Two numbers, and whether each is indeed one character."""
    one = as_int64(characters[unsigned(at)]) - _ZERO
    two = as_int64(characters[unsigned(at + 1)]) - _ZERO
    return (one ^ _SIGN) - _SIGN, (two ^ _SIGN) - _SIGN, (one | two) & ~_DIGIT == 0


@step
def write_run(characters: Array, at: int, run: int, index: int, two_before: int) -> int:
    """Returns where the next goes: at most LONGEST_NUMBER on, for runs of 0 to 2^31."""
    number = run - two_before if index >= _FIRST_DIFFERENCE else run
    while True:
        digit, number = number & _DIGIT, number >> _DIGIT_BITS
        more = number != -(digit >> _DIGIT_BITS - 1)
        characters[unsigned(at)] = _ZERO + digit + _MORE * more
        at += 1
        if not more:
            return at


@step
def _examine(texts: Texts, row: int, height: int, width: int, out: Examined) -> int:
    characters, at, stop = texts.characters, texts.bounds[row], texts.bounds[row + 1]
    total = height * width
    gap, run, index, position, pixels, digest = 0, 0, 0, 0, 0, mix(height, width)
    first, last, top, bottom, y = total, 0, height, 0, 0
    while at < stop:
        # Most masks mostly move one column on with each gap and run, both of one character.
        while index > _FIRST_DIFFERENCE and at + 1 < stop:
            gap_change, run_change, are_short = _read_short_pair(characters, at)
            next_gap, next_run = gap + gap_change, run + run_change
            next_y = y + next_gap - height
            if not are_short or (next_gap | next_run - 1 | next_y | height - next_y - next_run) < 0:
                break
            gap, run, y, at = next_gap, next_run, next_y + next_run, at + 2
            position, pixels = position + gap + run, pixels + run
            first, last = min(first, position - run), position
            top, bottom, digest = (
                min(top, next_y),
                max(bottom, y),
                mix(digest, position << 31 ^ run),
            )
        if at == stop:
            break
        number, at = _read_number(characters, at, stop)
        gap = number + gap * (index >= _FIRST_DIFFERENCE)
        position += gap
        if gap < 0 or position > total:
            return GARBLED if gap < 0 else WRONG_TOTAL
        if at == stop:
            break
        number, at = _read_number(characters, at, stop)
        run = number + run * (index > 0)
        if run < 0:
            return GARBLED
        index, y = index + 2, y + gap
        y -= height * (y >= height)
        if y >= height:
            y %= height
        if run:
            first, last = min(first, position), position + run
            top, bottom = min(top, y), max(bottom, y + run)
        position, y, pixels = position + run, y + run, pixels + run
        digest = mix(digest, position << 31 ^ run)
    if position != total:
        return WRONG_TOTAL
    out.digests[row], out.areas[row] = digest, pixels
    if pixels:
        left, right = first // height, (last - 1) // height + 1
        if bottom > height:  # a run goes on into the next column
            top, bottom = 0, height
        out.bounds[row, 0], out.bounds[row, 1] = left, top
        out.bounds[row, 2], out.bounds[row, 3] = right - left, bottom - top
    return SOUND


@kernel
def examine_masks(texts: Texts, sizes: Array, out: Examined, first: int, last: int) -> None:
    """Rows that have no fault so far must have sizes within the limits."""
    for row in range(first, last):
        if out.faults[row] == SOUND:
            height, width = as_int64(sizes[row, 0]), as_int64(sizes[row, 1])
            out.faults[row] = _examine(texts, row, height, width, out)


@step
def read_edges(texts: Texts, row: int, edges: Array) -> int:
    """Of a sound mask; `edges` has room for one a character. Returns how many."""
    characters, at, stop = texts.characters, texts.bounds[row], texts.bounds[row + 1]
    gap, run, count, position = 0, 0, 0, 0
    while at < stop:
        while count > _FIRST_DIFFERENCE and at + 1 < stop:
            gap_change, run_change, are_short = _read_short_pair(characters, at)
            if not are_short:
                break
            gap, run, at = gap + gap_change, run + run_change, at + 2
            position += gap + run
            edges[unsigned(count)], edges[unsigned(count + 1)] = position - run, position
            count += 2
        if at == stop:
            break
        number, at = _read_number(characters, at, stop)
        gap = number + gap * (count >= _FIRST_DIFFERENCE)
        if at == stop:
            break
        number, at = _read_number(characters, at, stop)
        run = number + run * (count > 0)
        edges[unsigned(count)] = position + gap
        position += gap + run
        edges[unsigned(count + 1)] = position
        count += 2
    return count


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
