"""Every resource that the last scans found in a state or a stack."""

from sqlalchemy import Connection, select

from trueup.model.estate.workspace import Claim
from trueup.store.schema import claims


def every_claim(connection: Connection) -> list[Claim]:
    return [Claim(*row) for row in connection.execute(select(claims))]
