"""Find Pulumi projects, read their stacks, and judge each one's refresh."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch, fnmatchcase
from pathlib import Path
from typing import Any

from trueup.diff.secrets import mask_text
from trueup.integrations.git.commands import secret_variables
from trueup.integrations.process import stopped_by
from trueup.model.drift.finding import CodeVersion, Tool
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.target import EVERY_STACK, Target
from trueup.model.text import counted, storable
from trueup.ownership.claims import Claims
from trueup.ownership.tag_keys import manifest_scan_state
from trueup.project import Project
from trueup.repositories.checkouts import Checkouts, status_in
from trueup.repositories.folders import folders_with
from trueup.repositories.roots import fetched, fetched_ref
from trueup.sources.observation import Observation
from trueup.sources.properties import Declared
from trueup.sources.pulumi.cli import PROJECT_FILES, PulumiCli
from trueup.sources.pulumi.drift import read_export, refresh_findings
from trueup.sources.pulumi.proof import absorbed, refresh_proof
from trueup.sources.pulumi.refresh import Refresh, read_refresh
from trueup.sources.pulumi.tag_manifest import pulumi_manifest
from trueup.store.drift import findings


@dataclass(slots=True)
class PulumiRead:
    target: str
    owned: Claims | None = None
    refresh: Refresh | None = None  # None if it failed or is turned off
    problem: str | None = None
    code: CodeVersion | None = None
    absorbed: set[str] = field(default_factory=set)  # ids of findings that the state now hides
    scan_state: dict[str, Any] = field(default_factory=dict)


def find_projects(project: Project) -> dict[str, Path]:
    """Each project's folder, by its name in targets."""
    tops = {"": project.root, **fetched(project, fetch=False)[0]}
    here = os.path.relpath(project.root, project.config.base(project.root))
    found = {}
    for prefix, top in tops.items():
        for folder in folders_with(top, PROJECT_FILES):
            inner = folder.relative_to(top)
            if not _is_excluded(Path(prefix or here, inner), project.config.exclude):
                found[storable(Path(prefix, inner).as_posix())] = folder
    return found


def _is_excluded(folder: Path, patterns: tuple[str, ...]) -> bool:
    plain = [os.path.normpath(pattern.replace("\\", "/")) for pattern in patterns]
    return any(
        fnmatch(str(f), pattern) for f in (folder, *folder.parents[:-1]) for pattern in plain
    )


def read_project(
    project: Project,
    name: str,
    folder: Path,
    wanted: Callable[[Target], bool],
    stopping: threading.Event,
) -> list[PulumiRead]:
    pulumi = PulumiCli(folder, project.config.timeout, secret_variables(project.config))
    with stopped_by(stopping):
        try:
            stacks = [Target.pulumi(name, stack) for stack in pulumi.stacks()]
        except TrueupError as error:
            return [PulumiRead(Target.pulumi(name, EVERY_STACK).name, problem=str(error))]
        code = _code_version(project, name, folder)
        return [_read_stack(project, pulumi, stack, code) for stack in stacks if wanted(stack)]


def _code_version(project: Project, name: str, folder: Path) -> CodeVersion | None:
    """A program can read any file, and those in its own folder are what can be told."""
    config = project.config
    is_fetched = not folder.is_relative_to(project.root)
    ref = fetched_ref(config, Path(name).parts[0]) if is_fetched else None
    checkout = Checkouts(config).of(folder, config.deployed_branch, ref)
    return status_in(checkout, lambda c: {f for f in c.changed if folder in f.parents}).version


def _read_stack(
    project: Project, pulumi: PulumiCli, stack: Target, code: CodeVersion | None
) -> PulumiRead:
    read = PulumiRead(stack.name, code=code)
    names = (stack.label, f"{stack.folder}:{stack.label}")
    excluded = project.config.pulumi.exclude
    try:
        export = pulumi.export(stack.label)
        read.owned = read_export(stack.name, export)
        read.scan_state = manifest_scan_state(pulumi_manifest(stack.name, export))
        if not read.owned.claims:
            read.refresh = Refresh(counted=0)
        elif not any(fnmatchcase(name, pattern) for name in names for pattern in excluded):
            read.refresh = read_refresh(pulumi.preview_refresh(stack.label))
        if read.refresh:
            with project.store.read() as connection:
                unresolved = findings.unresolved(connection, [stack.name])
            is_deployed = code is None or code.is_deployed
            asked = (stack.label, export, read.refresh, unresolved, is_deployed)
            read.absorbed = absorbed(pulumi, *asked)
    except TrueupError as error:
        read.problem = mask_text(str(error))
    return read


def compute_pulumi_findings(read: PulumiRead, declared: Declared) -> Observation:
    seen = Observation(
        replace(_coverage(read), code=read.code), Tool.PULUMI, scan_state=read.scan_state
    )
    if not (read.owned and read.refresh):
        return seen
    found, dropped = refresh_findings(read.target, read.refresh, read.owned, declared)
    proof = refresh_proof(read.owned, read.refresh)
    proof.gaps.append(lambda earlier: earlier.id in read.absorbed)
    return replace(seen, findings=found, dropped=dropped, proof=proof)


def _coverage(read: PulumiRead) -> Coverage:
    if read.problem or not read.owned:
        return Coverage(read.target, CoverageStatus.FAILED, read.problem or "")
    if read.refresh is None:
        return Coverage(
            read.target, CoverageStatus.SKIPPED, "`pulumi.exclude` names it", NOT_MENDABLE
        )
    if unnamed := read.refresh.undescribed:
        reason = f"Pulumi did not describe {counted(unnamed, 'change')} that it counted"
        return Coverage(read.target, CoverageStatus.PARTIAL, reason, NOT_MENDABLE)
    return Coverage(read.target, CoverageStatus.CHECKED)
