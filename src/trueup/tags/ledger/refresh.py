"""`read_estate` gives a tag command its resources and owners, after a scan if one is needed."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from trueup.model.clock import format_duration, now
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.target import TargetKind, kind_of
from trueup.project import Project
from trueup.scan.run import scan
from trueup.sources.cloud import cloud_for
from trueup.sources.options import Progress, ScanOptions, no_progress
from trueup.sources.workspaces.review import why_busy
from trueup.store.estate import targets
from trueup.tags.aws.api import TagApi
from trueup.tags.ledger.ledger import WORKER, Ledger, open_ledger
from trueup.tags.ledger.ownership_index import ManifestCache, OwnershipIndex
from trueup.tags.ledger.scanned_manifests import scanned_manifests
from trueup.tags.repair import Repairer
from trueup.terraform import NEEDS_FULL_SCAN, find_workspaces, settings_of


@dataclass(frozen=True, slots=True)
class TagEstate:
    project: Project
    ledger: Ledger
    index: OwnershipIndex
    gaps: tuple[Coverage, ...]  # targets whose resources may be missing from the index
    listed_at: datetime | None = None  # of the oldest scan that the index rests on

    @property
    def failed(self) -> bool:
        return any(gap.status is CoverageStatus.FAILED for gap in self.gaps)

    def repairer(self) -> Repairer:
        api = TagApi(cloud_for(self.project))
        workspaces = {workspace.target: workspace for workspace in find_workspaces(self.project)}

        def busy(name: str) -> str | None:
            return why_busy(self.project, workspaces[name]) if name in workspaces else None

        return Repairer(api, self.ledger, self.project.config.tags, self.index, busy=busy)


def read_estate(
    project: Project,
    who: str = WORKER,
    say: Callable[[str], object] = lambda _: None,
    progress: Progress = no_progress,
) -> TagEstate:
    if why := why_scan(project):
        say(f"Scanning, because {why}.")
        scan(project, ScanOptions(trigger="tags", progress=progress))
    with project.store.read() as connection:
        known = targets.known(connection).values()
    read = [t.scanned_at for t in known if t.coverage.status is not CoverageStatus.SKIPPED]
    listed_at = min(read, default=now())
    if not why:
        say(f"Using the scan of {format_duration(now() - listed_at)} ago.")
    ledger = open_ledger(project.config, project.store, who)
    index = ManifestCache(ledger, project.config.tags.max_age).current()
    gaps = tuple(target.coverage for target in known if _may_hide_resources(target))
    return TagEstate(project, ledger, index, gaps, listed_at)


def _may_hide_resources(target: targets.TargetRecord) -> bool:
    """A state or stack names all of its resources, even if a scan read only some of them."""
    coverage = target.coverage
    is_a_listing = target.kind in (TargetKind.INVENTORY, TargetKind.STACK_LIST, TargetKind.ACCOUNT)
    if coverage.status is CoverageStatus.PARTIAL:
        return is_a_listing and bool(coverage.open_gaps)
    return coverage.status is CoverageStatus.FAILED


def why_scan(project: Project) -> str | None:
    with project.store.read() as connection:
        known = targets.known(connection)
    index = OwnershipIndex(scanned_manifests(project.store), project.config.tags.max_age)
    manifests = {manifest.target: manifest for manifest in index.manifests}
    if not known:
        return "nothing here has been scanned"
    for workspace in find_workspaces(project):
        manifest = manifests.get(workspace.target)
        if manifest is None or known[workspace.target].root != project.root:
            return f"{workspace.target} has not been scanned"
        if manifest.settings != settings_of(workspace):
            return f"the variables of {workspace.target} have changed"
        if any(ownership.doubt == NEEDS_FULL_SCAN for ownership in manifest.resources):
            return f"the last scan of {workspace.target} did not look under ignore_changes"
    for manifest in manifests.values():
        if stale := index.stale(manifest):
            return stale
        if manifest.remote_state:
            return f"the state of {manifest.target} is remote, and may have moved"
    listings = [target for name, target in known.items() if kind_of(name) is TargetKind.INVENTORY]
    listed = [t.scanned_at for t in listings if t.coverage.status is not CoverageStatus.SKIPPED]
    too_old = not listed or now() - min(listed) > project.config.tags.max_age
    if project.config.inventory.enabled and too_old:
        return "no recent scan has listed what is unmanaged"
    failed = [name for name, t in known.items() if t.coverage.status is CoverageStatus.FAILED]
    return f"the last scan of {failed[0]} failed" if failed else None
