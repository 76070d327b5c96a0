"""One AWS service, and its resource types.

Each module in `aws/services` defines one `AwsService`, with a `ResourceType` for each type.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trueup.aws.rows.children import ChildFamily
from trueup.aws.rows.listing import Listing

MAP = "<map>"
PAIRS = "<Key>"
LOWER_PAIRS = "<key>"
KMS_PAIRS = "<TagKey>"
GROUP_PAIRS = "<group>"


@dataclass(frozen=True, slots=True)
class TagActions:
    """IAM actions, as names with spaces between them. The tagging API needs them too.

    In a call's arguments, {arn}, {name}, {rest}, {group}, {account} and {url} stand for the
    resource, and a whole value of MAP, PAIRS or the like for the tags in that service's spelling.
    """

    read: str = ""
    add: str = ""
    remove: str = ""  # empty where one action adds and removes, so removal cannot be denied alone


@dataclass(frozen=True, slots=True)
class TagCalls:
    client: str
    read: str
    subject: Mapping[str, Any]  # the arguments that name the resource
    found_at: str  # JMESPath to the tags in the answer
    write: str | None  # None where the service's own call would replace the whole set
    tags: Mapping[str, Any] = field(default_factory=dict)
    write_subject: Mapping[str, Any] | None = None
    blind: bool = False  # the tagging API can neither read nor write it
    most_at_once: int = 50  # tags in one write


def tag_resource_calls(client: str, argument: str, found_at: str, shape: str) -> TagCalls:
    """The common form: ListTagsForResource and TagResource, given an ARN."""
    subject = {argument: "{arn}"}
    return TagCalls(
        client, "list_tags_for_resource", subject, found_at, "tag_resource", {found_at: shape}
    )


def add_tags_calls(client: str, subject: Mapping[str, str]) -> TagCalls:
    """The older form: ListTagsForResource and AddTagsToResource."""
    tags = {"Tags": PAIRS}
    return TagCalls(
        client, "list_tags_for_resource", subject, "TagList", "add_tags_to_resource", tags
    )


@dataclass(frozen=True, slots=True)
class MutatingActions:
    """The IAM actions that change a type's configuration, as names with spaces between them.

    Using a resource is not changing it, so these are left out: data (objects, items, messages,
    secret values, images), starting and stopping, snapshots, and the calls that autoscalers make.
    """

    service: str
    change: str
    delete: str
    tag: str = "TagResource"
    untag: str = "UntagResource"
    # The ARN's pattern, where `aws:ResourceTag` does not work and the policy must name it.
    by_name: str | None = None

    def actions(self, *columns: str) -> set[str]:
        names = (name for column in columns for name in getattr(self, column).split())
        return {f"{self.service}:{name}" for name in names}


@dataclass(frozen=True, slots=True)
class BulkRead:
    """A call besides a type's listing, by which a quick scan sees many resources at once."""

    service: str
    call: str
    arguments: Mapping[str, object]
    lists: Mapping[str, str]  # each list in the answer, with the key of its items' ids
    action: str
    volatile: tuple[str, ...] = ()
    is_global: bool = False


@dataclass(frozen=True, slots=True)
class ResourceType:
    name: str  # as Terraform spells it
    cloudformation: str | None = None
    # Other Terraform types and Pulumi tokens for the same thing in the cloud.
    also_known_as: tuple[str, ...] = ()
    # Attributes that mirror standalone resources, with the types that they mirror.
    echoes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Lists to which AWS adds whatever is attached nowhere else, so that a gain is no drift.
    catch_alls: tuple[str, ...] = ()
    children: tuple[ChildFamily, ...] = ()
    listing: Listing | None = None
    # With its listing, if it has one, this read shows all that a plan would read of the type.
    completed_by: BulkRead | None = None
    partly_shown_by: BulkRead | None = None
    writes: MutatingActions | None = None
    # Types that are a setting of this one, so that its marker or name protects them.
    parts: tuple[str, ...] = ()  # each a pattern
    not_parts: tuple[str, ...] = ()

    @property
    def actions(self) -> tuple[str, ...]:
        """The IAM actions that the inventory takes for this type."""
        return self.listing.actions if self.listing else ()


@dataclass(frozen=True, slots=True)
class AggregatedType:
    """A type that is listed only through an AWS Config aggregator or Resource Explorer."""

    name: str  # as Terraform spells it
    cloudformation: str  # as AWS Config spells it too
    explorer: str
    import_by_arn: bool = False  # or else by the last part of the ARN
    built_in: tuple[str, ...] = ()  # patterns for the ARNs of what AWS makes
    is_global: bool = False
    also_known_as: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class AwsService:
    name: str  # as IAM spells it
    types: tuple[ResourceType, ...] = ()
    aggregated: tuple[AggregatedType, ...] = ()
    # What the provider reads to refresh its resources, short of the data in them.
    provider_reads: str = ""
    tag_actions: TagActions = field(default_factory=TagActions)
    # By `service:kind`, or else by service, as the ARN spells them.
    tag_calls: Mapping[str, TagCalls] = field(default_factory=dict)
    # Types that own one tag of another: the attribute that names it, and the one with the key.
    single_tags: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    untaggable: tuple[str, ...] = ()  # types that have an ARN and take no tags
