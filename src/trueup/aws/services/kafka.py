"""Managed Streaming for Apache Kafka."""

from trueup.aws.rows.api_family import policy_family
from trueup.aws.rows.calls import by_arn
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AggregatedType, AwsService, MutatingActions, ResourceType

POLICY = policy_family(
    "kafka_policy",
    "kafka",
    "aws_msk_cluster_policy",
    by_arn("ClusterArn", "cluster_arn"),
    "GetClusterPolicy PutClusterPolicy DeleteClusterPolicy",
    cloudformation={"AWS::MSK::ClusterPolicy": "@"},
)
CLUSTER = ResourceType(
    "aws_msk_cluster",
    cloudformation="AWS::MSK::Cluster",
    listing=Listing(
        "kafka",
        "ListClustersV2",
        "ClusterInfoList",
        id="ClusterArn",
        arn="ClusterArn",
        name="ClusterName",
        created_by=("CreateClusterV2",),
        access={
            "sign_in": "Provisioned.ClientAuthentication",
            "public_access": "Provisioned.BrokerNodeGroupInfo.ConnectivityInfo.PublicAccess.Type",
            "security_groups": "Provisioned.BrokerNodeGroupInfo.SecurityGroups",
        },
    ),
    children=(POLICY,),
    writes=MutatingActions(
        "kafka",
        change="BatchAssociateScramSecret BatchDisassociateScramSecret DeleteClusterPolicy "
        "PutClusterPolicy UpdateBrokerCount UpdateBrokerType UpdateClusterConfiguration "
        "UpdateClusterKafkaVersion UpdateConnectivity UpdateMonitoring UpdateSecurity "
        "UpdateStorage",
        delete="DeleteCluster",
    ),
)

SERVICE = AwsService(
    "kafka",
    types=(CLUSTER,),
    aggregated=(
        AggregatedType(
            "aws_msk_cluster",
            cloudformation="AWS::MSK::Cluster",
            explorer="kafka:cluster",
            import_by_arn=True,
            also_known_as=("aws_msk_serverless_cluster", "AWS::MSK::ServerlessCluster"),
        ),
    ),
    provider_reads="DescribeCluster* GetBootstrapBrokers GetClusterPolicy ListTagsForResource",
)
