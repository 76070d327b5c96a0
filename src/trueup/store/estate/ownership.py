"""Read-only queries on claims: which targets hold which resources, accounts and regions."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from trueup.model.drift.finding import Finding, Kind
from trueup.model.drift.scan import CoverageStatus
from trueup.model.estate.workspace import Claim
from trueup.store.drift.findings import matching
from trueup.store.schema import claims, findings, targets
from trueup.store.statements import Lookup

_FAILED = targets.c.status == CoverageStatus.FAILED
_HAS_CLAIMS = select(claims.c.target).where(claims.c.target == targets.c.name).exists()
_FAILED_WITHOUT_CLAIMS = select(targets.c.name).where(_FAILED, ~_HAS_CLAIMS)
_CLAIMS_NAMED = Lookup(select(claims), claims.c.resource_id, claims.c.arn)
_ACCOUNTS = Lookup(
    select(claims.c.account).group_by(claims.c.account).order_by(func.count().desc(), "account"),
    claims.c.target,
)


def claims_named(connection: Connection, names: Collection[str]) -> list[Claim]:
    """The claims on resources that have one of these ids or ARNs."""
    return [Claim(*row) for row in _CLAIMS_NAMED.rows(connection, names)]


def accounts_in_use(connection: Connection) -> set[str]:
    return set(filter(None, connection.scalars(select(claims.c.account).distinct())))


def regions_in_use(connection: Connection, account: str) -> set[str]:
    query = select(claims.c.region).where(claims.c.account == account).distinct()
    return set(filter(None, connection.scalars(query)))


def places_in_use(connection: Connection) -> list[tuple[str, str | None]]:
    """Each account and region that holds a claimed resource."""
    rows = connection.execute(select(claims.c.account, claims.c.region).distinct())
    return [(account, region) for account, region in rows if account]


def targets_in(connection: Connection, account: str) -> list[str]:
    query = select(claims.c.target).where(claims.c.account == account).distinct()
    return list(connection.scalars(query))


def claims_in(connection: Connection, accounts: Collection[str]) -> list[Claim]:
    """Those in these accounts, and those whose account is not known."""
    query = select(claims).where(claims.c.account.in_(accounts) | claims.c.account.is_(None))
    return [Claim(*row) for row in connection.execute(query)]


def targets_with_claims(connection: Connection) -> set[str]:
    return set(connection.scalars(select(targets.c.name).where(_HAS_CLAIMS)))


def accounts_by_share(connection: Connection, target: str) -> list[str]:
    """The accounts in which a target holds anything, the one with the most first."""
    return [row.account for row in _ACCOUNTS.rows(connection, [target]) if row.account]


def failed_without_claims(connection: Connection) -> list[str]:
    """Targets whose last scan failed, and of which no earlier scan left a claim."""
    return list(connection.scalars(_FAILED_WITHOUT_CLAIMS))


def failure_reasons(connection: Connection, most: int) -> dict[str, str | None]:
    query = select(targets.c.name, targets.c.reason).where(_FAILED).limit(most)
    return dict(connection.execute(query).all())


def unmanaged(connection: Connection) -> list[Finding]:
    """The standing findings about resources that no target holds."""
    return matching(connection, findings.c.kind == Kind.UNMANAGED, findings.c.resolved_at.is_(None))


def every_claim(connection: Connection) -> list[Claim]:
    return [Claim(*row) for row in connection.execute(select(claims))]
