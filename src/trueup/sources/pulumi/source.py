"""Pulumi as a source: refresh each project's stacks in the background, as a preview."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from trueup.aws.account_pool import AccountPool
from trueup.integrations.git.commands import secret_variables
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.model.estate.target import EVERY_STACK, Place, Target, TargetKind
from trueup.model.estate.workspace import Discovery
from trueup.model.remedies.fix import Fix
from trueup.ownership.owners import Holdings, OwnerFinder, Ownership, Search
from trueup.ownership.unread import unread_owners
from trueup.project import Project
from trueup.sources.children.undeclared import declared_on
from trueup.sources.children.unplanned import LiveChildren, read_children, with_children
from trueup.sources.observation import Observation
from trueup.sources.pulumi.cli import PulumiCli
from trueup.sources.pulumi.drift import read_export
from trueup.sources.pulumi.observe import (
    PulumiRead,
    compute_pulumi_findings,
    find_projects,
    read_project,
)
from trueup.sources.pulumi.revert import update
from trueup.sources.retire import unseen_targets
from trueup.sources.source import RevertContext, ScanInputs, Source, SourceScan
from trueup.store.estate import targets

_PROJECTS_AT_ONCE = 2


class PulumiSource(Source):
    tools = (Tool.PULUMI,)

    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        return bool(find_projects(project))

    def start(self, scan: ScanInputs) -> SourceScan:
        return PulumiScan(scan)

    def prepare_revert(self, context: RevertContext) -> AbstractContextManager[Fix]:
        return update(context)


class PulumiScan(SourceScan):
    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._pool = AccountPool(scan.options.jobs or scan.project.config.jobs or _PROJECTS_AT_ONCE)
        self._stacks: list[PulumiRead] = []
        self._children: dict[str, LiveChildren | None] = {}
        self._projects = self._start_projects()

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
        scan = self._scan
        self._stacks = [read for project in self._projects for read in project.result()]
        owned = {read.target: read.owned for read in self._stacks if read.owned}
        for held in owned.values():
            scan.accounts.add_used(
                {Place(c.account, c.region) for c in held.claims if c.account and c.region}
            )
        for read in self._stacks:
            if read.owned and read.refresh:
                # That provider's properties have other names, so what they declare is not known.
                classic = [c for c in read.owned.claims if "aws-native:" not in c.address]
                held = read.owned._replace(claims=classic)
                self._children[read.target] = read_children(scan, read.target, held)
        seen = {read.target for read in self._stacks}
        unread = unread_owners(scan.project, sorted(seen - owned.keys()))
        gone = (
            []
            if scan.options.states_only
            else unseen_targets(scan, TargetKind.PULUMI, seen, unread)
        )
        return Holdings(owned, unread, gone, finder=_NewStacks(scan))

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        for read in self._stacks:
            drifted = {step.old.get("id") for step in read.refresh.steps} if read.refresh else set()
            declared: dict[tuple[str, str, str], str] = {}
            claims = read.owned.claims if read.owned else ()
            for place in {(c.account, c.region) for c in claims if c.resource_id in drifted}:
                declared |= declared_on(ownership, drifted, *place)
            live = self._children.get(read.target)
            yield with_children(
                self._scan, compute_pulumi_findings(read, declared), live, ownership
            )

    def close(self) -> None:
        self._pool.close()

    def _start_projects(self) -> list[Future[list[PulumiRead]]]:
        project = self._scan.project
        options = self._scan.options
        if options.states_only or not options.wants_any(TargetKind.PULUMI):
            return []
        named = {target.folder for target in options.named(TargetKind.PULUMI)}
        stopping = self._pool.stopping
        return [
            self._pool.submit("", read_project, project, name, folder, self._wants, stopping)
            for name, folder in find_projects(project).items()
            if options.only is None or name in named
        ]

    def _wants(self, stack: Target) -> bool:
        whole_project = Target.pulumi(stack.folder, EVERY_STACK)
        return self._scan.options.wants(stack.name) or self._scan.options.wants(whole_project.name)


@dataclass(frozen=True)
class _NewStacks(OwnerFinder):
    """For a scan of some targets: the stacks that no scan has read yet."""

    scan: ScanInputs

    def latest(self, account: str | None, region: str | None) -> Search:
        return self._search

    @cached_property
    def _search(self) -> Search:
        if self.scan.options.only is None:
            return Search()
        find = partial(find_projects, self.scan.project)
        projects = self.scan.kept.ask(find_projects, find) if self.scan.kept else find()
        return Search.joined(self._new_in(name, folder) for name, folder in projects.items())

    def _new_in(self, name: str, folder: Path) -> Search:
        project = self.scan.project
        pulumi = PulumiCli(folder, project.config.timeout, secret_variables(project.config))
        try:
            stacks = [Target.pulumi(name, stack) for stack in pulumi.stacks()]
            with project.store.read() as connection:
                known = targets.known(connection, [stack.name for stack in stacks])
            held = [
                read_export(s.name, pulumi.export(s.label)) for s in stacks if s.name not in known
            ]
        except TrueupError as error:
            return Search(unsearched=[f"the Pulumi project {name} ({error})"])
        return Search.joined(Search(stack.claims, stack.children) for stack in held)
