"""Requests for approval, and verdicts on them."""

from fastapi import Response

from trueup.store.service.health import has_workers
from trueup.store.service.jobs import Lane
from trueup.store.triage import decision_lists
from trueup.triage.approvals import approval_states, approvals
from trueup.triage.inputs import checked_name
from trueup.web.pages.frame.forms import Fields, back_to, form_route
from trueup.web.pages.frame.layout import PageError, page_router
from trueup.web.pages.frame.page_request import PageRequest, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_MOST_LIVE = 50
_PAST = 20


@router.get("/approvals")
def list_approvals(visit: Visitor) -> Response:
    with visit.project.store.read() as connection:
        live = decision_lists.live_approvals(connection, _MOST_LIVE)
        past = decision_lists.past_approvals(connection, _PAST)
        shown = {
            "live": approval_states.with_states(connection, live),
            "past": approval_states.with_states(connection, past),
            "live_total": decision_lists.count_approvals(connection, live=True),
            "past_total": decision_lists.count_approvals(connection, live=False),
            "has_workers": has_workers(connection, Lane.REMEDIES),
        }
    return visit.page("approvals.html", **shown)


@form_route(router, "/approvals")
def decide_approval(visit: PageRequest, fields: Fields) -> Answer:
    name, verdict = checked_name(fields.get("approval", ""), "the id"), fields.get("verdict")
    if verdict not in ("approve", "reject"):
        raise PageError(400, "Press Approve or Reject.")
    decide = approvals.approve if verdict == "approve" else approvals.reject
    decided = decide(visit.project, visit.person, name, fields.get("reason", ""))
    return Answer(back_to(fields, "/approvals"), f"Request {decided.id} is {decided.state}.")
