"""`readiness` lists every way in which a rebuild from the code would differ from what runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from trueup.governance.evidence import GovernanceEvidence
from trueup.model.clock import format_duration
from trueup.model.drift.finding import Finding, Kind, Status, by_urgency
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.tags import plain_arn
from trueup.model.estate.target import Target
from trueup.model.text import join_truncated
from trueup.report.wording import change_lines, subject
from trueup.store.database import Connection
from trueup.store.estate import targets
from trueup.store.tags import writes

_NOT_LOOKED_AT = (CoverageStatus.FAILED, CoverageStatus.SKIPPED)
_EFFECTS = {
    Kind.CHANGED: "A rebuild would lose this change.",
    Kind.HIDDEN: "A rebuild would use the code's value: ignore_changes does not apply at creation.",
    Kind.ATTACHED: "A rebuild would make the resource without this addition.",
    Kind.DELETED: "A rebuild would make this again, though it no longer runs.",
    Kind.UNMANAGED: "No code would make this again.",
    Kind.UNAPPLIED: "A rebuild would include code that has never been applied.",
}


@dataclass(frozen=True, slots=True)
class RebuildDifference:
    workspace: str
    resource: str
    effect: str
    changes: tuple[str, ...]
    finding: str | None = None
    kind: Kind | None = None
    status: Status | None = None
    due: datetime | None = None


@dataclass(frozen=True, slots=True)
class Gap:
    target: str
    reason: str


@dataclass(frozen=True, slots=True)
class Readiness:
    workspaces: list[str]
    differences: list[RebuildDifference]
    not_checked: list[Gap]

    @property
    def exit_code(self) -> int:
        return 1 if self.not_checked else 2 if self.differences else 0


def readiness(
    connection: Connection, evidence: GovernanceEvidence, just_seen: Sequence[Coverage] = ()
) -> Readiness:
    """Of the workspaces under `recovery`, or of them all if it names none.

    `just_seen` is the coverage of a scan made for the purpose, in which every gap counts.
    """
    settings = evidence.config.recovery
    names = [name for name in evidence.code if not settings.workspaces or settings.covers(name)]
    inventories = evidence.inventories_of(names)
    covered = {*names, *inventories}
    found = (f for f in evidence.unresolved if f.workspace in covered and _affects_a_rebuild(f))
    differences = [_difference(finding) for finding in sorted(found, key=by_urgency)]
    unchecked = {name: _why_unchecked(evidence, name) for name in (*names, *sorted(inventories))}
    unchecked |= {
        entry.target: f"{entry.status}: {entry.reason}"
        for entry in just_seen
        if entry.status is not CoverageStatus.CHECKED
        and (
            entry.target in unchecked
            or (settings.covers(entry.target) and Target.parse(entry.target).is_workspace)
        )
    }
    gaps = [Gap(name, why) for name, why in unchecked.items() if why]
    gaps += [
        Gap(pattern, "`recovery.workspaces` names it, and no scanned workspace matches")
        for pattern in settings.workspaces
        if not any(map(settings.model_copy(update={"workspaces": (pattern,)}).covers, names))
    ]
    return Readiness(names, [*differences, *_own_tags(connection, names)], gaps)


def _affects_a_rebuild(finding: Finding) -> bool:
    """Every finding does, except an unmanaged resource that the allowlist expects."""
    return finding.kind is not Kind.UNMANAGED or finding.status is not Status.EXPECTED


def _difference(finding: Finding) -> RebuildDifference:
    return RebuildDifference(
        finding.workspace,
        subject(finding),
        _EFFECTS[finding.kind],
        tuple(change_lines(finding)),
        finding.id,
        finding.kind,
        finding.status,
        finding.due,
    )


def _why_unchecked(evidence: GovernanceEvidence, name: str) -> str | None:
    """A partial quick scan leaves no gap if a complete scan is recent."""
    target = evidence.targets.get(name)
    why = evidence.why_unchecked(name)
    if target is None or target.complete_at is None or target.coverage.status in _NOT_LOOKED_AT:
        return why
    age = evidence.at - target.complete_at
    is_old = age > evidence.config.full_scan_after
    return f"its last complete scan is {format_duration(age)} old" if is_old else None


def _own_tags(connection: Connection, names: Sequence[str]) -> Iterator[RebuildDifference]:
    """Tags that trueup wrote are never drift, and are in no code either."""
    for name in names:
        held = targets.claims_of(connection, name)
        addresses = {plain_arn(claim.arn): claim.address for claim in held if claim.arn}
        keys: dict[str, list[str]] = {}
        for write in writes.on_resources(connection, addresses):
            keys.setdefault(addresses[write.arn], []).append(write.key)
        for address, written in sorted(keys.items()):
            effect = "A rebuild would lack these tags until trueup wrote them again."
            yield RebuildDifference(
                name, address, effect, (f"+ tags {join_truncated(sorted(written), 50)}",)
            )
