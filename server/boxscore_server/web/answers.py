"""The calls that the page may make, and their answers as JSON."""

from collections.abc import Callable
from typing import Any

import msgspec

from boxscore.model.results import SessionInfo
from boxscore.transport.codec import decode_result

from ..rpc.queries import BY_RPC
from ..rpc.statuses import status_of

Json = dict[str, Any]

_LISTINGS: dict[str, Callable[[Any], object]] = {
    "GetSession": lambda response: decode_result(SessionInfo, response.session),
    "ListSessions": lambda response: {
        "sessions": [decode_result(SessionInfo, one) for one in response.sessions],
        "next_page_token": response.next_page_token,
    },
}
METHODS = frozenset(BY_RPC | _LISTINGS)


def answer_json(method: str, response: Any) -> bytes:
    if method in _LISTINGS:  # with no rows or tuples in them, they do without `to_dict`
        return msgspec.json.encode(_LISTINGS[method](response), enc_hook=vars)
    return msgspec.json.encode(decode_result(BY_RPC[method].answer, response).to_dict())


def refusal_json(error: Exception) -> Json:
    code, message = status_of(error)
    return {"code": code.name, "message": message}
