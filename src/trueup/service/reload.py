"""Take in a changed trueup.yaml while the service runs.

Each process calls `ConfigWatcher.look` every few seconds. A good file is handed to `use`. A broken
one leaves the last good config in force, and is put on record so that `alarms` raises an alarm.
Only a server has the channels' secrets with which to check a file in full, so a worker waits for
its verdict.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from trueup.config.load import find_config, load_config
from trueup.model.errors import TrueupError
from trueup.model.secrets.hashing import keyed_hash
from trueup.model.secrets.text import mask_text
from trueup.project import Project
from trueup.store.database import StoreError
from trueup.store.service.health import bookmark, set_bookmark, worker_ids

BROKEN = "broken config"  # a bookmark: the fault that each process has found, by its id
_VERDICT = "config verdict"  # a bookmark: a hash of the file that a server last saw, and its fault
# A worker's file may be its own, or the server's may be slow to arrive, as a ConfigMap's can be.
_PATIENCE_SECONDS = 120
_log = logging.getLogger(__name__)

Content = tuple[Path | None, bytes | None]


class _NoVerdictError(Exception):
    pass


class ConfigWatcher:
    """`use` may raise TrueupError to refuse a config, before it changes anything."""

    def __init__(
        self, project: Project, worker_id: str, use: Callable[[Project], None], is_server: bool
    ) -> None:
        self._is_server = is_server
        self._changed_at = 0.0
        self._project = project
        self._worker_id = worker_id
        self._use = use
        # The file may have changed since it was loaded, so the first look reads it again.
        self._handled: Content | None = None
        self._last_seen: Content | None = None

    def look(self) -> None:
        """A file counts once two looks agree, since the first may catch it half written."""
        content = self._content()
        if content != self._last_seen:
            self._last_seen = content
            self._changed_at = time.monotonic()
        elif content != self._handled:
            with suppress(_NoVerdictError):
                self._record(content, self._fault_in(content))
                self._handled = content

    def _content(self) -> Content:
        file = find_config(self._project.root)
        with suppress(OSError):
            return file, file.read_bytes() if file else None
        return file, None

    def _fault_in(self, content: Content) -> str | None:
        """Use the file if it has none."""
        file, text = content
        in_force = self._project.config
        try:
            config = load_config(self._project.root)
            if config == in_force:
                return None
            if in_force.file and not (text or b"").strip():
                raise TrueupError(
                    f"{in_force.file} is empty or gone; write `version: 1` in it for the defaults"
                )
            if not self._is_server:
                self._follow_the_server(content)
            project = replace(self._project, config=config)
            self._use(project)
        except StoreError:
            raise  # nothing is wrong with the file, so the next look tries again
        except TrueupError as error:
            fault = mask_text(str(error))
            _log.error("kept the last good config", extra={"facts": {"error": fault}})
            return fault
        self._project = project
        _log.info("took in a changed config", extra={"facts": {"file": str(file)}})
        return None

    def _follow_the_server(self, content: Content) -> None:
        with self._project.store.read() as connection:
            judged, fault = bookmark(connection, _VERDICT) or (None, None)
        if judged != _hash_of(content):
            if time.monotonic() - self._changed_at < _PATIENCE_SECONDS:
                raise _NoVerdictError
        elif fault:
            raise TrueupError(fault)

    def _record(self, content: Content, fault: str | None) -> None:
        with self._project.store.write() as connection:
            if self._is_server:
                set_bookmark(connection, _VERDICT, [_hash_of(content), fault])
            others = worker_ids(connection) - {self._worker_id}
            faults = bookmark(connection, BROKEN) or {}
            kept = {worker: text for worker, text in faults.items() if worker in others}
            set_bookmark(connection, BROKEN, kept | ({self._worker_id: fault} if fault else {}))


def _hash_of(content: Content) -> str:
    return keyed_hash(content[1])
