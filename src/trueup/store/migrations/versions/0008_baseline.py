"""The baseline, and the words and owners by which filters find a finding."""

from alembic import op
from sqlalchemy import Column, Text, bindparam, column, select, table, update

from trueup.model.batches import batches
from trueup.store.drift import search
from trueup.store.drift.findings import decode

revision = "0008"
down_revision = "0007"

_FINDINGS = table("findings", *map(column, ("id", "owner", "words", "body")))


def upgrade() -> None:
    op.create_table(
        "baseline",
        Column("finding_id", Text, primary_key=True),
        Column("body", Text, nullable=False),
    )
    connection = op.get_bind()
    rewrite = update(_FINDINGS).where(_FINDINGS.c.id == bindparam("key"))
    for ids in batches(list(connection.scalars(select(_FINDINGS.c.id)))):
        bodies = connection.scalars(select(_FINDINGS.c.body).where(_FINDINGS.c.id.in_(ids)))
        rows = [
            {"key": f.id, "owner": search.owner_key(f.owner), "words": search.words_of(f)}
            for f in map(decode, bodies)
        ]
        connection.execute(rewrite, rows)
        search.follow(connection, {}, [{"id": row["key"], **row} for row in rows])
