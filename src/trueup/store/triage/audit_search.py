"""`subjects_named` turns what a person typed into a subject for `audit.latest` or `records`."""

import re
from collections.abc import Iterable

from sqlalchemy import Connection, func, or_, select

from trueup.model.drift.change_records import all_records
from trueup.model.drift.finding import Finding
from trueup.model.drift.suppression import SuppressionKind
from trueup.store import schema
from trueup.store.drift import browse, findings
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.triage import audit
from trueup.store.triage.audit import AuditRecord
from trueup.store.triage.decisions import approvals, incidents
from trueup.store.triage.suppressions import IS_AN_EXCEPTION, suppressions

_MOST_FINDINGS = 1000


def subjects_named(connection: Connection, typed: str) -> audit.Subjects:
    """What an id or a name stands for. Text that names nothing is looked for in every record."""
    named = [
        *_of_resource(connection, typed),
        *_of_request_or_exception(connection, typed.lower()),
        *connection.scalars(
            select(incidents.c.name).where(func.lower(incidents.c.name) == func.lower(typed))
        ),
    ]
    is_a_name = len(named) > 1 or audit.count(connection, typed)
    return named if is_a_name else audit.Mentioning(typed)


def _of_request_or_exception(connection: Connection, name: str) -> list[str]:
    """Their records are kept under their finding."""
    if approval := approvals.get(connection, name):
        return [approval.finding_id]
    exception = suppressions.get(connection, name)
    if exception is None or exception.kind is not SuppressionKind.EXCEPTION:
        return []
    on_resource = browse.named(connection, FindingFilter(), [exception.subject])
    covered = (f for f in on_resource if all_records(f).keys() & exception.covered.keys())
    return [name, *(finding.id for finding in covered if exception.is_on(finding))]


def _of_resource(connection: Connection, typed: str) -> list[str]:
    """The text itself, and the findings and exceptions that it names, or whose resource it does."""
    row = schema.findings.c
    names = [row.address == typed, row.resource_id == typed]
    if re.fullmatch(r"[0-9a-fA-F]{4,}", typed):
        names.append(row.id.between(typed.lower(), typed.lower() + "z"))
    ids = list(connection.scalars(select(row.id).where(or_(*names)).limit(_MOST_FINDINGS)))
    if typed.startswith("arn:"):
        alike = browse.page(connection, FindingFilter(text=typed), _MOST_FINDINGS)
        ids += [finding.id for finding in alike if finding.arn == typed]
    is_on_it = IS_AN_EXCEPTION & (suppressions.c.subject == typed)
    excepted = suppressions.newest(connection, _MOST_FINDINGS, is_on_it)
    return [typed, *ids, *(exception.id for exception in excepted)]


def findings_of(connection: Connection, records: Iterable[AuditRecord]) -> dict[str, Finding]:
    return findings.by_ids(connection, {record.subject for record in records})


def reason_of(record: AuditRecord) -> str:
    """Earlier releases spelled out the line ends of a refusal, and a record cannot be changed."""
    if record.outcome in ("refused", "failed"):
        return audit.one_line(record.reason.replace("\\n", "\n"))
    return record.reason
