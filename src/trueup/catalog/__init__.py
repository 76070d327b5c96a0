"""What trueup knows about AWS, as data: one row for each resource type."""

from trueup.catalog import compute, data, identity, network
from trueup.catalog.row import ResourceType

TYPES = {row.name: row for table in (network, identity, compute, data) for row in table.ROWS}


def row_for(resource_type: str) -> ResourceType:
    """A type with no row, from any provider, gets an empty one."""
    return TYPES.get(resource_type) or ResourceType(resource_type)
