"""Who may enter a cluster, and which roles its pods may take."""

from collections.abc import Iterator

from trueup.aws.expressions import pick
from trueup.aws.rows.additions import Addition
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, first
from trueup.model.drift.finding import Child, Risk

_CLUSTER = Link("clusterName", "cluster_name")
_ENTRIES = Read("ListAccessEntries", "accessEntries[].{principalArn: @}")
# EKS makes entries for its own roles, and for whoever made the cluster.
_MADE_BY_EKS = (
    "match(principalArn, ':role/aws-service-role/') || seconds(clusterMadeAt, createdAt) < `60`"
)
_MADE_AT = Read("DescribeCluster", "{clusterMadeAt: cluster.createdAt}", given="{name: parent}")
_NO_ENTRIES = ("InvalidRequestException",)  # it takes its users from a config map


def _is_for_nodes(child: Child) -> bool:
    return bool(pick("type && type != 'STANDARD'", child.value))


def _node_roles(api: ReadApi, cluster: str) -> Iterator[str | None]:
    described = first(api, "eks", "describe_cluster", name=cluster)
    yield pick("cluster.computeConfig.nodeRoleArn", described)
    for page in api.pages("eks", "list_nodegroups", clusterName=cluster):
        for name in page.get("nodegroups", ()):
            group = first(api, "eks", "describe_nodegroup", clusterName=cluster, nodegroupName=name)
            yield pick("nodegroup.nodeRole", group)
    for page in api.pages("eks", "list_fargate_profiles", clusterName=cluster):
        for name in page.get("fargateProfileNames", ()):
            which = {"clusterName": cluster, "fargateProfileName": name}
            profile = first(api, "eks", "describe_fargate_profile", **which)
            yield pick("fargateProfile.podExecutionRoleArn", profile)


# Anyone can give an entry a node's type, and with it a node's rights.
_FOR_NODES = Addition(
    "nodes",
    "EKS, for the role of a node group or a Fargate profile",
    has_shape=_is_for_nodes,
    has_sign=_is_for_nodes,
    is_in_use=lambda api, child: child.key in _node_roles(api, child.parent),
    actions=(
        *("eks:DescribeCluster", "eks:DescribeFargateProfile", "eks:DescribeNodegroup"),
        *("eks:ListFargateProfiles", "eks:ListNodegroups"),
    ),
)
ACCESS_ENTRY = ApiFamily(
    "access_entry",
    risk=Risk.ACCESS,
    service="eks",
    resource_type="aws_eks_access_entry",
    parent=_CLUSTER,
    reads=(
        _MADE_AT,
        _ENTRIES,
        Read("DescribeAccessEntry", "accessEntry"),
        Read("ListAssociatedAccessPolicies", "{policies: associatedAccessPolicies[].policyArn}"),
    ),
    absent_codes=_NO_ENTRIES,
    key=fields("principalArn"),
    cloudformation={"AWS::EKS::AccessEntry": "@"},
    built_in=_MADE_BY_EKS,
    additions=(_FOR_NODES,),
    lossy="policies",
    label="access for {principalArn}",
    remove=Call("DeleteAccessEntry"),
    restore=Call("CreateAccessEntry"),
    written=fields("principalArn kubernetesGroups"),
    imported_as="{parent}:{principalArn}",
    read_only="accessEntryArn clusterMadeAt",
    lossy_reason="its access policies would go with it",
)
_ENTRY = "clusterName: match(parent, '^[^:]+'), principalArn: match(parent, ':(.+)')"
ACCESS_POLICY = ApiFamily(
    "access_policy",
    risk=Risk.ACCESS,
    service="eks",
    resource_type="aws_eks_access_policy_association",
    parent=Link(
        "entry",
        "",
        own="match(id, '^[^:]+:arn:.+')",
        spelled="cluster_name && principal_arn && join(':', [cluster_name, principal_arn])",
    ),
    reads=(
        Read("ListAssociatedAccessPolicies", "associatedAccessPolicies", given=f"{{{_ENTRY}}}"),
    ),
    absent_codes=_NO_ENTRIES,
    key=fields("policyArn"),
    label="access policy {tail(policyArn)}",
    remove=Call("DisassociateAccessPolicy", f"{{{_ENTRY}}}"),
    restore=Call("AssociateAccessPolicy", f"{{{_ENTRY}}}"),
    call_names_parent=False,
    written=fields(
        "policyArn accessScope",
        cluster_name="match(parent, '^[^:]+')",
        principal_arn="match(parent, ':(.+)')",
    ),
    imported_as="{match(parent, '^[^:]+')}#{match(parent, ':(.+)')}#{policyArn}",
)
POD_IDENTITY = ApiFamily(
    "pod_identity",
    risk=Risk.ACCESS,
    service="eks",
    resource_type="aws_eks_pod_identity_association",
    parent=_CLUSTER,
    reads=(
        Read("ListPodIdentityAssociations", "associations"),
        Read("DescribePodIdentityAssociation", "association"),
    ),
    key=fields("namespace serviceAccount"),
    cloudformation={"AWS::EKS::PodIdentityAssociation": "@"},
    built_in="ownerArn",  # an add-on's
    label="role {roleArn} for pods of {namespace}/{serviceAccount}",
    remove=Call("DeletePodIdentityAssociation"),
    restore=Call("CreatePodIdentityAssociation"),
    written=fields("namespace serviceAccount roleArn targetRoleArn"),
    imported_as="{parent},{associationId}",
    read_only="externalId ownerArn",
    new_ids="associationId associationArn",
)
