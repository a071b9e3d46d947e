"""Store batches: judge them, log them in one transaction, and only then show them to queries."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from boxscore import InvalidArgument, NotFound, wire
from boxscore.v1.images_pb2 import Acknowledgement, SubmitRequest
from boxscore_core import InvalidInput, WrongState
from boxscore_core.admission import Admission
from boxscore_core.batch import Batch, arrival_times
from boxscore_core.errors import require_at_most

from .loaded import Loaded, LoadedSession
from .messages import acknowledgement, core_batch
from .sessions import Sessions
from .storage.log import Entry, Log, SessionRow

IMAGES_PER_BATCH = 100_000
REQUEST_ID_BYTES = 128
_BATCHES_PER_COMMIT = 256
_REFUSED = (InvalidInput, InvalidArgument, WrongState, NotFound)


@dataclass(eq=False)
class Submission:
    """One batch on its way in. Once committed, it has an `ack` or an `error`."""

    raw: bytes
    request: SubmitRequest
    previous: "Submission | None" = None  # in its stream; if that one fails, so does this
    ack: Acknowledgement | None = None
    error: Exception | None = None
    is_resend: bool = False

    @property
    def request_id(self) -> bytes:
        return self.request.request_id.encode()


def _independent_runs(submissions: list[Submission]) -> Iterator[list[Submission]]:
    """Runs that share no image or request id, so that each batch can be judged on its own."""
    run: list[Submission] = []
    seen: set[object] = set()
    for submission in submissions:
        if len(submissions) > 1:
            keys = {*submission.request.batch.image_ids, *filter(None, [submission.request_id])}
            if len(run) == _BATCHES_PER_COMMIT or not seen.isdisjoint(keys):
                yield run
                run, seen = [], set()
            seen |= keys
        run.append(submission)
    yield run


class Committer:
    def __init__(self, log: Log, sessions: Sessions, loaded: Loaded) -> None:
        self._log, self._sessions, self._loaded = log, sessions, loaded

    def commit(self, name: str, submissions: list[Submission]) -> None:
        """Settle every submission, in order."""
        for run in _independent_runs(submissions):
            self._settle(name, run)

    def _settle(self, name: str, run: list[Submission]) -> None:
        for submission in run:
            if submission.previous is not None:
                submission.error = submission.previous.error
        run = [submission for submission in run if submission.error is None]
        try:
            done = not run
            while not done:  # another server may get in first
                with self._loaded.using(self._sessions.find(name)) as session, session.changing:
                    done = self._attempt(session, run)
        except Exception as error:
            if len(run) > 1 and isinstance(error, _REFUSED):
                for submission in run:  # one by one, to find which is at fault
                    self._settle(name, [submission])
            else:
                for submission in run:
                    submission.error = error

    def _attempt(self, session: LoadedSession, run: list[Submission]) -> bool:
        old = self._sessions.find(session.name)
        if old.uid != session.uid:
            return False
        if old.revision < session.evaluator.revision:
            session.forget()  # the database was restored to an earlier state
        session.catch_up(old)
        for submission in run:
            if submission.request.session_uid not in ("", old.uid):
                self._sessions.find(old.name, submission.request.session_uid)
            require_at_most(REQUEST_ID_BYTES, len(submission.request_id), "request_id: bytes")
            require_at_most(IMAGES_PER_BATCH, len(submission.request.batch.image_ids), "image_ids")

        earlier = self._log.receipts(old.uid, [s.request_id for s in run if s.request_id])
        acks = {
            s: Acknowledgement.FromString(earlier[s.request_id])
            for s in run
            if s.request_id in earlier
        }
        judged = {s: self._judge(session, s) for s in run if s not in acks}
        evaluator, new = session.evaluator, old
        evaluator.check_room(list(judged.values()))
        entries, receipts, changes = [], {}, []
        for submission, (batch, admission) in judged.items():
            if admission.accepted.any():
                arrival = max(time.time(), new.updated)
                arrivals = arrival_times(arrival, len(batch.image_ids))
                new = _after(new, evaluator.gains(batch, admission), float(arrivals[-1]))
                entries.append(
                    Entry(new.revision, arrival, admission.accepted.tobytes(), submission.raw)
                )
                changes.append((batch, admission, arrivals))
            acks[submission] = acknowledgement(
                submission.request.request_id, new.revision, admission
            )
            if submission.request_id:
                receipts[submission.request_id] = acks[submission].SerializeToString()
        if entries:
            self._loaded.require_room(evaluator, sum(len(entry.request) for entry in entries))
        if (entries or receipts) and not self._log.advance(old, new, entries, receipts):
            return False
        try:
            for change in changes:
                evaluator.apply(*change)
        except BaseException:
            session.forget()  # half applied; the log has it whole
            raise
        for submission, ack in acks.items():
            submission.ack, submission.is_resend = ack, submission not in judged
        return True

    def _judge(self, session: LoadedSession, submission: Submission) -> tuple[Batch, Admission]:
        batch = core_batch(wire.decode(submission.request.batch), session.evaluator)
        return batch, session.evaluator.admit(batch)


def _after(row: SessionRow, gains: tuple[int, int, int], updated: float) -> SessionRow:
    detected, labelled, complete = gains
    return row._replace(
        revision=row.revision + 1,
        updated=updated,
        detected=row.detected + detected,
        labelled=row.labelled + labelled,
        complete=row.complete + complete,
    )
