"""Run what reads a session on worker threads: in turn, within memory, and while it is wanted."""

import asyncio
import math
import threading
import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from boxscore import LimitExceeded, Unavailable
from boxscore.model.asking import QueryKind
from boxscore.model.queries import QUERIES
from boxscore.model.results import Answer
from boxscore.transport.batch_codec import with_batch
from boxscore.transport.codec import decode_request
from boxscore.v1.images_pb2 import ExportSessionRequest, ExportSessionResponse
from boxscore_core.engine.outcomes import THRESHOLDS_PER_WORD
from boxscore_core.runtime.work import Allowance, Cancelled, Paused, allowing

from ..sessions.cache import SessionCache
from ..sessions.lifecycle import Sessions
from ..sessions.messages import snapshot_message
from ..storage.holds import RENEWAL_SECONDS, Holds
from .reservations import Need, Reservations
from .statuses import forget_frames
from .turns import Turns, holding

T = TypeVar("T")

BY_RPC = {kind.rpc: kind for kind in QUERIES.values()}

# What a stored byte brings with it, by the peaks that the tests hold it to.
_VIEW_SHARE, _WORKING_SHARE, _EXPORT_SHARE = 0.35, 0.6, 0.1
_MOST_VIEWS_SHARE, _SPARE_VIEW_BYTES = 2, 16 << 20
_BYTES_PER_VIEW_ROW = 16
_BUDGET_BYTES_PER_ROW_AT_ONCE = 800
_EXPORT_BYTES = 24 << 20  # a few batches on their way, from the log to the caller
_SECONDS_AT_ONCE = 0.5  # of reading boxes from disk, while the session's writes wait


