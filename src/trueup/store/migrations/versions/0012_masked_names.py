"""Mask the secrets in stored addresses, and take the unkeyed hashes out of masked ids.

The hashes of masked values stay until a scan has seen each value again and can tell that it is the
same; `carry_over` then replaces them. The audit trail is chained, so it stays as it is.

It masks with today's code on purpose: a stored address must equal the one that the next scan gives.
"""

import json
import re

from alembic import op
from sqlalchemy import JSON, MetaData, Table, Text, cast, column, func, select, table, update

from trueup.model.secrets import hashing
from trueup.model.secrets.text import mask_address, with_bare_masks

revision = "0012"
down_revision = "0011"

_ADDRESSES = {"findings": "address", "claims": "address", "exceptions": "resource"}
_HOLDERS = {
    "findings": ("address", "resource_id", "body"),
    "claims": ("address", "resource_id", "arn"),
    "child_claims": ("address",),
    "memories": ("body",),
    "exceptions": ("resource", "bound_to"),
    "incident_changes": ("subject", "resources"),
    "baseline": ("body",),
    "approvals": ("lines",),
}
_INSTANCE_KEY = re.compile(r'\["((?:[^"\\]|\\.)*)"\]')
_FINDINGS = table("findings", *map(column, ("id", "address", "resource_id", "words", "body")))
_INDEX = table("finding_words", column("id"), column("words"))


def upgrade() -> None:
    key = op.get_bind().execute(select(table("hash_key", column("value")))).scalar_one()
    hashing.use_key(bytes.fromhex(key))
    replacements = _masked_keys() | _ids_without_hashes()
    if not replacements:
        return
    for name, columns in _HOLDERS.items():
        holder = Table(name, MetaData(), autoload_with=op.get_bind())
        for old in sorted(replacements, key=len, reverse=True):
            for held in columns:
                _replace(holder, held, old, replacements[old])
    _index_again()


def _masked_keys() -> dict[str, str]:
    found: dict[str, str] = {}
    for name, held in _ADDRESSES.items():
        for address in _values(name, held, '["'):
            keys = zip(*map(_INSTANCE_KEY.findall, (address, mask_address(address))), strict=True)
            found |= {key: hidden for key, hidden in keys if key != hidden}
    return found


def _ids_without_hashes() -> dict[str, str]:
    """Such an id tells nothing apart, so its finding goes by its address until the next scan."""
    places = (("findings", "resource_id"), ("claims", "resource_id"), ("claims", "arn"))
    names = (name for place in places for name in _values(*place, "(sensitive #"))
    return {name: with_bare_masks(name) for name in names}


def _values(name: str, held: str, part: str) -> list[str]:
    values = table(name, column(held, Text)).c[held]
    return list(op.get_bind().scalars(select(values).where(values.contains(part)).distinct()))


def _replace(holder: Table, name: str, old: str, new: str) -> None:
    connection = op.get_bind()
    held = holder.c[name]
    text = cast(held, Text)
    spellings = {old: new}
    if name == "body" or isinstance(held.type, JSON):
        spellings = {
            json.dumps(old, ensure_ascii=escaped)[1:-1]: json.dumps(new, ensure_ascii=escaped)[1:-1]
            for escaped in (True, False)
        }
    for before, after in spellings.items():
        replaced = func.replace(text, before, after)
        # SQLite holds JSON as text, and would cast it to a number.
        needs_cast = isinstance(held.type, JSON) and connection.dialect.name != "sqlite"
        value = cast(replaced, JSON) if needs_cast else replaced
        connection.execute(update(holder).where(replaced != text).values({name: value}))


def _index_again() -> None:
    """A finding can no longer be found by a word that its body has lost."""
    connection = op.get_bind()
    mask = "%(sensitive%"
    changed = _FINDINGS.c.address.like(mask) | _FINDINGS.c.resource_id.like(mask)
    for row in connection.execute(select(_FINDINGS).where(changed)).all():
        body = row.body.casefold()
        words = " ".join(word for word in row.words.split() if word in body or word == "nobody")
        connection.execute(update(_FINDINGS).where(_FINDINGS.c.id == row.id).values(words=words))
        if connection.dialect.name == "sqlite":
            connection.execute(update(_INDEX).where(_INDEX.c.id == row.id).values(words=words))
