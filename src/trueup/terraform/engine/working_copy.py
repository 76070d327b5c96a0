"""The files that an engine works on: a shadow of the user's tree, and what init installs there.

An `EngineSession` has one. It asks `cwd` where to run the engine, and calls `detach_if_it_writes`
once modules are installed, so that a plan changes no file of the user's.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from trueup.config.folders import repository_of
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.data_dir import DataDir, read_manifest
from trueup.terraform.engine.lock_file import LOCK_FILE
from trueup.terraform.engine.reach import reach_of
from trueup.terraform.engine.shadow_tree import ShadowTree
from trueup.terraform.hcl.backends import own_state
from trueup.terraform.hcl.outline import code_files, local_modules, outline

LOCAL_STATE = "terraform.tfstate"


class WorkingCopy:
    def __init__(self, workspace: Workspace, edits: Mapping[Path, bytes], base: Path) -> None:
        self._workspace = workspace
        self._edits = edits
        self.has_backend = outline(workspace.directory, workspace.engine).backend is not None
        self.reach = reach_of(workspace, local_modules(workspace.directory))
        self.shadow = ShadowTree(base)
        self._mirror()
        self.folder = self.shadow.of(workspace.directory)
        self.cwd = self.folder
        self.installed = DataDir(workspace, self.folder)
        self.installed.restore(backend=self.has_backend)
        self.is_detached = False
        self.detach_if_it_writes()
        if not self.is_detached:
            self.run_in_place_if_needed()

    def modules(self) -> dict[str, Path]:
        """Each module's folder by its dotted call path, with "" for the root."""
        return {
            key: found
            for key, folder in read_manifest(self.installed.data).items()
            if (found := self._module_at(folder))
        }

    def code_folders(self) -> set[Path]:
        """The folders whose code the engine reads."""
        return set(self.modules().values())

    def code(self) -> bytes:
        """The text of all its modules."""
        files = (file for folder in self.code_folders() for file in code_files(folder))
        return b" ".join((*(file.read_bytes() for file in files), *self._edits.values()))

    def detach_if_it_writes(self) -> None:
        """Give code such as `archive_file` copies to write to."""
        workspace = self._workspace
        fetched = [f for f in self.code_folders() if f.is_relative_to(self.installed.data)]
        if self.is_detached or not (self.reach.may_write or reach_of(workspace, fetched).may_write):
            return
        self.is_detached = True
        self.installed.detach_modules()
        for path in self.reach.named_paths():
            self.shadow.detach(path)
        self.shadow.detach_below(self.reach.code)
        if workspace.directory.is_relative_to(workspace.root):
            self.shadow.detach_below([repository_of(workspace.root)])

    def run_in_place_if_needed(self) -> None:
        """Absolute paths would differ in the shadow. A plan with no init writes nothing itself."""
        if self._edits or not self.reach.uses_absolute_paths:
            return
        directory = self._workspace.directory
        calls = (call for module in self.reach.code for call in outline(module).calls)
        if (directory / LOCK_FILE).exists() and all(call.folder for call in calls):
            self.cwd = directory

    def link_state_copies(self, home: Path) -> None:
        """Let an apply leave its backup, and a state that it could not save, with the user."""
        backup = self.folder / f"{LOCAL_STATE}.backup"
        if not self.has_backend and not os.path.lexists(backup):
            backup.symlink_to(self._workspace.directory / backup.name)
        unsaved = self.folder / "errored.tfstate"
        unsaved.unlink(missing_ok=True)
        unsaved.symlink_to(home / unsaved.name)

    def _module_at(self, relative: str) -> Path | None:
        if relative == ".":
            return self._workspace.directory
        folder = Path(os.path.normpath(self.folder / relative))
        if not folder.is_dir():
            return None
        return folder if folder.is_relative_to(self.installed.data) else self.shadow.real(folder)

    def _mirror(self) -> None:
        workspace = self._workspace
        for folder, code in self.reach.code.items():
            self.shadow.open_module(folder, code)
        if self.has_backend and _keeps_state_elsewhere(workspace):
            # Else init would want to move a leftover local state into the backend.
            self.shadow.remove(workspace.directory / LOCAL_STATE)
        for file, content in self._edits.items():
            self.shadow.write(file, content)


def local_state(workspace: Workspace) -> Path:
    """Where the state is if there is no backend."""
    named = workspace.name != "default"
    return (
        workspace.directory / (f"{LOCAL_STATE}.d/{workspace.name}" if named else "") / LOCAL_STATE
    )


def _keeps_state_elsewhere(workspace: Workspace) -> bool:
    place = own_state(workspace)
    usual = str(workspace.directory / LOCAL_STATE)
    return place.backend != "local" or place.name not in (None, usual)
