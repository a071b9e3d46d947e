"""Each session is a row, and an append-only log of the batches that it accepted."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..options import StartupError
from .database import Database, Execute

FORMAT_VERSION = 1

_TABLES = (
    """boxscore_sessions (
        uid TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, revision BIGINT NOT NULL,
        finished INTEGER NOT NULL, created DOUBLE PRECISION NOT NULL,
        updated DOUBLE PRECISION NOT NULL, detected BIGINT NOT NULL, labelled BIGINT NOT NULL,
        complete BIGINT NOT NULL, settings {bytes} NOT NULL)""",
    "boxscore_classes (uid TEXT PRIMARY KEY, classes {bytes} NOT NULL)",
    """boxscore_entries (
        uid TEXT NOT NULL, revision BIGINT NOT NULL, arrival DOUBLE PRECISION NOT NULL,
        accepted {bytes} NOT NULL, request {bytes} NOT NULL, PRIMARY KEY (uid, revision))""",
    """boxscore_receipts (
        uid TEXT NOT NULL, request_id {bytes} NOT NULL, receipt {bytes} NOT NULL,
        PRIMARY KEY (uid, request_id))""",
)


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


class Entry(NamedTuple):
    revision: int
    arrival: float
    accepted: bytes  # a byte for each image's detections, then for each image's ground truth
    request: bytes  # the SubmitRequest, as it came


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database
        with database.writing() as execute:
            database.lock_schema(execute)
            execute("CREATE TABLE IF NOT EXISTS boxscore_format (version INTEGER NOT NULL)")
            versions = execute("SELECT version FROM boxscore_format").fetchall()
            if not versions:
                for table in _TABLES:
                    execute("CREATE TABLE " + table.format(bytes=database.bytes_type))
                database.tune_schema(execute)
                execute("INSERT INTO boxscore_format VALUES (?)", FORMAT_VERSION)
            elif versions[0][0] > FORMAT_VERSION:
                raise StartupError(
                    f"the data is in storage format {versions[0][0]}, and this version reads up to "
                    f"{FORMAT_VERSION}: upgrade Boxscore"
                )

    def _select(self, sql: str, *parameters: Any) -> list[Any]:
        with self._database.reading() as execute:
            rows: list[Any] = execute(sql, *parameters).fetchall()
            return rows

    def _sessions(self, condition: str, *parameters: Any) -> list[SessionRow]:
        rows = self._select(f"SELECT * FROM boxscore_sessions WHERE {condition}", *parameters)
        return list(map(SessionRow._make, rows))

    def find(self, name: str) -> SessionRow | None:
        return next(iter(self._sessions("name = ?", name)), None)

    def page(self, after: str, size: int) -> list[SessionRow]:
        return self._sessions("name > ? ORDER BY name LIMIT ?", after, size)

    def unchanged_since(self, moment: float) -> list[SessionRow]:
        return self._sessions("updated < ?", moment)

    def count(self) -> int:
        return int(self._select("SELECT count(*) FROM boxscore_sessions")[0][0])

    def exists(self, uid: str) -> bool:
        return bool(self._sessions("uid = ?", uid))

    def classes(self, uid: str) -> bytes | None:
        rows = self._select("SELECT classes FROM boxscore_classes WHERE uid = ?", uid)
        return rows[0][0] if rows else None

    def entries(self, uid: str, after: int, last: int) -> Iterator[list[Entry]]:
        """The entries with revisions in (after, last], a few megabytes at a time."""
        while after < last:
            sizes = self._select(
                "SELECT revision, length(request) FROM boxscore_entries"
                " WHERE uid = ? AND revision > ? AND revision <= ? ORDER BY revision LIMIT 500",
                uid, after, last,
            )  # fmt: skip
            if not sizes:
                return
            total, end = 0, after
            for end, size in sizes:  # noqa: B007
                if (total := total + size) > 1 << 20:
                    break
            rows = self._select(
                "SELECT revision, arrival, accepted, request FROM boxscore_entries"
                " WHERE uid = ? AND revision > ? AND revision <= ? ORDER BY revision",
                uid, after, end,
            )  # fmt: skip
            if rows:
                yield list(map(Entry._make, rows))
            after = end

    def receipts(self, uid: str, request_ids: Sequence[bytes]) -> dict[bytes, bytes]:
        """What was kept of the answers to any of those requests."""
        if not request_ids:
            return {}
        marks = ", ".join("?" * len(request_ids))
        sql = "SELECT request_id, receipt FROM boxscore_receipts WHERE uid = ? AND request_id IN"
        return dict(self._select(f"{sql} ({marks})", uid, *request_ids))

    def create(self, row: SessionRow, classes: bytes, entries: Sequence[Entry]) -> bool:
        """False if the name is taken."""
        self._database.require_room(sum(len(entry.request) for entry in entries))
        with self._database.writing() as execute:
            marks = ", ".join("?" * len(row))
            sql = f"INSERT INTO boxscore_sessions VALUES ({marks}) ON CONFLICT DO NOTHING"
            if not execute(sql, *row).rowcount:
                return False
            execute("INSERT INTO boxscore_classes VALUES (?, ?)", row.uid, classes)
            _insert_entries(execute, row.uid, entries)
            return True

    def advance(
        self,
        old: SessionRow,
        new: SessionRow,
        entries: Sequence[Entry],
        receipts: dict[bytes, bytes],
    ) -> bool:
        """Move a session on, all or nothing. False if another server moved or deleted it first."""
        if entries:
            self._database.require_room(sum(len(entry.request) for entry in entries))
        with self._database.writing() as execute:
            moved = execute(
                "UPDATE boxscore_sessions SET revision = ?, finished = ?, updated = ?,"
                " detected = ?, labelled = ?, complete = ? WHERE uid = ? AND revision = ?",
                new.revision, new.finished, new.updated, new.detected,
                new.labelled, new.complete, old.uid, old.revision,
            )  # fmt: skip
            if not moved.rowcount:
                return False
            _insert_entries(execute, old.uid, entries)
            for receipt in receipts.items():
                sql = "INSERT INTO boxscore_receipts VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
                execute(sql, old.uid, *receipt)
            return True

    def delete(self, row: SessionRow, *, if_unchanged: bool = False) -> bool:
        newest = row.revision if if_unchanged else 2**62
        with self._database.writing() as execute:
            sql = "DELETE FROM boxscore_sessions WHERE uid = ? AND revision <= ?"
            if not execute(sql, row.uid, newest).rowcount:
                return False
            for table in ("classes", "entries", "receipts"):
                execute(f"DELETE FROM boxscore_{table} WHERE uid = ?", row.uid)
        self._database.reclaim()
        return True


def _insert_entries(execute: Execute, uid: str, entries: Sequence[Entry]) -> None:
    for entry in entries:
        execute("INSERT INTO boxscore_entries VALUES (?, ?, ?, ?, ?)", uid, *entry)
