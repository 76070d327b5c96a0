"""States found by a search, the region of a declared child, and the commit of each scan."""

from alembic import op
from sqlalchemy import JSON, Column, Text

revision = "0010"
down_revision = "0009"

_FILL_REGIONS = """
UPDATE child_claims SET region = (
    SELECT min(claims.region) FROM claims
    WHERE claims.target = child_claims.target AND claims.address = child_claims.address
)
"""


def upgrade() -> None:
    op.add_column("targets", Column("code", JSON))
    op.add_column("coverage", Column("code", JSON))
    op.add_column("child_claims", Column("region", Text))
    op.add_column("child_claims", Column("unapplied", Text))
    op.execute(_FILL_REGIONS)
    op.create_table(
        "found_states",
        Column("url", Text, primary_key=True),
        Column("container", Text, nullable=False, index=True),
        Column("version", Text),
        Column("lineage", Text, index=True),
        Column("accounts", JSON, nullable=False),
        Column("problem", Text),
    )
    op.create_table(
        "found_claims",
        Column("target", Text, nullable=False, index=True),
        Column("address", Text, nullable=False),
        Column("resource_type", Text, nullable=False),
        Column("resource_id", Text, index=True),
        Column("arn", Text, index=True),
        Column("account", Text, index=True),
        Column("region", Text),
    )
    op.create_table(
        "found_child_claims",
        Column("target", Text, nullable=False, index=True),
        Column("address", Text, nullable=False),
        Column("family", Text, nullable=False),
        Column("parent", Text, nullable=False, index=True),
        Column("key", Text, nullable=False),
        Column("account", Text),
        Column("region", Text),
        Column("unapplied", Text),
    )
