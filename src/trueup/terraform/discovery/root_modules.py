"""Find root modules, and say why each other folder of code is none."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.repositories.folders import is_hidden
from trueup.terraform.engine.lock_file import DATA_FOLDER
from trueup.terraform.hcl.backends import own_state
from trueup.terraform.hcl.outline import SUFFIXES, Outline, code_files, outline_of
from trueup.terraform.terragrunt.units import UNIT_FILE

# Code in these is there to be copied, so even a backend proves nothing.
_SAMPLES = {"examples", "samples", "fixtures", "testdata", "templates", "template"}
_SAMPLES |= {"skeleton", "boilerplate", "scaffold"}
_LIBRARIES = {"modules", "module", "example", "test", "tests", *_SAMPLES}
_STATES = ("terraform.tfstate", "terraform.tfstate.d")
_PLACEHOLDER = re.compile(r"\$[A-Za-z_]|\{\{|<[^<>]+>|__[A-Z_]+__|(?i:change_?me|replace_?me)")


def find_roots(
    top: Path, listing: Mapping[Path, Sequence[str]], unit_sources: Collection[Path]
) -> tuple[list[Path], dict[Path, str]]:
    """Root modules, and the folders of code that were passed over although nothing calls them.

    `listing` has the files of each folder. `unit_sources` are the folders that Terragrunt
    units take their code from.
    """
    code = {
        folder: code_files(folder)
        for folder, files in listing.items()
        if any(file.endswith(SUFFIXES) for file in files)
    }
    outlines = {folder: outline_of(files) for folder, files in code.items() if files}
    called = {call.folder for found in outlines.values() for call in found.calls}
    maybe_called = {
        folder for found in outlines.values() for c in found.calls for folder in c.possible_folders
    }
    linked = {
        file.resolve()
        for folder, files in code.items()
        for file in files
        if file.is_symlink() and file.resolve().parent != folder.resolve()
    }
    beside_sources = {source.parent for source in unit_sources}
    roots, passed = [], {}
    for folder, found in outlines.items():
        real = folder.resolve()
        has_state = any((folder / state).exists() for state in _STATES)
        if real in unit_sources or (real in called and not (found.backend or has_state)):
            continue
        if has_state or (folder / DATA_FOLDER / "terraform.tfstate").exists():
            why_not = None
        elif len(outlines) > 1 and _declares_nothing(found):
            why_not = "it has no resource, module, provider or backend"
        elif folder == top:
            why_not = None
        elif (folder / UNIT_FILE).exists():
            why_not = "it holds what the Terragrunt units below it share"
        elif _is_only_linked_to(folder, found, linked):
            why_not = "other folders link to its files, and it has no state or values of its own"
        elif found.backend:
            why_not = _why_a_sample(folder, folder.relative_to(top))
        elif real in maybe_called and not found.configures_provider:
            continue
        elif real.parent in beside_sources:
            why_not = "it lies among the sources of Terragrunt units, and has no backend or state"
        else:
            why_not = _why_not_a_root(folder, folder.relative_to(top), found)
        if why_not:
            passed[folder] = why_not
        else:
            roots.append(folder)
    return roots, passed


def _is_only_linked_to(folder: Path, found: Outline, linked: Collection[Path]) -> bool:
    shared = [file.resolve() in linked and not file.is_symlink() for file in code_files(folder)]
    if not (found.resources or found.calls):
        return any(shared)
    state = own_state(Workspace("", folder, folder, Tool.TOFU))
    has_own = any(folder.glob("*.tfvars*")) or (state.backend != "local" and state.name)
    return all(shared) and not has_own


def _declares_nothing(found: Outline) -> bool:
    has_settings = found.backend or found.configures_provider
    return not (found.resources or found.calls or has_settings or found.unreadable)


def _why_a_sample(folder: Path, relative: Path) -> str | None:
    if sample := _SAMPLES.intersection(relative.parts):
        return f"it is under {min(sample)}/ and has never been initialised here"
    state = own_state(Workspace("", folder, folder, Tool.TOFU))
    named = (state.container, None if state.backend == "local" else state.name, str(relative))
    if any(_PLACEHOLDER.search(text) for text in named if text):
        return "its name or its backend holds a placeholder"
    return None


def _why_not_a_root(folder: Path, relative: Path, found: Outline) -> str | None:
    hidden = set(filter(is_hidden, relative.parts))
    if library := _LIBRARIES.intersection(relative.parts) | hidden:
        return f"it is under {min(library)}/ and has no backend or state"
    has_values = any(folder.glob("*.tfvars*")) or any(folder.glob("*/*.tfvars*"))
    if found.required_variables and not (found.configures_provider or has_values):
        return "it needs variables and has no provider, backend or state"
    return None
