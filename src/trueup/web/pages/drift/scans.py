"""Ask for a scan, follow it, and return to the page that asked when it has ended."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import AwareDatetime

from trueup.model.clock import now
from trueup.model.text import counted, join_truncated
from trueup.service import requests
from trueup.service.scan_progress import ScanProgress, scan_progress
from trueup.triage.inputs import checked_name
from trueup.web.pages.frame.forms import Fields, back_to, form_route
from trueup.web.pages.frame.layout import link, local_path, page_router, refreshing
from trueup.web.pages.frame.page_request import PageRequest, Typed, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()


@form_route(router, "/scans")
def scan_now(visit: PageRequest, fields: Fields) -> Answer:
    names = [checked_name(name, "the target") for name in fields.getlist("target")]
    since = now().isoformat()
    requests.enqueue_scan(visit.project, visit.person, names or None)
    return Answer(link("/scans", since=since, target=names, back=back_to(fields, "/workspaces")))


@router.get("/scans")
def follow(
    visit: Visitor,
    since: AwareDatetime,
    target: Annotated[list[Typed] | None, Query()] = None,
    back: str = "/",
) -> Response:
    with visit.project.store.read() as connection:
        progress = scan_progress(connection, since, target)
    if progress.ended == progress.total:
        return visit.send(_final_answer(progress, local_path(back)))
    return refreshing(visit.page("scan_progress.html", progress=progress, back=local_path(back)))


def _final_answer(progress: ScanProgress, back: str) -> Answer:
    ended = f"The scan of {counted(progress.total, 'target')} has ended"
    if progress.failed:
        return Answer(
            back, f"{ended}, and it failed for {join_truncated(progress.failed, 5)}.", "critical"
        )
    if progress.partial:
        return Answer(
            back, f"{ended}. Not checked in full: {join_truncated(progress.partial, 5)}.", "medium"
        )
    return Answer(back, f"{ended}, and these numbers are up to date.", "good")
