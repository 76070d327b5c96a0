"""ElastiCache."""

from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    add_tags_calls,
)

REPLICATION_GROUP = ResourceType(
    "aws_elasticache_replication_group",
    cloudformation="AWS::ElastiCache::ReplicationGroup",
    listing=Listing(
        "elasticache",
        "DescribeReplicationGroups",
        "ReplicationGroups[?Status != 'deleting']",
        id="ReplicationGroupId",
        arn="arn:aws:elasticache:{region}:{account}:replicationgroup:{id}",
        access={"user_group_ids": "UserGroupIds", "requires_sign_in": "AuthTokenEnabled"},
    ),
    writes=MutatingActions(
        "elasticache",
        change="DecreaseReplicaCount IncreaseReplicaCount ModifyReplicationGroup "
        "ModifyReplicationGroupShardConfiguration",
        delete="DeleteReplicationGroup",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
CLUSTER = ResourceType(
    "aws_elasticache_cluster",
    cloudformation="AWS::ElastiCache::CacheCluster",
    listing=Listing(
        "elasticache",
        "DescribeCacheClusters",
        "CacheClusters[?!match(CacheClusterStatus, '^delet')]",
        id="CacheClusterId",
        arn="arn:aws:elasticache:{region}:{account}:cluster:{id}",
        built_in={"a member of a replication group": "ReplicationGroupId"},
        access={"security_groups": "SecurityGroups[].SecurityGroupId"},
    ),
    writes=MutatingActions(
        "elasticache",
        change="ModifyCacheCluster",
        delete="DeleteCacheCluster",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
USER = ResourceType(
    "aws_elasticache_user",
    cloudformation="AWS::ElastiCache::User",
    listing=Listing(
        "elasticache",
        "DescribeUsers",
        "Users",
        id="UserId",
        arn="arn:aws:elasticache:{region}:{account}:user:{id}",
        built_in={"the default user": "match(UserId, '^default(?:$|[.])')"},
        access={"access_string": "AccessString", "sign_in": "Authentication.Type"},
    ),
    writes=MutatingActions(
        "elasticache",
        change="ModifyUser",
        delete="DeleteUser",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)


SERVICE = AwsService(
    "elasticache",
    types=(REPLICATION_GROUP, CLUSTER, USER),
    provider_reads="Describe* ListTagsForResource",
    tag_actions=TagActions(
        read="ListTagsForResource", add="AddTagsToResource", remove="RemoveTagsFromResource"
    ),
    tag_calls={"elasticache": add_tags_calls("elasticache", {"ResourceName": "{arn}"})},
)
