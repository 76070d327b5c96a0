"""Find a project's workspaces, and apply the settings that trueup.yaml gives each.

A scan calls `discover`, which fetches the configured repositories and also lists the folders that
cannot be planned. Fixes call `workspace_for` or `find_workspaces`, which use the checkouts that
the scan left.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from trueup.config.folders import real_path
from trueup.config.schema import Config
from trueup.config.workspaces import WorkspaceEntry
from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus, Gap
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.model.estate.workspace import AtmosComponent, Discovery, StackUnit, Workspace
from trueup.model.text import storable
from trueup.project import Project
from trueup.repositories.folders import walk
from trueup.repositories.roots import fetched, fetched_ref
from trueup.terraform.discovery.atlantis import atlantis_file, atlantis_projects
from trueup.terraform.discovery.environments import environments_of, missing_variables
from trueup.terraform.discovery.other_code import unscanned_code
from trueup.terraform.discovery.root_modules import find_roots
from trueup.terraform.discovery.wrappers import Wrappers
from trueup.terraform.engine.backend import backend_of
from trueup.terraform.engine.data_dir import users_data
from trueup.terraform.engine.programs import default_engine
from trueup.terraform.hcl.backends import own_state
from trueup.terraform.hcl.outline import outline

_FOR_ENGINES = ("AWS_", "TF_", "HOME", "PATH", "PWD")
_CHOOSES_STATE = {"workspace", "name", "var_files", "vars", "backend_config"}
_UNREADABLE = Gap("code", "Mend the file, or list its projects under `workspaces`.")
_REFERENCE = re.compile(r"\$\{(\w+)\}")


def discover(project: Project, engine: Tool | None = None, fetch: bool = True) -> Discovery:
    found = Discovery()
    folders, failures = fetched(project, fetch)
    found.others += [Coverage(name, CoverageStatus.FAILED, why) for name, why in failures.items()]
    used: set[int] = set()
    for prefix, top in {"": project.root, **folders}.items():
        _Tree(project, engine, prefix, top, used, found).discover()
    base = project.config.base(project.root)
    for number, entry in enumerate(project.config.workspaces):
        inside = real_path(base / entry.path).is_relative_to(project.root)
        if number not in used and inside and not failures:
            why = "trueup.yaml lists it under `workspaces`, but no folder of code is there"
            found.others.append(Coverage(entry.path, CoverageStatus.FAILED, why))
    return found


def find_workspaces(project: Project, engine: Tool | None = None) -> list[Workspace]:
    return discover(project, engine, fetch=False).workspaces


def workspace_for(project: Project, finding: Finding) -> Workspace:
    """With the engine that the finding's scan used."""
    if finding.tool is Tool.PLAN_FILE:
        raise TrueupError("this finding comes from a saved plan; run `trueup scan` on its code")
    engine = finding.tool.engine
    for workspace in discover(project, engine, fetch=False).workspaces:
        if workspace.target == finding.workspace:
            return workspace
    repository = finding.code and finding.code.repository
    origin = f" (it was scanned in {repository})" if repository else ""
    raise TrueupError(
        f"there is no workspace {finding.workspace} in {project.root}{origin}. Run this in the "
        "folder that has its code. If that has moved, scan again, so that the finding follows it"
    )


def _expanded(values: Mapping[str, str]) -> dict[str, str]:
    def from_environment(reference: re.Match[str]) -> str:
        if reference[1] not in os.environ:
            raise TrueupError(
                f"trueup.yaml uses {reference[0]}, which is not set; set it in the environment"
            )
        return os.environ[reference[1]]

    return {name: _REFERENCE.sub(from_environment, value) for name, value in values.items()}


def _withheld(config: Config) -> dict[str, str]:
    """A plan runs the scanned code, so it gets no variable that trueup.yaml takes a secret from."""
    text = config.model_dump_json()
    names = (name for name in _REFERENCE.findall(text) if not name.startswith(_FOR_ENGINES))
    return dict.fromkeys(names, "")


