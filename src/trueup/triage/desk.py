"""What triage needs of a project."""

from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection

from trueup.config.schema import Config
from trueup.model.errors import TrueupError
from trueup.model.finding import Finding, Kind, Status
from trueup.store import findings
from trueup.store.database import Store


class Desk(Protocol):
    @property
    def root(self) -> Path: ...
    @property
    def config(self) -> Config: ...
    @property
    def store(self) -> Store: ...


def undecided(connection: Connection, typed_id: str) -> Finding:
    """The finding with this id, which must still be drift."""
    finding = findings.get(connection, typed_id)
    if finding.status is Status.RESOLVED:
        raise TrueupError(f"{finding.id} is already resolved")
    if finding.kind is Kind.UNAPPLIED:
        raise TrueupError(f"{finding.id} is unapplied code, not drift; apply or revert the code")
    return finding
