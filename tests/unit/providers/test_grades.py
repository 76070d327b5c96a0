"""Each provider's changes are graded by what they do, and by the way in which they go."""

import json

import pytest

from tests.support.plans import drifted, policy, resource, rule

SSH = {
    "name": "ssh",
    "direction": "Inbound",
    "access": "Allow",
    "destination_port_range": "22",
    "source_address_prefix": "10.0.0.0/24",
    "destination_address_prefix": "*",
}
OPEN = SSH | {"source_address_prefix": "*"}
FIREWALL = {"source_ranges": ["0.0.0.0/0"], "allow": [{"protocol": "tcp", "ports": ["443"]}]}
CLOSED = {"default_action": "Deny", "ip_rules": ["203.0.113.1"]}
FORCE_TLS = {"name": "rds.force_ssl", "value": "1"}
LOGGED = {"name": "log_connections", "value": "on"}
OWN_PODS = {"pod_selector": [{"match_labels": {}}]}
DENY = {"Effect": "Deny", "Action": "s3:*", "Resource": "*", "Principal": "*"}
READ = {"Action": "s3:GetObject", "Resource": "*"}


def nested(path, value):
    """Blocks are lists of one, as in a plan. A step after `:` is a map's key."""
    blocks, _, key = path.partition(":")
    *outer, name = blocks.split(".")
    values = {name: {key: value} if key else value}
    for block in reversed(outer):
        values = {block: [values]}
    return values


@pytest.fixture
def graded(findings_in):
    def grade(kind, was, now, **same):
        (found,) = findings_in(drifted(f"{kind}.a", same | was, same | now))
        return found

    return grade


