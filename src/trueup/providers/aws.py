"""Risk, noise and secrets of the AWS provider's types. Only a special type needs a row."""

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category
from trueup.model.patterns import Attributes
from trueup.providers.traits import (
    Becomes,
    Climbs,
    ExpectedChange,
    Leaves,
    ProviderTraits,
    Setting,
    Spelling,
    TypeTraits,
    Worse,
    WriteOnly,
)

CAPACITY = Category.CAPACITY
ENCRYPTION = Category.ENCRYPTION
IDENTITY = Category.IDENTITY
NETWORK = Category.NETWORK

# CloudFront gives its log delivery account a grant on each bucket that it logs to.
_CLOUDFRONT_LOG_DELIVERY = ("c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0",)

_PUBLIC_BLOCKS = "block_public_acls block_public_policy ignore_public_acls restrict_public_buckets"

_TYPES = {
    "aws_apigatewayv2_stage": TypeTraits(volatile_while={"deployment_id": "auto_deploy"}),
    "aws_autoscaling_group": TypeTraits(CAPACITY),
    "aws_cloudtrail": TypeTraits(ENCRYPTION),
    "aws_codebuild_project": TypeTraits(secrets=("environment.environment_variable",)),
    "aws_dynamodb_table": TypeTraits(holds_data=True),
    "aws_vpc": TypeTraits(NETWORK),
    "aws_subnet": TypeTraits(NETWORK),
    "aws_security_group": TypeTraits(NETWORK),
    "aws_default_security_group": TypeTraits(NETWORK),
    "aws_security_group_rule": TypeTraits(NETWORK),
    "aws_vpc_security_group_ingress_rule": TypeTraits(NETWORK),
    "aws_vpc_security_group_egress_rule": TypeTraits(NETWORK),
    "aws_route_table": TypeTraits(NETWORK),
    "aws_default_route_table": TypeTraits(NETWORK),
    "aws_route": TypeTraits(NETWORK),
    "aws_network_acl": TypeTraits(NETWORK),
    "aws_default_network_acl": TypeTraits(NETWORK),
    "aws_network_acl_rule": TypeTraits(NETWORK),
    "aws_internet_gateway": TypeTraits(NETWORK),
    "aws_nat_gateway": TypeTraits(NETWORK),
    "aws_eip": TypeTraits(NETWORK),
    "aws_network_interface": TypeTraits(NETWORK),
    "aws_vpc_endpoint": TypeTraits(NETWORK),
    "aws_ec2_managed_prefix_list": TypeTraits(NETWORK),
    "aws_vpc_peering_connection": TypeTraits(NETWORK),
    "aws_flow_log": TypeTraits(ENCRYPTION),
    "aws_instance": TypeTraits(categories={"metadata_options": IDENTITY}, holds_data=True),
    "aws_launch_template": TypeTraits(volatile=("latest_version",)),
    "aws_iam_openid_connect_provider": TypeTraits(IDENTITY),
    "aws_iam_saml_provider": TypeTraits(IDENTITY),
    "aws_kinesis_stream": TypeTraits(holds_data=True),
    "aws_redshift_cluster": TypeTraits(
        holds_data=True,
        volatile_while={"availability_zone": "availability_zone_relocation_enabled"},
    ),
    "aws_backup_vault aws_cloudwatch_event_archive aws_cognito_user_pool aws_elasticache_cluster "
    "aws_glue_catalog_database aws_kinesis_firehose_delivery_stream aws_mq_broker aws_msk_cluster "
    "aws_opensearch_domain aws_sagemaker_notebook_instance aws_transfer_server": TypeTraits(
        holds_data=True
    ),
    "aws_vpn_connection": TypeTraits(NETWORK),
    "aws_key_pair": TypeTraits(IDENTITY),
    "aws_ebs_volume": TypeTraits(holds_data=True),
    "aws_ecr_repository": TypeTraits(holds_data=True),
    "aws_eks_cluster": TypeTraits(holds_data=True, volatile=("platform_version", "status")),
    "aws_eks_node_group": TypeTraits(CAPACITY),
    "aws_elasticache_replication_group": TypeTraits(holds_data=True),
    "aws_efs_file_system": TypeTraits(
        holds_data=True, volatile=("size_in_bytes", "number_of_mount_targets")
    ),
    "aws_lb": TypeTraits(NETWORK),
    "aws_lb_listener": TypeTraits(NETWORK),
    "aws_lb_listener_rule": TypeTraits(NETWORK),
    "aws_elb": TypeTraits(NETWORK),
    "aws_iam_role": TypeTraits(IDENTITY),
    "aws_iam_user": TypeTraits(IDENTITY),
    "aws_iam_group": TypeTraits(IDENTITY),
    "aws_iam_policy": TypeTraits(IDENTITY, volatile=("attachment_count",)),
    "aws_iam_instance_profile": TypeTraits(IDENTITY),
    "aws_kms_key": TypeTraits(ENCRYPTION, holds_data=True),
    "aws_lambda_function": TypeTraits(volatile=("last_modified",), secrets=("environment",)),
    "aws_cloudwatch_log_group": TypeTraits(ENCRYPTION, holds_data=True),
    "aws_db_instance": TypeTraits(
        holds_data=True,
        volatile=("latest_restorable_time", "status", "replicas"),
        volatile_while={"availability_zone": "multi_az"},  # a failover swaps the zones
    ),
    "aws_rds_cluster": TypeTraits(
        holds_data=True, volatile=("cluster_members", "latest_restorable_time")
    ),
    "aws_route53_zone": TypeTraits(NETWORK, holds_data=True),
    "aws_route53_record": TypeTraits(NETWORK),
    "aws_s3_bucket": TypeTraits(
        categories={"grant": IDENTITY, "acl": IDENTITY},
        holds_data=True,
        defaults={"public_access_block": dict.fromkeys(_PUBLIC_BLOCKS.split(), True)},
        added_by_platform={"grant": _CLOUDFRONT_LOG_DELIVERY},
    ),
    "aws_s3_bucket_public_access_block": TypeTraits(NETWORK),
    "aws_s3_bucket_acl": TypeTraits(IDENTITY),
    "aws_s3_object": TypeTraits(holds_data=True, secrets=("content", "content_base64")),
    "aws_secretsmanager_secret": TypeTraits(
        ENCRYPTION,
        holds_data=True,
        volatile=("replica.last_accessed_date", "replica.status", "replica.status_message"),
    ),
    "aws_secretsmanager_secret_version": TypeTraits(holds_data=True, volatile=("version_stages",)),
    "aws_sqs_queue": TypeTraits(holds_data=True),
    "aws_ssm_parameter": TypeTraits(holds_data=True, volatile=("version",), secrets=("value",)),
}

