"""Search for an owner in the workspaces' current states, and in the states beside them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os.path import relpath

from trueup.aws.client import AwsClients
from trueup.aws.single_flight import SingleFlight
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.text import truncate
from trueup.ownership import found_states
from trueup.ownership.claims import read_state
from trueup.ownership.found_states import ListedState, Listing
from trueup.ownership.owners import OwnerFinder, Search
from trueup.ownership.unread import UnreadOwner
from trueup.project import Project
from trueup.store.estate import found_states as stored_states
from trueup.store.estate import ownership, targets
from trueup.terraform.sessions import current_state
from trueup.terraform.states import location
from trueup.terraform.states.backends import open_state
from trueup.terraform.states.location import StateLocation, WorkspaceStates
from trueup.terraform.states.stored_state import StoredState
from trueup.terraform.terragrunt.units import read_unit

_READERS = 4
_BACKEND_RESOURCES = {"aws_s3_bucket": "bucket", "aws_dynamodb_table": "dynamodb_table"}


@dataclass(slots=True)
class _Layout:
    """Where some workspaces keep their states, and which other states they read."""

    own_names: set[str]
    own: set[str] = field(default_factory=set)  # URLs
    wanted: dict[str, dict[str, StoredState]] = field(default_factory=dict)  # by container and URL
    beyond: dict[str, Listing] = field(default_factory=dict)  # what no container can list
    backends: set[tuple[str, str]] = field(default_factory=set)


class WorkspaceFinder(OwnerFinder):
    """`planned` has the exact locations of the workspaces that this scan has just planned.

    `just_read` also names those whose states it read for a quick scan. A worker's scan gives the
    `accounts` that it covers, and its `kept` answers. It then lists only the buckets that bear on
    those accounts, and every other bucket once for as long as the worker keeps its answers.
    """

    def __init__(
        self,
        project: Project,
        cloud: AwsClients,
        workspaces: Collection[Workspace],
        planned: Mapping[str, WorkspaceStates] | None = None,
        just_read: Collection[str] = (),
        kept: SingleFlight | None = None,
        accounts: Collection[str] = (),
    ) -> None:
        self._project = project
        self._cloud = cloud
        self._workspaces = workspaces
        self._states: dict[str, WorkspaceStates | None] = dict(planned or {})
        self._just_read = just_read
        self._kept = kept
        self._scanned_accounts = accounts
        self._latest: dict[str, Search] = {}

    def latest(self, account: str | None, region: str | None) -> Search:
        near = self._near([account] if account else [])
        self._locate(near)
        unread = [workspace for workspace in near if workspace.target not in self._latest]
        with ThreadPoolExecutor(_READERS) as pool:
            for workspace, search in zip(unread, pool.map(self._read_now, unread), strict=True):
                self._latest[workspace.target] = search
        return Search.joined(self._latest[workspace.target] for workspace in near)

    def other_states(self) -> tuple[Sequence[Listing], Collection[str]]:
        whole = self._whole
        near = whole
        fresh = set(whole.wanted)
        if self._kept:
            near = self._layout_of(self._near(self._scanned_accounts), whole.own_names)
            with self._project.store.read() as connection:
                holding = (
                    stored_states.containers_with(connection, a) for a in self._scanned_accounts
                )
                fresh = set(near.wanted).union(*holding)
        own = whole.own | near.own

        def listing(container: str) -> Listing:
            wanted = whole.wanted.get(container, {}) | near.wanted.get(container, {})
            if container in fresh or self._kept is None:
                return listing_of(list(wanted.values()))
            return self._kept.ask(container, partial(self._store, list(wanted.values()), own))

        # A state that is its own container has nothing beside it.
        containers = [name for name in whole.wanted | near.wanted if name not in own]
        with ThreadPoolExecutor(_READERS) as pool:
            listings = list(pool.map(listing, containers))
        return [*listings, *(whole.beyond | near.beyond).values()], own

    def own_urls(self) -> set[str]:
        return self._whole.own

    def backends(self) -> Collection[tuple[str, str]]:
        return self._whole.backends

    def _store(self, wanted: Sequence[StoredState], own: Collection[str]) -> Listing:
        listing = listing_of(wanted)
        found_states.refresh(self._project, [listing], own)
        return Listing(listing.container, problem=listing.problem, is_stored=True)

    def _near(self, accounts: Collection[str]) -> list[Workspace]:
        """Those that hold something in these accounts, or of which that is not yet known."""
        with self._project.store.read() as connection:
            elsewhere = ownership.targets_with_claims(connection)
            for account in accounts:
                elsewhere.difference_update(ownership.targets_in(connection, account))
        return [w for w in self._workspaces if w.target not in elsewhere or not accounts]

    @cached_property
    def _whole(self) -> _Layout:
        read = partial(self._layout_of, self._workspaces, ())
        return self._kept.ask(_Layout, read) if self._kept else read()

    def _layout_of(self, workspaces: Collection[Workspace], own_names: Collection[str]) -> _Layout:
        """`own_names` are the states of the project's other workspaces."""
        self._locate(workspaces)
        located = [states for w in workspaces if (states := self._states[w.target])]
        layout = _Layout(own_names={_name_of(states.own) for states in located})
        for states in located:
            for place in (states.own, *states.followed):
                name = _name_of(place)
                if state := open_state(place, self._cloud):
                    layout.wanted.setdefault(state.container, {}).setdefault(state.url, state)
                    if place is states.own:
                        layout.own.add(state.url)
                elif name not in layout.own_names and name not in own_names:
                    problem = "trueup cannot read this backend itself"
                    layout.beyond[name] = Listing(name, problem=problem)
                for resource_type, setting in _BACKEND_RESOURCES.items():
                    if place.backend == "s3" and place.text(setting):
                        layout.backends.add((resource_type, place.text(setting)))
        layout.beyond |= {one.container: one for one in self._outside_dependencies(workspaces)}
        return layout

    def _read_now(self, workspace: Workspace) -> Search:
        """The lock comes first: an apply that ends in between has by then written its state."""
        name = workspace.target
        states = self._states[name]
        state = open_state(states.own, self._cloud) if states else None
        if state is None and name in self._just_read:
            return Search()
        found = Search()
        try:
            if state and (lock := state.lock()) and lock.is_applying:
                with self._project.store.read() as connection:
                    accounts = frozenset(targets.accounts_of(connection, name))
                found = Search(unread=[UnreadOwner(name, accounts, is_applying=True)])
        except (TrueupError, OSError) as error:
            found = Search(unsearched=[f"the lock of {name} ({truncate(str(error), 200)})"])
        try:
            content = read_current(workspace, state)
            if not content:
                return found
            held = read_state(name, content)
        except (TrueupError, OSError) as error:
            if name in self._just_read:
                return found
            # Its last scan's claims still count.
            return replace(found, unsearched=[f"{name} ({truncate(str(error), 200)})"])
        return replace(found, claims=held.claims, children=held.children)

    def _locate(self, workspaces: Collection[Workspace]) -> None:
        new = {w.target: w for w in workspaces if w.target not in self._states}
        with self._project.store.read() as connection:
            stored = targets.scan_state_by_target(connection, location.TOPIC, new)
        for name, workspace in new.items():
            self._states[name] = location.load_states(workspace, stored.get(name))

    def _outside_dependencies(self, workspaces: Collection[Workspace]) -> Iterator[Listing]:
        """Terragrunt units that the scanned ones depend on, and that the scan does not cover."""
        units = [w for w in workspaces if w.engine is Tool.TERRAGRUNT]
        scanned = {workspace.directory for workspace in self._workspaces} if units else set()
        for unit in units:  # it grows as dependencies are found
            for folder in read_unit(unit.directory).dependencies:
                if folder.resolve() in scanned or not folder.is_dir():
                    continue
                scanned.add(folder.resolve())
                name = f"the unit {relpath(folder, self._project.root)}"
                other = replace(unit, target=name, directory=folder.resolve(), name="default")
                units.append(replace(other, var_files=(), variables={}, backend_config=()))
                yield Listing(name, [ListedState(name, None, partial(current_state, units[-1]))])


def read_current(workspace: Workspace, state: StoredState | None) -> bytes:
    """The engine can read more: every backend, encrypted states, and with Terragrunt's role."""
    try:
        content = state.read() if state else None
    except TrueupError:
        content = None
    if content is None or b'"encrypted_data"' in content:
        return current_state(workspace)
    return content


def listing_of(wanted: Sequence[StoredState]) -> Listing:
    try:
        return wanted[0].listing(wanted)
    except (TrueupError, OSError) as error:
        return Listing(wanted[0].container, problem=str(error))


def _name_of(state: StateLocation) -> str:
    parts = (state.text(name) for name in ("bucket", "container_name", "prefix", "key", "path"))
    return f"the {state.backend} state {'/'.join(filter(None, parts))}".strip()
