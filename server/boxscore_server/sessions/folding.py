"""Fold a log's oldest entries into segments and blocks, and clear out what has expired.

A step follows from the log alone. An image's address never changes, so no server's memory does.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from msgspec import msgpack

from boxscore import DataLoss
from boxscore.model.batches import bounds_of, take_images
from boxscore.model.inputs import Array, Batch
from boxscore.transport.batch_codec import encode_batch
from boxscore_core.paged import PagedScoreboard
from boxscore_core.runtime.arrays import among, distinct, run_starts, where
from boxscore_core.store.hashed import hashes_of
from boxscore_core.store.records import Records, join_records

from ..storage.addresses import positions_of
from ..storage.entries import Entry, Expired, Images
from ..storage.log import Log
from ..storage.segments import KEYS_A_STATEMENT, Block, Outline, Rewrite, Segment, floor_of
from ..storage.tables import Head, SessionRow
from .archive import LogArchive, decode_blocks, logged_images, sides_alone
from .contents import Contents, contents_of, cut_mark, join_contents, segment_of
from .expiry import departure_in
from .loaded import LoadedSession
from .receipts import are_needed, mark_of, receipt_in

_STEP_BYTES, _STEP_ENTRIES, _STEP_EXPIRED_BYTES = 16 << 20, 4_096, 256 << 10
_STEPS_PER_BUDGET = 128  # a step holds several copies of its entries, and reserves no memory
_BLOCK_BYTES = 12 << 10  # what reading one image's rows costs
_SEGMENT_BYTES = 1 << 20  # smaller neighbours merge


class _Clearance(NamedTuple):
    """What some expiries let go."""

    addresses: Array  # rising
    forgotten: range
    oldest: int


def _clearance(entries: Sequence[Entry]) -> _Clearance:
    headers = [entry.header for entry in entries if isinstance(entry.header, Expired)]
    addresses = [departure_in(e).addresses for e in entries if isinstance(e.header, Expired)]
    ranges = [header.forgotten for header in headers if range(*header.forgotten)]
    return _Clearance(
        addresses=distinct(np.concatenate([np.empty(0, np.int64), *addresses])),
        forgotten=range(min(ranges)[0], max(stop for _, stop in ranges)) if ranges else range(0),
        oldest=max((header.oldest for header in headers), default=0),
    )


def _is_affected(outline: Outline, positions: Array, clearance: _Clearance) -> bool:
    first, stop = outline.start.position + 1, outline.end.position + 1
    return bool(
        positions.searchsorted(first) < positions.searchsorted(stop)
        or (first < clearance.forgotten.stop and clearance.forgotten.start < stop)
        or (first < clearance.oldest and outline.has_lasting_receipts)
    )


def _cleared(contents: Contents, clearance: _Clearance) -> Contents:
    records = []
    for part in contents.records:
        if len(kept := where(~among(part.addresses, clearance.addresses))):
            records.append(part if len(kept) == len(part) else part.take(kept))
    addresses = np.concatenate([np.empty(0, np.int64), *(part.addresses for part in records)])
    is_needed = are_needed(contents.receipt_marks, addresses, clearance.oldest)
    is_remembered = contents.expired_positions >= clearance.forgotten.stop
    return Contents(
        records=records,
        receipts=list(compress(contents.receipts, is_needed.tolist())),
        receipt_hashes=contents.receipt_hashes[is_needed],
        receipt_marks=contents.receipt_marks[is_needed],
        expired_hashes=contents.expired_hashes[is_remembered],
        expired_positions=contents.expired_positions[is_remembered],
    )


def _block(batch: Batch, addresses: Array) -> Block:
    return Block(addresses, b"".join(encode_batch(batch)))


def _blocks(batch: Batch, records: Records) -> Iterator[Block]:
    weights = sum(records.field(side, "weights").astype(np.int64) for side in records.sides)
    weights += np.fromiter(map(len, batch.image_ids), np.int64)
    edges = run_starts(bounds_of(weights)[:-1] // _BLOCK_BYTES).tolist()
    for first, last in pairwise([*edges, len(records)]):
        yield _block(take_images(batch, slice(first, last)), records.addresses[first:last])


class Folder:
    """For one session, which is loaded. It takes nothing of it but its settings."""

    def __init__(self, log: Log, session: LoadedSession, row: SessionRow) -> None:
        self._log, self._row, self._cut = log, row, session.board.cut
        self._layout = session.board.layout
        self._step_bytes = min(_STEP_BYTES, session.budget // _STEPS_PER_BUDGET)
        self._archive = LogArchive(log, row, self._layout, session.budget)
        self._board = PagedScoreboard(session.board.settings, self._archive, 0)

    def fold(self, through: int) -> int:
        """One step towards that position. Returns the one up to which the log is folded now."""
        seen = self._log.outlines(self._row)
        floor = floor_of(seen)
        if floor.position >= through:
            return floor.position
        with self._unless_overtaken(seen):
            return self._fold(seen, floor, through)
        return floor.position

    @contextmanager
    def _unless_overtaken(self, seen: list[Outline]) -> Iterator[None]:
        """Rows that another server has cleared out meanwhile are no damage."""
        try:
            yield
        except DataLoss:
            if self._log.outlines(self._row) == seen:
                raise

    def _fold(self, seen: list[Outline], floor: Head, through: int) -> int:
        entries, end = self._next_entries(floor, through)
        clearance = _clearance(entries)
        contents, blocks = self._folded(entries, floor.position + 1, clearance)
        positions = positions_of(clearance.addresses)
        changed = {
            outline: self._segment(_cleared(self._contents(outline), clearance), outline)
            for outline in seen
            if _is_affected(outline, positions, clearance)
        }
        new = segment_of(_cleared(contents, clearance), floor, end)
        removed, added = self._merged([*seen, new.outline], changed | {new.outline: new})
        emptied, thinned = self._cleared_blocks(clearance.addresses[positions <= floor.position])
        frees_space = bool(len(clearance.addresses))
        removed.remove(new.outline)
        step = Rewrite(seen, removed, added, emptied, thinned + blocks, frees_space)
        return end.position if self._log.rewrite(self._row, step) else floor.position

    def _next_entries(self, floor: Head, through: int) -> tuple[list[Entry], Head]:
        entries: list[Entry] = []
        nbytes, expired_bytes, end = 0, 0, floor
        for some, end in self._log.entries(self._row, floor, through):  # noqa: B007
            entries += some
            nbytes += sum(len(entry.body) for entry in some)
            expired_bytes += sum(len(e.body) for e in some if isinstance(e.header, Expired))
            is_full = nbytes >= self._step_bytes or len(entries) >= _STEP_ENTRIES
            if is_full or expired_bytes >= _STEP_EXPIRED_BYTES:
                break
        return entries, end

    def _folded(
        self, entries: list[Entry], first: int, clearance: _Clearance
    ) -> tuple[Contents, list[Block]]:
        placed, contents = list(enumerate(entries, first)), Contents()
        blocks: list[Block] = []
        images = [
            (position, entry) for position, entry in placed if isinstance(entry.header, Images)
        ]
        for batch, accepted, arrivals, addresses in logged_images(self._layout, images):
            kept = where(accepted.any(0) & ~among(addresses, clearance.addresses))
            if not len(kept):
                continue
            if len(kept) < len(addresses):
                batch, accepted = take_images(batch, kept), accepted[:, kept]
            admission = self._board.admit_logged(batch, accepted, arrivals[kept])
            records = self._board.records_of(admission, addresses[kept], self._cut)
            contents.records.append(records)
            blocks += _blocks(sides_alone(batch), records)

        receipts = {p: receipt for p, entry in placed if (receipt := receipt_in(entry))}
        contents.receipts = list(map(msgpack.encode, receipts.values()))
        contents.receipt_hashes = hashes_of(receipt.request_id for receipt in receipts.values())
        contents.receipt_marks = np.array([mark_of(r, p) for p, r in receipts.items()], np.int64)
        expiries = [
            Contents(expired_hashes=hashes, expired_positions=np.full(len(hashes), position))
            for position, entry in placed
            if isinstance(entry.header, Expired)
            for hashes in [departure_in(entry).id_hashes]
        ]
        return join_contents([contents, *expiries]), blocks

    def _contents(self, outline: Outline) -> Contents:
        return contents_of(self._log.segment(self._row, outline), self._layout)

    @staticmethod
    def _segment(contents: Contents, like: Outline) -> Segment:
        return segment_of(contents, like.start, like.end)

    def _merged(
        self, outlines: list[Outline], changed: dict[Outline, Segment]
    ) -> tuple[list[Outline], list[Segment]]:
        """Which segments go, and which come, once those that changed join small neighbours."""
        runs: list[list[Outline]] = []
        nbytes = 0
        for outline in outlines:
            size = (changed[outline].outline if outline in changed else outline).nbytes
            is_open = runs and (outline in changed or runs[-1][-1] in changed)
            if is_open and nbytes + size <= _SEGMENT_BYTES:
                runs[-1].append(outline)
                nbytes += size
            else:
                runs.append([outline])
                nbytes = size
        removed, added = [], []
        for run in runs:
            if len(run) > 1:
                parts = [
                    contents_of(changed[o].body, self._layout)
                    if o in changed
                    else self._contents(o)
                    for o in run
                ]
                added.append(segment_of(join_contents(parts), run[0].start, run[-1].end))
            elif run[0] in changed:
                added.append(changed[run[0]])
            else:
                continue
            removed += run
        return removed, added

    def _cleared_blocks(self, expired: Array) -> tuple[list[int], list[Block]]:
        """The keys of the blocks that hold those addresses, and what is left of them."""
        keys, thinned, rest = [], [], expired
        while len(rest):
            blocks = self._log.blocks(self._row, rest[:KEYS_A_STATEMENT], bodies=False)
            rest = rest[rest.searchsorted(blocks[-1].addresses[-1], "right") :]
            keys += [block.key for block in blocks]
            partial = [b.key for b in blocks if not among(b.addresses, expired).all()]
            for block in self._log.blocks(self._row, np.array(partial)) if partial else ():
                kept = where(~among(block.addresses, expired))
                batch = take_images(decode_blocks([block], self._layout), kept)
                thinned.append(_block(batch, block.addresses[kept]))
        return keys, thinned

    def summarise_again(self) -> bool:
        """Bring the newest segment of another threshold to the deployed one. False if none is."""
        seen, mark = self._log.outlines(self._row), cut_mark(self._cut)
        if not (stale := [o for o in seen if o.has_records and o.cut != mark]):
            return False
        with self._unless_overtaken(seen):
            contents = self._contents(outline := stale[-1])
            contents.records = list(map(self._summarised, contents.records))
            added = [self._segment(join_contents([contents]), outline)]
            self._log.rewrite(self._row, Rewrite(seen, [outline], added, [], [], frees_space=False))
        return True

    def _summarised(self, records: Records) -> Records:
        parts = []
        for batch, addresses in self._archive(records.addresses):
            images = records.addresses.searchsorted(addresses)
            accepted = records.accepted[:, images]
            admission = self._board.admit_logged(batch, accepted, np.zeros(len(addresses)))
            parts.append(self._board.records_of(admission, addresses, self._cut))
        return replace(records, cut=self._cut, summaries=join_records(parts).summaries)
