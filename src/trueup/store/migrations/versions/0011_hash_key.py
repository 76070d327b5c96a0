"""The key for hashes of secrets."""

import secrets

from alembic import op
from sqlalchemy import Column, Text

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    created = op.create_table("hash_key", Column("value", Text, primary_key=True))
    op.bulk_insert(created, [{"value": secrets.token_hex(32)}])
