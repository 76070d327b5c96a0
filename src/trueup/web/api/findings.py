"""What the service has found, what it has covered, and how it is."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from trueup.model.drift.finding import Category, Kind, Severity, Status
from trueup.model.drift.scan import CoverageStatus
from trueup.report.json_report import finding_json
from trueup.store.drift import listings, statistics
from trueup.store.drift.finding_filter import UNRESOLVED, FindingFilter
from trueup.store.estate import targets
from trueup.store.service import notices
from trueup.store.service.health import (
    Alarm,
    CanaryRun,
    Worker,
    latest_canaries,
    workers,
)
from trueup.triage.inputs import parse_since
from trueup.web.api.schemas import Name, Page, Paging, finding_or_404
from trueup.web.auth import Here

router = APIRouter(tags=["findings"])
_MOST_ALARMS = 1000


class Covered(BaseModel):
    target: str
    status: CoverageStatus
    reason: str | None
    scanned_at: datetime | None = None
    complete_at: datetime | None = None


class Health(BaseModel):
    alarms: list[Alarm]
    workers: list[Worker]
    undelivered: dict[str, int]
    canary: CanaryRun | None


@router.get("/findings")
def list_findings(
    project: Here,
    paging: Paging,
    status: Annotated[
        Status | None,
        Query(description="By default, all but resolved. With `since` or `actor`, all."),
    ] = None,
    severity: Annotated[Severity, Query(description="The lowest to list.")] = Severity.LOW,
    kind: Kind | None = None,
    category: Category | None = None,
    workspace: str | None = None,
    account: str | None = None,
    owner: str | None = None,
    type: Annotated[str | None, Query(description="A resource type. `*` is a wildcard.")] = None,
    search: Annotated[str, Query(description="An address, id, file or other words.")] = "",
    since: Annotated[
        Name | None, Query(description="Changed since a time, or a duration back such as `7d`.")
    ] = None,
    actor: Annotated[
        Name | None, Query(description="Changed by this role, user or session.")
    ] = None,
) -> Page[dict[str, Any]]:
    """In order of id, each as `trueup scan --format json` gives it."""
    usual = () if since or actor else UNRESOLVED
    wanted = FindingFilter(
        statuses=(status,) if status else usual,
        kinds=(kind,) if kind else (),
        lowest_severity=severity,
        category=category,
        workspace=workspace or None,
        account=account or None,
        owner=owner or None,
        types=(type,) if type else (),
        text=search,
        since=parse_since(since) if since else None,
        actor=actor,
    )
    with project.store.read() as connection:
        found = listings.findings(connection, wanted, paging.after_key(), paging.rows_to_read)
    return paging.page(map(finding_json, found), lambda item: item["id"])


@router.get("/findings/{finding_id}")
def get_finding(project: Here, finding_id: str) -> dict[str, Any]:
    with project.store.read() as connection:
        return finding_json(finding_or_404(connection, finding_id))


@router.get("/coverage")
def list_coverage(project: Here, paging: Paging) -> Page[Covered]:
    """Each target's last scan. One that has had none is `skipped`."""
    with project.store.read() as connection:
        names = listings.target_names(connection, paging.after_key(), paging.rows_to_read)
        known = targets.known(connection, names)
    return paging.page((_covered(n, known.get(n)) for n in names), lambda item: item.target)


@router.get("/health")
def get_health(project: Here) -> Health:
    """Whether an empty list of findings can be believed."""
    with project.store.read() as connection:
        return Health(
            alarms=statistics.oldest_alarms(connection, _MOST_ALARMS),
            workers=workers.where(connection),
            undelivered=notices.backlog(connection),
            canary=next(iter(latest_canaries(connection, 1)), None),
        )


def _covered(name: str, known: targets.TargetRecord | None) -> Covered:
    if known is None:
        return Covered(target=name, status=CoverageStatus.SKIPPED, reason="not yet scanned")
    return Covered(
        target=name,
        status=known.coverage.status,
        reason=known.coverage.reason,
        scanned_at=known.scanned_at,
        complete_at=known.complete_at,
    )
