"""Read the children of what a stack, Pulumi or a bare state file owns, which no plan shows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from trueup.aws.children.reads import SeenParents
from trueup.aws.client import AwsError
from trueup.aws.services import families_of
from trueup.diff.mask import masked
from trueup.model.finding import Child, Finding, Kind
from trueup.model.proof import Seen
from trueup.model.text import some
from trueup.model.workspace import Claim
from trueup.ownership.claims import Claims
from trueup.sources.children.candidates import attached_to, gaps_in, left_out_of
from trueup.sources.children.undeclared import Doubts, add_findings
from trueup.sources.observation import Observation
from trueup.sources.source import RunningScan
from trueup.store import findings, targets

TOPIC = "children"
_NOTE = "No code declares this, so no deployment will remove it."


def with_children(scan: RunningScan, observation: Observation, owned: Claims) -> Observation:
    """Add to a target's observation what hangs on its resources and is declared nowhere."""
    target = observation.coverage.target
    gone = {f.address for f in observation.findings if f.kind is Kind.DELETED}
    held = [c for c in owned.claims if families_of(c.resource_type) and c.address not in gone]
    parents = _in_reach(scan, observation, held)
    if not parents:
        return observation
    with scan.project.store.read() as connection:
        earlier = findings.unresolved(connection, [target])
        seen = SeenParents(targets.recall(connection, target, TOPIC) or {})
    read = scan.children.read(parents, [*owned.children, *owned.inline], lambda *_: True, seen)
    changed = [*observation.findings, *(f for f in earlier if _stays(observation, f))]
    candidates = [
        attached_to(
            _about(parent, observation),
            child,
            partial(masked, resource_type=parent.resource_type),
            _NOTE,
        )
        for parent, child in read.found
        if not _is_a_change(parent, child, changed) or _was_attached(child, earlier)
    ]
    observation.dropped += left_out_of(read)
    observation.proof.children_read_on = {str(parent.resource_id) for parent in parents}
    with scan.project.store.write() as connection:
        targets.remember(connection, target, TOPIC, seen.as_memory())
    doubts = Doubts(gaps_in(read), scan.unread, scan.latest_states)
    add_findings(scan.project, observation, candidates, earlier, doubts)
    return observation


def _in_reach(scan: RunningScan, observation: Observation, held: Sequence[Claim]) -> list[Claim]:
    """Leave out, and name, the parents in accounts that no credentials lead to."""
    reached = {account for account in {claim.account for claim in held} if _reaches(scan, account)}
    parents = [claim for claim in held if claim.account in reached and claim.resource_id]
    if others := [claim.address for claim in held if claim.account not in reached]:
        coverage = observation.coverage
        why = f"nothing was read on {some(others)}: no credentials are known to reach the account"
        observation.coverage = replace(
            coverage, reason="; ".join(filter(None, (coverage.reason, why)))
        )
        observation.proof.gaps.append(lambda f: bool(f.child) and f.address in others)
    return parents


def _reaches(scan: RunningScan, account: str | None) -> bool:
    if account is None:
        return False
    try:
        scan.cloud.verify(account)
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


def _was_attached(child: Child, earlier: Sequence[Finding]) -> bool:
    return any(
        (f.child.family, f.child.parent, f.child.key) == (child.family, child.parent, child.key)
        for f in earlier
        if f.child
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
