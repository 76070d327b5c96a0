"""The step that every finding and claim passes before it is stored or shown.

A source masks what only it can know, such as a plan's marks. This masks every field again, so
that a field or a source that is added later cannot leak.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from trueup.diff.mask import mask_change, mask_tags
from trueup.diff.summary import summarise
from trueup.model.drift.assessment import Deployment
from trueup.model.drift.finding import Change, Child, Finding, Kind
from trueup.model.drift.scan import Dropped
from trueup.model.estate.workspace import Claim
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets
from trueup.model.secrets.text import mask_address, mask_id, mask_name
from trueup.model.text import storable


def mask_finding(
    finding: Finding, known: KnownSecrets = NONE_KNOWN, marks: Iterable[Any] = ()
) -> Finding:
    marks = tuple(marks)
    changes = tuple(mask_change(c, finding.resource_type, marks, known) for c in finding.changes)
    summary = finding.summary
    if changes != finding.changes and finding.kind is not Kind.UNMANAGED:
        summary = summarise(changes, towards_code=finding.kind is Kind.UNAPPLIED)
    child = finding.child
    if child and changes != finding.changes:
        child = replace(child, value=changes[0].live, label=summary)
    return replace(
        finding,
        address=finding.address and mask_address(finding.address),
        summary=storable(mask_name(summary, known)),
        note=finding.note and storable(mask_name(finding.note, known.distinctive)),
        changes=tuple(_with_masked_remarks(change, known) for change in changes),
        signs=tuple(mask_name(sign, known.distinctive) for sign in finding.signs),
        resource_id=_masked_id(finding.resource_id),
        arn=_masked_id(finding.arn),
        tags=mask_tags(finding.tags, marks, known),
        child=child and _masked_child(child, known),
    )


def mask_claim(claim: Claim) -> Claim:
    names = (_masked_id(claim.resource_id), _masked_id(claim.arn))
    address = mask_address(claim.address)
    if names == (claim.resource_id, claim.arn) and address == claim.address:
        return claim
    return replace(claim, address=address, resource_id=names[0], arn=names[1])


def mask_dropped(dropped: Dropped) -> Dropped:
    """The address of what an inventory leaves out holds its id."""
    return replace(dropped, address=mask_id(dropped.address), path=mask_id(dropped.path))


def _with_masked_remarks(change: Change, known: KnownSecrets) -> Change:
    """What a source says about a change may quote its values."""
    if not change.routine and not change.deployment:
        return change
    known = known.distinctive
    deployment = change.deployment
    if deployment:
        texts = (deployment.images, deployment.former, deployment.other_edits)
        deployment = Deployment(*(tuple(mask_name(text, known) for text in part) for part in texts))
    return replace(change, routine=mask_name(change.routine, known), deployment=deployment)


def _masked_child(child: Child, known: KnownSecrets) -> Child:
    return replace(child, label=storable(mask_name(child.label, known)))


def _masked_id(name: str | None) -> str | None:
    return name and mask_id(name)
