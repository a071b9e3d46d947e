"""Bring a database to the current format: from nothing, or from format 1, all or nothing."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from boxscore import DataLoss, Unavailable

from ..options import StartupError
from . import tables
from .database import Database, Execute
from .entries import Answered, Entry, Finished, Images, Receipt
from .tables import FORMAT_VERSION, Head, SessionRow

logger = logging.getLogger("boxscore.server")

_OLD_TABLES = ("boxscore_sessions", "boxscore_classes", "boxscore_entries", "boxscore_receipts")
_DIGEST_BYTES = 4  # which lead a receipt
_RECEIPTS_PER_READ = 500
# The types of fields 1, 2 and so on of a logged request, as format 1 knew them. Today's messages
# would not do: they may have given a meaning to a number that was then logged unjudged.
_OLD_MESSAGES = {
    "Request": ["string", "Batch", "string", "string"],
    "Batch": ["string[]", "Detections", "Truth", "Timing[]", "Tag[]", "double[]", "double[]"],
    "Detections": ["sfixed32[]", "float[]", "float[]", "sfixed32[]", "double[]", "double[]"],
    "Truth": ["sfixed32[]", "float[]", "sfixed32[]", "double[]", "bool[]", "bool[]", "double[]"],
    "Timing": ["string", "double[]"],
    "Tag": ["string", "string[]"],
}


def prepare(database: Database) -> None:
    with database.writing_even_if_full() as execute:
        database.lock_schema(execute)
        version = _version(database, execute)
        if version is None:
            tables.create_tables(database, execute)
            return
        execute("UPDATE boxscore_format SET version = 0 WHERE 1 = 0")  # refused if read-only
    if version > FORMAT_VERSION:
        raise StartupError(
            f"the data is in storage format {version}, and this version reads up to "
            f"{FORMAT_VERSION}: upgrade Boxscore"
        )
    if version < FORMAT_VERSION:
        logger.warning("migrating storage", extra={"from": version, "to": FORMAT_VERSION})
        try:
            _migrate(database)
        except (Unavailable, DataLoss) as error:
            advice = (
                "Restore a backup"
                if isinstance(error, DataLoss)
                else "Migrating needs room for a second copy, and no other program using the data"
            )
            raise StartupError(
                f"cannot migrate the data from format 1, in which it stays: {error}. {advice}"
            ) from None


def _version(database: Database, execute: Execute) -> int | None:
    if not database.has_table(execute, "boxscore_format"):
        return None
    ((version,),) = execute("SELECT max(version) FROM boxscore_format").fetchall()
    if not isinstance(version, int) or version < 1:
        raise DataLoss("the database is damaged: it no longer says which format it is in")
    return version


def _migrate(database: Database) -> None:
    request_class = _old_request_class()
    with database.rebuilding(_OLD_TABLES) as execute:
        if _version(database, execute) == FORMAT_VERSION:
            return  # another server got there first
        tables.create_tables(database, execute)
        for values in database.select("SELECT * FROM boxscore_sessions"):
            row, head = _old_session(values), Head()
            for entry in _old_entries(database, row, request_class):
                if entry is None:  # the gap makes this session answer DATA_LOSS, and no other
                    head = head._replace(position=head.position + 1)
                else:
                    records, head = tables.chain(row.uid, head, [entry])
                    tables.insert_rows(execute, "log", records)
            sql = "SELECT classes FROM boxscore_classes WHERE uid = ?"
            (classes,) = _readable_row(database, sql, row.uid) or [None]
            tables.insert_session(execute, row._replace(head=head), classes)


def _old_session(values: tuple[Any, ...]) -> SessionRow:
    try:
        return msgspec.convert(values, SessionRow)
    except msgspec.ValidationError:
        raise DataLoss("the list of sessions is damaged") from None


def _readable_row(database: Database, sql: str, *parameters: Any) -> Any:
    with suppress(DataLoss):
        return next(iter(database.select(sql, *parameters)), None)
    return None


def _old_entries(database: Database, row: SessionRow, request_class: Any) -> Iterator[Entry | None]:
    """None stands for what is missing or unreadable."""
    sql = "SELECT arrival, accepted, request FROM boxscore_entries WHERE uid = ? AND revision = ?"
    for revision in range(1, row.revision - row.finished + 1):
        try:
            arrival, accepted, raw = _readable_row(database, sql, row.uid, revision)
            request = request_class.FromString(raw)
            request.DiscardUnknownFields()
            entry = Entry(Images(float(arrival), bytes(accepted)), request.SerializeToString())
        except (TypeError, DecodeError):
            entry = None
        yield entry
    try:
        yield from (Entry(Answered(receipt)) for receipt in _old_receipts(database, row.uid))
    except (DataLoss, TypeError, AttributeError, UnicodeError):
        yield None
    if row.finished:
        yield Entry(Finished())


def _old_receipts(database: Database, uid: str) -> Iterator[Receipt]:
    sql = (
        "SELECT request_id, receipt FROM boxscore_receipts WHERE uid = ? AND request_id > ?"
        f" ORDER BY request_id LIMIT {_RECEIPTS_PER_READ}"
    )
    request_id = b""
    while found := database.select(sql, uid, request_id):
        for request_id, receipt in found:
            digest = int.from_bytes(receipt[:_DIGEST_BYTES], "big")
            yield Receipt(request_id.decode(), digest, receipt[_DIGEST_BYTES:])


def _old_request_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="format_1.proto", syntax="proto3")
    for name, field_types in _OLD_MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, field_type in enumerate(field_types, 1):
            field = message.field.add(name=f"field_{number}", number=number)
            item = field_type.removesuffix("[]")
            field.label = field.LABEL_OPTIONAL if item == field_type else field.LABEL_REPEATED
            if item in _OLD_MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{item}"
            else:
                field.type = getattr(field, f"TYPE_{item.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Request"))
