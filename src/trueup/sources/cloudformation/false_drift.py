"""What CloudFormation's drift detection reports although nothing has changed.

It compares the template's text with what the service gives back, so a value that the service
respells, fills in or never returns is `MODIFIED` from the day that the stack is made.
"""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from trueup.diff.normalise import document, same, scalar_text
from trueup.model.estate.target import Target
from trueup.sources.cloudformation.attribute_defaults import default_of
from trueup.sources.references import References

Properties = dict[str, Any]
Names = tuple[str, ...]

_AS_WRITTEN = {"Tags", "Variables", "Environment", "Statement", "Parameters"}
_ARN = re.compile(
    r"arn:aws[\w-]*:(?P<service>[\w-]+):(?P<region>[\w-]*):(?P<account>\d*):(?P<resource>.+)"
)
_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
_GENERATED_ID = re.compile(r"(mrk-)?[0-9a-f-]{32,36}")
_ALIAS = re.compile(r"(arn:[\w-]+:kms:[\w-]+:\d+:)?alias/")
_KEY = re.compile(r"(arn:[\w-]+:kms:[\w-]+:\d+:key/)?(mrk-)?[0-9a-f-]{32,36}$")
_ANY_CASE = re.compile(
    r"(Identifier|Window|SubnetGroupName|ParameterGroupName|OptionGroupName|Engine|Protocol"
    r"|DomainName|DNSName|ReplicationGroupId)$"
)
_LOWER_CASE_SERVICES = ("RDS", "DMS", "ElastiCache", "Redshift", "Neptune", "DocDB", "DAX")
_HOST_NAME = re.compile(r"(DomainName|DNSName|HostedZoneName)$")
# Lists of settings by key, to which the service adds the defaults of all the others.
_FILLED_IN = {
    "LoadBalancerAttributes": "Key",
    "TargetGroupAttributes": "Key",
    "ListenerAttributes": "Key",
    "OptionSettings": "Name",
}
# These tell a deployment what to do. The resource itself has no such value that could drift.
_INSTRUCTIONS = {
    "AWS::ApiGatewayV2::DomainName": "DomainName",
    "AWS::ApiGateway::RestApi": "CloneFrom FailOnWarnings Mode",
    "AWS::ElasticLoadBalancingV2::TargetGroup": "ProtocolVersion",
    "AWS::KMS::Key": "PendingWindowInDays BypassPolicyLockoutSafetyCheck",
    "AWS::RDS::DBCluster": "SnapshotIdentifier DBInstanceParameterGroupName",
    "AWS::RDS::DBInstance": (
        "AllowMajorVersionUpgrade ApplyImmediately DBSnapshotIdentifier DeleteAutomatedBackups"
    ),
    "AWS::Redshift::Cluster": "Classic SnapshotIdentifier",
    "AWS::SecretsManager::Secret": "GenerateSecretString",
}
# These can drift, and detection gives nothing back for them.
_NOT_READ_BACK = {
    "AWS::ApiGateway::RestApi": "Body BodyS3Location",
    "AWS::Lambda::Function": "Code",
    "AWS::RDS::DBCluster": "MasterUserPassword",
    "AWS::RDS::DBInstance": "MasterUserPassword OptionGroupName",
    "AWS::Redshift::Cluster": "MasterUserPassword",
    "AWS::SecretsManager::Secret": "SecretString",
}
_TAGS_NOT_READ = ("AWS::CloudFront::Distribution", "AWS::Inspector::ResourceGroup")

RESPELLED = ("same-value", "the service gives the same value back in another spelling")
NOT_READ_BACK = ("not-read-back", "drift detection cannot read this property, so it is not checked")
INSTRUCTION = (
    "deploy-only",
    "this tells a deployment what to do, and the resource has no such value",
)
DEFAULT = ("default", "the service fills these in, and they have their default values")
ALIASED = ("key-alias", "the key that an alias names could not be read, so it is not checked")
NO_DEFAULT = ("unknown-default", "the service fills in a setting whose default is not known")
# Each may hide a real change, so the stack's coverage names it.
UNCHECKED = (NOT_READ_BACK, ALIASED, NO_DEFAULT)


