"""The request behind each method. The blocking and the async client both run these."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ..model.asking import Request
from ..model.checks import require
from ..model.results import Metrics, SessionInfo, SessionSettings
from ..model.session_settings import checked_changes
from ..model.settings import finite, moment, string
from .codec import decode_result, encode_fields, encode_request
from .connection import Call as Call
from .schema import message_class

T = TypeVar("T")


class SessionKey(NamedTuple):
    """With its uid, a handle never reads or changes a later session of the same name."""

    name: str
    uid: str = ""

    @classmethod
    def of(cls, session: Any, field: str) -> "SessionKey":
        """From a name or a handle."""
        key = getattr(session, "key", None)
        require(key or isinstance(session, str), field, "a session or its name", session)
        return key or cls(string(field, session))


def call(
    method: str, read: Callable[[Any], T], key: SessionKey | None, /, **fields: Any
) -> Call[T]:
    if key is not None:
        fields.update(session=key.name, session_uid=key.uid)
    request = message_class(method, "input")(**fields).SerializeToString()
    return Call(method, fields.get("session", ""), request, read)


def _info(response: Any) -> SessionInfo:
    return decode_result(SessionInfo, response.session)


def open_session(
    name: str, truth_from: Any, created: Any, settings: Mapping[str, Any]
) -> Call[SessionInfo]:
    source = SessionKey("") if truth_from is None else SessionKey.of(truth_from, "truth_from")
    return call(
        "OpenSession",
        _info,
        None,
        session=string("session", name),
        settings=encode_fields(SessionSettings, settings),
        truth_from=source.name,
        truth_from_uid=source.uid,
        created=None if created is None else moment("created", created),
    )


def list_sessions(token: str) -> Call[tuple[list[SessionInfo], str]]:
    def read(page: Any) -> tuple[list[SessionInfo], str]:
        return [decode_result(SessionInfo, one) for one in page.sessions], page.next_page_token

    return call("ListSessions", read, None, page_size=1000, page_token=token)


def info(key: SessionKey) -> Call[SessionInfo]:
    return call("GetSession", _info, key)


def update(key: SessionKey, changes: Mapping[str, Any]) -> Call[SessionInfo]:
    values = checked_changes(changes)
    settings = encode_fields(SessionSettings, values)
    return call("UpdateSession", _info, key, settings=settings, fields=sorted(values))


def finish(key: SessionKey) -> Call[SessionInfo]:
    return call("FinishSession", _info, key)


def delete(key: SessionKey) -> Call[None]:
    return call("DeleteSession", lambda _: None, key)


def ask(key: SessionKey, request: Request) -> Call[Any]:
    fields = encode_request(request)
    if (given := fields.pop("other", None)) is not None:
        other = SessionKey.of(given, "other")
        fields.update(second_session=other.name, second_session_uid=other.uid)
    return call(request.kind.rpc, partial(decode_result, request.kind.answer), key, **fields)


def watch(key: SessionKey, request: Request, interval: float | None) -> Call[Metrics]:
    seconds = None if interval is None else finite("interval", interval)
    read = partial(decode_result, Metrics)
    return call("WatchMetrics", read, key, interval_seconds=seconds, **encode_request(request))
