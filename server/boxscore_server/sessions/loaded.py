"""One session in memory: what its log adds up to, as far as some head."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby

import numpy as np
from google.protobuf.message import DecodeError
from msgspec import msgpack

from boxscore import BoxscoreError, NotFound
from boxscore.model.checks import quoted
from boxscore.model.columns import Layout
from boxscore.model.session_settings import CHANGEABLE
from boxscore_core.paged import PagedScoreboard
from boxscore_core.runtime.arrays import where
from boxscore_core.store.hashed import HashIndex, hashes_of

from ..storage.addresses import positions_of
from ..storage.ahead import READERS, in_turns
from ..storage.entries import Entry, Expired, Images, Receipt
from ..storage.log import HistoryLost, Log, damaged
from ..storage.tables import Head, SessionRow
from .archive import LogArchive, logged_images
from .contents import contents_of
from .expiry import expiry_entries, replay_expiries, row_after
from .messages import settings_of
from .receipts import are_needed, mark_of, position_at, receipt_in
from .tail import Tail


def no_session(name: str) -> NotFound:
    return NotFound(f"there is no session {quoted(name)}")


def current_row(log: Log, row: SessionRow) -> SessionRow:
    current = log.find(row.name)
    if current is None or current.uid != row.uid:
        raise no_session(row.name)
    return current


class LoadedSession:
    def __init__(self, log: Log, row: SessionRow, budget: int) -> None:
        self._log, self.name, self.uid, self.budget = log, row.name, row.uid, budget
        settings = settings_of(row, log.classes(row))
        self._archive = LogArchive(log, row, Layout(settings), budget)
        self.board = PagedScoreboard(settings, self._archive, budget)
        self.head: Head | None = Head()  # None during a change, and for good if that fails
        self.tail = Tail()
        self._receipts = HashIndex()  # their marks, by request id
        self.changing = threading.RLock()  # held while catching up or writing
        self.users = self.exports = 0

    @property
    def row(self) -> SessionRow:
        """As of its head."""
        return self._archive.row

    @property
    def record_bytes(self) -> int:
        """What it takes with no rows in memory."""
        return self.board.record_bytes + self._receipts.nbytes

    @property
    def scoring_bytes(self) -> int:
        """And with those of every labelled image."""
        return max(self.record_bytes + self.board.scored_bytes, self.board.stored_bytes)

    @property
    def nbytes(self) -> int:
        return self.board.nbytes + self._receipts.nbytes

    def is_stale(self) -> bool:
        """Whether it holds what the log no longer does."""
        head = self.head
        return head is not None and not self._log.holds(self.row._replace(head=head))

    def catch_up(self, row: SessionRow) -> None:
        """Replay what the log has up to that row: all at first, then what other servers wrote."""
        if self.head == row.head:
            return
        with self.changing:
            if self.head is None:
                raise HistoryLost
            if not self.head.position:
                self._restore(row)
            if self.head.position > row.head.position:  # written since, or else rolled back
                row = current_row(self._log, row)
            if row.settings != self.row.settings:
                settings = settings_of(row)
                self.board.update({name: getattr(settings, name) for name in CHANGEABLE})
            for entries, head in self._log.entries(row, self.head):
                with self.applying(entries, head):
                    self._replay(list(enumerate(entries, head.position - len(entries) + 1)))
            self.adopt(row)

    def _restore(self, row: SessionRow) -> None:
        if not (outlines := self._log.outlines(row)):
            return
        self.board.reserve(row.detected + row.labelled - row.complete)
        shares = [outlines[n::READERS] for n in range(min(READERS, len(outlines)))]
        bodies = in_turns([map(partial(self._log.segment, row), share) for share in shares])
        for outline, body in zip(outlines, bodies, strict=True):
            contents = contents_of(body, self.board.layout)
            self.head = None
            for records in contents.records:
                self.board.restore(records)
            self.board.past.remember(contents.expired_hashes, contents.expired_positions)
            self._receipts.add(contents.receipt_hashes, contents.receipt_marks)
            self.head, self.tail = outline.end, Tail(outline.end.position)

    def adopt(self, row: SessionRow) -> None:
        """Take from the row at its head what no entry needs to repeat."""
        self._archive.row = row
        self.board.past.has_gaps = row.has_gaps
        if row.finished:
            self.board.finish()
        self.board.set_revision(row.revision)

    @contextmanager
    def applying(self, entries: Sequence[Entry], head: Head) -> Iterator[None]:
        """The block gives the scoreboard these entries, which are in the log and end at `head`."""
        self.head = None
        yield
        placed = enumerate(entries, head.position - len(entries) + 1)
        if receipts := {p: receipt for p, entry in placed if (receipt := receipt_in(entry))}:
            marks = np.array([mark_of(receipt, p) for p, receipt in receipts.items()])
            self._receipts.add(hashes_of(one.request_id for one in receipts.values()), marks)
        self.tail.extend(entries)
        if self.board.stored_bytes - self.board.record_bytes > self.budget:
            self.board.drop_rows()
        self.head = head

    def receipts(self, request_ids: list[str]) -> dict[str, Receipt]:
        """Of those that have been answered."""
        marks = self._receipts.find(hashes_of(request_ids))
        found = (self._receipt(int(marks[n])) for n in where(marks).tolist())
        return {receipt.request_id: receipt for receipt in found if receipt}

    def _receipt(self, mark: int) -> Receipt | None:
        """None if it has left with its images."""
        row, position = self.row, position_at(mark)
        for _, entry in self._log.entries_at(row, np.array([position])):
            return receipt_in(entry)
        for outline in self._log.outlines(row):
            if outline.start.position < position <= outline.end.position:
                contents = contents_of(self._log.segment(row, outline), self.board.layout)
                for place in where(contents.receipt_marks == mark):
                    return msgpack.decode(contents.receipts[place], type=Receipt)
                return None
        raise HistoryLost

    def _replay(self, placed: list[tuple[int, Entry]]) -> None:
        for kind, run in groupby(placed, lambda one: type(one[1].header)):
            if kind is Expired:
                replay_expiries(self.board, list(run))
            elif kind is Images:
                try:
                    for logged in logged_images(self.board.layout, list(run)):
                        admission = self.board.admit(logged.batch, logged.accepted)
                        self.board.apply(admission, logged.arrivals, addresses=logged.addresses)
                except (DecodeError, BoxscoreError, ValueError) as error:
                    # It was spoiled in format 1, which had no checksums.
                    raise damaged(self.name, f"an entry makes no sense ({error})") from error

    def expire(self) -> None:
        """Remove the images that have outlived their time."""
        now, board = time.time(), self.board
        while board.expires_at <= now:
            with self.changing:
                self.catch_up(row := current_row(self._log, self.row))
                if self.head != row.head or (due := board.due(now)) is None:
                    continue
                entries, after = (
                    expiry_entries(board, row, due, now),
                    row_after(board, row, due, now),
                )
                if moved := self._log.append(after, entries, frees_space=True):
                    with self.applying(entries, moved.head):
                        replay_expiries(board, list(enumerate(entries, row.head.position + 1)))
                    self.adopt(moved)
                    board.expires_at = due.next_time

    def settle(self, settings: bytes, *, is_unfinished: bool) -> None:
        """After upkeep under those settings, note in the row when more is due."""
        with self.changing:
            row = current_row(self._log, self.row)
            if self.head != row.head:
                return
            addresses = self.board.addresses()
            oldest = int(positions_of(addresses).min(initial=row.head.position + 1))
            self._receipts.keep(are_needed(self._receipts.numbers, addresses, oldest))
            has_more = is_unfinished or self.tail.expiries or row.settings != settings
            due = time.time() if has_more else self.board.expires_at
            self._log.append(row._replace(due=due), [], frees_space=True)
