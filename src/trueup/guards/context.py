"""Guards on the moment of a write: locks, decisions and recent writes.

Call `held` and `against_revert` for the preview, and again just before the write.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from trueup.config.schema import Config
from trueup.model.clock import format_duration, now, timestamp
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import Action, Verb, Write, WriteState, changes_of, value_hash
from trueup.model.drift.finding import ActorKind, Change, Finding, Kind, RemedyMode, Status
from trueup.model.paths import split_path
from trueup.model.remedies.refusal import Guard, Objection, Stop
from trueup.model.text import counted, join_truncated
from trueup.store.database import Connection, Store
from trueup.store.tags import writes as tag_writes
from trueup.store.triage import decisions, locks, suppressions
from trueup.triage.suppressions import status_rules
from trueup.triage.suppressions.exception_states import expiry

_CAP_WINDOW = timedelta(hours=1)
_REPEAT_WINDOW = timedelta(days=7)
_TRAIL_DELAY = timedelta(minutes=15)


def forbidden(finding: Finding, unattended: bool) -> list[Objection]:
    if finding.status is Status.EXPECTED and finding.remedy is RemedyMode.NEVER:
        return [Objection(Stop.POLICY, f"it is expected, and never reverted ({finding.rule})")]
    if finding.remedy is RemedyMode.NEVER:
        return [Objection(Stop.POLICY, f"its remedy is `never` ({finding.rule})")]
    if unattended and finding.remedy is RemedyMode.MANUAL:
        return [Objection(Stop.POLICY, "its remedy is `manual`: a person must run it")]
    return []


def held(store: Store, finding: Finding) -> list[Objection]:
    names = (finding.address, finding.resource_id, finding.arn)
    return [
        Objection(Guard.PAUSE if lock.scope is locks.Scope.EVERYTHING else Guard.LOCK, str(lock))
        for lock in locks.blocking(store, finding.workspace, finding.account, names)
    ]


def against_revert(
    connection: Connection,
    config: Config,
    finding: Finding,
    changes: Sequence[Change],
    unattended: bool,
) -> list[Objection]:
    earlier = decisions.writes_of(connection, finding.id)
    return [
        *_excepted(connection, finding, changes),
        *(_baselined(finding, changes) if unattended else ()),
        *(_being_adopted(finding, changes) if unattended else ()),
        *_untagging(connection, finding, changes),
        *_break_glass(connection, config, finding, unattended),
        *_capped(connection, config, finding),
        *_flapping(config, finding, earlier, unattended),
        *_interrupted(finding, earlier),
    ]


def _excepted(
    connection: Connection, finding: Finding, changes: Sequence[Change]
) -> Iterator[Objection]:
    for exception in suppressions.live_exceptions(connection, now()):
        if exception.is_on(finding) and any(
            status_rules.names(exception, change) for change in changes
        ):
            message = (
                f"{exception.who} excepted {exception.attribute or 'this'} until "
                f"{expiry(exception)} (exception {exception.id}): {exception.reason}"
            )
            yield Objection(Guard.EXCEPTION, message)


def _baselined(finding: Finding, changes: Sequence[Change]) -> Iterator[Objection]:
    accepted = {r.value_hash for r in records_of(finding) if r.status is Status.BASELINED}
    if paths := [change.path for change in changes if value_hash(change) in accepted]:
        yield Objection(
            Guard.EXCEPTION, f"it would also revert {join_truncated(paths)}, which is baselined"
        )


def _being_adopted(finding: Finding, changes: Sequence[Change]) -> Iterator[Objection]:
    """Once merged, the edit would bring the value back, or fail to import what has gone."""
    adopted = {record.value_hash for record in records_of(finding) if record.is_being_adopted}
    if any(value_hash(change) in adopted for change in changes or changes_of(finding)):
        message = "an edit that keeps it awaits its merge; if that was dropped, revert it yourself"
        yield Objection(Guard.EXCEPTION, message)


def _untagging(
    connection: Connection, finding: Finding, changes: Sequence[Change]
) -> Iterator[Objection]:
    """Object to removing a tag that trueup wrote, for which the code has no value to restore."""
    ours = {("tags", key) for key in tag_writes.written_on(connection, finding.arn)}
    for change in changes:
        if change.declared is None and split_path(change.path) in ours:
            message = f"it would remove {change.path}, a key that trueup's tag remediation wrote"
            yield Objection(Guard.SCOPE, message)


def _break_glass(
    connection: Connection, config: Config, finding: Finding, unattended: bool
) -> Iterator[Objection]:
    history = decisions.about(connection, [finding.id])[finding.id]
    actor, age = finding.actor, now() - (finding.opened_at or now())
    if emergency := status_rules.latest_for_occurrence(finding, history, Verb.BREAK_GLASS):
        yield Objection(Guard.BREAK_GLASS, f"it was {emergency.reason}, and awaits a code change")
    elif actor and actor.kind is ActorKind.BREAK_GLASS:
        yield Objection(Guard.BREAK_GLASS, f"it was changed by the break-glass {actor.name}")
    elif unattended and not actor and config.attribution.break_glass and age < _TRAIL_DELAY:
        message = (
            f"CloudTrail has yet to say whether this was the break-glass role: the finding is "
            f"{format_duration(age)} old, and automatic reverts wait "
            f"{format_duration(_TRAIL_DELAY)}"
        )
        yield Objection(Guard.BREAK_GLASS, message)
    if not unattended:
        return
    for entry in suppressions.in_open_incidents(connection):
        if entry.concerns(finding):
            message = f"it is logged against incident {entry.incident}, which is still open"
            yield Objection(Guard.BREAK_GLASS, message)


def _capped(connection: Connection, config: Config, finding: Finding) -> Iterator[Objection]:
    recent = decisions.reverts_since(connection, finding.account, now() - _CAP_WINDOW)
    if len(recent) >= (limit := config.remedies.max_per_account):
        message = (
            f"account {finding.account or 'unknown'} has had {counted(len(recent), 'revert')} in "
            f"the last hour, and the limit is {limit} (`remedies.max_per_account`)"
        )
        yield Objection(Guard.CAP, message)


def _flapping(
    config: Config, finding: Finding, earlier: Sequence[Write], unattended: bool
) -> Iterator[Objection]:
    recent = [write for write in earlier if write.started_at > now() - _REPEAT_WINDOW]
    # A person may try again after failures; automation may not go on for ever.
    reverts = [
        write
        for write in recent
        if write.action is Action.REVERT and (unattended or write.state is WriteState.DONE)
    ]
    if len(reverts) >= (limit := config.remedies.max_repeats):
        rival = f" ({finding.actor.name})" if finding.actor else ""
        message = (
            f"it is back after {counted(len(reverts), 'revert')} in 7 days, and the limit is "
            f"{limit} (`remedies.max_repeats`); stop what changes it{rival}, or adopt or exempt it"
        )
        yield Objection(Guard.FLAPPING, message)
    elif unattended and earlier and earlier[-1].action is Action.UNDO:
        yield Objection(Guard.FLAPPING, f"{earlier[-1].who} undid the last revert")


def _interrupted(finding: Finding, earlier: Sequence[Write]) -> Iterator[Objection]:
    """Object to repeating a create that was cut short: it may have left a duplicate."""
    if finding.kind is Kind.DELETED and earlier and earlier[-1].state is WriteState.INTERRUPTED:
        message = (
            f"the revert begun at {timestamp(earlier[-1].started_at)} was cut short, and may have "
            "created the resource without recording it; look for it, and import it if it is there"
        )
        yield Objection(Guard.INTERRUPTED, message)
