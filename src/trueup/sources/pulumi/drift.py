"""A Pulumi stack's state as claims, and its refresh as findings."""

import json
from typing import Any

from trueup.aws.rows.children import UNRESOLVED
from trueup.aws.services import terraform_type
from trueup.diff.mask import mask_tags
from trueup.diff.summary import summarise
from trueup.model.drift.finding import Change, Finding, Kind, Tool, finding_id
from trueup.model.drift.scan import Dropped
from trueup.model.text import counted, join_truncated
from trueup.ownership.claims import Claims, StateResource, claims_of, inline_claims
from trueup.sources.properties import Declared, as_attributes, attribute_name, compare_properties
from trueup.sources.pulumi.refresh import Refresh, RefreshStep

WHOLE_STACK = "pulumi:pulumi:Stack"  # the address of changes that Pulumi does not name
# How Pulumi marks a secret: by its signature in a state, and by this text in a preview.
_SECRET_SIGNS = ("1b47061264138c4ac30d75fd1eb44270", "[secret]")


def resource_type_of(token: str) -> str:
    """`aws:iam/rolePolicy:RolePolicy` is Terraform's aws_iam_role_policy."""
    known = terraform_type(token)
    if known != token or not token.startswith("aws:"):
        return known
    _, module, name = [*token.split(":"), ""][:3]
    return f"aws_{module.partition('/')[0]}_{attribute_name(name).removesuffix('_v2')}"


def read_export(target: str, export: dict[str, Any]) -> Claims:
    resources = [
        resource
        for resource in (export.get("deployment") or {}).get("resources") or ()
        if resource.get("custom")
        and not resource.get("external")  # read, as a data source is
        and not resource["type"].startswith("pulumi:")
    ]
    held = [
        StateResource(r["urn"], resource_type_of(r["type"]), attributes_of(r)) for r in resources
    ]
    written = [
        StateResource(r["urn"], resource_type_of(r["type"]), _inputs_of(r)) for r in resources
    ]
    return claims_of(target, held)._replace(inline=inline_claims(target, written))


def _inputs_of(resource: dict[str, Any]) -> dict[str, Any]:
    """What the program sets. Unlike the outputs, these take in nothing that it leaves unset."""
    inputs = resource.get("inputs") or {}
    plain = {name: UNRESOLVED if _holds_secret(value) else value for name, value in inputs.items()}
    arn = (resource.get("outputs") or {}).get("arn")
    return dict(
        as_attributes(plain), id=resource.get("id"), arn=arn if isinstance(arn, str) else None
    )


def attributes_of(resource: dict[str, Any]) -> dict[str, Any]:
    properties = (resource.get("inputs") or {}) | (resource.get("outputs") or {})
    plain = {name: value for name, value in properties.items() if not _holds_secret(value)}
    return dict(as_attributes(plain), id=resource.get("id"))


def _holds_secret(value: Any) -> bool:
    text = json.dumps(value)
    return any(sign in text for sign in _SECRET_SIGNS)


def refresh_findings(
    target: str, refresh: Refresh, owned: Claims, declared: Declared
) -> tuple[list[Finding], list[Dropped]]:
    claims = {claim.address: claim for claim in owned.claims}
    findings: dict[str, Finding] = {}
    dropped: list[Dropped] = []
    for step in refresh.steps:
        if step.old.get("delete") or step.old.get("external"):
            reason = "the stack only reads it, or is about to delete it"
            dropped.append(Dropped(target, step.urn, "", "not-managed", reason))
            continue
        resource_type = resource_type_of(step.urn.split("::")[2].rpartition("$")[2])
        kind, summary = Kind.DELETED, "deleted outside Pulumi"
        changes: list[Change] = []
        if not step.deleted:
            changes, noise = _changes(step, resource_type, declared)
            dropped += [Dropped(target, step.urn, *entry) for entry in noise]
            if noise and not changes:
                continue
            changed = join_truncated(step.keys) or "it"
            hidden = f"Pulumi reports a change to {changed}, and does not show it"
            kind, summary = Kind.CHANGED, summarise(changes) if changes else hidden
        claim = claims.get(step.urn)
        findings[step.urn] = Finding(
            id=finding_id(kind, target, step.urn),
            kind=kind,
            workspace=target,
            address=step.urn,
            resource_type=resource_type,
            summary=summary,
            changes=tuple(changes),
            tool=Tool.PULUMI,
            resource_id=step.old.get("id"),
            arn=claim.arn if claim else None,
            account=claim.account if claim else None,
            region=claim.region if claim else None,
            tags=mask_tags(attributes_of(step.old).get("tags")),
        )
    extra = [_undescribed(target, refresh.undescribed)] if refresh.undescribed else []
    return [*findings.values(), *extra], dropped


def _changes(
    step: RefreshStep, resource_type: str, declared: Declared
) -> tuple[list[Change], list[tuple[str, str, str]]]:
    old, new = ((s.get("inputs") or {}) | (s.get("outputs") or {}) for s in (step.old, step.new))
    names = step.keys or [*old, *new]
    old, new = ({name: side.get(name) for name in names} for side in (old, new))
    secret = [attribute_name(name) for name in names if _holds_secret([old[name], new[name]])]
    expected, actual = as_attributes(old), as_attributes(new)
    if expected.get("tags") != actual.get("tags"):  # `tags_all` only repeats them
        expected.pop("tags_all", None)
        actual.pop("tags_all", None)
    compared = compare_properties(
        resource_type,
        step.old.get("id") or "",
        expected,
        actual,
        declared,
        secret,
        attributes_of(step.old),
    )
    if old != new and not (compared.changes or compared.dropped or secret):
        return [], [
            ("", "same-value", "the two sides differ only in spelling, or in the order of a set")
        ]
    return compared.changes, [] if secret and not compared.changes else compared.dropped


def _undescribed(target: str, number: int) -> Finding:
    return Finding(
        id=finding_id(Kind.CHANGED, target),
        kind=Kind.CHANGED,
        workspace=target,
        address=WHOLE_STACK,
        resource_type=WHOLE_STACK,
        summary=f"Pulumi counts {counted(number, 'changed resource')} that it does not name",
        tool=Tool.PULUMI,
        note="Run `pulumi refresh --preview-only --diff` to see which.",
    )
