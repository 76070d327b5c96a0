"""Enter `private_folder` for an engine's files. The next run removes what a killed run left."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

SHORT_PARENT = "/tmp"  # for sockets, whose paths may have about 100 characters
_PREFIX = "trueup-"
_MARK = ".trueup-private"


class PrivateFolder:
    def __init__(self, path: Path, lock: int, cleanup: ExitStack) -> None:
        self.path = path
        self._lock = lock
        self._cleanup = cleanup
        self._files: list[IO[bytes]] = []

    def unnamed_file(self, content: bytes = b"") -> Path:
        """A file for secrets. It has no name on disk, so it goes with its last user."""
        file = self._cleanup.enter_context(tempfile.TemporaryFile(dir=self.path, buffering=0))  # noqa: SIM115
        file.write(content)
        self._files.append(file)
        return Path(f"/dev/fd/{file.fileno()}")

    def descriptors(self) -> list[int]:
        """A program that inherits these can open the unnamed files, and keeps the folder alive."""
        for file in self._files:
            file.seek(0)  # on macOS, all who open it share one position
        return [self._lock, *(file.fileno() for file in self._files)]


@contextmanager
def private_folder(parent: str | None = None) -> Iterator[PrivateFolder]:
    """A folder that only this user can enter."""
    with ExitStack() as cleanup:
        name = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent))
        path = Path(name).resolve()
        lock = cleanup.enter_context(_locked(path))
        (path / _MARK).touch()
        cleanup.callback((path / _MARK).unlink, missing_ok=True)
        yield PrivateFolder(path, lock, cleanup)


def is_private(path: Path) -> bool:
    """Whether the path lies in such a folder, and so goes with it."""
    return any(p.name.startswith(_PREFIX) and (p / _MARK).exists() for p in path.parents)


def sweep_leftovers() -> None:
    """Remove this user's private folders that no process holds."""
    for parent in {tempfile.gettempdir(), SHORT_PARENT}:
        for mark in Path(parent).glob(f"{_PREFIX}*/{_MARK}"):
            with suppress(OSError), _locked(mark.parent) as lock:
                if os.fstat(lock).st_uid == os.geteuid() and mark.exists():
                    shutil.rmtree(mark.parent, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield descriptor
    finally:
        os.close(descriptor)
