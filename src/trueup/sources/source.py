"""The `Source` protocol: what a scan or a fix needs from one kind of infrastructure code.

Implement it in a package beside this file, and list it in `registry.py`. A scan calls `start`, then
`read` and `compute_findings` on the result. A fix calls one of the `prepare_` methods.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from trueup.aws.account_pool import AccountPool
from trueup.aws.children.reads import ChildReader
from trueup.aws.client import AwsClients
from trueup.aws.inventory.lister import Lister
from trueup.aws.single_flight import SingleFlight
from trueup.config.schema import Config
from trueup.model.drift.decision import Action
from trueup.model.drift.finding import ON_VALUES, Change, Finding, Kind, Tool
from trueup.model.estate.workspace import Discovery, Workspace
from trueup.model.remedies.fix import Fix
from trueup.model.remedies.imports import Import
from trueup.model.remedies.refusal import Objection, Stop, StoppedError, UnsafeEditError
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets
from trueup.ownership.owners import Holdings, Ownership
from trueup.project import Project
from trueup.sources.accounts import AccountScan
from trueup.sources.observation import Observation
from trueup.sources.options import ScanOptions
from trueup.sources.own_tags import without_own_writes
from trueup.store.drift import findings


@dataclass(frozen=True, slots=True)
class ScanInputs:
    """What each source of one scan is given."""

    project: Project
    options: ScanOptions
    at: datetime
    lister: Lister
    children: ChildReader
    pool: AccountPool
    accounts: AccountScan
    discovery: Discovery
    workspaces: Collection[Workspace]  # all of the project's, where `discovery` has only some
    stop: threading.Event | None = None
    # In a worker: answers about the whole estate, which it keeps until it looks at the code again.
    kept: SingleFlight | None = None

    @property
    def cloud(self) -> AwsClients:
        return self.lister.cloud


class SourceScan(Protocol):
    """One source's part of one scan. It never writes the store: it gives values to the scan."""

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
        """Read the code, the states and the cloud. `earlier` is from the sources before it."""

    def read_affected(self) -> Holdings:
        """Read the targets that it skipped, if what the other sources hold now bears on them."""
        return Holdings()

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        """Give each target's findings from what was read."""

    def close(self) -> None:
        """Stop whatever still runs. Called after errors and Ctrl-C too."""
        return


@dataclass(frozen=True, slots=True)
class RevertContext:
    """The changes that are to be reverted, and what a source may ask while it prepares that."""

    project: Project
    finding: Finding
    changes: Sequence[Change]
    writing: bool  # False for a dry run
    # Stops the revert unless a scan sees the finding as it was.
    confirm_unchanged: Callable[[], None]

    def other_drift(self) -> list[Change]:
        """The resource's outside changes that were not chosen, whichever finding holds them."""
        return [c for c in self.drift_on(str(self.finding.address)) if c not in self.changes]

    def drift_on(self, address: str) -> list[Change]:
        """The outside changes that scans have seen in a resource of the finding's workspace."""
        with self.project.store.read() as connection:
            found = findings.on_address(connection, self.finding.workspace, address)
        return [c for f in found if f.kind in ON_VALUES for c in f.changes]

    def own_tags(self, planned: Sequence[Change]) -> list[Change]:
        """Those of a plan's changes that would remove a tag that trueup wrote."""
        asked = replace(self.finding, kind=Kind.CHANGED, changes=tuple(planned))
        with self.project.store.read() as connection:
            rest, _ = without_own_writes(connection, [asked], self.project.config)
        return [change for change in planned if not rest or change not in rest[0].changes]


@dataclass(frozen=True, slots=True)
class EditContext:
    """The changes that are to be adopted or exempted, and the workspace whose code takes them."""

    project: Project
    finding: Finding
    action: Action
    changes: Sequence[Change]
    workspace: Workspace
    remark: str | None  # for a comment in the code


@dataclass(frozen=True, slots=True)
class ProvenEdit:
    edits: Mapping[Path, bytes]  # the new content of each file
    workspace: Workspace | None = None  # whose plan has proven it
    config: Config | None = None  # as the edit leaves it, if it is to trueup.yaml
    caveat: str = ""  # what the person should know beyond the diff
    secrets: KnownSecrets = field(default=NONE_KNOWN, repr=False)  # an edited line may hold one
    left_out: Mapping[str, Objection] = field(default_factory=dict)  # of many, by finding id
    parts: Sequence[Finding] = ()  # other findings that the edit imports along with its own


class Source(Protocol):
    """One kind of code. `Tool.capabilities` says what can be done about its findings."""

    tools: tuple[Tool, ...] = ()

    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        """Whether the project holds or names anything of this kind."""

    def start(self, scan: ScanInputs) -> SourceScan:
        """Begin whatever can run in the background."""

    def prepare_revert(self, context: RevertContext) -> AbstractContextManager[Fix]:
        """Work out the write. The guards judge it, and it is valid until the context ends."""
        raise StoppedError(
            Stop.UNFIXABLE, f"trueup cannot revert what {context.finding.tool} found"
        )

    def prepare_undo(self, context: RevertContext, record: Any) -> AbstractContextManager[Fix]:
        """Work out the write that undoes a revert. `record` is that revert's `Fix.removed`."""
        raise StoppedError(Stop.UNFIXABLE, f"trueup cannot undo a revert by {context.finding.tool}")

    def undo_differences(self, project: Project, finding: Finding, record: Any) -> list[str]:
        """After an undo, how the cloud differs from the record. Masked."""
        return ["it cannot be read again"]

    def prepare_edit(self, context: EditContext) -> ProvenEdit:
        """Work out the edit and prove it. Raises StoppedError if there is none."""
        raise UnsafeEditError(f"trueup cannot edit the code of {context.workspace.target}")

    def prepare_imports(
        self,
        project: Project,
        workspace: Workspace,
        imports: Sequence[Import],
        remark: str | None,
    ) -> ProvenEdit:
        """One edit that imports as many of these as can be proven."""
        raise UnsafeEditError(f"trueup cannot edit the code of {workspace.target}")

    def objections_to_write(self, project: Project, finding: Finding) -> list[Objection]:
        """Why the finding's own target must not be written now, such as an apply that runs."""
        return []

    def may_be_writing(self, project: Project, finding: Finding) -> bool:
        """Whether a revert's program may have outlived trueup, and still be at work."""
        return False