class _Tree:
    """The scanned folder, or one fetched repository."""

    def __init__(
        self,
        project: Project,
        engine: Tool | None,
        prefix: str,
        top: Path,
        used: set[int],
        found: Discovery,
    ) -> None:
        self._project = project
        self._config = project.config
        self._engine = engine
        self._prefix = prefix
        self._top = top
        self._used = used
        self._found = found
        self._base = project.config.base(project.root)
        self._withheld = _withheld(project.config)

    def discover(self) -> None:
        listing = dict(walk(self._top, self._excluded))
        bare = Workspace("", self._project.root, self._top, Tool.TOFU, env=self._withheld)
        wrappers = Wrappers(
            self._top, listing, self._excluded, bare, self._config.timeout.total_seconds()
        )
        units = wrappers.units
        roots, passed = find_roots(self._top, listing, wrappers.unit_sources)
        projects = self._atlantis_projects()
        listed = [self._top / os.path.relpath(f, self._top) for f in self._listed_folders()]
        folders = {*roots, *units, *listed, *(passed.keys() & projects.keys())}
        folders |= {*wrappers.components, *(f for f in passed if self._entries(f))}
        for folder in sorted(folders):
            self._add(folder, wrappers, projects.get(folder, []))
        for folder, why in (passed | wrappers.passed).items():
            is_source = folder in wrappers.unit_sources or wrappers.is_left_to_atmos(folder)
            if not (folder in folders or is_source or self._entries(folder)):
                reason = f"taken for no root module, since {why}; list it under `workspaces` if not"
                self._note(folder, CoverageStatus.SKIPPED, reason, NOT_MENDABLE)
        for path, status, reason, gaps in wrappers.problems:
            if not self._excluded(path):
                self._note(path, status, reason, gaps)
        for file, reason, gaps in unscanned_code(self._top, listing, folders, self._config):
            if not self._excluded(file):
                self._note(file, CoverageStatus.SKIPPED, reason, gaps)

    def _add(self, folder: Path, wrappers: Wrappers, projects: list[WorkspaceEntry]) -> None:
        is_unit = folder in wrappers.units
        for entry, component in self._states_of(folder, wrappers, projects):
            try:
                workspace = self._workspace(folder, entry, is_unit, wrappers.units.get(folder))
                self._found.workspaces.append(replace(workspace, atmos=component))
            except TrueupError as error:
                self._note(folder, CoverageStatus.FAILED, str(error), None)

    def _states_of(
        self, folder: Path, wrappers: Wrappers, projects: list[WorkspaceEntry]
    ) -> list[tuple[WorkspaceEntry, AtmosComponent | None]]:
        written = self._entries(folder) or [WorkspaceEntry(path=".")]
        is_chosen = any(entry.model_fields_set & _CHOOSES_STATE for entry in written)
        if is_chosen or folder in wrappers.units:
            return [(entry, None) for entry in written]
        if folder in wrappers.components or wrappers.is_left_to_atmos(folder):
            engine = written[0].engine or self._config.engine
            return [
                (written[0].model_copy(update=deployed.settings(engine)), deployed.component)
                for deployed in wrappers.components.get(folder, ())
            ]
        return [(entry, None) for entry in self._inferred(folder, written[0], projects) or written]

    def _note(
        self, path: Path, status: CoverageStatus, reason: str, gaps: tuple[Gap, ...] | None
    ) -> None:
        self._found.others.append(Coverage(self._target(path), status, reason, gaps))

    def _atlantis_projects(self) -> dict[Path, list[WorkspaceEntry]]:
        file = atlantis_file(self._top)
        try:
            return atlantis_projects(file) if file else {}
        except (TrueupError, OSError) as error:
            file = self._top / "atlantis.yaml"
            self._note(file, CoverageStatus.SKIPPED, str(error), (_UNREADABLE,))
            return {}

    def _inferred(
        self, folder: Path, written: WorkspaceEntry, projects: list[WorkspaceEntry]
    ) -> list[WorkspaceEntry]:
        """Where trueup.yaml does not say which states a folder has, its other files may."""
        settings = {name: getattr(written, name) for name in written.model_fields_set}
        bare = Workspace("", self._top, folder, Tool.TOFU, env=written.env)
        says_more = any(p.workspace or p.var_files or p.vars or p.backend_config for p in projects)
        inferred = projects if says_more else _own_environments(bare) or projects
        return [entry.model_copy(update=settings) for entry in inferred]

    def _listed_folders(self) -> Iterator[Path]:
        if self._prefix:
            return
        for entry in self._config.workspaces:
            folder = real_path(self._base / entry.path)
            if folder.is_relative_to(self._top) and any(folder.glob("*.t*f*")):
                yield folder

    def _target(self, folder: Path) -> str:
        return Path(self._prefix, folder.relative_to(self._top)).as_posix()

    def _as_configured(self, folder: Path) -> str:
        return self._target(folder) if self._prefix else os.path.relpath(folder, self._base)

    def _fits(self, folder: Path, pattern: str) -> bool:
        pattern = _pattern(pattern)
        if fnmatch(self._as_configured(folder), pattern):
            return True
        named = self._base / pattern  # perhaps a link to it
        return os.path.islink(named) and Path(os.path.realpath(named)) == folder  # noqa: PTH114

    def _excluded(self, folder: Path) -> bool:
        patterns = map(_pattern, self._config.exclude)
        return any(fnmatch(self._as_configured(folder), pattern) for pattern in patterns)

    def _entries(self, folder: Path) -> list[WorkspaceEntry]:
        """For each named workspace, the matching entries merged, with later ones winning."""
        merged: dict[tuple[str | None, str | None], WorkspaceEntry] = {}
        for number, entry in enumerate(self._config.workspaces):
            if self._fits(folder, entry.path):
                self._used.add(number)
                key = (entry.workspace, entry.name)
                given = {name: getattr(entry, name) for name in entry.model_fields_set}
                merged[key] = merged.get(key, entry).model_copy(update=given)
        return list(merged.values())

    def _workspace(
        self, folder: Path, entry: WorkspaceEntry, is_unit: bool, generated: StackUnit | None
    ) -> Workspace:
        if storable(str(folder)) != str(folder):
            raise TrueupError("the folder's name is not UTF-8; rename it, or `exclude` it")
        config = self._config
        chosen = self._engine or entry.engine or config.engine
        backend = entry.backend_config
        if isinstance(backend, dict):
            backend = tuple(f"{name}={value}" for name, value in _expanded(backend).items())
        directory = generated.stack if generated else folder
        engine = Tool(chosen) if chosen else default_engine(directory)
        env = _expanded(entry.env)
        workspace = Workspace(
            target=self._target(folder),
            root=self._project.root,
            directory=directory.resolve(),
            engine=Tool.TERRAGRUNT if is_unit else engine,
            var_files=tuple(folder / name for name in entry.var_files),
            variables=_expanded(entry.vars),
            backend_config=backend,
            env=self._withheld | ({"TG_TF_PATH": engine.value} if is_unit and chosen else {}) | env,
            environment=entry.environment,
            owner=entry.owner,
            deployed_branch=entry.deployed_branch or config.deployed_branch,
            fetched_ref=fetched_ref(config, self._prefix) if self._prefix else None,
            timeout=(entry.timeout or config.timeout).total_seconds(),
            trim_schema=config.trim_schema,
            secret_attributes=config.secret_attributes,
            credentials=self._project.credentials,
            stack_unit=generated,
        )
        name = entry.workspace or _selected(workspace)
        suffix = entry.name or ("" if name == "default" else name)
        return replace(workspace, name=name, target=Target.workspace(workspace.target, suffix).name)


def _pattern(written: str) -> str:
    return os.path.normpath(written.replace("\\", "/"))


def _own_environments(workspace: Workspace) -> list[WorkspaceEntry]:
    """Only if the code cannot be planned as it is, and each environment names its own state."""
    is_initialised = (users_data(workspace) / "terraform.tfstate").exists()
    if own_state(workspace).name or (is_initialised and not missing_variables(workspace)):
        return []
    environments = environments_of(workspace)
    if outline(workspace.directory).backend_is_computed and missing_variables(workspace):
        return [environment.entry() for environment in environments]
    with_state = [environment for environment in environments if environment.backend_config]
    if len({tuple(environment.backend_config) for environment in with_state}) < len(with_state):
        return []
    return [environment.entry() for environment in with_state]


def _selected(workspace: Workspace) -> str:
    if backend_of(workspace).holds_one_state:
        return "default"
    chosen = users_data(workspace) / "environment"
    named = workspace.env.get("TF_WORKSPACE") or os.environ.get("TF_WORKSPACE")
    return named or (chosen.read_text().strip() if chosen.is_file() else "") or "default"
