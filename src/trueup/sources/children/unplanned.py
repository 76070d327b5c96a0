"""The children of what a stack, Pulumi or a bare state file owns, which no plan shows.

`read_children` asks AWS while the source reads. `with_children` later adds the findings.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from trueup.aws.children.reads import ChildReadResult, ParentsWithChild
from trueup.aws.client import AwsClients, AwsError
from trueup.aws.services import families_of
from trueup.diff.mask import masked
from trueup.model.drift.finding import Child, Finding, Kind
from trueup.model.drift.proof import Seen
from trueup.model.drift.scan import NOT_MENDABLE
from trueup.model.estate.workspace import Claim
from trueup.model.text import join_truncated
from trueup.ownership.claims import Claims
from trueup.ownership.owners import Ownership
from trueup.sources.accounts import UNREACHABLE
from trueup.sources.children.candidates import (
    Unchecked,
    attached_to,
    left_out_of,
    read_by_place,
    unchecked_in,
)
from trueup.sources.children.undeclared import with_findings
from trueup.sources.observation import Observation
from trueup.sources.source import ScanInputs
from trueup.store.drift import findings
from trueup.store.estate import targets

TOPIC = "children"
_NOTE = "No code declares this, so no deployment will remove it."


@dataclass(frozen=True, slots=True)
class LiveChildren:
    parents: Sequence[Claim]
    out_of_reach: Sequence[Claim]  # parents in accounts that no credentials lead to
    read: ChildReadResult
    memory: dict[str, Any]


def read_children(scan: ScanInputs, target: str, owned: Claims) -> LiveChildren | None:
    """None if nothing that the target holds can have a child."""
    held = [claim for claim in owned.claims if families_of(claim.resource_type)]
    if not held:
        return None
    reached = {account for account in {c.account for c in held} if _reaches(scan.cloud, account)}
    parents = [claim for claim in held if claim.account in reached and claim.resource_id]
    with scan.project.store.read() as connection:
        seen = ParentsWithChild(targets.load_scan_state(connection, target, TOPIC) or {})
    declared = [*owned.children, *owned.inline]
    read = read_by_place(scan.children, parents, declared, lambda *_: True, seen)
    others = [claim for claim in held if claim.account not in reached]
    return LiveChildren(parents, others, read, seen.as_memory())


def with_children(
    scan: ScanInputs, observation: Observation, live: LiveChildren | None, ownership: Ownership
) -> Observation:
    """Add to a target's observation what hangs on its resources and is declared nowhere."""
    if live is None:
        return observation
    with scan.project.store.read() as connection:
        earlier = findings.unresolved(connection, [observation.coverage.target])
    gone = {f.address for f in observation.findings if f.kind is Kind.DELETED}
    changed = [*observation.findings, *(f for f in earlier if _stays(observation, f))]
    candidates = [
        attached_to(
            _about(parent, observation),
            child,
            partial(masked, resource_type=parent.resource_type),
            _NOTE,
        )
        for parent, child in live.read.found
        if parent.address not in gone
        if not _is_a_change(parent, child, changed) or _was_attached(parent, child, earlier)
    ]
    read_on = {str(parent.resource_id) for parent in live.parents if parent.address not in gone}
    observation = replace(
        observation,
        dropped=[*observation.dropped, *left_out_of(live.read)],
        proof=replace(observation.proof, children_read_on=read_on),
        scan_state={**observation.scan_state, TOPIC: live.memory},
    )
    unchecked = [*unchecked_in(live.read), *_unreached(live.out_of_reach)]
    return with_findings(observation, candidates, earlier, unchecked, ownership, scan.children)


def _unreached(parents: Sequence[Claim]) -> list[Unchecked]:
    if not parents:
        return []
    addresses = [claim.address for claim in parents]
    listed = join_truncated(addresses)
    why = f"nothing was read on {listed}: no credentials are known to reach the account"
    # No setting helps where the state does not say which account a resource is in.
    gaps = (UNREACHABLE,) if any(claim.account for claim in parents) else NOT_MENDABLE
    return [Unchecked(why, lambda f: bool(f.child) and f.address in addresses, gaps)]


def _reaches(cloud: AwsClients, account: str | None) -> bool:
    if account is None:
        return False
    try:
        cloud.verify(account)
    except AwsError:
        return False
    return True


def _stays(observation: Observation, earlier: Finding) -> bool:
    reading = observation.proof.by_address.get(earlier.address or "")
    is_unread = reading is not None and reading.seen is Seen.NOT_READ
    return is_unread or any(leaves_in_doubt(earlier) for leaves_in_doubt in observation.proof.gaps)


def _is_a_change(parent: Claim, child: Child, found: Sequence[Finding]) -> bool:
    """Whether the tool's own comparison has reported it. One difference gives one finding."""
    return any(
        change.attribute in (child.attribute, f"{child.attribute}s")
        for finding in found
        if finding.kind is Kind.CHANGED and finding.address == parent.address
        for change in finding.changes
    )


def _was_attached(parent: Claim, child: Child, earlier: Sequence[Finding]) -> bool:
    return any(
        (f.child.family, f.child.parent, f.child.key) == (child.family, child.parent, child.key)
        for f in earlier
        if f.child and f.address == parent.address
    )


def _about(parent: Claim, observation: Observation) -> Finding:
    return Finding(
        id="",
        kind=Kind.ATTACHED,
        summary="",
        workspace=parent.target,
        address=parent.address,
        resource_type=parent.resource_type,
        tool=observation.tool,
        resource_id=parent.resource_id,
        arn=parent.arn,
        account=parent.account,
        region=None
        if parent.resource_type.startswith(("aws_iam_", "aws_route53_"))
        else parent.region,
    )
