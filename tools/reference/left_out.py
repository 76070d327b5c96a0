"""What might be a family of children and is not, each with its model-labelled reason.

The candidates are the provider's types with the name of a child, and the calls in the type table
that add something. A test fails for any candidate that is neither in a family nor here.
"""

from enum import StrEnum

CHILD_LIKE_TYPE = (
    "_(policy|permissions?|attachment|association|grant|rule|route|target|subscription|key|user"
    "|member|membership|assignment|trigger|webhook|hook|notifications?|destination|share|mapping"
    r"|credential|authorization|principal|record|filter|replication\w*|exclusive)$"
)
ADDING_CALL = "Create|Put|Add|Attach|Associate|Authorize|Register|Enable|Replicate"


class Reason(StrEnum):
    PLANNED = "It is an attribute of its parent, which a plan compares"
    LISTED = "The inventory lists it"
    HARMLESS = "It neither grants access, sends data, routes traffic, runs code nor deletes data"
    NO_PARENT = "It belongs to the account, and to no one resource"
    SECRET = "Listing it would read a secret"
    DATA = "An application adds these as it runs"
    UNREAD = "It is in the class, and trueup does not read it"


# Without their `aws_`.
TYPES_LEFT_OUT = {
    Reason.PLANNED: (
        "api_gateway_rest_api_policy autoscaling_attachment "
        "autoscaling_traffic_source_attachment eip_association elb_attachment "
        "internet_gateway_attachment kms_key_policy nat_gateway_eip_association "
        "network_acl_association network_interface_attachment network_interface_sg_attachment "
        "route53_zone_association sqs_queue_redrive_allow_policy vpc_endpoint_policy "
        "vpc_endpoint_route_table_association vpc_endpoint_security_group_association "
        "vpc_endpoint_subnet_association vpc_ipv6_cidr_block_association vpn_gateway_attachment "
        "elasticache_user_group_association volume_attachment main_route_table_association"
    ),
    Reason.HARMLESS: (
        "acmpca_permission autoscaling_policy cloudfront_monitoring_subscription "
        "cloudwatch_alarm_mute_rule cloudwatch_contributor_insight_rule "
        "cloudwatch_contributor_managed_insight_rule cloudwatch_log_data_protection_policy "
        "cloudwatch_log_index_policy cloudwatch_log_metric_filter "
        "ec2_transit_gateway_metering_policy efs_backup_policy lb_cookie_stickiness_policy "
        "lb_ssl_negotiation_policy redshift_snapshot_schedule_association "
        "route53_key_signing_key sesv2_dedicated_ip_assignment sns_topic_data_protection_policy "
        "ssoadmin_permissions_boundary_attachment vpc_ipam_resource_discovery_association "
        "vpc_ipv4_cidr_block_association vpc_network_performance_metric_subscription "
        "opensearch_package_association transfer_host_key app_cookie_stickiness_policy "
        "load_balancer_backend_server_policy load_balancer_listener_policy load_balancer_policy "
        "proxy_protocol_policy"
    ),
    Reason.NO_PARENT: (
        "api_gateway_api_key cloudfront_cache_policy cloudfront_continuous_deployment_policy "
        "cloudfront_origin_request_policy cloudfront_public_key "
        "cloudfront_response_headers_policy cloudwatch_log_account_policy "
        "cloudwatch_log_delivery_destination cloudwatch_log_resource_policy "
        "codebuild_source_credential ebs_default_kms_key ec2_traffic_mirror_filter "
        "ec2_traffic_mirror_target ecr_pull_through_cache_rule ecr_registry_policy "
        "ecr_replication_configuration glue_resource_policy iam_account_password_policy "
        "ram_permission redshift_snapshot_copy_grant route53_resolver_rule "
        "route53_traffic_policy ses_receipt_filter"
    ),
    Reason.SECRET: ("api_gateway_usage_plan_key appsync_api_key"),
    Reason.DATA: ("cognito_user"),
    Reason.UNREAD: (
        "api_gateway_base_path_mapping api_gateway_domain_name_access_association "
        "apigatewayv2_api_mapping apigatewayv2_routing_rule appsync_domain_name_api_association "
        "appsync_source_api_association autoscaling_notification backup_vault_notifications "
        "cloudwatch_log_delivery_destination_policy cloudwatch_log_destination_policy "
        "codebuild_resource_policy codepipeline_webhook cognito_identity_pool_roles_attachment "
        "db_instance_automated_backups_replication db_proxy_target "
        "ec2_client_vpn_network_association ec2_client_vpn_route ec2_local_gateway_route "
        "ec2_local_gateway_route_table_vpc_association ec2_traffic_mirror_filter_rule "
        "ec2_transit_gateway_default_route_table_association "
        "ec2_transit_gateway_multicast_domain_association "
        "ec2_transit_gateway_multicast_group_member ec2_transit_gateway_peering_attachment "
        "ec2_transit_gateway_policy_table_association "
        "ec2_transit_gateway_route_table_association elasticache_global_replication_group "
        "glue_trigger msk_scram_secret_association msk_single_scram_secret_association "
        "network_interface_permission redshift_data_share_authorization "
        "redshift_data_share_consumer_association redshift_endpoint_authorization "
        "redshift_event_subscription redshift_resource_policy route53_resolver_firewall_rule "
        "route53_resolver_firewall_rule_group_association "
        "route53_resolver_query_log_config_association route53_resolver_rule_association "
        "sagemaker_model_package_group_policy ses_event_destination ses_receipt_rule "
        "sesv2_configuration_set_event_destination sesv2_tenant_resource_association "
        "ssm_association ssm_maintenance_window_target ssoadmin_application_assignment "
        "ssoadmin_customer_managed_policy_attachment "
        "ssoadmin_customer_managed_policy_attachments_exclusive vpc_dhcp_options_association "
        "vpc_endpoint_connection_notification vpc_route_server_vpc_association "
        "vpc_security_group_vpc_association vpn_connection_route"
    ),
}
CALLS_LEFT_OUT = {
    Reason.PLANNED: (
        "AttachLoadBalancerTargetGroups AttachLoadBalancers AttachTrafficSources "
        "PutEventSelectors PutInsightSelectors CreateTableReplica AssociateDhcpOptions "
        "AttachInternetGateway AttachVpnGateway AssociateSubnetCidrBlock AttachNetworkInterface "
        "EnableVgwRoutePropagation AssociateNatGatewayAddress AssociateAddress "
        "AssociateIamInstanceProfile AttachVolume CreateLaunchTemplateVersion "
        "PutImageScanningConfiguration PutImageTagMutability AssociateEncryptionConfig "
        "PutLifecycleConfiguration AttachLoadBalancerToSubnets CreateLoadBalancerListeners "
        "EnableAvailabilityZonesForLoadBalancer PutRolePermissionsBoundary "
        "PutUserPermissionsBoundary CreatePolicyVersion AddRoleToInstanceProfile EnableKey "
        "EnableKeyRotation PutKeyPolicy PutFunctionCodeSigningConfig PutFunctionConcurrency "
        "AssociateKmsKey PutLogGroupDeletionProtection PutRetentionPolicy EnableHttpEndpoint "
        "AssociateVPCWithHostedZone PutAccelerateConfiguration PutBucketObjectLockConfiguration "
        "PutBucketRequestPayment PutBucketVersioning PutEncryptionConfiguration "
        "ReplicateSecretToRegions PutWarmPool EnableMetricsCollection AssociateAlias "
        "EnableAlarmActions PutMetricAlarm AddCustomAttributes AddClientIDToOpenIDConnectProvider "
        "PutDestination AssociateResourceSharePermission AddSourceIdentifierToSubscription "
        "PutEmailIdentityConfigurationSetAttributes PutEmailIdentityDkimSigningAttributes"
    ),
    Reason.LISTED: ("CreateFargateProfile CreateNodegroup"),
    Reason.HARMLESS: (
        "PutScalingPolicy PutEventConfiguration AssociateVpcCidrBlock "
        "CreateVpcEncryptionControl PutClusterCapacityProviders PutBackupPolicy "
        "CreateAppCookieStickinessPolicy CreateLBCookieStickinessPolicy "
        "CreateLoadBalancerPolicy PutFunctionRecursionConfig PutFunctionScalingConfig "
        "PutRuntimeManagementConfig PutDataProtectionPolicy PutMetricFilter PutTransformer "
        "CreateKeySigningKey EnableHostedZoneDNSSEC PutBucketOwnershipControls "
        "PutIntelligentTieringConfiguration PutMetricsConfiguration CreatePermission "
        "AssociateWebACL AssociateDistributionWebACL PutBackupVaultLockConfiguration "
        "CreateResourceServer AssociatePackage PutEmailIdentityDkimAttributes "
        "PutEmailIdentityFeedbackAttributes PutEmailIdentityMailFromAttributes"
    ),
    Reason.UNREAD: (
        "PutNotificationConfiguration AssociateRouteServer CreateNetworkInterfacePermission "
        "AssociateSecurityGroupVpc EnableRouteServerPropagation AttachApplianceToNatGateway "
        "EnableAddressTransfer CreateReplaceRootVolumeTask AssociateIdentityProviderConfig "
        "CreateAddon CreateCapability PutBearerTokenAuthentication PutSyslogConfiguration "
        "CreateBucketMetadataTableConfiguration PutAnalyticsConfiguration PutBucketAbac "
        "AssociateMergedGraphqlApi AssociateSourceGraphqlApi PutBackupVaultNotifications "
        "CreateBackupSelection PutWebhook CreateUserPoolDomain AssociateTransitGatewayRouteTable "
        "EnableTransitGatewayRouteTablePropagation CreateVpnConnectionRoute PutDestinationPolicy "
        "CreateDBProxyEndpoint AuthorizeEndpointAccess EnableLogging CreateStateMachineAlias "
        "RegisterTargetWithMaintenanceWindow CreateAccess"
    ),
}
# No child is read on any type whose name starts with `aws_` and one of these.
SERVICES_LEFT_OUT = (
    "accessanalyzer amplify appautoscaling appconfig appfabric appmesh apprunner appstream "
    "auditmanager batch bedrockagent bedrockagentcore ce chimesdkvoice cleanrooms cloud9 "
    "cloudfrontkeyvaluestore cloudsearch codecommit codegurureviewer codestarnotifications "
    "config connect detective directory dlm dms drs dx ecrpublic emr finspace fms fsx "
    "globalaccelerator grafana guardduty identitystore imagebuilder inspector inspector2 iot "
    "lakeformation licensemanager lightsail location macie2 media memorydb networkfirewall "
    "networkmanager notifications oam observabilityadmin opensearchserverless organizations "
    "paymentcryptography prometheus quicksight rbin redshiftserverless resiliencehub "
    "route53domains route53profiles route53recoverycontrolconfig rum s3control s3files s3tables "
    "s3vectors schemas securityhub securitylake servicecatalog servicecatalogappregistry "
    "servicequotas shield signer spot ssmincidents storagegateway synthetics transcribe "
    "verifiedaccess verifiedpermissions vpclattice waf wafregional wafv2 workmail workspacesweb "
    "xray"
)
