"""Store batches: judge them, log them in one transaction, and only then show them to queries."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np
from zlib_ng.zlib_ng import crc32

from boxscore import FailedPrecondition, InvalidArgument, LimitExceeded, NotFound
from boxscore.model.checks import quoted, require_at_most
from boxscore.transport.batch_merging import decode_batches
from boxscore.v1.images_pb2 import Acknowledgement, SubmitRequest
from boxscore_core.ingest.admission import ImageTotals
from boxscore_core.ingest.arrivals import arrival_clock, arrival_times
from boxscore_core.runtime.threads import run_all

from ..storage.addresses import addresses_in
from ..storage.entries import Answered, Entry, Images, Receipt
from ..storage.log import Log
from ..storage.tables import SessionRow
from .cache import SessionCache
from .lifecycle import Sessions, require_same_session
from .loaded import LoadedSession
from .messages import acknowledgements
from .requests import parse_request

IMAGES_PER_BATCH = 100_000
REQUEST_ID_BYTES = 128
_BATCHES_PER_COMMIT, _BYTES_PER_COMMIT = 256, 12 << 20
_LARGE_COMMIT_BYTES = 1 << 20
_REFUSED = (InvalidArgument, LimitExceeded, FailedPrecondition, NotFound)


@dataclass(eq=False)
class Submission:
    """One batch on its way in. Once committed, it has an `ack` or an `error`."""

    raw: bytes
    request: SubmitRequest
    digest: int  # the CRC-32 of `raw`
    previous: "Submission | None" = None  # in its stream; if that one fails, so does this
    ack: Acknowledgement | None = None
    error: Exception | None = None
    is_resend: bool = False

    @classmethod
    def parse(cls, raw: bytes) -> "Submission":
        request = parse_request(SubmitRequest, raw)  # SubmitStreamRequest has the same fields
        require_at_most(REQUEST_ID_BYTES, len(request.request_id.encode()), "request_id: bytes")
        require_at_most(IMAGES_PER_BATCH, len(request.batch.image_ids), "image_ids")
        return cls(raw, request, crc32(raw))

    @property
    def request_id(self) -> str:
        return self.request.request_id


def _independent_runs(submissions: list[Submission]) -> Iterator[list[Submission]]:
    """Runs that share no image or request id, so that each can be judged as one batch."""
    run: list[Submission] = []
    seen: set[object] = set()
    nbytes = 0
    for submission in submissions:
        if len(submissions) > 1:
            keys: set[object] = set(submission.request.batch.image_ids)
            if submission.request_id:
                keys.add(("request", submission.request_id))
            is_full = (
                len(run) == _BATCHES_PER_COMMIT or nbytes + len(submission.raw) > _BYTES_PER_COMMIT
            )
            if run and (is_full or not seen.isdisjoint(keys)):
                yield run
                run, seen, nbytes = [], set(), 0
            seen |= keys
        run.append(submission)
        nbytes += len(submission.raw)
    yield run


class Committer:
    def __init__(self, log: Log, sessions: Sessions, cache: SessionCache) -> None:
        self._log, self._sessions, self._cache = log, sessions, cache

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
            while run and not self._attempt(name, run):
                pass  # another server got in first
            return
        except Exception as error:
            if len(run) == 1 or not isinstance(error, _REFUSED):
                for submission in run:
                    submission.error = error
                return
        for submission in run:  # one by one, to find which is at fault
            self._settle(name, [submission])

    def _attempt(self, name: str, run: list[Submission]) -> bool:
        row = self._sessions.find(name)
        for submission in run:
            require_same_session(row, submission.request.session_uid)
        with self._cache.using(row, expire=False) as session, session.changing:
            if session.head != row.head:
                return False
            if any(session.board.has_due(s.request.batch.image_ids) for s in run):
                session.expire()
                return False
            answered = session.receipts([s.request_id for s in run if s.request_id])
            receipts = {s: answered[s.request_id] for s in run if s.request_id in answered}
            for resend, receipt in receipts.items():
                if receipt.digest != resend.digest:
                    request_id = quoted(resend.request_id)
                    raise InvalidArgument(
                        f"request_id {request_id} was already used for another request"
                    )
            new = [submission for submission in run if submission not in receipts]
            if new and not self._store(session, row, new):
                return False
        for resend, receipt in receipts.items():
            resend.ack, resend.is_resend = Acknowledgement.FromString(receipt.acknowledgement), True
        return True

    def _store(self, session: LoadedSession, row: SessionRow, run: list[Submission]) -> bool:
        """The batches are judged and applied as one, but logged and acknowledged each alone."""
        board = session.board
        batches = [submission.request.batch for submission in run]
        admission = board.admit(decode_batches(batches, board.layout))
        sizes = [len(batch.image_ids) for batch in batches]
        acks = acknowledgements(admission, sizes)

        entries: list[Entry] = []
        clock, first, revisions, arrivals = arrival_clock(time.time(), row.updated), 0, 0, []
        addresses = []
        for submission, ack, size in zip(run, acks, sizes, strict=True):
            addresses.append(addresses_in(row.head.position + len(entries) + 1, size))
            arrivals.append(arrival_times(clock, size))
            revisions += bool(ack.stored)
            ack.request_id, ack.revision = submission.request_id, row.revision + revisions
            receipt = None
            if submission.request_id:
                receipt = Receipt(submission.request_id, submission.digest, ack.SerializeToString())
            if ack.stored:
                accepted = admission.accepted[:, first : first + size].tobytes()
                header = Images(clock, accepted, receipt)
                entries.append(Entry(header, submission.raw, submission.digest))
                clock = float(arrivals[-1][-1])
            elif receipt:
                entries.append(Entry(Answered(receipt)))
            first += size

        times = np.concatenate(arrivals)
        if revisions:
            self._cache.require_room(session, board.cost(admission))
            row = _after(row, revisions, board.growth(admission), clock)._replace(
                due=min(row.due, board.first_deadline(admission.batch, times)),
                has_gaps=row.has_gaps or board.opens_gaps(admission.batch),
                scoring_bytes=session.scoring_bytes + sum(len(entry.body) for entry in entries),
            )
        apply = partial(board.apply, admission, times, np.concatenate(addresses))
        if entries and not self._log_and_apply(session, row, entries, apply):
            return False
        for submission, ack in zip(run, acks, strict=True):
            submission.ack = ack
        return True

    def _log_and_apply(
        self,
        session: LoadedSession,
        row: SessionRow,
        entries: list[Entry],
        apply: Callable[[], None],
    ) -> bool:
        """A large commit is applied while the disk takes it, as no query has its turn meanwhile.

        Should the disk then fail, the session is left half changed, and is loaded again.
        """
        with ExitStack() as transaction:
            if (moved := transaction.enter_context(self._log.appending(row, entries))) is None:
                return False
            steps = [(transaction.close,), (apply,)]
            if sum(len(entry.body) for entry in entries) < _LARGE_COMMIT_BYTES:
                transaction.close()
                steps = [(apply,)]
            with session.applying(entries, moved.head):
                run_all(lambda step: step(), steps)
                session.adopt(moved)
        return True


def _after(row: SessionRow, revisions: int, growth: ImageTotals, updated: float) -> SessionRow:
    return row._replace(
        revision=row.revision + revisions,
        updated=updated,
        detected=row.detected + growth.detected,
        labelled=row.labelled + growth.labelled,
        complete=row.complete + growth.complete,
    )
