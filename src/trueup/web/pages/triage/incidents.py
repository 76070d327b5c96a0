"""Incidents, the changes logged against them, and what keeps each from closing."""

from fastapi import Response

from trueup.model.access import UserAction
from trueup.model.errors import RefusedError
from trueup.report.wording import entry_lines
from trueup.store.drift import findings
from trueup.store.triage import decision_lists
from trueup.triage.incidents import incidents
from trueup.triage.incidents.incidents import drift_beside
from trueup.web.pages.frame.forms import Fields, back_to, form_route
from trueup.web.pages.frame.layout import PageError, page_router
from trueup.web.pages.frame.page_request import PageRequest, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_PAST = 20


@router.get("/incidents")
def list_incidents(visit: Visitor) -> Response:
    running = incidents.list_open(visit.project)[::-1]
    subjects = {entry.subject for listed in running for entry, _ in listed.entries}
    with visit.project.store.read() as connection:
        about = findings.by_ids(connection, subjects)
        past, total = decision_lists.closed_incidents(connection, _PAST)
    return visit.page("incidents.html", running=running, about=about, past=past, past_total=total)


@form_route(router, "/incidents")
def change_incident(visit: PageRequest, fields: Fields) -> Answer:
    visit.person.require(UserAction.KEEP_INCIDENTS)
    project = visit.project
    name = fields.get("incident", "")
    reason = fields.get("reason", "")
    subject = fields.get("subject", "")
    match fields.get("step"):
        case "open":
            incidents.open_incident(project, visit.person, name, reason)
            said = f"Opened {name}."
        case "log":
            # A typed subject was shown on no page, so the answer says what it covers.
            chosen = (fields.getlist("attribute"), fields.getlist("revision") or None)
            entry = incidents.log_change(project, visit.person, name, subject, reason, *chosen)
            lines = entry_lines(entry, drift_beside(project, entry))
            said = f"Logged the change against {name}. {' · '.join(lines)}"
        case "remove":
            entry = incidents.remove_change(project, visit.person, name, subject, reason)
            said = f"Removed the entry from {name}. {' · '.join(entry.labels.values())}"
        case "close":
            _close(visit, name, subject, reason)
            said = f"Closed {name}."
        case _:
            raise PageError(400, "Choose open, log, remove or close.")
    return Answer(back_to(fields, "/incidents"), said, "good")


def _close(visit: PageRequest, name: str, typed_change: str, reason: str) -> None:
    if typed_change.strip():
        raise PageError(400, "you typed a change and did not log it. Log it, or clear the field.")
    try:
        incidents.close_incident(visit.project, visit.person, name, reason)
    except RefusedError:
        message = f"{name} cannot close until what is listed under it is reverted or adopted."
        raise RefusedError(message) from None
