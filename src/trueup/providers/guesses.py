"""Fallback settings that go by names and values, for whatever no provider's module lists."""

from trueup.model.drift.assessment import Stake
from trueup.providers.traits import Becomes, Climbs, Leaves, Setting, Worse

_NOT_ADMITTING = {
    "access": "deny*",
    "action": "deny* block drop reject",
    "effect": "deny",
    "direction": "egress out*",
    "type": "egress",
}
_PRINCIPALS = "*principal* member members *grantee* role roles user users subject subjects"
_ANYONE = "[*] public everyone anyone anonymous allusers allauthenticatedusers system:anonymous"

# Only the first that fits an attribute counts, with any about privilege, so
# `skip_tls_verify` is not read as a protection.
GUESSES = (
    # A stack gives a load balancer's settings as keys and values.
    Setting(
        Stake.ISOLATION,
        Worse.ON,
        "load_balancer_attributes.value",
        only={"key": "waf.fail_open.enabled"},
    ),
    Setting(
        Stake.ENCRYPTION,
        Worse.ON,
        "*insecure* skip_*verif* *skip_tls* *skip_ssl* disable_ssl disable_tls *encrypt*_disabled "
        "disable_*encrypt* *unencrypted* *non_ssl*",
    ),
    Setting(Stake.PUBLIC_BLOCK, Worse.OFF, "block_public_* deny_public_* disable_public_*"),
    Setting(Stake.LOGGING, Worse.ON, "disable_*logging *logging_disabled"),
    Setting(Stake.RECOVERY, Worse.ON, "disable_*protection *protection_disabled"),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ON,
        "public is_public publicly_accessible *public_access *public_access_enabled "
        "public_network_access*",
    ),
    Setting(Stake.ANY_PRINCIPAL, Worse.ON, "allow_anonymous* anonymous_access* allow_unauth*"),
    Setting(Stake.ANY_PRINCIPAL, Becomes("public public-*"), "visibility *visibility_level acl"),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.SOURCES,
        "source_address* source_range* source_ip* source_cidr* remote_ip_prefix allowed_ip* "
        "allowed_cidr* authorized_ip* authorized_network* ip_allow* ip_whitelist* trusted_ips",
        unless=_NOT_ADMITTING,
    ),
    Setting(Stake.ANY_PRINCIPAL, Becomes(_ANYONE), _PRINCIPALS, unless=_NOT_ADMITTING),
    Setting(
        Stake.PRIVILEGE,
        Worse.ON,
        "superuser admin is_admin privileged create_role bypass_* with_grant_option "
        "with_admin_option",
    ),
    Setting(
        Stake.PRIVILEGE,
        Worse.MORE,
        "privileges permissions scopes capabilities admins admin_roles role_ids role_names "
        "*realm_roles composite_roles ^roles *redirect_uris ^callbacks",
    ),
    Setting(Stake.PRIVILEGE, Becomes("*admin *administrator *owner root"), "role role_type"),
    Setting(Stake.PERMISSION, Worse.MORE, "^members ^users ^user_ids ^group_ids ^groups"),
    Setting(Stake.ANY_PRINCIPAL, Worse.ON, "registration_allowed"),
    Setting(Stake.ANY_PRINCIPAL, Worse.OFF, "disable_signup"),
    Setting(Stake.AUTHENTICATION, Climbs("2fa 1fa"), "factor_mode"),
    Setting(Stake.AUTHENTICATION, Leaves("all-applications"), "^policy", "auth0_guardian"),
    Setting(Stake.AUTHENTICATION, Leaves("deny"), "^access", "okta_*_rule*"),
    Setting(Stake.AUTHENTICATION, Leaves("active"), "^status", "okta_*policy* okta_authenticator"),
    Setting(Stake.AUTHENTICATION, Becomes("anywhere"), "network_connection"),
    Setting(Stake.AUTHENTICATION, Worse.MORE, "users_excluded groups_excluded grant_types"),
    Setting(Stake.AUTHENTICATION, Worse.LOWER, "password_min_* password_history* min*_password_*"),
    Setting(Stake.AUTHENTICATION, Worse.ON, "implicit_flow_enabled direct_access_grants_enabled"),
    Setting(
        Stake.AUTHENTICATION,
        Worse.OFF,
        "mfa mfa_enabled *require*_mfa mfa_required *two_factor* require_auth* "
        "brute_force_* pkce_required verify_email",
    ),
    Setting(
        Stake.ENCRYPTION,
        Worse.OFF,
        "*encrypted *encrypt*_enabled enable_*encrypt* encryption encrypt *https_only require_ssl "
        "require_tls require_https enforce_https force_https force_ssl always_use_https ssl tls "
        "ssl_enabled tls_enabled verify_ssl verify_tls ssl_verify tls_verify "
        "*https_traffic_only",
    ),
    Setting(Stake.ENCRYPTION, Worse.LOWER, "min*_tls_version tls_min*_version"),
    Setting(Stake.ENCRYPTION, Becomes("http"), "^protocol entry_protocol listener.protocol"),
    Setting(Stake.CODE, Worse.OTHER, "user_data user_data_base64 custom_data startup_script"),
    Setting(Stake.CODE, Worse.ON, "*container*.image"),  # one more container, not another image
    Setting(Stake.CODE, Worse.OTHER, "*container*.command *container*.entry_point image_config.*"),
    Setting(Stake.PERMISSION, Worse.OFF, "role_based_access_control.enabled rbac_enabled"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "auto_upgrade"),
    Setting(Stake.LOGGING, Worse.OFF, "*logging_enabled enable_*logging *audit*_enabled"),
    Setting(
        Stake.RECOVERY,
        Worse.OFF,
        "*_protection *_protection_enabled protected *backup*_enabled enable_*backup* backups "
        "versioning_enabled versioning.enabled *point_in_time_recovery* pit_enabled",
    ),
    Setting(Stake.RECOVERY, Worse.LOWER, "backup_retention*"),
    Setting(Stake.EXPIRY, Worse.ON, "time_to_live*.enabled"),
    Setting(
        Stake.EXPIRY,
        Worse.SHORTER,
        "*retention *retention_days *retention_in_* *retention_period* *retention_seconds "
        "*retention_duration *retention_hours delete_after* expire_after*",
    ),
)
