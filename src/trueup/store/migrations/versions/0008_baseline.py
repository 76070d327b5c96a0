"""The baseline, and the words and owners by which filters find a finding.

It has its own copy of how words were chosen then, so that no later change alters what it does.
"""

import hashlib
import json
import re
from typing import Any

from alembic import op
from sqlalchemy import Column, Text, bindparam, column, select, table, update

revision = "0008"
down_revision = "0007"

_FINDINGS = table("findings", *map(column, ("id", "owner", "words", "body")))
_INDEX = "INSERT OR REPLACE INTO finding_words (rowid, id, words) VALUES (?, ?, ?)"
_PAGE = 500


def upgrade() -> None:
    op.create_table(
        "baseline",
        Column("finding_id", Text, primary_key=True),
        Column("body", Text, nullable=False),
    )
    connection = op.get_bind()
    rewrite = update(_FINDINGS).where(_FINDINGS.c.id == bindparam("key"))
    ids = list(connection.scalars(select(_FINDINGS.c.id)))
    for start in range(0, len(ids), _PAGE):
        page = select(_FINDINGS.c.body).where(_FINDINGS.c.id.in_(ids[start : start + _PAGE]))
        rows = [_row(json.loads(body)) for body in connection.scalars(page)]
        connection.execute(rewrite, rows)
        if connection.dialect.name == "sqlite":  # PostgreSQL keeps its own index
            indexed = sorted((_number(row["key"]), row["key"], row["words"]) for row in rows)
            connection.exec_driver_sql(_INDEX, indexed)


def _row(finding: dict[str, Any]) -> dict[str, str]:
    owner = (finding.get("owner") or "nobody").strip().casefold()
    location = finding.get("location")
    said = (
        *map(finding.get, ("id", "address", "resource_type", "resource_id", "workspace")),
        location and f"{location['file']}:{location['line']}",
        *map(finding.get, ("account", "region", "arn")),
        owner,
        (finding.get("actor") or {}).get("name"),
        finding["summary"],
    )
    words = re.findall(r"[^\W_]{1,64}", " ".join(filter(None, said)).casefold())
    return {"key": finding["id"], "owner": owner, "words": " ".join(words[:200])}


def _number(finding_id: str) -> int:
    return int.from_bytes(hashlib.blake2b(finding_id.encode(), digest_size=8).digest()) >> 1
