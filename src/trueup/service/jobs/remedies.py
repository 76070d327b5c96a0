"""Queue fixes for the workers that have the write role, and run them there."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from trueup.guards import context as context_guards
from trueup.model.clock import now
from trueup.model.drift.decision import AUTOMATION, Action
from trueup.model.drift.finding import Finding, RemedyMode
from trueup.model.remedies.refusal import Guard, Objection, Stop
from trueup.notify.routing import is_canary
from trueup.remedy import auto_heal
from trueup.remedy.actions import REMEDIES
from trueup.remedy.cloud import journal
from trueup.remedy.code.bulk_import import import_all
from trueup.remedy.request import RemedyOutcome
from trueup.service.context import WorkerContext
from trueup.service.jobs.enqueue import OUTCOME, REQUEST
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.service import finding_feed, jobs
from trueup.store.service.jobs import Job, JobState, Lane, Task
from trueup.store.triage import audit, locks, suppressions

ROUND = timedelta(minutes=10)  # `remedies.max_per_run` counts within this; a refusal rests as long
_LONGEST_BUSY = timedelta(hours=1)
_PASSING = (Guard.LOCK, Guard.PAUSE, Guard.EXCEPTION, Guard.BREAK_GLASS)
_log = logging.getLogger(__name__)


class RetryLaterError(Exception):
    """The job should run again in a moment."""


class Healer:
    def __init__(self, context: WorkerContext) -> None:
        self._context = context
        self._seen: object = None

    def enqueue_due(self) -> None:
        """Ask for approved remedies, then for automatic ones up to the cap for a round."""
        context = self._context
        with context.store.read() as connection:
            approved = finding_feed.approval_ids(connection)
            latest = finding_feed.newest_id(connection)
            held = locks.live(connection)
            excepted = suppressions.live_exceptions(connection, now())
        automatic = any(rule.remedy is RemedyMode.AUTO for rule in context.config.rules)
        seen = (approved, latest, held, excepted, now().minute)
        if seen == self._seen or not (approved or automatic):
            return
        due = auto_heal.due(context.writing)
        with context.store.write() as connection:
            earlier = jobs.by_subject(connection, Task.HEAL)
            room = context.config.remedies.max_per_run - _used_this_round(connection, earlier)
            stored = findings.by_ids(connection, due)
            asked = []
            for finding in map(stored.__getitem__, due):
                approval = approved.get(finding.id)
                if is_canary(context.config, finding):
                    continue
                if _is_cooling_down(
                    context, connection, earlier.get(finding.id), finding, approval
                ):
                    continue
                if not approval:
                    if room <= 0:
                        continue
                    room -= 1
                more = {"account": finding.account, "details": {"approval": approval}}
                asked.append(jobs.job(Task.HEAL, finding.id, Lane.REMEDIES, "policy", **more))
            jobs.ask(connection, asked)
        self._seen = seen


def enqueue_follow_ups(context: WorkerContext) -> None:
    """Ask for unsettled writes to be settled, and for break-glass changes to get a ticket."""
    recently = now() - context.config.triage.break_glass_due
    with context.store.write() as connection:
        if finding_feed.has_write_in(connection, journal.UNFINISHED_WRITES):
            jobs.ask(connection, [jobs.job(Task.SETTLE, "all", Lane.REMEDIES, "upkeep")])
        if finding_feed.has_break_glass_since(connection, recently):
            jobs.ask(connection, [jobs.job(Task.FOLLOW_UP, "all", Lane.REMEDIES, "upkeep")])


def heal(context: WorkerContext, job: Job) -> dict[str, Any] | None:
    # After a crash the finding may be resolved already, with its write still to be settled.
    if job.attempts == 1 and job.subject not in auto_heal.due(context.writing):
        return None
    outcome = _ended(job, auto_heal.run_due_remedy(context.writing, job.subject))
    blockers = _blockers(outcome.proposal.objections)
    return {"result": outcome.result, "message": outcome.message, "blockers": blockers}


def run_requested_remedy(context: WorkerContext, job: Job) -> Any:
    request = REQUEST.validate_python(job.details["request"])
    if "findings" in job.details:
        outcome = import_all(context.writing, job.details["findings"], request)
    else:
        remedy = REMEDIES[Action(job.details["action"])]
        outcome = remedy(context.writing, job.details["finding"], request, None)
    return OUTCOME.dump_python(_ended(job, outcome), mode="json")


def recover_writes_job(context: WorkerContext, job: Job) -> None:
    auto_heal.recover(context.writing)


def follow_up(context: WorkerContext, job: Job) -> None:
    for line in auto_heal.follow_up_break_glass(context.writing):
        _log.info("followed up a break-glass change", extra={"facts": {"outcome": line}})


def _ended(job: Job, outcome: RemedyOutcome) -> RemedyOutcome:
    busy = any(objection.guard is Stop.BUSY for objection in outcome.proposal.objections)
    # The engine of a worker that died may still be at work.
    if busy and job.attempts > 1 and now() - job.asked_at < _LONGEST_BUSY:
        raise RetryLaterError
    facts = {"finding": outcome.proposal.finding.id, "action": outcome.proposal.action}
    objections = list(map(str, outcome.proposal.objections))
    _log.info(
        "remedy", extra={"facts": facts | {"result": outcome.result, "objections": objections}}
    )
    return outcome


def _used_this_round(connection: Connection, earlier: dict[str, Job]) -> int:
    written = finding_feed.written_unattended_since(connection, now() - ROUND)
    under_way = {name for name, job in earlier.items() if job.state is not JobState.DONE}
    return len(written) + len(under_way - set(written))


def _blockers(objections: Iterable[Objection]) -> list[str]:
    """The guards among these that end without a new scan, and that cost no plan to ask again."""
    return sorted({str(o.guard) for o in objections if o.guard in _PASSING})


def _is_cooling_down(
    context: WorkerContext,
    connection: Connection,
    job: Job | None,
    finding: Finding,
    approval: str | None,
) -> bool:
    """Back off for a round after a refusal, unless its blocker has cleared."""
    if job is None or job.finished_at is None:
        return job is not None
    if job.details["approval"] != approval or (finding.opened_at or now()) > job.finished_at:
        return False
    if now() - job.finished_at >= ROUND:
        return False
    if blockers := job.result.get("blockers"):
        objections = context_guards.held(context.store, finding)
        objections += context_guards.against_revert(
            connection, context.config, finding, finding.changes, unattended=not approval
        )
        if not set(blockers) <= set(_blockers(objections)):
            return False
    last = audit.last_about(connection, finding.id)
    return not (last and last.who != AUTOMATION and last.at > job.finished_at)
