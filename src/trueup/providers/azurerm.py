"""Risk, noise, secrets and guards of Azure's resources."""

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

_TYPES = {
    "azurerm_key_vault azurerm_key_vault_key azurerm_key_vault_secret "
    "azurerm_key_vault_certificate": TypeTraits(holds_data=True),
    "azurerm_*_database azurerm_*sql_server azurerm_*_flexible_server azurerm_*_managed_instance "
    "azurerm_cosmosdb_account azurerm_cosmosdb_*_container azurerm_cosmosdb_*_collection "
    "azurerm_cosmosdb_table azurerm_redis_cache azurerm_storage_account azurerm_storage_container "
    "azurerm_storage_share azurerm_storage_table azurerm_storage_queue azurerm_storage_blob "
    "azurerm_storage_data_lake_gen2_filesystem azurerm_managed_disk azurerm_snapshot "
    "azurerm_netapp_volume azurerm_container_registry azurerm_kubernetes_cluster "
    "azurerm_*_virtual_machine azurerm_virtual_machine azurerm_recovery_services_vault "
    "azurerm_data_protection_backup_vault azurerm_log_analytics_workspace azurerm_eventhub "
    "azurerm_servicebus_queue azurerm_servicebus_topic azurerm_search_service "
    "azurerm_synapse_workspace azurerm_synapse_sql_pool azurerm_kusto_cluster "
    "azurerm_app_configuration azurerm_resource_group": TypeTraits(holds_data=True),
    "azurerm_*role_assignment azurerm_*role_definition azurerm_key_vault_access_policy "
    "azurerm_federated_identity_credential azurerm_*_authorization_rule "
    "azurerm_*_active_directory_administrator": TypeTraits(Category.IDENTITY),
    "azurerm_network_security_* azurerm_virtual_network* azurerm_subnet* azurerm_route* "
    "azurerm_*firewall* azurerm_lb* azurerm_application_gateway azurerm_nat_gateway* "
    "azurerm_public_ip azurerm_private_endpoint azurerm_network_interface* azurerm_dns_* "
    "azurerm_private_dns_* azurerm_*_network_rule*": TypeTraits(Category.NETWORK),
}

_NOT_INBOUND = {"access": "deny", "direction": "outbound"}
_SECURITY_RULES = "azurerm_network_security_group azurerm_network_security_rule"
_RULE_SOURCES = "source_address_prefix source_address_prefixes"
_RULE_PORTS = "destination_port_range destination_port_ranges protocol"
_SERVER_SETTINGS = "azurerm_*_flexible_server_configuration"
_DENIES = {"action": "deny"}

