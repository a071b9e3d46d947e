"""Exports under way on any server. No other may clear out the expired images that they read."""

import time
from contextlib import suppress

from boxscore import DataLoss, Unavailable

from .database import Database

RENEWAL_SECONDS = 10.0
_LEASE_SECONDS = 45.0  # so a server that dies holds nothing for long


class Holds:
    """A database that takes no hold takes no folding either, so a failure stops no export."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def renew(self, uid: str, holder: str) -> None:
        with suppress(Unavailable, DataLoss), self._database.writing(0) as execute:
            execute(
                "INSERT INTO boxscore_holds VALUES (?, ?, ?) ON CONFLICT (uid, holder)"
                " DO UPDATE SET until = excluded.until",
                uid, holder, time.time() + _LEASE_SECONDS,
            )  # fmt: skip

    def release(self, holder: str) -> None:
        with suppress(Unavailable, DataLoss), self._database.writing(0) as execute:
            execute("DELETE FROM boxscore_holds WHERE holder = ? OR until < ?", holder, time.time())

    def is_held(self, uid: str) -> bool:
        sql = "SELECT 1 FROM boxscore_holds WHERE uid = ? AND until > ? LIMIT 1"
        return bool(self._database.select(sql, uid, time.time()))
