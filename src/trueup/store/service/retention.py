"""Drop old working records. Findings, their history, decisions and the audit trail stay."""

from datetime import timedelta

from sqlalchemy import delete, select

from trueup.model.clock import now
from trueup.model.drift.finding import Status
from trueup.store.database import Store
from trueup.store.schema import coverage, findings, scans
from trueup.store.service import jobs, notices
from trueup.store.service.health import canary_rows, sightings, trouble_rows

_DAY = timedelta(days=1)


def prune(store: Store, retention: timedelta) -> None:
    at = now()
    old = at - retention
    # What a channel was told of a standing finding decides what it is told next.
    standing = select(findings.c.id).where(findings.c.status != Status.RESOLVED)
    sent = notices.table.c
    for statement in (
        delete(coverage).where(
            coverage.c.scan_id.in_(select(scans.c.id).where(scans.c.started_at < old))
        ),
        delete(scans).where(scans.c.started_at < old),
        delete(notices.table).where(sent.delivered_at < old, sent.subject.not_in(standing)),
        delete(canary_rows).where(canary_rows.c.finished_at < old),
        delete(jobs.table).where(jobs.table.c.finished_at < at - _DAY),
        delete(sightings).where(sightings.c.at < at - 2 * _DAY),
        delete(trouble_rows).where(trouble_rows.c.last_at < at - _DAY),
    ):
        with store.write() as connection:
            connection.execute(statement)
