"""Add, declare, end and expire exceptions: one attribute, at one value, for a limited time."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from trueup.model.access import Principal, UserAction
from trueup.model.clock import format_duration, now, timestamp
from trueup.model.drift.change_records import all_records, covered_values
from trueup.model.drift.decision import (
    AUTOMATION,
    Verb,
    changes_by_key,
    changes_of,
    claim_of,
    is_access,
    resource_of,
    value_hash,
)
from trueup.model.drift.finding import ChangeRecord, Finding, Status
from trueup.model.drift.suppression import Suppression, SuppressionKind
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import mask_address
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import browse, findings
from trueup.store.drift.finding_filter import UNRESOLVED, FindingFilter
from trueup.store.estate import targets
from trueup.store.triage import suppressions
from trueup.triage.decide import Shown, as_shown, missing_sign_off, note, paths_of, refusal
from trueup.triage.inputs import (
    checked_name,
    checked_reason,
    chosen_records,
    parse_until,
    steps_of,
    target_name,
)
from trueup.triage.suppressions import declared_ahead
from trueup.triage.suppressions.apply_decisions import reapply_decisions
from trueup.triage.suppressions.exception_states import (
    ListedException,
    audit_exception,
    label_of,
    narrow_exception,
    with_states,
)


def add(
    project: Project,
    caller: Principal,
    finding_id: str,
    until: datetime,
    reason: str,
    attributes: Sequence[str] = (),
    shown: Shown = None,
) -> list[Suppression]:
    """Except a finding: one exception for each drifted attribute, or for each that is named."""
    caller.require(UserAction.ADD_EXCEPTION)
    who = caller.name
    _check_expiry(project, until)
    reason = checked_reason(reason)
    with project.store.write() as connection:
        finding = as_shown(connection, project, finding_id, shown)
        chosen = chosen_records(finding, attributes)
        if not (missing := missing_sign_off(connection, project, finding, who, chosen)):
            # Older exceptions give these values up, so that an exception can be shortened too.
            for older in suppressions.unended_exceptions_on(connection, finding):
                narrow_exception(connection, older, chosen)
            at = now()
            changes = changes_by_key(finding)
            made = [
                Suppression(
                    id=secrets.token_hex(4),
                    kind=SuppressionKind.EXCEPTION,
                    who=who,
                    reason=reason,
                    created_at=at,
                    until=until,
                    subject=resource_of(finding),
                    workspace=finding.workspace,
                    resources=(claim_of(finding),),
                    attribute=path,
                    covered=covered_values(records),
                    labels={r.value_hash: label_of(finding, changes[r.key]) for r in records},
                )
                for path, records in _by_path(chosen).items()
            ]
            suppressions.add(connection, *made)
            said = (Verb.EXCEPTED, who, reason, paths_of(chosen), until, chosen)
            note(connection, project, finding, *said)
            return made
    raise refusal(project, who, "exception", finding.id, missing)


def declare(
    project: Project,
    caller: Principal,
    workspace: str,
    address: str,
    attribute: str,
    until: datetime,
    reason: str,
    value: str | None = None,
) -> Suppression:
    """Except a change that is yet to be made."""
    caller.require(UserAction.ADD_EXCEPTION)
    who = caller.name
    _check_expiry(project, until)
    reason = checked_reason(reason)
    workspace = checked_name(workspace, "the workspace")
    address = mask_address(checked_name(address, "ADDRESS"))
    if not steps_of(checked_name(attribute, "the attribute")):
        raise TrueupError(f"{attribute!r} is not an attribute path; write it like tags.Owner")
    if value is not None:
        checked_name(value, "the value")
    with project.store.write() as connection:
        workspace = known_workspace(connection, workspace)
        claim = next(
            iter(targets.claims_where(connection, target=workspace, address=address)), None
        )
        if claim is None:
            raise TrueupError(
                f"the last scan of {workspace} saw no {address}; check the address, or scan again"
            )
        if value is not None:
            value = declared_ahead.as_kept(value, claim.resource_type, attribute)
        older = tuple(
            value_hash(c) for f in _drift_on(connection, workspace, address) for c in changes_of(f)
        )
        exception = Suppression(
            id=secrets.token_hex(4),
            kind=SuppressionKind.EXCEPTION,
            who=who,
            reason=reason,
            created_at=now(),
            until=until,
            subject=address,
            workspace=workspace,
            attribute=attribute,
            value=value,
            ruled_out=older,
        )
        suppressions.add(connection, exception)
        audit_exception(connection, exception, who, "declared", reason)
    return exception


def end(project: Project, caller: Principal, exception_id: str, reason: str = "") -> Suppression:
    caller.require(UserAction.END_EXCEPTION)
    reason = checked_reason(reason, required=False) or "ended early"
    with project.store.write() as connection:
        exception = suppressions.get(connection, checked_name(exception_id, "the id").lower())
        if (
            exception is None
            or exception.kind is not SuppressionKind.EXCEPTION
            or exception.ended_at
        ):
            raise TrueupError(
                f"no live exception has the id {exception_id!r}; `trueup exception list` has them"
            )
        _close(connection, project, exception, caller.name, reason)
    return exception


def list_live(project: Project) -> list[ListedException]:
    expire(project)
    with project.store.read() as connection:
        return with_states(connection, suppressions.live_exceptions(connection, now()))


def expire(project: Project) -> list[Finding]:
    """Reopen, with their original age, findings whose exception or acknowledgement has lapsed."""
    quiet = FindingFilter(statuses=(Status.EXCEPTED, Status.ACKNOWLEDGED))
    with project.store.write() as connection:
        before = browse.every(connection, quiet)
        for exception in suppressions.lapsed_exceptions(connection, now()):
            _close(connection, project, exception, AUTOMATION, "it expired")
        current = findings.by_ids(connection, [finding.id for finding in before]).values()
        return [
            f
            for f in reapply_decisions(connection, project, list(current))
            if f.status is Status.OPEN
        ]


def known_workspace(connection: Connection, typed: str) -> str:
    """A scanned target's name, also as a shell completes it: `./network/`."""
    known = targets.known(connection)
    name = target_name(typed)
    if name not in known:
        raise TrueupError(
            f"no workspace {typed!r} has been scanned; there are: {join_truncated(known, 10)}"
        )
    return name


