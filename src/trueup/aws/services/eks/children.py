"""Who may enter a cluster, and which roles its pods may take."""

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.model.finding import Risk

_CLUSTER = Link("clusterName", "cluster_name")
_ENTRIES = Read("ListAccessEntries", "accessEntries[].{principalArn: @}")
# EKS makes entries for nodes, for its own roles, and for whoever made the cluster.
_MADE_BY_EKS = (
    "type != 'STANDARD' || contains(principalArn, '/aws-service-role/')"
    " || seconds(clusterMadeAt, createdAt) < `60`"
)
_MADE_AT = Read("DescribeCluster", "{clusterMadeAt: cluster.createdAt}", given="{name: parent}")
_NO_ENTRIES = ("InvalidRequestException",)  # it takes its users from a config map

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
    lossy="policies",
    label="access for {principalArn}",
    remove=Call("DeleteAccessEntry"),
    restore=Call("CreateAccessEntry"),
    written=fields("principalArn kubernetesGroups"),
    imported_as="{parent}:{principalArn}",
    read_only="accessEntryArn clusterMadeAt",
    lossy_because="its access policies would go with it",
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
