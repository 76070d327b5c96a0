"""Which of a stack's resources a quick scan reads whole. Any other scan reads them all.

A resource is read if something points to it: a stack operation, drift, an event or a write in
CloudTrail. The rest are read once in each `reread_after`.
"""

from trueup.aws.inventory.digests import BulkReader
from trueup.aws.single_flight import SingleFlight
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import Claim
from trueup.sources.cloudformation.live import operation_of
from trueup.sources.cloudformation.observe import StackRead
from trueup.sources.cloudformation.stacks import Description
from trueup.sources.source import ScanInputs
from trueup.sources.workspaces.quick.selection import Writes, writes_in


class Rotation:
    """For one scan. Safe to share between threads."""

    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._bulk = BulkReader(scan.lister)
        self._asked = SingleFlight()

    def is_due(self, described: Description, read: StackRead, claim: Claim) -> bool:
        scan = self._scan
        last = read.remembered.get(claim.address)
        if not scan.options.quick or last is None:
            return True
        baseline = last.baseline
        names = {name for name in (claim.resource_id, claim.arn) if name}
        names |= {name.rpartition("/")[2] for name in names}
        if (
            scan.at - last.read_at >= scan.project.config.reread_after
            or baseline.operation != operation_of(described)
            or any((baseline.drifted, baseline.exposed, baseline.differed))
            or (read.detection and claim.address in read.detection.drifted)
            or names & scan.options.written
        ):
            return True
        writes = self._writes(read.stack.place)
        return writes is not None and writes.name(names, last.read_at)

    def _writes(self, place: Place) -> Writes | None:
        since = self._scan.at - self._scan.project.config.reread_after
        return self._asked.ask(place, lambda: writes_in(self._bulk, [place], since))
