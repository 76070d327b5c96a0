"""What was changed outside the code, in which account, and by whom."""

from collections import defaultdict

from fastapi import Response

from trueup.store.drift import activity, findings
from trueup.store.drift.activity import ActivityFilter
from trueup.triage.inputs import parse_since
from trueup.web.pages.estate.targets import PageNumber
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()

_PAGE = 50
_USUAL_PERIOD = "7d"


@router.get("/activity")
def list_activity(
    visit: Visitor,
    since: Typed = "",
    actor: Typed = "",
    account: Typed = "",
    page: PageNumber = 1,
) -> Response:
    since = since or _USUAL_PERIOD
    wanted = ActivityFilter(parse_since(since), actor or None, account or None)
    with visit.project.store.read() as connection:
        totals = activity.totals(connection, wanted)
        changes = activity.newest(connection, wanted, _PAGE, (page - 1) * _PAGE)
        about = findings.by_ids(connection, {change.finding_id for change in changes})
    by_account = defaultdict(list)
    for total in totals:
        by_account[total.account].append(total)
    number = sum(total.changes for total in totals)
    return visit.page(
        "activity.html",
        query={"since": since, "actor": actor, "account": account},
        start=wanted.since,
        by_account=by_account,
        people=sorted({total.who for total in totals}),
        changes=changes,
        about=about,
        total=number,
        page=page,
        more=number > page * _PAGE,
    )
