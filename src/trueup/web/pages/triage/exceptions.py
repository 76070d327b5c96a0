"""Exceptions, each with its values and its state."""

from fastapi import Response

from trueup.store.triage import decision_lists
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.exception_states import with_states
from trueup.web.pages.frame.forms import Fields, form_route
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import PageRequest, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_MOST_LIVE = 200
_PAST = 20


@router.get("/exceptions")
def list_exceptions(visit: Visitor) -> Response:
    with visit.project.store.read() as connection:
        live = with_states(connection, decision_lists.live_exceptions(connection, _MOST_LIVE))
        past = with_states(connection, decision_lists.past_exceptions(connection, _PAST))
        live_total = decision_lists.count_exceptions(connection, live=True)
        past_total = decision_lists.count_exceptions(connection, live=False)
    return visit.page(
        "exceptions.html", live=live, past=past, live_total=live_total, past_total=past_total
    )


@form_route(router, "/exceptions")
def end_exception(visit: PageRequest, fields: Fields) -> Answer:
    ended = exceptions.end(visit.project, visit.person, fields.get("exception", ""))
    return Answer("/exceptions", f"Ended the exception on {ended.subject}.", "good")
