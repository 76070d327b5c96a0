"""`scan_progress` says how far the scans that someone asked for have come."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from trueup.model.drift.scan import CoverageStatus
from trueup.store.database import Connection
from trueup.store.estate import targets
from trueup.store.service import health, jobs, watchlist
from trueup.store.service.health import has_workers
from trueup.store.service.jobs import SCHEDULED, Job, JobState, Lane, Task


@dataclass(frozen=True, slots=True)
class ScanProgress:
    total: int
    running: list[str]
    waiting: list[str]
    failed: list[str]  # of those that have ended
    partial: list[str]  # ended, and not checked in full
    has_workers: bool

    @property
    def ended(self) -> int:
        return self.total - len(self.running) - len(self.waiting)


def scan_progress(
    connection: Connection, asked_at: datetime, names: Collection[str] | None
) -> ScanProgress:
    """`names` are the targets that were asked for, and None is all that are watched."""
    asked = set(names or watchlist.names(connection))
    unfinished = {
        name: job
        for name, job in jobs.by_subject(connection, Task.SCAN).items()
        if name in asked and _answers(job, asked_at)
    }
    running = sorted(name for name, job in unfinished.items() if job.state is JobState.RUNNING)
    waiting = sorted(unfinished.keys() - running)
    ended = {
        name: target.coverage.status
        for name, target in targets.known(connection, names).items()
        if name not in unfinished
    }
    # A job that breaks off leaves the target's record as it was.
    troubles = {trouble.name for trouble in health.troubles.where(connection)}
    broken = (name for name in asked - unfinished.keys() if f"{Task.SCAN} {name}" in troubles)
    ended |= dict.fromkeys(broken, CoverageStatus.FAILED)
    failed = sorted(name for name, status in ended.items() if status is CoverageStatus.FAILED)
    gaps = (CoverageStatus.PARTIAL, CoverageStatus.SKIPPED)
    partial = sorted(name for name, status in ended.items() if status in gaps)
    is_served = has_workers(connection, Lane.URGENT)
    return ScanProgress(len(asked), running, waiting, failed, partial, is_served)


def _answers(job: Job, asked_at: datetime) -> bool:
    """A person's scan is a full one. It is the job itself, or follows one that was running."""
    if job.again:
        return bool(job.again["full"]) or job.full
    is_asked = job.full and job.trigger != SCHEDULED and job.asked_at >= asked_at
    return is_asked and job.state is not JobState.DONE
