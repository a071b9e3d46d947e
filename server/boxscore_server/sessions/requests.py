"""Parse a request, and refuse one that says more than this server understands."""

from functools import cache
from typing import Any, TypeVar

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from boxscore import InvalidArgument

M = TypeVar("M", bound=Message)

_SMALL_BYTES = 8 << 10


def parse_request(message_class: type[M], raw: bytes) -> M:
    """An ignored field would make an answer wrong, or reach a later server's kernels unjudged."""
    request = message_class.FromString(raw)
    if len(raw) <= _SMALL_BYTES:  # quicker than a visit to each of its messages
        nbytes = request.ByteSize()
        request.DiscardUnknownFields()
        if request.ByteSize() == nbytes:
            return request
        request = message_class.FromString(raw)
    _require_known(request, "")
    return request


def _require_known(message: Any, path: str) -> None:
    """It visits messages only, so the number of boxes costs nothing."""
    if unknown := UnknownFieldSet(message):
        raise InvalidArgument(
            f"{path.rstrip('.') or 'the request'} has a field {unknown[0].field_number} that this "
            "server does not know, or of the wrong type: upgrade the server, or leave it out"
        )
    for name in _message_fields(message.DESCRIPTOR):
        value = getattr(message, name)
        if not isinstance(value, Message):
            for item in value.values() if hasattr(value, "values") else value:
                if isinstance(item, Message):  # a map's values may be plain
                    _require_known(item, f"{path}{name}.")
        elif message.HasField(name):
            _require_known(value, f"{path}{name}.")


@cache
def _message_fields(descriptor: Any) -> list[str]:
    return [field.name for field in descriptor.fields if field.message_type]
