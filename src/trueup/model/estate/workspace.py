"""A workspace: one root module with one state, and what it takes to plan it.

The claims are here too. Each source says with a `Claim` or a `ChildClaim` what its target holds,
and `ownership` indexes them.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from trueup.model.drift.finding import Child, Location, Tool
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.patterns import Attributes

IGNORE_ALL = "all"


@dataclass(frozen=True, slots=True)
class StackUnit:
    """A unit of a Terragrunt stack, generated in a private shadow of the user's tree."""

    folder: Path  # in the shadow
    shadow: Path  # the folder that stands for `/`
    stack: Path  # the user's folder that holds the stack's file
    origin: Path | None  # the user's folder that it was copied from
    keep_alive: object = field(repr=False, compare=False)  # the shadow goes when this does


@dataclass(frozen=True, slots=True)
class AtmosComponent:
    """A component in one stack of an Atmos project."""

    config: Path  # atmos.yaml
    base: Path
    manifests: Path  # the folder of the stacks
    stack: str
    name: str
    generates_backend: bool
    has_workspaces: bool
    runs_the_engine: bool  # Atmos would, to work out its settings


@dataclass(frozen=True, slots=True)
class Workspace:
    target: str  # its name in coverage: the path, then `:name` for a named workspace
    root: Path  # the scanned folder
    directory: Path
    engine: Tool
    name: str = "default"
    var_files: tuple[Path, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    backend_config: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    environment: str | None = None
    owner: str | None = None
    deployed_branch: str | None = None  # where config names one
    fetched_ref: str | None = None  # for a checkout that trueup made of one of `repositories`
    timeout: float = 1800
    trim_schema: bool = True
    secret_attributes: tuple[Attributes, ...] = ()  # those that trueup.yaml names
    credentials: "Credentials | None" = field(default=None, repr=False, compare=False)
    stack_unit: StackUnit | None = None  # then `directory` is the stack's
    atmos: AtmosComponent | None = None
    program: Path | None = None  # the engine's, where a wrapper has chosen it

    @property
    def is_wrapped(self) -> bool:
        """Terragrunt or Atmos supplies its backend and variables, so its folder does not say."""
        return self.engine is Tool.TERRAGRUNT or self.atmos is not None


# Gives variables that go over the workspace's `env` each time that its engine is set up.
Credentials = Callable[[Workspace], Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class Claim:
    """A resource that a state or stack holds."""

    target: str
    address: str
    resource_type: str
    resource_id: str | None
    arn: str | None = None
    account: str | None = None
    region: str | None = None


@dataclass(frozen=True, slots=True)
class ChildClaim:
    """A child that code declares. `family`, `parent` and `key` match those of a live Child."""

    target: str
    address: str
    family: str
    parent: str
    key: str
    account: str | None = None
    region: str | None = None
    # Set where only the code declares it, and no state yet: hashes of the declared values.
    # Such a claim holds a live child only while the two agree.
    unapplied: str | None = None


@dataclass(frozen=True, slots=True)
class ChildQuery:
    """Does any code declare a child of one of these families, on this parent, with this key?"""

    families: tuple[str, ...]
    parents: tuple[str, ...]  # the parent's names
    key: str
    account: str | None
    region: str | None = None
    child: Child | None = field(default=None, repr=False)  # as it is live, not masked


@dataclass(frozen=True, slots=True)
class AwsAccess:
    """A way into AWS that a workspace uses: its environment, then its provider's settings."""

    env: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    profile: str | None = None
    role_arn: str | None = None
    external_id: str | None = field(default=None, repr=False)


@dataclass(slots=True)
class Discovery:
    workspaces: list[Workspace] = field(default_factory=list)
    others: list[Coverage] = field(default_factory=list)  # what cannot be planned, and why

    @property
    def failed(self) -> list[Coverage]:
        return [entry for entry in self.others if entry.status is CoverageStatus.FAILED]


@dataclass(frozen=True, slots=True)
class Caller:
    """The place in the user's own code that brings a downloaded module in."""

    file: Path
    line: int
    variables: frozenset[str] = frozenset()  # those of the module that it calls


@dataclass(frozen=True, slots=True)
class ResourceCode:
    """One resource block, with its override files merged in."""

    file: Path
    line: int
    lines: Mapping[str, int] = field(default_factory=dict)  # each argument or block that it sets
    nullable: frozenset[str] = frozenset()  # those of them that may come out null or empty
    ignores: tuple[str, ...] = ()  # `ignore_changes` entries as written, or IGNORE_ALL alone
    ignores_at: tuple[Path, int] | None = None
    provisioners: tuple[str, ...] = ()  # their types
    is_pure: bool = False  # known to call nothing that gives a new value on each run
    caller: Caller | None = None  # set where the block is in a downloaded module

    def location(self, root: Path, attribute: str = "") -> Location:
        """Where the user can change it: the attribute's line, or the call of its module."""
        if self.caller:
            return Location(_relative(self.caller.file, root), self.caller.line)
        return Location(_relative(self.file, root), self.lines.get(attribute, self.line))


@lru_cache(maxsize=256)  # each instance of each block in a file asks
def _relative(file: Path, root: Path) -> str:
    return os.path.relpath(file, root)
