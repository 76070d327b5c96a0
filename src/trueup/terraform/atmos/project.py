"""Find an Atmos project, and ask its CLI which components its stacks deploy.

Only Atmos can merge its manifests. Where it is not installed, `AtmosProject.manifests` still names
the stacks for the coverage.
"""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

from trueup.config.yaml_text import read_yaml
from trueup.diff.normalise import as_list
from trueup.diff.secrets import mask_text
from trueup.integrations import process
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import AtmosComponent
from trueup.model.text import truncate

CONFIG_FILES = ("atmos.yaml", "atmos.yml", ".atmos.yaml", ".atmos.yml")
Section = dict[str, Any]
_SETTINGS = {
    "ATMOS_MASK": "false",  # else a secret variable would be planned as its mask
    "ATMOS_LOGS_FILE": "/dev/stderr",
    "ATMOS_PAGER": "false",
    "ATMOS_TELEMETRY_ENABLED": "false",
    "ATMOS_VERSION_CHECK_ENABLED": "false",
    "NO_COLOR": "1",
}
# To get an output, these run `init` in the user's tree and create the workspace if it is missing.
_RUNS_THE_ENGINE = re.compile(r"!terraform\.output\b|atmos\.Component\b")
_READS_A_STATE = re.compile(r'!terraform\.state\s+([^\s"\\]+)')


@dataclass(frozen=True, slots=True)
class AtmosProject:
    config: Path
    base: Path  # the folder that its other paths start from
    components: Path
    stacks: Path
    included: Sequence[str]
    excluded: Sequence[str]

    def manifests(self) -> list[Path]:
        """The top-level manifests. Each is one stack, as a rule."""
        return sorted(self._matching(self.included) - self._matching(self.excluded))

    def _matching(self, patterns: Sequence[str]) -> set[Path]:
        globs = (f"{pattern}{suffix}" for pattern in patterns for suffix in ("", ".y*ml"))
        names = (name for g in globs for name in glob(g, root_dir=self.stacks, recursive=True))  # noqa: PTH207
        files = (self.stacks / name for name in names)
        return {file for file in files if {".yaml", ".yml"}.intersection(file.suffixes)}


@dataclass(frozen=True, slots=True)
class Deployment:
    """One component in one stack."""

    component: AtmosComponent
    folder: Path
    label: str  # tells it from the folder's other deployments
    workspace: str
    command: str  # the engine's name or path

    def settings(self, chosen_engine: str | None) -> dict[str, str]:
        """As an entry of `workspaces` in trueup.yaml would give them."""
        engine = "tofu" if "tofu" in Path(self.command).name else "terraform"
        return {"workspace": self.workspace, "name": self.label, "engine": chosen_engine or engine}


def read_project(config: Path, top: Path) -> AtmosProject:
    """`top` is the checkout's. A config that is kept apart, for an image, starts from there."""
    data = read_yaml(config)[0]
    try:
        stacks = data.get("stacks") or {}
        terraform = (data.get("components") or {}).get("terraform") or {}
        bases = [
            (start / (data.get("base_path") or "")).resolve() for start in (config.parent, top)
        ]
        inner = stacks.get("base_path") or "stacks"
        base = next((base for base in bases if (base / inner).is_dir()), bases[0])
        components = (base / (terraform.get("base_path") or "components/terraform")).resolve()
        included = [str(path) for path in as_list(stacks.get("included_paths") or "**/*")]
        excluded = [str(path) for path in as_list(stacks.get("excluded_paths"))]
    except (AttributeError, TypeError):
        raise TrueupError(f"{config.name} is not laid out as Atmos's config is") from None
    return AtmosProject(config, base, components, (base / inner).resolve(), included, excluded)


def deployments(project: AtmosProject, env: Mapping[str, str], timeout: float) -> list[Deployment]:
    """Templates and functions are not run yet, so one that fails will fail only its own target."""
    config, base = project.config, project.base
    settings = describe(config, base, ["config"], env, timeout)
    settings = (settings.get("components") or {}).get("terraform") or {}
    unprocessed = ["stacks", "--process-templates=false", "--process-functions=false"]
    sections = list(sections_in(describe(config, base, unprocessed, env, timeout)))
    writers = _writers(sections)
    found = []
    for stack, name, section in sections:
        metadata = section.get("metadata") or {}
        if metadata.get("type") == "abstract" or metadata.get("enabled") is False:
            continue
        module = section.get("component") or name
        component = AtmosComponent(
            config,
            base,
            project.stacks,
            stack,
            name,
            generates_backend=bool(settings.get("auto_generate_backend_file")),
            has_workspaces=settings.get("workspaces_enabled") is not False,
            runs_the_engine=(stack, name) in writers,
        )
        label = stack if name == module else f"{stack}/{name}"
        command = section.get("command") or settings.get("command") or "terraform"
        workspace = workspace_of(component, section)
        found.append(Deployment(component, project.components / module, label, workspace, command))
    return found


def workspace_of(component: AtmosComponent, section: Section) -> str:
    if not component.has_workspaces or section.get("backend_type") == "http":
        return "default"
    return str(section.get("workspace") or component.stack)


def describe(
    config: Path, base: Path, what: Sequence[str], env: Mapping[str, str], timeout: float
) -> Section:
    places = {"ATMOS_CLI_CONFIG_PATH": str(config.parent), "ATMOS_BASE_PATH": str(base)}
    command = ["atmos", "describe", *what, "--format=json"]
    deadline = time.monotonic() + timeout
    finished = process.run(command, base, {**env, **_SETTINGS, **places}, deadline)
    if finished.code:
        said = mask_text(" ".join(finished.stderr.split())) or f"exit code {finished.code}"
        raise TrueupError(f"atmos: {truncate(said, 900)}")
    try:
        return dict(json.loads(finished.stdout))
    except (ValueError, TypeError):
        raise TrueupError(f"`atmos describe {what[0]}` did not print a JSON object") from None


def sections_in(stacks: Section) -> Iterator[tuple[str, str, Section]]:
    """Each Terraform component's stack, name and settings, from `describe stacks`."""
    try:
        for stack, content in stacks.items():
            for name, section in ((content.get("components") or {}).get("terraform") or {}).items():
                yield stack, name, dict(section)
    except (AttributeError, TypeError, ValueError):
        raise TrueupError("`atmos describe stacks` gave JSON that trueup does not know") from None


def _writers(sections: Sequence[tuple[str, str, Section]]) -> set[tuple[str, str]]:
    """The components for which Atmos would run an engine, also through another's settings."""
    texts = {(stack, name): json.dumps(section) for stack, name, section in sections}
    reads = {key: set(_READS_A_STATE.findall(text)) for key, text in texts.items()}
    found: set[tuple[str, str]] = set()
    new = {key for key, text in texts.items() if _RUNS_THE_ENGINE.search(text)}
    while new:
        found |= new
        names = {name for _, name in new}
        new = {key for key, read in reads.items() if read & names} - found
    return found
