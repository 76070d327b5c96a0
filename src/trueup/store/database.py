"""Open the store, bring its schema up to date, and hand out transactions.

Take a connection from `Store.read` or `Store.write`, and pass it to the query functions in this
package. Everything in one `write` block is committed together.
"""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    Column,
    Connection,
    Engine,
    Table,
    Text,
    create_engine,
    event,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError, InvalidatePoolError

from trueup.config.folders import keep_from_others, work_folder
from trueup.model.errors import TrueupError
from trueup.model.secrets import hashing
from trueup.model.secrets.names import is_secret_name
from trueup.model.secrets.text import mask_text
from trueup.store.schema import metadata

__all__ = ["STORE_FILE", "Connection", "Store", "StoreError", "open_store"]


STORE_FILE = "trueup.db"
_MIGRATIONS = Path(__file__).with_name("migrations")
_WRITE_LOCK = 0x747275657570  # "trueup"
BUSY_SECONDS = 120
_RESTED_SECONDS = 2
_MOST_CONNECTIONS = 100  # a writer may need a second one while many threads wait for their turn
hash_key = Table("hash_key", metadata, Column("value", Text, primary_key=True))


class StoreError(TrueupError):
    pass


class Store:
    """SQLite or PostgreSQL. Functions in this package take a Connection from `read` or `write`."""

    def __init__(self, url: str | URL) -> None:
        try:
            self.url = make_url(url)
            if self.url.drivername in ("postgres", "postgresql"):
                self.url = self.url.set(drivername="postgresql+psycopg")
            self.is_sqlite = self.url.get_backend_name() == "sqlite"
            self.engine = create_engine(
                self.url,
                connect_args={"timeout": BUSY_SECONDS} if self.is_sqlite else {},
                # `write` begins its own transaction, so a read costs one round trip and not three.
                isolation_level=None if self.is_sqlite else "AUTOCOMMIT",
                hide_parameters=True,
                max_overflow=_MOST_CONNECTIONS,
            )
        except (ArgumentError, ValueError):
            raise StoreError(
                "TRUEUP_STORE should look like sqlite:///trueup.db, postgresql://user@host/db "
                "or s3://bucket/trueup.db"
            ) from None
        except ImportError as error:
            raise StoreError(f"{error}; install trueup with its `postgres` extra") from None
        if self.is_sqlite:
            _keep_private(self.engine)
        else:
            _ping_after_a_rest(self.engine)
        self._key: bytes | None = None
        self._migrate()
        with self.read() as connection:
            self._key = load(connection)
        hashing.use_key(self._key)

    @property
    def location(self) -> str:
        """The URL as it may be shown."""
        secret_keys = [key for key in self.url.query if is_secret_name(key)]
        host = self.url.host and self.url.host.rpartition("@")[2]
        return str(self.url.difference_update_query(secret_keys).set(host=host))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if self._key:
            hashing.use_key(self._key)
        try:
            with self.engine.connect() as connection:
                yield connection
                connection.commit()  # a rollback would make psycopg drop its prepared statements
        except DBAPIError as error:
            cause = mask_text(str(error.orig), _secrets_in(self.url))
            raise StoreError(f"the store at {self.location} failed: {cause}") from None

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Writers take turns, so read-then-write is safe; keep it short."""
        with self.read() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE"
                if self.is_sqlite
                else f"BEGIN; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            )
            yield connection

    @contextmanager
    def trial(self) -> Iterator[Connection]:
        """A transaction that is always rolled back. In S3 it takes no right to write."""
        with Store.write(self) as connection:
            yield connection
            connection.rollback()

    def shared_mutex(self, key: int) -> AbstractContextManager[bool] | None:
        """For `mutex.exclusive`, where jobs share a store and no database or disk."""
        return None

    def check_revision(self) -> bool:
        """Whether the schema is up to date. Raises if it is newer than this code."""
        # Revisions are numbered, so an up-to-date store costs no import of Alembic.
        newest = max(file.name[:4] for file in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.read() as connection:
            current = _revision(connection)
        if current > newest:
            raise StoreError(f"the store at {self.location} was written by a newer trueup; upgrade")
        return current == newest

    def _migrate(self) -> None:
        if not self.check_revision():
            from alembic import command
            from alembic.config import Config

            with self.write() as connection:
                settings = Config(attributes={"connection": connection})
                settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
                command.upgrade(settings, "head")


def _secrets_in(url: URL) -> list[str]:
    """An `@` in a password that is not escaped puts the rest of the password into the host."""
    found = [url.password or "", (url.host or "").rpartition("@")[0]]
    for key, values in url.normalized_query.items():
        if is_secret_name(key):
            found += values
    return found


def _keep_private(engine: Engine) -> None:
    """SQLite makes its file readable by all, and gives its journal the file's mode."""

    @event.listens_for(engine, "first_connect")
    def restrict(connection: Any, _: Any) -> None:
        _, _, name = connection.execute("PRAGMA database_list").fetchone()
        if name:
            keep_from_others(Path(name))


def _ping_after_a_rest(engine: Engine) -> None:
    """As `pool_pre_ping`, which costs a busy worker a round trip for each transaction."""

    @event.listens_for(engine, "checkin")
    def rest(_: Any, entry: Any) -> None:
        entry.info["since"] = time.monotonic()

    @event.listens_for(engine, "checkout")
    def ping(connection: Any, entry: Any, _: Any) -> None:
        if time.monotonic() - entry.info.get("since", float("inf")) > _RESTED_SECONDS:
            try:
                engine.dialect.do_ping(connection)
            except engine.dialect.loaded_dbapi.Error:
                raise InvalidatePoolError from None


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("trueup_version"):
        return ""
    return str(connection.scalar(text("SELECT version_num FROM trueup_version")) or "")


def open_store(root: Path) -> Store:
    """TRUEUP_STORE, or SQLite in the scanned folder's `.trueup/`."""
    named = os.environ.get("TRUEUP_STORE")
    if named and named.startswith("s3://"):
        from trueup.store.s3 import S3Store  # botocore is slow to import

        return S3Store(named)
    return Store(named or URL.create("sqlite", database=str(work_folder(root) / STORE_FILE)))


def load(connection: Connection) -> bytes:
    return bytes.fromhex(connection.execute(select(hash_key.c.value)).scalar_one())
