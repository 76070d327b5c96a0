"""Running counts, the search index and sessions."""

from alembic import op
from sqlalchemy import Column, DateTime, Integer, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "tallies",
        Column("topic", Text, primary_key=True),
        Column("key", Text, primary_key=True),
        Column("number", Integer, nullable=False),
    )
    op.create_table(
        "sessions",
        Column("hash", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("role", Text, nullable=False),
        Column("token_id", Text),
        Column("expires_at", DateTime, nullable=False),
        Column("message", Text),
    )
    order = ["status", "severity", "opened_at", "id"]
    op.create_index("findings_in_order", "findings", [*order, "due"])
    for column in ("workspace", "owner", "kind", "category"):
        op.create_index(f"findings_by_{column}", "findings", [column, *order])
    op.add_column("findings", Column("words", Text, nullable=False, server_default=""))
    op.execute(
        "CREATE VIRTUAL TABLE finding_words USING fts5(id UNINDEXED, words, tokenize='ascii')"
        if op.get_bind().dialect.name == "sqlite"
        else "CREATE INDEX finding_words ON findings "
        "USING gin (array_to_tsvector(string_to_array(words, ' ')))"
    )
