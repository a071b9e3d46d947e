"""The life of a session: create or join, list, finish, delete and expire."""

import logging
import math
import re
import time
import uuid
from typing import Any

from boxscore import (
    AlreadyExists,
    DataLoss,
    InvalidArgument,
    LimitExceeded,
    NotFound,
    PermissionDenied,
)
from boxscore.model import limits
from boxscore.model.checks import quoted, require, require_at_most
from boxscore.model.results import SessionSettings
from boxscore.model.session_settings import (
    CHANGEABLE,
    DESCRIBING,
    checked_changes,
    first_difference,
    new_settings,
)
from boxscore.transport.batch_codec import with_batch
from boxscore.transport.codec import decode_set_fields
from boxscore.v1 import images_pb2
from boxscore.v1 import sessions_pb2 as pb
from boxscore_core.ingest.arrivals import STEP_SECONDS
from boxscore_core.scoreboard import Scoreboard
from boxscore_core.store.retention import shortest_keep

from ..storage.entries import Entry, Finished, Images, Updated
from ..storage.log import Log
from ..storage.tables import SessionRow
from .cache import SessionCache
from .loaded import no_session
from .memory import release_freed
from .messages import session_message, settings_of, stored_settings

logger = logging.getLogger("boxscore.server")

NAME_LENGTH = 256
PAGE_SIZE = 1_000
_LOADED_SHARE = 1.4  # of the bytes in the log
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def require_name(name: str, field: str = "session") -> None:
    fits = 0 < len(name) <= NAME_LENGTH and not _CONTROL.search(name)
    require(
        fits, field, f"a name of 1 to {NAME_LENGTH} characters, with no control characters", name
    )


def require_same_session(row: SessionRow, uid: str) -> None:
    if uid and uid != row.uid:
        raise NotFound(f"the session {quoted(row.name)} was deleted, and another has its name")


def require_writer(may_write: bool) -> None:
    if not may_write:
        raise PermissionDenied("the token is read-only")