class Queries:
    def __init__(self, sessions: Sessions, cache: SessionCache, turns: Turns, holds: Holds) -> None:
        self._holds = holds
        self._sessions, self._cache, self._turns = sessions, cache, turns
        self._reservations = Reservations(cache.budget)
        self._pool = ThreadPoolExecutor(32, "boxscore-query")
        self._lookups = ThreadPoolExecutor(8, "boxscore-lookup")  # never behind a slow query
        self._bootstraps = asyncio.Semaphore(2)
        self._deadline = math.inf

    async def in_thread(self, work: Callable[..., T], *args: Any) -> T:
        """For work that needs no session in memory."""
        return await asyncio.get_running_loop().run_in_executor(self._lookups, work, *args)

    async def _working(self, work: Callable[[], T], need: Need | None = None) -> T:
        """If the caller leaves, the work is stopped. Its turn and memory are held until it has."""
        cancelled, budget = threading.Event(), self._cache.budget
        allowance = Allowance(
            is_cancelled=lambda: cancelled.is_set() or time.monotonic() > self._deadline,
            rows_at_once=max(budget // _BUDGET_BYTES_PER_ROW_AT_ONCE, 1 << 16),
            rows_in_views=int(need.views // _BYTES_PER_VIEW_ROW) if need else 0,
            seconds_at_once=_SECONDS_AT_ONCE,
        )
        is_large = need is not None and not self._reservations.is_small(need)
        spare = self._reservations.spare(need) if need and is_large else budget

        def run() -> T:
            if need and is_large:
                self._cache.make_room(need.sessions, spare)
            with allowing(allowance):
                return work()

        running = asyncio.get_running_loop().run_in_executor(self._pool, run)
        try:
            return await asyncio.shield(running)
        except Cancelled:
            raise Unavailable("the server is stopping") from None
        except asyncio.CancelledError:
            cancelled.set()
            await asyncio.wait([running])
            forget_frames(None if running.cancelled() else running.exception())
            raise

    async def _stored_bytes(self, names: Sequence[str]) -> dict[str, int]:
        sizes = {}
        for name in names:
            if (session := self._cache.loaded(name)) is not None:
                sizes[name] = session.scoring_bytes
            else:
                sizes[name] = await self.in_thread(self._sessions.scoring_bytes, name)
        return sizes

    def _need(self, sizes: dict[str, int], working_share: float) -> Need:
        """A session may keep a few views, but only one if the budget has no room for more."""
        stored = sum(sizes.values())
        views = max(
            min(self._cache.budget - stored, _MOST_VIEWS_SHARE * stored + _SPARE_VIEW_BYTES),
            _VIEW_SHARE * stored,
        )
        held = {name: size + int(views * size / max(stored, 1)) for name, size in sizes.items()}
        return Need(held, int(stored * working_share), int(views / len(sizes)))

    async def run(
        self, names: Sequence[str], start: Callable[[], Callable[[], T]], *, copies: int = 0
    ) -> T:
        """`start` has the sessions to itself, and what it returns ends the work.

        With `copies` of their rankings to work on, that goes on while the sessions take writes.
        """
        every, names = names, sorted(set(names))  # one order, so no deadlock
        async with AsyncExitStack() as stack:
            if copies:
                await stack.enter_async_context(self._bootstraps)
            async with holding(map(self._turns.in_line, names)):
                sizes = await self._stored_bytes(names)
                copied = max(copies, 1) * len(every) / len(names)
                need = self._need(sizes, _WORKING_SHARE * copied)
                least = sum(sizes.values()) * (1 + _VIEW_SHARE) + need.working
                if copies * len(every) > 1 and least > self._reservations.limit:
                    raise LimitExceeded(
                        f"resampling needs about {int(least) >> 20:,} MiB, which the server's "
                        "memory budget lacks: raise --memory, or ask about fewer IoU thresholds"
                    )
                await stack.enter_async_context(self._reservations.holding(need))
                if not copies:
                    return await self._in_turns(names, lambda: start()(), need)
                finish = await self._in_turns(names, start, need)
            return await self._working(finish)

    async def _in_turns(self, names: Sequence[str], work: Callable[[], T], need: Need) -> T:
        """Writes go ahead whenever it pauses."""
        with ExitStack() as pins:
            while True:
                async with holding(map(self._turns.at, names)):
                    with suppress(Paused):
                        return await self._working(work, need)
                    pins.close()
                    for session in filter(None, map(self._cache.loaded, names)):
                        pins.enter_context(self._cache.pinned(session))  # with its progress

    async def ask(self, kind: QueryKind, message: Any, reply: Callable[[Answer], T]) -> T:
        named = [(message.session, message.session_uid, "session")]
        if "other" in kind.subjects or ("other" in kind.defaults and message.second_session):
            named.append((message.second_session, message.second_session_uid, "second_session"))

        def start() -> Callable[[], T]:
            request = decode_request(kind, message)
            rows = [self._sessions.find(*one) for one in named]
            with ExitStack() as stack:
                board, *other = (stack.enter_context(self._cache.using(row)).board for row in rows)
                finish = board.start(request, *other)
            return lambda: reply(finish())

        words = max(math.ceil(len(message.query.iou) / THRESHOLDS_PER_WORD), 1)
        copies = words if "resamples" in kind.defaults else 0
        return await self.run([name for name, _, _ in named], start, copies=copies)

    async def export(self, request: ExportSessionRequest) -> AsyncGenerator[bytes, None]:
        """Serialised ExportSessionResponses, made as the caller takes them."""
        name, sizes = request.session, await self._stored_bytes([request.session])
        need = self._need(sizes, _EXPORT_SHARE)
        need.working += min(_EXPORT_BYTES, sizes[name])
        need.is_paced_by_caller = True
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._reservations.holding(need))
            uid = (await self.in_thread(self._sessions.find, name, request.session_uid)).uid
            await stack.enter_async_context(self._held_on_disk(uid))

            def take_snapshot() -> tuple[Any, Any]:
                row = self._sessions.find(name, uid)
                with self._cache.using(row) as session:
                    # Unloaded and loaded again, it would be in memory twice.
                    pinned.enter_context(self._cache.exporting(session))
                    snapshot = session.board.snapshot()
                return snapshot_message(row, snapshot), snapshot.batches()

            pinned = stack.enter_context(ExitStack())
            async with holding([self._turns.in_line(name), self._turns.at(name)]):
                described, batches = await self._working(take_snapshot, need)

            def following(first: bool) -> bytes | None:
                response = ExportSessionResponse(session=described if first else None)
                if (batch := next(batches, None)) is not None:
                    return with_batch(response, batch)
                return response.SerializeToString() if first else None

            first = True
            while response := await self._working(partial(following, first)):
                first = False
                yield response

    @asynccontextmanager
    async def _held_on_disk(self, uid: str) -> AsyncIterator[None]:
        holder = uuid.uuid4().hex

        async def keep_renewing() -> None:
            while True:
                await asyncio.sleep(RENEWAL_SECONDS)
                await self.in_thread(self._holds.renew, uid, holder)

        await self.in_thread(self._holds.renew, uid, holder)
        renewing = asyncio.create_task(keep_renewing())
        try:
            yield
        finally:
            renewing.cancel()
            with suppress(RuntimeError):  # the server has stopped, and the hold will lapse
                self._lookups.submit(self._holds.release, holder)

    def wind_down(self, seconds: float) -> None:
        """Stop whatever is still working by then."""
        self._deadline = time.monotonic() + seconds

    def stop(self) -> None:
        for pool in (self._pool, self._lookups):
            pool.shutdown(wait=False, cancel_futures=True)
