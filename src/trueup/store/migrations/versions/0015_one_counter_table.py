"""The counts by target and by account join the other running counts."""

from alembic import op

revision = "0015"
down_revision = "0013"


def upgrade() -> None:
    op.execute(
        "INSERT INTO tallies (topic, key, number) SELECT 'in ' || place, "
        "status || ' ' || CAST(severity AS TEXT) || ' ' || name, number FROM place_counts"
    )
    op.drop_table("place_counts")
