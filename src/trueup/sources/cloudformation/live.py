"""Read a stack's resources whole through Cloud Control, each beside its declared properties.

A scan makes one `LiveReader` for each stack, and calls `read` with the resources that are due. A
revert calls `resource` for one. `Remembered` is what the store keeps of a resource between scans.
"""

import json
import re
import threading
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from trueup.aws.client import AwsError
from trueup.aws.cloud_control import INLINE_POLICY, NOT_FOUND, CloudControl, granted_reads
from trueup.aws.pagination import is_unserved
from trueup.aws.rows.children import UNRESOLVED
from trueup.aws.single_flight import SingleFlight
from trueup.diff.normalise import as_list, same
from trueup.model.drift.scan import Gap
from trueup.model.errors import TrueupError
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.target import Target
from trueup.sources.cloudformation.compare import Baseline, Resource
from trueup.sources.cloudformation.drift import arn_of
from trueup.sources.cloudformation.paths import Properties, value_in
from trueup.sources.cloudformation.schema import TypeSchema
from trueup.sources.cloudformation.stacks import Description
from trueup.sources.cloudformation.template import Resolver, secret_properties
from trueup.store.database import Connection
from trueup.store.estate import targets

TOPIC = "stack-resources"
RIGHTS_MISSING = Gap(
    "cloud-control",
    "Scans read each stack resource through Cloud Control, which takes more rights than drift "
    "detection. Run `trueup guardrails iam` again, and give the scanner the new policy.",
)
UNREADABLE_TYPE = "Cloud Control cannot read the type"
_READ_FAILED = Gap("cloud-control", "Mend what the reason names, and scan again.")
_AT_ONCE = 4
_DENIED = re.compile(r"AccessDenied|Unauthorized|not authorized")
_NAMED_ACTION = re.compile(r"to perform:? ([\w-]+:\w+)")
_UNSUPPORTED = ("TypeNotFoundException", "UnsupportedActionException")
_WRONG_IDENTIFIER = ("ValidationException", "InvalidRequestException")
# For some older types CloudFormation makes up an id, which the service does not know.
_MADE_UP_ID = re.compile(r"-(?=.*[A-Z])\w{12,13}$")
# These move after a deployment, so today's value is not the one that the template was given.
_MOVING_ATTRIBUTE = re.compile(r"(Version|VersionNumber|Ip|PublicDnsName|Status|State|Revision)$")


@dataclass(frozen=True, slots=True)
class Remembered:
    physical_id: str  # as a keyed hash
    read_at: datetime
    baseline: Baseline
    # Declared attributes whose drift CloudFormation's own detection did not report.
    undetected: list[str] = field(default_factory=list)


STORED = TypeAdapter(dict[str, Remembered])


def remembered(connection: Connection, stack: str) -> dict[str, Remembered]:
    """By logical id."""
    return STORED.validate_python(targets.load_scan_state(connection, stack, TOPIC) or {})


class UnreadableError(AwsError):
    """No right or retry would let Cloud Control read the resource."""


@dataclass(frozen=True, slots=True)
class Unread:
    reason: str
    gap: Gap | None = None  # None if the user cannot mend it
    is_missing: bool = False  # AWS says that nothing has its identifier
    is_identified: bool = False  # that identifier is the very one that CloudFormation holds


@dataclass(slots=True)
class LiveResources:
    """By logical id. A resource that is in neither mapping was not due."""

    read: dict[str, Resource] = field(default_factory=dict)
    unread: dict[str, Unread] = field(default_factory=dict)


def operation_of(stack: Description) -> str:
    """A text that changes with each operation on the stack."""
    began = stack.get("LastUpdatedTime") or stack.get("CreationTime")
    return f"{began and began.isoformat()} {stack['StackStatus']}"


