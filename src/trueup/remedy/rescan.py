"""Before a write, `confirm_unchanged` scans again and stops if the finding has moved."""

from trueup.model.clock import now
from trueup.model.drift.decision import finding_hash
from trueup.model.drift.finding import Finding, Status, Tool
from trueup.model.drift.scan import CoverageStatus
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.project import Project
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.store.drift import findings
from trueup.store.estate import targets


def load_finding(project: Project, finding_id: str) -> Finding:
    with project.store.read() as connection:
        return findings.get(connection, finding_id)


def rescan(project: Project, *names: str) -> list[str]:
    """Scan targets, each with the engine of its last scan. Returns why any of them failed."""
    with project.store.read() as connection:
        tools = {name: target.tool for name, target in targets.known(connection, names).items()}
    by_engine: dict[Tool | None, set[str]] = {}
    for name in names:
        engine = tools[name].engine if name in tools else None
        by_engine.setdefault(engine, set()).add(name)
    return [
        f"{entry.target}: {entry.reason}"
        for engine, only in by_engine.items()
        for entry in scan(
            project, ScanOptions(engine, only=frozenset(only), trigger="remedy")
        ).coverage
        if entry.status is CoverageStatus.FAILED
    ]


def confirm_unchanged(project: Project, finding: Finding) -> None:
    """Stop unless a scan, now, sees the finding exactly as it was."""
    began = now()
    failures = rescan(project, finding.workspace)
    fresh = load_finding(project, finding.id)
    if fresh.status is Status.RESOLVED:
        raise StoppedError(Stop.STALE, "it is already gone")
    if fresh.last_seen is None or fresh.last_seen < began:
        why = next(iter(failures), "its scope was not fully checked")
        raise StoppedError(Stop.STALE, f"a scan could not confirm that it is still there: {why}")
    if finding_hash(fresh) != finding_hash(finding):
        message = f"the cloud moved since the scan. It is now: {fresh.summary}"
        raise StoppedError(Stop.STALE, message)
