"""Each session is a row, and an append-only log of its changes. All that is read is checked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
from msgspec import msgpack

from boxscore import DataLoss, FailedPrecondition, Unavailable
from boxscore.model.inputs import Array

from . import tables
from .database import Database
from .entries import HEADERS, Answered, Entry, Receipt
from .holds import Holds
from .migration import prepare
from .removal import remove_deleted
from .segments import KEYS_A_STATEMENT, Block, Moved, Outline, Rewrite, Segments, floor_of, listed
from .spans import in_parts, spans
from .tables import EntryRecord, Head, HeadRecord, SessionRow

_READ_BYTES = 1 << 20
_ENTRY_BYTES = 200  # about what a row takes besides its body
_LIVE = "uid NOT IN (SELECT uid FROM boxscore_deleted)"
_PROBE = EntryRecord.of("", Head(), Entry(Answered(Receipt("", 0, b"")), bytes(8 << 10)))


class HistoryLost(Unavailable):
    """The log no longer leads through a head: a standby took over, or the session was deleted."""

    def __init__(self) -> None:
        super().__init__("the session changed while it was being read; try again")


def damaged(name: str, cause: object) -> DataLoss:
    return DataLoss(
        f"the stored data of the session {name!r} is damaged: {cause}. "
        "Restore a backup, or delete the session"
    )


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except DataLoss as cause:
        raise damaged(name, cause) from cause


class Log:
    def __init__(self, database: Database) -> None:
        self._database, self._segments = database, Segments(database)
        self.export_holds = Holds(database)
        prepare(database)

    def find(self, name: str) -> SessionRow | None:
        key, select = name.encode(), self._database.select
        with _naming(name):
            if not (found := select("SELECT * FROM boxscore_heads WHERE name = ?", key)):
                # In one statement, since another server may be creating it.
                headless = (
                    f"SELECT 1 FROM boxscore_catalog WHERE name = ? AND {_LIVE}"
                    " AND NOT EXISTS (SELECT 1 FROM boxscore_heads WHERE name = ?)"
                )
                if select(headless, key, key):
                    raise DataLoss("its row is missing")
                return None
            row = HeadRecord(*found[0]).verified()
            if row is None or row.name != name:
                raise DataLoss("its row fails its checksum")
            return row

    def page(self, after: str, size: int) -> dict[str, SessionRow | None]:
        """Sessions by name, in order, with None for one whose row is damaged."""
        select, rows = self._database.select, {}
        order = "ORDER BY name LIMIT ?"
        with suppress(DataLoss):
            sql = f"SELECT * FROM boxscore_heads WHERE name > ? {order}"
            rows = {row.name: row for row in _intact(select(sql, after.encode(), size))}
        names = set(rows)
        try:
            sql = f"SELECT name FROM boxscore_catalog WHERE name > ? AND {_LIVE} {order}"
            keys = select(sql, after.encode(), size)
            names |= {key.decode(errors="replace") for (key,) in keys if isinstance(key, bytes)}
        except DataLoss:
            if not rows:
                raise
        page: dict[str, SessionRow | None] = {}
        for name in sorted(names)[:size]:
            try:
                if row := rows.get(name) or self.find(name):
                    page[name] = row
            except DataLoss:
                page[name] = None
        return page

    def unchanged_since(self, moment: float) -> list[SessionRow]:
        found = self._database.select("SELECT * FROM boxscore_heads WHERE updated < ?", moment)
        return [row for row in _intact(found) if row.updated < moment]

    def due(self, now: float) -> list[SessionRow]:
        """The sessions that need upkeep."""
        return list(
            _intact(self._database.select("SELECT * FROM boxscore_heads WHERE due <= ?", now))
        )

    def count(self) -> int:
        return int(self._database.select("SELECT count(*) FROM boxscore_heads")[0][0])

    def nbytes(self, row: SessionRow) -> int:
        sql = "SELECT sum(length(body)) FROM boxscore_{} WHERE uid = ?"
        with _naming(row.name):
            sums = [
                self._database.select(sql.format(table), row.uid) for table in ("log", "blocks")
            ]
        return sum(int(total or 0) for ((total,),) in sums)

    def holds(self, row: SessionRow) -> bool:
        """Whether the session still exists, and its log still leads through that row's head."""
        current = self.find(row.name)
        if current is None or current.uid != row.uid or current.head.position < row.head.position:
            return False
        if row.head in (current.head, Head()):
            return True
        sql = "SELECT checksum FROM boxscore_log WHERE uid = ? AND position = ?"
        with _naming(row.name):
            if found := self._database.select(sql, row.uid, row.head.position):
                return found == [(row.head.history,)]
            return floor_of(self._segments.outlines(row)) == row.head

    @contextmanager
    def _reading(self, row: SessionRow) -> Iterator[None]:
        """What is missing is damage only if the session has not been deleted or rolled back."""
        try:
            yield
        except Moved:
            raise HistoryLost from None
        except DataLoss as cause:
            raise (damaged(row.name, cause) if self.holds(row) else HistoryLost()) from cause

    def classes(self, row: SessionRow) -> bytes:
        sql = "SELECT checksum, classes FROM boxscore_catalog WHERE name = ? AND uid = ?"
        with self._reading(row):
            for checksum, classes in self._database.select(sql, row.name.encode(), row.uid):
                if checksum == tables.checksum_of(row.uid, classes):
                    return bytes(classes)
            raise DataLoss("its classes are missing, or fail their checksum")

    def entries(
        self, row: SessionRow, after: Head, through: int | None = None
    ) -> Iterator[tuple[list[Entry], Head]]:
        """Those from `after` to a position or else the row's head, a megabyte at a time.

        Each part comes with the head that it reaches.
        """
        head = after
        with self._reading(row):
            positions = range(after.position + 1, (through or row.head.position) + 1)
            for span in spans(self._database, row.uid, positions, _READ_BYTES):
                records = self._records(row, span)
                for record in records:
                    if record.previous != head.history:
                        raise _broken_chain(after)
                    head = record.head
                yield [_decode(row, record) for record in records], head
            if head != row.head and not through:
                raise _broken_chain(after)

    def entries_at(self, row: SessionRow, positions: Array) -> Iterator[tuple[int, Entry]]:
        """Of some rising positions, those that are not folded."""
        select = self._database.select
        with self._reading(row):
            ((first,),) = select("SELECT min(position) FROM boxscore_log WHERE uid = ?", row.uid)
            positions = positions[positions >= first] if isinstance(first, int) else positions[:0]
            for start in range(0, len(positions), KEYS_A_STATEMENT):
                wanted = "FROM boxscore_log WHERE uid = ? AND position IN ({}) ORDER BY position"
                some = wanted.format(listed(positions[start : start + KEYS_A_STATEMENT]))
                sizes = select(f"SELECT position, length(body) {some}", row.uid)
                for part in in_parts(sizes, _READ_BYTES):
                    found = select(f"SELECT * {wanted.format(listed(part))}", row.uid)
                    for record in map(EntryRecord._make, found):
                        if not record.is_intact:
                            raise DataLoss(f"entry {record.position} fails its checksum")
                        yield record.position, _decode(row, record)

    def outlines(self, row: SessionRow) -> list[Outline]:
        with self._reading(row):
            return self._segments.outlines(row)

    def segment(self, row: SessionRow, outline: Outline) -> bytes:
        with self._reading(row):
            return self._segments.body(row, outline)

    def blocks(self, row: SessionRow, addresses: Array, *, bodies: bool = True) -> list[Block]:
        """In order, those that hold some addresses, of which there are KEYS_A_STATEMENT at most."""
        with self._reading(row):
            found = self._segments.blocks(row, addresses, bodies=bodies)
            held = np.concatenate([addresses[:0], *(block.addresses for block in found)])
            if np.isin(addresses, held).all():
                return found
            current = self.find(row.name)
            if current is None or current.head != row.head:  # they may have expired since
                raise HistoryLost
            raise DataLoss("the rows of an image are missing")

    def rewrite(self, row: SessionRow, step: Rewrite) -> bool:
        with _naming(row.name):
            return self._segments.rewrite(row, step)

    def trim(self) -> None:
        self._database.trim()

    def _records(self, row: SessionRow, span: range) -> list[EntryRecord]:
        sql = "SELECT * FROM boxscore_log WHERE uid = ? AND position >= ? AND position < ?"
        found = map(EntryRecord._make, self._database.select(sql, row.uid, span.start, span.stop))
        intact = {r.position: r for r in found if r.uid == row.uid and r.is_intact}
        try:
            return [intact[position] for position in span]
        except KeyError as position:
            if floor_of(self._segments.outlines(row)).position >= span.start:
                raise HistoryLost from None  # folded, so the reader must start from the segments
            raise DataLoss(f"entry {position} is missing, or fails its checksum") from None

    def create(
        self, row: SessionRow, classes: bytes, entries: Sequence[Entry]
    ) -> SessionRow | None:
        """The row with its head, or None if the name is taken."""
        records, head = tables.chain(row.uid, Head(), entries)
        row = row._replace(head=head)
        with self._database.writing(len(classes) + _nbytes(records)) as execute:
            if not tables.insert_session(execute, row, classes):
                return None
            tables.insert_rows(execute, "log", records)
        return row

    def append(
        self, row: SessionRow, entries: Sequence[Entry], *, frees_space: bool = False
    ) -> SessionRow | None:
        """Add entries at the row's head, and store the row with its new head, all or nothing.

        None if the head is elsewhere by now, or the session is deleted.
        """
        with self.appending(row, entries, frees_space=frees_space) as moved:
            return moved

    @contextmanager
    def appending(
        self, row: SessionRow, entries: Sequence[Entry], *, frees_space: bool = False
    ) -> Iterator[SessionRow | None]:
        """As `append`. The block has the head to itself, and the entries are written as it ends."""
        records, head = tables.chain(row.uid, row.head, entries)
        moved = row._replace(head=head)
        new = HeadRecord.of(moved)
        writing = self._database.freeing if frees_space else self._database.writing
        with _naming(row.name), writing(_nbytes(records)) as execute:
            update = execute(
                "UPDATE boxscore_heads SET history = ?, updated = ?, due = ?, checksum = ?,"
                " state = ? WHERE name = ? AND uid = ? AND history = ?",
                new.history, new.updated, new.due, new.checksum, new.state,
                new.name, row.uid, row.head.history,
            )  # fmt: skip
            yield moved if update.rowcount else None
            if update.rowcount:
                tables.insert_rows(execute, "log", records)

    def delete(self, name: str, uid: str, *, if_at: Head | None = None) -> bool:
        """False if the session has moved on from `if_at`.

        With no uid, as when the row is too damaged to tell it, the name alone says which.
        """
        key = name.encode()
        sql = "DELETE FROM boxscore_heads WHERE name = ? AND ? IN (uid, '')"
        with _naming(name), self._database.writing_even_if_full() as execute:
            if if_at is None:
                execute(sql, key, uid)
            elif not execute(f"{sql} AND history = ?", key, uid, if_at.history).rowcount:
                return False
            if uid:
                deleted, values = "VALUES (?, ?)", [uid, key]
            else:
                deleted, values = "SELECT uid, name FROM boxscore_catalog WHERE name = ?", [key]
            execute(f"INSERT INTO boxscore_deleted {deleted} ON CONFLICT DO NOTHING", *values)
        self.free_space()
        return True

    def free_space(self) -> None:
        """Remove the rows of deleted sessions. What an error or a crash leaves is for next time."""
        remove_deleted(self._database)

    def require_writable(self) -> None:
        """Raises what a write would. Nothing reaches the disk, unless the last write failed."""
        in_doubt = self._database.last_write_failed
        with self._database.writing(0) as execute:
            execute("UPDATE boxscore_heads SET updated = 0 WHERE 1 = 0")
            if in_doubt:
                tables.insert_rows(execute, "log", [_PROBE])
                execute("DELETE FROM boxscore_log WHERE uid = ?", _PROBE.uid)


def _intact(found: list[Sequence[object]]) -> Iterator[SessionRow]:
    return filter(None, (HeadRecord._make(values).verified() for values in found))


def _nbytes(records: list[EntryRecord]) -> int:
    return _ENTRY_BYTES + sum(len(r.header) + len(r.body) + _ENTRY_BYTES for r in records)


def _broken_chain(start: Head) -> Exception:
    """A reader that began midway may only have followed a history that is gone."""
    return HistoryLost() if start.position else DataLoss("its entries are of different histories")


def _decode(row: SessionRow, record: EntryRecord) -> Entry:
    if (header_type := HEADERS.get((record.kind, record.version))) is None:
        raise FailedPrecondition(
            f"the session {row.name!r} was written by a newer version ({record.kind!r} entries of "
            f"version {record.version}): upgrade this server"
        )
    return Entry(msgpack.decode(record.header, type=header_type), record.body)