# type, path, the safe value, the exposed one, and the grade of going from the first to the second
SETTINGS = [
    ("aws_db_instance", "deletion_protection", True, False, "high"),
    ("aws_db_instance", "backup_retention_period", 7, 0, "high"),
    ("aws_db_instance", "publicly_accessible", False, True, "critical"),
    ("aws_dynamodb_table", "point_in_time_recovery.enabled", True, False, "high"),
    ("aws_s3_bucket_versioning", "versioning_configuration.status", "Enabled", "Suspended", "high"),
    ("aws_s3_bucket_public_access_block", "block_public_acls", True, False, "critical"),
    ("aws_kms_key", "enable_key_rotation", True, False, "high"),
    ("aws_cloudwatch_log_group", "retention_in_days", 0, 30, "high"),
    ("aws_instance", "metadata_options.http_tokens", "required", "optional", "critical"),
    ("aws_db_snapshot", "shared_accounts", [], ["all"], "critical"),
    ("aws_transfer_server", "endpoint_type", "VPC", "PUBLIC", "critical"),
    ("aws_sagemaker_notebook_instance", "root_access", "Disabled", "Enabled", "critical"),
    ("aws_lb", "desync_mitigation_mode", "strictest", "monitor", "high"),
    ("aws_mq_broker", "logs.audit", True, False, "high"),
    ("aws_db_parameter_group", "parameter", [FORCE_TLS], [FORCE_TLS | {"value": "0"}], "high"),
    ("aws_api_gateway_domain_name", "security_policy", "TLS_1_2", "TLS_1_0", "high"),
    ("aws_kinesis_stream", "encryption_type", "KMS", "NONE", "high"),
    ("aws_lambda_function", "code_signing_config_arn", "arn:a", "", "high"),
    ("azurerm_firewall_policy", "intrusion_detection.mode", "Deny", "Off", "high"),
    ("azurerm_recovery_services_vault", "immutability", "Unlocked", "Disabled", "high"),
    ("google_cloudbuild_worker_pool", "worker_config.no_external_ip", True, False, "critical"),
    ("google_artifact_registry_repository", "docker_config.immutable_tags", True, False, "high"),
    ("aws_iam_role", "permissions_boundary", "arn:a", "", "critical"),
    ("aws_iam_policy", "policy", policy(READ, DENY), policy(READ), "critical"),
    ("azurerm_key_vault", "network_acls.default_action", "Deny", "Allow", "critical"),
    ("azurerm_storage_account", "network_rules", [CLOSED], [], "critical"),
    (
        "aws_eks_cluster",
        "vpc_config.public_access_cidrs",
        ["10.0.0.0/8"],
        ["0.0.0.0/0"],
        "critical",
    ),
    ("google_sql_database_instance", "settings.database_flags", [LOGGED], [], "high"),
    ("kubernetes_network_policy_v1", "spec.ingress", [], [{"from": [], "ports": []}], "critical"),
    ("kubernetes_network_policy_v1", "spec.ingress.from", [OWN_PODS], [], "critical"),
    ("azurerm_linux_web_app", "site_config.ip_restriction", [{"service_tag": "a"}], [], "critical"),
    ("azurerm_key_vault", "purge_protection_enabled", True, False, "high"),
    ("azurerm_storage_container", "container_access_type", "private", "blob", "critical"),
    ("azurerm_storage_account", "min_tls_version", "TLS1_2", "TLS1_0", "high"),
    ("azurerm_mssql_server", "public_network_access_enabled", False, True, "critical"),
    ("azurerm_mssql_firewall_rule", "start_ip_address", "203.0.113.1", "0.0.0.0", "critical"),
    ("azurerm_container_registry", "admin_enabled", False, True, "high"),
    ("azurerm_linux_web_app", "site_config.ftps_state", "FtpsOnly", "AllAllowed", "high"),
    (
        "azurerm_kubernetes_cluster",
        "api_server_access_profile.authorized_ip_ranges",
        ["203.0.113.0/24"],
        [],
        "critical",
    ),
    ("azuread_conditional_access_policy", "state", "enabled", "disabled", "critical"),
    ("azuread_application", "owners", ["a"], ["a", "b"], "critical"),
    (
        "google_storage_bucket_iam_binding",
        "members",
        ["user:a"],
        ["user:a", "allUsers"],
        "critical",
    ),
    ("google_storage_bucket", "public_access_prevention", "enforced", "inherited", "critical"),
    ("google_storage_bucket", "versioning.enabled", True, False, "high"),
    ("google_compute_instance", "network_interface.access_config", [], [{"a": "b"}], "critical"),
    ("google_compute_instance", "metadata:enable-oslogin", "TRUE", "FALSE", "high"),
    ("google_compute_firewall", "source_ranges", ["10.0.0.0/8"], ["0.0.0.0/0"], "critical"),
    ("google_compute_subnetwork", "log_config", [{"flow_sampling": 0.5}], [], "high"),
    (
        "google_project_iam_policy",
        "policy_data",
        json.dumps({"bindings": [{"role": "a", "members": ["user:a"]}]}),
        json.dumps({"bindings": [{"role": "a", "members": ["user:a", "user:b"]}]}),
        "critical",
    ),
    ("kubernetes_service_v1", "spec.type", "ClusterIP", "LoadBalancer", "critical"),
    ("kubernetes_service", "spec.type", "ClusterIP", "NodePort", "high"),
    ("kubernetes_daemon_set_v1", "spec.template.spec.host_network", False, True, "critical"),
    ("kubernetes_pod_v1", "spec.security_context.run_as_non_root", True, False, "high"),
    ("kubernetes_cluster_role_v1", "rule.verbs", ["get"], ["get", "delete"], "critical"),
    (
        "kubernetes_namespace_v1",
        "metadata.labels:pod-security.kubernetes.io/enforce",
        "restricted",
        "privileged",
        "high",
    ),
    ("kubernetes_manifest", "object:spec", {"hostPID": False}, {"hostPID": True}, "critical"),
    ("github_repository", "visibility", "private", "public", "critical"),
    ("github_team_repository", "permission", "pull", "admin", "critical"),
    ("github_branch_protection", "allows_force_pushes", False, True, "high"),
    ("github_repository_ruleset", "enforcement", "active", "evaluate", "high"),
    (
        "github_branch_protection",
        "required_pull_request_reviews.required_approving_review_count",
        2,
        1,
        "high",
    ),
]


@pytest.mark.parametrize(("kind", "path", "safe", "exposed", "severity"), SETTINGS)
def test_removing_a_protection_is_grave_and_adding_it_is_not(
    findings_in, kind, path, safe, exposed, severity
):
    production = {"tags": {"env": "prod"}}
    safe, exposed = (nested(path, value) | production for value in (safe, exposed))
    found = findings_in(drifted(f"{kind}.a", safe, exposed), drifted(f"{kind}.b", exposed, safe))
    assert {f["address"][-1]: f["severity"] for f in found} == {"a": severity, "b": "medium"}
    assert not any("guess" in f["rule"] or "production" in f["rule"] for f in found)


