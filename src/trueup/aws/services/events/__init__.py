"""EventBridge."""

from collections.abc import Iterator, Mapping

from trueup.aws.rows.children import (
    EVERY_KEY,
    ApiCall,
    Declaration,
    ReadApi,
    ResourcePolicy,
    Translation,
    Values,
    first,
    policy_text,
)
from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)
from trueup.aws.services.events import children
from trueup.model.drift.finding import Child, Severity


class EventBusPolicy(ResourcePolicy):
    name = "event_bus_policy"
    resource_type = "aws_cloudwatch_event_bus_policy"
    parent_argument = "event_bus_name"
    added_by = "PutPermission"
    read_actions = ("events:DescribeEventBus",)
    write_actions = ("events:RemovePermission", "events:PutPermission")

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        bus = first(api, "events", "describe_event_bus", Name=parent)
        return self.holding(parent, bus.get("Policy"))

    def declarations(self) -> Mapping[str, Declaration]:
        # A permission is one statement. It answers for the policy, which is removed whole.
        return {self.resource_type: _declared, "aws_cloudwatch_event_permission": _declared}

    def translations(self) -> Mapping[str, Translation]:
        return {
            "AWS::Events::EventBusPolicy": lambda given: [(self.resource_type, given)],
            "AWS::Events::EventBus": self._of_bus,
        }

    def _of_bus(self, given: Values) -> Iterator[tuple[str, Values]]:
        if given.get("policy"):
            yield self.resource_type, {"event_bus_name": given["id"]}

    def removal(self, child: Child) -> ApiCall:
        arguments = {"EventBusName": child.parent, "RemoveAllPermissions": True}
        return ApiCall("events", "remove_permission", arguments)

    def restoration(self, child: Child) -> ApiCall:
        arguments = {"EventBusName": child.parent, "Policy": policy_text(child.value)}
        return ApiCall("events", "put_permission", arguments)


def _declared(values: Values) -> Iterator[tuple[str, str]]:
    yield (values.get("event_bus_name") or "default").split(":event-bus/")[-1], EVERY_KEY


EVENT_BUS = ResourceType(
    "aws_cloudwatch_event_bus",
    cloudformation="AWS::Events::EventBus",
    also_known_as=("aws:cloudwatch/eventBus:EventBus",),
    children=(EventBusPolicy(), children.RULE),
    listing=Listing(
        "events",
        "ListEventBuses",
        "EventBuses",
        id="Name",
        arn="Arn",
        details=(Detail("ListTagsForResource", {"ResourceARN": "Arn"}),),
        signs={"the default bus": "Name == 'default'"},
        exposures=(
            Exposure("policy", "public(Policy)", "its policy lets anyone in", Severity.CRITICAL),
        ),
        access={"policy": "Policy"},
    ),
    # PutPermission and RemovePermission name no resource to IAM, so no marker can guard them.
    writes=MutatingActions("events", change="UpdateEventBus", delete="DeleteEventBus"),
)
RULE = ResourceType(
    "aws_cloudwatch_event_rule",
    cloudformation="AWS::Events::Rule",
    children=(children.TARGET,),
    listing=Listing(
        "events",
        "ListRules",
        "Rules",
        id="Name",
        arn="Arn",
        other_ids="[join('/', ['default', Name])]",
        leaves_out="*:rule/*/*",  # those on another bus, which are that bus's children
        built_in={"held by an AWS service": "ManagedBy"},
        created_by=("PutRule",),
        access={"role_arn": "RoleArn"},
    ),
    writes=MutatingActions(
        "events",
        change="DisableRule EnableRule PutRule PutTargets RemoveTargets",
        delete="DeleteRule",
    ),
    parts=("aws_cloudwatch_event_target",),
)
API_DESTINATION = ResourceType(
    "aws_cloudwatch_event_api_destination",
    cloudformation="AWS::Events::ApiDestination",
    listing=Listing(
        "events",
        "ListApiDestinations",
        "ApiDestinations",
        id="Name",
        arn="ApiDestinationArn",
        exposures=(
            Exposure(
                "invocation_endpoint",
                "match(InvocationEndpoint, '//(?:[^/]*@)?([^/?]+)')",
                "sends events out of AWS",
            ),
        ),
    ),
    writes=MutatingActions(
        "events",
        change="UpdateApiDestination",
        delete="DeleteApiDestination",
        tag="",
        untag="",
        by_name="arn:aws:events:*:{account}:api-destination/{id}/*",
    ),
)
ARCHIVE = ResourceType(
    "aws_cloudwatch_event_archive",
    cloudformation="AWS::Events::Archive",
    listing=Listing(
        "events",
        "ListArchives",
        "Archives",
        id="ArchiveName",
        arn="arn:aws:events:{region}:{account}:archive/{id}",
        volatile=("EventCount", "SizeBytes"),
    ),
    writes=MutatingActions(
        "events",
        change="UpdateArchive",
        delete="DeleteArchive",
        tag="",
        untag="",
        by_name="arn:aws:events:*:{account}:archive/{id}",
    ),
)


SERVICE = AwsService(
    "events",
    types=(EVENT_BUS, RULE, API_DESTINATION, ARCHIVE),
    provider_reads="Describe* List*",
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={"events": tag_resource_calls("events", "ResourceARN", "Tags", PAIRS)},
)
