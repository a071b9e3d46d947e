"""Data that is already in memory: COCO's dicts and lists, and data frames."""

import json
from typing import Any

from boxscore.formats.errors import FormatError
from boxscore.formats.files import File
from boxscore.formats.source import Source

_PEEKED_RECORDS = 100


def is_frame(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "reset_index")


def as_json_file(source: Source, data: Any) -> File:
    """Encoding and then reading columns is several times faster than walking the objects."""
    import msgspec

    if not isinstance(data, dict | list | tuple):
        raise FormatError(
            f"the {source.role} must be a path, a COCO dict or list, or a data frame, "
            f"not {type(data).__name__}"
        )
    try:
        if _has_run_lengths(data):  # msgspec would write pycocotools' bytes as base64.
            content = json.dumps(data, default=_plain).encode()
        else:
            content = msgspec.json.encode(data, enc_hook=_plain)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise FormatError(f"{source}: {error}") from None
    return File(str(source), "memory.json", content)


def _has_run_lengths(data: Any) -> bool:
    """The first records show whether there are masks at all, which spares walking long results."""
    records = data.get("annotations") if isinstance(data, dict) else data
    if not isinstance(records, list | tuple):
        return False
    if not any(isinstance(r, dict) and "segmentation" in r for r in records[:_PEEKED_RECORDS]):
        return False
    return any(isinstance(r, dict) and isinstance(r.get("segmentation"), dict) for r in records)


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode()
    if hasattr(value, "tolist"):  # numpy's and torch's arrays and numbers
        return value.tolist()
    if hasattr(value, "__fspath__"):
        return str(value)
    raise TypeError(f"a value of the type {type(value).__name__} is not JSON")
