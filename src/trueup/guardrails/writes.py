"""The IAM actions that change each type's configuration.

Using a resource is not changing it, so these are left out: data (objects, items, messages, secret
values, images), starting and stopping, snapshots, and the calls that autoscalers make.
"""

from dataclasses import dataclass

from trueup.catalog import terraform_type


@dataclass(frozen=True, slots=True)
class Writes:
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


def _ec2(change: str, delete: str) -> Writes:
    return Writes("ec2", change, delete, "CreateTags", "DeleteTags")


def _balancer(change: str, delete: str) -> Writes:
    return Writes("elasticloadbalancing", change, delete, "AddTags", "RemoveTags")


def _to_resource(service: str, change: str, delete: str) -> Writes:
    return Writes(service, change, delete, "AddTagsToResource", "RemoveTagsFromResource")


def _iam(noun: str, change: str) -> Writes:
    return Writes("iam", change, f"Delete{noun}", f"Tag{noun}", f"Untag{noun}")


WRITES = {
    "aws_vpc": _ec2(
        "AssociateDhcpOptions AssociateVpcCidrBlock AttachInternetGateway AttachVpnGateway "
        "DetachInternetGateway DetachVpnGateway DisassociateVpcCidrBlock ModifyVpcAttribute "
        "ModifyVpcTenancy",
        "DeleteVpc",
    ),
    "aws_subnet": _ec2(
        "AssociateRouteTable AssociateSubnetCidrBlock DisassociateRouteTable "
        "DisassociateSubnetCidrBlock ModifySubnetAttribute ReplaceNetworkAclAssociation "
        "ReplaceRouteTableAssociation",
        "DeleteSubnet",
    ),
    "aws_security_group": _ec2(
        "AssociateSecurityGroupVpc AuthorizeSecurityGroupEgress AuthorizeSecurityGroupIngress "
        "DisassociateSecurityGroupVpc ModifySecurityGroupRules RevokeSecurityGroupEgress "
        "RevokeSecurityGroupIngress UpdateSecurityGroupRuleDescriptionsEgress "
        "UpdateSecurityGroupRuleDescriptionsIngress",
        "DeleteSecurityGroup",
    ),
    "aws_route_table": _ec2(
        "AssociateRouteTable CreateRoute DeleteRoute DisableRouteServerPropagation "
        "DisableVgwRoutePropagation DisassociateRouteTable EnableRouteServerPropagation "
        "EnableVgwRoutePropagation ReplaceRoute ReplaceRouteTableAssociation",
        "DeleteRouteTable",
    ),
    "aws_network_acl": _ec2(
        "CreateNetworkAclEntry DeleteNetworkAclEntry ReplaceNetworkAclAssociation "
        "ReplaceNetworkAclEntry",
        "DeleteNetworkAcl",
    ),
    "aws_internet_gateway": _ec2(
        "AttachInternetGateway DetachInternetGateway", "DeleteInternetGateway"
    ),
    "aws_nat_gateway": _ec2(
        "AssignPrivateNatGatewayAddress AssociateNatGatewayAddress DisassociateNatGatewayAddress "
        "UnassignPrivateNatGatewayAddress",
        "DeleteNatGateway",
    ),
    "aws_eip": _ec2(
        "AssociateAddress DisableAddressTransfer DisassociateAddress EnableAddressTransfer "
        "ModifyAddressAttribute ResetAddressAttribute",
        "ReleaseAddress",
    ),
    "aws_network_interface": _ec2(
        "AssignIpv6Addresses AssignPrivateIpAddresses AttachNetworkInterface "
        "CreateNetworkInterfacePermission DeleteNetworkInterfacePermission DetachNetworkInterface "
        "ModifyNetworkInterfaceAttribute ResetNetworkInterfaceAttribute UnassignIpv6Addresses "
        "UnassignPrivateIpAddresses",
        "DeleteNetworkInterface",
    ),
    "aws_vpc_endpoint": _ec2("ModifyVpcEndpoint", "DeleteVpcEndpoints"),
    "aws_ec2_managed_prefix_list": _ec2(
        "ModifyManagedPrefixList RestoreManagedPrefixListVersion", "DeleteManagedPrefixList"
    ),
    "aws_vpc_peering_connection": _ec2(
        "ModifyVpcPeeringConnectionOptions", "DeleteVpcPeeringConnection"
    ),
    "aws_flow_log": _ec2("", "DeleteFlowLogs"),
    "aws_instance": _ec2(
        "AssociateAddress AssociateIamInstanceProfile AttachNetworkInterface AttachVolume "
        "CreateReplaceRootVolumeTask DetachNetworkInterface DetachVolume "
        "DisassociateIamInstanceProfile ModifyInstanceAttribute "
        "ModifyInstanceCapacityReservationAttributes ModifyInstanceCpuOptions "
        "ModifyInstanceCreditSpecification ModifyInstanceMaintenanceOptions "
        "ModifyInstanceMetadataOptions ModifyInstanceNetworkPerformanceOptions "
        "ModifyInstancePlacement ModifyNetworkInterfaceAttribute ModifyPrivateDnsNameOptions "
        "MonitorInstances ReplaceIamInstanceProfileAssociation ResetInstanceAttribute "
        "UnmonitorInstances",
        "TerminateInstances",
    ),
    "aws_launch_template": _ec2(
        "CreateLaunchTemplateVersion DeleteLaunchTemplateVersions ModifyLaunchTemplate",
        "DeleteLaunchTemplate",
    ),
    "aws_key_pair": _ec2("", "DeleteKeyPair"),
    "aws_ebs_volume": _ec2(
        "AttachVolume DetachVolume ModifyVolume ModifyVolumeAttribute", "DeleteVolume"
    ),
    "aws_lb": _balancer(
        "CreateListener ModifyCapacityReservation ModifyIpPools ModifyLoadBalancerAttributes "
        "SetIpAddressType SetSecurityGroups SetSubnets",
        "DeleteLoadBalancer",
    ),
    "aws_lb_listener": _balancer(
        "AddListenerCertificates CreateRule ModifyListener ModifyListenerAttributes "
        "RemoveListenerCertificates",
        "DeleteListener",
    ),
    "aws_lb_listener_rule": _balancer("ModifyRule SetRulePriorities", "DeleteRule"),
    "aws_lb_target_group": _balancer(
        "ModifyTargetGroup ModifyTargetGroupAttributes", "DeleteTargetGroup"
    ),
    "aws_elb": _balancer(
        "ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets ConfigureHealthCheck "
        "CreateAppCookieStickinessPolicy CreateLBCookieStickinessPolicy "
        "CreateLoadBalancerListeners CreateLoadBalancerPolicy DeleteLoadBalancerListeners "
        "DeleteLoadBalancerPolicy DetachLoadBalancerFromSubnets "
        "DisableAvailabilityZonesForLoadBalancer EnableAvailabilityZonesForLoadBalancer "
        "ModifyLoadBalancerAttributes SetLoadBalancerListenerSSLCertificate "
        "SetLoadBalancerPoliciesForBackendServer SetLoadBalancerPoliciesOfListener",
        "DeleteLoadBalancer",
    ),
    "aws_route53_zone": Writes(
        "route53",
        "ActivateKeySigningKey AssociateVPCWithHostedZone ChangeResourceRecordSets "
        "CreateKeySigningKey DeactivateKeySigningKey DeleteKeySigningKey DisableHostedZoneDNSSEC "
        "DisassociateVPCFromHostedZone EnableHostedZoneDNSSEC UpdateHostedZoneComment",
        "DeleteHostedZone",
        "ChangeTagsForResource",
        "",
        by_name="arn:aws:route53:::hostedzone/{id}",
    ),
    "aws_iam_role": _iam(
        "Role",
        "AttachRolePolicy DeleteRolePermissionsBoundary DeleteRolePolicy DetachRolePolicy "
        "PutRolePermissionsBoundary PutRolePolicy UpdateAssumeRolePolicy UpdateRole "
        "UpdateRoleDescription",
    ),
    "aws_iam_user": _iam(
        "User",
        "AttachUserPolicy DeleteUserPermissionsBoundary DeleteUserPolicy DetachUserPolicy "
        "PutUserPermissionsBoundary PutUserPolicy UpdateUser",
    ),
    "aws_iam_group": Writes(
        "iam",
        "AddUserToGroup AttachGroupPolicy DeleteGroupPolicy DetachGroupPolicy PutGroupPolicy "
        "RemoveUserFromGroup UpdateGroup",
        "DeleteGroup",
        "",
        "",
        by_name="arn:aws:iam::{account}:group/{id}",
    ),
    "aws_iam_policy": _iam(
        "Policy", "CreatePolicyVersion DeletePolicyVersion SetDefaultPolicyVersion"
    ),
    "aws_iam_instance_profile": _iam(
        "InstanceProfile", "AddRoleToInstanceProfile RemoveRoleFromInstanceProfile"
    ),
    "aws_kms_key": Writes(
        "kms",
        "CreateAlias DeleteAlias DisableKey DisableKeyRotation EnableKey EnableKeyRotation "
        "PutKeyPolicy UpdateAlias UpdateKeyDescription UpdatePrimaryRegion",
        "DeleteImportedKeyMaterial ScheduleKeyDeletion",
    ),
    "aws_secretsmanager_secret": Writes(
        "secretsmanager",
        "CancelRotateSecret DeleteResourcePolicy PutResourcePolicy RemoveRegionsFromReplication "
        "ReplicateSecretToRegions StopReplicationToReplica UpdateSecret",
        "DeleteSecret",
    ),
    "aws_ssm_parameter": _to_resource(
        "ssm",
        "DeleteResourcePolicy PutParameter PutResourcePolicy",
        "DeleteParameter DeleteParameters",
    ),
    "aws_cloudtrail": Writes(
        "cloudtrail",
        "PutEventConfiguration PutEventSelectors PutInsightSelectors StartLogging StopLogging "
        "UpdateTrail",
        "DeleteTrail",
        "AddTags",
        "RemoveTags",
    ),
    "aws_cloudwatch_log_group": Writes(
        "logs",
        "AssociateKmsKey DeleteDataProtectionPolicy DeleteMetricFilter DeleteRetentionPolicy "
        "DeleteSubscriptionFilter DeleteTransformer DisassociateKmsKey PutDataProtectionPolicy "
        "PutLogGroupDeletionProtection PutMetricFilter PutRetentionPolicy PutSubscriptionFilter "
        "PutTransformer",
        "DeleteLogGroup",
        "TagLogGroup TagResource",
        "UntagLogGroup UntagResource",
    ),
    "aws_autoscaling_group": Writes(
        "autoscaling",
        "AttachLoadBalancerTargetGroups AttachLoadBalancers AttachTrafficSources "
        "BatchDeleteScheduledAction BatchPutScheduledUpdateGroupAction DeleteLifecycleHook "
        "DeleteNotificationConfiguration DeletePolicy DeleteScheduledAction DeleteWarmPool "
        "DetachLoadBalancerTargetGroups DetachLoadBalancers DetachTrafficSources "
        "DisableMetricsCollection EnableMetricsCollection PutLifecycleHook "
        "PutNotificationConfiguration PutScalingPolicy PutScheduledUpdateGroupAction PutWarmPool "
        "ResumeProcesses SuspendProcesses UpdateAutoScalingGroup",
        "DeleteAutoScalingGroup",
        "CreateOrUpdateTags",
        "DeleteTags",
    ),
    "aws_lambda_function": Writes(
        "lambda",
        "AddPermission CreateAlias CreateFunctionUrlConfig DeleteAlias "
        "DeleteFunctionCodeSigningConfig DeleteFunctionConcurrency DeleteFunctionEventInvokeConfig "
        "DeleteFunctionUrlConfig DeleteResourcePolicy PublishVersion PutFunctionCodeSigningConfig "
        "PutFunctionConcurrency PutFunctionEventInvokeConfig PutFunctionRecursionConfig "
        "PutResourcePolicy PutRuntimeManagementConfig RemovePermission UpdateAlias "
        "UpdateFunctionCode UpdateFunctionConfiguration UpdateFunctionEventInvokeConfig "
        "UpdateFunctionUrlConfig",
        "DeleteFunction",
    ),
    "aws_ecs_cluster": Writes(
        "ecs", "PutClusterCapacityProviders UpdateCluster UpdateClusterSettings", "DeleteCluster"
    ),
    "aws_ecs_service": Writes("ecs", "UpdateService", "DeleteService"),
    "aws_eks_cluster": Writes(
        "eks",
        "AssociateEncryptionConfig AssociateIdentityProviderConfig CreateAccessEntry CreateAddon "
        "CreateFargateProfile CreateNodegroup CreatePodIdentityAssociation UpdateClusterConfig "
        "UpdateClusterVersion",
        "DeleteCluster",
    ),
    "aws_eks_node_group": Writes(
        "eks", "UpdateNodegroupConfig UpdateNodegroupVersion", "DeleteNodegroup"
    ),
    "aws_ecr_repository": Writes(
        "ecr",
        "DeleteLifecyclePolicy DeleteRepositoryPolicy PutImageScanningConfiguration "
        "PutImageTagMutability PutLifecyclePolicy SetRepositoryPolicy",
        "DeleteRepository",
    ),
    "aws_codebuild_project": Writes(
        "codebuild",
        "CreateWebhook DeleteResourcePolicy DeleteWebhook PutResourcePolicy UpdateProject "
        "UpdateProjectVisibility UpdateWebhook",
        "DeleteProject",
        "",
        "",
    ),
    "aws_s3_bucket": Writes(
        "s3",
        "DeleteBucketPolicy DeleteBucketWebsite PutAccelerateConfiguration "
        "PutAnalyticsConfiguration PutBucketAbac PutBucketAcl PutBucketCORS PutBucketLogging "
        "PutBucketNotification PutBucketObjectLockConfiguration PutBucketOwnershipControls "
        "PutBucketPolicy PutBucketPublicAccessBlock PutBucketRequestPayment PutBucketVersioning "
        "PutBucketWebsite PutEncryptionConfiguration PutIntelligentTieringConfiguration "
        "PutInventoryConfiguration PutLifecycleConfiguration PutMetricsConfiguration "
        "PutReplicationConfiguration",
        "DeleteBucket",
        "PutBucketTagging TagResource",
        by_name="arn:aws:s3:::{id}",
    ),
    "aws_efs_file_system": Writes(
        "elasticfilesystem",
        "CreateAccessPoint CreateMountTarget CreateReplicationConfiguration DeleteFileSystemPolicy "
        "DeleteMountTarget DeleteReplicationConfiguration ModifyMountTargetSecurityGroups "
        "PutBackupPolicy PutFileSystemPolicy PutLifecycleConfiguration UpdateFileSystem "
        "UpdateFileSystemProtection",
        "DeleteFileSystem",
        "CreateTags TagResource",
        "DeleteTags UntagResource",
    ),
    "aws_db_instance": _to_resource(
        "rds",
        "AddRoleToDBInstance ModifyDBInstance PromoteReadReplica RemoveRoleFromDBInstance",
        "DeleteDBInstance",
    ),
    "aws_rds_cluster": _to_resource(
        "rds",
        "AddRoleToDBCluster DisableHttpEndpoint EnableHttpEndpoint ModifyDBCluster "
        "PromoteReadReplicaDBCluster RemoveFromGlobalCluster RemoveRoleFromDBCluster",
        "DeleteDBCluster",
    ),
    "aws_db_subnet_group": _to_resource("rds", "ModifyDBSubnetGroup", "DeleteDBSubnetGroup"),
    "aws_dynamodb_table": Writes(
        "dynamodb",
        "DeleteResourcePolicy DisableKinesisStreamingDestination EnableKinesisStreamingDestination "
        "PutResourcePolicy UpdateContinuousBackups UpdateContributorInsights "
        "UpdateKinesisStreamingDestination UpdateTable UpdateTableReplicaAutoScaling "
        "UpdateTimeToLive",
        "DeleteTable",
    ),
    "aws_elasticache_replication_group": _to_resource(
        "elasticache",
        "DecreaseReplicaCount IncreaseReplicaCount ModifyReplicationGroup "
        "ModifyReplicationGroupShardConfiguration",
        "DeleteReplicationGroup",
    ),
    "aws_sqs_queue": Writes(
        "sqs",
        "AddPermission RemovePermission SetQueueAttributes",
        "DeleteQueue",
        "TagQueue",
        "UntagQueue",
    ),
    "aws_sns_topic": Writes(
        "sns",
        "AddPermission PutDataProtectionPolicy RemovePermission SetTopicAttributes",
        "DeleteTopic",
    ),
}

