"""Enter `exclusive` to hold a named mutex. It is released at once if its holder dies."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import func, select

from trueup.store.database import Store


@contextmanager
def exclusive(store: Store, name: str) -> Iterator[bool]:
    """Hold the mutex, and yield whether it was free. It never waits."""
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
    own_lock = _file_lock if store.is_sqlite else _advisory_lock
    with store.shared_mutex(key) or own_lock(store, key) as free:
        yield free


@contextmanager
def _file_lock(store: Store, key: int) -> Iterator[bool]:
    folder = Path(f"{store.url.database}.locks")
    folder.mkdir(exist_ok=True)
    try:
        held = FileLock(folder / f"{key:x}").acquire(blocking=False)
    except Timeout:
        yield False
        return
    with held:
        yield True


@contextmanager
def _advisory_lock(store: Store, key: int) -> Iterator[bool]:
    with store.read() as connection:
        free = bool(connection.scalar(select(func.pg_try_advisory_lock(key))))
        connection.commit()
        try:
            yield free
        finally:
            connection.invalidate()  # ending the session releases the lock, whatever went wrong
