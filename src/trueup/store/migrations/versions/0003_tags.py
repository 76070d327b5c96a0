"""Tag ownership, claims and quarantine."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "tag_writes",
        Column("arn", Text, primary_key=True),
        Column("key", Text, primary_key=True),
        Column("value", Text, nullable=False),
        Column("at", DateTime, nullable=False),
        Column("state", Text, nullable=False),
        Column("earlier", JSON, nullable=False),
    )
    op.create_table(
        "tag_records",
        Column("kind", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("body", Text, nullable=False),
        Column("expires_at", DateTime, index=True),
    )
