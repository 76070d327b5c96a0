"""Terragrunt stacks: folders whose terragrunt.stack.hcl generates units from a catalog.

Generated units are seldom in git. So `generate_stacks` has the real Terragrunt generate them in a
private shadow of the tree, which lasts as long as any of its units is referred to.
"""

import os
import re
import time
import weakref
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from trueup.integrations import process
from trueup.integrations.private_folder import private_folder
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import StackUnit
from trueup.repositories.folders import GENERATED_UNITS
from trueup.terraform import hcl
from trueup.terraform.engine.lock_file import DATA_FOLDER
from trueup.terraform.engine.shadow_tree import ShadowTree
from trueup.terraform.terragrunt.cli import terragrunt_environment, terragrunt_error
from trueup.terraform.terragrunt.units import STACK_FILE, UNIT_FILE, static_text

_VALUES_FILE = "terragrunt.values.hcl"
_MANIFEST = ".terragrunt-stack-manifest"  # Terragrunt leaves one in each folder that it generates
_NEEDS_VALUES = re.compile(r"(?m)^[^#\n]*(?<![\w./\"-])(?<!try\()values\.\w")
_STACKS_AT_ONCE = 4


@dataclass(frozen=True, slots=True)
class StackFile:
    """What a stack's file says without being evaluated."""

    catalog: list[Path]  # the local folders that it copies
    places: list[Path | None]  # where it puts each unit and inner stack; None if computed


@dataclass(slots=True)
class GeneratedStacks:
    # By the folder that each unit has, or would have, in the user's tree.
    units: dict[Path, StackUnit] = field(default_factory=dict)
    failures: dict[Path, str] = field(default_factory=dict)  # by the stack's folder


class _PrivateTree:
    def __init__(self) -> None:
        cleanup = ExitStack()
        self.shadow = ShadowTree(cleanup.enter_context(private_folder()).path / "tree")
        weakref.finalize(self, cleanup.close)


def read_stack(folder: Path) -> StackFile:
    file = folder / STACK_FILE
    found = StackFile([], [])
    with suppress(OSError, hcl.HclError):  # Terragrunt reports these when it generates
        body = hcl.parse(file.read_bytes(), file)
        for block in (*body.named("unit"), *body.named("stack")):
            given = {k: static_text(a.text, folder, file) for k, a in block.body.attributes.items()}
            source = folder / (given.get("source") or UNIT_FILE)
            if os.path.isdir(source):  # noqa: PTH112 (Path's raises on a name that is too long)
                found.catalog.append(source.resolve())
            home = folder if "no_dot_terragrunt_stack" in given else folder / GENERATED_UNITS
            found.places.append(home / path if (path := given.get("path")) else None)
    return found


def needs_values(file: Path) -> bool:
    """Whether a unit's or stack's file is a template, which only a stack can fill in."""
    if file.with_name(_VALUES_FILE).exists() or not file.is_file():
        return False
    return bool(_NEEDS_VALUES.search(file.read_text(errors="replace")))


def generate_stacks(
    stacks: Collection[Path], catalog: Collection[Path], env: Mapping[str, str], timeout: float
) -> GeneratedStacks:
    """The units of these stacks, but for those that the user's tree already has as they are now.

    All go into one tree, since a unit may depend on a unit of another stack.
    """
    env = terragrunt_environment(env)
    tree = _PrivateTree()
    shadow = tree.shadow
    outermost = [stack for stack in stacks if set(stacks).isdisjoint(stack.parents)]
    for stack in stacks:
        shadow.remove(stack / GENERATED_UNITS)
    for stack in outermost:
        shadow.detach_below([stack])  # a stack may also generate into its own folder

    def generate(stack: Path) -> str | None:
        try:
            deadline = time.monotonic() + timeout
            finished = process.run(
                ["terragrunt", "stack", "generate"], shadow.of(stack), env, deadline
            )
        except TrueupError as error:
            return str(error)
        said = str(terragrunt_error(finished)).replace(str(shadow.of(Path("/"))), "")
        return said if finished.code else None

    found = GeneratedStacks()
    with ThreadPoolExecutor(_STACKS_AT_ONCE) as pool:
        for stack, failure in zip(outermost, pool.map(generate, outermost), strict=True):
            if failure:
                found.failures[stack] = failure
                continue
            folders = _generated_units(shadow.of(stack))
            if all(_is_as_generated(shadow.real(folder), folder, shadow) for folder in folders):
                continue
            for folder in folders:
                place = shadow.real(folder)
                if _has_cached_state(place):
                    continue
                _link_state(place, folder)
                owner = next(above for above in place.parents if above in stacks)
                origin = next((c for c in catalog if _is_as_generated(folder, c, shadow)), None)
                top = shadow.of(Path("/"))
                found.units[place] = StackUnit(folder, top, owner, origin, tree)
    return found


def _generated_units(top: Path) -> list[Path]:
    found = []
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(n for n in inner if n == GENERATED_UNITS or not n.startswith("."))
        if UNIT_FILE in names and _MANIFEST in names:
            found.append(Path(folder))
    return found


def _is_as_generated(folder: Path, model: Path, shadow: ShadowTree) -> bool:
    """Whether `folder` has each file of `model`, apart from paths that lead into the shadow."""
    prefix = os.fsencode(shadow.of(Path("/")))
    for file in model.rglob("*"):
        inner = file.relative_to(model)
        if file.is_file() and not any(part.startswith(".") for part in inner.parts):
            wanted = file.read_bytes().replace(prefix, b"")
            if not (folder / inner).is_file() or (folder / inner).read_bytes() != wanted:
                return False
    return True


def _has_cached_state(place: Path) -> bool:
    """With no backend, the state is in a cache folder that is named after the unit's own path."""
    states = place.glob(".terragrunt-cache/**/terraform.tfstate")
    return any(state.parent.name != DATA_FOLDER for state in states)


def _link_state(place: Path, folder: Path) -> None:
    """A local state stays where the user's own runs keep it."""
    for state in place.glob("*.tfstate*"):
        if not os.path.lexists(folder / state.name):
            (folder / state.name).symlink_to(state)
