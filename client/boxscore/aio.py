"""The client for asyncio: the same as `boxscore.connect`, with `await`."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from .model import pending
from .model.asking import Awaited, Request
from .model.columns import Layout
from .model.inputs import Batch
from .model.pieces import Piece
from .model.queries import QUERIES
from .model.results import Comparison, Metrics, SessionInfo
from .model.session_settings import Changes, Declarations
from .model.settings import Query
from .model.signatures import described_by, spelling_out
from .transport import calls
from .transport.handles import ClientHandle, SessionHandle, StreamHandle, closing
from .transport.link import Link
from .transport.watch import Watcher

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Client", "Session", "Stream", "connect"]

P = ParamSpec("P")
T = TypeVar("T")


async def _waiting(function: Callable[..., T], *args: Any) -> T:
    """Wait on a thread of its own: long waits would fill the loop's shared pool."""
    pool = ThreadPoolExecutor(1, "boxscore-wait")
    try:
        return await asyncio.get_running_loop().run_in_executor(pool, function, *args)
    finally:
        pool.shutdown(wait=False)


def _adding(
    describe: Callable[Concatenate[Layout, P], Piece],
) -> Callable[Concatenate[Stream, P], Coroutine[Any, Any, None]]:
    @described_by(describe)
    async def add(self: Stream, /, *args: P.args, **kwargs: P.kwargs) -> None:
        pieces = self._pieces(describe, *args, **kwargs)
        if not (self._sender.drops or self._sender.has_room(pieces)):
            await self._sender.wait_async(lambda: self._sender.has_room(pieces))
        self._put(pieces, may_sleep=False)

    return add


class Stream(StreamHandle):
    """As `boxscore.Stream`. `on_error` runs on the sending thread, not on the loop."""

    add = _adding(pending.one_image)
    add_batch = _adding(pending.many_images)

    async def flush(self, timeout: float | None = None) -> None:
        wait = self._sender.start_wait(timeout, close=False)
        await self._sender.wait_async(wait.is_met, wait.seconds_left)
        self._end_flush(wait)

    async def close(self, timeout: float | None = None) -> None:
        await self._close(timeout, None)

    async def _close(self, timeout: float | None, error: BaseException | None) -> None:
        with closing(self._sender, timeout, error) as wait:
            await self._sender.wait_async(wait.is_met, wait.seconds_left)

    async def __aenter__(self) -> Stream:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._close(None, error)


class Session(SessionHandle[Stream], Awaited):
    """As `boxscore.Session`."""

    _stream_class = Stream

    async def _run(self, build: Callable[..., calls.Call[T]], *args: Any) -> T:
        return await self._connection.run_async(build(await self._link.opened_async(), *args))

    async def _ask(self, request: Request) -> Any:
        return await self._run(calls.ask, request)

    async def info(self) -> SessionInfo:
        return self._link.learn(await self._run(calls.info))

    @spelling_out(Changes)
    async def update(self, **changes: Unpack[Changes]) -> SessionInfo:
        return self._link.learn(await self._run(calls.update, changes))

    async def finish(self) -> SessionInfo:
        return await self._run(calls.finish)

    async def delete(self) -> None:
        await self._run(calls.delete)

    @spelling_out(Query)
    async def watch(
        self,
        *,
        interval: float | None = None,
        beta: float = 1.0,
        omit_per_class: bool = False,
        **settings: Unpack[Query],
    ) -> AsyncGenerator[Metrics, None]:
        request = QUERIES["metrics"].request(beta=beta, omit_per_class=omit_per_class, **settings)
        key = await self._link.opened_async()
        watcher = Watcher(self._connection, calls.watch(key, request, interval))
        try:
            while (answer := await _waiting(watcher.take)) is not None:
                yield answer
        finally:
            watcher.stop()

    async def export(self) -> AsyncGenerator[Batch, None]:
        batches = await _waiting(self._export)
        try:
            while (batch := await _waiting(next, batches, None)) is not None:
                yield batch
        finally:
            batches.close()


class Client(ClientHandle):
    """As `boxscore.Client`."""

    @spelling_out(Declarations)
    async def session(
        self,
        name: str,
        *,
        truth_from: str | SessionHandle[Any] | None = None,
        created: float | datetime | None = None,
        lazy: bool = False,
        **settings: Unpack[Declarations],
    ) -> Session:
        link = Link(self._connection, name, truth_from, created, lazy, settings)
        if not lazy:
            await link.opened_async()
        return Session(self, link)

    async def compare(
        self, first: str | SessionHandle[Any], second: str | SessionHandle[Any], **options: Any
    ) -> Comparison:
        request = QUERIES["compare"].request(second, **options)
        answer: Comparison = await self._connection.run_async(
            calls.ask(calls.SessionKey.of(first, "first"), request)
        )
        return answer

    async def delete(self, name: str) -> None:
        await self._connection.run_async(calls.delete(calls.SessionKey.of(name, "name")))

    async def sessions(self) -> list[SessionInfo]:
        sessions, token = await self._connection.run_async(calls.list_sessions(""))
        while token:
            page, token = await self._connection.run_async(calls.list_sessions(token))
            sessions += page
        return sessions

    async def close(self, timeout: float | None = None) -> None:
        await self._close(timeout, None)

    async def _close(self, timeout: float | None, error: BaseException | None) -> None:
        with ExitStack() as stack:
            stack.callback(self._connection.close)
            for sender, wait in self._closing_streams(stack, timeout, error):
                await sender.wait_async(wait.is_met, wait.seconds_left)

    async def __aenter__(self) -> Client:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._close(None, error)


connect = Client
