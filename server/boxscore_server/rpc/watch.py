"""Pushed answers. Watchers of the same query share one feed, and so one computation."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from functools import partial

from boxscore import Unavailable
from boxscore.model.checks import require
from boxscore.model.queries import QUERIES
from boxscore.model.results import Answer
from boxscore.transport.codec import encode_result
from boxscore.v1.metrics_pb2 import WatchMetricsRequest, WatchMetricsResponse

from ..sessions.lifecycle import Sessions
from ..storage.tables import Head, SessionRow
from .queries import Queries

_POLL_SECONDS = 0.1  # the log is the one place where every server's writes show
_REST_PER_SECOND_OF_WORK = 9  # a feed takes at most a tenth of its session's time


class _Feed:
    def __init__(self, request: WatchMetricsRequest, sessions: Sessions, queries: Queries) -> None:
        self._request, self._sessions, self._queries = request, sessions, queries
        self.watchers = 0
        self.finished, self.answer = False, b""
        self.error: Exception | None = None
        # Not a revision, which can go back or repeat when a standby takes over.
        self._head: Head | None = None
        self._polls_begun = self._polls_ended = 0
        self._polled, self._wanted = asyncio.Event(), asyncio.Event()
        self._urgent = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    async def reach(self, head: Head) -> None:
        """Wait for an answer at least as new as a head that was just read."""
        begun = self._polls_begun
        await self._until(lambda: self._head == head or self._polls_ended > begun, urgent=True)

    async def change_from(self, answer: bytes) -> None:
        await self._until(lambda: self.answer != answer, urgent=False)

    async def _until(self, is_ready: Callable[[], bool], *, urgent: bool) -> None:
        """Nothing is computed while nobody waits."""
        while not is_ready() and self.error is None:
            self._wanted.set()
            if urgent:
                self._urgent.set()
            await self._polled.wait()
        if self.error is not None:
            raise self.error

    def end(self, error: Exception) -> None:
        self.error = error
        self._task.cancel()
        self._polled.set()

    async def _run(self) -> None:
        request = self._request
        try:
            while self.error is None:  # before Python 3.12, wait_for can lose a cancellation
                await self._wanted.wait()
                is_awaited = self._urgent.is_set()
                self._urgent.clear()
                self._polls_begun += 1
                row = await self._queries.in_thread(
                    self._sessions.find, request.session, request.session_uid
                )
                rest = _POLL_SECONDS
                if row.head != self._head:
                    started = time.monotonic()
                    self.answer = await self._queries.ask(
                        QUERIES["metrics"], request, partial(_serialise, row)
                    )
                    self._head, self.finished, is_awaited = row.head, bool(row.finished), True
                    rest = min((time.monotonic() - started) * _REST_PER_SECOND_OF_WORK, 5.0)
                self._polls_ended += 1
                if is_awaited:
                    self._wanted.clear()
                    self._urgent.clear()
                    self._polled.set()
                    self._polled = asyncio.Event()
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self._urgent.wait(), rest)
        except Exception as error:
            self.end(error)


def _serialise(row: SessionRow, answer: Answer) -> bytes:
    response = WatchMetricsResponse(metrics=encode_result(answer), finished=bool(row.finished))
    return response.SerializeToString(deterministic=True)


class Watches:
    def __init__(self, sessions: Sessions, queries: Queries) -> None:
        self._sessions, self._queries = sessions, queries
        self._feeds: dict[bytes, _Feed] = {}
        self._stopping = asyncio.Event()

    async def watch(self, request: WatchMetricsRequest) -> AsyncGenerator[bytes, None]:
        """Serialised WatchMetricsResponses."""
        interval = request.interval_seconds if request.HasField("interval_seconds") else 0.5
        require(0.01 <= interval <= 3600, "interval_seconds", "from 0.01 to 3,600", interval)
        row = await self._queries.in_thread(
            self._sessions.find, request.session, request.session_uid
        )
        request.ClearField("interval_seconds")
        request.session_uid = row.uid
        key = request.SerializeToString(deterministic=True)
        if key not in self._feeds or self._feeds[key].error is not None:
            self._feeds[key] = _Feed(request, self._sessions, self._queries)
        feed = self._feeds[key]
        feed.watchers += 1
        try:
            await feed.reach(row.head)
            while not self._stopping.is_set():
                answer, finished = feed.answer, feed.finished
                yield answer
                if finished:
                    return
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), interval)
                await feed.change_from(answer)
            raise Unavailable("the server is stopping")
        finally:
            feed.watchers -= 1
            if not feed.watchers:
                feed.end(Unavailable("nobody is watching"))
                if self._feeds.get(key) is feed:
                    del self._feeds[key]

    def stop(self) -> None:
        self._stopping.set()
        for feed in self._feeds.values():
            feed.end(Unavailable("the server is stopping"))
