"""Storage format 2: its tables, and their rows with their checksums."""

import itertools
import math
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from msgspec import msgpack
from zlib_ng.zlib_ng import crc32  # zlib's, several times as fast

from .database import Database, Execute
from .entries import Entry

FORMAT_VERSION = 2
_ROWS_A_STATEMENT, _BYTES_A_STATEMENT = 16, 128 << 10

# Names are UTF-8 bytes, so that no database's encoding or collation matters.
# A commit touches a head, the end of the log and the log's index. Each further table or index
# would add a page to it.
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS boxscore_format (version INTEGER NOT NULL)",
    """CREATE TABLE boxscore_heads (
        name {bytes} NOT NULL PRIMARY KEY, uid TEXT NOT NULL, history {bytes} NOT NULL,
        updated DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION NOT NULL,
        checksum {bytes} NOT NULL, state {bytes} NOT NULL)""",
    # What never changes. It also shows that a session exists, should its head be lost.
    """CREATE TABLE boxscore_catalog (
        name {bytes} NOT NULL, uid TEXT NOT NULL, checksum {bytes} NOT NULL,
        classes {bytes} NOT NULL, PRIMARY KEY (name, uid))""",
    """CREATE TABLE boxscore_log (
        uid TEXT NOT NULL, position BIGINT NOT NULL, kind TEXT NOT NULL, version INTEGER NOT NULL,
        previous {bytes} NOT NULL, checksum {bytes} NOT NULL, body_crc BIGINT NOT NULL,
        header {bytes} NOT NULL, body {bytes} NOT NULL, PRIMARY KEY (uid, position))""",
    """CREATE TABLE boxscore_figures (
        uid TEXT NOT NULL PRIMARY KEY, checksum {bytes} NOT NULL, state {bytes} NOT NULL)""",
    """CREATE TABLE boxscore_segments (
        uid TEXT NOT NULL, position BIGINT NOT NULL, version INTEGER NOT NULL,
        checksum {bytes} NOT NULL, outline {bytes} NOT NULL, body {bytes} NOT NULL,
        PRIMARY KEY (uid, position))""",
    """CREATE TABLE boxscore_blocks (
        uid TEXT NOT NULL, address BIGINT NOT NULL, body_crc BIGINT NOT NULL,
        addresses {bytes} NOT NULL, checksum {bytes} NOT NULL, body {bytes} NOT NULL,
        PRIMARY KEY (uid, address))""",
    """CREATE TABLE boxscore_holds (
        uid TEXT NOT NULL, holder TEXT NOT NULL, until DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (uid, holder))""",
    # Sessions that are deleted, but whose rows are not all removed yet.
    "CREATE TABLE boxscore_deleted (uid TEXT NOT NULL PRIMARY KEY, name {bytes} NOT NULL)",
)


class Head(NamedTuple):
    """A point in a session's log. A promoted standby reuses positions, but never histories."""

    position: int = 0  # how many entries lead up to it
    history: bytes = b""  # the last one's checksum, which covers that of the one before


class SessionRow(NamedTuple):
    uid: str
    name: str
    revision: int
    finished: int
    created: float
    updated: float
    detected: int  # images with detections
    labelled: int  # with ground truth
    complete: int  # with both
    settings: bytes  # a SessionSettings but for its classes, which are large and kept apart
    head: Head = Head()
    due: float = math.inf  # no image expires, and nothing else needs upkeep, before this time
    has_gaps: bool = False  # whether images may have expired whose ids it no longer knows
    scoring_bytes: int = 0  # the memory that a query of it needs, if that is known


class HeadRecord(NamedTuple):
    """A row of boxscore_heads. `state` is the SessionRow; the rest repeats what SQL needs of it."""

    name: bytes
    uid: str
    history: bytes
    updated: float
    due: float
    checksum: bytes
    state: bytes

    @classmethod
    def of(cls, row: SessionRow) -> "HeadRecord":
        name, state = row.name.encode(), msgpack.encode(row)
        checksum = checksum_of(name, row.uid, row.head.history, state)
        return cls(name, row.uid, row.head.history, row.updated, row.due, checksum, state)

    def verified(self) -> SessionRow | None:
        if self.checksum != checksum_of(self.name, self.uid, self.history, self.state):
            return None
        return msgpack.decode(self.state, type=SessionRow)


class EntryRecord(NamedTuple):
    """A row of boxscore_log. The header can be checked without reading the body."""

    uid: str
    position: int
    kind: str
    version: int
    previous: bytes  # the history that it continues
    checksum: bytes
    body_crc: int
    header: bytes
    body: bytes

    @classmethod
    def of(cls, uid: str, after: Head, entry: Entry) -> "EntryRecord":
        record = cls(
            uid=uid,
            position=after.position + 1,
            kind=entry.header.kind,
            version=entry.header.version,
            previous=after.history,
            checksum=b"",
            body_crc=crc32(entry.body) if entry.body_crc is None else entry.body_crc,
            header=msgpack.encode(entry.header),
            body=entry.body,
        )
        return record._replace(checksum=record._true_checksum())

    def _true_checksum(self) -> bytes:
        place = self.uid, self.position, self.previous
        return checksum_of(*place, self.kind, self.version, self.body_crc, self.header)

    @property
    def is_intact(self) -> bool:
        return (
            self.checksum == self._true_checksum()
            and isinstance(self.body, bytes)
            and self.body_crc == crc32(self.body)
        )

    @property
    def head(self) -> Head:
        return Head(self.position, self.checksum)


def checksum_of(*values: Any) -> bytes:
    return blake2b(msgpack.encode(values), digest_size=8).digest()


def create_tables(database: Database, execute: Execute) -> None:
    for statement in _SCHEMA:
        execute(statement.format(bytes=database.bytes_type))
    database.tune_schema(execute)
    execute("DELETE FROM boxscore_format")
    execute("INSERT INTO boxscore_format VALUES (?)", FORMAT_VERSION)


def chain(uid: str, head: Head, entries: Iterable[Entry]) -> tuple[list[EntryRecord], Head]:
    """The entries as they follow a head, and the head after them."""
    records = []
    for entry in entries:
        records.append(EntryRecord.of(uid, head, entry))
        head = records[-1].head
    return records, head


def insert_rows(execute: Execute, table: str, rows: Iterable[Sequence[Any]]) -> None:
    """Small ones share a statement, since each costs a round trip, or a wait for the GIL.

    Large ones must not: SQLite keeps a copy of the last values of every statement that it knows.
    """
    statements: list[list[Sequence[Any]]] = []
    nbytes = 0
    for row in rows:
        size = sum(len(value) for value in row if isinstance(value, bytes))
        is_full = not statements or len(statements[-1]) == _ROWS_A_STATEMENT
        if is_full or nbytes + size > _BYTES_A_STATEMENT:
            statements.append([])
            nbytes = 0
        statements[-1].append(row)
        nbytes += size
    for together in statements:
        places = ", ".join([f"({', '.join('?' * len(together[0]))})"] * len(together))
        execute(f"INSERT INTO boxscore_{table} VALUES {places}", *itertools.chain(*together))


def insert_session(execute: Execute, row: SessionRow, classes: bytes | None) -> bool:
    """False if the name is taken. `classes` is None if they are known to be lost."""
    record = HeadRecord.of(row)
    sql = "INSERT INTO boxscore_heads VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
    if not execute(sql, *record).rowcount:
        return False
    sql = "INSERT INTO boxscore_catalog VALUES (?, ?, ?, ?)"
    execute(sql, record.name, row.uid, checksum_of(row.uid, classes), classes or b"")
    return True
