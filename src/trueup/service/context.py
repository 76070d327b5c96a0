"""The config, store and discovered workspaces that a worker keeps between jobs.

Every job gets the process's one `WorkerContext`. It caches discovery, so that a job costs the same
in an estate of any size.
"""

import threading
import time
from dataclasses import dataclass, field

from trueup.aws.client import AwsClients
from trueup.aws.single_flight import SingleFlight
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.workspace import Workspace
from trueup.ownership.unread import UnreadOwner
from trueup.project import Project
from trueup.service.engine_credentials import with_role
from trueup.sources.cloud import cloud_for
from trueup.store.service.health import bookmark
from trueup.terraform import discover

CODE_MOVED = "code moved"  # a bookmark: when it changes, every process looks at the code again
_FRESH_SECONDS = 600
_RETRY_SECONDS = 10


@dataclass(frozen=True, slots=True)
class DiscoveredCode:
    workspaces: dict[str, Workspace]
    failed: dict[str, Coverage]
    skipped: list[Coverage]  # code that was found and is not scanned
    cloud: AwsClients
    code_moved_at: str | None
    found_at: float
    unread: dict[str, UnreadOwner] = field(default_factory=dict)  # filled in as workspaces fail
    kept: SingleFlight = field(default_factory=SingleFlight)  # filled in by scans


class WorkerContext:
    """The config, store and discovered code of one process. Safe to share between threads."""

    def __init__(self, project: Project) -> None:
        self.store = project.store
        self.stop = threading.Event()
        self._lock = threading.Lock()
        self._code: DiscoveredCode | None = None
        self.use(project)

    def use(self, project: Project) -> None:
        """Take a changed config. A scan or a fix that is under way keeps its own."""
        reading = with_role(project, project.config.service.scan_role)
        writing = with_role(project, project.config.service.remedy_role)
        with self._lock:
            self.config = project.config
            self.reading = reading
            self.writing = writing
            self._code = None

    def code(self, wanted: str | None = None) -> DiscoveredCode:
        """The code as last found. It looks again sooner if the `wanted` workspace is missing."""
        with self.store.read() as connection:
            code_moved_at = bookmark(connection, CODE_MOVED)
        with self._lock:
            kept = self._code
            if kept and kept.code_moved_at == code_moved_at:
                missing = wanted is not None and wanted not in kept.workspaces
                lasts = _RETRY_SECONDS if missing else _FRESH_SECONDS
                if time.monotonic() - kept.found_at < lasts:
                    return kept
            found = discover(self.reading)
            self._code = DiscoveredCode(
                {workspace.target: workspace for workspace in found.workspaces},
                {entry.target: entry for entry in found.failed},
                [entry for entry in found.others if entry.status is CoverageStatus.SKIPPED],
                cloud_for(self.reading),
                code_moved_at,
                time.monotonic(),
            )
            return self._code
