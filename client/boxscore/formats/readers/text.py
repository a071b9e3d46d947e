"""One text file an image: YOLO labels and predictions, and `class [score] box` rows."""

import math
import re
from itertools import takewhile

import numpy as np

from boxscore.formats.annotations import Annotations, Image
from boxscore.formats.box_layout import is_normalized, score_is_last
from boxscore.formats.errors import FormatError, examples, shown
from boxscore.formats.files import IMAGE_SUFFIXES, File, suffix
from boxscore.formats.options import BOX_FORMATS
from boxscore.formats.outlines import NOUNS
from boxscore.formats.readers.assembly import Labels, assemble
from boxscore.formats.readers.reader import Reader, Spread
from boxscore.formats.readers.text_columns import read_columns
from boxscore.formats.readers.text_lines import NUMBER
from boxscore.formats.readers.text_rows import Places
from boxscore.formats.readers.text_sample import Cells, most_rows
from boxscore.formats.readers.ultralytics import apply_names, names_file
from boxscore.formats.source import Source, are_strays
from boxscore.formats.values import Column, Floats, Mask, whole_number

_NAME_AND_NUMBER = re.compile(r"(.*) ([-+]?[.,]?\d[\d.,]*)")
# A box, then room for a score, and for numbers that end the class name.
_NUMBERS_AFTER_A_NAME = range(4, 8)
_FEW_NAMES = 10


def _accepts(source: Source, sample: list[Cells], files: list[File]) -> bool:
    named_images = any(suffix(cells.first) in IMAGE_SUFFIXES for cells in sample)
    return not named_images and most_rows(_fits, sample)


def _fits(cells: Cells) -> bool:
    values = cells.values[:-1] if cells.last.lower() == "difficult" else cells.values
    numbers = list(takewhile(lambda value: not math.isnan(value), reversed(values)))
    if len(numbers) < len(values):
        return len(numbers) in _NUMBERS_AFTER_A_NAME
    is_shape = len(values) > 6 and values[0].is_integer() and sum(0 < v < 1 for v in values) > 1
    return len(values) in (5, 6) or is_shape


def _read(source: Source, files: list[File]) -> Annotations:
    names = names_file(source)
    columns = read_columns(source, files)
    places, labels, fitting, wrong = columns.places, columns.labels, columns.fitting, columns.wrong
    wrong |= _holds_a_coordinate(source, labels)
    if wrong.any():
        row = int(wrong.argmax())
        fault = _count_fault(source, places.text(row))
        source.reject(f"{places.locate(row)}: {fault}", int(wrong.sum()))
    if columns.outlines is not None and (others := ~fitting & ~wrong).any():
        fault = f"the other rows are {NOUNS[source.geometry]}, and this one is not"
        source.reject(f"{places.locate(int(others.argmax()))}: {fault}", int(others.sum()))
        wrong |= others
    if is_normalized(columns.boxes):
        wrong |= _stray_names(source, places, labels, wrong)

    def spelled(row: int, position: int) -> str:
        return places.text(row)[len(labels.distinct[labels.position[row]].split()) + position]

    side = assemble(
        source,
        images=[Image(name=file.stem) for file in places.files],
        image=places.file,
        labels=labels,
        boxes=Column(columns.boxes, lambda n: spelled(*divmod(n, 4))),
        box_formats=BOX_FORMATS,
        locate=places.locate,
        scores=Column(columns.scores, lambda row: spelled(row, 4)),
        difficult=Column(columns.difficult.astype(float), str) if columns.difficult.any() else None,
        skipped=wrong,
        shapes=columns.outlines,
        boxless=fitting if source.geometry == "mask" else None,
    )
    side.holds = columns.holds
    _settle_columns(side, has_long_rows=bool((columns.is_long & ~wrong).any()))
    apply_names(side, names)
    return side


def _holds_a_coordinate(source: Source, labels: Labels) -> Mask:
    """A name that ends in a number is "speed limit 30", or comes of a row with a value too many."""
    split = [_NAME_AND_NUMBER.fullmatch(name) for name in labels.distinct]
    numbered = [match[0] for match in split if match]
    # Coordinates differ from row to row, and classes repeat.
    too_varied = len(numbered) > max(_FEW_NAMES, len(labels.position) / 2)
    names = set(labels.distinct)
    doubtful = [
        match is not None and (too_varied or match[1] in names or not match[2].isdigit())
        for match in split
    ]
    if numbered and not any(doubtful):
        source.note(f"the numbers that end these are part of the class name: {examples(numbered)}")
    return np.array(doubtful, np.bool_)[labels.position]


def _stray_names(source: Source, places: Places, labels: Labels, wrong: Mask) -> Mask:
    """Among YOLO's class numbers, a word is a fault. It does not turn them all into names."""
    is_word = np.array([whole_number(name) is None for name in labels.distinct], np.bool_)
    words = is_word[labels.position] & ~wrong
    count = int(words.sum())
    if not count or not are_strays(count, int((~wrong).sum()) - count):
        return np.zeros_like(words)
    row = int(words.argmax())
    source.reject(
        f"{places.locate(row)}: the class {shown(places.text(row)[0])} is not a number", count
    )
    return words


def _count_fault(source: Source, cells: list[str]) -> str:
    words = max((n + 1 for n, cell in enumerate(cells) if not re.match(NUMBER, cell)), default=1)
    count = len(cells) - words
    if source.scored:
        unscored = count % 2 == 0 or (source.keypoints and count == 4 + 3 * source.keypoints)
        hint = " (Ultralytics saves scores with save_conf=True)" if unscored else ""
        expected = f"a score and 4 coordinates{hint}"
    else:
        hint = " (if these are detections, they come after the truth)" if count == 5 else ""
        expected = f"4 coordinates{hint}"
    if source.keypoints:
        expected += f", or those and {source.keypoints} keypoints"
    return f"{count} values follow the class {shown(' '.join(cells[:words]))}; expected {expected}"


def _settle_columns(side: Annotations, has_long_rows: bool) -> None:
    source = side.source
    declared = source.use_own("format")
    numbered = all(category.name is None for category in side.categories)
    last = False
    if side.scores is not None and len(side.scores):
        stated = source.options.score_column
        if stated == "last" or (stated and not has_long_rows):
            last = source.use("score_column") == "last"
        else:
            last = declared == "yolo" or has_long_rows or score_is_last(side, numbered)
        if not last:
            columns = np.column_stack([side.boxes, side.scores])
            side.scores, side.boxes = columns[:, 0].copy(), columns[:, 1:].copy()
    is_yolo = numbered and (is_normalized(side.boxes) or not len(side.boxes))
    side.format = declared or ("yolo" if is_yolo else "text")
    side.lists_images, side.normalized, side.numberings = False, None, frozenset({"from zero"})
    if side.format == "yolo":
        side.box_formats, side.normalized = ("cxcywh",), True
        if last and side.scores is not None and not source.options.score_column:
            _refuse_track_ids(source, side.scores)


def _refuse_track_ids(source: Source, scores: Floats) -> None:
    """Ultralytics' tracker saves ids and no scores, unless it is asked."""
    if scores.max(initial=0) > 1 and scores.min() >= 1 and (scores == scores.round()).all():
        raise FormatError(
            f"{source}: the rows end in whole numbers, which look like track ids; save scores "
            "with save_conf=True, or if these are scores, pass --score-column last"
        )


YOLO = Reader("yolo", _accepts, _read, Spread.NAMED_FILES)
READERS = (YOLO, YOLO._replace(name="text"))
