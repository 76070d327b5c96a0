"""The baseline: what was accepted, whether it still holds, and taking it out."""

from collections import Counter

from fastapi import Response

from trueup.model.access import UserAction
from trueup.model.text import counted
from trueup.report.wording import subject
from trueup.triage.suppressions.baseline import changes as baseline
from trueup.triage.suppressions.baseline.listing import EntryState, listed_entries
from trueup.web.pages.estate.targets import PageNumber
from trueup.web.pages.frame.forms import Fields, back_to, form_route
from trueup.web.pages.frame.layout import PageError, page_router
from trueup.web.pages.frame.page_request import PageRequest, Typed, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_PAGE = 50


@router.get("/baseline")
def list_baseline(visit: Visitor, q: Typed = "", page: PageNumber = 1) -> Response:
    with visit.project.store.read() as connection:
        every = listed_entries(connection, visit.project.root)
    found = [
        row
        for row in every
        if q.casefold() in f"{row.finding.id} {subject(row.finding)}".casefold()
    ]
    outdated = (EntryState.GONE, EntryState.CHANGED)
    return visit.page(
        "baseline.html",
        rows=found[(page - 1) * _PAGE : page * _PAGE],
        states=Counter(row.state for row in every),
        can_prune=any(row.state in outdated and not row.in_file for row in every),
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
    ids, reason = fields.getlist("finding"), fields.get("reason", "")
    removed = baseline.remove(project, visit.person, ids, reason, in_file=False)
    if not removed:
        raise PageError(400, "none of the chosen findings is in the baseline.")
    return Answer(back, f"Took {counted(len(removed), 'finding')} out of the baseline.", "good")
