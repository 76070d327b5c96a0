"""Take in a changed trueup.yaml while the service runs.

Each process calls `ConfigWatcher.look` every few seconds. A good file is handed to `use`. A broken
one leaves the last good config in force, and is put on record so that `alarms` raises an alarm.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from trueup.config.load import find_config, load_config
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import mask_text
from trueup.project import Project
from trueup.store.database import StoreError
from trueup.store.service.health import bookmark, set_bookmark, worker_ids

BROKEN = "broken config"  # a bookmark: the fault that each process has found, by its id
_log = logging.getLogger(__name__)

Content = tuple[Path | None, bytes | None]


class ConfigWatcher:
    """`use` may raise TrueupError to refuse a config, before it changes anything."""

    def __init__(self, project: Project, worker_id: str, use: Callable[[Project], None]) -> None:
        self._project = project
        self._worker_id = worker_id
        self._use = use
        # The file may have changed since it was loaded, so the first look reads it again.
        self._handled: Content | None = None
        self._last_seen: Content | None = None

    def look(self) -> None:
        """A file counts once two looks agree, since the first may catch it half written."""
        content = self._content()
        is_settled = content == self._last_seen
        self._last_seen = content
        if is_settled and content != self._handled:
            self._record(self._fault_in(content))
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

    def _record(self, fault: str | None) -> None:
        with self._project.store.write() as connection:
            others = worker_ids(connection) - {self._worker_id}
            faults = bookmark(connection, BROKEN) or {}
            kept = {worker: text for worker, text in faults.items() if worker in others}
            set_bookmark(connection, BROKEN, kept | ({self._worker_id: fault} if fault else {}))
