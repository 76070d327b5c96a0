"""The audit trail, with the resource of each record."""

import json
from typing import Annotated

from fastapi import Query, Response

from trueup.store.triage import audit, audit_search
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()
_PAGE = 50


@router.get("/audit")
def trail(
    visit: Visitor, subject: Typed = "", before: Annotated[int | None, Query(ge=1, lt=2**31)] = None
) -> Response:
    with visit.project.store.read() as connection:
        named = audit_search.subjects_named(connection, subject) if subject else None
        records = audit.latest(connection, _PAGE + 1, before, named)
        total = audit.count(connection, named)
        about = audit_search.findings_of(connection, records)
    return visit.page(
        "audit.html",
        records=[
            (record, audit_search.reason_of(record), json.loads(record.detail))
            for record in records[:_PAGE]
        ],
        about=about,
        total=total,
        more=len(records) > _PAGE,
        subject=subject,
        before=before,
    )