_SETTINGS = (
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, _RULE_SOURCES, _SECURITY_RULES, _NOT_INBOUND),
    Setting(
        Stake.ANY_ADDRESS, Worse.MORE, _RULE_PORTS, _SECURITY_RULES, _NOT_INBOUND, _RULE_SOURCES
    ),
    Setting(Stake.ISOLATION, Worse.MORE, _RULE_PORTS, _SECURITY_RULES, {"access": "deny"}),
    Setting(Stake.ISOLATION, Leaves("deny"), "access", _SECURITY_RULES),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.SOURCES,
        "start_ip_address end_ip_address start_ip end_ip",
        "azurerm_*_firewall_rule",
    ),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.SOURCES,
        "rule.source_addresses",
        "azurerm_firewall_nat_rule_collection",
    ),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "nat_rule_collection.rule.source_addresses"),
    Setting(
        Stake.ISOLATION,
        Worse.MORE,
        "rule.destination_* rule.target_fqdns rule.source_addresses",
        "azurerm_firewall_*",
        _DENIES,
    ),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "ip_rules ip_rule.ip_range ip_rule.ip_mask"),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "*ip_restriction.ip_address", unless=_DENIES),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ALLOWLIST,
        "authorized_ip_ranges ip_range_filter allowed_ips ip_security_restriction.ip_address_range",
        unless=_DENIES,
    ),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ALLOWLIST,
        "site_config.ip_restriction",
        unless={"ip_restriction_default_action": "deny"},
    ),
    # The provider leaves out a block of rules that allows all.
    Setting(Stake.ANY_ADDRESS, Leaves("deny"), "default_action *ip_restriction_default_action"),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ON,
        "public_network_access_enabled public_network_access public_network_enabled "
        "public_data_endpoint_enabled node_public_ip_enabled ssh_public_access_enabled "
        "ingress.external_enabled *public_ip_access_enabled public_endpoint_enabled "
        "public_ip_enabled external_access_enabled",
    ),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ON,
        "ip_configuration.public_ip_address_id",
        "azurerm_network_interface",
    ),
    Setting(Stake.ANY_ADDRESS, Worse.OFF, "private_cluster_enabled no_public_ip"),
    Setting(
        Stake.ANY_ADDRESS, Becomes("allowall*"), "network_access_policy incoming_traffic_policy"
    ),
    Setting(Stake.ANY_ADDRESS, Becomes("public"), "^ip_address_type"),
    Setting(Stake.ANY_PRINCIPAL, Climbs("private blob container"), "container_access_type"),
    Setting(Stake.ANY_PRINCIPAL, Worse.ON, "anonymous_pull_enabled anonymous_connections_enabled"),
    Setting(Stake.ANY_PRINCIPAL, Becomes("allowanonymous"), "unauthenticated_*action"),
    Setting(
        Stake.ANY_PRINCIPAL,
        Worse.OFF,
        "auth_settings.enabled auth_settings_v2.auth_enabled require_authentication "
        "requires_client_authorization",
    ),
    Setting(Stake.PUBLIC_BLOCK, Worse.ON, "allow_nested_items_to_be_public"),
    Setting(
        Stake.PRIVILEGE,
        Worse.MORE,
        "key_permissions secret_permissions certificate_permissions storage_permissions "
        "permissions.data_actions assignable_scopes admin_group_object_ids "
        "azuread_administrator.object_id identity.identity_ids admin_ssh_key.public_key",
    ),
    Setting(Stake.PERMISSION, Worse.MORE, "permissions.actions"),
    Setting(Stake.PRIVILEGE, Becomes("*[*] */write */delete */action"), "permissions.actions"),
    Setting(Stake.PRIVILEGE, Worse.FEWER, "permissions.not_actions permissions.not_data_actions"),
    Setting(Stake.PRIVILEGE, Worse.OFF, "role_based_access_control_enabled root_squash_enabled"),
    Setting(Stake.PRIVILEGE, Worse.ON, "privilege_enabled root_access_enabled"),
    Setting(Stake.PRIVILEGE, Worse.ON, "^manage ^send ^listen", "azurerm_*_authorization_rule"),
    Setting(
        Stake.AUTHENTICATION,
        Worse.ON,
        "local_auth_enabled local_authentication_enabled shared_access_key_enabled ^admin_enabled "
        "access_keys_authentication_enabled password_auth_enabled local_user_enabled sftp_enabled "
        "*_basic_authentication_enabled remote_debugging_enabled "
        "access_key_metadata_writes_enabled",
    ),
    Setting(
        Stake.AUTHENTICATION,
        Worse.OFF,
        "local_account_disabled local_authentication_disabled disable_password_authentication "
        "azuread_authentication_only client_certificate_enabled *rbac_authorization* "
        "azure_rbac_enabled authentication_enabled active_directory_auth*_enabled "
        "^azuread_administrator azuread_authentication_only_enabled tls_client_cert_enabled "
        "require_multifactor_authentication mutual_tls_enabled mtls_connection_required",
    ),
    Setting(Stake.ISOLATION, Becomes("[*]"), "allowed_origins"),
    Setting(Stake.ISOLATION, Worse.MORE, "bypass virtual_network_subnet_ids"),
    Setting(
        Stake.ISOLATION,
        Worse.ON,
        "ip_forwarding_enabled cross_tenant_replication_enabled allow_forwarded_traffic "
        "internet_ingestion_enabled internet_query_enabled http_application_routing_enabled",
    ),
    Setting(
        Stake.ISOLATION,
        Worse.OFF,
        "is_virtual_network_filter_enabled data_exfiltration_protection_enabled network_policy "
        "waf_configuration.enabled policy_settings.enabled ddos_protection_plan.enable "
        "firewall_policy_id web_application_firewall_policy_link_id internet_security_enabled "
        "outbound_network_access_restricted managed_virtual_network_enabled",
    ),
    Setting(Stake.ISOLATION, Leaves("prevention"), "firewall_mode policy_settings.mode"),
    Setting(
        Stake.ISOLATION, Climbs("deny alert off"), "threat_intel*_mode intrusion_detection.mode"
    ),
    Setting(
        Stake.ENCRYPTION,
        Worse.OFF,
        "https_only https_only_enabled https_traffic_only_enabled require_https *encrypted "
        "*encryption_enabled encryption_at_host_enabled encryption_in_transit_enabled ssl_enabled "
        "ssl_enforcement_enabled tls_enabled disk_encryption_set_id ^customer_managed_key "
        "https_redirect_enabled ldap_over_tls_enabled validate_certificate_* *cmk_key_vault_key_id "
        "*encryption_key_vault_key_id key_vault_key_identifier auto_key_rotation_enabled",
    ),
    Setting(
        Stake.ENCRYPTION,
        Worse.ON,
        "non_ssl_port_enabled allow_insecure_connections *ssl30* *tls10* *tls11* is_http_allowed "
        "tls_v1_enabled *_ciphers_enabled",
    ),
    Setting(Stake.ENCRYPTION, Becomes("http"), "http_listener.protocol"),
    Setting(Stake.ENCRYPTION, Worse.LOWER, "*min*_tls_version* tls_min_version"),
    Setting(Stake.ENCRYPTION, Becomes("1.[01] tls1_[01]"), "*min*_tls_version*"),
    Setting(Stake.ENCRYPTION, Climbs("disabled ftpsonly allallowed"), "ftps_state"),
    Setting(
        Stake.ENCRYPTION,
        Worse.OFF,
        "^value",
        _SERVER_SETTINGS,
        only={"name": "require_secure_transport"},
    ),
    Setting(Stake.LOGGING, Worse.OFF, "^value", _SERVER_SETTINGS, only={"name": "log_* *audit*"}),
    Setting(
        Stake.LOGGING,
        Worse.OFF,
        "audit_log_enabled logging_enabled log_monitoring_enabled ^oms_agent logging.read "
        "logging.write logging.delete *_logs_enabled logs.http_logs",
    ),
    Setting(Stake.LOGGING, Worse.FEWER, "enabled_log.category*"),
    Setting(Stake.LOGGING, Worse.OFF, "^enabled", "azurerm_*_auditing_policy azurerm_*_flow_log"),
    Setting(
        Stake.LOGGING,
        Worse.LOWER,
        "^retention_in_days",
        "azurerm_log_analytics_workspace* azurerm_application_insights",
    ),
    Setting(
        Stake.LOGGING,
        Worse.SHORTER,
        "^retention_in_days retention_policy.days",
        "azurerm_*_auditing_policy azurerm_*_flow_log",
    ),
    Setting(
        Stake.RECOVERY,
        Worse.OFF,
        "purge_protection_enabled soft_delete_enabled versioning_enabled *backup_enabled "
        "*delete_retention_policy ^immutability_policy ^high_availability backup.enabled",
    ),
    Setting(
        Stake.RECOVERY,
        Worse.LOWER,
        "soft_delete_retention_days backup_retention_* *delete_retention_policy.days "
        "short_term_retention_policy.retention_days retention_daily.count "
        "short_term_retention_days backup.retention_in_hours",
    ),
    Setting(Stake.RECOVERY, Climbs("locked unlocked disabled"), "^immutability"),
    Setting(Stake.RECOVERY, Climbs("readonly cannotdelete"), "^lock_level"),
    Setting(Stake.RECOVERY, Climbs("ragzrs gzrs ragrs grs zrs lrs"), "account_replication_type"),
    Setting(
        Stake.SAFEGUARD,
        Worse.OFF,
        "secure_boot_enabled vtpm_enabled azure_policy_enabled ^microsoft_defender "
        "threat_detection_policy.state trust_policy_enabled quarantine_policy_enabled "
        "malware_scanning_on_upload_enabled recurring_scans.enabled secret_rotation_enabled "
        "^alert_notifications ^alerts_to_admins",
    ),
    Setting(Stake.SAFEGUARD, Becomes("free"), "^tier", "azurerm_security_center_*_pricing"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^enforce", "azurerm_*_policy_assignment"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^expiration_date", "azurerm_key_vault_*"),
    Setting(Stake.SAFEGUARD, Worse.MORE, "disabled_alerts"),
    Setting(Stake.SAFEGUARD, Worse.MORE, "^not_scopes", "azurerm_*_policy_assignment"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^state", "azurerm_*_security_alert_policy"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "^enabled", "azurerm_monitor_*_alert"),
)

