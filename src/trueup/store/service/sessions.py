"""Dashboard sign-ins, which are looked up by their cookie's hash. The cookie is never stored."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from trueup.model.access import Role
from trueup.model.clock import now
from trueup.store.record_table import RecordTable


@dataclass(frozen=True, slots=True)
class SignIn:
    hash: str
    name: str
    role: Role
    token_id: str | None
    expires_at: datetime
    message: str | None = None  # in older stores
    details: dict[str, Any] | None = None  # what the dashboard keeps between two requests


sessions = RecordTable("sessions", SignIn, key="hash", order="expires_at")


def end(connection: Connection, hash: str) -> None:
    """Expired sessions go with it."""
    sessions.delete(connection, (sessions.c.hash == hash) | (sessions.c.expires_at < now()))
