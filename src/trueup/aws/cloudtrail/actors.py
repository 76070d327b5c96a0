"""`actor_of` says who made a CloudTrail call: a person, a pipeline, other automation or AWS."""

import re
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any

from trueup.aws.cloudtrail.records import Record, call_of, unwrapped
from trueup.config.estate import AttributionSettings
from trueup.model.drift.finding import Actor, ActorKind

_CONSOLE_HOSTS = tuple(
    f"{page}.{domain}"
    for domain in ("amazonaws.com", "amazonaws.cn", "amazonaws-us-gov.com")
    for page in ("signin", "console")
)
_CONSOLE = (*_CONSOLE_HOSTS, "AWS Internal")
_DEPLOYERS = ("cloudformation.amazonaws.com", "servicecatalog.amazonaws.com", "ssm.amazonaws.com")
# By a word in the user agent. Pulumi, Crossplane and OpenTofu also name Terraform there.
_TOOLS = {
    "pulumi": "Pulumi",
    "crossplane": "Crossplane",
    "upjet": "Crossplane",
    "opentofu": "OpenTofu",
    "terraform": "Terraform",
    "cloudformation.amazonaws.com": "CloudFormation",
    "aws-controllers-k8s": "a Kubernetes controller",
    "k8s.aws": "a Kubernetes controller",
    "kubernetes": "a Kubernetes controller",
    "externaldns": "external-dns",
    "eksctl": "eksctl",
    "ansible": "Ansible",
}


def actor_of(event: Record, settings: AttributionSettings) -> Actor:
    record = unwrapped(event)
    identity = record.get("userIdentity") or {}
    name, session = _name(identity)
    return Actor(
        _configured_kind(name, settings) or _evident_kind(record, identity, name, session),
        name,
        call_of(record),
        datetime.fromisoformat(record["eventTime"]),
        session,
        record.get("eventID"),
        _made_through(record, identity),
    )


def _made_through(record: Record, identity: dict[str, Any]) -> str | None:
    """The AWS service or the infrastructure tool that made the call on the caller's behalf."""
    invoker = identity.get("invokedBy")
    if isinstance(invoker, str) and invoker not in _CONSOLE:
        return invoker
    agent = str(record.get("userAgent")).lower()
    return next((tool for word, tool in _TOOLS.items() if word in agent), None)


def _name(identity: dict[str, Any]) -> tuple[str, str | None]:
    """Name the caller, such as `role/oncall`, and its session."""
    kind, _, rest = str(identity.get("arn") or "").split(":", 5)[-1].partition("/")
    if kind == "assumed-role":
        role, _, session = rest.partition("/")
        return f"role/{role}", session or None
    if kind in ("user", "role", "federated-user"):
        return f"{kind}/{rest.rpartition('/')[2]}", None
    if identity.get("type") == "Root" and identity.get("invokedBy", _CONSOLE[0]) in _CONSOLE:
        return "root", None
    return str(identity.get("invokedBy") or identity.get("principalId") or "unknown"), None


def _configured_kind(name: str, settings: AttributionSettings) -> ActorKind | None:
    listed = {
        ActorKind.BREAK_GLASS: settings.break_glass,
        ActorKind.PIPELINE: settings.pipeline,
        ActorKind.AUTOMATION: settings.automation,
        ActorKind.PERSON: settings.people,
    }
    for kind, patterns in listed.items():
        if any(fnmatchcase(name.lower(), _as_name(pattern)) for pattern in patterns):
            return kind
    return None


def _as_name(pattern: str) -> str:
    """Spell a principal one way: `deploy`, `role/deploy` and the role's ARN are the same."""
    kind, slash, rest = pattern.lower().split(":", 5)[-1].partition("/")
    if not slash:
        return kind if kind == "root" else f"role/{kind}"
    return f"{kind}/{rest.rpartition('/')[2]}"


def _evident_kind(
    record: Record, identity: dict[str, Any], name: str, session: str | None
) -> ActorKind:
    """Tell what kind of actor made a call.

    Only what the record proves. A plain role or key could be anyone's, so it is unknown.
    """
    context = identity.get("sessionContext") or {}
    invoker = identity.get("invokedBy")
    if invoker in _DEPLOYERS:
        return ActorKind.AUTOMATION
    if (
        identity.get("type") == "AWSService"
        or name.startswith("role/AWSServiceRoleFor")
        or name.endswith((".amazonaws.com", ".amazonaws.com.cn"))
    ):
        return ActorKind.AWS
    if (
        identity.get("type") in ("Root", "IdentityCenterUser")
        or name.startswith("role/AWSReservedSSO_")
        or str(record.get("sessionCredentialFromConsole")).lower() == "true"
        or (context.get("attributes") or {}).get("mfaAuthenticated") == "true"
        or record.get("userAgent") in _CONSOLE_HOSTS
    ):
        return ActorKind.PERSON
    if (
        context.get("ec2RoleDelivery")
        or identity.get("inScopeOf")
        or re.fullmatch(r"i-[0-9a-f]{8,17}", session or "")
    ):
        return ActorKind.AUTOMATION
    return ActorKind.UNKNOWN