class LiveReader:
    """`outputs` gives a nested stack's outputs, from its id."""

    def __init__(
        self,
        control: CloudControl,
        stack: Target,
        described: Description,
        resources: Collection[Description],
        resolver: Resolver,
        outputs: Callable[[str], Mapping[str, str]],
    ) -> None:
        self._control = control
        self._stack = stack
        self._operation = operation_of(described)
        self._resources = {resource["LogicalResourceId"]: resource for resource in resources}
        self._outputs = outputs
        self._resolver = replace(resolver, attribute=self._attribute)
        self._answers = SingleFlight()
        self._denials: dict[str, AwsError] = {}  # by type, so that one is not met for each resource

    def read(self, logical_ids: Collection[str], stopping: threading.Event) -> LiveResources:
        found = LiveResources()

        def read_one(logical_id: str) -> None:
            try:
                if stopping.is_set():
                    raise AwsError("the scan was stopped")
                found.read[logical_id] = self.resource(logical_id)
            except TrueupError as error:
                found.unread[logical_id] = self._unread(logical_id, error)

        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(read_one, logical_ids))
        return found

    def resource(self, logical_id: str) -> Resource:
        listed = self._resources[logical_id]
        live = self._live(logical_id)
        return Resource(
            self._stack,
            listed["ResourceType"],
            listed["PhysicalResourceId"],
            self._schema(listed["ResourceType"]),
            self._resolver.properties(logical_id),
            live,
            self._operation,
            secret_properties(self._resolver.template, logical_id),
        )

    def identifier(self, logical_id: str) -> str:
        """Cloud Control's name for it. A stack often holds only one part of a compound one."""
        listed = self._resources[logical_id]
        kind, physical_id = listed["ResourceType"], str(listed["PhysicalResourceId"])
        parts = self._schema(kind).identifier
        if kind == "AWS::Events::Rule" and not physical_id.startswith("arn:"):
            stack, name = self._stack, physical_id.replace("|", "/")
            partition = partition_of(stack.region).name
            return f"arn:{partition}:events:{stack.region}:{stack.account}:rule/{name}"
        if len(parts) == 1 and parts[0].endswith("Arn"):
            return arn_of(self._stack, kind, physical_id) or physical_id
        if physical_id.count("|") >= len(parts) - 1:
            return physical_id
        written = self._resolver.template["Resources"].get(logical_id, {}).get("Properties") or {}
        given = [self._resolver.value(written.get(part)) for part in parts]
        if given.count(None) > 1 or UNRESOLVED in str(given):
            raise UnreadableError("its Cloud Control identifier could not be worked out")
        return "|".join(physical_id if value is None else str(value) for value in given)

    def _is_identified(self, listed: Description) -> bool:
        """Whether the stack's id for a resource is surely the one that Cloud Control takes."""
        physical_id = listed["PhysicalResourceId"]
        parts = self._schema(listed["ResourceType"]).identifier
        if len(parts) != physical_id.count("|") + 1 or parts == ["Id"]:
            return False
        if parts[0].endswith("Arn"):
            return bool(physical_id.startswith("arn:"))
        return not (parts[0].endswith("Id") and _MADE_UP_ID.search(physical_id))

    def _schema(self, type_name: str) -> TypeSchema:
        if type_name.startswith(("Custom::", "AWS::CloudFormation::CustomResource")):
            raise UnreadableError("only its own provider knows a custom resource")
        schema = self._answers.ask(type_name, lambda: TypeSchema(self._control.schema(type_name)))
        permissions = schema.permissions("read")
        if type_name == INLINE_POLICY:
            return schema
        if permissions is None:
            raise UnreadableError(UNREADABLE_TYPE)
        if "secretsmanager:GetSecretValue" in permissions or type_name == "AWS::ApiGateway::ApiKey":
            raise UnreadableError("Cloud Control would read the secret's value")
        return schema

    def _live(self, logical_id: str) -> Properties:
        kind = self._resources[logical_id]["ResourceType"]

        def ask() -> Properties:
            if kind == INLINE_POLICY:
                return self._inline_policy(self._resolver.properties(logical_id))
            identifier = self.identifier(logical_id)
            if denial := self._denials.get(kind):
                raise denial
            try:
                return self._control.read(kind, identifier)
            except AwsError as error:
                if "cloudformation:GetResource" in str(error):
                    self._denials[kind] = error
                raise

        return self._answers.ask((logical_id,), ask)

    def _inline_policy(self, declared: Properties) -> Properties:
        """Neither drift detection nor Cloud Control reads this type, in which CDK puts all grants.

        It is a copy on each role, user and group, and Cloud Control can read those copies.
        """
        name = declared.get("PolicyName")
        live: Properties = {"PolicyName": name}
        documents = []
        for kind in ("Role", "User", "Group"):
            holders = live.setdefault(f"{kind}s", [])
            for holder in as_list(declared.get(f"{kind}s")):
                if UNRESOLVED in f"{name}{holder}":
                    raise UnreadableError("what it is attached to could not be worked out")
                try:
                    copy = self._control.read(f"AWS::IAM::{kind}Policy", f"{name}|{holder}")
                except AwsError as error:
                    if error.code != NOT_FOUND:
                        raise
                else:
                    holders.append(holder)
                    documents.append(copy.get("PolicyDocument"))
        wanted = declared.get("PolicyDocument")
        edited = (one for one in documents if not same(json.dumps(one), json.dumps(wanted)))
        return live | {"PolicyDocument": next(edited, wanted)}

    def _attribute(self, logical_id: str, name: str) -> Any:
        """For `Fn::GetAtt`. CloudFormation takes an attribute from the same read."""
        listed = self._resources.get(logical_id)
        if listed is None or _MOVING_ATTRIBUTE.search(name):
            return None
        if listed["ResourceType"] == "AWS::CloudFormation::Stack":
            return self._outputs(listed["PhysicalResourceId"]).get(name.removeprefix("Outputs."))
        try:
            schema = self._schema(listed["ResourceType"])
            names = tuple(name.split("."))
            if schema.is_read_only(names) or schema.is_create_only(names):
                return value_in(self._live(logical_id), names)
        except AwsError:
            pass
        return None

    def _unread(self, logical_id: str, error: TrueupError) -> Unread:
        listed = self._resources[logical_id]
        if isinstance(error, UnreadableError) or not isinstance(error, AwsError):
            return Unread(str(error))
        if error.code in _UNSUPPORTED:
            return Unread(UNREADABLE_TYPE)
        if is_unserved(error):
            return Unread("the endpoint does not serve Cloud Control")
        if _DENIED.search(str(error)):
            return _denied(listed["ResourceType"], error)
        if error.code == NOT_FOUND:
            return Unread("Cloud Control did not find it", None, True, self._is_identified(listed))
        return Unread(str(error), None if error.code in _WRONG_IDENTIFIER else _READ_FAILED)


def _denied(type_name: str, error: AwsError) -> Unread:
    """A right that the generated policy withholds on purpose is no gap to mend."""
    named = _NAMED_ACTION.search(str(error))
    if named is None:
        return Unread(f"{error.code} on {type_name}", RIGHTS_MISSING)
    action = named[1]
    granted = granted_reads(type_name)
    if granted is not None and action not in granted and not action.startswith("cloudformation:"):
        return Unread(f"the read needs {action}, which trueup's policy does not grant")
    return Unread(f"{action} is denied", RIGHTS_MISSING)
