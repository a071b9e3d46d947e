"""Single values and arrays, as callers hand them over."""

from contextlib import suppress
from datetime import datetime
from numbers import Integral
from typing import Any

import numpy as np

from .errors import InvalidArgument, LimitExceeded
from .inputs import Array


def quoted(text: str) -> str:
    """User text for a message, short enough for a status line."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def require(condition: object, field: str, expected: str, value: object) -> None:
    if not condition:
        shown = quoted(value) if isinstance(value, str) else f"{value!s:.80}"
        raise InvalidArgument(f"{field} must be {expected}, not {shown}")


def require_at_most(limit: int, amount: int, what: str) -> None:
    if amount > limit:
        raise LimitExceeded(f"{what}: {amount:,} is over the limit of {limit:,}")


def seconds(moment: float | datetime | np.datetime64) -> float:
    if isinstance(moment, np.datetime64):
        return float((moment - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    return moment.timestamp() if isinstance(moment, datetime) else float(moment)


def text(value: Any, field: str) -> str:
    value = value.item() if hasattr(value, "detach") else value  # a torch scalar
    written = "" if value is None else str(value)
    if not written.isascii():
        try:
            written.encode()
        except UnicodeEncodeError:
            raise InvalidArgument(f"{field} {written!r} is not valid Unicode") from None
    return written


def image_id_text(image_id: Any) -> str:
    if type(image_id) is int:
        return str(image_id)
    if not isinstance(image_id, str):
        if hasattr(image_id, "reshape") and len(image_id.reshape(-1)) == 1:
            image_id = image_id.item()
        if not isinstance(image_id, (str, Integral)):
            raise InvalidArgument(f"an image id must be a string or an integer, not {image_id!r}")
    return text(image_id, "the image id")


def image_id_texts(image_ids: Any) -> list[str]:
    is_list = hasattr(image_ids, "__iter__") and not isinstance(image_ids, str)
    require(is_list, "image_ids", "a list", image_ids)
    if type(image_ids) is np.ndarray and image_ids.ndim == 1 and image_ids.dtype.kind in "iu":
        return [f"{number}" for number in image_ids.tolist()]
    ids = image_ids.tolist() if hasattr(image_ids, "tolist") else list(image_ids)
    kinds = set(map(type, ids))
    if kinds == {str} and "".join(ids).isascii():
        return ids
    return list(map(str if kinds == {int} else image_id_text, ids))


def as_array(values: Any, field: str) -> Array:
    """Numbers in any shape. The array may be the caller's own."""
    if type(values) is not np.ndarray:
        if hasattr(values, "detach"):  # a torch tensor
            values = values.detach().cpu()
            values = (values.float() if "bfloat" in str(values.dtype) else values).numpy()
        try:
            values = np.asarray(() if values is None else values)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InvalidArgument(f"{field} is not an array of numbers: {error}") from None
    array: Array = values
    if array.dtype.kind not in "fiub":
        if array.dtype == object and (plain := _unboxed(array)) is not None:
            return as_array(plain, field)
        raise InvalidArgument(f"{field} must be numbers, not {array.ravel()[:1].tolist()}")
    return array


def is_numbers(values: Any, shape: tuple[int, ...]) -> bool:
    """Whether `numbers` would return them as they are."""
    return type(values) is np.ndarray and values.shape == shape and values.dtype.kind in "fiub"


def numbers(values: Any, shape: tuple[int, ...] | None, field: str) -> Array:
    """An array of that shape, or with none given, of one dimension. It may be the caller's own."""
    is_plain = type(values) is np.ndarray and values.dtype.kind in "fiub"
    array: Array = values if is_plain else as_array(values, field)
    if array.shape == shape or (shape is None and array.ndim == 1):
        return array
    if shape and not array.size and not shape[0]:
        return array.reshape(shape)
    wanted = (
        "one dimension" if not shape else f"shape {shape}" if shape[1:] else f"{shape[0]} values"
    )
    raise InvalidArgument(f"{field} must have {wanted}, not {array.shape}")


def _unboxed(values: Array) -> Array | None:
    """Numbers out of an array of objects, as pandas often gives."""
    with suppress(TypeError, ValueError):
        if (plain := np.array(values.tolist())).dtype != object:
            return plain
    return None
