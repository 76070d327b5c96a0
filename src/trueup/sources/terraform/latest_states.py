"""What the workspaces that a scan leaves out hold now: one may have just been applied."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from trueup.model.errors import TrueupError
from trueup.model.workspace import Workspace
from trueup.ownership.claims import Claims
from trueup.project import Project
from trueup.sources.state_files.parse import read_state
from trueup.sources.terraform.engine.session import current_state
from trueup.sources.terraform.reach import reach_of
from trueup.store import targets

_READERS = 4


class LatestStates:
    """Asked only when something new looks unmanaged or attached. Each state is read once."""

    def __init__(self, project: Project, left_out: Sequence[Workspace]) -> None:
        self._project = project
        self.left_out = {workspace.target: workspace for workspace in left_out}
        self._accounts: dict[str, set[str | None]] | None = None
        self._read: dict[str, Claims] = {}

    def claims(self, account: str | None, family: str | None = None) -> Claims:
        """Of the workspaces in one account or, given a family, of those that can declare it."""
        near = [w for w in self.left_out.values() if self._may_use(w, account)]
        if family:
            near = [w for w in near if (can := reach_of(w).families) is None or family in can]
        unread = [workspace for workspace in near if workspace.target not in self._read]
        with ThreadPoolExecutor(_READERS) as pool:
            for workspace, held in zip(unread, pool.map(_held_by, unread), strict=True):
                self._read[workspace.target] = held
        return Claims(
            [claim for workspace in near for claim in self._read[workspace.target].claims],
            [child for workspace in near for child in self._read[workspace.target].children],
        )

    def _may_use(self, workspace: Workspace, account: str | None) -> bool:
        if self._accounts is None:
            with self._project.store.read() as connection:
                self._accounts = targets.accounts_by_target(connection)
        return account in self._accounts.get(workspace.target, {account})


def _held_by(workspace: Workspace) -> Claims:
    try:
        return read_state(workspace.target, current_state(workspace))
    except (TrueupError, OSError):
        return Claims([], [])  # its last scan's claims still count
