"""Keep who changed each finding and when, and each target's gaps.

Findings also get an index by type, and `@acme/payments` becomes `payments` in their owner column.
"""

import json
import re
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_FINDINGS = sa.table("findings", *map(sa.column, ("id", "kind", "owner", "body")))
_BATCH = 1000


def upgrade() -> None:
    activity = op.create_table(
        "activity",
        sa.Column("finding_id", sa.Text, primary_key=True),
        sa.Column("seen_at", sa.DateTime, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("account", "what", "actor", "session", "call")
        ),
    )
    op.add_column("targets", sa.Column("gaps", sa.JSON))
    by_type = ["resource_type", "status", "severity", "opened_at", "id"]
    op.create_index("findings_by_resource_type", "findings", by_type)

    connection = op.get_bind()
    drift = sa.select(_FINDINGS.c.id, _FINDINGS.c.body).where(_FINDINGS.c.kind != "unapplied")
    drift = drift.order_by(_FINDINGS.c.id).limit(_BATCH)
    last = ""
    while rows := connection.execute(drift.where(_FINDINGS.c.id > last)).all():
        connection.execute(activity.insert(), [_latest_change(json.loads(r.body)) for r in rows])
        last = rows[-1].id

    teams = sa.select(_FINDINGS.c.owner).where(_FINDINGS.c.owner.like("@%")).distinct()
    for owner in connection.scalars(teams).all():
        short = re.sub(r"^@(.*/)?(?=.)", "", owner)
        connection.execute(_FINDINGS.update().where(_FINDINGS.c.owner == owner).values(owner=short))


def _latest_change(finding: dict[str, Any]) -> dict[str, Any]:
    """A finding's body has only its latest values and actor."""
    live = [record for record in finding.get("records", ()) if record.get("is_live", True)]
    times = [_utc(record["value_since"]) for record in live if record.get("value_since")]
    opened_at = _utc(finding["opened_at"])
    at = max(times, default=opened_at)
    actor = finding.get("actor") or {}
    return {
        "finding_id": finding["id"],
        "seen_at": opened_at if finding.get("status") == "expected" else at,
        "at": _utc(actor["at"]) if actor else at,
        "account": finding.get("account") or "",
        "what": finding["summary"],
        "actor": actor.get("name", "unknown"),
        "session": actor.get("session") or "",
        "call": actor.get("call", ""),
    }


def _utc(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None)
