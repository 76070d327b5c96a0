"""`import_targets` ranks the workspaces into which an unmanaged resource could be imported."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from trueup.model.drift.finding import Finding, Kind, Obstacles
from trueup.model.estate.target import Target
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.estate import targets

_NO_WAY = Obstacles(adopt=("",))
# The provider marks their required value as sensitive, so no import of one goes into code.
_ALWAYS_SENSITIVE = ("aws_ssm_parameter",)


def import_targets(connection: Connection, account: str | None, region: str | None) -> list[str]:
    """The workspaces that manage anything in that place, the one with the most first."""
    claims = targets.claims_where(connection, account=account or "")
    counts = Counter(claim.target for claim in claims if region in (None, claim.region))
    near = sorted(counts, key=lambda name: (-counts[name], name))
    return [name for name in near if Target.parse(name).is_workspace]


def with_homes(
    project: Project, found: Sequence[Finding], scanned: Collection[str]
) -> list[Finding]:
    """Note where an adoption has no workspace to go to, or must be told which.

    A `scanned` workspace comes first, since the store may also hold other repositories'.
    """

    @cache
    def obstacles(account: str | None, region: str | None) -> Obstacles:
        with project.store.read() as connection:
            names = import_targets(connection, account, region)
        if len(names) > 1:
            return Obstacles(home=next((n for n in names if n in scanned), names[0]))
        return Obstacles() if names else _NO_WAY

    def noted(finding: Finding) -> Finding:
        if finding.resource_type in _ALWAYS_SENSITIVE:
            return replace(finding, obstacles=_NO_WAY)
        return replace(finding, obstacles=obstacles(finding.account, finding.region))

    return [noted(f) if f.kind is Kind.UNMANAGED else f for f in found]
