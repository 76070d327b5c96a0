"""CloudFormation as a source: list each region's stacks, read them, and choose how to revert."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

from trueup.aws.client import AwsError
from trueup.aws.cloud_control import CloudControl
from trueup.aws.pagination import is_unserved
from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus, Gap
from trueup.model.estate.target import Place, Target, TargetKind
from trueup.model.estate.workspace import Discovery
from trueup.model.remedies.fix import Fix
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.ownership.owners import Holdings, Ownership
from trueup.ownership.unread import UnreadOwner, unread_owners
from trueup.project import Project
from trueup.sources.children.undeclared import declared_on
from trueup.sources.children.unplanned import LiveChildren, read_children, with_children
from trueup.sources.cloudformation import patch, stacks
from trueup.sources.cloudformation.cdk import Assemblies, construct_of, is_from_cdk
from trueup.sources.cloudformation.compare import Resource, Surroundings
from trueup.sources.cloudformation.findings import compute_stack_findings
from trueup.sources.cloudformation.latest import StackFinder
from trueup.sources.cloudformation.live import remembered
from trueup.sources.cloudformation.observe import (
    DriftCheck,
    StackRead,
    existing_claims,
    listed_claims,
    read_stack,
)
from trueup.sources.cloudformation.revert import change_set
from trueup.sources.cloudformation.stacks import Description
from trueup.sources.cloudformation.trail import Trail
from trueup.sources.observation import Observation
from trueup.sources.references import References
from trueup.sources.source import RevertContext, ScanInputs, Source, SourceScan
from trueup.store.drift import findings
from trueup.store.estate import targets

_KINDS = (TargetKind.STACK, TargetKind.STACK_LIST)
_LIST_DENIED = Gap("stacks", "Allow the read (`trueup guardrails iam` prints the policy).")


class CloudFormationSource(Source):
    tools = (Tool.CLOUDFORMATION,)

    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        """Stacks are found in the accounts that other sources lead to."""
        return False

    def start(self, scan: ScanInputs) -> SourceScan:
        return CloudFormationScan(scan)

    def prepare_revert(self, context: RevertContext) -> AbstractContextManager[Fix]:
        """A change set restores what drift detection sees, and a patch the rest."""
        finding = context.finding
        with context.project.store.read() as connection:
            last = remembered(connection, finding.workspace).get(str(finding.address))
        undetected = last.undetected if last else ()
        patched = [c for c in context.changes if not c.planned or c.attribute in undetected]
        if not patched:
            return change_set(context)
        if len(patched) < len(context.changes):
            message = (
                f"no change set would restore {patched[0].attribute}; "
                f"revert that first, with --attribute {patched[0].attribute}"
            )
            raise StoppedError(Stop.UNFIXABLE, message)
        return patch.patch(context)

    def prepare_undo(self, context: RevertContext, record: Any) -> AbstractContextManager[Fix]:
        return patch.unpatch(context, record)

    def undo_differences(self, project: Project, finding: Finding, record: Any) -> list[str]:
        return patch.undo_differences(project, finding, record)


class CloudFormationScan(SourceScan):
    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._references = References(scan.cloud)
        self._trail = Trail(scan)
        self._assemblies = Assemblies(scan.project)
        self._lock = threading.Lock()
        self._listings: dict[Place, Future[list[Future[StackRead]]]] = {}
        self._stacks: list[StackRead] = []
        self._described: dict[str, Description] = {}
        self._children: dict[str, LiveChildren | None] = {}
        self._unlisted: list[Coverage] = []  # the places whose stacks could not be listed
        scan.accounts.on_place(self._list)
        for place in self._places_asked_for():
            self._list(place)
        for target in scan.options.named(TargetKind.STACK):
            self._list(target.place, every_stack=False)

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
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
                gaps = NOT_MENDABLE if is_unserved(error) else (_LIST_DENIED,)
                self._unlisted.append(Coverage(name, CoverageStatus.PARTIAL, str(error), gaps))
        readable = [read for read in self._stacks if read.resources is not None]
        for read in readable:
            if not read.skipped:
                name = read.stack.name
                self._children[name] = read_children(scan, name, existing_claims(read))
        scan.options.progress("stacks", None)
        return Holdings(
            {read.stack.name: listed_claims(read) for read in readable},
            self._unread(),
            self._gone(listed) if listed else (),
            stack_places=set(self._listings),
            finder=StackFinder(scan, self._described),
        )

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        yield from (Observation(coverage, Tool.CLOUDFORMATION) for coverage in self._unlisted)
        for read in self._stacks:
            children = self._children.get(read.stack.name)
            observation = self._judged(read, children, ownership)
            observation = with_children(self._scan, observation, children, ownership)
            yield replace(observation, findings=self._placed(read, observation.findings))

    def _judged(
        self, read: StackRead, children: LiveChildren | None, ownership: Ownership
    ) -> Observation:
        scan = self._scan
        families = defaultdict(set)  # the kinds of child on each resource, by its id
        for held in read.children:
            families[held.parent].add(held.family)
        found = children.read.found if children else []
        built_in = children.read.built_in if children else []
        for claim, family in [*built_in, *((claim, child.family) for claim, child in found)]:
            families[str(claim.resource_id)].add(family)
        # Asking who else holds a child may search for states, so ask only where one may differ.
        drifts = read.detection.drifts if read.detection else []
        parents = [d.get("PhysicalResourceId") for d in drifts if d.get("PropertyDifferences")]
        parents += [claim.resource_id for claim, _ in found]
        declared = declared_on(ownership, set(parents), *read.stack.place)

        def surroundings(name: str, resource: Resource) -> Surroundings:
            rules = scan.project.config.secret_attributes
            by_a_person = partial(self._trail.shows_a_person, resource, read.remembered.get(name))
            held = families[resource.physical_id]
            return Surroundings(declared, held, rules, self._references, by_a_person)

        with scan.project.store.read() as connection:
            earlier = findings.unresolved(connection, [read.stack.name])
        return compute_stack_findings(read, declared, earlier, surroundings, scan.at)

    def _placed(self, read: StackRead, found: Sequence[Finding]) -> list[Finding]:
        """Add what the stack is part of, and where a CDK app makes each resource."""
        described = self._described[read.stack.name]
        root = Target.stack(read.stack.account, str(read.stack.region), stacks.root_name(described))
        stack_set = stacks.stack_set_of(described)
        part_of = root.name if root.name != read.stack.name else None
        has_constructs = found and is_from_cdk(read.template)
        placed = []
        for finding in found:
            finding = replace(finding, root_stack=part_of, stack_set=stack_set)
            if has_constructs:
                name = str(finding.address)
                path, line = self._assemblies.place(root, name, construct_of(read.template, name))
                finding = replace(finding, construct=path, location=line)
            placed.append(finding)
        return placed

    def _unread(self) -> list[UnreadOwner]:
        project = self._scan.project
        unread = [
            replace(owner, is_mendable=bool(coverage.open_gaps))
            for coverage in self._unlisted
            for owner in unread_owners(project, [coverage.target])
        ]
        unread += unread_owners(
            project, [r.stack.name for r in self._stacks if r.resources is None]
        )
        return unread + [
            UnreadOwner(
                read.stack.name,
                frozenset([read.stack.account]),
                frozenset(read.unresolved),
                may_own_resources=False,
                is_mendable=False,
            )
            for read in self._stacks
            if read.unresolved
        ]

    def _places_asked_for(self) -> set[Place]:
        """An inventory cannot be judged without the stacks that may own what it lists."""
        named = self._scan.options.named
        inventories = {target.place for target in named(TargetKind.INVENTORY)}
        places = inventories | {target.place for target in named(TargetKind.STACK_LIST)}
        for account in (place.account for place in inventories if place.region is None):
            with self._scan.project.store.read() as connection:
                known = targets.names_starting(connection, f"{TargetKind.INVENTORY}:{account}/")
            places |= {t.place for t in map(Target.parse, known) if t.kind is TargetKind.INVENTORY}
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
        control = CloudControl(scan.cloud, account, region)
        reads = []
        for described in stacks.stacks(client):
            stack = Target.stack(account, region, described["StackName"])
            if every_stack or scan.options.wants(stack.name):
                self._described[stack.name] = described
                reads.append(scan.pool.submit(account, self._read_stack, client, control, stack))
        return reads

    def _read_stack(self, client: Any, control: CloudControl, stack: Target) -> StackRead:
        scan = self._scan
        described = self._described[stack.name]
        with scan.project.store.read() as connection:
            last = remembered(connection, stack.name)
        check = DriftCheck(
            scan.project.config.cloudformation,
            control,
            self._references,
            scan.pool.stopping,
            last,
            partial(self._trail.is_due, described),
        )
        return read_stack(client, stack, described, check)

    def _gone(self, listed: set[Place]) -> list[str]:
        seen = {read.stack.name for read in self._stacks}
        with self._scan.project.store.read() as connection:
            prefixes = (
                f"{kind}:{account}/{region}" for kind in _KINDS for account, region in listed
            )
            known = {
                name for start in prefixes for name in targets.names_starting(connection, start)
            }
        return [
            target.name
            for target in map(Target.parse, sorted(known - seen))
            if target.kind in _KINDS and target.place in listed
            if self._scan.options.wants(target.name)
        ]
