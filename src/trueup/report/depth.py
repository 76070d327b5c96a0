"""How deep the check of a finding's resource went."""

from typing import NamedTuple

from trueup.aws.services import families_of
from trueup.model.drift.finding import Finding, Kind, Tool


class Depth(NamedTuple):
    """Families of children, by their names."""

    read: list[str]
    not_read: list[str]

    def __str__(self) -> str:
        said = ", ".join(self.read) or "none"
        return f"{said}; not read: {', '.join(self.not_read)}" if self.not_read else said


def depth_of(finding: Finding, coverage_reason: str | None) -> Depth:
    """`coverage_reason` is that of the latest scan of the finding's target."""
    depth = Depth([], [])
    for family in families_of(finding.resource_type):
        is_read = f"{family.name} could not be read" not in (coverage_reason or "")
        if finding.tool is Tool.PLAN_FILE:
            is_read = bool(family.shown_in)
        if finding.kind in (Kind.UNMANAGED, Kind.DELETED):
            is_read = False
        (depth.read if is_read else depth.not_read).append(family.name)
    return depth
