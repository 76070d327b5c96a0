"""Find the records that a person means, and the findings that records are about."""

import re
from collections.abc import Iterable

from sqlalchemy import Connection, or_, select

from trueup.model.drift.finding import Finding
from trueup.store import schema
from trueup.store.drift import browse, findings
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.triage.audit import AuditRecord
from trueup.store.triage.suppressions import IS_AN_EXCEPTION, suppressions

_MOST_FINDINGS = 1000


def subjects_named(connection: Connection, typed: str) -> list[str]:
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
