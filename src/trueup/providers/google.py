"""Risk, noise, secrets and guards of Google Cloud's resources. google-beta has the same types."""

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category
from trueup.model.patterns import Attributes
from trueup.model.remedies.refusal import Guard
from trueup.providers.traits import (
    Becomes,
    Caution,
    Climbs,
    ExpectedChange,
    Leaves,
    Mirror,
    ProviderTraits,
    Setting,
    Spelling,
    TypeTraits,
    Worse,
    WriteOnly,
)

_GRANTS = "google_*_iam_binding google_*_iam_member google_*_iam_policy"
_TYPES = {
    "google_*_iam_audit_config google_logging_*": TypeTraits(Category.ENCRYPTION),
    f"{_GRANTS} google_*_custom_role google_service_account_key google_*_access_control "
    "google_storage_*_acl google_bigquery_dataset_access google_iam_* google_org_policy_* "
    "google_*_organization_policy google_access_context_manager_*": TypeTraits(Category.IDENTITY),
    "google_kms_crypto_key google_kms_key_ring": TypeTraits(Category.ENCRYPTION, holds_data=True),
    "google_storage_bucket google_storage_bucket_object google_sql_database* google_compute_*disk "
    "google_bigquery_dataset google_bigquery_table google_bigtable_instance google_bigtable_table "
    "google_spanner_instance google_spanner_database google_firestore_database google_redis_* "
    "google_filestore_instance google_alloydb_cluster google_alloydb_instance google_project "
    "google_compute_instance google_compute_snapshot google_container_cluster google_pubsub_topic "
    "google_pubsub_subscription google_secret_manager_secret google_secret_manager_secret_version "
    "google_artifact_registry_repository": TypeTraits(holds_data=True),
    "google_compute_*firewall* google_compute_network google_compute_network_peering "
    "google_compute_subnetwork google_compute_route* google_compute_*forwarding_rule "
    "google_compute_*security_policy* google_compute_*url_map google_compute_vpn_* "
    "google_dns_*": TypeTraits(Category.NETWORK),
    "google_compute_*autoscaler": TypeTraits(Category.CAPACITY),
}

_FIREWALL = "google_compute_firewall"
_NOT_INBOUND = {"direction": "egress", "disabled": "true", "deny": "true"}
_NOT_ALLOWING = {"direction": "egress", "disabled": "true", "action": "deny* goto_next"}
_PORTS = "^allow.ports ^allow.protocol"
_MEMBERS = (
    "^member ^members policy_data.bindings.members ^entity ^role_entity iam_member special_group"
)
_MACHINES = "google_compute_instance google_compute_*instance_template"
_DATABASE = "google_sql_database_instance"
_FLAG = "database_flags.value"

