"""Guards that ask who else may own what a fix would touch, and whether an apply is running.

They read the states, their locks and the stacks afresh, so call them just before a write.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from trueup.aws.children.reads import ChildReader
from trueup.aws.children.snapshots import makers_of_statements
from trueup.model.drift.finding import Finding, Kind, Tool
from trueup.model.remedies.refusal import Guard, Objection, Stop
from trueup.model.text import join_truncated
from trueup.ownership.owners import Ownership, Verdict
from trueup.project import Project
from trueup.sources.children.undeclared import signs_on_child
from trueup.sources.cloud import cloud_for
from trueup.sources.registry import source_for

ReadOwners = Callable[[Project], AbstractContextManager[Ownership]]  # `scan.run.current_ownership`


def against_revert(
    project: Project, finding: Finding, is_automatic: bool, read_owners: ReadOwners
) -> list[Objection]:
    if busy := against_any_write(project, finding):
        return busy
    if finding.kind is not Kind.ATTACHED:
        makers = makers_of_statements(finding)
        return _signed([*finding.signs, *(f"a statement added by {maker}" for maker in makers)])
    with read_owners(project) as ownership:
        verdict = ownership.holder_of(finding)
    if held := _held(verdict):
        return held
    found = _signed([*finding.signs, *signs_on_child(finding, ChildReader(cloud_for(project)))])
    unknown = [*verdict.unsearched, *(owner.target for owner in verdict.unread)]
    if is_automatic and unknown:
        message = (
            f"only a person may remove it, since this could not be read: {join_truncated(unknown)}"
        )
        found.append(Objection(Guard.OWNER, message))
    return found


def against_import(ownership: Ownership, finding: Finding) -> list[Objection]:
    """An object that two states hold is changed and destroyed by both."""
    return _held(ownership.holder_of(finding)) or _signed(finding.signs)


def against_any_write(project: Project, finding: Finding) -> list[Objection]:
    if finding.tool is Tool.PLAN_FILE:
        return []
    return source_for(finding.tool).objections_to_write(project, finding)


def _held(verdict: Verdict) -> list[Objection]:
    if holder := verdict.holder:
        message = f"{holder.address} in {holder.target} now declares it; scan again"
        return [Objection(Stop.STALE, message)]
    applying = (owner for owner in verdict.unread if owner.is_applying)
    if owner := next(applying, None):
        message = f"{owner.reason}, and may have just made it; try again when that has ended"
        return [Objection(Stop.BUSY, message)]
    return []


def _signed(signs: Sequence[str]) -> list[Objection]:
    if not signs:
        return []
    message = (
        f"other code or a service may own it, going by {join_truncated(dict.fromkeys(signs))}; "
        "ask its owner, or name its state under `states` in trueup.yaml"
    )
    return [Objection(Guard.OWNER, message)]
