"""Mask the secrets that earlier releases kept in the records for `undo`.

`undo` refuses a record that holds a mask, so such a child has to be put back by hand. It masks
with today's code on purpose, since that recognises the most.
"""

from alembic import op
from sqlalchemy import JSON, column, select, table, update

from trueup.diff.mask import mask_value

revision = "0013"
down_revision = "0012"

_WRITES = table("writes", column("id"), column("finding_id"), column("removed", JSON))
_FINDINGS = table("findings", column("id"), column("resource_type"))


def upgrade() -> None:
    connection = op.get_bind()
    joined = _WRITES.outerjoin(_FINDINGS, _FINDINGS.c.id == _WRITES.c.finding_id)
    query = select(_WRITES.c.id, _WRITES.c.removed, _FINDINGS.c.resource_type).select_from(joined)
    for name, removed, resource_type in connection.execute(query).all():
        if not removed:
            continue
        hidden = mask_value(removed["value"], resource_type or "", (removed["attribute"],))
        if hidden != removed["value"]:
            record = removed | {"value": hidden}
            connection.execute(update(_WRITES).where(_WRITES.c.id == name).values(removed=record))