class Sessions:
    """Its methods block, so they run on worker threads."""

    def __init__(self, log: Log, cache: SessionCache, most: int) -> None:
        self._log, self._cache, self._most = log, cache, most

    def find(self, name: str, uid: str = "", field: str = "session") -> SessionRow:
        require_name(name, field)
        row = self._log.find(name)
        if row is None:
            raise no_session(name)
        require_same_session(row, uid)
        return row

    def scoring_bytes(self, name: str) -> int:
        """About how much memory a session would take, if it were loaded for a query."""
        row = self._log.find(name) if name else None
        return (
            0 if row is None else int((row.scoring_bytes or self._log.nbytes(row)) * _LOADED_SHARE)
        )

    def expire(self, row: SessionRow) -> None:
        with self._cache.using(row):
            pass

    def _settings(self, row: SessionRow) -> SessionSettings:
        return settings_of(row, self._log.classes(row))

    def _describe(self, row: SessionRow) -> pb.Session:
        return session_message(row, self._log.classes(row))

    def get(self, request: pb.GetSessionRequest) -> pb.GetSessionResponse:
        return pb.GetSessionResponse(
            session=self._describe(self.find(request.session, request.session_uid))
        )

    def page(self, request: pb.ListSessionsRequest) -> pb.ListSessionsResponse:
        size = request.page_size or 100
        require_at_most(PAGE_SIZE, size, "page_size")
        if request.page_token:
            require_name(request.page_token, "page_token")
        found = list(self._log.page(request.page_token, size + 1).items())
        # One whose row is damaged has only its name, by which it can be deleted.
        sessions = [
            session_message(row) if row else pb.Session(name=name, damaged=True)
            for name, row in found
        ]
        token = sessions[size - 1].name if len(sessions) > size else ""
        return pb.ListSessionsResponse(sessions=sessions[:size], next_page_token=token)

    def open(self, request: pb.OpenSessionRequest, may_write: bool) -> pb.OpenSessionResponse:
        require_name(request.session)
        wanted = decode_set_fields(SessionSettings, request.settings)
        while (row := self._log.find(request.session)) is None:
            if not (wanted or request.truth_from):
                raise NotFound(f"{no_session(request.session)}; to create it, give its box_format")
            require_writer(may_write)
            if created := self._create(request, wanted):
                return pb.OpenSessionResponse(session=self._describe(created), created=True)
        fixed = {name: value for name, value in wanted.items() if name not in CHANGEABLE}
        if fixed and (difference := first_difference(self._settings(row), fixed)):
            raise AlreadyExists(f"the session {quoted(row.name)} exists with {difference}")
        if (
            request.truth_from
            and not row.labelled
            and self.find(request.truth_from, request.truth_from_uid, "truth_from").labelled
        ):
            raise AlreadyExists(
                f"the session {quoted(row.name)} exists, and truth_from only fills a new one"
            )
        return pb.OpenSessionResponse(session=self._describe(row))

    def _create(self, request: pb.OpenSessionRequest, wanted: dict[str, Any]) -> SessionRow | None:
        if self._log.count() >= self._most:
            raise LimitExceeded(f"the server has its limit of {self._most:,} sessions: delete some")
        source, inherited = None, {}
        if request.truth_from:
            source = self.find(request.truth_from, request.truth_from_uid, "truth_from")
            held = self._settings(source)
            if difference := first_difference(
                held, {n: wanted[n] for n in DESCRIBING if n in wanted}
            ):
                raise InvalidArgument(
                    f"truth_from: the session {quoted(source.name)} has {difference}"
                )
            # A threshold or metadata is about the other model.
            inherited = {
                name: value for name, value in vars(held).items() if name not in CHANGEABLE
            }
        settings = new_settings(inherited | wanted)
        Scoreboard(settings)  # which checks the rest

        now = time.time()
        began = request.created if request.HasField("created") else now
        require(0 <= began < limits.LATEST_TIME, "created", "seconds since 1970", began)
        entries, images = self._copy_truth(source, now) if source else ([], 0)
        row_settings, classes = stored_settings(settings)
        row = SessionRow(
            uid=uuid.uuid4().hex,
            name=request.session,
            revision=len(entries),
            finished=0,
            created=began,
            updated=now + images * STEP_SECONDS,
            detected=0,
            labelled=images,
            complete=0,
            settings=row_settings,
            due=now + shortest_keep(settings) if images else math.inf,
        )
        if created := self._log.create(row, classes, entries):
            logger.info("session created", extra={"session": row.name})
        return created

    def _copy_truth(self, source: SessionRow, now: float) -> tuple[list[Entry], int]:
        with self._cache.using(source) as session:
            snapshot = session.board.snapshot()
        entries, images = [], 0
        for batch in snapshot.batches("ground_truth"):
            batch.arrivals, batch.timings = None, {}
            count = len(batch.image_ids)
            accepted = b"\0" * count + b"\1" * count
            header = Images(now + images * STEP_SECONDS, accepted)
            entries.append(Entry(header, with_batch(images_pb2.SubmitRequest(), batch)))
            images += count
        return entries, images

    def update(self, request: pb.UpdateSessionRequest) -> pb.UpdateSessionResponse:
        given = decode_set_fields(SessionSettings, request.settings)
        for name in (*request.fields, *given):
            require(name in CHANGEABLE, "fields", f"among {', '.join(CHANGEABLE)}", name)
        for name in given:
            require(name in request.fields, "fields", "a list that names all that is set", name)
        changes = checked_changes({name: given.get(name) for name in request.fields})
        while True:
            row = self.find(request.session, request.session_uid)
            held = self._settings(row)
            if not first_difference(held, changes):
                break
            settings = SessionSettings(**vars(held) | changes)
            Scoreboard(settings)  # which checks them
            stored, _ = stored_settings(settings)
            row = row._replace(revision=row.revision + 1, updated=time.time(), settings=stored)
            if changes.keys() != {"metadata"}:  # images may expire, or want new summaries
                row = row._replace(due=row.updated)
            if self._log.append(row, [Entry(Updated(), stored)]):
                break
        return pb.UpdateSessionResponse(session=self._describe(row))

    def finish(self, request: pb.FinishSessionRequest) -> pb.FinishSessionResponse:
        while not (row := self.find(request.session, request.session_uid)).finished:
            sealed = row._replace(revision=row.revision + 1, finished=1, updated=time.time())
            if self._log.append(sealed, [Entry(Finished())]):
                logger.info("session finished", extra={"session": row.name})
        return pb.FinishSessionResponse(session=self._describe(row))

    def delete(self, request: pb.DeleteSessionRequest) -> pb.DeleteSessionResponse:
        try:
            uid = self.find(request.session, request.session_uid).uid
        except DataLoss:
            uid = request.session_uid
        self._log.delete(request.session, uid)
        self._cache.drop(uid)
        logger.info("session deleted", extra={"session": request.session})
        return pb.DeleteSessionResponse()

    def tidy(self, expire_after: float | None) -> None:
        """Delete what has expired, and unload what this or another server has deleted."""
        if expire_after is not None:
            for row in self._log.unchanged_since(time.time() - expire_after):
                if self._log.delete(row.name, row.uid, if_at=row.head):
                    logger.info("session expired", extra={"session": row.name})
        self._cache.drop_stale()
        self._log.free_space()
        release_freed()
