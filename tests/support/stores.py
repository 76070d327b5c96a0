"""Make a new SQLite store by copying a migrated one. The migrations take longer than most tests."""

import secrets
import sqlite3
from contextlib import closing, contextmanager
from unittest import mock

from trueup.store.database import Store


@contextmanager
def copied_from_a_template(folder):
    """A store that holds anything, and any on PostgreSQL or in S3, still runs its migrations."""
    file = folder / "template.db"
    with Store(f"sqlite:///{file}"):
        migrate = Store._migrate

    def copy_or_migrate(store):
        if store.is_sqlite and type(store) is Store:
            with closing(store.engine.raw_connection()) as pooled:
                _fill_if_empty(pooled.driver_connection, file)
        migrate(store)

    with mock.patch.object(Store, "_migrate", copy_or_migrate):
        yield


def _fill_if_empty(new, template):
    if new.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
        with closing(sqlite3.connect(template)) as source:
            source.backup(new)
        with new:
            new.execute("UPDATE hash_key SET value = ?", [secrets.token_hex(32)])