@pytest.mark.parametrize(
    ("was", "now", "is_open"),
    [
        (SSH, OPEN, True),
        (SSH, SSH | {"source_address_prefix": "Internet"}, True),
        (OPEN | {"access": "Deny"}, OPEN, True),
        (OPEN, OPEN | {"destination_port_range": "3389"}, True),
        (None, OPEN, True),
        (None, OPEN | {"access": "Deny"}, False),
        (None, OPEN | {"direction": "Outbound", "destination_address_prefix": "0.0.0.0/0"}, False),
        (SSH | {"access": "Deny"}, OPEN | {"access": "Deny"}, False),
        (SSH, SSH | {"destination_port_range": "3389"}, False),
        (OPEN, SSH, False),
    ],
)
def test_a_rule_opens_to_the_world_only_if_it_lets_traffic_in(graded, was, now, is_open):
    sides = ({"security_rule": [rule] if rule else []} for rule in (was, now))
    found = graded("azurerm_network_security_group", *sides)
    assert ("world-open" in found["rule"], found["severity"] == "critical") == (is_open, is_open)


@pytest.mark.parametrize(
    ("edit", "severity"),
    [
        ({"allow": [{"protocol": "tcp", "ports": ["443", "22"]}]}, "critical"),
        ({"allow": [{"protocol": "tcp", "ports": []}]}, "critical"),
        ({"allow": [{"protocol": "tcp", "ports": ["22"]}]}, "critical"),
        ({"allow": [{"protocol": "all", "ports": []}]}, "critical"),
        ({"source_ranges": ["10.0.0.0/8"]}, "medium"),
    ],
)
def test_a_firewall_that_is_open_already(graded, edit, severity):
    assert graded("google_compute_firewall", FIREWALL, FIREWALL | edit)["severity"] == severity


@pytest.mark.parametrize(
    ("ranges", "severity"),
    [
        (["10.0.0.0/8"], "medium"),
        (["10.1.0.0/16"], "medium"),
        (["198.51.100.0/24"], "high"),
        (["0.0.0.0/0"], "critical"),
    ],
)
def test_an_allowlist_that_keeps_a_range(graded, ranges, severity):
    path = "api_server_access_profile.authorized_ip_ranges"
    was, now = nested(path, ["203.0.113.0/24", "10.0.0.0/8"]), nested(path, ranges)
    assert graded("azurerm_kubernetes_cluster", was, now)["severity"] == severity


@pytest.mark.parametrize(
    ("effect", "was", "now", "severity"),
    [
        ("Allow", [], ["o-1"], "medium"),
        ("Allow", ["o-1", "o-2"], ["o-1"], "medium"),
        ("Allow", ["o-1"], ["o-2"], "critical"),
        ("Allow", ["o-1"], ["o-1", "o-2"], "critical"),
        ("Allow", ["o-1"], [], "critical"),
        ("Deny", [], ["o-1"], "critical"),
    ],
)
@pytest.mark.parametrize(("name", "is_listed"), [({}, True), ({"Sid": "a"}, True), ({}, False)])
def test_a_policys_condition(graded, name, is_listed, effect, was, now, severity):
    def holding(values):
        condition = {"Condition": {"StringEquals": {"aws:PrincipalOrgID": values}}}
        statement = READ | name | {"Effect": effect} | (condition if values else {})
        return {"policy": json.dumps({"Statement": [statement] if is_listed else statement})}

    assert graded("aws_iam_policy", holding(was), holding(now))["severity"] == severity


def test_new_code_for_a_network_is_low_unless_the_cloud_is_more_open(findings_in):
    def pending(kind, name, live, declared):
        return resource(f"{kind}.a", {name: [live]}, declared={name: [declared]}, code=[name])

    found = findings_in(
        pending("google_compute_firewall", "source_ranges", "0.0.0.0/0", "10.0.0.0/8"),
        pending("azurerm_subnet", "address_prefixes", "10.0.1.0/24", "10.0.2.0/24"),
    )
    assert [finding["severity"] for finding in found] == ["critical", "low"]


@pytest.mark.parametrize(
    ("kind", "severity"),
    [
        ("azurerm_postgresql_flexible_server", "high"),
        ("azurerm_management_lock", "high"),
        ("google_bigquery_table", "high"),
        ("kubernetes_network_policy", "high"),
        ("github_repository_ruleset", "high"),
        ("aws_backup_plan", "high"),
        ("github_issue_label", "medium"),
    ],
)
def test_a_deletion(findings_in, kind, severity):
    (found,) = findings_in(resource(f"{kind}.a", None, {"id": "a"}, {}))
    assert (found["kind"], found["severity"]) == ("deleted", severity)


