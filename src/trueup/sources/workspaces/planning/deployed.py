"""Tell deployed code from a branch or an edit, and keep the latter from settling anything.

Code that is not deployed is still planned, and what it shows is reported. But it cannot declare
drift away: a finding stays until the cloud itself is put right, and nothing that the code says is
remembered as applied.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from trueup.aws.children.keys import SHOWN, live_children
from trueup.diff.compare import is_restored
from trueup.diff.normalise import same
from trueup.model.drift.finding import ON_VALUES, Change, Finding, Kind, Tool
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.repositories.checkouts import Checkout, Checkouts, CodeStatus, status_in
from trueup.sources.children.parents import Candidate
from trueup.sources.workspaces.drift.declared_digests import digest, digests
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.engine.code_fingerprint import fingerprint
from trueup.terraform.engine.lock_file import LOCK_FILE
from trueup.terraform.hcl.outline import SUFFIXES, local_modules
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.plan.sides import shaped
from trueup.terraform.terragrunt.units import unit_of

_CODE = (*SUFFIXES, ".hcl", ".tfvars", ".tfvars.json")
_SETTINGS = (*_CODE, ".yaml", ".yml", ".json")
_DECLARES_NOTHING = re.compile(
    rf"{re.escape(LOCK_FILE)}|trueup\.(ya?ml|baseline\.json)|.*\.tfstate(\.backup)?|.*\.md"
)
# A pipeline often generates a file with the backend or the providers, which is on no branch.
_DECLARES = re.compile(rb'(?m)^\s*"?(resource|module|import|moved|removed)\b')
_NOT_CREATED = "in this code, and in neither the state nor the cloud"
_NEWER_CODE = "The deployed branch has commits that this checkout lacks, and one may have set this."


def code_status(workspace: Workspace, checkouts: Checkouts) -> CodeStatus:
    checkout = checkouts.of(workspace.directory, workspace.deployed_branch, workspace.fetched_ref)
    return status_in(checkout, partial(_differing, workspace))


def _differing(workspace: Workspace, checkout: Checkout) -> set[Path]:
    new = {file for file in checkout.untracked if file.name.endswith(SUFFIXES)}
    changed = {file for file in checkout.changed if not _DECLARES_NOTHING.fullmatch(file.name)}
    if not (new or changed):
        return set()
    reads = _what_it_reads(workspace)
    declaring = {f for f in new if reads(f) and f.is_file() and _DECLARES.search(f.read_bytes())}
    return declaring | set(filter(reads, changed))


def _what_it_reads(workspace: Workspace) -> Callable[[Path], bool]:
    """A test for whether a file, which may have been deleted, bears on the workspace."""
    if workspace.engine is Tool.TERRAGRUNT:
        unit = unit_of(workspace)
        sources = filter(None, (workspace.directory, unit.folder, *unit.possible_sources))
        trees = {module for source in sources for module in local_modules(source)}
        return lambda file: (
            file in unit.files
            or not trees.isdisjoint(file.parents)
            or (file.parent in workspace.directory.parents and file.name.endswith(_SETTINGS))
        )
    try:
        watched = fingerprint(workspace).stamps.keys()
    except (TrueupError, OSError):
        return lambda _: True
    atmos = workspace.atmos
    return lambda file: (
        file in watched
        or (file.parent in watched and file.name.endswith(_CODE))
        or bool(atmos and (file == atmos.config or atmos.manifests in file.parents))
    )


def with_still_standing(
    evidence: WorkspaceEvidence, candidates: Sequence[Candidate]
) -> list[Candidate]:
    """A change keeps its kind where only this code has gained or lost an `ignore_changes`."""
    standing = list(_still_standing(evidence, candidates))
    by_address = defaultdict(list)
    for old in standing:
        by_address[old.about.address].append(old)
    new = [c for c in candidates if not any(_is_twin(c, o) for o in by_address[c.about.address])]
    return new + standing


def _is_twin(candidate: Candidate, old: Candidate) -> bool:
    if not (candidate.change and old.change and candidate.kind in ON_VALUES):
        return False
    new, seen = candidate.change, old.change
    is_same_value = same(new.live, seen.live) and new.secret_hash == seen.secret_hash
    return new.path == seen.path and is_same_value and candidate.kind is not old.kind


def _still_standing(
    evidence: WorkspaceEvidence, candidates: Sequence[Candidate]
) -> Iterator[Candidate]:
    """The earlier changes that are still live, and that only this code would make right."""
    raised = {(c.about.address, c.kind, c.change.path): c for c in candidates if c.change}
    for address, earlier in evidence.earlier.items():
        resource = evidence.plan.by_address.get(address)
        if resource is None or not resource.live:
            continue
        for finding in (f for f in earlier if f.kind in ON_VALUES):
            for change in finding.changes:
                is_raised = (address, finding.kind, change.path) in raised
                if change.element:
                    is_raised = _has_element(candidates, address, finding.kind, change)
                if not (is_raised or _is_put_right(evidence, resource, change)):
                    about = evidence.about(resource, change.attribute)
                    yield Candidate(about, finding.kind, change)


def _has_element(candidates: Sequence[Candidate], address: str, kind: Kind, old: Change) -> bool:
    return any(
        same(c.change.live, old.live) and (old.live or same(c.change.declared, old.declared))
        for c in candidates
        if c.change and (c.about.address, c.kind, c.change.path) == (address, kind, old.path)
    )


def not_settled_by_code(
    evidence: WorkspaceEvidence, not_read: Collection[tuple[str, str]]
) -> Callable[[Finding], bool]:
    """The findings that this plan leaves in doubt. `not_read` has addresses with a family each."""

    def leaves_in_doubt(finding: Finding) -> bool:
        if not finding.is_drift:
            return False
        resource = evidence.plan.by_address.get(finding.address or "")
        if finding.kind is Kind.DELETED:
            return resource is None or resource.live is None
        if resource is None or resource.live is None:
            return False  # the object is gone or has left, which the rest of the proof judges
        if finding.child:
            return _may_still_hang_on(resource, finding, not_read)
        put_right = (_is_put_right(evidence, resource, change) for change in finding.changes)
        return not (finding.changes and all(put_right))

    return leaves_in_doubt


def _is_put_right(evidence: WorkspaceEvidence, resource: PlannedResource, change: Change) -> bool:
    """Whether the cloud has the value that the deployed code gave it at the last scan."""
    live = shaped(resource, resource.live)
    if is_restored(live, change):
        return True
    # That cannot tell for a secret or inside a document, but the attribute's digest can.
    deployed = digests(evidence.baseline.get(resource.address, "")).get(change.attribute)
    is_from_code = change.planned and not change.ignored and deployed is not None
    return is_from_code and digest(live.get(change.attribute)) == deployed


def _may_still_hang_on(
    resource: PlannedResource, finding: Finding, not_read: Collection[tuple[str, str]]
) -> bool:
    assert finding.child
    family, key = finding.child.family, finding.child.key
    if resource.declared is None:
        return True
    if family not in SHOWN.get(resource.type, {}).values():
        return (resource.address, family) in not_read
    live = live_children(resource.type, resource.live or {})
    return any((child.family, child.key) == (family, key) for child in live)


def as_newer_code(
    plan: Plan, candidate: Candidate, is_known: Callable[[Candidate], bool]
) -> Candidate:
    """In a checkout that is behind, what the state and the cloud agree on may have been applied."""
    change = candidate.change
    resource = plan.by_address.get(candidate.about.address or "")
    if resource is None or (is_known(candidate) and candidate.kind is not Kind.UNAPPLIED):
        return candidate
    if candidate.kind is Kind.DELETED and resource.recorded is None:
        return replace(candidate, kind=Kind.UNAPPLIED, summary=_NOT_CREATED, note=_NEWER_CODE)
    is_absorbed = change is not None and same(change.recorded, change.live)
    if change and is_absorbed and candidate.kind in (Kind.CHANGED, Kind.UNAPPLIED):
        plain = replace(change, may_be_absorbed=False)
        return replace(candidate, kind=Kind.UNAPPLIED, change=plain, note=_NEWER_CODE)
    return candidate


def known_by(earlier: Mapping[str, Sequence[Finding]]) -> Callable[[Candidate], bool]:
    """A test for whether an earlier scan has reported this very difference."""

    def is_known(candidate: Candidate) -> bool:
        alike = [
            f for f in earlier.get(candidate.about.address or "", ()) if f.kind is candidate.kind
        ]
        if child := candidate.child:
            held = (finding.child for finding in alike if finding.child)
            return any((old.family, old.key) == (child.family, child.key) for old in held)
        if change := candidate.change:
            changes = (old for finding in alike for old in finding.changes)
            return any(old.path == change.path and same(old.live, change.live) for old in changes)
        return bool(alike)

    return is_known
