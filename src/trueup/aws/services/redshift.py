"""Redshift."""

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import declared_by_expressions
from trueup.aws.rows.listing import Exposure, Listing
from trueup.aws.rows.service import AggregatedType, AwsService, MutatingActions, ResourceType
from trueup.model.drift.finding import Risk, Severity

SNAPSHOT_COPY = ApiFamily(
    "snapshot_copy",
    risk=Risk.DATA_OUT,
    service="redshift",
    resource_type="aws_redshift_snapshot_copy",
    parent=Link("ClusterIdentifier", "cluster_identifier"),
    reads=(Read("DescribeClusters", "Clusters[].ClusterSnapshotCopyStatus"),),
    also_declared_by={"aws_redshift_cluster": declared_by_expressions("snapshot_copy && id")},
    cloudformation={"AWS::Redshift::Cluster": "destination_region && {cluster_identifier: id}"},
    label="snapshots copied to {DestinationRegion}",
    remove=Call("DisableSnapshotCopy"),
    restore=Call("EnableSnapshotCopy"),
    written=fields("DestinationRegion RetentionPeriod SnapshotCopyGrantName"),
    imported_as="{parent}",
    protection="'keeps copies of the snapshots'",
)
CLUSTER = ResourceType(
    "aws_redshift_cluster",
    cloudformation="AWS::Redshift::Cluster",
    listing=Listing(
        "redshift",
        "DescribeClusters",
        "Clusters[?ClusterStatus != 'deleting']",
        id="ClusterIdentifier",
        arn="arn:aws:redshift:{region}:{account}:cluster:{id}",
        exposures=(
            Exposure(
                "publicly_accessible",
                "PubliclyAccessible",
                "publicly accessible",
                Severity.CRITICAL,
            ),
        ),
        access={
            "security_groups": "VpcSecurityGroups[?Status != 'removing'].VpcSecurityGroupId",
            "iam_roles": "IamRoles[].IamRoleArn",
        },
    ),
    children=(SNAPSHOT_COPY,),
    writes=MutatingActions(
        "redshift",
        change="AuthorizeEndpointAccess DisableLogging DisableSnapshotCopy EnableLogging "
        "EnableSnapshotCopy ModifyCluster ModifyClusterIamRoles "
        "ModifyClusterMaintenance ModifyClusterSnapshotSchedule "
        "ModifySnapshotCopyRetentionPeriod ResizeCluster RevokeEndpointAccess",
        delete="DeleteCluster",
        tag="CreateTags",
        untag="DeleteTags",
    ),
)

SERVICE = AwsService(
    "redshift",
    types=(CLUSTER,),
    aggregated=(
        AggregatedType(
            "aws_redshift_cluster",
            cloudformation="AWS::Redshift::Cluster",
            explorer="redshift:cluster",
        ),
    ),
    provider_reads="Describe*",
)