@pytest.mark.parametrize(
    ("was", "now", "severity"),
    [
        ({"rule": []}, {"rule": [{"from": "0.0.0.0/0"}]}, "critical"),
        ({"rule": []}, {"rule": [{"destination": "0.0.0.0/0"}]}, "medium"),
        ({"principals": ["a"]}, {"principals": ["a", "*"]}, "critical"),
        ({"delete_protection": True}, {"delete_protection": False}, "high"),
        ({"skip_tls_verify": False}, {"skip_tls_verify": True}, "high"),
        ({"skip_tls_verify": True}, {"skip_tls_verify": False}, "medium"),
    ],
)
def test_any_other_provider_is_guessed_at(graded, was, now, severity):
    found = graded("other_thing", was, now)
    assert (found["severity"], found["rule"].endswith("(a guess)")) == (severity, True)


def test_the_keys_of_a_config_map_say_nothing_of_its_risk(graded):
    sides = ({"data": {"ssl": a, "cidr": b}} for a, b in (("on", "::1"), ("off", "0.0.0.0/0")))
    assert graded("kubernetes_config_map_v1", *sides)["severity"] == "medium"


def test_a_stopped_instance_is_medium_even_in_production(findings_in):
    running = {"associate_public_ip_address": True, "instance_state": "running"}
    stopped = {"associate_public_ip_address": False, "instance_state": "stopped"}
    tags = {"tags": {"env": "prod"}}
    code = ["associate_public_ip_address"]
    declared = stopped | tags | {code[0]: True}
    (found,) = findings_in(
        resource("aws_instance.a", stopped | tags, running | tags, declared, code)
    )
    assert found["severity"] == "medium"


def test_the_environment_comes_from_default_tags_and_labels(findings_in):
    tagged = {"tags": {}, "tags_all": {"Environment": "prod"}}
    labelled = {"labels": {"env": "prod"}}
    found = findings_in(
        drifted("aws_instance.a", tagged | {"size": 1}, tagged | {"size": 2}),
        drifted("aws_instance.b", tagged | {"size": 1}, {"tags": {}, "tags_all": {}, "size": 2}),
        drifted("aws_takes_no_tags.a", {"size": 1}, {"size": 2}),
        drifted("google_compute_disk.a", labelled | {"size": 1}, labelled | {"size": 2}),
    )
    assert [(f["environment"], f["severity"]) for f in found] == [("prod", "high")] * 4


def statement(**fields):
    return {"policy": policy({"Action": "s3:GetObject", "Resource": "arn:a"} | fields)}


def admits(*sources):
    return {"ingress": [rule(9090, *sources)] if sources else []}


@pytest.mark.parametrize(
    ("kind", "was", "now", "severity"),
    [
        ("aws_security_group", admits(), admits("10.20.0.0/16"), "high"),
        ("aws_security_group", admits(), admits("0.0.0.0/1", "128.0.0.0/1"), "critical"),
        ("aws_security_group", admits("0.0.0.0/0"), admits("10.0.0.0/8"), "high"),
        ("aws_iam_policy", statement(), statement(Action=["s3:GetObject", "s3:PutObject"]), "high"),
        (
            "aws_iam_policy",
            statement(),
            statement(Action=["s3:GetObject", "iam:PassRole"]),
            "critical",
        ),
        ("aws_iam_policy", statement(), statement(Action="s3:*"), "critical"),
        ("aws_iam_policy", statement(Action="*", Resource="*"), statement(), "medium"),
        ("aws_kms_key", statement(Principal="1"), statement(Principal=["1", "2"]), "critical"),
        ("aws_s3_bucket_policy", statement(Principal="*"), statement(Principal="1"), "medium"),
        ("aws_s3_bucket_acl", {"acl": "public-read"}, {"acl": "private"}, "medium"),
        ("aws_s3_bucket_acl", {"acl": "private"}, {"acl": "public-read"}, "critical"),
        (
            "google_storage_bucket_iam_binding",
            {"members": ["allUsers"]},
            {"members": ["a"]},
            "medium",
        ),
        ("okta_group_role", {"role_type": "READ_ONLY"}, {"role_type": "SUPER_ADMIN"}, "critical"),
        ("okta_policy_rule_signon", {"mfa_required": True}, {"mfa_required": False}, "high"),
        ("okta_app_signon_policy_rule", {"factor_mode": "2FA"}, {"factor_mode": "1FA"}, "high"),
        ("auth0_guardian", {"policy": "all-applications"}, {"policy": "never"}, "high"),
        ("keycloak_user_roles", {"role_ids": ["a"]}, {"role_ids": ["a", "b"]}, "critical"),
    ],
)
def test_by_who_gains_what(graded, kind, was, now, severity):
    assert graded(kind, was, now)["severity"] == severity
