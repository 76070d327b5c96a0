"""The last check of tags, the resources behind its counts, and the quarantine."""

from fastapi import Response

from trueup.model.access import UserAction
from trueup.model.drift.scan import CoverageStatus
from trueup.store.tags import reports
from trueup.tags.check import NO_OWNER, release_quarantine
from trueup.tags.ledger.ledger import open_ledger
from trueup.triage.inputs import checked_name
from trueup.web.pages.estate.targets import PageNumber
from trueup.web.pages.frame.forms import Fields, form_route
from trueup.web.pages.frame.layout import PageError, page_router
from trueup.web.pages.frame.page_request import PageRequest, Typed, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_PAGE = 100


@router.get("/tags")
def tags(visit: Visitor) -> Response:
    store = visit.project.store
    gaps = reports.last_gaps(store)
    return visit.page(
        "tags.html",
        check=reports.last_check(store),
        gaps=gaps,
        has_failed=any(gap.status is CoverageStatus.FAILED for gap in gaps),
        holds=reports.quarantine(store),
        elsewhere=visit.project.config.tags.table,
        most=_PAGE,
    )


@router.get("/tags/resources")
def resources(
    visit: Visitor, key: Typed = "", owner: Typed = "", account: Typed = "", page: PageNumber = 1
) -> Response:
    found = [
        fault
        for fault in reports.last_faults(visit.project.store)
        if (not key or key in fault.reasons or fault.unread)
        and owner in ("", fault.resource.owner or NO_OWNER)
        and account in ("", fault.resource.account)
    ]
    return visit.page(
        "tag_resources.html",
        faults=found[(page - 1) * _PAGE : page * _PAGE],
        total=len(found),
        query={"key": key, "owner": owner, "account": account},
        page=page,
        more=len(found) > page * _PAGE,
    )


@form_route(router, "/tags")
def release(visit: PageRequest, fields: Fields) -> Answer:
    visit.person.require(UserAction.RELEASE_QUARANTINE)
    arn = checked_name(fields.get("arn", ""), "the ARN")
    ledger = open_ledger(visit.project.config, visit.project.store)
    if not release_quarantine(ledger, visit.person, arn, fields.get("reason", "")):
        raise PageError(404, "That resource is not in quarantine.")
    return Answer("/tags", f"Released {arn}.", "good")
