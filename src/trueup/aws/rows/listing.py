"""How to list one type in bulk. Expressions (`aws/expressions.py`) are over one listed item.

Give a `ResourceType` a `Listing`, and the inventory and the scanner's policy follow from it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from trueup.aws.rows.additions import Origin
from trueup.aws.rows.children import ReadApi, Values
from trueup.model.drift.finding import Severity
from trueup.model.estate.cloud_object import InventoryItem

# botocore's name for a service, where IAM's differs.
_IAM_PREFIXES = {
    "elbv2": "elasticloadbalancing",
    "elb": "elasticloadbalancing",
    "efs": "elasticfilesystem",
    "apigatewayv2": "apigateway",
    "emr": "elasticmapreduce",
    "opensearch": "es",
    "s3control": "s3",
    "sesv2": "ses",
    "sso-admin": "sso",
    "stepfunctions": "states",
}


def iam_prefix(service: str) -> str:
    return _IAM_PREFIXES.get(service, service)


def event_source(service: str) -> str:
    """The first label of the service's event source in CloudTrail."""
    return "monitoring" if service == "cloudwatch" else iam_prefix(service)


@dataclass(frozen=True, slots=True)
class Detail:
    """One more call, made only for an item that no state holds. Its answer joins the item."""

    call: str  # as the API spells it
    arguments: Mapping[str, str]  # each an expression
    absent: tuple[str, ...] = ()  # error codes that mean "it has none"
    action: str | None = None  # where IAM's name is not the call's


@dataclass(frozen=True, slots=True)
class PerParent:
    """The items are listed for one parent at a time, and each becomes `{Parent, Item}`."""

    call: str
    items: str
    argument: str


@dataclass(frozen=True, slots=True)
class Exposure:
    """If `value` gives anything but null, false or empty, the resource is exposed."""

    attribute: str  # as Terraform spells it
    value: str
    words: str
    severity: Severity = Severity.HIGH


@dataclass(frozen=True, slots=True)
class Listing:
    service: str
    call: str  # as the API spells it
    items: str  # over the whole answer
    id: str  # what `terraform import` takes; a template too, as `arn` may be
    arn: str  # an expression, or a template of {region}, {account}, {id} and {name}
    name: str | None = None
    other_ids: str | None = None  # a list of ids that a state, a stack or AWS Config may use
    arguments: Mapping[str, Any] = field(default_factory=dict)
    action: str | None = None  # where IAM's name is not the call's
    within: PerParent | None = None
    leaves_out: str | None = None  # a glob of the ARNs of this type that the list never shows
    details: tuple[Detail, ...] = ()
    tags: str = "Tags || TagList || TagSet || tags"
    is_global: bool = False
    region: str | None = None  # of an item in a global list
    owners: str | None = None  # the accounts that it is in, where a list shows others' items too
    # Why an item is nobody's to manage, with a condition on what only AWS can set.
    built_in: Mapping[str, str] = field(default_factory=dict)
    # The same by a name, or for a default that users can edit. It never hides an exposed item.
    signs: Mapping[str, str] = field(default_factory=dict)
    # Asks AWS who made an item that no state holds. It is given the API of any region.
    origin: Callable[[Callable[[str | None], ReadApi], InventoryItem], Origin | None] | None = None
    built_in_with: str | None = None  # ids of VPCs; it is built in if one of them is
    spans_regions: str | None = None  # when one declaration covers it in every region
    exposures: tuple[Exposure, ...] = ()
    # What bears on access to it, besides its children, by the name of its change.
    access: Mapping[str, str] = field(default_factory=dict)
    access_details: tuple[Detail, ...] = ()  # those that only `access` and `exposures` need
    access_read: Callable[[ReadApi, Values], Values] | None = None  # the same, from bulk reads
    other_actions: tuple[str, ...] = ()  # the IAM actions of `origin` and `access_read`
    volatile: tuple[str, ...] = ()  # keys, at any depth, that the digest leaves out
    whole: bool = False  # the bulk answer shows all of the configuration, children and tags too
    created_by: tuple[str, ...] = ()  # calls besides Create<the CloudFormation type's last word>

    @property
    def actions(self) -> tuple[str, ...]:
        details = (*self.details, *self.access_details)
        names = [self.action or self.call, *(d.action or d.call for d in details)]
        names += [self.within.call] if self.within else []
        own = {f"{iam_prefix(self.service)}:{name}" for name in names}
        return tuple(sorted(own.union(self.other_actions)))

    @property
    def has_details(self) -> bool:
        return bool(self.details or self.access_details or self.access_read or self.origin)
