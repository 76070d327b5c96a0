"""Workspaces and accounts. `target_statuses` says where each target stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from fastapi import Query, Response

from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.drift.finding import CodeVersion, Tool
from trueup.model.drift.scan import CoverageStatus, ManagedShare
from trueup.model.estate.target import Target
from trueup.store.database import Connection
from trueup.store.drift import history, tallies
from trueup.store.drift.tallies import Topic
from trueup.store.estate import shares, targets
from trueup.store.service import health
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()
_WORKSPACES = 100
_ACCOUNTS = 10
PageNumber = Annotated[int, Query(ge=1, le=100_000)]
_WORST_FIRST = ("failed", "stale", "not scanned", "partial", "skipped", "checked")


@dataclass(frozen=True, slots=True)
class TargetStatus:
    name: str
    status: str  # a coverage status, `stale` or `not scanned`
    reason: str | None = None
    tool: Tool | None = None
    scanned_at: datetime | None = None
    complete_at: datetime | None = None
    warnings: int = 0
    code: CodeVersion | None = None
    may_use_accounts: bool = True  # not so for examples and other code that is rightly skipped

    @property
    def is_checked(self) -> bool:
        return self.status == CoverageStatus.CHECKED

    @property
    def without_drift(self) -> str:
        """What can be said where it has no finding."""
        if self.is_checked:
            return "none"
        return "none in what was checked" if self.status == CoverageStatus.PARTIAL else "not known"


@dataclass(frozen=True, slots=True)
class ShareManaged:
    """With any `withheld`, `managed` is a lower bound."""

    managed: int
    withheld: int
    listed: int

    @staticmethod
    def of(shares: Sequence[ManagedShare]) -> "ShareManaged":
        managed = sum(share.managed for share in shares)
        withheld = sum(share.withheld for share in shares)
        unmanaged = sum(share.unmanaged for share in shares)
        return ShareManaged(managed, withheld, managed + withheld + unmanaged)


@dataclass(slots=True)
class Account:
    targets: list[TargetStatus] = field(default_factory=list)
    shares: list[ManagedShare] = field(default_factory=list)
    unchecked_code: list[TargetStatus] = field(default_factory=list)  # which may use the account

    @property
    def is_checked(self) -> bool:
        return not self.unchecked_code and all(target.is_checked for target in self.targets)

    @property
    def share(self) -> ShareManaged:
        return ShareManaged.of(self.shares)


@router.get("/workspaces")
def workspaces(visit: Visitor, q: Typed = "", page: PageNumber = 1) -> Response:
    with visit.project.store.read() as connection:
        every = [
            s
            for s in target_statuses(connection, visit.project.config)
            if not Target.parse(s.name).is_about_an_account
        ]
        found = [status for status in every if q.casefold() in status.name.casefold()]
        shown = found[(page - 1) * _WORKSPACES : page * _WORKSPACES]
        drift = tallies.drift_in(connection, Topic.IN_TARGET, [status.name for status in shown])
    return visit.page(
        "workspaces.html",
        targets=shown,
        drift=drift,
        total=len(found),
        q=q,
        page=page,
        more=len(found) > page * _WORKSPACES,
        recovery=visit.project.config.recovery,
    )


@router.get("/accounts")
def accounts(visit: Visitor, q: Typed = "", page: PageNumber = 1) -> Response:
    every: dict[str, Account] = defaultdict(Account)
    with visit.project.store.read() as connection:
        statuses = target_statuses(connection, visit.project.config)
        for status in statuses:
            target = Target.parse(status.name)
            if target.is_about_an_account:
                every[target.account].targets.append(status)
        for share in shares.latest(connection):
            every[share.account].shares.append(share)
        in_account = tallies.drift_in(connection, Topic.IN_ACCOUNT)
        found = [(name, every[name]) for name in {**every, **in_account} if q in name]
        shown = found[(page - 1) * _ACCOUNTS : page * _ACCOUNTS]
        _add_unchecked_code(connection, statuses, dict(shown))
        names = [status.name for _, account in shown for status in account.targets]
        drift = tallies.drift_in(connection, Topic.IN_TARGET, names)
    return visit.page(
        "accounts.html",
        accounts=shown,
        in_account=in_account,
        drift=drift,
        total=len(found),
        q=q,
        page=page,
        more=len(found) > page * _ACCOUNTS,
    )


def _add_unchecked_code(
    connection: Connection, statuses: list[TargetStatus], accounts: dict[str, Account]
) -> None:
    unchecked = [
        status
        for status in statuses
        if status.may_use_accounts
        and not status.is_checked
        and not Target.parse(status.name).is_about_an_account
    ]
    used = history.places(connection, [status.name for status in unchecked])
    for status in unchecked:
        known = {account for account, _ in used.get(status.name, ())}
        own = Target.parse(status.name).account
        # One that was never read may use any account.
        for name in (known or ({own} if own else accounts.keys())) & accounts.keys():
            accounts[name].unchecked_code.append(status)


def target_statuses(connection: Connection, config: Config) -> list[TargetStatus]:
    """The status of each target that is scanned or watched, the worst first."""
    known, at = targets.known(connection), now()
    limits = {w.target: w.stale_seconds for w in health.watched.where(connection)}
    found = [TargetStatus(name, "not scanned", "Its first scan is waiting.") for name in limits]
    found += [
        TargetStatus(name, CoverageStatus.SKIPPED, reason, may_use_accounts=is_a_gap)
        for name, reason, is_a_gap in health.skipped_code(connection)
    ]
    found = [target for target in found if target.name not in known]
    for name, target in known.items():
        status, reason = str(target.coverage.status), target.coverage.reason
        if target.is_up_to_date(target.scanned_at, config.full_scan_after):
            status = CoverageStatus.CHECKED  # by quick scans, perhaps, as its reason then says
        late = name in limits and (at - target.scanned_at).total_seconds() > limits[name]
        if late and status == CoverageStatus.CHECKED:
            status, reason = "stale", "Its last scan is older than its schedule allows."
        times = (target.scanned_at, target.complete_at)
        more = (len(target.warnings), target.coverage.code)
        found.append(TargetStatus(name, status, reason, target.tool, *times, *more))
    return sorted(found, key=lambda target: (_WORST_FIRST.index(target.status), target.name))
