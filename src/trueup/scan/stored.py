"""What the store knows now, in the shape of a scan's result."""

from trueup.model.clock import now
from trueup.model.drift.scan import ScanResult
from trueup.project import Project
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.triage.suppressions.exceptions import expire


def stored_result(project: Project, with_resolved: bool = False) -> ScanResult:
    expire(project)
    with project.store.read() as connection:
        known = targets.known(connection).values()
        return ScanResult(
            now(),
            tuple(findings.unresolved(connection)),
            tuple(target.coverage for target in known),
            warnings=tuple(warning for target in known for warning in target.warnings),
            resolved=tuple(findings.resolved(connection) if with_resolved else ()),
        )
