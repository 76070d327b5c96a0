"""Elastic Kubernetes Service."""

from trueup.aws.rows.listing import Detail, Listing, PerParent
from trueup.aws.rows.service import (
    MAP,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)
from trueup.aws.services.eks import children

EKS_CLUSTER = ResourceType(
    "aws_eks_cluster",
    cloudformation="AWS::EKS::Cluster",
    also_known_as=("Custom::AWSCDK-EKS-Cluster",),
    children=(
        children.ACCESS_ENTRY,
        children.POD_IDENTITY,
    ),
    listing=Listing(
        "eks",
        "ListClusters",
        "clusters[].{Name: @}",
        id="Name",
        arn="arn:aws:eks:{region}:{account}:cluster/{id}",
        access={
            "role_arn": "cluster.roleArn",
            "endpoint": "cluster.resourcesVpcConfig.{is_public: endpointPublicAccess,"
            " ranges: publicAccessCidrs, security_groups: securityGroupIds}",
        },
        access_details=(Detail("DescribeCluster", {"name": "Name"}),),
    ),
    writes=MutatingActions(
        "eks",
        change="AssociateEncryptionConfig AssociateIdentityProviderConfig CreateAccessEntry "
        "CreateAddon CreateCapability CreateFargateProfile CreateNodegroup "
        "CreatePodIdentityAssociation UpdateClusterConfig UpdateClusterVersion",
        delete="DeleteCluster",
    ),
)
EKS_NODE_GROUP = ResourceType(
    "aws_eks_node_group",
    cloudformation="AWS::EKS::Nodegroup",
    listing=Listing(
        "eks",
        "ListNodegroups",
        "nodegroups",
        within=PerParent("ListClusters", "clusters", "clusterName"),
        id="join(':', [Parent, Item])",
        name="Item",
        arn="nodegroup.nodegroupArn",
        other_ids="[join('/', [Parent, Item])]",
        details=(Detail("DescribeNodegroup", {"clusterName": "Parent", "nodegroupName": "Item"}),),
        tags="nodegroup.tags",
        access={"node_role_arn": "nodegroup.nodeRole", "remote_access": "nodegroup.remoteAccess"},
    ),
    writes=MutatingActions(
        "eks", change="UpdateNodegroupConfig UpdateNodegroupVersion", delete="DeleteNodegroup"
    ),
)
ACCESS_ENTRY = ResourceType("aws_eks_access_entry", children=(children.ACCESS_POLICY,))
FARGATE_PROFILE = ResourceType(
    "aws_eks_fargate_profile",
    cloudformation="AWS::EKS::FargateProfile",
    also_known_as=("Custom::AWSCDK-EKS-FargateProfile",),
    listing=Listing(
        "eks",
        "ListFargateProfiles",
        "fargateProfileNames",
        within=PerParent("ListClusters", "clusters", "clusterName"),
        id="join(':', [Parent, Item])",
        name="Item",
        arn="fargateProfile.fargateProfileArn",
        other_ids="[join('|', [Parent, Item]), Item]",
        details=(
            Detail(
                "DescribeFargateProfile", {"clusterName": "Parent", "fargateProfileName": "Item"}
            ),
        ),
        tags="fargateProfile.tags",
    ),
    writes=MutatingActions("eks", change="", delete="DeleteFargateProfile"),
)


SERVICE = AwsService(
    "eks",
    types=(EKS_CLUSTER, EKS_NODE_GROUP, ACCESS_ENTRY, FARGATE_PROFILE),
    provider_reads="Describe* List*",
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={"eks": tag_resource_calls("eks", "resourceArn", "tags", MAP)},
)
