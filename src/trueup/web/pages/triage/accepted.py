"""The baseline and exceptions: what was accepted, whether it still holds, and ending it."""

from collections import Counter

from fastapi import Response

from trueup.model.access import UserAction
from trueup.model.errors import RefusedError
from trueup.model.text import counted
from trueup.project import Project
from trueup.store.triage import decision_lists
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.baseline import changes as baseline
from trueup.triage.suppressions.baseline.entries import listed_entries
from trueup.triage.suppressions.exception_states import with_states
from trueup.web.pages.drift.findings import left_out
from trueup.web.pages.estate.targets import PageNumber
from trueup.web.pages.frame.forms import Fields, back_to, form_route
from trueup.web.pages.frame.layout import PageError, page_router
from trueup.web.pages.frame.page_request import PageRequest, Typed, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_PAGE = 50
_MOST_LIVE = 200
_PAST = 20


@router.get("/baseline")
def list_baseline(visit: Visitor, q: Typed = "", page: PageNumber = 1) -> Response:
    with visit.project.store.read() as connection:
        every = listed_entries(connection, visit.project.root)
    found = [row for row in every if row.mentions(q)]
    return visit.page(
        "baseline.html",
        rows=found[(page - 1) * _PAGE : page * _PAGE],
        states=Counter(row.state for row in every),
        can_prune=any(row.is_prunable and not row.in_file for row in every),
        prunable_in_file=sum(row.is_prunable and row.in_file for row in every),
        total=len(found),
        removable=sum(not row.in_file for row in found),
        q=q,
        page=page,
        more=len(found) > page * _PAGE,
    )


@form_route(router, "/baseline")
def shrink(visit: PageRequest, fields: Fields) -> Answer:
    """The file in the repository is changed only there, under review."""
    visit.person.require(UserAction.SHRINK_BASELINE)
    project, back = visit.project, back_to(fields, "/baseline")
    if fields.get("step") == "prune":
        pruned = baseline.prune(project, visit.person, in_file=False)
        return Answer(back, f"Pruned the entries of {counted(len(pruned), 'finding')}.", "good")
    ids = _chosen(project, fields)
    removed = baseline.remove(project, visit.person, ids, fields.get("reason", ""), in_file=False)
    if not removed:
        raise PageError(400, "none of the chosen findings is in the baseline.")
    return Answer(back, f"Took {counted(len(removed), 'finding')} out of the baseline.", "good")


def _chosen(project: Project, fields: Fields) -> set[str]:
    """One row by its own button, the ticked rows, or all that the search finds but the unticked."""
    if "only" in fields:
        return {fields["only"]}
    if "matching" not in fields:
        return set(fields.getlist("finding"))
    with project.store.read() as connection:
        every = listed_entries(connection, project.root)
    found = {r.entry.id for r in every if not r.in_file and r.mentions(fields.get("q", ""))}
    if fields["matching"] != str(len(found)):
        raise RefusedError("the baseline has changed since this page was shown; look again")
    return found - left_out(fields)


@router.get("/exceptions")
def list_exceptions(visit: Visitor) -> Response:
    with visit.project.store.read() as connection:
        live, live_total = decision_lists.exceptions(connection, _MOST_LIVE, live=True)
        past, past_total = decision_lists.exceptions(connection, _PAST, live=False)
        shown = {"live": with_states(connection, live), "past": with_states(connection, past)}
    return visit.page("exceptions.html", live_total=live_total, past_total=past_total, **shown)


@form_route(router, "/exceptions")
def end_exception(visit: PageRequest, fields: Fields) -> Answer:
    ended = exceptions.end(visit.project, visit.person, fields.get("exception", ""))
    return Answer("/exceptions", f"Ended the exception on {ended.subject}.", "good")