_NOT_SECRETS = (
    Attributes("^authorization ^authorization_scopes", "aws_api_gateway_method"),
    Attributes("^authorization_scopes", "aws_apigatewayv2_route"),
    Attributes("^api_key_source", "aws_api_gateway_rest_api"),
    Attributes("^api_key_selection_expression", "aws_apigatewayv2_api"),
    Attributes("auth.type registry_credential", "aws_codebuild_project"),
    Attributes("pre_token_generation* ^password_policy", "aws_cognito_user_pool"),
    Attributes("^refresh_token_rotation ^token_validity_units", "aws_cognito_user_pool_client"),
    Attributes("^master_user_secret", "aws_db_instance aws_rds_cluster"),  # its ARN and key
    Attributes("^auth", "aws_db_proxy"),
    Attributes("secret_option.value_from", "aws_ecs_service"),
    Attributes("^creation_token", "aws_efs_file_system"),
    Attributes("^auth_token_update_strategy", "aws_elasticache_replication_group"),
    Attributes("^customer_master_key_spec", "aws_kms_key"),
    Attributes("*_allow_credentials_header_value", "aws_lb_listener aws_alb_listener"),
    Attributes("dkim_signing_attributes.tokens", "aws_sesv2_email_identity"),  # they go into DNS
    Attributes("^preshared_key_storage", "aws_vpn_connection"),
)

_AUTOSCALED = "an autoscaler moves this"
_EXPECTED = (
    ExpectedChange(("aws_autoscaling_group",), ("desired_capacity",), _AUTOSCALED),
    ExpectedChange(("aws_ecs_service",), ("desired_count",), _AUTOSCALED),
    ExpectedChange(("aws_eks_node_group",), ("scaling_config.desired_size",), _AUTOSCALED),
    ExpectedChange(
        ("aws_lb_listener*", "aws_alb_listener*"),
        (
            "action.target_group_arn",
            "action.forward.target_group",
            "default_action.target_group_arn",
            "default_action.forward.target_group",
        ),
        "a blue-green deployment shifts this",
    ),
)

