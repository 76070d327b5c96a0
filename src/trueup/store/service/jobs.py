"""Work that has been asked for: one row for each subject, however often it is asked.

A row says what is wanted. DBOS decides when and where it runs. DBOS's own table
cannot stand in for this one:

- A job is asked for in the transaction that records its cause, such as an event or a canary's
  step. On SQLite, DBOS has a file of its own, so a crash between the two would lose the job.
- Requests for one subject are merged: an event moves a routine scan to the urgent lane, and one
  that comes during a run gets a run after it. DBOS's deduplication keeps the first request only.
- The CLI asks for work without importing DBOS.
- Stores hold waiting rows and finished results, which must outlive an upgrade.
"""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from sqlalchemy import Connection, bindparam, delete, select, update

from trueup.model.clock import now
from trueup.model.drift.finding import Status, stored_by_alias
from trueup.store.database import Store
from trueup.store.record_table import RecordTable
from trueup.store.schema import coverage, findings, scans
from trueup.store.service import notices
from trueup.store.service.health import canary_runs, sightings, troubles
from trueup.store.statements import is_among

SCHEDULED = "schedule"  # the trigger of a scan that nothing else has asked for
AFTER_THE_REST = "after-the-rest"  # a trigger: held back until every target has been tried
_DAY = timedelta(days=1)


class Task(StrEnum):
    SCAN = "scan"
    HOOK = "hook"  # work out which workspaces a release, a push or an apply bears on
    POLL = "poll"  # read one account's CloudTrail history
    REMEDY = "remedy"  # one that a person asked for
    HEAL = "heal"  # an automatic or approved one
    FOLLOW_UP = "follow-up"  # tickets and pull requests for break-glass changes
    SETTLE = "settle"  # find out what became of writes whose process died
    CANARY = "canary"


class Lane(StrEnum):
    ROUTINE = "routine"
    URGENT = "urgent"
    MAINTENANCE = "chores"
    REMEDIES = "remedies"


class JobState(StrEnum):
    WAITING = "waiting"  # for its start time
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"  # kept only if it has a result


def new_run_id() -> str:
    return secrets.token_hex(12)


@stored_by_alias
@dataclass(frozen=True, slots=True)
class Job:
    key: str
    task: Task
    subject: str
    lane: Lane
    trigger: str
    full: bool = False  # plan even if nothing seems to have moved
    details: dict[str, Any] = field(default_factory=dict)
    account: str | None = None
    asked_at: datetime = field(default_factory=now)
    start_at: datetime = field(default_factory=now)
    # DBOS's id for this run of the job.
    run_id: Annotated[str, Field(alias="ticket")] = field(default_factory=new_run_id)
    state: JobState = JobState.WAITING
    attempts: int = 0
    again: dict[str, Any] | None = None  # what was asked while it ran
    result: Any = None
    finished_at: datetime | None = None


jobs = RecordTable("jobs", Job, key="key", order="start_at", indexed=["state"])
table = jobs.table
_JOB = TypeAdapter(Job)
_THIS_RUN = (table.c.key == bindparam("job"), table.c.run_id == bindparam("run"))
_BEGIN = (
    update(table)
    .where(*_THIS_RUN, table.c.state != JobState.DONE)
    .values(state=JobState.RUNNING, attempts=table.c.attempts + 1)
    .returning(*jobs.fields)
)
_TAKE_OUT = delete(table).where(*_THIS_RUN).returning(*jobs.fields)


def job(task: Task, subject: str, lane: Lane, trigger: str, **more: Any) -> Job:
    return Job(f"{task} {subject}", task, subject, lane, trigger, **more)


def ask(connection: Connection, wanted: Sequence[Job]) -> None:
    rows = {old.key: old for old in jobs.among(connection, table.c.key, [j.key for j in wanted])}
    for new in wanted:
        rows[new.key] = _joined(rows.get(new.key), new)
    _put(connection, list(rows.values()))


