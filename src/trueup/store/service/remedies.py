"""What the service reads to learn which remedies need a worker."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, select

from trueup.model.drift.decision import ApprovalState, Verb, WriteState
from trueup.store.triage.decisions import approvals, decisions, writes


def approval_ids(connection: Connection) -> dict[str, str]:
    """The approvals that have been given and not yet used, by finding, with spaces between."""
    standing = approvals.where(connection, approvals.c.state == ApprovalState.APPROVED)
    ids: dict[str, list[str]] = {}
    for approval in standing:
        ids.setdefault(approval.finding_id, []).append(approval.id)
    return {finding_id: " ".join(given) for finding_id, given in ids.items()}


def has_write_in(connection: Connection, states: Collection[WriteState]) -> bool:
    query = select(writes.c.id).where(writes.c.state.in_(states))
    return connection.scalar(query.limit(1)) is not None


def has_break_glass_since(connection: Connection, since: datetime) -> bool:
    query = select(decisions.c.id).where(
        decisions.c.verb == Verb.BREAK_GLASS, decisions.c.at > since
    )
    return connection.scalar(query.limit(1)) is not None


def written_unattended_since(connection: Connection, since: datetime) -> list[str]:
    """The finding of each such write."""
    query = select(writes.c.finding_id).where(writes.c.unattended, writes.c.started_at > since)
    return list(connection.scalars(query))
