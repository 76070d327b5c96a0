"""Counts by place, what became of a request, an exception's object, and a session's memory."""

from alembic import op
from sqlalchemy import JSON, Column, Integer, Text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("comment", "obstacle"):
        op.add_column("approvals", Column(name, Text, nullable=False, server_default=""))
    op.add_column("approvals", Column("write_id", Text))
    op.add_column("exceptions", Column("labels", JSON, nullable=False, server_default="{}"))
    op.add_column("exceptions", Column("bound_to", JSON))
    op.add_column("sessions", Column("details", JSON))
    op.create_index("ix_findings_address", "findings", ["address"])
    order = ["status", "severity", "opened_at", "id"]
    op.create_index("findings_by_account", "findings", ["account", *order])
    op.create_table(
        "place_counts",
        *(Column(name, Text, primary_key=True) for name in ("place", "name", "status")),
        Column("severity", Integer, primary_key=True, autoincrement=False),
        Column("number", Integer, nullable=False),
    )
    for place in ("workspace", "account"):
        op.execute(
            f"INSERT INTO place_counts SELECT '{place}', {place}, status, severity, count(*) "
            f"FROM findings WHERE kind <> 'unapplied' AND {place} <> '' "
            "AND status IN ('open', 'acknowledged', 'excepted', 'baselined') "
            f"GROUP BY {place}, status, severity"
        )