def find(connection: Connection, subject: str, tasks: Collection[Task]) -> Job | None:
    keys = [f"{task} {subject}" for task in tasks]
    return next(iter(jobs.where(connection, table.c.key.in_(keys))), None)


def by_subject(connection: Connection, task: Task) -> dict[str, Job]:
    return {found.subject: found for found in jobs.where(connection, table.c.task == task)}


def drop_scans(connection: Connection, targets: Collection[str]) -> None:
    jobs.delete(connection, is_among(table.c.key, [f"{Task.SCAN} {name}" for name in targets]))


def drop_scheduled(connection: Connection) -> None:
    """Drop the scans that only a schedule has asked for, and that still wait for their time."""
    waiting = table.c.state == JobState.WAITING
    connection.execute(delete(table).where(table.c.trigger == SCHEDULED, waiting))


def begin(connection: Connection, key: str, run_id: str) -> Job | None:
    """Mark a job as running. None if its run id was replaced, as when an event overtook it."""
    return next(iter(jobs.read(connection, _BEGIN, job=key, run=run_id)), None)


def finish(connection: Connection, ran: Job, result: Any = None) -> None:
    for found in jobs.read(connection, _TAKE_OUT, job=ran.key, run=ran.run_id):
        if found.again:
            jobs.add(connection, _JOB.validate_python(found.again))
        elif result is not None:
            done = replace(found, state=JobState.DONE, result=result, finished_at=now())
            jobs.add(connection, done)


def put_back(connection: Connection, ran: Job, start_at: datetime) -> None:
    """Have a job wait again, under a new run id. It keeps the attempts and details of `ran`."""
    found = jobs.get(connection, ran.key)
    if found is None or found.run_id != ran.run_id or found.state is JobState.DONE:
        return
    later = replace(
        found,
        state=JobState.WAITING,
        start_at=start_at,
        run_id=new_run_id(),
        attempts=ran.attempts,
        details=ran.details,
        again=None,
    )
    _put(connection, [_joined(later, _JOB.validate_python(found.again)) if found.again else later])


def _joined(old: Job | None, new: Job) -> Job:
    if old is None or old.state is JobState.DONE:
        return new
    if old.state is JobState.RUNNING:
        # The run may have looked before this change was made, so another must follow it.
        again = _joined(_JOB.validate_python(old.again) if old.again else None, new)
        return replace(old, again=_JOB.dump_python(again, mode="json"))
    overtakes = new.lane is Lane.URGENT and old.lane is not Lane.URGENT
    sooner = old.state is JobState.WAITING and new.lane is old.lane and new.start_at < old.start_at
    first = new if overtakes or sooner else old
    details = old.details | new.details
    trigger = new.trigger if first.trigger == SCHEDULED else first.trigger
    full = old.full or new.full
    return replace(first, full=full, trigger=trigger, details=details, asked_at=new.asked_at)


def _put(connection: Connection, rows: Sequence[Job]) -> None:
    if rows:
        jobs.delete(connection, is_among(table.c.key, [row.key for row in rows]))
        jobs.add(connection, *rows)


def prune(store: Store, retention: timedelta) -> None:
    at = now()
    old = at - retention
    # What a channel was told of a standing finding decides what it is told next.
    standing = select(findings.c.id).where(findings.c.status != Status.RESOLVED)
    sent = notices.table.c
    for statement in (
        delete(coverage).where(
            coverage.c.scan_id.in_(select(scans.c.id).where(scans.c.started_at < old))
        ),
        delete(scans).where(scans.c.started_at < old),
        delete(notices.table).where(sent.delivered_at < old, sent.subject.not_in(standing)),
        delete(canary_runs.table).where(canary_runs.c.finished_at < old),
        delete(table).where(table.c.finished_at < at - _DAY),
        delete(sightings).where(sightings.c.at < at - 2 * _DAY),
        delete(troubles.table).where(troubles.c.last_at < at - _DAY),
    ):
        with store.write() as connection:
            connection.execute(statement)
