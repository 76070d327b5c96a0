"""`iam_policies` makes the policies of trueup's own roles, and the break-glass role."""

import os
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from trueup.aws import cloud_control, iam_actions
from trueup.aws.children import reads as children
from trueup.aws.iam_actions import ACTIONS, EVENT_QUEUE_ACTIONS
from trueup.aws.services import (
    BULK_READ_ACTIONS,
    SERVICES,
    TYPES,
    WRITES,
    cloudformation,
    families_of,
)
from trueup.config.governance import role_arn
from trueup.config.schema import Config
from trueup.guardrails import break_glass, provider_reads
from trueup.guardrails.documents import Guardrails, Statement, guarding_row, packed, resource_block
from trueup.guardrails.estate import ManagedEstate
from trueup.guardrails.roles import Roles, write_roles
from trueup.model.estate.tags import parse_arn
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.text import join_truncated

SIZE_LIMIT = 6144  # of one managed policy
_READ_APIS = "apigateway:GET"  # on every resource, it would give the values of API keys
_API_PATHS = (
    "account",
    "apis",
    "clientcertificates",
    "domainnames",
    "restapis",
    "tags",
    "vpclinks",
)
_APIS = [f"arn:aws:apigateway:*::/{path}*" for path in _API_PATHS]
_SECRET_API_TYPES = ("aws_api_gateway_api_key", "aws_api_gateway_usage_plan*")
_ROLE_NOTES = (
    "The scanner may read, and the remediator write, the S3 backends' buckets and lock tables. Add "
    "what any other backend or a bucket's key needs.",
    "No policy here reads a secret's value, a parameter or an object, states apart. A provider "
    "that assumes a role needs the right to.",
    "The remediator changes resources in place. To let it make a deleted resource again, or "
    "pass a role, add those calls.",
)
_NOTES = (
    "Attach the scanner's policies to the remediator too, since it plans first.",
    "`trueup tags backfill --apply` needs the tag worker's policy. Keep that off the remediator, "
    "since it denies the removal of tags.",
    "The tag worker's queue, table and metrics are granted by its own Terraform module.",
)


def iam_policies(estate: ManagedEstate, roles: Roles, config: Config) -> Guardrails:
    by_role = {
        "scanner": [*scanner_statements(estate, config), *_reaching_out(config)],
        "remediator": [
            *remediator_statements(estate, roles, config),
            *_assuming(write_roles(config)),
        ],
        "tag-worker": list(_tag_worker(config)),
    }
    documents = [
        document
        for role, statements in by_role.items()
        for document in packed(f"trueup-{role}", statements, SIZE_LIMIT, estate.partition)
    ]
    blocks = [
        resource_block("aws_iam_policy", d.name, {"name": d.name, "policy": d.text})
        for d in documents
    ]
    name = break_glass.role_name(roles)
    notes = [*role_notes(estate), *_NOTES, *break_glass.NOTES]
    if not config.tags.writable:
        notes.append("Set `tags.writable` to limit the tag worker to those keys.")
    return Guardrails(
        documents + break_glass.documents(name, estate.partition),
        "\n".join([*blocks, break_glass.terraform(name)]),
        notes,
    )


def role_notes(estate: ManagedEstate) -> list[str]:
    """What the scanner and the remediator cannot do for this estate."""
    types = estate.types | estate.also_read
    notes = []
    if unknown := sorted(provider_reads.unknown(types)):
        notes.append(
            f"Add the provider's reads for {join_truncated(unknown, 10)}: trueup has no list."
        )
    needed = provider_reads.withheld(types)
    needed |= {t: _READ_APIS for t in types if any(fnmatchcase(t, p) for p in _SECRET_API_TYPES)}
    if needed:
        listed = ", ".join(f"{name} ({actions})" for name, actions in sorted(needed.items()))
        notes.append(f"These reads give out data, so grant them on just your resources: {listed}.")
    if unwritten := sorted(t for t in estate.types if t.startswith("aws_") and not guarding_row(t)):
        notes.append(f"To revert {join_truncated(unwritten, 10)}, add their write calls.")
    if not estate.types:
        notes.append(
            "No code or scan shows which types are in use, so the scanner may read all the common "
            "services, and the remediator changes nothing. Run this again after a scan."
        )
    if any(WRITES[row].service == "iam" for row in _rows(estate)):
        notes.append("The remediator can attach IAM policies, so guard it as an administrator.")
    return [*notes, *_ROLE_NOTES]


def _rows(estate: ManagedEstate) -> list[str]:
    return sorted(set(filter(None, map(guarding_row, estate.types))))


def _in_stacks(estate: ManagedEstate) -> set[str]:
    claims = (resource.claim for resource in estate.resources)
    return {claim.resource_type for claim in claims if kind_of(claim.target) is TargetKind.STACK}


def _statement(
    sid: str, actions: Iterable[str], resources: Collection[str] = (), **rest: Any
) -> Statement:
    named = set(actions)
    patterns = [action for action in named if "*" in action]
    needed = (a for a in named if not any(a != p and fnmatchcase(a, p) for p in patterns))
    allowed = {"Action": sorted(needed), "Resource": sorted(resources) or "*"}
    return {"Sid": sid, "Effect": "Allow", **allowed, **rest}


