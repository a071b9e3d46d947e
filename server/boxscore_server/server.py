"""Start a server, keep it healthy, and stop it cleanly."""

import asyncio
import gc
import logging
import signal
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, NamedTuple

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

import boxscore_core
from boxscore import DataLoss, Unavailable
from boxscore.transport.schema import SERVICE

from .access import Access
from .logs import log_to_stderr
from .options import Options, StartupError
from .rpc.handler import rpc_handler
from .rpc.service import Service
from .sessions.memory import use_one_heap
from .storage.database import Database
from .storage.figures import StoredFigures
from .storage.log import Log
from .storage.sqlite import Sqlite

logger = logging.getLogger("boxscore.server")

MESSAGE_BYTES = 64 << 20
OPEN_CALLS = 10_000
_GRACE_SECONDS = 2.0
_PROBE_SECONDS = 10
_GRPC_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.max_receive_message_length", MESSAGE_BYTES),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.keepalive_time_ms", 60_000),
]


class Addresses(NamedTuple):
    grpc: str
    dashboard: str | None


def _open_database(options: Options) -> Database:
    if not options.database:
        return Sqlite(options.data_dir)
    try:
        from .storage.postgres import Postgres
    except ImportError:
        raise StartupError(
            "--database needs psycopg: install Boxscore with its postgres extra"
        ) from None
    return Postgres(options.database)


def _tls_context(options: Options) -> ssl.SSLContext | None:
    if options.tls_cert is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(options.tls_cert, options.tls_key, password="")
    except OSError as error:
        raise StartupError(
            f"--tls-cert and --tls-key are not a readable PEM pair: {error}"
        ) from None
    return context


def _bind(server: grpc.aio.Server, options: Options) -> int:
    address = options.address(options.port)
    try:
        if options.tls_cert and options.tls_key:
            pair = options.tls_key.read_bytes(), options.tls_cert.read_bytes()
            return server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        return server.add_insecure_port(address)
    except RuntimeError:
        raise StartupError(
            f"cannot listen on {address}: is it in use? Choose another with --port"
        ) from None


async def _report_health(checks: Any, serving: bool) -> None:
    statuses = health_pb2.HealthCheckResponse
    for name in ("", SERVICE.full_name):
        await checks.set(name, statuses.SERVING if serving else statuses.NOT_SERVING)


async def _storage_problem(log: Log) -> str | None:
    probe = asyncio.create_task(asyncio.to_thread(log.require_writable))
    try:
        # Before Python 3.12, wait_for loses a cancellation that comes as the probe ends.
        await asyncio.wait([probe], timeout=_PROBE_SECONDS)
        return probe.result() if probe.done() else f"no answer in {_PROBE_SECONDS} s"
    except (Unavailable, DataLoss) as error:
        return str(error)
    finally:
        probe.cancel()


async def _check_storage(log: Log, checks: Any, was_healthy: bool) -> bool:
    """A server is healthy while it can store a write."""
    problem = await _storage_problem(log)
    if problem and was_healthy:
        logger.warning("storage takes no writes", extra={"reason": problem})
    elif not problem and not was_healthy:
        logger.warning("storage is back")
    if was_healthy == bool(problem):
        await _report_health(checks, not problem)
    return not problem


async def _watch_storage(log: Log, checks: Any, healthy: bool) -> None:
    while True:
        await asyncio.sleep(1)
        healthy = await _check_storage(log, checks, healthy)


async def _checkpoint_when_idle(database: Database) -> None:
    while True:
        await asyncio.sleep(0.5)
        await asyncio.to_thread(database.checkpoint_if_idle)


async def _tidy(service: Service, expire_after: float | None) -> None:
    while True:
        await asyncio.sleep(min(30.0, (expire_after or 60.0) / 2))
        with suppress(Unavailable, DataLoss):
            await service.queries.in_thread(service.sessions.tidy, expire_after)


@asynccontextmanager
async def running(options: Options) -> AsyncIterator[Addresses]:
    """A healthy server for the length of the block."""
    tls = _tls_context(options)
    async with AsyncExitStack() as stack:
        database = _open_database(options)
        stack.callback(database.close)
        try:
            log = Log(database)
        except (Unavailable, DataLoss) as error:
            raise StartupError(str(error)) from None
        service, access = Service(log, StoredFigures(database), options), Access(options)
        stack.callback(service.queries.stop)
        stack.callback(service.upkeep.stop)

        handlers = [rpc_handler(service, access)]
        server = grpc.aio.server(
            None, handlers, None, _GRPC_OPTIONS, maximum_concurrent_rpcs=OPEN_CALLS
        )
        checks = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        names = [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, server)
        port = _bind(server, options)
        stack.push_async_callback(server.stop, _GRACE_SECONDS)

        if not boxscore_core.is_cached():
            logger.warning("compiling kernels; this first start takes some seconds longer")
        await asyncio.to_thread(boxscore_core.warm_up)
        dashboard = None
        if options.http_port is not None:
            from .web import serving_web

            web = serving_web(service, access, options, tls, grpc_port=port)
            dashboard = await stack.enter_async_context(web)
        await _report_health(checks, True)
        healthy = await _check_storage(log, checks, was_healthy=True)
        await server.start()
        for chore in (
            _watch_storage(log, checks, healthy),
            _checkpoint_when_idle(database),
            service.ranking.keep_up(),
            _tidy(service, options.expire_after),
            service.upkeep.run(),
        ):
            stack.callback(asyncio.create_task(chore).cancel)
        stack.push_async_callback(service.ranking.stop)
        stack.push_async_callback(service.writes.stop)
        stack.callback(service.watches.stop)
        stack.callback(service.queries.wind_down, _GRACE_SECONDS)
        stack.push_async_callback(checks.enter_graceful_shutdown)
        yield Addresses(options.address(port), dashboard)


def serve(options: Options) -> None:
    """Run until SIGTERM or Ctrl-C."""

    async def run() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        async with running(options) as addresses:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
            storage = "postgresql" if options.database else str(options.data_dir)
            details = {
                "address": addresses.grpc,
                "dashboard": addresses.dashboard,
                "storage": storage,
            }
            gc.freeze()  # or each full collection walks numba's objects, and stalls every call
            logger.info("serving", extra=details)
            await stop.wait()
            logger.info("stopping")

    use_one_heap()
    log_to_stderr()
    asyncio.run(run())
    logger.info("stopped")
