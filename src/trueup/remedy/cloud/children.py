"""Remove one attached child through the AWS API, or put it back.

A removal works from a fresh reading of the child, which it keeps for `undo`. Whatever an undo could
not put back is an objection of the `irreversible` guard.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from trueup.aws.children import writes as child_writes
from trueup.aws.children.reads import ChildReader
from trueup.aws.children.snapshots import Snapshot, take_snapshots
from trueup.aws.client import AwsError
from trueup.aws.rows.children import ApiCall
from trueup.aws.services import FAMILIES
from trueup.diff.mask import holds_secret_value, mask_value
from trueup.model.drift.decision import Write, WriteState, digest_of
from trueup.model.drift.finding import Child, Finding, Status
from trueup.model.estate.target import Target
from trueup.model.estate.workspace import ChildClaim
from trueup.model.remedies.fix import Effect, Fix, Step, created_line
from trueup.model.remedies.refusal import Guard, Objection, Stop, StoppedError
from trueup.model.secrets.text import ANY_MASK
from trueup.model.text import join_truncated
from trueup.ownership.index import ChildClaimIndex
from trueup.ownership.owners import child_query, stored_child_claims
from trueup.project import Project
from trueup.remedy import rescan
from trueup.remedy.cloud.child_record import (
    as_record,
    children_in,
    holders_of,
)
from trueup.sources.cloud import cloud_for
from trueup.sources.source import RevertContext
from trueup.store.estate import targets
from trueup.terraform import code_digest, find_workspaces, workspace_for


@contextmanager
def removal(context: RevertContext) -> Iterator[Fix]:
    project = context.project
    finding = context.finding
    child = finding.child
    if child is None or child.family not in FAMILIES:
        raise StoppedError(Stop.UNFIXABLE, "trueup has no call that removes this; do it by hand")
    family = FAMILIES[child.family]
    if family.unremovable_reason:
        raise StoppedError(Stop.UNFIXABLE, family.unremovable_reason)

    live = _read_afresh(project, finding, child)
    # If it has gone since the scan, the preview is of the stored value and `recheck` stops there.
    removed = [snapshot.child for snapshot in live] or [child]

    def recheck() -> None:
        _rescan_neighbours(project, finding)
        context.confirm_unchanged()
        if not live or _read_afresh(project, finding, child) != live:
            raise StoppedError(Stop.STALE, "it has changed since the preview; look again")
        if len(live) > len(finding.changes):
            raise StoppedError(Stop.STALE, "AWS has more like it than the scan reported")

    label = f"- {child.label}"
    if len(removed) > 1:
        label += f" (all {len(removed)} that are equal)"
    if family.reset:
        label += f" ({family.reset})"
    calls = [child_writes.removal(one) for one in removed]
    fix = replace(_fix(project, finding, calls, [label, *_caveats(live)]), recheck=recheck)
    is_secret = any(change.masked for change in finding.changes) or any(
        holds_secret_value(one.value, finding.resource_type) for one in removed
    )
    can_restore = all(map(family.can_restore, removed))
    losses = [loss for snapshot in live for loss in snapshot.losses]
    if is_secret:
        losses.append("it holds a secret, so no copy can be kept for `undo`")
    elif can_restore:
        fix = replace(fix, removed=as_record(removed))
    if not can_restore:
        losses.append(family.lossy_reason)
    ids = [name for snapshot in live for name in snapshot.ids.values()]
    if can_restore and (holders := holders_of(project, finding, ids)):
        losses.append(
            f"`undo` would give it a new id, and {join_truncated(holders)} holds the old one"
        )
    objections = [Objection(Guard.IRREVERSIBLE, loss) for loss in dict.fromkeys(losses)]
    if any(snapshot.denies for snapshot in live):
        message = f"{child.label} brings a policy that denies access, and that would be lifted"
        objections.append(Objection(Guard.EXPOSURE, message))
    yield replace(fix, objections=tuple(objections))


def _read_afresh(project: Project, finding: Finding, child: Child) -> list[Snapshot]:
    """The live children that the finding stands for. One that code declares may share their key."""
    reader = ChildReader(cloud_for(project))
    try:
        live = take_snapshots(reader, child, _account(finding), finding.region)
    except AwsError as error:
        raise StoppedError(Stop.UNPROVEN, f"it could not be read again: {error}") from None
    if len(live) < 2:
        return live
    is_default = FAMILIES[child.family].is_default
    by_hand = (one for one in live if not is_default(one.child.value))
    undeclared = (one for one in by_hand if not _declaration(project, finding, one.child))
    return sorted(undeclared, key=lambda one: sorted(one.ids.values()))


def _caveats(live: Sequence[Snapshot]) -> list[str]:
    lines = [f"not checked for `undo`: {why}" for snapshot in live for why in snapshot.unserved]
    if fields := sorted({field for snapshot in live for field in snapshot.ids}):
        lines.append(f"one that is made again gets a new {join_truncated(fields)}")
    return list(dict.fromkeys(lines))


@contextmanager
def restoration(context: RevertContext, last: Write) -> Iterator[Fix]:
    project = context.project
    finding = context.finding
    if ANY_MASK.search(json.dumps(last.removed)):
        raise StoppedError(Stop.UNFIXABLE, "its copy held a secret, and was masked; add it by hand")
    saved = children_in(last.removed)
    child = saved[0]
    if context.writing:
        _rescan_neighbours(project, finding)
        if failures := rescan.rescan(project, finding.workspace):
            raise StoppedError(
                Stop.STALE, f"a scan could not show what is there now: {failures[0]}"
            )
    # No scan has followed a revert that was killed, so its finding is still open.
    is_settled = last.state is WriteState.DONE
    if is_settled and rescan.load_finding(project, finding.id).status is not Status.RESOLVED:
        raise StoppedError(Stop.STALE, "it is already there")
    if claim := _declaration(project, finding, child):
        raise StoppedError(Stop.STALE, f"{claim.address} in {claim.target} now declares it")
    shown = (mask_value(one.value, finding.resource_type, (child.attribute,)) for one in saved)
    labels = [created_line(child.label, value) for value in shown]
    yield _fix(project, finding, [child_writes.restoration(one) for one in saved], labels)


def _declaration(project: Project, finding: Finding, child: Child) -> ChildClaim | None:
    query = child_query(child, finding.account, finding.region)
    with project.store.read() as connection:
        return ChildClaimIndex(stored_child_claims(connection, query.parents)).holder(query)


def _account(finding: Finding) -> str:
    if finding.account is None:
        raise StoppedError(Stop.UNFIXABLE, "its account is not known, so no call can be aimed")
    return finding.account


def _fix(project: Project, finding: Finding, calls: Sequence[ApiCall], labels: list[str]) -> Fix:
    account = _account(finding)
    address = str(finding.address)
    step = Step(
        address, finding.resource_type, Effect.UPDATE, finding.changes, labels=tuple(labels)
    )
    has_code = Target.parse(finding.workspace).is_workspace
    code = digest_of(has_code and code_digest(workspace_for(project, finding)), calls[0].operation)
    cloud = cloud_for(project)

    def send() -> None:
        for call in calls:
            child_writes.send(cloud, account, finding.region, call)

    # Nothing comes from the code: a removal writes no value, and an undo only the one removed.
    return Fix((step,), send, code, values=())


def _rescan_neighbours(project: Project, finding: Finding) -> None:
    """Scan the account's other code, which may have declared this child since its last scan."""
    with project.store.read() as connection:
        near = {c.target for c in targets.claims_where(connection, account=finding.account or "")}
        names = {target for target in near if not Target.parse(target).is_workspace}
        for workspace in find_workspaces(project):
            if workspace.target in near or not targets.accounts_of(connection, workspace.target):
                names.add(workspace.target)
    if failures := rescan.rescan(project, *sorted(names - {finding.workspace})):
        raise StoppedError(Stop.STALE, f"code that may declare it could not be read: {failures[0]}")
