"""Numbers and flags, as files spell them.

A column of numbers has NaN where a value is missing, and infinity where it is unreadable.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxscore.formats import limits
from boxscore.formats.errors import BadBox, shown

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "[]")
_SCALARS = (str, int, float)
_TOO_MANY_DIGITS = 10**limits.DIGITS
_PEEK_BYTES = 1 << 13
_LONGEST_NUMBER = 400  # characters; float64 written out in full takes up to 330
_WHOLE = re.compile(rf"[-+]?[0-9]{{1,{limits.DIGITS}}}(?=([.,]0{{1,2}}|\.0*)?$)")
_EXPONENT = re.compile(r"\d\.\d+[eE]\+0?\d")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' \u00a0\u202f]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' \u00a0\u202f]\d{3})+(,\d*)?"),
}
_DECIMAL = {
    mark: re.compile(rf"[-+]?[\d{other}' \u00a0\u202f]*[{mark}]\d+([eE][-+]?\d+)?\s?%?")
    for mark, other in (",.", ".,")
}
_TYPOGRAPHIC = str.maketrans("\u2212\uff0e", "-.")
_FLAGS = dict.fromkeys(("true", "yes", "y"), 1.0) | dict.fromkeys(
    ("false", "no", "n", "unspecified", *BLANKS), 0.0
)
_UNCHECKED = -1  # Open Images writes it for a flag that nobody looked at.


class Column(NamedTuple):
    values: Floats
    # A value as the file spells it, from its position in the flattened column.
    spelled: Callable[[int], Any]


def renumbered(column: Indices, new_numbers: Sequence[int]) -> Indices:
    """`new_numbers[column]`. Mostly no number changes, and then a long column is not copied."""
    table = np.array(new_numbers, np.intp)
    return column if np.array_equal(table, np.arange(len(table))) else table[column]


def text_of(value: object) -> str:
    """A name or number as text. Nothing, and lists or objects, are empty."""
    return encodable(str(value).strip()) if isinstance(value, _SCALARS) else ""


def encodable(text: str) -> str:
    """JSON's escapes, and file names that are not UTF-8, can give text that no encoding holds."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def normal_name(text: str) -> str:
    """macOS stores accents apart from their letters, and editors put in no-break spaces."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", encodable(text)).replace("\u00a0", " ")


def whole_number(value: object) -> int | None:
    """The integer that 3, 3.0, "3" or numpy's "3.0e+00" stands for; None for anything else."""
    if type(value) is int:
        return value if abs(value) < _TOO_MANY_DIGITS else None
    text = text_of(value)
    match = _WHOLE.match(str(float(text)) if _EXPONENT.fullmatch(text) else text)
    return int(match[0]) if match else None


def numbers(values: Sequence[Any]) -> Column:
    """From numbers, or from text with either decimal mark."""
    try:
        parsed = np.fromiter(map(float, values), np.float64, len(values))
    except (TypeError, ValueError, OverflowError):
        mark = decimal_mark(value for value in values if isinstance(value, str))
        parsed = np.array([number(value, mark) for value in values], np.float64)
    return Column(parsed, values.__getitem__)


def finite_numbers(values: Sequence[Any], what: str = "coordinate") -> list[float]:
    """The numbers of one shape. Raises BadBox."""
    parsed: list[float] = numbers(values).values.tolist()
    for value, spelling in zip(parsed, values, strict=True):
        if not abs(value) <= limits.LARGEST_NUMBER:
            raise BadBox(number_fault(what, spelling))
    return parsed


def number_fault(what: str, value: object) -> str:
    if value is None or value == "":
        return f"the {what} is missing"
    if isinstance(value, str) and any(p.fullmatch(value.strip()) for p in _GROUPED.values()):
        return (
            f"the {what} {shown(value)} may mark decimals or thousands; "
            "save numbers with a decimal point and no thousands separator"
        )
    if math.isfinite(parsed := number(value, ".")):
        return f"the {what} {parsed:g} is out of range"
    return f"the {what} {shown(value)} is not a finite number"


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of the numbers show; None if none does, as "1,040" does not."""
    votes = dict.fromkeys(".,", 0)
    for text in map(_tidy, texts):
        for mark, other in (",.", ".,"):
            if mark in text and _DECIMAL[mark].fullmatch(text):
                votes[mark] += not _GROUPED[other].fullmatch(text)
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def expected_mark(head: bytes) -> str | None:
    """A file's decimal mark, from all the cells at its start. None leaves it to each column.

    Where semicolons separate, a point may well group thousands.
    """
    head = head[:_PEEK_BYTES]
    if b";" not in head and not (b"\t" in head and b"," in head):
        return "."
    cells = re.split(r'[;\t\r\n"]+', head.decode(errors="ignore"))
    return decimal_mark(cells) or (None if b";" in head else ".")


def number(value: object, mark: str | None) -> float:
    if type(value) is float:
        return value
    text = _tidy(text_of(value))
    if text.lower() in BLANKS:
        return math.nan if value is None or isinstance(value, str) else math.inf
    if mark is None and "," in text:
        return math.inf
    mark = mark or "."
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-\d{mark}]", "", text)
    try:
        parsed = float(text.removesuffix("%").replace(mark, "."))
    except ValueError:
        return math.inf
    return parsed / 100 if text.endswith("%") else parsed


def _tidy(text: str) -> str:
    return text.strip().translate(_TYPOGRAPHIC) if len(text) <= _LONGEST_NUMBER else "inf"


def flags(values: Sequence[Any]) -> Column:
    """A yes-or-no column as ones and zeros."""
    parsed = [_flag(value) if value else 0.0 for value in values]
    return Column(np.array(parsed, np.float64), values.__getitem__)


def _flag(value: object) -> float:
    if (whole := whole_number(value)) in (0, 1, _UNCHECKED):
        return float(whole == 1)
    return (
        math.inf if isinstance(value, list | dict) else _FLAGS.get(text_of(value).lower(), math.inf)
    )
