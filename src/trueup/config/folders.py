"""The only two places where trueup keeps files.

`work_folder` is for a project's own data, such as its store. `cache_folder` is for what projects
share and can lose.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

WORK_FOLDER = ".trueup"


def work_folder(root: Path) -> Path:
    """`.trueup/` in the scanned folder: private, and ignoring itself in git."""
    folder = root / WORK_FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    keep_from_others(folder)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    return folder


def keep_from_others(path: Path) -> None:
    """Let only its owner use a file or folder, and its group too if that may write to it."""
    mode = stat.S_IMODE(path.stat().st_mode)
    is_shared = mode & stat.S_IWGRP and path.stat().st_size  # an empty file has just been made
    wanted = mode & ~(0o007 if is_shared else 0o077)
    if wanted != mode:
        with suppress(OSError):  # it is another user's file, or on a disk that is read-only
            path.chmod(wanted)


def cache_folder(name: str) -> Path:
    """A folder in the user's cache. All that it holds can be fetched or worked out again."""
    folder = Path(os.environ.get("TRUEUP_CACHE") or user_cache_path("trueup")).absolute() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def repository_of(folder: Path) -> Path:
    """The top of the checkout that holds a folder, or else the folder itself."""
    tops = (top for top in (folder, *folder.parents) if os.access(f"{top}/.git", os.F_OK))
    return next(tops, folder)


def real_path(path: Path) -> Path:
    """As `Path.resolve`, which raises RuntimeError on a loop of links. A loop is no folder."""
    return Path(os.path.realpath(path))
