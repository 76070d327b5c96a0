"""Many findings as a few rows with counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trueup.model.drift.finding import Finding, Kind, Severity
from trueup.model.text import counted, join_truncated, truncate
from trueup.report.table import aligned


@dataclass(frozen=True, slots=True)
class Group:
    severity: Severity
    kind: Kind
    resource_type: str
    findings: Sequence[Finding]

    @property
    def places(self) -> str:
        names = sorted(set(map(deployed_as, self.findings)))
        return join_truncated(names, 2) if len(names) < 3 else counted(len(names), "target")


def deployed_as(finding: Finding) -> str:
    """What its owner deploys: a StackSet, a root stack with all its nested ones, or the target."""
    if finding.stack_set:
        return f"StackSet {finding.stack_set}"
    return finding.root_stack or finding.workspace


def by_stack_set(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The same drift in many instances of a StackSet is one list. Any other finding is alone."""
    grouped: dict[object, list[Finding]] = defaultdict(list)
    for f in findings:
        alike = (f.stack_set, f.address, f.kind, f.severity, f.summary, len(f.changes))
        grouped[alike if f.stack_set else f.id].append(f)
    return list(grouped.values())


def groups_of(findings: Iterable[Finding]) -> list[Group]:
    """The most severe first, and then the largest."""
    grouped = defaultdict(list)
    for finding in findings:
        grouped[finding.severity, finding.kind, finding.resource_type].append(finding)
    groups = [Group(*key, members) for key, members in grouped.items()]
    return sorted(groups, key=lambda g: (-g.severity.rank, -len(g.findings), g.resource_type))


def group_lines(findings: Iterable[Finding], most: int) -> list[str]:
    """At most `most` lines. The last counts whatever has no row."""
    groups = groups_of(findings)
    shown = groups if len(groups) <= most else groups[: most - 1]
    digits = max((len(str(len(group.findings))) for group in shown), default=0)
    rows = [
        (
            f"{len(g.findings):{digits}}",
            g.severity,
            g.kind,
            g.resource_type,
            truncate(g.places, 50),
        )
        for g in shown
    ]
    lines = aligned(rows).splitlines()
    if rest := groups[len(shown) :]:
        number = sum(len(group.findings) for group in rest)
        lines.append(f"and {number} more in {len(rest)} groups, none above {rest[0].severity}")
    return lines
