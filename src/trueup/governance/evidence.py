"""`gather` reads from the store, once, all that the report and `recovery` judge by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from trueup.config.schema import Config
from trueup.model.drift.finding import Finding, Kind, Status, Tool
from trueup.model.estate.target import Target, TargetKind, kind_of
from trueup.store.database import Connection
from trueup.store.drift import finding_trail, tallies
from trueup.store.drift import history as past
from trueup.store.drift.finding_trail import TrailTimes
from trueup.store.drift.history import FindingTransition
from trueup.store.estate import targets
from trueup.store.estate.targets import TargetRecord
from trueup.store.triage import audit


@dataclass(frozen=True, slots=True)
class GovernanceEvidence:
    config: Config
    since: datetime
    at: datetime
    findings: Mapping[str, Finding]  # those that were unresolved at some time in the period
    moves: Sequence[FindingTransition]  # from the very first scan
    targets: Mapping[str, TargetRecord]
    places: Mapping[str, set[tuple[str, str | None]]]
    scanned_days: frozenset[str]
    trail: TrailTimes

    @property
    def unresolved(self) -> list[Finding]:
        return [f for f in self.findings.values() if f.status is not Status.RESOLVED]

    @property
    def open_drift(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.is_open_drift]

    @property
    def overdue(self) -> list[Finding]:
        return [f for f in self.open_drift if f.due and f.due <= self.at]

    @property
    def code(self) -> dict[str, TargetRecord]:
        """The workspaces and stacks. A saved plan is only a glimpse of one."""
        return {
            name: target
            for name, target in self.targets.items()
            if target.tool is not Tool.PLAN_FILE and Target.parse(name).has_code
        }

    def of_kind(self, kind: TargetKind) -> dict[str, TargetRecord]:
        return {name: target for name, target in self.targets.items() if kind_of(name) is kind}

    def inventories_of(self, names: Sequence[str]) -> set[str]:
        """The inventories that would list what stands beside these targets' resources."""
        used = {place for name in names for place in self.places.get(name, ())}
        return {
            Target.inventory(account, where).name
            for account, region in used
            for where in (region, None)
        }

    def why_unchecked(self, name: str) -> str | None:
        """None if its latest scan was complete, or a quick one that builds on a complete one."""
        if name not in self.targets:
            return "it has never been scanned"
        target = self.targets[name]
        if target.is_up_to_date(target.scanned_at, self.config.full_scan_after):
            return None
        return f"{target.coverage.status}: {target.coverage.reason}"


def is_drift(graded: Finding | FindingTransition) -> bool:
    """Drift that is acknowledged or excepted is still there."""
    settled = graded.status in (Status.RESOLVED, Status.EXPECTED)
    return graded.kind is not Kind.UNAPPLIED and not settled


def gather(
    connection: Connection, config: Config, since: datetime, at: datetime, history: bool = True
) -> GovernanceEvidence:
    return GovernanceEvidence(
        config,
        since,
        at,
        past.findings_since(connection, since),
        list(past.moves(connection)) if history else [],
        targets.known(connection),
        past.places(connection),
        frozenset(tallies.of(connection, tallies.Topic.SCANS)),
        TrailTimes(audit.of_action(connection, finding_trail.ACTION) if history else ()),
    )
