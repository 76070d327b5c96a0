"""What CloudTrail tells a scan of stacks: which resources to read, and what a person changed.

A quick scan reads a resource whole only if something points to it: a stack operation, drift, an
event or a write. The rest are read once in each `reread_after`. Any other scan reads them all.
"""

from dataclasses import replace

from trueup.aws.cloudtrail.attribution import EventIndex, with_actor
from trueup.aws.inventory.digests import BulkReader
from trueup.aws.services import is_global
from trueup.aws.single_flight import SingleFlight
from trueup.model.drift.finding import ActorKind, Change, Kind
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import Claim
from trueup.sources.cloudformation.compare import Resource
from trueup.sources.cloudformation.drift import finding_on
from trueup.sources.cloudformation.live import Remembered, operation_of
from trueup.sources.cloudformation.observe import StackRead
from trueup.sources.cloudformation.stacks import Description
from trueup.sources.source import ScanInputs
from trueup.sources.workspaces.quick.selection import Writes, writes_in


class Trail:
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

    def shows_a_person(
        self, resource: Resource, last: Remembered | None, changes: tuple[Change, ...]
    ) -> bool:
        """Whether a person made these changes since the last reading, and not through a tool."""
        settings = self._scan.project.config.attribution
        if last is None or not settings.enabled:
            return False
        stack = resource.stack
        region = None if is_global(resource.type_name) else stack.region
        history = self._bulk.events(stack.account, region, last.read_at)
        if history is None:
            return False
        listed = {
            "LogicalResourceId": "",
            "ResourceType": resource.type_name,
            "PhysicalResourceId": resource.physical_id,
        }
        finding = replace(finding_on(stack, listed, Kind.CHANGED, {}, ()), changes=changes)
        calls = self._asked.ask(
            (stack.account, region, last.read_at), lambda: EventIndex(history.records)
        )
        actor = with_actor(finding, calls, settings).actor
        people = (ActorKind.PERSON, ActorKind.BREAK_GLASS)
        return actor is not None and actor.kind in people and not actor.through

    def _writes(self, place: Place) -> Writes | None:
        since = self._scan.at - self._scan.project.config.reread_after
        return self._asked.ask(place, lambda: writes_in(self._bulk, [place], since))