_LIFECYCLES = "aws_s3_bucket aws_s3_bucket_lifecycle_configuration"
_PARAMETERS = "aws_*_parameter_group"
_TLS_PARAMETERS = {"name": "rds.force_ssl require_ssl require_secure_transport tls"}
_LOG_PARAMETERS = {
    "name": "log_connections log_disconnections log_statement general_log pgaudit.log *audit_log* "
    "enable_user_activity_logging"
}
_SETTINGS = (
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ON,
        "publicly_accessible associate_public_ip_address map_public_ip_on_launch assign_public_ip "
        "endpoint_public_access is_publicly_accessible public_connectivity create_public_ip "
        "public_access.type",
    ),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.SOURCES,
        "public_access_cidrs",
        "aws_eks_cluster",
        unless={"endpoint_public_access": "false"},
    ),
    Setting(Stake.ANY_ADDRESS, Becomes("public"), "^endpoint_type", "aws_transfer_server"),
    Setting(Stake.ANY_ADDRESS, Leaves("private"), "endpoint_configuration.types"),
    Setting(Stake.ANY_ADDRESS, Becomes("public_only"), "^webserver_access_mode"),
    Setting(
        Stake.ANY_PRINCIPAL,
        Worse.ON,
        "allow_unauthenticated_identities anonymous_auth_enabled "
        "client_authentication.unauthenticated",
    ),
    Setting(Stake.ANY_PRINCIPAL, Becomes("all"), "^shared_accounts permissions.account_ids"),
    Setting(Stake.ANY_PRINCIPAL, Becomes("public_read"), "^project_visibility"),
    Setting(Stake.ANY_PRINCIPAL, Worse.OFF, "^enable_basic_auth advanced_security_options.enabled"),
    Setting(
        Stake.ANY_PRINCIPAL,
        Becomes("none"),
        "^authorization_type ^authorization",
        "aws_lambda_function_url aws_apigatewayv2_route aws_api_gateway_method",
    ),
    Setting(
        Stake.PUBLIC_BLOCK,
        Worse.OFF,
        f"{_PUBLIC_BLOCKS} block_public_security_group_rules",
    ),
    Setting(
        Stake.PUBLIC_BLOCK,
        Climbs("block-all-sharing block-new-sharing unblocked"),
        "^state",
        "aws_ebs_snapshot_block_public_access aws_ec2_image_block_public_access",
    ),
    Setting(Stake.PRIVILEGE, Worse.FEWER, "^permissions_boundary"),
    Setting(Stake.PRIVILEGE, Worse.MORE, "^users ^groups ^roles", "aws_iam_*"),
    Setting(
        Stake.PRIVILEGE,
        Worse.MORE,
        "^role ^role_arn ^task_role_arn ^execution_role_arn ^service_role ^iam_instance_profile "
        "^client_id_list ^saml_metadata_document",
    ),
    Setting(Stake.PRIVILEGE, Becomes("root root:* 0 0:*"), "container_definitions.user"),
    Setting(Stake.PRIVILEGE, Worse.MORE, "container_definitions.linux_parameters.capabilities.add"),
    Setting(Stake.PRIVILEGE, Becomes("active"), "^status", "aws_iam_access_key"),
    Setting(Stake.PRIVILEGE, Worse.MORE, "grant.id grantee.id", "aws_s3_*"),
    Setting(
        Stake.ANY_PRINCIPAL,
        Becomes("public-* authenticated-read */global/*users"),
        "^acl grant.uri grantee.uri",
        "aws_s3_*",
    ),
    Setting(
        Stake.PRIVILEGE,
        Worse.ON,
        "privileged privileged_mode ^root_access ^allow_external_principals ^authorize_all_groups "
        "^enable_execute_command",
    ),
    Setting(Stake.PRIVILEGE, Worse.MORE, "^shared_accounts permissions.account_ids"),
    Setting(Stake.PRIVILEGE, Worse.OFF, "allow_admin_create_user_only"),
    Setting(Stake.PRIVILEGE, Worse.LOWER, "minimum_instance_metadata_service_version"),
    Setting(Stake.PRIVILEGE, Leaves("required"), "metadata_options.http_tokens"),
    Setting(
        Stake.AUTHENTICATION,
        Worse.OFF,
        "iam_database_authentication_enabled api_key_required mfa_delete "
        "software_token_mfa_configuration.enabled mutual_authentication.mode "
        "advanced_security_mode ^enable_token_revocation ^user_authorization_required",
    ),
    Setting(Stake.AUTHENTICATION, Worse.MORE, "^allowed_oauth_flows ^explicit_auth_flows"),
    Setting(Stake.AUTHENTICATION, Climbs("on optional off"), "^mfa_configuration"),
    Setting(
        Stake.AUTHENTICATION,
        Worse.LOWER,
        "minimum_password_length password_reuse_prevention password_policy.minimum_length",
    ),
    Setting(Stake.AUTHENTICATION, Worse.OFF, "^require_*", "aws_iam_account_password_policy"),
    Setting(
        Stake.ISOLATION,
        Worse.OFF,
        "drop_invalid_header_fields enable_network_isolation ^enhanced_vpc_routing "
        "^acceptance_required ^disable_execute_api_endpoint",
    ),
    Setting(
        Stake.ISOLATION,
        Worse.ON,
        "^enable_waf_fail_open ^direct_internet_access enable_*internet_access",
    ),
    Setting(Stake.ISOLATION, Worse.OFF, "^cluster_subnet_group_name ^db_subnet_group_name"),
    Setting(Stake.ISOLATION, Becomes("enable"), "^auto_accept_shared_attachments"),
    Setting(Stake.ISOLATION, Climbs("strictest defensive monitor"), "^desync_mitigation_mode"),
    Setting(Stake.ISOLATION, Worse.OFF, "geo_restriction.restriction_type"),
    Setting(Stake.ISOLATION, Becomes("[*]"), "allowed_origins allow_origins"),
    Setting(Stake.ISOLATION, Worse.OFF, "^vpc_config", "aws_lambda_function aws_codebuild_project"),
    Setting(Stake.ISOLATION, Worse.OFF, "origin.origin_access_control_id"),
    Setting(Stake.ISOLATION, Worse.OFF, "^web_acl_id", "aws_cloudfront_distribution"),
    Setting(
        Stake.ENCRYPTION,
        Worse.OFF,
        "encrypted *_encrypted *encryption_enabled enable_key_rotation enforce_https require_tls "
        "encrypt_at_rest.enabled node_to_node_encryption.enabled server_side_encryption.enabled "
        "kms_key_id kms_key_arn kms_master_key_id encrypt enable_*_encryption require_encryption "
        "tls_enabled sqs_managed_sse_enabled server_side_encryption_configuration "
        "*_kms_key_id *_kms_key_arn kms_key kms_key_identifier kms_arn *encryption_key "
        "*encryption_key_arn encryption_option *encryption_mode *encryption_type "
        "^encryption_config enforce_workgroup_configuration in_cluster transit_encryption",
    ),
    Setting(
        Stake.ENCRYPTION,
        Worse.ON,
        "container_definitions.environment.value",
        only={"name": "*password *secret"},
    ),
    Setting(Stake.ENCRYPTION, Worse.OFF, "^key_id", "aws_ssm_parameter"),
    Setting(Stake.ENCRYPTION, Leaves("securestring"), "^type", "aws_ssm_parameter"),
    Setting(Stake.ENCRYPTION, Worse.OFF, "parameter.value", _PARAMETERS, only=_TLS_PARAMETERS),
    Setting(Stake.ENCRYPTION, Climbs("tls tls_plaintext plaintext"), "client_broker"),
    Setting(Stake.ENCRYPTION, Climbs("verify-full verify-ca require none"), "^ssl_mode"),
    Setting(Stake.ENCRYPTION, Leaves("require required"), "tls_policy transit_encryption_mode"),
    Setting(
        Stake.ENCRYPTION, Climbs("https-only match-viewer http-only"), "origin_protocol_policy"
    ),
    Setting(Stake.ENCRYPTION, Becomes("tls_1_0"), "security_policy", "aws_api*_domain_name"),
    Setting(Stake.ENCRYPTION, Becomes("ftp"), "^protocols", "aws_transfer_server"),
    Setting(Stake.ENCRYPTION, Climbs("aws:kms:dsse aws:kms aes256"), "sse_algorithm", "aws_s3_*"),
    Setting(Stake.ENCRYPTION, Worse.OFF, "^enabled", "aws_ebs_encryption_by_default"),
    Setting(
        Stake.ENCRYPTION,
        Worse.ON,
        "encryption_disabled disable_ssl insecure_ssl insecure_skip_verification",
    ),
    Setting(Stake.ENCRYPTION, Leaves("*-tls13-1-[23]-* *-tls-1-2-* *-fs-1-2-*"), "^ssl_policy"),
    Setting(Stake.ENCRYPTION, Becomes("allow-all"), "viewer_protocol_policy"),
    Setting(Stake.ENCRYPTION, Becomes("http"), "^protocol", "aws_lb_listener aws_alb_listener"),
    Setting(Stake.ENCRYPTION, Worse.LOWER, "minimum_protocol_version tls_security_policy"),
    Setting(
        Stake.LOGGING,
        Worse.OFF,
        "enable_logging enable_log_file_validation is_multi_region_trail access_logs.enabled "
        "include_global_service_events connection_logs.enabled ^access_log_settings ^logging "
        "*logging_configuration.enabled *logging_options.enabled *log_options.enabled "
        "log_publishing_options.enabled *_logs.enabled *_logs.status logs.audit logs.general "
        "flow_logs_enabled is_logging_enabled logging_level field_log_level "
        "logging_configuration.level include_management_events",
    ),
    Setting(
        Stake.LOGGING,
        Worse.OFF,
        "^is_organization_trail ^cloud_watch_logs_group_arn ^sns_topic_name",
        "aws_cloudtrail",
    ),
    Setting(Stake.LOGGING, Leaves("all"), "event_selector.read_write_type"),
    Setting(Stake.LOGGING, Worse.OFF, "parameter.value", _PARAMETERS, only=_LOG_PARAMETERS),
    Setting(Stake.LOGGING, Worse.ON, "^disable_all_logs"),
    Setting(Stake.LOGGING, Worse.LOWER, "^retention_period", "aws_cloudtrail_event_data_store"),
    Setting(Stake.LOGGING, Worse.OFF, "^logging_config", "aws_cloudfront_distribution"),
    Setting(
        Stake.LOGGING,
        Worse.FEWER,
        "enable*_cloudwatch_logs_exports enabled_cluster_log_types ^log_exports",
    ),
    Setting(Stake.LOGGING, Worse.SHORTER, "^retention_in_days", "aws_cloudwatch_log_group"),
    Setting(
        Stake.RECOVERY,
        Worse.OFF,
        "*deletion_protection deletion_protection_enabled delete_protection termination_protection "
        "termination_protection_enabled disable_api_termination point_in_time_recovery.enabled "
        "versioning.enabled versioning_configuration.status backup_policy.status ^multi_az "
        "object_lock_enabled enable_continuous_backup *_change_protection transfer_lock "
        "multi_az_enabled automatic_failover_enabled backup_retention_enabled",
    ),
    Setting(
        Stake.RECOVERY,
        Worse.LOWER,
        "backup_retention_period *snapshot_retention_* automatic_backup_retention_days "
        "^backtrack_window ^min_retention_days default_retention.days default_retention.years",
    ),
    Setting(Stake.RECOVERY, Worse.SHORTER, "lifecycle.delete_after", "aws_backup_plan"),
    Setting(
        Stake.EXPIRY,
        Worse.SHORTER,
        "expiration.days expiration.date noncurrent_version_expiration.*days "
        "noncurrent_version_expiration.newer_noncurrent_versions",
        _LIFECYCLES,
        unless={"status": "disabled", "enabled": "false"},
    ),
    Setting(Stake.EXPIRY, Worse.ON, "^ttl.enabled", "aws_dynamodb_table"),
    Setting(Stake.EXPIRY, Worse.SHORTER, "policy.rules.selection.count_number", "aws_ecr_*"),
    Setting(Stake.EXPIRY, Worse.SHORTER, "^retention_days", "aws_cloudwatch_event_archive"),
    Setting(Stake.EXPIRY, Worse.LOWER, "^message_retention_seconds", "aws_sqs_queue"),
    Setting(Stake.EXPIRY, Worse.LOWER, "^retention_period", "aws_kinesis_stream"),
    Setting(Stake.RECOVERY, Worse.LOWER, "retain_rule.count retain_rule.interval", "aws_dlm_*"),
    Setting(Stake.RECOVERY, Leaves("enabled"), "^state", "aws_dlm_lifecycle_policy"),
    Setting(Stake.RECOVERY, Worse.OFF, "^rule ^rule.copy_action", "aws_backup_plan"),
    Setting(Stake.RECOVERY, Worse.FEWER, "^resources", "aws_backup_selection"),
    Setting(Stake.RECOVERY, Worse.OFF, "^replication_configuration", "aws_s3_bucket"),
    Setting(Stake.RECOVERY, Worse.OFF, "^replica", "aws_dynamodb_table aws_secretsmanager_secret"),
    Setting(Stake.RECOVERY, Leaves("compliance"), "default_retention.mode"),
    Setting(Stake.RECOVERY, Worse.OFF, "^is_enabled", "aws_kms_key"),
    Setting(Stake.RECOVERY, Worse.OFF, "rule.status", "aws_s3_bucket_replication_configuration"),
    Setting(
        Stake.SAFEGUARD,
        Worse.OFF,
        "scan_on_push image_scanning_enabled ^scan_enabled ^code_signing_config_arn "
        "^guardrail_configuration recording_group.all_supported",
    ),
    Setting(Stake.SAFEGUARD, Leaves("enforce"), "untrusted_artifact_on_deployment"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^status", "aws_guardduty_*_feature aws_macie2_account"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "datasources.*.enable audit_logs.enable"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^actions_enabled", "aws_cloudwatch_*_alarm"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^enable", "aws_guardduty_detector"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^is_enabled", "aws_config_configuration_recorder_status"),
    Setting(Stake.SAFEGUARD, Leaves("immutable*"), "image_tag_mutability"),
    Setting(Stake.ISOLATION, Worse.OFF, "action.block default_action.block", "aws_wafv2_*"),
    Setting(Stake.ISOLATION, Worse.ON, "action.allow default_action.allow", "aws_wafv2_*"),
    Setting(Stake.ISOLATION, Worse.ON, "override_action.count action_to_use.count", "aws_wafv2_*"),
    Setting(Stake.ISOLATION, Worse.MORE, "^vpc_security_group_ids ^security_groups"),
    Setting(Stake.PUBLIC_BLOCK, Becomes("igw-*"), "gateway_id", "aws_route aws_*route_table"),
    Setting(Stake.POWER, Leaves("running"), "^state", "aws_ec2_instance_state"),
)

