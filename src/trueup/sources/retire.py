"""`unseen_targets` finds the stacks, state files and other targets that no longer exist."""

from collections.abc import Callable, Collection, Sequence

from trueup.model.estate.target import TargetKind, kind_of
from trueup.ownership.unread import UnreadOwner
from trueup.project import Project
from trueup.sources.source import ScanInputs
from trueup.store.estate import targets
from trueup.store.estate.targets import TargetRecord
from trueup.store.service import watchlist


def targets_where(project: Project, is_gone: Callable[[TargetRecord], bool]) -> list[str]:
    with project.store.read() as connection:
        return [name for name, known in targets.known(connection).items() if is_gone(known)]


def unseen_targets(
    scan: ScanInputs, kind: TargetKind, seen: Collection[str], unread: Sequence[UnreadOwner] = ()
) -> list[str]:
    """The project's targets of one kind that a scan of everything did not come across."""
    if scan.options.only is not None:
        return []
    if any(kind_of(owner.target) is kind for owner in unread):
        return []  # it may be behind that failure

    kept = set(seen)
    if kind is TargetKind.ACCOUNT:  # a service writes a record for each account that it watches
        with scan.project.store.read() as connection:
            kept.update(watchlist.names(connection))

    def is_gone(known: TargetRecord) -> bool:
        ours = known.kind is kind and known.root == scan.project.root
        return ours and known.coverage.target not in kept

    return targets_where(scan.project, is_gone)