_MIRRORS = (
    Mirror(
        "azurerm_network_security_group",
        "security_rule",
        "azurerm_network_security_rule",
        "id",
        key="name",
        finds_attached=True,
        made_by_platform="microsoft.* databricks-* k8s-azure-lb_* securitycenter-jitrule*",
    ),
    Mirror(
        "azurerm_route_table",
        "route",
        "azurerm_route",
        "id",
        key="name",
        finds_attached=True,
        made_by_platform="microsoft.* aks-*",
    ),
    Mirror("azurerm_virtual_network", "subnet", "azurerm_subnet", "id", "id", "name", True),
    Mirror(
        "azurerm_key_vault",
        "access_policy",
        "azurerm_key_vault_access_policy",
        "key_vault_id",
        key="object_id",
        finds_attached=True,
    ),
    Mirror(
        "azurerm_virtual_network",
        "dns_servers",
        "azurerm_virtual_network_dns_servers",
        "virtual_network_id",
    ),
    *(
        Mirror("azurerm_storage_account", n, f"azurerm_storage_account_{n}", "storage_account_id")
        for n in ("network_rules", "queue_properties", "static_website", "customer_managed_key")
    ),
)

PROVIDER = ProviderTraits(
    "azurerm",
    _TYPES,
    expected=(
        ExpectedChange(
            ("azurerm_kubernetes_cluster*", "azurerm_*_scale_set"),
            ("node_count", "default_node_pool.node_count", "instances"),
            "an autoscaler moves this",
        ),
    ),
    settings=_SETTINGS,
    protections={
        Stake.PUBLIC_BLOCK: (
            "azurerm_storage_account_network_rules azurerm_*_security_group_association"
        ),
        Stake.ENCRYPTION: "azurerm_*_customer_managed_key azurerm_disk_encryption_set",
        Stake.LOGGING: (
            "azurerm_monitor_*diagnostic_setting azurerm_*_auditing_policy azurerm_*_flow_log"
        ),
        Stake.RECOVERY: (
            "azurerm_management_lock azurerm_backup_protected_* azurerm_backup_policy_* "
            "azurerm_data_protection_backup_instance_* azurerm_*_immutability_policy"
        ),
        Stake.SAFEGUARD: (
            "azurerm_*_policy_assignment azurerm_security_center_* azurerm_*_security_alert_policy "
            "azurerm_advanced_threat_protection azurerm_sentinel_alert_rule_*"
        ),
    },
    platform_set=(
        Attributes('^tags["hidden-link*"] ^tags["hidden-related*"] ^tags.ms-resource-usage'),
        Attributes("^tags.aks-managed-* ^tags.k8s-azure-*"),
    ),
    twins={
        "azurerm_application_gateway.enable_http2": "http2_enabled",
        "azurerm_key_vault.enable_rbac_authorization": "rbac_authorization_enabled",
        "azurerm_lb_nat_rule.enable_floating_ip": "floating_ip_enabled",
        "azurerm_lb_nat_rule.enable_tcp_reset": "tcp_reset_enabled",
        "azurerm_lb_outbound_rule.enable_tcp_reset": "tcp_reset_enabled",
        "azurerm_lb_rule.enable_floating_ip": "floating_ip_enabled",
        "azurerm_lb_rule.enable_tcp_reset": "tcp_reset_enabled",
        "azurerm_log_analytics_workspace.local_authentication_disabled": (
            "local_authentication_enabled"
        ),
        "azurerm_private_link_service.enable_proxy_protocol": "proxy_protocol_enabled",
        "azurerm_virtual_network_gateway.enable_bgp": "bgp_enabled",
        "azurerm_virtual_network_gateway_connection.enable_bgp": "bgp_enabled",
        "azurerm_windows_virtual_machine.enable_automatic_updates": "automatic_updates_enabled",
    },
    spellings={
        Spelling.AZURE_ID: "*",
        Spelling.AZURE_LOCATION: "location",
        Spelling.CASE: (
            "resource_group_name protocol direction access principal_id object_id tenant_id "
            "vm_size *_permissions"
        ),
    },
    mirrors=_MIRRORS,
    write_only=(
        WriteOnly("azurerm_mssql_server", "administrator_login_password"),
        WriteOnly("azurerm_*sql_flexible_server", "administrator_password"),
        WriteOnly(
            "azurerm_linux_virtual_machine azurerm_windows_virtual_machine", "admin_password"
        ),
    ),
    secrets=(
        Attributes(
            "app_settings connection_string.value *environment_variables secret.value env.value "
            'protected_settings custom_data user_data ^tags["hidden-link*"]'
        ),
        Attributes("^settings", "azurerm_virtual_machine*_extension"),
        Attributes("^value", "azurerm_app_configuration_key azurerm_automation_variable_*"),
        Attributes("^parameters_content", "azurerm_*_template_deployment"),
        Attributes("^parameters", "azurerm_logic_app_workflow"),
    ),
    cautions=(
        Caution(
            Guard.CAPACITY,
            "sets the size, and going back may restart it or not carry the load",
            "^sku_name ^sku ^size vm_size ^max_size_gb ^storage_mb ^throughput",
        ),
        Caution(
            Guard.IRREVERSIBLE,
            "cannot be turned off once it is on, nor back once it is locked",
            "purge_protection_enabled ^locked ^immutability_policy.state",
        ),
        Caution(
            Guard.ROLLBACK,
            "would go back to what was deployed before",
            "docker_image_name app_settings.WEBSITE_RUN_FROM_PACKAGE source_image_id",
        ),
        Caution(
            Guard.EXCLUSIVE,
            "would lose an entry that another team or service may rely on",
            "^access_policy ^subnet ^route",
            "azurerm_key_vault azurerm_virtual_network azurerm_route_table",
            only_removals=True,
        ),
    ),
)
