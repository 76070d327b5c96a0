"""A store in one S3 object, for runners that keep nothing: `TRUEUP_STORE=s3://BUCKET/KEY`.

The object is an ordinary SQLite store, and a command works on a copy of it. Each transaction takes
a lease, brings the copy up to date, and is uploaded before `write` returns. The upload is
conditional too, so a job that has lost its lease fails, and never overwrites another's work.
Reads see the store as it was at the command's start, or at its last write or mutex.
"""

import random
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Connection

from trueup.store.database import BUSY_SECONDS, STORE_FILE, Store, StoreError
from trueup.store.s3_objects import Bucket, Lease

_LONGEST_PAUSE = 0.5


class S3Store(Store):
    def __init__(self, url: str) -> None:
        name, _, self._object = url.removeprefix("s3://").partition("/")
        if not name or not self._object or self._object.endswith("/"):
            raise StoreError("TRUEUP_STORE should name an object, as in s3://bucket/trueup.db")
        self._bucket = Bucket(name)
        self._etag: str | None = None  # of the version that the copy was made from
        self._is_ahead = False  # the copy has a transaction that S3 may lack
        self._turn = threading.Lock()  # among this process's threads
        self._mutexes: list[Lease] = []
        with ExitStack() as opened:
            self._folder = Path(opened.enter_context(TemporaryDirectory(prefix="trueup-store-")))
            file = self._folder / STORE_FILE
            # A connection of its own, which sees when any other has committed.
            copy = sqlite3.connect(file, BUSY_SECONDS, check_same_thread=False)
            self._copy = opened.enter_context(closing(copy))
            self._download()
            super().__init__(URL.create("sqlite", database=str(file)))
            self._opened = opened.pop_all()

    @property
    def location(self) -> str:
        return f"s3://{self._bucket.name}/{self._object}"

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._opened.close()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._turn, self._write_lease():
            if not all(mutex.renew() for mutex in tuple(self._mutexes)):
                raise StoreError("this job stalled, and another has taken its work over; run again")
            self._download()
            self.check_revision()
            before = self._commits()
            with super().write() as connection:
                yield connection
            if self._commits() != before:
                self._upload()

    @contextmanager
    def shared_mutex(self, key: int) -> Iterator[bool]:
        """Yield whether it was free. Its holder sees all that the last one wrote."""
        lease = Lease(self._bucket, f"{self._object}.locks/{key:x}")
        if not lease.acquire():
            yield False
            return
        self._mutexes.append(lease)
        try:
            with self._turn:
                self._download()
            yield True
        finally:
            self._mutexes.remove(lease)
            lease.release()

    @contextmanager
    def _write_lease(self) -> Iterator[None]:
        key = f"{self._object}.locks/write"
        lease = Lease(self._bucket, key)
        deadline = time.monotonic() + BUSY_SECONDS
        while not lease.acquire():
            if time.monotonic() > deadline:
                raise StoreError(f"other jobs have kept the store at {self.location} busy")
            time.sleep(random.uniform(0, _LONGEST_PAUSE))
        try:
            # Some servers that speak S3's protocol take a condition, and ignore it.
            if self._etag is None and self._bucket.put(key, b"test", None):
                raise StoreError(f"{self.location} ignores conditional writes, so it is not safe")
            yield
        finally:
            lease.release()

    def _download(self) -> None:
        found = self._bucket.get(self._object, None if self._is_ahead else self._etag)
        if found is None:
            return
        file = self._folder / "download.db"
        file.write_bytes(found.body)
        try:
            with closing(sqlite3.connect(file)) as downloaded:
                downloaded.execute("SELECT version_num FROM trueup_version").fetchall()
                downloaded.backup(self._copy)
        except sqlite3.Error as error:
            message = f"{self.location} is not a trueup store ({error}), and was left as it is"
            raise StoreError(message) from None
        self._etag = found.etag
        self._is_ahead = False

    def _upload(self) -> None:
        self._is_ahead = True
        etag = self._bucket.put(self._object, self._copy.serialize(), self._etag)
        if etag is None:
            message = f"another job wrote {self.location} first, so this step was not recorded"
            raise StoreError(f"{message}; run again")
        self._etag = etag
        self._is_ahead = False

    def _commits(self) -> int:
        return int(self._copy.execute("PRAGMA data_version").fetchone()[0])