# Types that are a setting of another, so that the other's marker or name protects them.
_PARTS = {
    "aws_vpc": "aws_vpc_dhcp_options_association aws_vpc_ipv4_cidr_block_association",
    "aws_security_group": "aws_security_group_rule aws_vpc_security_group_",
    "aws_route_table": "aws_route aws_route_table_association aws_main_route_table_association",
    "aws_network_acl": "aws_network_acl_",
    "aws_internet_gateway": "aws_internet_gateway_attachment",
    "aws_eip": "aws_eip_association",
    "aws_vpc_endpoint": "aws_vpc_endpoint_policy aws_vpc_endpoint_route_table_association",
    "aws_ec2_managed_prefix_list": "aws_ec2_managed_prefix_list_entry",
    "aws_ebs_volume": "aws_volume_attachment",
    "aws_lb_listener": "aws_lb_listener_certificate",
    "aws_route53_zone": "aws_route53_record aws_route53_zone_association",
    "aws_iam_role": "aws_iam_role_",
    "aws_iam_user": "aws_iam_user_policy aws_iam_user_policy_attachment",
    "aws_iam_group": "aws_iam_group_ aws_iam_user_group_membership",
    "aws_kms_key": "aws_kms_alias aws_kms_key_policy",
    "aws_secretsmanager_secret": "aws_secretsmanager_secret_policy",
    "aws_cloudwatch_log_group": (
        "aws_cloudwatch_log_metric_filter aws_cloudwatch_log_subscription_filter"
    ),
    "aws_autoscaling_group": (
        "aws_autoscaling_attachment aws_autoscaling_lifecycle_hook aws_autoscaling_policy "
        "aws_autoscaling_schedule"
    ),
    "aws_lambda_function": "aws_lambda_alias aws_lambda_function_ aws_lambda_permission",
    "aws_ecr_repository": "aws_ecr_lifecycle_policy aws_ecr_repository_policy",
    "aws_s3_bucket": "aws_s3_bucket_",
    "aws_efs_file_system": "aws_efs_backup_policy aws_efs_file_system_policy aws_efs_mount_target",
    "aws_sqs_queue": "aws_sqs_queue_",
    "aws_sns_topic": "aws_sns_topic_policy",
}
_DATA = ("aws_s3_bucket_object",)


def row_name(resource_type: str) -> str | None:
    """The row for this type itself, in any tool's spelling."""
    name = terraform_type(resource_type)
    return next((n for n in (name, name.replace("aws_default_", "aws_")) if n in WRITES), None)


def guarding_row(resource_type: str) -> str | None:
    """The type's own row, or that of the type of which it is a part."""
    name = terraform_type(resource_type)
    parents = (
        parent
        for parent, parts in _PARTS.items()
        for part in parts.split()
        if name not in _DATA and (name == part or (part.endswith("_") and name.startswith(part)))
    )
    return row_name(name) or next(parents, None)
