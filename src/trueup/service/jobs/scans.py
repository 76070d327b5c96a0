"""Scan one watched target, with the same code as `trueup scan`."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta

from trueup.aws.client import AwsError
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.target import Target, TargetKind, kind_of
from trueup.model.estate.workspace import Discovery
from trueup.ownership.unread import UnreadOwner
from trueup.scan.record import record
from trueup.scan.run import ScanContext, scan
from trueup.service.context import DiscoveredCode, WorkerContext
from trueup.service.engine_credentials import stated_account
from trueup.service.events.listener import WRITTEN, with_actors
from trueup.service.jobs import scheduler
from trueup.service.jobs.enqueue import scan_job
from trueup.service.jobs.remedies import RetryLaterError
from trueup.sources.observation import Observation
from trueup.sources.options import ScanOptions
from trueup.sources.state_files.observe import list_state_files
from trueup.sources.workspaces.quick import change_detector
from trueup.sources.workspaces.reach import unread_workspace
from trueup.sources.workspaces.source import vanished
from trueup.store.database import Connection
from trueup.store.estate import ownership, targets
from trueup.store.service import jobs, watchlist
from trueup.store.service.health import bookmark, watched
from trueup.store.service.jobs import AFTER_THE_REST, Job, Lane, Task

_UNTRIED = "code that awaits its first scan"
_AFTER_AN_APPLY = timedelta(minutes=2)
_log = logging.getLogger(__name__)


def scan_target(context: WorkerContext, job: Job) -> None:
    began = now()
    target = job.subject
    kind = kind_of(target)
    code = context.code(target if kind is TargetKind.WORKSPACE else None)
    if kind is TargetKind.ACCOUNT and _watch_new_workspaces(context, code):
        raise RetryLaterError
    if kind is TargetKind.ACCOUNT:
        coverage = _scan_account(context, code, job)
    elif kind is not TargetKind.WORKSPACE:
        more = _state_files(context, code) if target == scheduler.STATE_FILES else ()
        coverage = _scan(context, code, job, {target, *more})
    elif target in code.workspaces:
        coverage = _scan(context, code, job, {target}, _never_read(context, code, target))
    else:
        coverage = _record_absence(context, code, job)
    own = next((entry for entry in coverage if entry.target == target), None)
    with context.store.write() as connection:
        _note_progress(connection, context, target, own, coverage)
        if own and _UNTRIED in own.unread_owners:
            again = jobs.job(Task.SCAN, target, Lane.ROUTINE, AFTER_THE_REST)
            jobs.ask(connection, [again])
        elif any(entry.is_waiting for entry in coverage):
            later = scan_job(target, Lane.ROUTINE, AFTER_THE_REST, now() + _AFTER_AN_APPLY)
            jobs.ask(connection, [later])
    facts = {"target": target, "trigger": job.trigger, "seconds": (now() - began).total_seconds()}
    said = {"status": own.status, "reason": own.reason} if own else {}
    _log.info("scanned", extra={"facts": facts | said})


def _watch_new_workspaces(context: WorkerContext, code: DiscoveredCode) -> bool:
    """An account is judged last, so workspaces that are not yet watched get their turn first."""
    with context.store.write() as connection:
        new = code.workspaces.keys() - set(watchlist.names(connection))
        accounts = {name: stated_account(code.workspaces[name]) for name in new}
        scheduler.watch(connection, context.config, accounts)
    return bool(new)


def _scan(
    context: WorkerContext,
    code: DiscoveredCode,
    job: Job,
    only: Collection[str],
    unread: Sequence[UnreadOwner] = (),
) -> Sequence[Coverage]:
    found = Discovery([code.workspaces[name] for name in only if name in code.workspaces])
    written = frozenset(name for name, value in job.details.items() if value == WRITTEN)
    options = ScanOptions(
        only=frozenset(only), quick=not job.full, trigger=job.trigger, written=written
    )
    scan_context = ScanContext(
        discovery=found,
        cloud=code.cloud,
        unread=unread,
        workspaces=code.workspaces.values(),
        attribute=lambda seen: with_actors(context, seen),
        stop=context.stop,
        kept=code.kept,
    )
    return scan(context.reading, options, scan_context).coverage


def _untried(connection: Connection) -> list[UnreadOwner]:
    """Targets whose first scan is yet to say what they declare."""
    accounts = watchlist.untried_accounts(connection)
    if not accounts:
        return []
    # One whose account is not known may own something in any.
    known = frozenset(filter(None, accounts)) if all(accounts) else frozenset()
    return [UnreadOwner(_UNTRIED, known, is_mendable=False)]


def _never_read(context: WorkerContext, code: DiscoveredCode, but: str) -> list[UnreadOwner]:
    """Those that are untried or have always failed. For other failed ones, last claims serve."""
    with context.store.read() as connection:
        untried = _untried(connection)
        failed = [name for name in ownership.failed_without_claims(connection) if name != but]
    for name in (failed & code.workspaces.keys()) - code.unread.keys():
        code.unread[name] = unread_workspace(context.reading, code.workspaces[name])
    return untried + [code.unread[name] for name in failed if name in code.unread]


def _scan_account(context: WorkerContext, code: DiscoveredCode, job: Job) -> Sequence[Coverage]:
    """Scan an account's inventories and stacks, in the regions that config names or owners use."""
    account = Target.parse(job.subject).account
    with context.store.read() as connection:
        named = (bookmark(connection, scheduler.REGIONS) or {}).get(account)
        regions = {
            *ownership.regions_in_use(connection, account),
            *(named or context.config.regions),
        }
    try:
        usual = code.cloud.verify(account)
    except AwsError as error:
        status = CoverageStatus.SKIPPED if named is None else CoverageStatus.FAILED
        reason = f"its inventory and stacks were not read: {error}"
        return _record(context, job, Tool.INVENTORY, Coverage(job.subject, status, reason))
    regions = regions or set(filter(None, [usual]))
    only = {Target.stack_list(account, region).name for region in regions}
    if context.config.inventory.enabled:
        lists = {Target.inventory(account, r).name for r in (*regions, None)}
        _record_new_inventories(context, lists)
        only |= lists
    coverage = _scan(context, code, job, only)
    own = Coverage(job.subject, CoverageStatus.CHECKED)
    if not regions:
        reason = "only its global resources were listed; give it `regions`"
        own = Coverage(job.subject, CoverageStatus.PARTIAL, reason)
    return [*coverage, *_record(context, job, Tool.INVENTORY, own)]


