"""Tokens, jobs, notices, alarms and the canary."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Float, Integer, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _work()
    _health()
    op.create_table(
        "tokens",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("role", Text, nullable=False),
        Column("hash", Text, nullable=False),
        Column("created_by", Text, nullable=False),
        Column("created_at", DateTime, nullable=False),
        Column("expires_at", DateTime),
        Column("revoked_at", DateTime),
    )
    op.create_table(
        "notices",
        Column("id", Integer, primary_key=True),
        Column("channel", Text, nullable=False),
        Column("subject", Text, nullable=False, index=True),
        Column("news", Text, nullable=False),
        Column("cause", Text, nullable=False),
        Column("severity", Integer, nullable=False),
        Column("body", JSON, nullable=False),
        Column("created_at", DateTime, nullable=False),
        Column("send_at", DateTime, nullable=False),
        Column("message", Text),
        Column("attempts", Integer, nullable=False),
        Column("delivered_at", DateTime, index=True),
    )


def _work() -> None:
    op.create_table(
        "jobs",
        Column("key", Text, primary_key=True),
        Column("task", Text, nullable=False),
        Column("subject", Text, nullable=False),
        Column("lane", Text, nullable=False),
        Column("trigger", Text, nullable=False),
        Column("full", Boolean, nullable=False),
        Column("details", JSON, nullable=False),
        Column("account", Text),
        Column("asked_at", DateTime, nullable=False),
        Column("start_at", DateTime, nullable=False),
        Column("ticket", Text, nullable=False),
        Column("state", Text, nullable=False, index=True),
        Column("attempts", Integer, nullable=False),
        Column("again", JSON),
        Column("result", JSON),
        Column("finished_at", DateTime),
    )
    op.create_table(
        "sightings",
        Column("target", Text, primary_key=True),
        Column("event_id", Text, primary_key=True),
        Column("at", DateTime, nullable=False, index=True),
        Column("record", JSON),
    )
    op.create_table(
        "bookmarks",
        Column("name", Text, primary_key=True),
        Column("value", JSON, nullable=False),
    )


def _health() -> None:
    op.create_table(
        "workers",
        Column("id", Text, primary_key=True),
        Column("host", Text, nullable=False),
        Column("lanes", JSON, nullable=False),
        Column("started_at", DateTime, nullable=False),
        Column("seen_at", DateTime, nullable=False),
    )
    op.create_table(
        "watched",
        Column("target", Text, primary_key=True),
        Column("account", Text),
        Column("since", DateTime, nullable=False),
        Column("stale_seconds", Float, nullable=False),
        Column("complete_at", DateTime),
        Column("tried", Boolean, nullable=False),
    )
    op.create_table(
        "troubles",
        Column("name", Text, primary_key=True),
        Column("error", Text, nullable=False),
        Column("since", DateTime, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("last_at", DateTime, nullable=False),
    )
    op.create_table(
        "alarms",
        Column("name", Text, primary_key=True),
        Column("message", Text, nullable=False),
        Column("since", DateTime, nullable=False),
    )
    op.create_table(
        "canary_runs",
        Column("id", Text, primary_key=True),
        Column("resource", Text, nullable=False),
        Column("who", Text, nullable=False),
        Column("started_at", DateTime, nullable=False),
        Column("deadline", DateTime, nullable=False),
        Column("prompted", Boolean, nullable=False),
        Column("workspace", Text),
        Column("account", Text),
        Column("region", Text),
        Column("original", Text),
        Column("changed_at", DateTime),
        Column("finding_id", Text),
        Column("detected_at", DateTime),
        Column("delivered_at", DateTime),
        Column("failure", Text),
        Column("finished_at", DateTime),
    )
