"""Conditional reads and writes of S3 objects, and a lock that is built from them.

`Bucket.put` writes only over the version that the caller has seen. `Lease` is a lock in one small
object. Its holder renews it from a thread, so a holder that is killed loses it after `LEASE`.
"""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from trueup.store.database import StoreError

LEASE = timedelta(seconds=20)
_RENEWALS = 4  # in each lease, so that one slow request does not lose it
_OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
_FREE = b"free"


@dataclass(frozen=True, slots=True)
class Version:
    body: bytes
    etag: str
    age: timedelta  # by S3's clock, since runners' clocks differ


class Bucket:
    def __init__(self, name: str) -> None:
        self.name = name
        settings = Config(retries={"mode": "standard"}, connect_timeout=10, read_timeout=60)
        with self._errors(""):
            session = botocore.session.get_session()
            region = os.environ.get("AWS_REGION") or None
            self._client = session.create_client("s3", region, config=settings)

    def get(self, key: str, unless_etag: str | None = None) -> Version | None:
        """None if there is no such object, or if it still has the given ETag."""
        condition = {"IfNoneMatch": unless_etag} if unless_etag else {}
        with self._errors(key):
            try:
                answer = self._client.get_object(Bucket=self.name, Key=key, **condition)
            except ClientError as error:
                if _code(error) == ("304" if unless_etag else "NoSuchKey"):
                    return None
                raise
            now = parsedate_to_datetime(answer["ResponseMetadata"]["HTTPHeaders"]["date"])
            return Version(answer["Body"].read(), answer["ETag"], now - answer["LastModified"])

    def put(self, key: str, body: bytes, over_etag: str | None) -> str | None:
        """Give the new ETag, or None if someone else wrote first. With no ETag it only creates."""
        condition = {"IfMatch": over_etag} if over_etag else {"IfNoneMatch": "*"}
        with self._errors(key):
            try:
                answer = self._client.put_object(Bucket=self.name, Key=key, Body=body, **condition)
            except ClientError as error:
                if _code(error) not in _OVERTAKEN:
                    raise
                # If the answer to a first try was lost, the retry is refused by our own write.
                is_a_retry = error.response["ResponseMetadata"].get("RetryAttempts")
                found = self.get(key) if is_a_retry else None
                return found.etag if found and found.body == body else None
            return str(answer["ETag"])

    @contextmanager
    def _errors(self, key: str) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            hint = ""
            if isinstance(error, ClientError) and _code(error) == "AccessDenied":
                hint = (
                    ". It needs s3:ListBucket on the bucket, and s3:GetObject and s3:PutObject on "
                    "each key that starts with the store's"
                )
            raise StoreError(f"the store at s3://{self.name}/{key} failed: {error}{hint}") from None


class Lease:
    """Use one object for one holding: `acquire`, and if that worked, `release`."""

    def __init__(self, bucket: Bucket, key: str) -> None:
        self._bucket = bucket
        self._key = key
        self._etag: str | None = None  # None unless it is held
        self._writing = threading.Lock()
        self._released = threading.Event()

    def acquire(self) -> bool:
        """It never waits."""
        found = self._bucket.get(self._key)
        if found and found.body != _FREE and found.age <= LEASE:
            return False
        self._etag = self._bucket.put(self._key, _new_token(), found.etag if found else None)
        if self._etag:
            threading.Thread(target=self._keep, name="lease", daemon=True).start()
        return bool(self._etag)

    def renew(self) -> bool:
        """False if it ran out, and someone else has had it since."""
        return self._write(_new_token())

    def release(self) -> None:
        """The object stays, so no right to delete is needed. If S3 is down, the lease runs out."""
        self._released.set()
        with suppress(StoreError):
            self._write(_FREE)

    def _write(self, body: bytes) -> bool:
        with self._writing:
            if self._etag:
                etag = self._bucket.put(self._key, body, self._etag)
                self._etag = None if body == _FREE else etag
            return bool(self._etag)

    def _keep(self) -> None:
        while not self._released.wait(LEASE.total_seconds() / _RENEWALS):
            with suppress(StoreError):
                self.renew()


def _new_token() -> bytes:
    """An ETag is a digest of the body, so each write needs a body of its own."""
    return secrets.token_hex(16).encode()


def _code(error: Any) -> str:
    return str(error.response.get("Error", {}).get("Code"))
