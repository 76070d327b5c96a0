"""Turn events from a queue (`Listener`) or CloudTrail (`poll`) into scans of their owners."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from trueup.aws.client import AwsError
from trueup.aws.cloudtrail.attribution import EventIndex, with_actor
from trueup.aws.cloudtrail.history import write_events
from trueup.aws.sqs_queue import Queue, open_queue
from trueup.model.clock import now
from trueup.model.drift.finding import Finding, Kind
from trueup.model.estate.partitions import partition_among
from trueup.model.estate.target import TargetKind, kind_of
from trueup.service.context import WorkerContext
from trueup.service.events.owners import owners_of, watched_as
from trueup.service.events.parse import CloudEvent, from_record, read_event
from trueup.service.jobs.enqueue import scan_job
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import ownership, targets
from trueup.store.service import jobs, sightings
from trueup.store.service.health import bookmark, set_bookmark
from trueup.store.service.jobs import Job, Lane, Task

WRITTEN = "written"  # in a scan's details, the value for each id that an event named
_TRAIL_DELAY = timedelta(minutes=15)  # CloudTrail delivers in about five, and not in order
_LONGEST_CATCH_UP = timedelta(days=1)
_WAIT_SECONDS = 5
_HIDE_SECONDS = 60
_MOST_RECORDS = 500
_log = logging.getLogger(__name__)


class Listener:
    def __init__(self, context: WorkerContext, queue: str) -> None:
        self._context = context
        self._named = queue
        self._queue: Queue | None = None

    def receive(self) -> None:
        """Handle one batch of messages. Each is deleted only once its scan is on record."""
        self._queue = self._queue or open_queue(self._named)
        messages = self._queue.receive(_WAIT_SECONDS, _HIDE_SECONDS)
        events = []
        for message in messages:
            try:
                events.append(read_event(message.body))
            except (ValueError, RecursionError) as error:
                facts = {"id": message.id, "error": str(error)[:200]}
                _log.warning("dropped a message that is no event", extra={"facts": facts})
        enqueue_scans_for(self._context, list(filter(None, events)))
        self._queue.delete(messages)


def enqueue_scans_for(context: WorkerContext, events: Sequence[CloudEvent]) -> set[str]:
    """Ask for a scan of each owner. An event that comes again is ignored."""
    with context.store.read() as connection:
        owned = {(owner, e.id): e for e in events for owner in owners_of(connection, e)}
    if not owned:
        return set()
    with context.store.write() as connection:
        owners = sightings.add_new(connection, {key: event.record for key, event in owned.items()})
        asked = []
        for target in owners:
            about = [event for (owner, _), event in owned.items() if owner == target]
            asked.append(_scan_for(context, connection, target, about))
        jobs.ask(connection, asked)
    return owners


def _scan_for(
    context: WorkerContext, connection: Connection, target: str, events: Sequence[CloudEvent]
) -> Job:
    """The first event's scan starts at once. Those that come during it wait, to go together."""
    earlier = jobs.find(connection, target, [Task.SCAN])
    is_busy = earlier is not None and earlier.lane is Lane.URGENT
    start = now() + context.config.events.debounce if is_busy else now()
    # As keys, so that those of merged jobs add up.
    names = {name: WRITTEN for event in events for name in _held_names(connection, event)}
    has_quick_scans = (TargetKind.WORKSPACE, TargetKind.STATE_FILE, TargetKind.STACK)
    is_full = not names or kind_of(target) not in has_quick_scans
    return scan_job(target, Lane.URGENT, "event", start, full=is_full, details=names)


def _held_names(connection: Connection, event: CloudEvent) -> set[str]:
    """Only what the store already holds, since an event's other names may be secret."""
    claims = ownership.claims_named(connection, event.names)
    parents = {child.parent for child in targets.children_of(connection, event.names)}
    return parents.union(filter(None, (claim.resource_id or claim.arn for claim in claims)))


def enqueue_polls(context: WorkerContext) -> None:
    with context.store.read() as connection:
        places = ownership.places_in_use(connection)
    wanted = {(account, region) for account, region in places if region}
    for account in {account for account, _ in places}:
        partition = partition_among(region for other, region in places if other == account)
        wanted |= {(account, region) for region in partition.global_regions}
    asked = [
        jobs.job(Task.POLL, f"{a}/{r}", Lane.MAINTENANCE, "poll", account=a) for a, r in wanted
    ]
    with context.store.write() as connection:
        jobs.ask(connection, asked)


def poll(context: WorkerContext, job: Job) -> None:
    account, _, region = job.subject.partition("/")
    with context.store.read() as connection:
        last = bookmark(connection, job.key)
    began = now()
    cloud = context.code().cloud
    since = max(datetime.fromisoformat(last) if last else began, began - _LONGEST_CATCH_UP)
    try:
        history = write_events(cloud, account, region, since - _TRAIL_DELAY)
    except AwsError as error:
        if error.unsupported:
            return
        raise
    events = []
    for record in history.records:
        with suppress(ValueError):
            events.append(from_record({"recipientAccountId": account} | record))
    enqueue_scans_for(context, list(filter(None, events)))
    with context.store.write() as connection:
        if not history.complete:
            _ask_all_in(connection, account)
        set_bookmark(connection, job.key, began.isoformat())


def with_actors(context: WorkerContext, seen: list[Finding]) -> list[Finding]:
    """Name who caused each finding from events, which come minutes before CloudTrail's history."""
    settings = context.config.attribution
    drifted = {finding.workspace for finding in seen if finding.kind is not Kind.UNAPPLIED}
    if not (drifted and settings.enabled):
        return seen
    with context.store.read() as connection:
        rows = sightings.newest(connection, drifted, _MOST_RECORDS)
        earlier = findings.by_ids(connection, [finding.id for finding in seen]) if rows else {}

    def attributed(finding: Finding) -> Finding:
        # Calls from before it was last resolved caused an earlier occurrence.
        since = earlier[finding.id].resolved_at if finding.id in earlier else None
        calls = EventIndex(
            row.record for row in rows if row.record and (not since or row.at > since)
        )
        return replace(finding, actor=with_actor(finding, calls, settings).actor)

    return [f if f.actor or f.kind is Kind.UNAPPLIED else attributed(f) for f in seen]


def _ask_all_in(connection: Connection, account: str) -> None:
    """Ask for scans of all the account's owners, since one poll could not read every write."""
    holders = ownership.targets_in(connection, account)
    owners = set(map(watched_as, holders))
    jobs.ask(connection, [scan_job(name, Lane.ROUTINE, "poll") for name in owners])
