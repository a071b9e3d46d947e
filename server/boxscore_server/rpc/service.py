"""Every call of the service, apart from the transport that carries it."""

import math
import time
from functools import partial
from typing import Any

from boxscore.transport.codec import encode_result
from boxscore.transport.schema import message_class
from boxscore_core.store.retention import shortest_keep

from ..options import Options
from ..sessions.cache import SessionCache
from ..sessions.commit import Committer
from ..sessions.lifecycle import Sessions, require_writer
from ..sessions.memory import default_budget
from ..sessions.messages import settings_of
from ..storage.figures import StoredFigures
from ..storage.log import Log
from .gauges import SessionGauges
from .queries import BY_RPC, Queries
from .ranking import Ranking
from .telemetry import Telemetry
from .turns import Turns
from .upkeep import Upkeep
from .watch import Watches
from .writes import Writes


class Service:
    def __init__(self, log: Log, figures: StoredFigures, options: Options) -> None:
        cache, turns = SessionCache(log, options.memory_bytes or default_budget()), Turns()
        self.sessions = Sessions(log, cache, options.max_sessions)
        self.queries = Queries(self.sessions, cache, turns, log.export_holds)
        self.ranking = Ranking(figures, self.sessions, cache, self.queries)
        self.telemetry = Telemetry(SessionGauges(self.sessions, cache, self.queries, options))
        self.watches = Watches(self.sessions, self.queries)
        self.upkeep = Upkeep(log, self.sessions, cache, turns)
        committer = Committer(log, self.sessions, cache)
        self.writes = Writes(committer, turns, self.upkeep, self.telemetry)

    async def call(self, method: str, request: Any, *, may_write: bool = False) -> Any:
        """Answer any unary RPC but Submit. `statuses.status_of` explains what it raises."""
        sessions, in_thread = self.sessions, self.queries.in_thread
        if kind := BY_RPC.get(method):
            response = message_class(method, "output")
            return await self.queries.ask(kind, request, lambda one: response(**encode_result(one)))
        if method == "ListSessions":
            return await self.ranking.page(request)
        if method == "OpenSession":
            opening = partial(sessions.open, request, may_write)
            if request.truth_from:  # which it reads
                return await self.queries.run([request.truth_from], lambda: opening)
            return await in_thread(opening)
        if method in ("UpdateSession", "FinishSession", "DeleteSession"):
            require_writer(may_write)
        # These count the images, and a longer retention must bring none back.
        if method in ("GetSession", "FinishSession", "UpdateSession"):
            await self._expire(request.session, request.session_uid)
        handlers: dict[str, Any] = {
            "GetSession": sessions.get,
            "UpdateSession": sessions.update,
            "FinishSession": sessions.finish,
            "DeleteSession": sessions.delete,
        }
        answer = await in_thread(handlers[method], request)
        if method in ("UpdateSession", "FinishSession"):
            self.ranking.refresh(request.session)
        return answer

    async def _expire(self, name: str, uid: str) -> None:
        row = await self.queries.in_thread(self.sessions.find, name, uid)
        if row.due <= time.time() and shortest_keep(settings_of(row)) < math.inf:
            await self.queries.run([name], lambda: partial(self.sessions.expire, row))
