"""Workspaces and accounts."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Query, Response

from trueup.model.drift.scan import ManagedShare
from trueup.model.estate.target import Target
from trueup.store.drift import tallies
from trueup.store.drift.tallies import Topic
from trueup.store.estate import shares
from trueup.web.pages.estate.coverage import ShareManaged, TargetStatus, target_statuses
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()
_WORKSPACES = 100
_ACCOUNTS = 10
PageNumber = Annotated[int, Query(ge=1, le=100_000)]


@dataclass(slots=True)
class Account:
    targets: list[TargetStatus] = field(default_factory=list)
    shares: list[ManagedShare] = field(default_factory=list)

    @property
    def share(self) -> ShareManaged:
        return ShareManaged.of(self.shares)


@router.get("/workspaces")
def workspaces(visit: Visitor, q: Typed = "", page: PageNumber = 1) -> Response:
    with visit.project.store.read() as connection:
        every = [
            s for s in target_statuses(connection) if not Target.parse(s.name).is_about_an_account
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
        statuses = target_statuses(connection)
        for status in statuses:
            target = Target.parse(status.name)
            if target.is_about_an_account:
                every[target.account].targets.append(status)
        for share in shares.latest(connection):
            every[share.account].shares.append(share)
        in_account = tallies.drift_in(connection, Topic.IN_ACCOUNT)
        found = [(name, every[name]) for name in {**every, **in_account} if q in name]
        shown = found[(page - 1) * _ACCOUNTS : page * _ACCOUNTS]
        names = [status.name for _, account in shown for status in account.targets]
        drift = tallies.drift_in(connection, Topic.IN_TARGET, names)
    return visit.page(
        "accounts.html",
        accounts=shown,
        in_account=in_account,
        drift=drift,
        # A workspace that was not read may have drift in any account.
        is_all_checked=all(status.is_checked for status in statuses),
        total=len(found),
        q=q,
        page=page,
        more=len(found) > page * _ACCOUNTS,
    )
