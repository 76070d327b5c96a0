"""Decisions, locks, approvals and the audit trail."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "audit",
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("at", DateTime, nullable=False, index=True),
        *_required(Text, "who", "action", "outcome"),
        Column("subject", Text, nullable=False, index=True),
        *_required(Text, "reason", "detail", "previous", "hash"),
    )
    _forbid_audit_edits()
    op.create_table(
        "locks",
        Column("id", Text, primary_key=True),
        *_required(Text, "scope", "name", "holder", "reason", "state"),
        Column("acquired_at", DateTime, nullable=False),
        Column("expires_at", DateTime),
    )
    op.create_table(
        "decisions",
        Column("id", Integer, primary_key=True),
        Column("finding_id", Text, nullable=False, index=True),
        Column("at", DateTime, nullable=False),
        *_required(Text, "who", "verb", "reason", "detail", "sighting"),
        Column("until", DateTime),
    )
    op.create_table(
        "exceptions",
        Column("id", Text, primary_key=True),
        *_required(Text, "workspace", "resource", "attribute", "who", "reason"),
        *_required(DateTime, "created_at", "until"),
        *_required(JSON, "marks", "older_marks"),
        Column("value", Text),
        Column("ended_at", DateTime, index=True),
    )
    op.create_table(
        "incidents",
        Column("name", Text, primary_key=True),
        *_required(Text, "who", "reason"),
        Column("opened_at", DateTime, nullable=False),
        Column("closed_at", DateTime),
    )
    op.create_table(
        "incident_changes",
        Column("id", Integer, primary_key=True),
        Column("incident", Text, nullable=False, index=True),
        *_required(Text, "subject", "who", "reason"),
        Column("at", DateTime, nullable=False),
    )
    op.create_table(
        "approvals",
        Column("id", Text, primary_key=True),
        Column("finding_id", Text, nullable=False, index=True),
        *_required(Text, "action", "mode", "digest", "requested_by", "reason"),
        *_required(JSON, "lines", "attributes", "overrides"),
        *_required(DateTime, "requested_at", "expires_at"),
        Column("state", Text, nullable=False, index=True),
        Column("decided_by", Text),
        Column("ticket", Text),
        Column("ticket_url", Text),
    )
    op.create_table(
        "writes",
        Column("id", Text, primary_key=True),
        Column("finding_id", Text, nullable=False, index=True),
        *_required(Text, "action", "who", "reason"),
        Column("account", Text),
        Column("unattended", Boolean, nullable=False),
        Column("started_at", DateTime, nullable=False, index=True),
        Column("attributes", JSON, nullable=False),
        Column("removed", JSON),
        Column("state", Text, nullable=False, index=True),
        Column("finished_at", DateTime),
    )


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _forbid_audit_edits() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for edit in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER audit_no_{edit} BEFORE {edit} ON audit "
                "BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END"
            )
        return
    op.execute(
        "CREATE FUNCTION audit_append_only() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE EXCEPTION 'the audit trail is append-only'; END $$"
    )
    op.execute(
        "CREATE TRIGGER audit_no_edit BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
        "FOR EACH STATEMENT EXECUTE FUNCTION audit_append_only()"
    )
