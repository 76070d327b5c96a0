"""What Terragrunt and Atmos deploy in one tree: units, stacks' units, and components."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from trueup.config.folders import repository_of
from trueup.integrations.engine_secrets import tokens_for_downloads
from trueup.model.drift.scan import NOT_MENDABLE, CoverageStatus, Gap
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import StackUnit, Workspace
from trueup.repositories.folders import GENERATED_UNITS, is_hidden
from trueup.terraform.atmos import project as atmos
from trueup.terraform.discovery.other_code import FROM_STATES
from trueup.terraform.engine.environment import engine_environment
from trueup.terraform.hcl.outline import code_files, local_modules
from trueup.terraform.terragrunt.stacks import generate_stacks, needs_values, read_stack
from trueup.terraform.terragrunt.units import (
    STACK_FILE,
    UNIT_FILE,
    UNIT_FILES,
    find_units,
    local_sources,
)

_TEMPLATE = "it is a template for Terragrunt stacks, and no stack here is seen to use it"
_GENERATE = Gap("stack", "Mend what Terragrunt names, or run `terragrunt stack generate` first.")
_NO_ATMOS = "it is an Atmos stack, and `atmos` is not installed"
_INSTALL_ATMOS = Gap("atmos", f"Put `atmos` on PATH, or {FROM_STATES} and accept this gap.")


class Wrappers:
    """`listing` has the files of each folder. `bare` gives the environment for their programs."""

    def __init__(
        self,
        top: Path,
        listing: Mapping[Path, Sequence[str]],
        excluded: Callable[[Path], bool],
        bare: Workspace,
        timeout: float,
    ) -> None:
        self._top = top
        self._listing = listing
        self._excluded = excluded
        self._bare = bare
        self._timeout = timeout
        self._atmos_folders: list[Path] = []
        self.units: dict[Path, StackUnit | None] = {}  # None for one in the user's own tree
        self.unit_sources: set[Path] = set()
        self.components: dict[Path, list[atmos.Deployment]] = {}
        self.passed: dict[Path, str] = {}  # why each is not scanned
        self.problems: list[tuple[Path, CoverageStatus, str, tuple[Gap, ...] | None]] = []
        self._find_units()
        for config in self._atmos_configs():
            try:
                self._find_components(atmos.read_project(config, repository_of(top)))
            except TrueupError as error:
                self._fail(config, str(error))

    def is_left_to_atmos(self, folder: Path) -> bool:
        return any(map(folder.is_relative_to, self._atmos_folders))

    def _is_wanted(self, folder: Path) -> bool:
        inside = (f for f in (folder, *folder.parents) if self._top in f.parents)
        return folder.is_relative_to(self._top) and not any(map(self._excluded, inside))

    def _fail(self, path: Path, reason: str) -> None:
        shown = path if path.is_relative_to(self._top) else self._top / path.name
        self.problems.append((shown, CoverageStatus.FAILED, reason, None))

    def _find_units(self) -> None:
        written = []
        if any(name in UNIT_FILES for names in self._listing.values() for name in names):
            written = [unit for unit in find_units(self._top) if self._is_wanted(unit)]
        stacks = [
            folder
            for folder, names in self._listing.items()
            if STACK_FILE in names
            and GENERATED_UNITS not in folder.parts
            and not any(map(is_hidden, folder.relative_to(self._top).parts))
        ]
        catalog = {source for stack in stacks for source in read_stack(stack).catalog}
        templates = {unit for unit in written if needs_values(unit / UNIT_FILE)}
        templates |= {stack for stack in stacks if needs_values(stack / STACK_FILE)}
        self.passed |= dict.fromkeys(templates - catalog, _TEMPLATE)
        self.unit_sources = local_sources(written) | catalog
        not_deployed = catalog | templates
        self.units = {unit: None for unit in written if unit not in not_deployed}
        if deployed := [stack for stack in stacks if stack not in not_deployed]:
            self._generate(deployed, catalog)

    def _generate(self, stacks: list[Path], catalog: set[Path]) -> None:
        env = engine_environment(self._bare, tokens_for_downloads(self._top))
        generated = generate_stacks(stacks, catalog, env, self._timeout)
        self.units |= {at: unit for at, unit in generated.units.items() if self._is_wanted(at)}
        self.unit_sources |= {
            source.resolve() for source in local_sources(u.folder for u in generated.units.values())
        }
        for stack, why in generated.failures.items():
            if not any(stack in unit.parents for unit in self.units):
                self._fail(stack, f"its units could not be generated. {why}")
                continue
            is_whole = all(place and place.is_dir() for place in read_stack(stack).places)
            reason = f"its units were scanned as they were last generated. {why}"
            gaps = NOT_MENDABLE if is_whole else (_GENERATE,)
            self.problems.append((stack / STACK_FILE, CoverageStatus.SKIPPED, reason, gaps))

    def _atmos_configs(self) -> list[Path]:
        """In the tree, or else above it in the same checkout."""
        inside = [
            folder / name
            for folder, names in self._listing.items()
            for name in atmos.CONFIG_FILES
            if name in names
        ]
        checkout = repository_of(self._top)
        above = (f for f in self._top.parents if f.is_relative_to(checkout))
        files = (folder / name for folder in above for name in atmos.CONFIG_FILES)
        return inside or [file for file in files if file.is_file()][:1]

    def _find_components(self, project: atmos.AtmosProject) -> None:
        overlaps = self._top.is_relative_to(project.components) or self._is_wanted(
            project.components
        )
        if project.components in self._atmos_folders or not (overlaps and project.stacks.is_dir()):
            return
        self._atmos_folders.append(project.components)
        if not shutil.which("atmos"):
            for manifest in project.manifests() or [project.config]:
                shown = manifest if self._top in manifest.parents else self._top / manifest.name
                self.problems.append((shown, CoverageStatus.SKIPPED, _NO_ATMOS, (_INSTALL_ATMOS,)))
            return
        for deployed in atmos.deployments(project, engine_environment(self._bare), self._timeout):
            if self._is_wanted(deployed.folder):
                self.components.setdefault(deployed.folder, []).append(deployed)
        for folder in [f for f in self.components if not (f.is_dir() and code_files(f))]:
            del self.components[folder]
            self._fail(
                folder, "an Atmos stack uses it, but it has no code; run `atmos vendor pull`"
            )
        used = {module for folder in self.components for module in local_modules(folder)}
        for folder in self._listing:
            is_inside = folder.is_relative_to(project.components) and code_files(folder)
            if is_inside and used.isdisjoint((folder, *folder.parents)):
                reason = "it is an Atmos component that no stack deploys"
                self.problems.append((folder, CoverageStatus.SKIPPED, reason, NOT_MENDABLE))