def _close(
    connection: Connection, project: Project, exception: Suppression, who: str, reason: str
) -> None:
    suppressions.save(connection, replace(exception, ended_at=now()))
    audit_exception(connection, exception, who, "ended", reason)
    here = FindingFilter(drift_only=True, workspace=exception.workspace)
    for finding in filter(exception.is_on, browse.named(connection, here, [exception.subject])):
        kept = all_records(finding).values()
        if records := [r for r in kept if exception.covered.keys() & {r.key, r.value_hash}]:
            said = (Verb.EXCEPTION_ENDED, who, reason, exception.attribute)
            note(connection, project, finding, *said, records=records)


def _by_path(records: Sequence[ChangeRecord]) -> dict[str, list[ChangeRecord]]:
    """Group changes into exceptions. An unmanaged resource's existence and access go with each."""
    grouped = defaultdict(list)
    for record in records:
        grouped["" if is_access(record.path) else record.path].append(record)
    if len(grouped) == 1:
        return grouped
    existence = grouped.pop("", [])
    return {path: [*group, *existence] for path, group in grouped.items()}


def _drift_on(connection: Connection, workspace: str, resource: str) -> list[Finding]:
    drift = FindingFilter(statuses=UNRESOLVED, drift_only=True, workspace=workspace)
    return browse.named(connection, drift, [resource])


def checked_expiry(project: Project, typed: str) -> datetime:
    """When an exception would end. It goes by this clock, which may not be the user's."""
    until = parse_until(typed)
    _check_expiry(project, until)
    return until


def _check_expiry(project: Project, until: datetime) -> None:
    longest = project.config.triage.longest_exception
    if until <= now():
        raise TrueupError(f"{timestamp(until)} is not in the future")
    if until > now() + longest:
        raise TrueupError(
            f"an exception may last {format_duration(longest)} at most "
            "(`triage.longest_exception`); for a lasting change use adopt or exempt"
        )
