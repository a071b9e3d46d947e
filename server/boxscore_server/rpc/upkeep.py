"""Work that no caller waits for: expiring images, and folding logs so that restarts stay quick."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from weakref import WeakValueDictionary

from boxscore import BoxscoreError, NotFound, Unavailable
from boxscore_core.store.retention import shortest_keep

from ..sessions.cache import SessionCache
from ..sessions.folding import Folder
from ..sessions.lifecycle import Sessions
from ..sessions.loaded import LoadedSession
from ..sessions.memory import release_freed
from ..sessions.tail import Length
from ..storage.log import Log
from ..storage.tables import SessionRow
from .turns import Turns

logger = logging.getLogger("boxscore.server")

_TICK_SECONDS = 0.25
_REST_PER_SCAN = 100  # looking for due sessions takes a hundredth of the time
_VISITS_PER_KEEP, _LONGEST_PERIOD_SECONDS = 40, 10.0
_OTHERS_FIRST_SECONDS = 20.0  # the server that has a session loaded gets so long to tend it
_RETRY_SECONDS = 10.0
_SUMMARISING_SECONDS = 1.0  # in one visit
_KEPT_TAIL = Length(entries=256, nbytes=4 << 20)  # so that other servers need not start again
_LONG_TAIL = Length(entries=2_048, nbytes=32 << 20)
_LONGEST_TAIL = Length(entries=8_192, nbytes=192 << 20)  # beyond it, writes wait for folding


class Upkeep:
    def __init__(self, log: Log, sessions: Sessions, cache: SessionCache, turns: Turns) -> None:
        self._log, self._sessions, self._cache, self._turns = log, sessions, cache, turns
        self._pool = ThreadPoolExecutor(4, "boxscore-upkeep")
        self._folding: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: dict[str, asyncio.Task[None]] = {}  # one a session, at most
        self._resting_until: dict[tuple[str, bool], float] = {}  # by name, and whether it is due
        self._slots = asyncio.Semaphore(2)

    async def run(self) -> None:
        loop, next_scan = asyncio.get_running_loop(), 0.0
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            now = time.monotonic()
            self._resting_until = {k: t for k, t in self._resting_until.items() if t > now}
            for session in self._cache.all():
                if _wants_folding(session) or session.board.wants_purging:
                    self._start(session.name, is_due=False)
            if (started := time.monotonic()) >= next_scan:
                with suppress(BoxscoreError):
                    for row in await loop.run_in_executor(self._pool, self._log.due, time.time()):
                        is_loaded = self._cache.loaded(row.name) is not None
                        if is_loaded or row.due < time.time() - _OTHERS_FIRST_SECONDS:
                            self._start(row.name, is_due=True)
                next_scan = started + (time.monotonic() - started) * _REST_PER_SCAN

    def _start(self, name: str, *, is_due: bool) -> None:
        if name not in self._tasks and (name, is_due) not in self._resting_until:
            self._tasks[name] = asyncio.create_task(self._tend(name, is_due))
            self._tasks[name].add_done_callback(lambda _: self._tasks.pop(name))

    async def _tend(self, name: str, is_due: bool) -> None:
        try:
            async with self._slots:
                rest = await (self._visit(name) if is_due else self._shorten(name, _KEPT_TAIL))
        except NotFound:
            return
        except BoxscoreError as error:
            if not isinstance(error, Unavailable):  # which is logged as it starts and ends
                logger.warning("upkeep failed", extra={"session": name, "reason": str(error)})
            rest = _RETRY_SECONDS
        self._resting_until[name, is_due] = time.monotonic() + (rest or 0)

    async def keep_up(self, name: str) -> None:
        """After a commit. No writer may outrun folding, or a restart could take any time."""
        session = self._cache.loaded(name)
        if session is not None and session.tail.exceeds(_LONGEST_TAIL):
            with suppress(BoxscoreError):
                await self._shorten(name, _LONGEST_TAIL)

    async def _in_turn(self, name: str, *, expire: bool) -> tuple[LoadedSession, SessionRow]:
        def current() -> tuple[LoadedSession, SessionRow]:
            row = self._sessions.find(name)
            with self._cache.using(row, expire=expire) as session:
                session.board.purge_if_due()
                return session, session.row

        async with self._turns.at(name):
            return await asyncio.get_running_loop().run_in_executor(self._pool, current)

    async def _fold(self, session: LoadedSession, row: SessionRow, through: int) -> None:
        """Writes and queries go on meanwhile."""
        loop, folder = asyncio.get_running_loop(), Folder(self._log, session, row)
        tail, through = session.tail, min(through, row.head.position)
        while True:
            if expiries := tail.expiries[:1]:  # whose images a snapshot may yet read
                is_held = partial(self._log.export_holds.is_held, row.uid)
                if session.exports or await loop.run_in_executor(self._pool, is_held):
                    through = min(through, expiries[0].position - 1)
            if (before := tail.floor) >= through:
                break
            async with self._folding.setdefault(row.name, asyncio.Lock()):
                tail.folded_through(await loop.run_in_executor(self._pool, folder.fold, through))
            if tail.floor == before:
                break  # another server is at it
        await loop.run_in_executor(self._pool, release_freed)

    async def _shorten(self, name: str, length: Length) -> None:
        session, row = await self._in_turn(name, expire=False)
        await self._fold(session, row, session.tail.position_leaving(length))

    async def _visit(self, name: str) -> float:
        """Returns the seconds until the next. An expiry is folded a visit after it was logged."""
        loop = asyncio.get_running_loop()
        session, row = await self._in_turn(name, expire=True)
        period = min(
            shortest_keep(session.board.settings) / _VISITS_PER_KEEP, _LONGEST_PERIOD_SECONDS
        )
        if ripe := [one for one in session.tail.expiries if one.time < time.time() - period]:
            await self._fold(session, row, ripe[-1].position)
            await loop.run_in_executor(self._pool, self._log.trim)
        if session.tail.exceeds(_LONG_TAIL):
            await self._fold(session, row, session.tail.position_leaving(_KEPT_TAIL))
        deadline, folder = time.monotonic() + _SUMMARISING_SECONDS, Folder(self._log, session, row)
        async with self._folding.setdefault(name, asyncio.Lock()):
            while is_unfinished := await loop.run_in_executor(self._pool, folder.summarise_again):
                if time.monotonic() > deadline:
                    break
        async with self._turns.at(name):
            settle = partial(session.settle, row.settings, is_unfinished=is_unfinished)
            await loop.run_in_executor(self._pool, settle)
        return period if session.tail.expiries and not is_unfinished else 0

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        self._pool.shutdown(cancel_futures=True)  # a step under way ends before the database closes


def _wants_folding(session: LoadedSession) -> bool:
    """A burst goes at full speed, and is folded once it ends."""
    return session.tail.exceeds(_LONG_TAIL) and not session.tail.is_in_burst
