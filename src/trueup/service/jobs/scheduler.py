"""`refresh` keeps the list of watched targets, and `enqueue_due_scans` queues their scans."""

from collections.abc import Mapping
from datetime import datetime

from trueup.config.base import next_time
from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.model.estate.target import EVERY_STACK, Target, TargetKind
from trueup.scan.coverage import without_accepted_gaps
from trueup.service.context import WorkerContext
from trueup.service.engine_credentials import stated_account
from trueup.service.jobs import schedules
from trueup.service.jobs.enqueue import scan_job
from trueup.sources.accounts import configured_accounts
from trueup.sources.pulumi.observe import find_projects
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import ownership, targets
from trueup.store.service import jobs, watchlist
from trueup.store.service.health import (
    WatchedTarget,
    bookmark,
    note_skipped_code,
    set_bookmark,
    watched,
)
from trueup.store.service.jobs import SCHEDULED, Lane

STATE_FILES = Target.state_file("*").name
REGIONS = "regions"  # a bookmark: those that config names, for each account that it names


def refresh(context: WorkerContext) -> None:
    """Update the watched targets. One that vanished stays, going stale, until `trueup forget`."""
    code = context.code()
    config = context.config
    named = configured_accounts(config, code.cloud)
    with context.store.read() as connection:
        before = set(watchlist.names(connection))
        used = ownership.accounts_in_use(connection)
    present: dict[str, str | None] = {
        name: None if name in before else stated_account(workspace)
        for name, workspace in code.workspaces.items()
    }
    present |= dict.fromkeys(code.failed)
    present |= dict.fromkeys(
        Target.pulumi(f, EVERY_STACK).name for f in find_projects(context.reading)
    )
    if config.states:
        present[STATE_FILES] = None
    present |= {Target.of_account(account).name: account for account in used | named.regions.keys()}
    with context.store.write() as connection:
        if not named.failures or bookmark(connection, REGIONS) is None:
            set_bookmark(connection, REGIONS, named.regions)
        note_skipped_code(connection, (without_accepted_gaps(e, config) for e in code.skipped))
        missing = before - present.keys()
        # A repository that could not be fetched was a target only for as long as that lasted.
        for name in missing.intersection(ownership.failed_without_claims(connection)):
            if not findings.unresolved_ids(connection, [name]):
                targets.forget(connection, name)
        never_scanned = missing - targets.known(connection, missing).keys()
        watchlist.remove(connection, never_scanned)
        jobs.drop_scans(connection, never_scanned)
        watch(connection, config, present)
    if named.failures:
        raise TrueupError("; ".join(f"{name}: {why}" for name, why in named.failures.items()))
    if not present:
        raise TrueupError(
            f"there is nothing to watch in {context.reading.root}; "
            "name the folder that holds your code"
        )


def watch(connection: Connection, config: Config, accounts: Mapping[str, str | None]) -> None:
    """Watch those of these targets that are new, and ask for their first scan."""
    already = watchlist.accounts(connection, accounts)
    new = {name: account for name, account in accounts.items() if name not in already}
    if not new:
        return
    every = schedules.schedules(config)
    coverage_target = {name: _coverage_target(name) for name in new}
    known = targets.known(connection, coverage_target.values())
    rows = [
        WatchedTarget(
            name,
            account
            or min(targets.accounts_of(connection, name) if name in known else (), default=None),
            now(),
            schedules.stale_after(config, schedules.schedule_for(every, name)).total_seconds(),
            tried=coverage_target[name] in known,
        )
        for name, account in new.items()
    ]
    watchlist.add(connection, rows)
    jobs.ask(connection, [scan_job(name, Lane.ROUTINE, "first") for name in new])


def apply_schedules(context: WorkerContext) -> None:
    """At each start: apply the schedules as they now are, and scan whatever may be scanned."""
    every = schedules.schedules(context.config)
    at = now()
    with context.store.write() as connection:
        jobs.drop_scheduled(connection)
        asked = []
        for row in watched.where(connection):
            schedule = schedules.schedule_for(every, row.target)
            seconds = schedules.stale_after(context.config, schedule).total_seconds()
            if seconds != row.stale_seconds:
                watched.set(connection, row.target, stale_seconds=seconds)
            is_open = schedules.is_open(schedule, at)
            start = at if is_open else schedules.start_time(schedule, row.target, at)
            asked.append(scan_job(row.target, Lane.ROUTINE, SCHEDULED, start))
        jobs.ask(connection, asked)


def enqueue_due_scans(context: WorkerContext, at: datetime | None = None) -> None:
    """Ask for a scan of each target whose cron time has come."""
    every = schedules.schedules(context.config)
    at = at or now()
    with context.store.write() as connection:
        crons = {(schedule.cron, schedule.timezone) for schedule in every}
        fired = {cron for cron in crons if has_fired(connection, "scan", *cron, at)}
        if not fired:
            return
        asked = []
        for name in watchlist.names(connection):
            schedule = schedules.schedule_for(every, name)
            if (schedule.cron, schedule.timezone) in fired:
                start = schedules.start_time(schedule, name, at)
                asked.append(scan_job(name, Lane.ROUTINE, SCHEDULED, start))
        jobs.ask(connection, asked)


def has_fired(connection: Connection, what: str, cron: str, zone: str | None, at: datetime) -> bool:
    """True once for each cron time. Those that were missed count as one."""
    name = f"next {what} {cron} {zone}"
    expected = bookmark(connection, name)
    fired = expected is not None and datetime.fromisoformat(expected) <= at
    if fired or expected is None:
        set_bookmark(connection, name, next_time(cron, zone, at).isoformat())
    return fired


def _coverage_target(name: str) -> str:
    """The coverage target that shows whether a scan from before the service has read it."""
    target = Target.parse(name)
    if target.kind is TargetKind.ACCOUNT:
        return Target.inventory(target.account, None).name
    return name
