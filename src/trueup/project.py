"""A scanned folder with its config and its store.

Every use case takes a `Project`. `trueup scan` opens one with `open_project`. Commands that follow
a scan find theirs with `scanned_root`, so that they also work from a folder inside it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from trueup.config.folders import WORK_FOLDER, real_path
from trueup.config.load import find_config, load_config
from trueup.config.schema import Config
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Credentials
from trueup.model.text import join_truncated, storable
from trueup.store.database import STORE_FILE, Store, open_store


@dataclass(frozen=True, slots=True)
class Project:
    root: Path
    config: Config
    store: Store
    credentials: Credentials | None = None  # for engines; by default they get the process's own


@contextmanager
def open_project(path: Path) -> Iterator[Project]:
    root = real_path(path)
    if not root.is_dir():
        raise TrueupError(f"{path} is not a folder")
    if storable(str(root)) != str(root):
        raise TrueupError(f"the name of {root} is not UTF-8; rename the folder")
    config = load_config(root)
    with open_store(root) as store:
        yield Project(root, config, store)


@contextmanager
def nearest_project(path: Path | None = None) -> Iterator[Project]:
    """For a command that also works before any scan, from a workspace's folder or from above it."""
    start = (path or Path()).resolve()
    if not start.is_dir():
        raise TrueupError(f"{path} is not a folder")
    scanned = _scanned_around(start)
    root = scanned or start
    config_file = find_config(root)
    if not (scanned or path) and config_file and config_file.parent in start.parents:
        root = config_file.parent
    config = load_config(root)
    if scanned or os.environ.get("TRUEUP_STORE"):
        with open_store(root) as store:
            yield Project(root, config, store)
    else:  # a store left here would be taken for that of a scan
        with TemporaryDirectory() as empty, open_store(Path(empty)) as store:
            yield Project(root, config, store)


def scanned_root(path: Path | None = None) -> Path:
    """The folder that a follow-up command is about: the given one, or the nearest scanned one."""
    start = real_path(path or Path())
    if os.environ.get("TRUEUP_STORE"):
        return start
    if scanned := _scanned_around(start):
        return scanned
    raise TrueupError(
        f"nothing has been scanned in {start}; run `trueup scan` first. "
        "For a service's findings, set TRUEUP_SERVER and TRUEUP_TOKEN"
    )


def _scanned_around(start: Path) -> Path | None:
    """The folder with a store of its own: this one, one above it, or the only one below it."""
    if os.environ.get("TRUEUP_STORE"):
        return None
    store = f"{WORK_FOLDER}/{STORE_FILE}"
    for folder in (start, *start.parents):
        if (folder / store).is_file():
            return folder
    below = [file.parents[1] for depth in (1, 2, 3) for file in start.glob("*/" * depth + store)]
    if len(below) > 1:
        names = join_truncated(str(folder.relative_to(start)) for folder in sorted(below))
        raise TrueupError(f"several folders here were scanned ({names}); choose one with --path")
    return below[0] if below else None
