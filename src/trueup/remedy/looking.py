"""Look at a finding again: in the store, or in the cloud."""

from collections.abc import Collection

from trueup.model.clock import now
from trueup.model.decision import sighting
from trueup.model.finding import Finding, Status, Tool
from trueup.model.scan import CoverageStatus
from trueup.remedy.request import Stop, StoppedError
from trueup.scan.options import ScanOptions
from trueup.scan.project import Project
from trueup.scan.run import scan
from trueup.store import findings


def reread(project: Project, finding_id: str) -> Finding:
    with project.store.read() as connection:
        return findings.get(connection, finding_id)


def rescan(project: Project, finding: Finding, targets: Collection[str] = ()) -> list[str]:
    """Scan the finding's own target, or those given. Returns why any of them failed."""
    own = not targets and finding.tool in (Tool.TOFU, Tool.TERRAFORM)
    only = frozenset(targets or [finding.workspace])
    options = ScanOptions(engine=finding.tool if own else None, only=only, trigger="remedy")
    coverage = scan(project, options).coverage
    return [f"{c.target}: {c.reason}" for c in coverage if c.status is CoverageStatus.FAILED]


def confirm_unmoved(project: Project, finding: Finding) -> None:
    """Stop unless a scan, now, sees the finding exactly as it was."""
    began = now()
    failures = rescan(project, finding)
    fresh = reread(project, finding.id)
    if fresh.status is Status.RESOLVED:
        raise StoppedError(Stop.STALE, "it is already gone")
    if fresh.last_seen is None or fresh.last_seen < began:
        why = next(iter(failures), "its scope was not fully checked")
        raise StoppedError(Stop.STALE, f"a scan could not confirm that it is still there: {why}")
    if sighting(fresh) != sighting(finding):
        raise moved(fresh)


def moved(fresh: Finding) -> StoppedError:
    message = f"the cloud or the code moved since the scan. It is now: {fresh.summary}"
    return StoppedError(Stop.STALE, message)
