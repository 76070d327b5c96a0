"""Tell, without planning, which of a workspace's resources have moved since they were last read.

For each workspace or state, a scan calls `watch`, and then `select` for what has moved and `due`
for what no bulk call shows. It reads those, or calls `carry` if there are none. It passes the
result through `note`, and at its end stores `next_scan_state`.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from trueup.aws.children.reads import ChildReader
from trueup.aws.inventory.digests import BulkReader
from trueup.aws.inventory.lister import Lister
from trueup.model.clock import now
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.estate.workspace import Workspace
from trueup.ownership.owners import stored_child_claims
from trueup.project import Project
from trueup.sources.observation import Observation
from trueup.sources.workspaces.planning.planner import PlannedWorkspace
from trueup.sources.workspaces.quick.coverage import describe
from trueup.sources.workspaces.quick.fingerprint import (
    CloudReaders,
    WorkspaceFingerprint,
    cloud_digests,
    short_digest,
    take_fingerprint,
)
from trueup.sources.workspaces.quick.readings import LastReading, PlanReading, confirmed_readings
from trueup.sources.workspaces.quick.reread import Reread
from trueup.sources.workspaces.quick.selection import DELAY, Selection, writes_in
from trueup.sources.workspaces.refresh.places import OpenedState
from trueup.store.estate import targets
from trueup.terraform.engine.code_fingerprint import CodeFingerprint

TOPIC = "watch"
_VERSION = version("trueup")
_FORM_OF_CLAIMS = 3  # raising it makes every workspace's next scan a full one
_NOT_IN_THE_PLAN = PlanReading(0, is_settled=False)
_FEW = 50


@dataclass(frozen=True, slots=True)
class _LastWatch:
    digest: str  # of the code, the variables and the state
    claims: str  # a digest of what other targets declare on its resources
    planned_at: datetime  # in full
    checked_at: datetime
    named: list[str]
    readings: dict[str, LastReading] = field(default_factory=dict)
    read_until: datetime | None = None  # the end of the last scan that read any
    children: dict[str, str] = field(default_factory=dict)  # a digest, by their parent
    unserved: list[str] = field(default_factory=list)  # what the last full plan could not read
    needs_a_plan: list[str] = field(
        default_factory=list
    )  # the provider alone reads these otherwise


_LAST_WATCH = TypeAdapter(_LastWatch)


@dataclass(slots=True)
class _Watch:
    """One workspace in one scan."""

    current: WorkspaceFingerprint
    last: _LastWatch | None  # only if the code and the state are as they were
    is_partly_read: bool = False
    has_trail: bool = False
    unchanged: set[str] = field(default_factory=set)  # as the provider has just read them
    differing: set[str] = field(default_factory=set)


class ChangeDetector:
    """For one scan. Safe to share between threads."""

    def __init__(
        self, project: Project, lister: Lister, children: ChildReader, at: datetime
    ) -> None:
        self._project = project
        limit = project.config.child_read_limit
        self._cloud = CloudReaders(lister.cloud, BulkReader(lister), children, limit)
        self._afterwards = BulkReader(Lister(lister.cloud))  # for a second look, after the plans
        self._at = at
        file = project.config.file
        self._settings = short_digest(_VERSION, _FORM_OF_CLAIMS, file and file.read_bytes())
        self._watches: dict[str, _Watch] = {}
        self._stored: dict[str, _LastWatch | None] = {}

    def was_watched(self, target: str) -> bool:
        """Whether an earlier scan left a fingerprint, without which all has to be read."""
        return self._load(target) is not None

    def size_of(self, workspace: Workspace) -> int:
        """How many resources it holds, or held at the last scan."""
        if watch := self._watches.get(workspace.target):
            return len(watch.current.held)
        with self._project.store.read() as connection:
            return len(targets.claims_of(connection, workspace.target))

    def watch(
        self,
        target: str,
        opened: OpenedState,
        workspace: Workspace | None = None,
        code: CodeFingerprint | None = None,
    ) -> WorkspaceFingerprint:
        """Take the fingerprint of a state, and of its workspace if it has one."""
        settings = short_digest(self._settings, workspace and workspace.engine)
        env = workspace.env if workspace else {}
        current = take_fingerprint(opened, self._cloud, settings, code, env)
        last = self._load(target)
        del self._stored[target]
        is_same = last and last.digest == current.inputs
        self._watches[target] = _Watch(current, last if is_same else None)
        return current

    def select(self, target: str, written: Collection[str]) -> Selection | None:
        """What has moved, or None to read all. `written` are the ids that events have named."""
        watch = self._watches[target]
        last, held = watch.last, watch.current.held
        if last is None or self._at - last.planned_at >= self._project.config.full_scan_after:
            return None
        named = {a for a, resource in held.items() if not resource.names.isdisjoint(written)}
        if written and not named:
            return None
        unsettled = frozenset(a for a in held if not last.readings[a].is_settled)
        selection = Selection(held, unsettled).including(named | self._moved(watch, last))
        return None if selection.is_most else selection

    def due(self, target: str) -> list[str]:
        """Of the resources that no bulk call shows, those whose turn it is: all, if few."""
        watch = self._watches[target]
        config = self._project.config
        unwatched = watch.current.unwatched
        is_few = len(unwatched) <= min(_FEW, config.reread_limit)
        return self._oldest(watch, unwatched, is_few)[: config.reread_limit]

    def left_to_a_plan(self, target: str, read: Callable[[list[str]], Reread]) -> set[str]:
        """Have the provider read what is due. Gives the resources that it could not vouch for."""
        watch = self._watches[target]
        assert watch.last
        due = self.due(target)
        answers = read([address for address in due if address not in watch.last.needs_a_plan])
        for address, values in answers.values.items():
            is_same = values == watch.last.readings[address].values
            if is_same and address not in answers.with_other_children:
                watch.unchanged.add(address)
            else:
                watch.differing.add(address)
        unread = [address for address in due if address not in answers.values]
        return watch.differing.union(self._oldest(watch, unread, is_due=False)[:_FEW])

    def carry(self, workspace: Workspace) -> PlannedWorkspace:
        """Stand in for a plan where nothing is to be read. The findings are carried forward."""
        with self._project.store.read() as connection:
            known = targets.known(connection, [workspace.target]).get(workspace.target)
        watch = self._watches[workspace.target]
        observation = Observation(
            Coverage(workspace.target, CoverageStatus.CHECKED),
            workspace.engine,
            warnings=list(known.warnings if known else ()),
        )
        return PlannedWorkspace(observation, places=frozenset(watch.current.places))

    def note(self, planned: PlannedWorkspace) -> PlannedWorkspace:
        """Call as soon as a workspace has been looked at. Its coverage then says what was read."""
        target = planned.observation.coverage.target
        watch = self._watches.get(target)
        if watch is None or planned.is_waiting:
            return planned
        current, last = watch.current, watch.last
        watch.is_partly_read = not (planned.failed or planned.observation.proof.is_whole)
        if watch.is_partly_read and last:
            times = (last.planned_at, self._at)
            read = planned.readings.keys()
            unread = {
                address: last.readings[address]
                for address in current.unwatched
                if address not in read and address not in watch.unchanged
            }
            seen = describe(planned.observation, current, len(read), unread, times, watch.has_trail)
            coverage = seen.coverage
            for reason in sorted({*last.unserved} - {e.reason for e in planned.unchecked}):
                coverage = coverage.lacking(reason, NOT_MENDABLE)
            planned = replace(
                planned, observation=replace(seen, coverage=coverage), named=last.named
            )
        is_edited = current.code is not None and not current.code.is_untouched()
        if is_edited or planned.serial not in (None, current.serial):
            # The plan may have seen other code, or another state, than the fingerprint did.
            watch.current = replace(current, inputs="")
        return planned

    def affected_by_others(self, among: Iterable[str]) -> set[str]:
        """Those that were not wholly read, and on whose resources other code has moved."""
        return {
            target
            for target in among
            if (watch := self._watches.get(target))
            and watch.is_partly_read
            and watch.last
            and watch.last.claims != self._claims(target)
        }

    def next_scan_state(self, planned: PlannedWorkspace) -> dict[str, Any]:
        """The fingerprint for the next quick scan. Call only if the scan left no gap to mend."""
        target = planned.observation.coverage.target
        if target not in self._watches:
            return {}
        last = self._updated(self._watches[target], planned)
        whole = replace(last, claims=self._claims(target))
        return dict(_LAST_WATCH.dump_python(whole, mode="json"))

    def _load(self, target: str) -> _LastWatch | None:
        if target not in self._stored:
            with self._project.store.read() as connection:
                stored = targets.load_scan_state(connection, target, TOPIC)
            self._stored[target] = _LAST_WATCH.validate_python(stored) if stored else None
        return self._stored[target]

    def _oldest(self, watch: _Watch, addresses: Iterable[str], is_due: bool) -> list[str]:
        """The oldest readings first. Unless all are due, only those that have reached their age."""
        readings = watch.last.readings if watch.last else {}
        since = self._at - self._project.config.reread_after
        due = [address for address in addresses if is_due or readings[address].at <= since]
        return sorted(due, key=lambda address: readings[address].at)

    def _moved(self, watch: _Watch, last: _LastWatch) -> set[str]:
        current, readings = watch.current, last.readings
        moved = {a for a, cloud in current.cloud.items() if cloud.digest != readings[a].digest}
        children = current.children.digests
        moved |= {a for a in current.held if children.get(a) != last.children.get(a)}
        read_until = last.read_until or last.planned_at
        if not current.unwatched and last.checked_at - DELAY > read_until:
            return moved
        writes = writes_in(self._cloud.bulk, current.places, last.checked_at)
        if writes is None:
            return moved
        watch.has_trail = True
        if not writes.is_complete:
            moved.update(current.unwatched)
        for address, resource in current.held.items():
            # A whole digest shows any later write, but not one that was undone during the plan.
            until = read_until if current.shows_all_of(address) else None
            if writes.name(resource.names, readings[address].at, until):
                moved.add(address)
        return moved

    def _updated(self, watch: _Watch, planned: PlannedWorkspace) -> _LastWatch:
        current, last = watch.current, watch.last
        earlier = last.readings if last else {}
        if last is None or not watch.is_partly_read:
            unserved = [entry.reason for entry in planned.unchecked]
            last = _LastWatch("", "", self._at, self._at, list(planned.named), unserved=unserved)
            read = {a: planned.readings.get(a, _NOT_IN_THE_PLAN) for a in current.held}
        else:
            read = dict(planned.readings)
        if read:
            held = {address: current.held[address] for address in read}
            after = cloud_digests(self._afterwards, held, current.places)
            new = confirmed_readings(read, held, current.cloud, after, earlier, self._at)
            last = replace(last, readings=last.readings | new, read_until=now())
        readings = last.readings | {
            address: last.readings[address]._replace(at=self._at)
            for address in watch.unchanged - read.keys()
        }
        # If the plan saw no change, the code sets its provider up otherwise, as with `ignore_tags`.
        needless = {a for a in watch.differing if readings[a].values == earlier[a].values}
        return replace(
            last,
            digest=current.inputs,
            checked_at=self._at,
            children=current.children.digests,
            readings=readings,
            needs_a_plan=sorted(needless.union(watch.last.needs_a_plan if watch.last else ())),
        )

    def _claims(self, target: str) -> str:
        with self._project.store.read() as connection:
            claims = stored_child_claims(connection, self._watches[target].current.names)
        others = (claim for claim in claims if claim.target != target)
        return short_digest(sorted((c.family, c.parent, c.key, c.unapplied or "") for c in others))