def _record_new_inventories(context: WorkerContext, inventories: set[str]) -> None:
    """Record new inventories: a scan of named targets trusts only those that it knows."""
    with context.store.write() as connection:
        for name in inventories - targets.known(connection, inventories).keys():
            awaited = Coverage(name, CoverageStatus.SKIPPED, "its first listing has not ended")
            target = targets.TargetRecord(
                awaited, Tool.INVENTORY, context.reading.root, now(), None
            )
            targets.save(connection, target)


def _state_files(context: WorkerContext, code: DiscoveredCode) -> list[str]:
    return list(list_state_files(context.reading, code.cloud, context.config.states).states)


def _record_absence(context: WorkerContext, code: DiscoveredCode, job: Job) -> Sequence[Coverage]:
    target = job.subject
    above = (
        e for name, e in code.failed.items() if f"{target}/".startswith((f"{name}/", f"{name}:"))
    )
    cause = next(above, vanished(target))
    with context.store.read() as connection:
        known = targets.known(connection, [target]).get(target)
    if known is None and cause.status is CoverageStatus.SKIPPED:
        return []  # it has been forgotten
    return _record(context, job, known.tool if known else Tool.TOFU, replace(cause, target=target))


def _record(context: WorkerContext, job: Job, tool: Tool, entry: Coverage) -> Sequence[Coverage]:
    return record(context.reading, [Observation(entry, tool)], [], (), now(), job.trigger).coverage


def _note_progress(
    connection: Connection,
    context: WorkerContext,
    target: str,
    own: Coverage | None,
    coverage: Sequence[Coverage],
) -> None:
    status = own.status if own else None
    accounts = []
    if kind_of(target) is not TargetKind.WORKSPACE:
        failed = any(entry.status is CoverageStatus.FAILED for entry in coverage)
        complete = not failed and status is not CoverageStatus.SKIPPED
    else:
        # A quick scan remembers a workspace only while its last complete plan still stands.
        carried = status is CoverageStatus.PARTIAL and targets.load_scan_state(
            connection, target, change_detector.TOPIC
        )
        complete = status is CoverageStatus.CHECKED or bool(carried)
        accounts = ownership.accounts_by_share(connection, target)
    learnt = {"account": accounts[0]} if accounts else {}
    done = {"complete_at": now()} if complete else {}
    watched.set(connection, target, tried=True, **learnt, **done)
    scheduler.watch(connection, context.config, {Target.of_account(a).name: a for a in accounts})
