"""Read one stack with `read_stack`, then turn that into findings with `compute_stack_findings`."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from trueup.aws.children.keys import TRANSLATIONS, families_declared_by
from trueup.aws.client import AwsError
from trueup.aws.services import FAMILIES, terraform_type
from trueup.config.estate import CloudFormationSettings
from trueup.diff.secrets import mask_text
from trueup.model.drift.finding import Child, Finding, Tool
from trueup.model.drift.proof import Proof, Reading, Seen
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus, Dropped, Gap
from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import object_of
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.target import Target
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.model.text import join_truncated, truncate
from trueup.ownership.claims import Claims
from trueup.sources.cloudformation import stacks
from trueup.sources.cloudformation.drift import CHECKED, NOTHING_TO_CHECK, arn_of, stack_finding
from trueup.sources.cloudformation.false_drift import ALIASED, UNCHECKED
from trueup.sources.cloudformation.stacks import Description, Detection
from trueup.sources.cloudformation.template import (
    Resolver,
    UnresolvedError,
    read_template,
    secret_properties,
    stack_children,
)
from trueup.sources.observation import Observation
from trueup.sources.properties import Declared
from trueup.sources.references import References

_DETECTABLE = (
    *("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "UPDATE_ROLLBACK_FAILED"),
    "IMPORT_COMPLETE",
)
_DENIED = Gap("drift-detection", "Allow the call that the reason names, and scan again.")
_KEY_DENIED = Gap(
    "key-alias", "Allow the scanner kms:DescribeKey, so that it can follow the alias."
)
_IS_ABSENT = re.compile("DELETE_|CREATE_(FAILED|IN_PROGRESS)")


@dataclass(slots=True)
class StackRead:
    stack: Target
    resources: list[Description] | None = None  # None if they could not be listed
    children: list[ChildClaim] = field(default_factory=list)
    inline: list[ChildClaim] = field(default_factory=list)
    # Kinds of child that it declares on parents which could not be worked out.
    unresolved: set[str] = field(default_factory=set)
    detection: Detection | None = None
    secrets: dict[str, list[str]] = field(default_factory=dict)  # properties, by logical id
    problems: list[str] = field(default_factory=list)
    skipped: str | None = None
    has_failed: bool = False  # a call failed or ran out of time, which the user can mend
    references: References | None = None


def read_stack(
    client: Any,
    stack: Target,
    described: Description,
    settings: CloudFormationSettings,
    stopping: threading.Event,
    references: References | None = None,
) -> StackRead:
    read = StackRead(stack, references=references)
    stack_id = described["StackId"]
    status = described["StackStatus"]
    template = cache(lambda: read_template(stacks.template(client, stack_id)))
    try:
        resources = stacks.resources(client, stack_id)
        if any(resource["ResourceType"] in TRANSLATIONS for resource in resources):
            refs = _refs(stack, described, resources)
            resolver = Resolver(refs, cache(lambda: stacks.exports(client)))
            _add_children(read, resources, template(), resolver)
        read.resources = resources
        if not settings.detect_drift or any(fnmatchcase(stack.label, p) for p in settings.exclude):
            read.skipped = "drift detection is turned off for it in config"
        elif resources and status not in _DETECTABLE:
            read.problems.append(f"CloudFormation detects no drift on a stack in {status}")
        elif resources:
            detection = stacks.detect_drift(client, stack_id, settings.timeout, stopping)
            read.secrets = {
                drift["LogicalResourceId"]: secret_properties(
                    template(), drift["LogicalResourceId"]
                )
                for drift in detection.drifts
                if drift["StackResourceDriftStatus"] == "MODIFIED"
            }
            read.detection = detection
    except TrueupError as error:
        read.problems.append(str(error))
        read.has_failed = not (isinstance(error, AwsError) and error.unsupported)
    return read


def _refs(stack: Target, described: Description, resources: list[Description]) -> dict[str, str]:
    return {
        "AWS::AccountId": stack.account,
        "AWS::Region": stack.region or "",
        "AWS::StackName": stack.label,
        "AWS::Partition": partition_of(stack.region).name,
        "AWS::URLSuffix": partition_of(stack.region).dns_suffix,
        **{
            parameter["ParameterKey"]: parameter.get("ResolvedValue", parameter["ParameterValue"])
            for parameter in described.get("Parameters", ())
            if "ParameterValue" in parameter
        },
        **{resource["LogicalResourceId"]: resource["PhysicalResourceId"] for resource in resources},
        **{f"{c.address}.Arn": c.arn for c in (_claim(stack, r) for r in resources) if c.arn},
    }


def _add_children(
    read: StackRead, resources: list[Description], template: dict[str, Any], resolver: Resolver
) -> None:
    unresolved = []
    for resource in resources:
        if resource["ResourceType"] in TRANSLATIONS:
            logical_id = resource["LogicalResourceId"]
            try:
                _claim_children(read, resource, stack_children(template, logical_id, resolver))
            except UnresolvedError:
                unresolved.append(logical_id)
                read.unresolved |= families_declared_by(resource["ResourceType"])
    if unresolved:
        read.problems.append(
            f"could not work out what {join_truncated(unresolved)} attach to other resources"
        )


def _claim_children(read: StackRead, resource: Description, children: list[Child]) -> None:
    """What a parent declares on itself explains none of its own drift, so it is kept apart."""
    place = (read.stack.name, resource["LogicalResourceId"])
    for child in children:
        claim = ChildClaim(
            *place, child.family, child.parent, child.key, read.stack.account, read.stack.region
        )
        is_own = child.parent == resource["PhysicalResourceId"] and FAMILIES[child.family].shown_in
        (read.inline if is_own else read.children).append(claim)


def listed_claims(read: StackRead) -> Claims:
    """All that the stack lists, also what it failed to delete or is still making."""
    return Claims(
        [_claim(read.stack, resource) for resource in read.resources or ()], read.children
    )


def existing_claims(read: StackRead) -> Claims:
    """Only what exists: a stack also lists what it failed to make, or has deleted."""
    present = (r for r in read.resources or () if not _IS_ABSENT.match(r.get("ResourceStatus", "")))
    return Claims(
        [_claim(read.stack, resource) for resource in present], read.children, read.inline
    )


def compute_stack_findings(read: StackRead, declared: Declared) -> Observation:
    stack = read.stack
    results = read.detection.drifts if read.detection else []
    drifts = {
        d["LogicalResourceId"]: d for d in results if d["StackResourceDriftStatus"] in CHECKED
    }
    if read.resources is None:
        return Observation(_coverage(read, drifts), Tool.CLOUDFORMATION)
    held = {resource["LogicalResourceId"] for resource in read.resources}
    findings: list[Finding] = []
    dropped: list[Dropped] = []
    for logical_id, drift in drifts.items():
        if logical_id in held:
            secret = read.secrets.get(logical_id, ())
            finding, noise = stack_finding(stack, drift, declared, secret, read.references)
            findings += [finding] if finding else []
            dropped += noise
    unchecked = [entry for entry in dropped if (entry.rule, entry.reason) in UNCHECKED]
    in_doubt = {(entry.address, entry.path) for entry in unchecked}
    proof = _proof(stack, read.resources, drifts)
    proof.gaps.append(lambda f: any((f.address, c.attribute) in in_doubt for c in f.changes))
    coverage = _coverage(read, drifts, unchecked)
    return Observation(coverage, Tool.CLOUDFORMATION, findings, dropped=dropped, proof=proof)


def _proof(
    stack: Target, resources: list[Description], checked: Mapping[str, Description]
) -> Proof:
    proof = Proof(is_whole=True)
    for resource in resources:
        claim = _claim(stack, resource)
        status = checked.get(claim.address, {}).get("StackResourceDriftStatus")
        seen = Seen.NOT_READ if status is None else Seen.COMPARED
        if status == "DELETED":
            seen = Seen.GONE
        proof.add(claim.address, Reading(seen, object_of(claim), stack.account))
    return proof


def _claim(stack: Target, resource: Description) -> Claim:
    kind, physical_id = resource["ResourceType"], resource["PhysicalResourceId"]
    return Claim(
        stack.name,
        resource["LogicalResourceId"],
        terraform_type(kind),
        physical_id,
        arn_of(stack, kind, physical_id),
        stack.account,
        stack.region,
    )


def _coverage(
    read: StackRead, checked: Mapping[str, Description], properties: Sequence[Dropped] = ()
) -> Coverage:
    """`properties` are those that differ, and that could not be compared."""
    problems = list(read.problems)
    if read.detection:
        unchecked = [
            f"{resource['LogicalResourceId']} ({resource['ResourceType']})"
            for resource in read.resources or ()
            if resource["LogicalResourceId"] not in checked
            and resource["ResourceType"] not in NOTHING_TO_CHECK
        ]
        if unchecked:
            problems.append(f"CloudFormation did not check {join_truncated(unchecked, 10)}")
        if read.detection.problem:
            problems.append(truncate(read.detection.problem, 300))
    if properties:
        named = (f"{entry.address}.{entry.path} ({entry.rule})" for entry in properties)
        problems.append(f"could not compare {join_truncated(named, 10)}")
    gaps = [_DENIED] if read.has_failed else []
    if any(entry.rule == ALIASED[0] for entry in properties):
        gaps.append(_KEY_DENIED)
    if problems:
        reason = mask_text("; ".join(problems))
        return Coverage(read.stack.name, CoverageStatus.PARTIAL, reason, tuple(gaps))
    status = CoverageStatus.SKIPPED if read.skipped else CoverageStatus.CHECKED
    return Coverage(read.stack.name, status, read.skipped, NOT_MENDABLE)
