"""PostgreSQL, which any number of servers can share."""

from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ..options import StartupError
from .database import Database, Execute

# A database that has vanished must become an error within seconds.
_DEFAULTS = {
    "application_name": "boxscore",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}


class Postgres(Database):
    bytes_type = "BYTEA"
    begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
    failures = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.InternalError)

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            self._parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            # Its own message would quote the password.
            raise StartupError("--database is not a valid PostgreSQL URL") from None

    def _connect(self) -> Any:
        connection = psycopg.connect(autocommit=True, **self._parameters)
        # A server that hangs mid-write must not keep its session's row locked.
        connection.execute("SET idle_in_transaction_session_timeout = '30s'")
        connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false)"
            " WHERE current_setting('synchronous_commit') = 'off'"
        )
        return connection

    def _execute(self, connection: Any, sql: str, parameters: tuple[Any, ...]) -> Any:
        return connection.execute(sql.replace("?", "%s"), parameters, binary=True)

    def lock_schema(self, execute: Execute) -> None:
        execute("SELECT pg_advisory_xact_lock(hashtext('boxscore'))")

    def tune_schema(self, execute: Execute) -> None:
        # Floats do not compress, and trying to takes most of a write's time.
        execute("ALTER TABLE boxscore_entries ALTER COLUMN request SET STORAGE EXTERNAL")
