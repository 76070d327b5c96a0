"""Add scans, hooks and remedies to the job table, and look up their outcomes.

Any process with the store can do this, without DBOS. A worker's `queues` module hands the jobs to
DBOS. Roles are not checked here: fronts call `service.requests`, which checks them.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from trueup.model.clock import now
from trueup.model.drift.decision import Action
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.model.text import join_truncated, truncate
from trueup.project import Project
from trueup.remedy.refusals import checked
from trueup.remedy.request import RemedyOutcome, RemedyRequest
from trueup.service.context import CODE_MOVED
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.store.service import jobs, watchlist
from trueup.store.service.health import set_bookmark
from trueup.store.service.jobs import Job, JobState, Lane, Task

REQUEST = TypeAdapter(RemedyRequest)
OUTCOME = TypeAdapter(RemedyOutcome)
_POLL_SECONDS = 0.2


def scan_job(
    target: str, lane: Lane, trigger: str, start_at: datetime | None = None, **more: Any
) -> Job:
    return jobs.job(Task.SCAN, target, lane, trigger, start_at=start_at or now(), **more)


def enqueue_scan(
    project: Project, names: Collection[str] | None, trigger: str = "manual"
) -> list[str]:
    """Ask for scans of these targets, ahead of routine ones. None means every target."""
    with project.store.write() as connection:
        every = watchlist.names(connection)
        chosen = sorted(set(every if names is None else names))
        if missing := set(chosen) - set(every) - targets.known(connection, chosen).keys():
            raise TrueupError(
                f"no target is named {truncate(join_truncated(sorted(missing)), 300)}"
            )
        if names is None:  # so that a workspace which was just added is scanned too
            set_bookmark(connection, CODE_MOVED, jobs.new_run_id())
        lane = Lane.ROUTINE if names is None else Lane.URGENT
        jobs.ask(connection, [scan_job(name, lane, trigger, full=True) for name in chosen])
    return chosen


def enqueue_hook(project: Project, trigger: str, **details: str | None) -> str:
    job = jobs.job(Task.HOOK, jobs.new_run_id(), Lane.MAINTENANCE, trigger, details=details)
    with project.store.write() as connection:
        jobs.ask(connection, [job])
    return job.subject


def enqueue_remedy(
    project: Project, finding_id: str, action: Action, request: RemedyRequest, **more: Any
) -> str:
    """Ask a worker that has the write role for a remedy or its preview. Gives the job's id."""
    asked = REQUEST.dump_python(checked(request), mode="json")
    with project.store.write() as connection:
        finding = findings.get(connection, finding_id)
        job = jobs.job(
            Task.REMEDY,
            jobs.new_run_id(),
            Lane.REMEDIES,
            "manual",
            account=finding.account,
            details={"finding": finding.id, "action": action, "request": asked, **more},
        )
        jobs.ask(connection, [job])
    return job.subject


def find_job(project: Project, job_id: str) -> Job | None:
    """A remedy or a hook. A finished one is kept for a day."""
    with project.store.read() as connection:
        return jobs.find(connection, job_id, (Task.REMEDY, Task.HOOK))


def remedy_outcome(project: Project, job_id: str, wait: float = 0) -> RemedyOutcome | None:
    """A remedy's outcome, or None if it is still queued or running after `wait` seconds."""
    polling = Retrying(
        retry=retry_if_result(lambda outcome: outcome is None),
        wait=wait_fixed(_POLL_SECONDS),
        stop=stop_after_delay(wait),
        retry_error_callback=lambda _: None,
    )
    return polling(_outcome_now, project, job_id)


def _outcome_now(project: Project, job_id: str) -> RemedyOutcome | None:
    job = find_job(project, job_id)
    if job is None or job.task is not Task.REMEDY:
        raise TrueupError("no remedy has that id; a finished one is kept for a day")
    if job.state is not JobState.DONE:
        return None
    if "error" in job.result:
        raise TrueupError(job.result["error"])
    return OUTCOME.validate_python(job.result)


def accounts_for(connection: Connection, names: Collection[str]) -> dict[str, str | None]:
    """The account whose limits each target's scan counts against."""
    learnt = watchlist.accounts(connection, names)
    return {name: learnt.get(name) or Target.parse(name).account or None for name in names}
