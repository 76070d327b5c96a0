"""Ask for work: scans, reverts, and whatever a pipeline's event calls for."""

from typing import Any, Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from trueup.model.access import UserAction
from trueup.model.drift.decision import Action
from trueup.remedy.request import RemedyRequest
from trueup.service import requests
from trueup.service.jobs import enqueue, hooks
from trueup.store.service.jobs import JobState, Task
from trueup.web.api.schemas import Name, Names, Reason, RequestBody
from trueup.web.auth import Caller, Here, allowed

router = APIRouter(tags=["triggers"])


class NewScan(RequestBody):
    targets: Names | None = Field(default=None, description="By default, all that are watched.")


class Asked(BaseModel):
    targets: list[str]


class NewRevert(RequestBody):
    finding: Name
    apply: bool = Field(default=False, description="Without it, the job is a dry run.")
    reason: Reason = ""
    attributes: Names = ()
    digest: Name | None = Field(default=None, description="A dry run's, to make just its changes.")


class Release(RequestBody):
    module: Name = Field(description="Its source, its folder, or the repository that holds it.")


class Push(RequestBody):
    before: Name | None = Field(default=None, description="The commit that the push replaced.")


class Apply(RequestBody):
    workspace: Name


class JobStatus(BaseModel):
    id: str
    state: Literal["queued", "running", "done"] = "queued"
    result: dict[str, Any] | None = None


@router.post("/scans", status_code=202, dependencies=allowed(UserAction.SCAN))
def ask_scan(caller: Caller, project: Here, body: NewScan | None = None) -> Asked:
    return Asked(targets=requests.enqueue_scan(project, caller, body.targets if body else None))


@router.post("/reverts", status_code=202, dependencies=allowed(UserAction.REVERT))
def ask_revert(caller: Caller, project: Here, body: NewRevert) -> JobStatus:
    """Where policy wants an approval, this makes the request for one."""
    request = RemedyRequest(
        caller.name, body.reason, body.apply, body.attributes, digest=body.digest
    )
    return JobStatus(
        id=requests.enqueue_remedy(project, caller, body.finding, Action.REVERT, request)
    )


@router.post(
    f"/hooks/{hooks.MODULE_RELEASED}", status_code=202, dependencies=allowed(UserAction.SCAN)
)
def module_released(caller: Caller, project: Here, body: Release) -> JobStatus:
    return JobStatus(
        id=requests.enqueue_hook(project, caller, hooks.MODULE_RELEASED, module=body.module)
    )


@router.post(f"/hooks/{hooks.CODE_PUSHED}", status_code=202, dependencies=allowed(UserAction.SCAN))
def code_pushed(caller: Caller, project: Here, body: Push | None = None) -> JobStatus:
    before = body.before if body else None
    return JobStatus(id=requests.enqueue_hook(project, caller, hooks.CODE_PUSHED, before=before))


@router.post(
    f"/hooks/{hooks.APPLY_FINISHED}", status_code=202, dependencies=allowed(UserAction.SCAN)
)
def apply_finished(caller: Caller, project: Here, body: Apply) -> JobStatus:
    return JobStatus(
        id=requests.enqueue_hook(project, caller, hooks.APPLY_FINISHED, workspace=body.workspace)
    )


@router.get("/jobs/{job_id}")
def get_job(project: Here, job_id: str) -> JobStatus:
    """A revert or a hook. A finished one is kept for a day."""
    job = enqueue.find_job(project, job_id)
    if job is None:
        raise HTTPException(404, "no job has that id; a finished one is kept for a day")
    if job.state is not JobState.DONE:
        return JobStatus(id=job_id, state="running" if job.state is JobState.RUNNING else "queued")
    result = job.result
    if job.task is Task.REMEDY and "error" not in result:
        outcome = enqueue.OUTCOME.validate_python(result)
        result = {
            "outcome": outcome.result,
            "message": outcome.message,
            "changes": outcome.proposal.lines,
            "digest": outcome.proposal.digest,
            "objections": list(map(str, outcome.proposal.objections)),
            "approval": outcome.approval and outcome.approval.id,
        }
    return JobStatus(id=job_id, state="done", result=result)
