"""Open an engine session for any workspace: a root module, a unit or an Atmos component.

`open_session` gives one for a block. `LazySession` opens it only if it is needed, so that reading a
state and then planning share one.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from trueup.integrations.private_folder import PrivateFolder, private_folder
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.terraform.atmos.session import prepare_component
from trueup.terraform.engine.prepared import PreparedSession
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.engine.working_copy import local_state
from trueup.terraform.hcl.outline import outline
from trueup.terraform.terragrunt.session import edits_before_preparing, prepare_unit


@contextmanager
def open_session(
    workspace: Workspace, edits: Mapping[Path, bytes] | None = None
) -> Iterator[EngineSession]:
    """`edits` replace or add files, for this session only."""
    with private_folder() as private, closing(_session(workspace, edits or {}, private)) as session:
        yield session


def _session(
    workspace: Workspace, edits: Mapping[Path, bytes], private: PrivateFolder
) -> EngineSession:
    if workspace.atmos:
        prepared = prepare_component(workspace, workspace.atmos, private.path)
    elif workspace.engine is Tool.TERRAGRUNT:
        for_terragrunt = edits_before_preparing(workspace, edits)
        prepared = prepare_unit(workspace, private.path, for_terragrunt)
        edits = {path: content for path, content in edits.items() if path not in for_terragrunt}
    else:
        return EngineSession(workspace, edits, private)
    return PreparedSession(prepared, edits, private, workspace.directory)


class LazySession:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._stack = ExitStack()
        self._session: EngineSession | None = None

    def opened(self) -> EngineSession:
        if self._session is None:
            self._session = self._stack.enter_context(open_session(self.workspace))
        return self._session

    def read_state(self) -> bytes:
        """A local state costs no engine run."""
        workspace = self.workspace
        if workspace.is_wrapped or outline(workspace.directory, workspace.engine).backend:
            return self.opened().read_state()
        return local_state(workspace).read_bytes()

    def close(self) -> None:
        """If it is needed again, a new one is opened."""
        self._session = None
        self._stack.close()


def current_state(workspace: Workspace) -> bytes:
    with closing(LazySession(workspace)) as session:
        return session.read_state()
