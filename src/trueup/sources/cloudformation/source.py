"""CloudFormation as a source: list each region's stacks, and have AWS detect their drift."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager

from trueup.aws.client import AwsError
from trueup.model.finding import Tool
from trueup.model.fix import Fix
from trueup.model.scan import Coverage, CoverageStatus
from trueup.model.target import Place, Target, TargetKind
from trueup.project import Project
from trueup.sources.child_claim_index import declared_on
from trueup.sources.children.unplanned import with_children
from trueup.sources.cloudformation import stacks
from trueup.sources.cloudformation.observe import (
    StackRead,
    judge_stack,
    owned_by,
    read_stack,
)
from trueup.sources.cloudformation.revert import change_set
from trueup.sources.observation import Observation, store_knowledge
from trueup.sources.retire import retire
from trueup.sources.source import RevertContext, RunningScan, Source, SourceScan
from trueup.sources.terraform.discovery.workspaces import Discovery
from trueup.sources.unread import UnreadOwner, unread_owners
from trueup.store import targets
from trueup.store.targets import TargetRecord

_KINDS = (TargetKind.STACK, TargetKind.STACK_LIST)


class CloudFormationSource(Source):
    tools = (Tool.CLOUDFORMATION,)

    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        """Stacks are found in the accounts that other sources lead to."""
        return False

    def start(self, scan: RunningScan) -> SourceScan:
        return CloudFormationScan(scan)

    def prepare_revert(self, context: RevertContext) -> AbstractContextManager[Fix]:
        return change_set(context)


class CloudFormationScan(SourceScan):
    def __init__(self, scan: RunningScan) -> None:
        self._scan = scan
        self._lock = threading.Lock()
        self._listings: dict[Place, Future[list[Future[StackRead]]]] = {}
        self._stacks: list[StackRead] = []
        self._others: list[Observation] = []  # lists that failed, and stacks that are gone
        scan.accounts.on_place(self._list)
        for place in self._places_asked_for():
            self._list(place)
        for target in scan.options.named(TargetKind.STACK):
            self._list(target.place, every_stack=False)

    def read(self) -> None:
        scan = self._scan
        scan.options.progress("stacks", "reading")
        scan.accounts.wait()
        listed = set()
        for place, listing in sorted(self._listings.items()):
            try:
                self._stacks += [read.result() for read in listing.result()]
                listed.add(place)
            except AwsError as error:
                name = Target.stack_list(*place).name
                coverage = Coverage(name, CoverageStatus.PARTIAL, str(error))
                self._others.append(Observation(coverage, Tool.CLOUDFORMATION))
        scan.stack_places |= self._listings.keys()
        unread = [observation.coverage.target for observation in self._others]
        unread += [read.stack.name for read in self._stacks if read.resources is None]
        scan.unread += unread_owners(scan.project, unread)
        for read in self._stacks:
            if read.resources is not None:
                held = owned_by(read)
                coverage = Coverage(read.stack.name, CoverageStatus.CHECKED)
                seen = Observation(coverage, Tool.CLOUDFORMATION, [], held.claims, held.children)
                store_knowledge(scan.project, seen, scan.at)
            if read.unresolved:
                families = frozenset(read.unresolved)
                accounts = frozenset([read.stack.account])
                owner = UnreadOwner(read.stack.name, accounts, families, may_own_resources=False)
                scan.unread.append(owner)
        if listed:
            self._others += self._retire_gone(listed)
        scan.options.progress("stacks", None)

    def judge(self) -> Iterator[Observation]:
        drifted = [
            drift.get("PhysicalResourceId")
            for read in self._stacks
            if read.detection
            for drift in read.detection.drifts
            if drift.get("PropertyDifferences")
        ]
        declared = declared_on(self._scan.project, drifted)
        yield from self._others
        for read in self._stacks:
            observation = judge_stack(read, declared)
            yield (
                observation
                if read.skipped
                else with_children(self._scan, observation, owned_by(read))
            )

    def _places_asked_for(self) -> set[Place]:
        """An inventory cannot be judged without the stacks that may own what it lists."""
        named = self._scan.options.named
        inventories = {target.place for target in named(TargetKind.INVENTORY)}
        places = inventories | {target.place for target in named(TargetKind.STACK_LIST)}
        if inventories:
            with self._scan.project.store.read() as connection:
                known = [Target.parse(name) for name in targets.known(connection)]
            places |= {
                target.place
                for target in known
                if target.kind is TargetKind.INVENTORY
                and Place(target.account, None) in inventories
            }
        return places

    def _list(self, place: Place, every_stack: bool = True) -> None:
        account, region = place
        with self._lock:
            if region and place not in self._listings:
                asked = (account, region, every_stack)
                self._listings[place] = self._scan.pool.submit(account, self._read_stacks, *asked)

    def _read_stacks(self, account: str, region: str, every_stack: bool) -> list[Future[StackRead]]:
        scan = self._scan
        client = scan.cloud.client(account, "cloudformation", region)
        settings = scan.project.config.cloudformation
        reads = []
        for described in stacks.stacks(client):
            stack = Target.stack(account, region, described["StackName"])
            if every_stack or scan.options.wants(stack.name):
                asked = (client, stack, described, settings, scan.pool.stopping)
                reads.append(scan.pool.submit(account, read_stack, *asked))
        return reads

    def _retire_gone(self, listed: set[Place]) -> list[Observation]:
        seen = {read.stack.name for read in self._stacks}

        def is_gone(known: TargetRecord) -> bool:
            target = Target.parse(known.coverage.target)
            in_sight = target.place in listed and self._scan.options.wants(target.name)
            return target.kind in _KINDS and in_sight and target.name not in seen

        return retire(self._scan, is_gone)
