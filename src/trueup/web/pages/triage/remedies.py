"""Previews, fixes and approvals. A worker runs each fix, and its page waits for the outcome."""

from fastapi import Response

from trueup.model.access import UserAction
from trueup.model.drift.decision import Action, WriteState
from trueup.model.drift.finding import FindingEvent
from trueup.model.errors import TrueupError
from trueup.model.remedies.refusal import Guard
from trueup.remedy.approval_policy import NEED_APPROVAL
from trueup.remedy.request import RemedyOutcome, RemedyRequest
from trueup.service import requests
from trueup.service.jobs import enqueue
from trueup.store.database import Connection, StoreError
from trueup.store.drift import findings
from trueup.store.drift.browse import workspace_names
from trueup.store.service.health import has_workers
from trueup.store.service.jobs import Job, Lane, Task
from trueup.store.triage import decision_lists, decisions
from trueup.triage.approvals import approvals
from trueup.triage.approvals.approvals import ListedRequest, RequestState
from trueup.triage.available import REMEDIES, available_actions
from trueup.triage.inputs import checked_name
from trueup.web.pages.drift.findings import chosen_findings
from trueup.web.pages.frame.forms import Fields, back_to, form_route
from trueup.web.pages.frame.layout import PageError, page_router, refreshing
from trueup.web.pages.frame.page_request import PageRequest, Typed, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_MOST_LIVE = 50
_PAST = 20


@form_route(router, "/remedies")
def ask(visit: PageRequest, fields: Fields) -> Answer:
    visit.person.require(*REMEDIES)
    if fields.get("action") not in tuple(Action):
        raise PageError(400, "Choose revert, undo, adopt or exempt.")
    asked = (fields.get("finding", ""), Action(fields["action"]), _request(visit, fields))
    return Answer(f"/remedies/{requests.enqueue_remedy(visit.project, visit.person, *asked)}")


@form_route(router, "/imports")
def enqueue_imports(visit: PageRequest, fields: Fields) -> Answer:
    visit.person.require(UserAction.ADOPT)
    if fields.get("owner", "").strip():
        raise PageError(400, "an import takes no owner. Press Assign first, or clear that field.")
    if "previewed" in fields:
        ids = _job(visit, checked_name(fields["previewed"], "the id")).details.get("findings", [])
    else:
        ids = [finding.id for finding in chosen_findings(visit.project, fields)]
    job_id = requests.enqueue_imports(visit.project, visit.person, ids, _request(visit, fields))
    return Answer(f"/remedies/{job_id}")


@router.get("/remedies/{job_id}")
def outcome(visit: Visitor, job_id: Typed) -> Response:
    job = _job(visit, job_id)
    try:
        ended, error = enqueue.remedy_outcome(visit.project, job_id), None
    except StoreError:
        raise
    except TrueupError as failure:
        ended, error = None, str(failure)
    with visit.project.store.read() as connection:
        finding = findings.get(connection, job.details["finding"])
        last_write = decisions.last_write_of(connection, finding.id)
        request = _request_for(connection, ended) if ended else None
        later = _latest_reversal(connection, finding.id, job) if ended else None
        workspaces = workspace_names(connection)
        is_served = has_workers(connection, Lane.REMEDIES)
    guards = dict.fromkeys(o.guard for o in ended.proposal.objections) if ended else {}
    page = visit.page(
        "imports.html" if "findings" in job.details else "remedy.html",
        job=job,
        finding=finding,
        action=job.details["action"],
        asked=enqueue.REQUEST.validate_python(job.details["request"]),
        outcome=ended,
        error=error,
        request=request,
        later=later,
        workspaces=workspaces,
        needs_approval=finding.remedy in NEED_APPROVAL,
        available=available_actions(finding, last_write),
        has_workers=is_served,
        overridable=list(guards) if all(isinstance(guard, Guard) for guard in guards) else [],
    )
    is_under_way = request is not None and request.state is RequestState.RUNNING
    return refreshing(page) if is_under_way or not (ended or error) else page


def _latest_reversal(connection: Connection, finding_id: str, job: Job) -> str | None:
    """What has since made the outcome's own words untrue, if anything has."""
    if job.finished_at is None:
        return None
    write = decisions.last_write_of(connection, finding_id)
    if write and write.started_at > job.finished_at and write.state is WriteState.DONE:
        done = "undid the revert" if write.action is Action.UNDO else "reverted it"
        return f"{write.who} {done}"
    events = [e.event for e in findings.history(connection, finding_id) if e.at > job.finished_at]
    if FindingEvent.RECURRED in events or FindingEvent.OPENED in events:
        return "the drift came back"
    return "a scan saw it put right" if FindingEvent.RESOLVED in events else None


def _job(visit: PageRequest, job_id: str) -> Job:
    job = enqueue.find_job(visit.project, job_id)
    if job is None or job.task is not Task.REMEDY:
        raise PageError(404, "No remedy has that id. A finished one is kept for a day.")
    return job


def _request(visit: PageRequest, fields: Fields) -> RemedyRequest:
    named = {
        n: checked_name(fields[n], n) for n in ("digest", "workspace", "system") if fields.get(n)
    }
    return RemedyRequest(
        visit.who,
        fields.get("reason", ""),
        apply="digest" in named,  # so nothing is applied that was not previewed
        attributes=tuple(
            checked_name(path, "an attribute") for path in fields.getlist("attribute")
        ),
        overrides=frozenset(fields.getlist("override")),
        digest=named.get("digest"),
        ask_only="ask_only" in fields,
        pull_request="pull_request" in fields,
        workspace=named.get("workspace"),
        system=named.get("system"),
    )


def _request_for(connection: Connection, ended: RemedyOutcome) -> ListedRequest | None:
    """The request for approval of just these changes, as it stands now and not as it then did."""
    proposal = ended.proposal
    if ended.approval:
        approval = decisions.approvals.get(connection, ended.approval.id)
        return approvals.with_states(connection, [approval or ended.approval])[0]
    overridden = {objection.guard for objection in proposal.overridden}
    fitting = [
        approval
        for approval in decisions.live_approvals(connection, proposal.finding.id)
        if (approval.action, approval.digest) == (proposal.action, proposal.digest)
        and overridden <= set(approval.overrides)
    ]
    listed = approvals.with_states(connection, fitting)
    return next((row for row in reversed(listed) if row.is_live), None)


@router.get("/approvals")
def list_approvals(visit: Visitor) -> Response:
    with visit.project.store.read() as connection:
        live, live_total = decision_lists.approvals(connection, _MOST_LIVE, live=True)
        past, past_total = decision_lists.approvals(connection, _PAST, live=False)
        shown = {
            "live": approvals.with_states(connection, live),
            "past": approvals.with_states(connection, past),
            "has_workers": has_workers(connection, Lane.REMEDIES),
        }
    return visit.page("approvals.html", live_total=live_total, past_total=past_total, **shown)


@form_route(router, "/approvals")
def decide_approval(visit: PageRequest, fields: Fields) -> Answer:
    name, verdict = checked_name(fields.get("approval", ""), "the id"), fields.get("verdict")
    if verdict not in ("approve", "reject"):
        raise PageError(400, "Press Approve or Reject.")
    decide = approvals.approve if verdict == "approve" else approvals.reject
    decided = decide(visit.project, visit.person, name, fields.get("reason", ""))
    return Answer(back_to(fields, "/approvals"), f"Request {decided.id} is {decided.state}.")
