"""A `DataDir` fills a shadow's `.terraform` from the user's own `init` or an earlier scan's."""

import hashlib
import json
import os
import shutil
import time
from pathlib import Path

from filelock import FileLock

from trueup.config.folders import WORK_FOLDER, work_folder
from trueup.diff.secrets import mask_text, secret_values, strings_in
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.lock_file import DATA_FOLDER, LOCK_FILE, link_providers, provider_cache

_BACKEND = "terraform.tfstate"
_MANIFEST = "modules/modules.json"
# A module that follows a branch is fetched again after this long.
_KEPT_SECONDS = 24 * 3600


def users_data(workspace: Workspace) -> Path:
    named = workspace.env.get("TF_DATA_DIR") or os.environ.get("TF_DATA_DIR")
    return workspace.directory / (named or DATA_FOLDER)


def kept_data(workspace: Workspace) -> Path:
    key = hashlib.sha256(f"{workspace.target} {workspace.engine}".encode()).hexdigest()[:16]
    return workspace.root / WORK_FOLDER / "engine" / key


def read_manifest(data: Path) -> dict[str, str]:
    """Each installed module's folder, relative to the root module, by its dotted call path."""
    try:
        records = json.loads((data / _MANIFEST).read_bytes())["Modules"]
        return {"": "."} | {record["Key"]: record["Dir"] for record in records}
    except (OSError, ValueError, KeyError, TypeError):
        return {"": "."}


def fetched_modules(workspace: Workspace) -> dict[str, Path]:
    """The remote modules that an `init` or an earlier scan installed, by dotted call path."""
    return {
        key: data / Path(folder).relative_to(DATA_FOLDER)
        for data in (users_data(workspace), kept_data(workspace))
        for key, folder in read_manifest(data).items()
        if Path(folder).is_relative_to(DATA_FOLDER)
    }


class DataDir:
    """The `.terraform` folder and the lock file in `folder`, a shadow of the root module."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace, self._lock_file = workspace, folder / LOCK_FILE
        self.data = folder / DATA_FOLDER
        self._kept = kept_data(workspace)
        self._stamp = self._inputs()

    @property
    def has_backend(self) -> bool:
        return (self.data / _BACKEND).exists()

    def restore(self, *, backend: bool) -> None:
        """`backend` says whether the code has one. If not, an earlier one is of no use."""
        users = users_data(self._workspace)
        stamp = self._kept / self._stamp
        fresh = stamp.exists() and time.time() - stamp.stat().st_mtime < _KEPT_SECONDS
        source = self._kept if fresh else users
        self.data.mkdir(parents=True)
        self._lock_file.unlink(missing_ok=True)
        _copy((self._kept if fresh else self._workspace.directory) / LOCK_FILE, self._lock_file)
        if backend and (fresh or not self._workspace.backend_config):
            _copy(source / _BACKEND, self.data / _BACKEND)
        if not self._workspace.backend_config and not self.has_backend:
            _copy(users / _BACKEND, self.data / _BACKEND)
        _copy(source / _MANIFEST, self.data / _MANIFEST)
        for module in source.glob("modules/*/"):
            (self.data / "modules").mkdir(exist_ok=True)
            (self.data / "modules" / module.name).symlink_to(module.resolve())
        link_providers(
            self.data.parent, (users / "providers", provider_cache(self._workspace.root))
        )

    def forget_backend(self) -> None:
        (self.data / _BACKEND).unlink(missing_ok=True)

    def detach_modules(self) -> None:
        """Put a copy in place of the link to each fetched module."""
        for module in self.data.glob("modules/*/"):
            if module.is_symlink():
                source = module.resolve()
                module.unlink()
                shutil.copytree(source, module, symlinks=True)

    def keep(self) -> None:
        """Save what init has just made, for the next scan."""
        work_folder(self._workspace.root).joinpath("engine").mkdir(exist_ok=True)
        with FileLock(f"{self._kept}.lock"):
            (self._kept / "modules").mkdir(parents=True, exist_ok=True)
            for stale in (*self._kept.glob("inputs-*"), self._kept / _BACKEND):
                stale.unlink(missing_ok=True)
            for module in self.data.glob("modules/*/"):
                home = self._kept / "modules" / module.name
                if module.resolve() != home:
                    shutil.rmtree(home, ignore_errors=True)
                    shutil.copytree(module, home, symlinks=True)
            _copy(self.data / _MANIFEST, self._kept / _MANIFEST)
            _copy(self._lock_file, self._kept / LOCK_FILE)
            backend = self.data / _BACKEND
            if self.has_backend and not _holds_a_secret(backend):
                _copy(backend, self._kept / _BACKEND)
            (self._kept / self._stamp).touch()

    def _inputs(self) -> str:
        workspace, users = self._workspace, users_data(self._workspace)
        digest = hashlib.sha256(repr(workspace.backend_config).encode())
        settings = [workspace.directory / i for i in workspace.backend_config if "=" not in i]
        lock_file = workspace.directory / LOCK_FILE
        for file in (lock_file, users / _BACKEND, users / _MANIFEST, *settings):
            digest.update(file.read_bytes() if file.is_file() else b"-")
        return f"inputs-{digest.hexdigest()[:12]}"


def _holds_a_secret(backend: Path) -> bool:
    """By a setting's name, or inside its value, as a password in an address."""
    settings = json.loads(backend.read_bytes())
    values = strings_in((settings.get("backend") or {}).get("config"))
    return any(secret_values(settings)) or any(mask_text(value) != value for value in values)


def _copy(source: Path, target: Path) -> None:
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
