"""What CloudFormation's drift detection reports although nothing has changed.

It compares the template's text with what the service gives back, so a value that the service
respells, fills in or never returns is `MODIFIED` from the day that the stack is made.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from trueup.diff.normalise import document, same, scalar_text
from trueup.model.estate.target import Target
from trueup.sources.cloudformation.attribute_defaults import default_of
from trueup.sources.cloudformation.matching import ALIASED
from trueup.sources.cloudformation.paths import Properties
from trueup.sources.cloudformation.same_value import SameValue
from trueup.sources.cloudformation.schema import Names
from trueup.sources.references import References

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

    def _means(self, expected: Any, actual: Any, names: Names) -> bool:
        spelling = SameValue(self.stack, self.resource_type, self.references)
        means = spelling.means(expected, actual, names)
        if means is None:
            self.dropped[names[0]] = ALIASED
        return means is not False


def is_instruction(resource_type: str, name: str) -> bool:
    return name in _INSTRUCTIONS.get(resource_type, "").split()
