"""What the HTTP port answers: the page, its read-only calls, and Prometheus' figures."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import msgspec
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from google.protobuf import json_format
from prometheus_client.exposition import choose_encoder

from boxscore import InvalidArgument, NotFound, PermissionDenied, Unauthenticated
from boxscore.transport.schema import message_class
from boxscore_core.engine.protocols import PROTOCOLS

from ..access import Access
from ..options import Options
from ..rpc.service import Service
from .answers import METHODS, answer_json, refusal_json
from .hosts import is_own_host
from .page import STATIC, STYLE_SHEETS, chart_library, content_policy, modules, render_page
from .pictures import PictureRequest, Pictures

T = TypeVar("T")

logger = logging.getLogger("boxscore.server")

_JSON = "application/json"
_PICTURES_AT_ONCE = 2
# Relative, so that a proxy may serve the page under a prefix.
_STYLES = "".join(f'<link rel="stylesheet" href="static/{name}">' for name in STYLE_SHEETS)
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_HTTP_STATUSES = {
    "INVALID_ARGUMENT": HTTPStatus.BAD_REQUEST,
    "FAILED_PRECONDITION": HTTPStatus.BAD_REQUEST,
    "RESOURCE_EXHAUSTED": HTTPStatus.BAD_REQUEST,
    "UNAUTHENTICATED": HTTPStatus.UNAUTHORIZED,
    "PERMISSION_DENIED": HTTPStatus.FORBIDDEN,
    "NOT_FOUND": HTTPStatus.NOT_FOUND,
    "UNAVAILABLE": HTTPStatus.SERVICE_UNAVAILABLE,
}


def _refusal(error: Exception) -> web.Response:
    refusal = refusal_json(error)
    status = _HTTP_STATUSES.get(refusal["code"], HTTPStatus.INTERNAL_SERVER_ERROR)
    challenge = {hdrs.WWW_AUTHENTICATE: "Bearer"} if isinstance(error, Unauthenticated) else None
    return web.json_response(refusal, status=status, headers=challenge)


async def _read_body(request: web.Request, parse: Callable[[bytes], T]) -> T:
    # Another site cannot send this type without asking first, so it cannot set the server to work.
    if request.content_type != _JSON:
        raise InvalidArgument(f"Content-Type must be {_JSON}")
    try:
        return parse(await request.read())
    # Protobuf 4 raises TypeError for a body that is a bare number.
    except (json_format.ParseError, msgspec.DecodeError, ValueError, TypeError) as error:
        raise InvalidArgument(str(error)) from None


def _policy(*sources: str) -> dict[str, str]:
    policy = content_policy(" ".join(["'self'", *sources]))
    return {"Content-Security-Policy": f"{policy}; connect-src 'self'; frame-ancestors 'none'"}


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _policy().items():
        response.headers.setdefault(name, value)
    response.headers.update(_HEADERS)


def application(
    service: Service, access: Access, options: Options, grpc_port: int
) -> web.Application:
    plotly = chart_library()
    pictures = None if options.images is None else Pictures(Path(options.images))
    decoders = ThreadPoolExecutor(_PICTURES_AT_ONCE, "boxscore-picture")

    own_names = {name.lower() for name in (options.host, *options.allowed_hosts)}

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if access.is_open and not is_own_host(request.host, own_names):
                raise PermissionDenied(
                    "a server without tokens answers only to localhost and IP addresses: "
                    "use one of those, or start it with --token or --allow-host"
                )
            return await handler(request)
        except web.HTTPException:
            raise
        except Exception as error:
            if isinstance(error, (Unauthenticated, PermissionDenied)):
                details = {"peer": request.remote, "reason": str(error)}
                logger.warning("HTTP request refused", extra=details)
            return _refusal(error)

    async def index(_: web.Request) -> web.Response:
        nonce = secrets.token_hex(16)
        page = render_page("Boxscore", _STYLES + modules("live.js", nonce))
        headers = _policy(f"'nonce-{nonce}'")
        return web.Response(text=page, content_type="text/html", headers=headers)

    async def charts(_: web.Request) -> web.FileResponse:
        return web.FileResponse(plotly)

    async def call(request: web.Request) -> web.Response:
        access.may_write(request.headers.get(hdrs.AUTHORIZATION))
        method = request.match_info["method"]
        if method not in METHODS:
            raise NotFound(f"the dashboard's calls are {', '.join(sorted(METHODS))}")
        message = message_class(method, "input")()
        await _read_body(request, lambda body: json_format.Parse(body, message))
        response = await service.call(method, message)
        body = await asyncio.to_thread(answer_json, method, response)
        return web.Response(body=body, content_type=_JSON)

    async def about(request: web.Request) -> web.Response:
        access.may_write(request.headers.get(hdrs.AUTHORIZATION))
        facts = {
            "grpc_port": grpc_port,
            "tls": options.tls_cert is not None,
            "has_pictures": pictures is not None,
            "protocols": {name: protocol.geometry for name, protocol in PROTOCOLS.items()},
        }
        return web.json_response(facts)

    async def picture(request: web.Request) -> web.Response:
        access.may_write(request.headers.get(hdrs.AUTHORIZATION))
        if pictures is None:
            raise NotFound("the server has no pictures: start it with --images DIR")
        wanted = await _read_body(request, msgspec.json.Decoder(PictureRequest).decode)
        answer = await asyncio.wrap_future(decoders.submit(pictures.get, wanted))
        return web.Response(body=msgspec.json.encode(answer), content_type=_JSON)

    async def stop_decoding(_: web.Application) -> None:
        decoders.shutdown(wait=False, cancel_futures=True)

    async def metrics(request: web.Request) -> web.Response:
        access.may_write(request.headers.get(hdrs.AUTHORIZATION))
        encode, content_type = choose_encoder(request.headers.get(hdrs.ACCEPT, ""))
        await service.telemetry.gauges.refresh()
        body = await service.queries.in_thread(encode, service.telemetry.registry)
        return web.Response(body=body, headers={hdrs.CONTENT_TYPE: content_type})

    app = web.Application(middlewares=[guard])
    app.on_response_prepare.append(_add_headers)
    app.on_cleanup.append(stop_decoding)
    app.add_routes(
        [
            web.get("/", index),
            web.get("/plotly.min.js", charts),
            web.static("/static", STATIC),
            web.post("/api/GetServer", about),
            web.post("/api/GetPicture", picture),
            web.post("/api/{method}", call),
            web.get("/metrics", metrics),
        ]
    )
    return app
