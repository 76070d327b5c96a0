"""Issue and revoke API tokens. `authenticate` turns a presented token into its `Principal`."""

import hashlib
import hmac
import re
import secrets
from datetime import datetime, timedelta

from trueup.model.access import Principal, Role
from trueup.model.clock import now
from trueup.model.drift.decision import AUTOMATION, same_person
from trueup.model.errors import TrueupError
from trueup.store.database import Connection, Store
from trueup.store.service.tokens import Token, every_token, tokens
from trueup.store.triage import audit
from trueup.triage.inputs import checked_name

_SHAPE = re.compile(r"trueup_([0-9a-f]{12})_[0-9a-f]{64}")
FIRST_TOKEN_LIFE = timedelta(hours=1)  # it is printed, and so stays in a container's logs


def issue(store: Store, name: str, role: Role, who: str, until: datetime | None = None) -> str:
    """Make a token, which cannot be had again. Its actions are recorded under `name`."""
    name = checked_name(name, "the token's name")
    if same_person(name, AUTOMATION):
        raise TrueupError(f"`{AUTOMATION}` is the name of unattended work; choose another")
    with store.write() as connection:
        return _add(connection, name, role, who, until)


def first_token(store: Store) -> str | None:
    """Make a short-lived admin's token, if the store has never had a token."""
    with store.write() as connection:
        if every_token(connection):
            return None
        return _add(connection, "admin", Role.ADMIN, AUTOMATION, now() + FIRST_TOKEN_LIFE)


def authenticate(store: Store, presented: str) -> Principal | None:
    shape = _SHAPE.fullmatch(presented.strip())
    token = _working(store, shape[1]) if shape else None
    if not (shape and token and hmac.compare_digest(token.hash, _hash(shape[0]))):
        return None
    return Principal(token.name, token.role, token.id)


def holder(store: Store, token_id: str) -> Principal | None:
    """Who holds the token, while it works. A session that began with it ends with it."""
    token = _working(store, token_id)
    return Principal(token.name, token.role, token.id) if token else None


def revoke(store: Store, token_id: str, who: str) -> Token:
    with store.write() as connection:
        token = tokens.get(connection, checked_name(token_id, "the id").lower())
        if token is None:
            raise TrueupError("no token has that id; `trueup token` lists them")
        if token.revoked_at is None:
            tokens.set(connection, token.id, revoked_at=now())
            audit.append(connection, _entry(token, who, "revoked"))
    return token


def _working(store: Store, token_id: str) -> Token | None:
    with store.read() as connection:
        token = tokens.get(connection, token_id)
    return token if token and token.works(now()) else None


def _add(connection: Connection, name: str, role: Role, who: str, until: datetime | None) -> str:
    token_id = secrets.token_hex(6)
    secret = f"trueup_{token_id}_{secrets.token_hex(32)}"
    token = Token(token_id, name, role, _hash(secret), who, now(), until)
    tokens.add(connection, token)
    audit.append(connection, _entry(token, who, "issued"))
    return secret


def _hash(secret: str) -> str:
    """256 random bits need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _entry(token: Token, who: str, outcome: str) -> audit.AuditEntry:
    return audit.AuditEntry(
        who, "token", outcome, token.name, "", {"id": token.id, "role": token.role}
    )
