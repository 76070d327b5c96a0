"""Apply what people have decided to the findings that a scan has just seen."""

from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from trueup.config.schema import Config
from trueup.model.finding import Finding


def settle(
    connection: Connection, config: Config, root: Path, seen: list[Finding], at: datetime
) -> list[Finding]:
    """Runs in the scan's write transaction, on findings that are classified and dated."""
    return seen
