"""DBOS calls `run_job`, which runs a job and records its end. It may run again after a crash."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from trueup.diff.secrets import mask_text
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.service.canary import run
from trueup.service.context import WorkerContext
from trueup.service.events import listener
from trueup.service.jobs import hooks, remedies, scans, schedules
from trueup.service.jobs.remedies import RetryLaterError
from trueup.store.database import StoreError
from trueup.store.service import jobs
from trueup.store.service.health import note_failure, note_success, watched
from trueup.store.service.jobs import SCHEDULED, Job, Task

_MOST_ATTEMPTS = 5
_MOMENT = timedelta(seconds=3)
_ANSWERED = (Task.REMEDY, Task.HOOK, Task.HEAL)  # their result holds any error, for who asked
_log = logging.getLogger(__name__)


def _advance_canary(context: WorkerContext, job: Job) -> None:
    if not run.advance(context.writing, job.subject).finished_at:
        raise RetryLaterError


_RUN: dict[Task, Callable[[WorkerContext, Job], Any]] = {
    Task.SCAN: scans.scan_target,
    Task.HOOK: hooks.follow,
    Task.POLL: listener.poll,
    Task.REMEDY: remedies.run_requested_remedy,
    Task.HEAL: remedies.heal,
    Task.SETTLE: remedies.recover_writes_job,
    Task.FOLLOW_UP: remedies.follow_up,
    Task.CANARY: _advance_canary,
}


def run_job(context: WorkerContext, key: str, run_id: str) -> None:
    """Run the job that holds this run id. If the store fails, it is handed out again."""
    with context.store.write() as connection:
        job = jobs.begin(connection, key, run_id)
    if job is None:
        return None
    result = None
    error = None
    try:
        if later := _postponed_until(context, job):
            return _put_back(context, job, later)
        if job.attempts > _MOST_ATTEMPTS:
            raise TrueupError(
                f"it was cut short {_MOST_ATTEMPTS} times; its worker may lack memory"
            )
        result = _RUN[job.task](context, job)
    except (RetryLaterError, KeyboardInterrupt):
        return _put_back(context, job, now() + _MOMENT)
    except StoreError:
        raise
    except Exception as raised:
        error = described(raised)
        known = isinstance(raised, TrueupError | OSError)
        _log.error(
            "a job failed", exc_info=not known, extra={"facts": {"job": key, "error": error}}
        )
    with context.store.write() as connection:
        if job.task in _ANSWERED:
            result = {"error": error} if error else result
        elif error:
            note_failure(connection, key, error)
            watched.set(connection, job.subject, tried=True)  # or all the rest would wait for it
        else:
            note_success(connection, key)
        jobs.finish(connection, job, result)
    return None


def described(error: Exception) -> str:
    known = isinstance(error, TrueupError | OSError)
    return mask_text(str(error))[:1000] if known else f"an unexpected {type(error).__name__}"


def _postponed_until(context: WorkerContext, job: Job) -> datetime | None:
    if context.stop.is_set():
        return now()
    if job.trigger == SCHEDULED and context.config.schedules:
        schedule = schedules.schedule_for(schedules.schedules(context.config), job.subject)
        if not schedules.is_open(schedule, now()):  # the window closed while it was queued
            return schedules.start_time(schedule, job.subject, now())
    return None


def _put_back(context: WorkerContext, job: Job, start_at: datetime) -> None:
    with context.store.write() as connection:
        jobs.put_back(connection, replace(job, attempts=job.attempts - 1), start_at)
