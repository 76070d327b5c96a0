"""A state in PostgreSQL. The engines lock it with an advisory lock on its row's id."""

import hashlib
from typing import Any

from trueup.model.errors import TrueupError
from trueup.ownership.unread import StateLock
from trueup.terraform.states.location import StateLocation
from trueup.terraform.states.stored_state import StoredState

_READ = "SELECT data FROM {} WHERE name = %s"
_LOCKED = """
SELECT true FROM {} AS state JOIN pg_locks ON objid::bigint = state.id
WHERE state.name = %s AND locktype = 'advisory' AND classid = 0 AND objsubid = 1 AND granted
AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_VARIABLES = {"PGHOST": "host", "PGPORT": "port", "PGUSER": "user", "PGPASSWORD": "password"}
_VARIABLES |= {"PGDATABASE": "dbname", "PGSSLMODE": "sslmode"}


class PostgresState(StoredState):
    def __init__(self, location: StateLocation) -> None:
        self._location = location
        self._address = location.text("conn_str", "PG_CONN_STR")
        self._schema = location.text("schema_name", "PG_SCHEMA_NAME") or "terraform_remote_state"
        self._table = location.text("table_name", "PG_TABLE_NAME") or "states"

    @property
    def url(self) -> str:
        # The address may hold a password, so only what follows it tells two databases apart.
        server = (
            self._address.rpartition("@")[2].partition("?")[0] if "://" in self._address else ""
        )
        database = hashlib.sha256(server.encode()).hexdigest()[:8]
        return f"pg:{database}/{self._schema}.{self._table}/{self._location.workspace}"

    def read(self) -> bytes:
        return str(self._ask(_READ) or "").encode()

    def lock(self) -> StateLock | None:
        return StateLock() if self._ask(_LOCKED) else None

    def _ask(self, query: str) -> Any:
        try:
            import psycopg
            from psycopg import conninfo, sql
        except ImportError:
            raise TrueupError("install trueup with its `postgres` extra to read it") from None
        own = self._location.reader.env
        if not (self._address or self._location.text("", "PGHOST", "PGDATABASE")):
            raise TrueupError("its `conn_str` is not known here")
        usual = {setting: own[name] for name, setting in _VARIABLES.items() if own.get(name)}
        statement = sql.SQL(query).format(sql.Identifier(self._schema, self._table))
        try:
            settings = usual | conninfo.conninfo_to_dict(self._address)
            address = conninfo.make_conninfo("", **settings)
            with psycopg.connect(address, connect_timeout=10) as database:
                row = database.execute(statement, [self._location.workspace]).fetchone()
        except psycopg.errors.UndefinedTable:
            return None
        except psycopg.Error as error:
            # Its text may quote the address, and so the password.
            raise TrueupError(f"PostgreSQL gave {type(error).__name__}") from None
        return row[0] if row else None
