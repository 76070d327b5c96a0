"""The use cases of the service, which every front calls. Each checks the caller's role first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from trueup.model.access import Principal, Role, UserAction
from trueup.model.drift.decision import Action
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.remedy.actions import permitted
from trueup.remedy.refusals import refused
from trueup.remedy.request import RemedyOutcome, RemedyRequest, Result
from trueup.service import tokens
from trueup.service.jobs import enqueue
from trueup.store.service.health import has_workers
from trueup.store.service.jobs import Lane
from trueup.store.service.tokens import Token
from trueup.triage.available import REMEDIES


@dataclass(frozen=True, slots=True)
class FixStatus:
    outcome: RemedyOutcome | None  # None while the job is queued or running
    has_workers: bool


def enqueue_scan(project: Project, caller: Principal, names: Collection[str] | None) -> list[str]:
    """Queue a scan of the named targets, or of all that are watched. Returns their names."""
    caller.require(UserAction.SCAN)
    return enqueue.enqueue_scan(project, names)


def enqueue_hook(project: Project, caller: Principal, trigger: str, **details: str | None) -> str:
    """Queue the scans that a pipeline's event calls for. Returns the job's id."""
    caller.require(UserAction.SCAN)
    return enqueue.enqueue_hook(project, trigger, **details)


def enqueue_remedy(
    project: Project, caller: Principal, finding_id: str, action: Action, request: RemedyRequest
) -> str:
    """Queue a remedy or its preview, under the caller's name. Returns the job's id."""
    return enqueue.enqueue_remedy(project, finding_id, action, permitted(caller, action, request))


def fix_status(project: Project, job_id: str) -> FixStatus:
    """Raises the job's own error, if it has failed."""
    outcome = enqueue.remedy_outcome(project, job_id)
    with project.store.read() as connection:
        return FixStatus(outcome, has_workers(connection, Lane.REMEDIES))


def refuse_fix(project: Project, caller: Principal, job_id: str) -> RemedyOutcome:
    """Record that the caller meant to apply a fix whose preview was refused."""
    caller.require(*REMEDIES)
    preview = enqueue.remedy_outcome(project, job_id)
    job = enqueue.find_job(project, job_id)
    is_own = job is not None and job.details["request"]["who"] == caller.name
    if not (is_own and preview and preview.result is Result.REFUSED):
        raise TrueupError("that is no refused preview of yours")
    return refused(project, preview.proposal, RemedyRequest(caller.name, apply=True))


def enqueue_imports(
    project: Project, caller: Principal, finding_ids: Sequence[str], request: RemedyRequest
) -> str:
    """Queue an import of many findings, or its preview. Returns the job's id."""
    asked = permitted(caller, Action.ADOPT, request)
    if not finding_ids:
        raise TrueupError("choose the findings to import")
    return enqueue.enqueue_remedy(
        project, finding_ids[0], Action.ADOPT, asked, findings=finding_ids
    )


def issue_token(
    project: Project, caller: Principal, name: str, role: Role, until: datetime | None = None
) -> str:
    caller.require(UserAction.MANAGE_TOKENS)
    return tokens.issue(project.store, name, role, caller.name, until)


def revoke_token(project: Project, caller: Principal, token_id: str) -> Token:
    caller.require(UserAction.MANAGE_TOKENS)
    return tokens.revoke(project.store, token_id, caller.name)
