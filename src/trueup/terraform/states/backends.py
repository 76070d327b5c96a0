"""One state in its backend: its text, its lock, and the other states beside it.

`open_state` gives the reader for a location, or None for a backend that only an engine can read.
"""

import fcntl
import os
import struct
import sys
from contextlib import suppress
from dataclasses import replace

from trueup.aws.client import AwsClients
from trueup.config.folders import real_path
from trueup.model.errors import TrueupError
from trueup.ownership.claims import LARGEST_STATE
from trueup.ownership.unread import StateLock
from trueup.terraform.states.hcp import HcpState
from trueup.terraform.states.location import StateLocation
from trueup.terraform.states.pg import PostgresState
from trueup.terraform.states.s3 import S3State
from trueup.terraform.states.stored_state import StoredState, lock_from

# `struct flock` has its fields in another order on macOS.
_FLOCK, _TYPE_AT = ("qqihh", 3) if sys.platform == "darwin" else ("hhqqi", 0)


def open_state(location: StateLocation, cloud: AwsClients) -> StoredState | None:
    if location.backend == "local":
        return LocalState(location)
    if location.backend == "s3" and location.text("bucket") and location.text("key"):
        return S3State(location, cloud)
    if location.backend in ("cloud", "remote"):
        return HcpState(location)
    if location.backend == "pg":
        return PostgresState(location)
    return None


class LocalState(StoredState):
    def __init__(self, location: StateLocation) -> None:
        name = location.text("path") or "terraform.tfstate"
        if location.workspace != "default":
            folder = location.text("workspace_dir") or "terraform.tfstate.d"
            name = f"{folder}/{location.workspace}/terraform.tfstate"
        self._file = real_path(location.reader.directory / name)

    @property
    def url(self) -> str:
        return str(self._file)

    def read(self) -> bytes:
        if not self._file.exists():
            return b""
        if self._file.stat().st_size > LARGEST_STATE:
            raise TrueupError(f"it is over {LARGEST_STATE >> 20} MB")
        return self._file.read_bytes()

    def lock(self) -> StateLock | None:
        """The lock is the system's, and ends with its process. The file beside it only says who."""
        if not (self._file.exists() and self._is_locked()):
            return None
        with suppress(OSError):
            info = self._file.with_name(f".{self._file.name.removeprefix('.')}.lock.info")
            return replace(lock_from(info.read_bytes()), since=None)
        return StateLock()

    def _is_locked(self) -> bool:
        asked = [0] * 5
        asked[_TYPE_AT] = fcntl.F_RDLCK
        descriptor = os.open(self._file, os.O_RDONLY)
        try:
            answer = fcntl.fcntl(descriptor, fcntl.F_GETLK, struct.pack(_FLOCK, *asked))
        finally:
            os.close(descriptor)
        return bool(struct.unpack(_FLOCK, answer)[_TYPE_AT] != fcntl.F_UNLCK)
