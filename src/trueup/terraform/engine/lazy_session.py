"""A session that is opened only if it is needed, so that reading a state and planning share one."""

from contextlib import ExitStack

from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.session import (
    EngineSession,
    current_state,
    has_local_state,
    open_session,
)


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
        if has_local_state(self.workspace):
            return current_state(self.workspace)
        return self.opened().read_state()

    def close(self) -> None:
        """If it is needed again, a new one is opened."""
        self._session = None
        self._stack.close()
