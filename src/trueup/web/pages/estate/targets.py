"""Workspaces and accounts."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Query, Response

from trueup.model.drift.scan import ManagedShare
from trueup.model.estate.target import Target
from trueup.store.database import Connection
from trueup.store.drift import history, tallies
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
        if not status.is_checked and not Target.parse(status.name).is_about_an_account
    ]
    used = history.places(connection, [status.name for status in unchecked])
    for status in unchecked:
        known = {account for account, _ in used.get(status.name, ())}
        own = Target.parse(status.name).account
        # One that was never read may use any account.
        for name in (known or ({own} if own else accounts.keys())) & accounts.keys():
            accounts[name].unchecked_code.append(status)
