"""Read one stack: what it owns, what its drift detection says, and its resources whole.

`read_stack` makes the calls, and never raises for a failed one: the `StackRead` says what is
missing. `findings.py` then judges it.
"""

import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from trueup.aws.children.keys import TRANSLATIONS, families_declared_by
from trueup.aws.client import AwsError
from trueup.aws.cloud_control import CloudControl
from trueup.aws.services import FAMILIES, terraform_type
from trueup.config.estate import CloudFormationSettings
from trueup.model.drift.finding import Child
from trueup.model.errors import TrueupError
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.target import Target
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.model.text import join_truncated
from trueup.ownership.claims import Claims
from trueup.sources.cloudformation import stacks
from trueup.sources.cloudformation.drift import NOTHING_TO_CHECK, arn_of
from trueup.sources.cloudformation.live import (
    LiveReader,
    LiveResources,
    Remembered,
    Unread,
    operation_of,
)
from trueup.sources.cloudformation.stacks import Description, Detection
from trueup.sources.cloudformation.template import (
    Resolver,
    Template,
    UnresolvedError,
    parameter_values,
    read_template,
    stack_children,
)
from trueup.sources.references import References

_DETECTABLE = (
    *("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "UPDATE_ROLLBACK_FAILED"),
    *("IMPORT_COMPLETE", "IMPORT_ROLLBACK_COMPLETE"),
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
    template: Template = field(default_factory=lambda: {"Resources": {}})
    detection: Detection | None = None
    live: LiveResources | None = None  # None if no resource was to be read whole
    remembered: dict[str, Remembered] = field(default_factory=dict)  # from the last scan
    problems: list[str] = field(default_factory=list)
    skipped: str | None = None
    has_failed: bool = False  # a call failed or ran out of time, which the user can mend
    references: References | None = None

    @property
    def existing(self) -> list[Description]:
        """A stack also lists what it failed to make, or has deleted."""
        return [
            r for r in self.resources or () if not _IS_ABSENT.match(r.get("ResourceStatus", ""))
        ]


@dataclass(frozen=True, slots=True)
class DriftCheck:
    """What reading a stack's drift takes, beyond reading what it owns."""

    settings: CloudFormationSettings
    control: CloudControl
    references: References
    stopping: threading.Event
    remembered: dict[str, Remembered]
    is_due: Callable[[StackRead, Claim], bool]  # whether to read a resource whole


def read_stack(
    client: Any, stack: Target, described: Description, check: DriftCheck | None = None
) -> StackRead:
    """Without `check`, it reads only what the stack owns."""
    read = StackRead(stack)
    if check and _is_turned_off(check.settings, described):
        read.skipped = "drift detection is turned off for it in config"
        check = None
    try:
        resources = stacks.resources(client, described["StackId"])
        resolver = cache(lambda: resolver_for(client, stack, described, resources))
        if any(resource["ResourceType"] in TRANSLATIONS for resource in resources):
            _add_children(read, resources, resolver())
        read.resources = resources
        status = described["StackStatus"]
        if check and resources and status not in _DETECTABLE:
            read.problems.append(f"CloudFormation detects no drift on a stack in {status}")
        elif check and resources:
            _read_drift(read, client, described, resolver(), check)
    except TrueupError as error:
        _note_failure(read, error)
    return read


def _is_turned_off(settings: CloudFormationSettings, described: Description) -> bool:
    names = (described["StackName"], stacks.root_name(described), stacks.stack_set_of(described))
    is_excluded = any(fnmatchcase(n, pattern) for n in names if n for pattern in settings.exclude)
    return is_excluded or not settings.detect_drift


def _read_drift(
    read: StackRead, client: Any, described: Description, resolver: Resolver, check: DriftCheck
) -> None:
    """Either way of reading still serves if the other fails."""
    stack_id = described["StackId"]
    read.template = resolver.template
    read.references = check.references
    read.remembered = check.remembered
    try:
        timeout = check.settings.timeout
        read.detection = stacks.detect_drift(client, stack_id, timeout, check.stopping)
    except AwsError as error:
        _note_failure(read, error)
    due = [
        resource["LogicalResourceId"]
        for resource in read.existing
        if resource["ResourceType"] not in NOTHING_TO_CHECK
        and check.is_due(read, claim_on(read.stack, resource))
    ]
    reader = live_reader(client, check.control, read.stack, described, read.existing, resolver)
    live = reader.read(due, check.stopping)
    if live.read and operation_of(stacks.described(client, stack_id)) != operation_of(described):
        why = Unread("the stack was deployed while it was read")
        live = LiveResources(unread=dict.fromkeys(due, why))
    read.live = live


def _note_failure(read: StackRead, error: TrueupError) -> None:
    read.problems.append(str(error))
    read.has_failed |= not (isinstance(error, AwsError) and error.unsupported)


def live_reader(
    client: Any,
    control: CloudControl,
    stack: Target,
    described: Description,
    resources: list[Description],
    resolver: Resolver,
) -> LiveReader:
    @cache
    def outputs(nested_id: str) -> Mapping[str, str]:
        listed = stacks.described(client, nested_id).get("Outputs", ())
        return {output["OutputKey"]: output["OutputValue"] for output in listed}

    return LiveReader(control, stack, described, resources, resolver, outputs)


def resolver_for(
    client: Any, stack: Target, described: Description, resources: list[Description]
) -> Resolver:
    template = read_template(stacks.template(client, described["StackId"]))
    claims = [claim_on(stack, resource) for resource in resources]
    refs = {
        "AWS::AccountId": stack.account,
        "AWS::Region": stack.region or "",
        "AWS::StackName": stack.label,
        "AWS::StackId": described["StackId"],
        "AWS::Partition": partition_of(stack.region).name,
        "AWS::URLSuffix": partition_of(stack.region).dns_suffix,
        **parameter_values(template, described.get("Parameters", [])),
        **{claim.address: claim.resource_id for claim in claims},
        **{f"{claim.address}.Arn": claim.arn for claim in claims if claim.arn},
    }
    return Resolver(refs, cache(lambda: stacks.exports(client)), template)


def _add_children(read: StackRead, resources: list[Description], resolver: Resolver) -> None:
    unresolved = []
    for resource in resources:
        if resource["ResourceType"] in TRANSLATIONS:
            logical_id = resource["LogicalResourceId"]
            try:
                children = stack_children(resolver.template, logical_id, resolver)
                _claim_children(read, resource, children)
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
    return Claims([claim_on(read.stack, r) for r in read.resources or ()], read.children)


def existing_claims(read: StackRead) -> Claims:
    return Claims([claim_on(read.stack, r) for r in read.existing], read.children, read.inline)


def claim_on(stack: Target, resource: Description) -> Claim:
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
