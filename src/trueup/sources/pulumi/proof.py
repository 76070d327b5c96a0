"""What a Pulumi refresh proves. It compares the state with the cloud, not with the program."""

from collections.abc import Sequence
from typing import Any

from trueup.aws.children.keys import with_single_rules
from trueup.diff.compare import is_restored
from trueup.model.drift.finding import Finding, Kind
from trueup.model.drift.proof import Proof, Reading, Seen
from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import object_of
from trueup.ownership.claims import Claims
from trueup.sources.pulumi.cli import PulumiCli
from trueup.sources.pulumi.drift import WHOLE_STACK, attributes_of
from trueup.sources.pulumi.refresh import Refresh


def refresh_proof(owned: Claims, refresh: Refresh) -> Proof:
    """Nothing, if Pulumi counted changes that it did not describe."""
    if refresh.undescribed:
        return Proof()
    proof = Proof(is_whole=True)
    deleted = {step.urn for step in refresh.steps if step.deleted}
    for claim in owned.claims:
        seen = Seen.GONE if claim.address in deleted else Seen.COMPARED
        proof.add(claim.address, Reading(seen, object_of(claim), claim.account))
    proof.add(WHOLE_STACK, Reading(Seen.COMPARED, None))
    return proof


def absorbed(
    pulumi: PulumiCli,
    stack: str,
    export: dict[str, Any],
    refresh: Refresh,
    unresolved: Sequence[Finding],
    is_deployed: bool = True,
) -> set[str]:
    """The findings that someone's `pulumi refresh` may have copied into the state.

    Where the state does not hold the old value, only a preview shows whether the program agrees.
    The word of a program that is not deployed does not count.
    """
    resources = (export.get("deployment") or {}).get("resources") or ()
    by_urn = {resource["urn"]: resource for resource in resources}
    by_id = {resource.get("id"): resource for resource in resources}
    still_shown = {step.urn for step in refresh.steps} | {WHOLE_STACK}
    doubtful = {}
    for finding in unresolved:
        resource = by_urn.get(finding.address) or by_id.get(finding.resource_id or "")
        urn = resource["urn"] if resource else finding.address
        if urn not in still_shown and not _is_restored(resource, finding):
            doubtful[finding.id] = urn
    if not (doubtful and is_deployed):
        return set(doubtful)
    try:
        pending = pulumi.pending_urns(stack)
    except TrueupError:
        return set(doubtful)
    return {name for name, urn in doubtful.items() if urn in pending}


def _is_restored(resource: dict[str, Any] | None, finding: Finding) -> bool:
    if finding.kind is Kind.DELETED or resource is None:
        return resource is not None
    values = with_single_rules(finding.resource_type, attributes_of(resource), resource["id"])
    return bool(finding.changes) and all(is_restored(values, c) for c in finding.changes)
