"""RDS, with DocumentDB and Neptune, which share its API."""

from trueup.aws.rows.listing import Exposure, Listing
from trueup.aws.rows.service import (
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    add_tags_calls,
)
from trueup.aws.services.rds import children
from trueup.model.drift.finding import Severity

DB_INSTANCE = ResourceType(
    "aws_db_instance",
    cloudformation="AWS::RDS::DBInstance",
    children=(
        children.SNAPSHOT_SHARE,
        children.INSTANCE_ROLE,
    ),
    also_known_as=(
        "aws_rds_cluster_instance",
        "aws_docdb_cluster_instance",
        "aws_neptune_cluster_instance",
        "aws:rds/instance:Instance",
        "AWS::DocDB::DBInstance",
        "AWS::Neptune::DBInstance",
    ),
    listing=Listing(
        "rds",
        "DescribeDBInstances",
        "DBInstances[?DBInstanceStatus != 'deleting']",
        id="DBInstanceIdentifier",
        arn="DBInstanceArn",
        other_ids="[DbiResourceId]",
        signs={
            "an autoscaled replica": "starts_with(DBInstanceIdentifier, 'application-autoscaling-')"
        },
        built_in={
            "a member of a Multi-AZ cluster": "DBClusterIdentifier"
            " && contains(['mysql', 'postgres'], Engine)",
        },
        exposures=(
            Exposure(
                "publicly_accessible",
                "PubliclyAccessible",
                "publicly accessible",
                Severity.CRITICAL,
            ),
            Exposure(
                "unencrypted", "StorageEncrypted == `false`", "is not encrypted", Severity.MEDIUM
            ),
        ),
        volatile=("LatestRestorableTime", "DBInstanceStatus"),
        created_by=(
            "CreateDBInstanceReadReplica",
            "RestoreDBInstanceFromDBSnapshot",
            "RestoreDBInstanceToPointInTime",
        ),
        access={
            "security_groups": "VpcSecurityGroups[?Status != 'removing'].VpcSecurityGroupId",
            "iam_sign_in": "IAMDatabaseAuthenticationEnabled",
        },
    ),
    writes=MutatingActions(
        "rds",
        change="AddRoleToDBInstance ModifyActivityStream ModifyDBInstance PromoteReadReplica "
        "RemoveRoleFromDBInstance StartActivityStream StopActivityStream",
        delete="DeleteDBInstance",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
DB_CLUSTER = ResourceType(
    "aws_rds_cluster",
    cloudformation="AWS::RDS::DBCluster",
    children=(
        children.CLUSTER_SNAPSHOT_SHARE,
        children.CLUSTER_ROLE,
    ),
    also_known_as=(
        "aws_docdb_cluster",
        "aws_neptune_cluster",
        "AWS::DocDB::DBCluster",
        "AWS::Neptune::DBCluster",
    ),
    echoes={
        "iam_roles": ("aws_rds_cluster_role_association",),
        "global_cluster_identifier": ("aws_rds_global_cluster",),
    },
    listing=Listing(
        "rds",
        "DescribeDBClusters",
        "DBClusters[?Status != 'deleting']",
        id="DBClusterIdentifier",
        arn="DBClusterArn",
        other_ids="[DbClusterResourceId]",
        volatile=("LatestRestorableTime", "EarliestRestorableTime", "Status"),
        created_by=("RestoreDBClusterFromSnapshot", "RestoreDBClusterToPointInTime"),
        access={
            "security_groups": "VpcSecurityGroups[?Status != 'removing'].VpcSecurityGroupId",
            "iam_sign_in": "IAMDatabaseAuthenticationEnabled",
            "enable_http_endpoint": "HttpEndpointEnabled",
        },
    ),
    writes=MutatingActions(
        "rds",
        change="AddRoleToDBCluster DisableHttpEndpoint EnableHttpEndpoint ModifyDBCluster "
        "PromoteReadReplicaDBCluster RemoveFromGlobalCluster RemoveRoleFromDBCluster "
        "StartActivityStream StopActivityStream",
        delete="DeleteDBCluster",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
DB_SUBNET_GROUP = ResourceType(
    "aws_db_subnet_group",
    cloudformation="AWS::RDS::DBSubnetGroup",
    also_known_as=(
        "aws_docdb_subnet_group",
        "aws_neptune_subnet_group",
        "aws:rds/subnetGroup:SubnetGroup",
        "AWS::DocDB::DBSubnetGroup",
        "AWS::Neptune::DBSubnetGroup",
    ),
    listing=Listing(
        "rds",
        "DescribeDBSubnetGroups",
        "DBSubnetGroups",
        id="DBSubnetGroupName",
        arn="arn:aws:rds:{region}:{account}:subgrp:{id}",
        signs={
            "a default subnet group": "DBSubnetGroupName == 'default'"
            " || starts_with(DBSubnetGroupName, 'default-vpc-')"
        },
    ),
    writes=MutatingActions(
        "rds",
        change="ModifyDBSubnetGroup",
        delete="DeleteDBSubnetGroup",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
PROXY = ResourceType(
    "aws_db_proxy",
    cloudformation="AWS::RDS::DBProxy",
    also_known_as=("aws:rds/proxy:Proxy",),
    listing=Listing(
        "rds",
        "DescribeDBProxies",
        "DBProxies[?Status != 'deleting']",
        id="DBProxyName",
        arn="DBProxyArn",
        access={
            "security_groups": "VpcSecurityGroupIds",
            "role_arn": "RoleArn",
            "require_tls": "RequireTLS",
        },
    ),
    writes=MutatingActions(
        "rds",
        change="CreateDBProxyEndpoint DeregisterDBProxyTargets ModifyDBProxy",
        delete="DeleteDBProxy",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
EVENT_SUBSCRIPTION = ResourceType(
    "aws_db_event_subscription",
    cloudformation="AWS::RDS::EventSubscription",
    also_known_as=(
        "aws_docdb_event_subscription",
        "aws_neptune_event_subscription",
        "AWS::DocDB::EventSubscription",
        "AWS::Neptune::EventSubscription",
    ),
    listing=Listing(
        "rds",
        "DescribeEventSubscriptions",
        "EventSubscriptionsList",
        id="CustSubscriptionId",
        arn="arn:aws:rds:{region}:{account}:es:{id}",
    ),
    writes=MutatingActions(
        "rds",
        change="AddSourceIdentifierToSubscription ModifyEventSubscription "
        "RemoveSourceIdentifierFromSubscription",
        delete="DeleteEventSubscription",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
PARAMETER_GROUP = ResourceType(
    "aws_db_parameter_group",
    cloudformation="AWS::RDS::DBParameterGroup",
    also_known_as=(
        "aws_neptune_parameter_group",
        "aws:rds/parameterGroup:ParameterGroup",
        "AWS::Neptune::DBParameterGroup",
    ),
    listing=Listing(
        "rds",
        "DescribeDBParameterGroups",
        "DBParameterGroups",
        id="DBParameterGroupName",
        arn="arn:aws:rds:{region}:{account}:pg:{id}",
        built_in={"a default group": "starts_with(DBParameterGroupName, 'default.')"},
    ),
    writes=MutatingActions(
        "rds",
        change="ModifyDBParameterGroup ResetDBParameterGroup",
        delete="DeleteDBParameterGroup",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
CLUSTER_PARAMETER_GROUP = ResourceType(
    "aws_rds_cluster_parameter_group",
    cloudformation="AWS::RDS::DBClusterParameterGroup",
    also_known_as=(
        "aws_docdb_cluster_parameter_group",
        "aws_neptune_cluster_parameter_group",
        "AWS::DocDB::DBClusterParameterGroup",
        "AWS::Neptune::DBClusterParameterGroup",
    ),
    listing=Listing(
        "rds",
        "DescribeDBClusterParameterGroups",
        "DBClusterParameterGroups",
        id="DBClusterParameterGroupName",
        arn="arn:aws:rds:{region}:{account}:cluster-pg:{id}",
        built_in={"a default group": "starts_with(DBClusterParameterGroupName, 'default.')"},
    ),
    writes=MutatingActions(
        "rds",
        change="ModifyDBClusterParameterGroup ResetDBClusterParameterGroup",
        delete="DeleteDBClusterParameterGroup",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)


SERVICE = AwsService(
    "rds",
    types=(
        DB_INSTANCE,
        DB_CLUSTER,
        DB_SUBNET_GROUP,
        PROXY,
        EVENT_SUBSCRIPTION,
        PARAMETER_GROUP,
        CLUSTER_PARAMETER_GROUP,
    ),
    provider_reads="Describe* ListTagsForResource",
    tag_actions=TagActions(
        read="ListTagsForResource", add="AddTagsToResource", remove="RemoveTagsFromResource"
    ),
    tag_calls={"rds": add_tags_calls("rds", {"ResourceName": "{arn}"})},
)
