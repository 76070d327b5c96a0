"""A scan calls `save` with how much of an inventory is managed, and reports call `latest`."""

from collections.abc import Sequence
from dataclasses import astuple

from sqlalchemy import Connection, select

from trueup.model.drift.scan import ManagedShare
from trueup.store.estate import targets
from trueup.store.schema import scan_states

_TOPIC = "shares"


def save(connection: Connection, target: str, shares: Sequence[ManagedShare]) -> None:
    targets.save_scan_state(connection, target, _TOPIC, list(map(astuple, shares)))


def latest(connection: Connection) -> list[ManagedShare]:
    """One for each region and type."""
    bodies = connection.scalars(select(scan_states.c.body).where(scan_states.c.topic == _TOPIC))
    return [ManagedShare(*row) for body in bodies for row in body]
