"""The folded start of a log: segments, which a restart reads, and blocks, which hold the rows.

Segments stand end to end from the log's start, and its remaining entries continue the last one.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct, msgpack
from zlib_ng.zlib_ng import crc32

from boxscore import DataLoss, FailedPrecondition
from boxscore.model.inputs import Array

from .addresses import packed, unpacked
from .database import Database, Execute
from .tables import Head, SessionRow, checksum_of, insert_rows

VERSION = 1
KEYS_A_STATEMENT = 400


class Outline(Struct, frozen=True, array_like=True):
    """What can be known of a segment without reading it."""

    start: Head
    end: Head
    nbytes: int
    body_crc: int
    cut: bytes  # stands for the thresholds of its summaries; empty if it has none, or several
    has_records: bool
    has_lasting_receipts: bool


class Segment(NamedTuple):
    outline: Outline
    body: bytes


class Block(NamedTuple):
    addresses: Array  # rising
    body: bytes  # a Batch of those images' sides

    @property
    def key(self) -> int:
        return int(self.addresses[0])


class Rewrite(NamedTuple):
    """One step of folding, which is made whole or not at all."""

    seen: list[Outline]  # all that there were
    removed: list[Outline]
    added: list[Segment]
    removed_blocks: list[int]  # their keys
    added_blocks: list[Block]
    frees_space: bool


class Moved(Exception):
    """Segments were rewritten since they were listed."""


def floor_of(outlines: Sequence[Outline]) -> Head:
    """The head after which the log still has its entries."""
    return outlines[-1].end if outlines else Head()


def listed(keys: Iterable[int], form: str = "{}") -> str:
    """Integers as SQL, since a driver takes long over hundreds of parameters."""
    return ", ".join(form.format(int(key)) for key in keys)


_OUTLINES = "SELECT position, version, checksum, outline FROM boxscore_segments WHERE uid = ?"


class Segments:
    """Its methods raise DataLoss for what fails its checksum."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def outlines(self, row: SessionRow) -> list[Outline]:
        return _verified(row, self._database.select(_OUTLINES, row.uid))

    def body(self, row: SessionRow, outline: Outline) -> bytes:
        sql = "SELECT body FROM boxscore_segments WHERE uid = ? AND position = ?"
        for (body,) in self._database.select(sql, row.uid, outline.end.position):
            if isinstance(body, bytes) and crc32(body) == outline.body_crc:
                return body
        if outline not in self.outlines(row):
            raise Moved
        raise DataLoss(f"segment {outline.end.position} fails its checksum")

    def blocks(self, row: SessionRow, addresses: Array, *, bodies: bool = True) -> list[Block]:
        """Those that would hold some addresses, KEYS_A_STATEMENT at most, in order."""
        sql = (
            f"SELECT address, checksum, body_crc, addresses{', body' * bodies} FROM boxscore_blocks"
            " WHERE uid = ? AND address IN (SELECT (SELECT max(address) FROM boxscore_blocks"
            " WHERE uid = ? AND address <= wanted.column1)"
            f" FROM (VALUES {listed(addresses.tolist(), '({})')}) AS wanted)"
        )
        found = []
        for key, checksum, body_crc, held, *body in self._database.select(sql, row.uid, row.uid):
            is_intact = all(isinstance(one, bytes) and crc32(one) == body_crc for one in body)
            if not is_intact or checksum != checksum_of(row.uid, key, body_crc, held):
                raise DataLoss(f"block {key} fails its checksum")
            found.append(Block(unpacked(held), body[0] if body else b""))
        return sorted(found, key=lambda block: block.key)

    def rewrite(self, row: SessionRow, step: Rewrite) -> bool:
        """False if another server got there first, or the session is gone or rolled back."""
        database, floor = self._database, floor_of(step.seen)
        end = max([floor, *(segment.outline.end for segment in step.added)])
        nbytes = sum(len(body) for _, body in (*step.added, *step.added_blocks))
        with database.freeing(nbytes) if step.frees_space else database.writing(nbytes) as execute:
            # The row's lock keeps out a delete, and another server's step.
            lock = "UPDATE boxscore_heads SET due = due WHERE name = ? AND uid = ?"
            if not execute(lock, row.name.encode(), row.uid).rowcount:
                return False
            if _verified(row, execute(_OUTLINES, row.uid).fetchall()) != step.seen:
                return False
            if end != floor:
                sql = "SELECT checksum FROM boxscore_log WHERE uid = ? AND position = ?"
                if execute(sql, row.uid, end.position).fetchall() != [(end.history,)]:
                    return False
                sql = "DELETE FROM boxscore_log WHERE uid = ? AND position <= ?"
                execute(sql, row.uid, end.position)
            _delete(execute, row, "segments", "position", [o.end.position for o in step.removed])
            _delete(execute, row, "blocks", "address", step.removed_blocks)
            _insert(execute, row, step)
        return True


def _verified(row: SessionRow, found: list[tuple[int, int, bytes, bytes]]) -> list[Outline]:
    outlines = []
    for position, version, checksum, outline in found:
        if checksum != checksum_of(row.uid, position, version, outline):
            raise DataLoss(f"segment {position} fails its checksum")
        if version != VERSION:
            raise FailedPrecondition(
                f"the session {row.name!r} was written by a newer version: upgrade this server"
            )
        outlines.append(msgpack.decode(outline, type=Outline))
    outlines.sort(key=lambda outline: outline.end)
    if [o.start for o in outlines] != [Head(), *(o.end for o in outlines)][:-1]:
        raise DataLoss("a segment is missing")
    return outlines


def _delete(execute: Execute, row: SessionRow, table: str, column: str, keys: list[int]) -> None:
    for first in range(0, len(keys), KEYS_A_STATEMENT):
        some = listed(keys[first : first + KEYS_A_STATEMENT])
        execute(f"DELETE FROM boxscore_{table} WHERE uid = ? AND {column} IN ({some})", row.uid)


def _insert(execute: Execute, row: SessionRow, step: Rewrite) -> None:
    for outline, body in step.added:
        place, encoded = (row.uid, outline.end.position, VERSION), msgpack.encode(outline)
        sql = "INSERT INTO boxscore_segments VALUES (?, ?, ?, ?, ?, ?)"
        execute(sql, *place, checksum_of(*place, encoded), encoded, body)
    blocks = []
    for block in step.added_blocks:
        fields = row.uid, block.key, crc32(block.body), packed(block.addresses)
        blocks.append((*fields, checksum_of(*fields), block.body))
    insert_rows(execute, "blocks", blocks)