_SETTINGS = (
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "^source_ranges", _FIREWALL, _NOT_INBOUND),
    Setting(Stake.ANY_ADDRESS, Worse.WIDER, _PORTS, _FIREWALL, _NOT_INBOUND, "source_ranges"),
    Setting(
        Stake.ANY_ADDRESS, Worse.WIDER, "^target_tags", _FIREWALL, _NOT_INBOUND, "source_ranges"
    ),
    Setting(Stake.ISOLATION, Worse.WIDER, _PORTS, _FIREWALL),
    Setting(Stake.ISOLATION, Worse.MORE, "^source_tags", _FIREWALL, _NOT_INBOUND),
    Setting(Stake.ISOLATION, Worse.OTHER, "^disabled ^priority", _FIREWALL),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "src_ip_ranges", unless=_NOT_ALLOWING),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "authorized_networks.value allowed_ip_cidr_ranges"),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "*authorized_*networks*.cidr_blocks.cidr_block"),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ON,
        "network_interface.access_config network_interface.ipv6_access_config enable_public_ip "
        "public_ip_enabled public_endpoint_enabled gcp_public_cidrs_access_enabled "
        "enable_public_ips",
    ),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.OFF,
        "^master_authorized_networks_config enable_private_endpoint enable_private_nodes "
        "no_public_ip disable_public_ip* internal_ip_only no_external_ip private_instance "
        "private_endpoint_enforcement_enabled master_authorized_networks_config.enabled",
    ),
    Setting(Stake.ANY_ADDRESS, Becomes("worker_ip_public"), "^ip_configuration"),
    Setting(Stake.ANY_ADDRESS, Becomes("ingress_traffic_all allow_all"), "^ingress *_settings"),
    Setting(Stake.ANY_ADDRESS, Becomes("all"), 'annotations["run.googleapis.com/ingress"]'),
    Setting(Stake.ANY_PRINCIPAL, Becomes("*allusers *allauthenticatedusers"), _MEMBERS),
    Setting(
        Stake.ANY_PRINCIPAL,
        Worse.ON,
        "invoker_iam_disabled enable_insecure_binding_* sign_in.anonymous.enabled",
    ),
    Setting(Stake.ANY_PRINCIPAL, Worse.OFF, "iap.enabled iap_enabled"),
    Setting(Stake.PUBLIC_BLOCK, Leaves("enforced"), "public_access_prevention"),
    Setting(
        Stake.PRIVILEGE,
        Worse.MORE,
        f"{_MEMBERS} ^permissions access.user_by_email access.group_by_email access.domain "
        "service_account.scopes service_account.email service_account_email "
        "metadata.ssh-keys",
    ),
    Setting(Stake.PERMISSION, Worse.OTHER, "service_account"),
    Setting(Stake.PRIVILEGE, Becomes("default *-compute@developer.*"), "service_account"),
    Setting(Stake.PRIVILEGE, Worse.FEWER, "^attribute_condition"),
    Setting(Stake.PRIVILEGE, Worse.OTHER, "metadata.startup-script ^metadata_startup_script"),
    Setting(Stake.PRIVILEGE, Worse.ON, "enable_legacy_abac"),
    Setting(
        Stake.AUTHENTICATION,
        Worse.OFF,
        "uniform_bucket_level_access auth_enabled metadata.enable-oslogin "
        "metadata.block-project-ssh-keys workload_identity_config mfa.state "
        "enable_password_policy client_auth_enabled metadata.disable-legacy-endpoints",
    ),
    Setting(
        Stake.AUTHENTICATION,
        Worse.ON,
        "issue_client_certificate metadata.serial-port-enable "
        "insecure_kubelet_readonly_port_enabled",
    ),
    Setting(Stake.AUTHENTICATION, Becomes("gce_metadata"), "workload_metadata_config.mode"),
    Setting(Stake.AUTHENTICATION, Leaves("limited"), "anonymous_authentication_config.mode"),
    Setting(Stake.AUTHENTICATION, Worse.OFF, _FLAG, only={"name": "*iam_authentication"}),
    Setting(Stake.AUTHENTICATION, Worse.ON, _FLAG, only={"name": "contained*authentication"}),
    Setting(Stake.PRIVILEGE, Worse.ON, _FLAG, only={"name": "local_infile cross?db?ownership*"}),
    Setting(
        Stake.ISOLATION,
        Worse.ON,
        "ip_configuration.ipv4_enabled can_ip_forward internet_access.enabled external_ip.enabled "
        "^auto_create_network "
        "enable_internet_access enable_outbound_public_ip service_external_ips_config.enabled",
    ),
    Setting(Stake.ISOLATION, Worse.OTHER, "^tags", _MACHINES),
    Setting(
        Stake.ISOLATION, Worse.OFF, "network_policy.enabled ^security_policy ^edge_security_policy"
    ),
    Setting(Stake.ISOLATION, Worse.ON, "preview", "google_compute_*security_policy*"),
    Setting(Stake.ISOLATION, Becomes("[*]"), "cors.origin"),
    Setting(
        Stake.ENCRYPTION,
        Worse.OFF,
        "require_ssl require_tls https_redirect *kms_key_name kms_key_self_link ^ssl_policy "
        "transit_encryption_mode *kms_key kms_key_names *encryption_key *encryption_key_name "
        "server_tls_policy client_tls_policy verify_server_certificate",
    ),
    Setting(Stake.ENCRYPTION, Worse.OFF, "^rotation_period", "google_kms_crypto_key"),
    Setting(
        Stake.ENCRYPTION,
        Climbs("trusted_client_certificate_required encrypted_only allow_*"),
        "ssl_mode",
    ),
    Setting(Stake.ENCRYPTION, Leaves("encrypted"), "database_encryption.state"),
    Setting(Stake.ENCRYPTION, Leaves("on"), "dnssec_config.state"),
    Setting(Stake.ENCRYPTION, Worse.LOWER, "min_tls_version"),
    Setting(
        Stake.LOGGING,
        Worse.OFF,
        "enable_logging enable_access_logging ^logging ^log_config log_config.enable "
        "^logging_service *logging_config.enabled request_logging.enabled enable_audit_agent",
    ),
    Setting(
        Stake.LOGGING, Worse.FEWER, "audit_log_config.log_type logging_config.enable_components"
    ),
    Setting(Stake.LOGGING, Worse.OFF, _FLAG, only={"name": "log_* *audit*"}),
    Setting(Stake.LOGGING, Worse.MORE, "exempted_members"),
    Setting(Stake.LOGGING, Worse.ON, "^disabled ^exclusions", "google_logging_*_sink"),
    Setting(Stake.LOGGING, Worse.LOWER, "^retention_days", "google_logging_*"),
    Setting(
        Stake.RECOVERY,
        Worse.OFF,
        "deletion_protection deletion_protection_enabled enable_drop_protection versioning.enabled "
        "backup_configuration.enabled point_in_time_recovery_enabled binary_log_enabled "
        "^retention_policy automated_backup_policy.enabled continuous_backup_config.enabled "
        "final_backup_config.enabled retain_backups_on_delete scheduled_backup.enabled "
        "*_backup_immutable",
    ),
    Setting(Stake.RECOVERY, Leaves("*_enabled"), "delete_protection_state *_recovery_enablement"),
    Setting(
        Stake.RECOVERY,
        Worse.LOWER,
        "retained_backups transaction_log_retention_days retention_policy.retention_period "
        "soft_delete_policy.retention_duration_seconds backup_minimum_enforced_retention_* "
        "recovery_window_days backup_retain_days",
    ),
    Setting(Stake.RECOVERY, Becomes("delete"), "lifecycle_rule.action.type"),
    Setting(Stake.RECOVERY, Leaves("regional"), "settings.availability_type", _DATABASE),
    Setting(
        Stake.SAFEGUARD,
        Worse.OFF,
        "enable_secure_boot enable_vtpm enable_integrity_monitoring enable_shielded_nodes "
        "enable_confidential_compute binary_authorization.evaluation_mode immutable_tags "
        "binary_authorization.enabled management.auto_upgrade",
    ),
    Setting(Stake.SAFEGUARD, Leaves("enforced_*"), "*admission_rule*.enforcement_mode"),
    Setting(Stake.SAFEGUARD, Becomes("always_allow"), "*admission_rule*.evaluation_mode"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^enabled", "google_monitoring_alert_policy"),
    Setting(Stake.POWER, Leaves("running always"), "^desired_status activation_policy"),
)