def scanner_statements(estate: ManagedEstate, config: Config) -> Iterator[Statement]:
    """What a scan does inside one account."""
    rows, backends = _rows(estate), estate.backends
    inventory = config.inventory
    features = {
        "organization": config.organization,
        "cloudformation": True,
        "attribution": config.attribution.enabled,
        "config_rules": config.config_rules,
        "config_aggregator": inventory.config_aggregator,
        "resource_explorer_view": inventory.resource_explorer_view,
    }
    listed = (
        row
        for name, row in TYPES.items()
        if name in rows  # a quick scan lists the types in use, whatever the inventory leaves out
        or (inventory.enabled and not any(fnmatchcase(name, p) for p in inventory.exclude_types))
    )
    own = [action for feature, is_on in features.items() if is_on for action in ACTIONS[feature]]
    own += [*children.ACTIONS, *BULK_READ_ACTIONS]
    own += [action for row in listed for action in row.actions]
    yield _statement("Scan", (action for action in own if action != _READ_APIS))
    yield _statement("ScanApis", [_READ_APIS], _APIS)
    yield _statement("CheckTags", iam_actions.READ_ACTIONS)
    # A service's patterns also cover the calls that another version of the provider makes.
    services = {WRITES[row].service for row in (rows if estate.types else WRITES)}
    reads = {
        f"{name}:{read}" for name in services for read in SERVICES[name].provider_reads.split()
    }
    reads |= provider_reads.granted(estate.types | estate.also_read)
    if reads := reads - {_READ_APIS}:
        yield _statement("Plan", reads)
    if reads := cloud_control.read_actions(_in_stacks(estate)):
        yield _statement("ReadStacks", reads)
    states = [url.removeprefix("s3://") for url in config.states if url.startswith("s3://")]
    states += [f"{name}/" for kind, name in backends if kind == "aws_s3_bucket"]
    states += [f"{name}/" for name in estate.scanned_buckets]
    if states:
        arns = {f"arn:aws:s3:::{part}" for s in states for part in (s.partition("/")[0], f"{s}*")}
        yield _statement("ReadStates", ACTIONS["states"], arns)
    if tables := _lock_tables(estate):
        yield _statement("ReadLocks", ("dynamodb:GetItem", "dynamodb:Scan"), tables)


def _lock_tables(estate: ManagedEstate) -> set[str]:
    names = (name for kind, name in estate.backends if kind == "aws_dynamodb_table")
    return {f"arn:aws:dynamodb:*:*:table/{name}" for name in names}


def _reaching_out(config: Config) -> Iterator[Statement]:
    """What only the identity that trueup runs as needs."""
    if (store := os.environ.get("TRUEUP_STORE", "")).startswith("s3://"):
        path = store.removeprefix("s3://")
        parts = (path.partition("/")[0], path, f"{path}.locks/*")
        actions = ("s3:GetObject", "s3:ListBucket", "s3:PutObject")
        yield _statement("KeepStore", actions, [f"arn:aws:s3:::{part}" for part in parts])
    if queue := config.events.queue:
        arn = f"arn:aws:sqs:*:*:{queue.rstrip('/').rpartition('/')[2]}"
        yield _statement("Events", EVENT_QUEUE_ACTIONS, [queue if parse_arn(queue) else arn])
    ways = filter(None, (*config.accounts, config.organization))
    yield from _assuming([config.service.scan_role, *(way.role for way in ways)])


def _assuming(written: Iterable[str | None]) -> Iterator[Statement]:
    if arns := set(map(role_arn, filter(None, written))):
        yield _statement("ReachAccounts", ACTIONS["accounts"], arns)


def remediator_statements(
    estate: ManagedEstate, roles: Roles, config: Config
) -> Iterator[Statement]:
    """What a fix does inside one account, besides all that a scan does."""
    rows = _rows(estate)
    families = (family for name in {*rows, *estate.types} for family in families_of(name))
    actions = {action for family in families for action in family.write_actions}
    actions |= {action for row in rows for action in WRITES[row].actions("change", "tag", "untag")}
    if actions:
        yield _statement("Revert", actions)
    if _in_stacks(estate):
        yield _statement("RevertStacks", cloudformation.REVERT_ACTIONS)
    if canary := config.canary and parse_arn(config.canary.resource):
        every = (*iam_actions.READ_ACTIONS, *iam_actions.WRITE_ACTIONS)
        yield _statement("Canary", (a for a in every if a.split(":")[0] in ("tag", canary.service)))
    if buckets := [name for kind, name in estate.backends if kind == "aws_s3_bucket"]:
        yield _statement("WriteStates", ["s3:PutObject"], [f"arn:aws:s3:::{b}/*" for b in buckets])
        locks = [f"arn:aws:s3:::{bucket}/*.tflock" for bucket in buckets]
        yield _statement("UnlockStates", ["s3:DeleteObject"], locks)
    if tables := _lock_tables(estate):
        yield _statement("LockStates", ("dynamodb:DeleteItem", "dynamodb:PutItem"), tables)
    on_identities = [WRITES[row].actions("change") for row in ("aws_iam_role", "aws_iam_user")]
    on_identities += [set(family.write_actions) for family in families_of("aws_iam_user")]
    yield _statement("NeverTheExempt", set().union(*on_identities), roles.everyone, Effect="Deny")


def _tag_worker(config: Config) -> Iterator[Statement]:
    keys = {"ForAllValues:StringEquals": {"aws:TagKeys": list(config.tags.writable)}}
    limit = {"Condition": keys} if config.tags.writable else {}
    yield _statement("ReadTags", iam_actions.READ_ACTIONS)
    yield _statement("AddTags", iam_actions.WRITE_ACTIONS, (), **limit)
    yield _statement("NeverUntag", iam_actions.DENIED_ACTIONS, Effect="Deny")
