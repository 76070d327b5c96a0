"""Cache the states that an ownership search found, and their claims. They are not targets."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, select, union_all

from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.store.estate import targets
from trueup.store.record_table import RecordTable
from trueup.store.schema import child_claims, claims, found_child_claims, found_claims
from trueup.store.statements import Lookup, is_among


@dataclass(frozen=True, slots=True)
class FoundState:
    url: str
    container: str
    version: str | None = None  # of the object that was read, such as its ETag
    lineage: str | None = None  # None if it is no state, or was never read
    accounts: list[str] = field(default_factory=list)
    problem: str | None = None


found_states = RecordTable(
    "found_states", FoundState, key="url", order="url", indexed=["container", "lineage"]
)
_CLAIMS_NAMED = Lookup(select(found_claims), found_claims.c.resource_id, found_claims.c.arn)
_CHILDREN_OF = Lookup(select(found_child_claims), found_child_claims.c.parent)
_EVERY_CHILD = union_all(select(child_claims), select(found_child_claims)).subquery()
_ALL_CHILDREN_OF = Lookup(select(_EVERY_CHILD), _EVERY_CHILD.c.parent)


def known(connection: Connection, container: str, urls: Collection[str]) -> dict[str, FoundState]:
    """Those of a container, and those of these URLs that were found by way of another."""
    found = {
        s.url: s for s in found_states.where(connection, found_states.c.container == container)
    }
    others = [url for url in urls if url not in found]
    return found | {s.url: s for s in found_states.among(connection, found_states.c.url, others)}


def save(connection: Connection, state: FoundState) -> None:
    found_states.remove(connection, state.url)
    found_states.add(connection, state)


def replace_claims(
    connection: Connection, url: str, resources: Sequence[Claim], children: Sequence[ChildClaim]
) -> None:
    targets.replace_rows(connection, found_claims, url, resources)
    targets.replace_rows(connection, found_child_claims, url, children)


def forget(connection: Connection, urls: Collection[str]) -> None:
    if urls:
        found_states.delete(connection, is_among(found_states.c.url, urls))
        for table in (found_claims, found_child_claims):
            connection.execute(delete(table).where(is_among(table.c.target, urls)))


def claims_named(connection: Connection, names: Collection[str]) -> Iterator[Claim]:
    """The claims on resources that have one of these ids or ARNs."""
    return (Claim(*row) for row in _CLAIMS_NAMED.rows(connection, names))


def children_of(connection: Connection, parents: Collection[str]) -> Iterator[ChildClaim]:
    return (ChildClaim(*row) for row in _CHILDREN_OF.rows(connection, parents))


def all_children_of(connection: Connection, parents: Collection[str]) -> list[ChildClaim]:
    """The claims by targets too."""
    return [ChildClaim(*row) for row in _ALL_CHILDREN_OF.rows(connection, parents)]


def containers_with(connection: Connection, account: str) -> set[str]:
    """Those in which some state holds a resource of the account."""
    holders = select(found_claims.c.target).where(found_claims.c.account == account)
    query = select(found_states.c.container).where(found_states.c.url.in_(holders))
    return set(connection.scalars(query))


def copies_of_targets(connection: Connection, urls: Collection[str]) -> set[str]:
    """Those that are old copies of a target's own state, such as one left behind by a move.

    A state that was split off by copying has the same lineage too, but no resource in common.
    """
    sharing = (
        select(found_states.c.url, found_states.c.lineage, claims.c.target)
        .join(found_claims, found_claims.c.target == found_states.c.url)
        .join(claims, claims.c.resource_id == found_claims.c.resource_id)
        .where(claims.c.resource_type == found_claims.c.resource_type)
        .distinct()
    )
    rows = Lookup(sharing, found_states.c.url).rows(connection, urls)
    lineages = targets.lineages(connection, {row.target for row in rows})
    return {row.url for row in rows if row.target in lineages.get(row.lineage, ())}