PROVIDER = ProviderTraits(
    "google",
    _TYPES,
    expected=(
        ExpectedChange(
            ("google_container_*", "google_compute_*instance_group_manager"),
            ("node_count", "node_pool.node_count", "target_size"),
            "an autoscaler moves this",
        ),
    ),
    settings=_SETTINGS,
    protections={
        Stake.LOGGING: "google_logging_*_sink google_*_iam_audit_config",
        Stake.RECOVERY: "google_*_lien google_*_backup_plan google_*_backup_schedule",
        Stake.SAFEGUARD: "google_binary_authorization_policy google_scc_*_notification_config",
    },
    cosmetic=(Attributes("*_labels ^metadata.labels ^friendly_name"),),
    platform_set=(
        Attributes("*labels.goog-* ^maintenance_version ^client ^client_version"),
        Attributes(
            '*annotations["run.googleapis.com/client-*"] *annotations["client.knative.dev/*"] '
            '*annotations["run.googleapis.com/operation-id"] *annotations["serving.knative.dev/*"] '
            '*annotations["run.googleapis.com/ingress-status"] *labels["client.knative.dev/nonce"] '
            '*annotations["run.googleapis.com/urls"] *labels["cloud.googleapis.com/location"]'
        ),
        Attributes("^master_version ^node_version ^node_pool.version", "google_container_cluster"),
        Attributes("^version", "google_container_node_pool"),
        Attributes("^settings.version", _DATABASE),
    ),
    twins={
        "google_compute_firewall.enable_logging": "log_config",
    },
    spellings={Spelling.GOOGLE_LINK: "*", Spelling.CASE: "^member ^members *_by_email protocol"},
    mirrors=(
        Mirror(
            "google_container_cluster", "node_pool", "google_container_node_pool", "cluster", "name"
        ),
        Mirror(
            "google_container_cluster",
            "node_config",
            "google_container_node_pool",
            "cluster",
            "name",
        ),
        Mirror(
            "google_compute_instance",
            "attached_disk",
            "google_compute_attached_disk",
            "instance",
            "name",
        ),
    ),
    write_only=(
        WriteOnly("google_sql_user google_alloydb_user", "password"),
        WriteOnly(_DATABASE, "root_password"),
    ),
    secrets=(
        Attributes(
            "env.value *environment_variables env_variables ^substitutions http_target.headers "
            "http_target.body metadata.*startup-script* metadata.user-data "
            "^metadata_startup_script metadata.gce-container-declaration airflow_config_overrides"
        ),
        Attributes("^content", "google_storage_bucket_object"),
    ),
    cautions=(
        Caution(
            Guard.EXCLUSIVE,
            "would lose a member that another team, or one of Google's own agents, may rely on",
            "^members ^policy_data ^access",
            f"{_GRANTS} google_bigquery_dataset",
            only_removals=True,
        ),
        Caution(
            Guard.CAPACITY,
            "sets the size, and going back restarts it and may not carry the load",
            "machine_type settings.tier memory_size_gb",
        ),
        Caution(Guard.DOWNGRADE, "cannot shrink", "disk_size_gb", "google_container_*"),
        Caution(Guard.IRREVERSIBLE, "cannot be undone once it is locked", "is_locked ^locked"),
        Caution(
            Guard.ROLLBACK,
            "would go back to what was deployed before",
            "traffic.revision* version.instance_template storage_source source_archive_object",
        ),
    ),
)