@dataclass(slots=True)
class FalseDrift:
    """Rewrites one resource's actual properties, so that only real drift is left in them."""

    stack: Target
    resource_type: str
    properties: Properties  # all that the template gives it
    references: References | None = None
    dropped: dict[str, tuple[str, str]] = field(default_factory=dict)  # rule and reason, by name

    def removed_from(self, expected: Properties, actual: Properties) -> Properties:
        unread = _NOT_READ_BACK.get(self.resource_type, "").split()
        if self.resource_type in _TAGS_NOT_READ:
            unread.append("Tags")
        instructions = _INSTRUCTIONS.get(self.resource_type, "").split()
        mended = dict(actual)
        for name in (_FILLED_IN.keys() & actual.keys()) - expected.keys():
            mended[name] = self._as([], actual[name], (name,))
        for name, value in expected.items():
            if name in (*unread, *instructions) and not actual.get(name):
                mended[name] = value
                self.dropped[name] = NOT_READ_BACK if name in unread else INSTRUCTION
            elif (spelled := self._as(value, actual.get(name), (name,))) != actual.get(name):
                mended[name] = spelled
                self.dropped.setdefault(name, RESPELLED)
        return mended

    def _as(self, expected: Any, actual: Any, names: Names) -> Any:
        """The actual value, spelled as the expected one wherever the two mean the same."""
        if isinstance(expected, dict | list) and isinstance(actual, str):
            return expected if same(json.dumps(expected), actual) else actual
        if isinstance(expected, str) and isinstance(actual, dict | list) and document(expected):
            return expected if same(expected, json.dumps(actual)) else actual
        if isinstance(expected, dict) and isinstance(actual, dict):
            inner = {k: self._as(v, actual.get(k), (*names, k)) for k, v in expected.items()}
            return actual | {key: value for key, value in inner.items() if value is not None}
        if isinstance(expected, list) and isinstance(actual, list):
            return self._items_as(expected, actual, names)
        return expected if self._means(expected, actual, names) else actual

    def _items_as(self, expected: list[Any], actual: list[Any], names: Names) -> list[Any]:
        if key := _FILLED_IN.get(names[-1]):
            declared = {item.get(key) for item in expected if isinstance(item, dict)}
            actual = [
                item
                for item in actual
                if not isinstance(item, dict)
                or item.get(key) in declared
                or not self._is_filled_in(str(item.get(key)), item.get("Value"), names)
            ]
        if len(expected) == len(actual) == 1:
            return [self._as(expected[0], actual[0], names)]
        missing = [item for item in expected if item not in actual]
        return [
            item
            if item in expected
            else next((m for m in missing if same(self._as(m, item, names), m)), item)
            for item in actual
        ]

    def _is_filled_in(self, key: str, value: Any, names: Names) -> bool:
        default = default_of(key, self.resource_type, self.properties)
        if default is None:
            self.dropped[names[0]] = NO_DEFAULT
        elif default == ("" if value is None else scalar_text(value)):
            self.dropped.setdefault(names[0], DEFAULT)
        else:
            return False
        return True

    def _is_same_key(self, alias: str, key: str, names: Names) -> bool:
        stack = self.stack
        named = self.references and self.references.key_arn(stack.account, stack.region, alias)
        if named:
            return key == named or self._names_it(key, named)
        # An alias can name only a key of its own account and region.
        of_alias, of_key = _ARN.fullmatch(alias), _ARN.fullmatch(key)
        home = of_alias.group("account", "region") if of_alias else (stack.account, stack.region)
        if of_key and of_key.group("account", "region") != home:
            return False
        self.dropped[names[0]] = ALIASED
        return True

    def _means(self, expected: Any, actual: Any, names: Names) -> bool:
        is_free_form = not _AS_WRITTEN.isdisjoint(names)
        if actual is None:
            return not is_free_form and scalar_text(expected).lower() in ("false", "disabled")
        wanted, found = scalar_text(expected), scalar_text(actual)
        if wanted == found or is_free_form:
            return wanted == found
        name = names[-1]
        if name.endswith("EngineVersion"):  # a template may give the major version alone
            return found.startswith(f"{wanted}.")
        if _NUMBER.fullmatch(wanted) and _NUMBER.fullmatch(found) and "Version" not in name:
            return Decimal(wanted) == Decimal(found)
        if _HOST_NAME.search(name) or (name == "Name" and "::Route53" in self.resource_type):
            return wanted.lower().rstrip(".") == found.lower().rstrip(".")
        if wanted.lower() == found.lower():
            return self._ignores_case(name, found)
        for alias, key in ((wanted, found), (found, wanted)):
            if _ALIAS.match(alias) and _KEY.match(key):
                return self._is_same_key(alias, key, names)
        return self._names_it(wanted, found) or self._names_it(found, wanted)

    def _ignores_case(self, name: str, found: str) -> bool:
        service = self.resource_type.removeprefix("AWS::").partition("::")[0]
        is_lowered = service in _LOWER_CASE_SERVICES and name.endswith("Name") and found.islower()
        is_a_choice = found.isupper() and name.endswith(("Type", "State", "Status", "Mode"))
        return (
            bool(_ANY_CASE.search(name)) or is_lowered or is_a_choice or found in ("true", "false")
        )

    def _names_it(self, name: str, arn: str) -> bool:
        """Whether a name or an id is short for an ARN. A name is looked up where the stack is."""
        parts = _ARN.fullmatch(arn)
        if parts is None:
            return False
        resource = parts["resource"].removesuffix(":*")  # a log group's ARN comes in both forms
        if name == arn.removesuffix(":*") or (resource, name) == ("root", parts["account"]):
            return True
        names = {resource, re.split("[:/]", resource, maxsplit=1)[-1]}
        if parts["service"] == "iam":  # its ARN also holds its path
            names.add(resource.rpartition("/")[2])
        if resource.startswith("instance-profile/"):  # none can be passed across accounts
            return name in names
        here = parts["account"] in ("", self.stack.account) and parts["region"] in (
            "",
            self.stack.region,
        )
        return name in names and (here or bool(_GENERATED_ID.fullmatch(name)))
