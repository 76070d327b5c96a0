"""`service_control_policies` makes the SCPs that deny writes to managed resources."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from trueup.aws.services import WRITES
from trueup.config.governance import GuardrailSettings
from trueup.guardrails.documents import (
    Document,
    Guardrails,
    Statement,
    guarding_row,
    packed,
    resource_block,
    row_name,
)
from trueup.guardrails.estate import ManagedEstate, ManagedResource
from trueup.guardrails.roles import Arns, Roles
from trueup.model.text import counted

SIZE_LIMIT = 10_240
_FREE_SLOTS = 9  # AWS allows ten SCPs on a target; FullAWSAccess is one
_LIMITS = (
    "SCPs bind neither the management account nor service-linked roles.",
    "A resource without the marker is not protected, and creating a resource is never denied.",
    "Data, starting and stopping, snapshots, access keys and autoscalers' calls stay allowed.",
    "Whoever may assume an exempt role is exempt: review those roles' trust policies.",
)


@dataclass(frozen=True, slots=True)
class Denial:
    sid: str
    actions: Collection[str]
    exempt: Arns
    resources: Collection[str] = ("*",)
    if_marked: bool = False  # only where the resource carries the marker
    if_marker_key: bool = False  # only where the call names the marker's key

    def statement(self, settings: GuardrailSettings) -> Statement:
        condition: dict[str, Any] = {"ArnNotLike": {"aws:PrincipalArn": sorted(set(self.exempt))}}
        if self.if_marked:
            key = f"aws:ResourceTag/{settings.marker_key}"
            condition["StringEqualsIgnoreCase"] = {key: list(settings.marker_values)}
        if self.if_marker_key:
            condition["ForAnyValue:StringEqualsIgnoreCase"] = {"aws:TagKeys": [settings.marker_key]}
        return {
            "Sid": self.sid,
            "Effect": "Deny",
            "Action": sorted(self.actions),
            "Resource": "*" if "*" in self.resources else sorted(self.resources),
            "Condition": condition,
        }


def denials(estate: ManagedEstate, roles: Roles) -> list[Denial]:
    rows = [WRITES[name] for name in set(map(guarding_row, estate.types)) if name]
    if not rows:
        return []

    def actions(*columns: str) -> set[str]:
        # A bucket's tags count once it has ABAC; a zone's and a group's never do.
        tagged = (row for row in rows if not row.by_name or row.service == "s3")
        return {action for row in tagged for action in row.actions(*columns)}

    on_roles = WRITES["aws_iam_role"].actions("change", "delete", "tag", "untag")
    every = (
        Denial("Writes", actions("change", "delete", "untag"), roles.writers, if_marked=True),
        Denial("Tagging", actions("tag"), roles.everyone, if_marked=True),
        Denial("MarkerRemoval", actions("untag"), roles.writers, if_marker_key=True),
        Denial("MarkerEdit", actions("tag"), roles.writers, if_marked=True, if_marker_key=True),
        Denial(
            "ExemptRoles",
            on_roles | {"iam:CreateRole", "iam:PassRole"},
            roles.owners,
            {arn for arn in roles.everyone if ":role/" in arn},
        ),
        Denial(
            "ExemptUsers",
            WRITES["aws_iam_user"].actions("change", "delete")
            | {"iam:CreateUser", "iam:CreateAccessKey", "iam:CreateLoginProfile"}
            | {"iam:UpdateLoginProfile"},
            roles.owners,
            {arn for arn in roles.everyone if ":user/" in arn},
        ),
        *_by_name(estate, roles),
    )
    return [denial for denial in every if denial.actions and denial.resources]


def _by_name(estate: ManagedEstate, roles: Roles) -> Iterator[Denial]:
    sids = {name: "Named" + name.rpartition("_")[2].title() for name in WRITES}
    # The order is fixed by the ids, so that a committed policy does not change with the table's.
    for name in sorted(sids, key=sids.__getitem__, reverse=True):
        row = WRITES[name]
        if not row.by_name:
            continue
        own = (r for r in estate.resources if row_name(r.claim.resource_type) == name)
        arns = set(filter(None, map(named_arn, own)))
        writes = row.actions("change", "delete", "untag")
        yield Denial(f"{sids[name]}s", writes, roles.writers, arns)
        yield Denial(f"{sids[name]}Tags", row.actions("tag"), roles.everyone, arns)


def named_arn(resource: ManagedResource) -> str | None:
    """The ARN by which the policies name a resource that no marker can protect."""
    claim = resource.claim
    name = row_name(claim.resource_type)
    pattern = WRITES[name].by_name if name else None
    if pattern and (claim.arn or claim.resource_id):
        return claim.arn or pattern.format(id=claim.resource_id, account=claim.account or "*")
    return None


def service_control_policies(
    estate: ManagedEstate, roles: Roles, settings: GuardrailSettings
) -> Guardrails:
    statements = (denial.statement(settings) for denial in denials(estate, roles))
    documents = packed("trueup-guardrails", statements, SIZE_LIMIT, estate.partition)
    marked = [
        (resource, resource.is_marked(settings))
        for resource in estate.resources
        if (name := row_name(resource.claim.resource_type)) and not WRITES[name].by_name
    ]
    notes = [*roles.guesses, *_LIMITS]
    if len(documents) > _FREE_SLOTS:
        notes.insert(
            0,
            f"A target has room for {_FREE_SLOTS} policies beside FullAWSAccess, and these are "
            f"{len(documents)}. Spread them over the root, the unit and the account.",
        )
    lists = {
        "unprotected": list(_unprotected(estate)),
        "unmarked": [_row(resource) for resource, is_marked in marked if is_marked is False],
        "not_checked": list(_not_checked(estate, [r for r, seen in marked if seen is None])),
    }
    return Guardrails(documents, "\n".join(map(_terraform, documents)), notes, lists)


def _row(resource: ManagedResource) -> dict[str, Any]:
    claim = resource.claim
    return {"workspace": claim.target, "address": claim.address, "resource_id": claim.resource_id}


def _unprotected(estate: ManagedEstate) -> Iterator[dict[str, Any]]:
    known = {row_name(resource.claim.resource_type) for resource in estate.resources}
    used = set(map(row_name, estate.types))
    for name in sorted(estate.types):
        row = guarding_row(name)
        if not name.lower().startswith("aws"):
            reason = "it is not an AWS resource"
        elif row is None:
            reason = "trueup has no list of the calls that change it"
        elif row not in used:
            reason = f"it is a part of an {row}, and this code manages none"
        elif WRITES[row].by_name and row not in known:
            reason = "a marker does not protect it, and no plan or scan gave its name"
        else:
            continue
        yield {"resource_type": name, "reason": reason}


def _not_checked(estate: ManagedEstate, unknown: list[ManagedResource]) -> Iterator[dict[str, Any]]:
    yield from ({"target": target, "reason": why} for target, why in estate.unread.items())
    by_target = Counter(resource.claim.target for resource in unknown)
    for target in sorted(by_target.keys() - estate.unread.keys()):
        reason = f"the marker on {counted(by_target[target], 'resource')} was not read"
        yield {"target": target, "reason": reason}


def _terraform(document: Document) -> str:
    body = {"name": document.name, "type": "SERVICE_CONTROL_POLICY", "content": document.text}
    return resource_block("aws_organizations_policy", document.name, body)
