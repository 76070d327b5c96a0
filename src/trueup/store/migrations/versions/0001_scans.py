"""Scans, coverage, claims and findings."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "scans",
        Column("id", Integer, primary_key=True),
        Column("started_at", DateTime, nullable=False, index=True),
        Column("finished_at", DateTime, nullable=False),
        Column("trigger", Text, nullable=False),
    )
    op.create_table(
        "coverage",
        Column("scan_id", Integer, primary_key=True),
        Column("target", Text, primary_key=True),
        Column("status", Text, nullable=False),
        Column("reason", Text),
    )
    op.create_table(
        "targets",
        Column("name", Text, primary_key=True),
        Column("tool", Text, nullable=False),
        Column("root", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("reason", Text),
        Column("scanned_at", DateTime, nullable=False),
        Column("complete_at", DateTime),
        Column("warnings", JSON, nullable=False),
    )
    op.create_table(
        "memories",
        Column("target", Text, primary_key=True),
        Column("topic", Text, primary_key=True),
        Column("body", JSON, nullable=False),
    )
    op.create_table(
        "claims",
        Column("target", Text, nullable=False, index=True),
        Column("address", Text, nullable=False),
        Column("resource_type", Text, nullable=False),
        Column("resource_id", Text, index=True),
        Column("arn", Text, index=True),
        Column("account", Text, index=True),
        Column("region", Text),
    )
    op.create_table(
        "child_claims",
        Column("target", Text, nullable=False, index=True),
        Column("address", Text, nullable=False),
        Column("family", Text, nullable=False),
        Column("parent", Text, nullable=False, index=True),
        Column("key", Text, nullable=False),
        Column("account", Text),
    )
    op.create_table(
        "findings",
        Column("id", Text, primary_key=True),
        Column("workspace", Text, nullable=False, index=True),
        Column("kind", Text, nullable=False),
        Column("status", Text, nullable=False, index=True),
        Column("severity", Integer, nullable=False),
        Column("category", Text, nullable=False),
        Column("address", Text),
        Column("resource_type", Text, nullable=False),
        Column("resource_id", Text),
        Column("account", Text),
        Column("owner", Text),
        Column("opened_at", DateTime, nullable=False),
        Column("due", DateTime),
        Column("resolved_at", DateTime),
        Column("recurrences", Integer, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "finding_events",
        Column("id", Integer, primary_key=True),
        Column("finding_id", Text, nullable=False, index=True),
        Column("at", DateTime, nullable=False, index=True),
        Column("event", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("severity", Integer, nullable=False),
        Column("category", Text, nullable=False),
    )
