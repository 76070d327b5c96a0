"""The shared metadata, and the tables that scans write. Change one together with a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

metadata = MetaData()


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets time zones, so both databases hold UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


scans = Table(
    "scans",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("started_at", UtcTime, nullable=False, index=True),
    Column("finished_at", UtcTime, nullable=False),
    Column("trigger", Text, nullable=False),
)

coverage = Table(
    "coverage",
    metadata,
    Column("scan_id", Integer, primary_key=True),
    Column("target", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("code", JSON),
)

targets = Table(
    "targets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("tool", Text, nullable=False),
    Column("root", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("scanned_at", UtcTime, nullable=False),
    Column("complete_at", UtcTime),
    Column("warnings", JSON, nullable=False),
    Column("code", JSON),
    Column("gaps", JSON),  # null before a release kept them, which counts as a gap
)

scan_states = Table(
    "memories",
    metadata,
    Column("target", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    Column("body", JSON, nullable=False),
)


def _claims_table(name: str) -> Table:
    return Table(
        name,
        metadata,
        Column("target", Text, nullable=False, index=True),
        Column("address", Text, nullable=False),
        Column("resource_type", Text, nullable=False),
        Column("resource_id", Text, index=True),
        Column("arn", Text, index=True),
        Column("account", Text, index=True),
        Column("region", Text),
    )


def _child_claims_table(name: str) -> Table:
    return Table(
        name,
        metadata,
        Column("target", Text, nullable=False, index=True),
        Column("address", Text, nullable=False),
        Column("family", Text, nullable=False),
        Column("parent", Text, nullable=False, index=True),
        Column("key", Text, nullable=False),
        Column("account", Text),
        Column("region", Text),
        Column("unapplied", Text),
    )


claims = _claims_table("claims")
child_claims = _child_claims_table("child_claims")

# States that a search came across. They are no targets, so their claims are kept apart.
found_claims = _claims_table("found_claims")
found_child_claims = _child_claims_table("found_child_claims")

# `body` holds the whole finding; the other columns repeat what is filtered and counted.
findings = Table(
    "findings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("severity", Integer, nullable=False),
    Column("category", Text, nullable=False),
    Column("address", Text, index=True),
    Column("resource_type", Text, nullable=False),
    Column("resource_id", Text, index=True),
    Column("account", Text),
    Column("owner", Text),  # as `search.owner_key` gives it
    Column("opened_at", UtcTime, nullable=False),
    Column("due", UtcTime),
    Column("resolved_at", UtcTime),
    Column("recurrences", Integer, nullable=False),
    Column("body", Text, nullable=False),
    Column("words", Text, nullable=False, server_default=""),
    Index("findings_in_order", "status", "severity", "opened_at", "id", "due"),
    *(
        Index(f"findings_by_{name}", name, "status", "severity", "opened_at", "id")
        for name in ("workspace", "account", "owner", "kind", "category", "resource_type")
    ),
)

finding_events = Table(
    "finding_events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("finding_id", Text, nullable=False, index=True),
    Column("at", UtcTime, nullable=False, index=True),
    Column("event", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("severity", Integer, nullable=False),
    Column("category", Text, nullable=False),
)