PROVIDER = ProviderTraits(
    "aws",
    _TYPES,
    _EXPECTED,
    _SETTINGS,
    protections={
        Stake.PUBLIC_BLOCK: "aws_s3_*_public_access_block",
        Stake.ISOLATION: "aws_wafv2_web_acl aws_wafv2_web_acl_association aws_shield_protection",
        Stake.LOGGING: "aws_*_logging aws_*_logging_configuration aws_flow_log aws_cloudtrail",
        Stake.RECOVERY: (
            "aws_backup_plan aws_backup_selection aws_backup_vault_lock_configuration "
            "aws_s3_bucket_versioning aws_s3_bucket_object_lock_configuration "
            "aws_s3_bucket_replication_configuration aws_efs_backup_policy aws_dlm_lifecycle_policy"
        ),
        Stake.SAFEGUARD: (
            "aws_securityhub_account aws_config_config_rule aws_accessanalyzer_analyzer "
            "aws_inspector2_enabler aws_macie2_account aws_secretsmanager_secret_rotation"
        ),
    },
    not_secrets=_NOT_SECRETS,
    write_only=(
        WriteOnly("aws_wafv2_web_acl", "rule_json", "lock_token", Stake.ISOLATION),
        WriteOnly("aws_wafv2_rule_group", "rules_json", "lock_token", Stake.ISOLATION),
        *(
            WriteOnly("aws_s3_object", name, "etag")
            for name in ("content", "content_base64", "source")
        ),
        WriteOnly("aws_db_instance", "password"),
        WriteOnly("aws_rds_cluster aws_docdb_cluster aws_redshift_cluster", "master_password"),
        WriteOnly("aws_elasticache_replication_group", "auth_token"),
        WriteOnly("aws_elasticache_user", "passwords"),
        WriteOnly("aws_directory_service_directory", "password"),
        WriteOnly("aws_api_gateway_rest_api aws_apigatewayv2_api", "body"),
    ),
    upgrade_markers=("region",),
    twins={
        "aws_lambda_function.code_sha256": "image_uri",
        "aws_cloudwatch_event_rule.is_enabled": "state",
    },
    spellings={Spelling.AWS_ACCOUNT: "*principal *principals principal_arn"},
)
