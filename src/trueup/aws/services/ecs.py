"""Elastic Container Service."""

from trueup.aws.rows.listing import Detail, Listing, PerParent
from trueup.aws.rows.service import (
    LOWER_PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)

ECS_CLUSTER = ResourceType(
    "aws_ecs_cluster",
    cloudformation="AWS::ECS::Cluster",
    listing=Listing("ecs", "ListClusters", "clusterArns", id="tail(@)", arn="@"),
    writes=MutatingActions(
        "ecs",
        change="PutClusterCapacityProviders UpdateCluster UpdateClusterSettings",
        delete="DeleteCluster",
    ),
)
ECS_SERVICE = ResourceType(
    "aws_ecs_service",
    cloudformation="AWS::ECS::Service",
    listing=Listing(
        "ecs",
        "ListServices",
        "serviceArns",
        within=PerParent("ListClusters", "clusterArns", "cluster"),
        id="join('/', [tail(Parent), tail(Item)])",
        arn="Item",
        access={
            "network_configuration": "services[0].networkConfiguration",
            "enable_execute_command": "services[0].enableExecuteCommand",
        },
        access_details=(Detail("DescribeServices", {"cluster": "Parent", "services": "[Item]"}),),
    ),
    writes=MutatingActions("ecs", change="UpdateService", delete="DeleteService"),
)
TASK_DEFINITION = ResourceType("aws_ecs_task_definition", cloudformation="AWS::ECS::TaskDefinition")

SERVICE = AwsService(
    "ecs",
    types=(ECS_CLUSTER, ECS_SERVICE, TASK_DEFINITION),
    provider_reads="Describe* ListTagsForResource",
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={"ecs": tag_resource_calls("ecs", "resourceArn", "tags", LOWER_PAIRS)},
    single_tags={"aws_ecs_tag": ("resource_arn", "key")},
)
