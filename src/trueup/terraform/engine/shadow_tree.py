"""A private stand-in for the user's tree, so that an engine writes nothing into the real one.

It has the same absolute layout under a temporary folder. Folders that matter are real and hold
links, so relative paths and `path.module` come out exactly as they do for the user. Where
the code may write, copies take the place of the links.
"""

import os
import shutil
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from trueup.config.folders import WORK_FOLDER

_LEFT_OUT = (WORK_FOLDER, ".terraform")
_STATE_NAMES = (".tfstate", ".tfstate.backup", ".tfstate.d")  # an apply must reach the state
_MOST_MIRRORED = 20_000
_MOST_COPIED = 5_000  # entries, in one call
_MOST_BYTES_COPIED = 64 * 2**20


class ShadowTree:
    def __init__(self, base: Path) -> None:
        self._base = base
        self._mirrored = 0

    def of(self, real: Path) -> Path:
        return self._base / real.relative_to(real.anchor)

    def real(self, path: Path) -> Path:
        inside = path.is_relative_to(self._base)
        return Path(path.anchor) / path.relative_to(self._base) if inside else path

    def open_folder(self, real: Path) -> Path:
        """Make the folder and those above it real, each with a link to every entry."""
        for folder in (*reversed(real.parents), real):
            place = self.of(folder)
            if place.is_dir() and not place.is_symlink():
                continue
            source = place.readlink() if place.is_symlink() else folder
            place.unlink(missing_ok=True)
            place.mkdir(parents=True)
            if not os.access(source, os.R_OK):
                continue  # a folder that may be entered but not listed has only the way down
            # As text, since a `Path` for each of many entries costs more than its link.
            for entry in os.scandir(source):
                if entry.name not in _LEFT_OUT:
                    os.symlink(entry.path, f"{place}/{entry.name}")  # noqa: PTH211
        return self.of(real)

    def open_module(self, real: Path, code: bytes) -> None:
        """Also open the subfolders that the code names, since it may list or zip them."""
        for entry in list(self.open_folder(real).iterdir()):
            source = real / entry.name
            if entry.is_symlink() and _is_folder(source) and os.fsencode(entry.name) in code:
                self._mirrored += len(list(source.iterdir()))
                if self._mirrored < _MOST_MIRRORED:
                    self.open_module(source, code)

    def detach(self, real: Path) -> None:
        """Make a write to this path stay in the shadow, however large the file that is there."""
        if _is_left_alone(real):
            return
        folder = next(filter(os.path.isdir, (real, *real.parents)))
        place = self.open_folder(folder)
        if folder == real.parent:
            _copy(place / real.name)

    def detach_below(self, folders: Iterable[Path]) -> None:
        """Detach all that the folders hold, nearest first, until the limits are reached."""
        waiting = deque(folders)
        seen = set()
        entries = size = 0
        while waiting and entries < _MOST_COPIED:
            folder = waiting.popleft()
            if _is_left_alone(folder) or folder.resolve() in seen:
                continue
            seen.add(folder.resolve())
            for entry in list(self.open_folder(folder).iterdir()):
                entries += 1
                if os.path.isdir(entry):  # noqa: PTH112 (Path's raises on an unreadable link)
                    waiting.append(folder / entry.name)
                elif _is_copyable(entry) and size + entry.stat().st_size <= _MOST_BYTES_COPIED:
                    size += entry.stat().st_size
                    _copy(entry)

    def link(self, real: Path, target: Path) -> None:
        self.remove(real)
        self.of(real).symlink_to(target)

    def write(self, real: Path, content: bytes) -> None:
        self.remove(real)
        self.of(real).write_bytes(content)

    def remove(self, real: Path) -> None:
        (self.open_folder(real.parent) / real.name).unlink(missing_ok=True)


def _is_left_alone(real: Path) -> bool:
    return any(
        part in (*_LEFT_OUT, ".git", ".terragrunt-cache") or part.endswith(_STATE_NAMES)
        for part in real.parts
    )


def _is_copyable(link: Path) -> bool:
    if not (os.access(link, os.R_OK) and link.is_symlink() and link.is_file()):
        return False
    with link.open("rb") as stream:  # a local backend may give its state any name
        return not link.name.endswith(_STATE_NAMES) and b'"lineage"' not in stream.read(1024)


def _copy(link: Path) -> None:
    if _is_copyable(link):
        source = link.resolve()
        link.unlink()
        shutil.copy2(source, link)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and not path.name.startswith(".")
