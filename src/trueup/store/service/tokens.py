"""API tokens as stored, with only a hash of each. Issue and check them in `service.tokens`."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection

from trueup.model.access import Role
from trueup.store.record_table import RecordTable


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    name: str
    role: Role
    hash: str = field(repr=False)
    created_by: str
    created_at: datetime
    expires_at: datetime | None = None
    revoked_at: datetime | None = None

    def works(self, at: datetime) -> bool:
        return self.revoked_at is None and (self.expires_at is None or at < self.expires_at)


tokens = RecordTable("tokens", Token, key="id", order="created_at")


def every_token(connection: Connection) -> list[Token]:
    """All that were ever issued, oldest first."""
    return tokens.where(connection)
