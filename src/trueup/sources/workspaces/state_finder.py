"""Search for an owner in the workspaces' current states, and in the states beside them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from os.path import relpath

from trueup.aws.client import AwsClients
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.text import truncate
from trueup.ownership.claims import read_state
from trueup.ownership.found_states import ListedState, Listing
from trueup.ownership.owners import OwnerFinder, Search
from trueup.ownership.unread import UnreadOwner
from trueup.project import Project
from trueup.store.estate import targets
from trueup.terraform.sessions import current_state
from trueup.terraform.states import location
from trueup.terraform.states.backends import open_state
from trueup.terraform.states.location import StateLocation, WorkspaceStates
from trueup.terraform.states.stored_state import StoredState
from trueup.terraform.terragrunt.units import read_unit

_READERS = 4
_BACKEND_RESOURCES = {"aws_s3_bucket": "bucket", "aws_dynamodb_table": "dynamodb_table"}


class WorkspaceFinder(OwnerFinder):
    """`planned` has the exact locations of the workspaces that this scan has just planned.

    `just_read` also names those whose states it read for a quick scan.
    """

    def __init__(
        self,
        project: Project,
        cloud: AwsClients,
        workspaces: Collection[Workspace],
        planned: Mapping[str, WorkspaceStates] | None = None,
        just_read: Collection[str] = (),
    ) -> None:
        self._project = project
        self._cloud = cloud
        self._workspaces = workspaces
        self._states: dict[str, WorkspaceStates | None] = dict(planned or {})
        self._just_read = just_read
        self._latest: dict[str, Search] = {}

    def latest(self, account: str | None, region: str | None) -> Search:
        near = [w for w in self._workspaces if account in self._accounts.get(w.target, {account})]
        unread = [workspace for workspace in near if workspace.target not in self._latest]
        with ThreadPoolExecutor(_READERS) as pool:
            for workspace, search in zip(unread, pool.map(self._read_now, unread), strict=True):
                self._latest[workspace.target] = search
        return Search.joined(self._latest[workspace.target] for workspace in near)

    def other_states(self) -> tuple[Sequence[Listing], Collection[str]]:
        own = self.own_urls()
        wanted: dict[str, dict[str, StoredState]] = defaultdict(dict)  # by container, then URL
        beyond: dict[str, Listing] = {}
        for workspace in self._workspaces:
            states = self._states_of(workspace)
            if states and (state := open_state(states.own, self._cloud)):
                wanted[state.container].setdefault(state.url, state)
            for followed in states.followed if states else ():
                if state := open_state(followed, self._cloud):
                    wanted[state.container].setdefault(state.url, state)
                elif not self._is_own(followed):
                    name = _name_of(followed)
                    beyond[name] = Listing(name, problem="trueup cannot read this backend itself")
        # A state that is its own container has nothing beside it.
        listed = [list(states.values()) for name, states in wanted.items() if name not in own]
        with ThreadPoolExecutor(_READERS) as pool:
            listings = list(pool.map(listing_of, listed))
        return [*listings, *beyond.values(), *self._outside_dependencies()], own

    def own_urls(self) -> set[str]:
        every = filter(None, map(self._states_of, self._workspaces))
        return {s.url for states in every if (s := open_state(states.own, self._cloud))}

    def backends(self) -> Collection[tuple[str, str]]:
        every = filter(None, map(self._states_of, self._workspaces))
        in_s3 = (s for states in every for s in (states.own, *states.followed) if s.backend == "s3")
        return {
            (resource_type, state.text(setting))
            for state in in_s3
            for resource_type, setting in _BACKEND_RESOURCES.items()
            if state.text(setting)
        }

    def _read_now(self, workspace: Workspace) -> Search:
        """The lock comes first: an apply that ends in between has by then written its state."""
        name = workspace.target
        states = self._states_of(workspace)
        state = open_state(states.own, self._cloud) if states else None
        if state is None and name in self._just_read:
            return Search()
        found = Search()
        try:
            if state and (lock := state.lock()) and lock.is_applying:
                accounts = frozenset(filter(None, self._accounts.get(name, ())))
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

    def _states_of(self, workspace: Workspace) -> WorkspaceStates | None:
        name = workspace.target
        if name not in self._states:
            self._states[name] = location.load_states(workspace, self._stored_locations.get(name))
        return self._states[name]

    def _is_own(self, followed: StateLocation) -> bool:
        return _name_of(followed) in self._own_names

    @cached_property
    def _own_names(self) -> set[str]:
        every = (self._states_of(workspace) for workspace in self._workspaces)
        return {_name_of(states.own) for states in every if states}

    def _outside_dependencies(self) -> Iterator[Listing]:
        """Terragrunt units that the scanned ones depend on, and that the scan does not cover."""
        scanned = {workspace.directory for workspace in self._workspaces}
        units = [w for w in self._workspaces if w.engine is Tool.TERRAGRUNT]
        for unit in units:  # it grows as dependencies are found
            for folder in read_unit(unit.directory).dependencies:
                if folder.resolve() in scanned or not folder.is_dir():
                    continue
                scanned.add(folder.resolve())
                name = f"the unit {relpath(folder, self._project.root)}"
                other = replace(unit, target=name, directory=folder.resolve(), name="default")
                units.append(replace(other, var_files=(), variables={}, backend_config=()))
                yield Listing(name, [ListedState(name, None, partial(current_state, units[-1]))])

    @cached_property
    def _accounts(self) -> dict[str, set[str | None]]:
        with self._project.store.read() as connection:
            return targets.accounts_by_target(connection)

    @cached_property
    def _stored_locations(self) -> dict[str, dict[str, object]]:
        with self._project.store.read() as connection:
            return targets.scan_state_by_target(connection, location.TOPIC)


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
