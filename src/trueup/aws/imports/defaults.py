"""The values that AWS chooses when code leaves an argument out.

A plan shows the provider's own defaults. It cannot show AWS's: for an argument that is both
optional and computed, the provider accepts whatever is live. So these are listed here, by dotted
path. An argument with no row is written unless it is empty, which is wordy but never wrong.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from trueup.diff.normalise import as_list

Values = Mapping[str, Any]
Test = Callable[[Any, Values], bool]  # of a value and all of its resource's values


def _assigned(value: Any, resource: Values) -> bool:
    return True


def _follows_from(*others: str) -> Test:
    return lambda _, resource: any(resource.get(name) for name in others)


def _starts_with(*starts: str) -> Test:
    return lambda value, _: str(value).startswith(starts)


def _is_own(name: str, template: str = "{}") -> Test:
    return lambda value, resource: value == template.format(resource.get(name))


def _is_own_account(value: Any, resource: Values) -> bool:
    return f":{value}:" in str(resource.get("arn"))


def _is_default_key_policy(policy: str, key: Values) -> bool:
    _, partition, _, _, account, *_ = key["arn"].split(":")
    root = {"AWS": f"arn:{partition}:iam::{account}:root"}
    usual = {"Effect": "Allow", "Principal": root, "Action": "kms:*", "Resource": "*"}
    statements = as_list(json.loads(policy).get("Statement"))
    return [{k: v for k, v in one.items() if k != "Sid"} for one in statements] == [usual]


def _is_default_endpoint_policy(policy: str, endpoint: Values) -> bool:
    usual = {"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}
    return bool(json.loads(policy).get("Statement") == [usual])


def _has_fixed_addresses(resource: Values) -> bool:
    mappings = resource.get("subnet_mapping") or ()
    return any(m.get("allocation_id") or m.get("private_ipv4_address") for m in mappings)


# Arguments that may be null in the state after an import. Nobody can remove one in the cloud.
UNREAD_BY_IMPORT = {
    "aws_iam_server_certificate": ("private_key",),
    "aws_key_pair": ("public_key",),
    "aws_lambda_function": ("filename",),
    "aws_nat_gateway": ("allocation_id", "subnet_id"),
}
_EVERY_TYPE: dict[str, Any] = {
    **dict.fromkeys(("id", "arn", "region", "tags_all"), _assigned),
    **dict.fromkeys(("name_prefix", "bucket_prefix", "identifier_prefix"), _assigned),
    "availability_zone_id": _follows_from("availability_zone"),
    "ip_address_type": "ipv4",
    "catalog_id": _is_own_account,
}
_DATABASE = {
    "network_type": "IPV4",
    "database_insights_mode": "standard",
    "engine_lifecycle_support": "open-source-rds-extended-support",
}
_BY_TYPE: dict[str, dict[str, Any]] = {
    "aws_acm_certificate": {
        "key_algorithm": "RSA_2048",
        "options.export": "DISABLED",
        "subject_alternative_names": lambda names, own: names == [own.get("domain_name")],
    },
    "aws_api_gateway_rest_api": {
        "api_key_source": "HEADER",
        "endpoint_configuration.ip_address_type": "ipv4",
    },
    "aws_autoscaling_group": {
        "availability_zones": _follows_from("vpc_zone_identifier"),
        "default_cooldown": 300,
        "desired_capacity": _assigned,  # the group moves it, and an apply would move it back
        "health_check_type": "EC2",
        "launch_template.name": _assigned,
        "service_linked_role_arn": lambda arn, _: arn.endswith("/AWSServiceRoleForAutoScaling"),
        "traffic_source": _follows_from("target_group_arns", "load_balancers"),
    },
    "aws_cloudwatch_log_group": {"log_group_class": "STANDARD"},
    "aws_codepipeline": {"stage.action.run_order": 1},
    "aws_cognito_user_pool": {
        **dict.fromkeys(("email_verification_message", "email_verification_subject"), _assigned),
        "sms_verification_message": _assigned,  # these three repeat the template
        "password_policy.temporary_password_validity_days": 7,
        "user_pool_tier": "ESSENTIALS",
    },
    "aws_db_instance": {
        **_DATABASE,
        "availability_zone": _follows_from("multi_az"),
        "backup_target": "region",
        "option_group_name": _starts_with("default:"),
        "parameter_group_name": _starts_with("default."),
    },
    "aws_db_proxy": {"idle_client_timeout": 1800},
    "aws_efs_file_system": {"creation_token": _assigned, "performance_mode": "generalPurpose"},
    "aws_efs_mount_target": {"ip_address": _assigned},
    "aws_eip": {
        "network_interface": _assigned,
        "network_border_group": _is_own("region"),
        "public_ipv4_pool": "amazon",
        "vpc": _assigned,
    },
    "aws_eks_node_group": {"capacity_type": "ON_DEMAND", "release_version": _assigned},
    "aws_flow_log": {"log_group_name": _follows_from("log_destination")},
    "aws_instance": {
        "availability_zone": _follows_from("subnet_id"),
        "capacity_reservation_specification.capacity_reservation_preference": "open",
        **dict.fromkeys(("cpu_options", "cpu_core_count", "cpu_threads_per_core"), _assigned),
        "instance_initiated_shutdown_behavior": "stop",
        "maintenance_options.auto_recovery": "default",
        "metadata_options.instance_metadata_tags": "disabled",
        "primary_network_interface": _assigned,
        "private_dns_name_options.hostname_type": "ip-name",
        **dict.fromkeys(("private_ip", "ipv6_addresses"), _assigned),
        "root_block_device.tags_all": _assigned,
        "security_groups": _follows_from("vpc_security_group_ids"),
        "tenancy": "default",
    },
    "aws_kinesis_firehose_delivery_stream": dict.fromkeys(
        ("destination_id", "version_id"), _assigned
    ),
    "aws_kms_key": {"policy": _is_default_key_policy},
    "aws_lambda_function": {
        "architectures": ["x86_64"],
        **dict.fromkeys(("code_sha256", "source_code_hash"), _assigned),
        "ephemeral_storage.size": 512,
        "logging_config": lambda blocks, own: all(
            (block["log_format"], block["log_group"]) == ("Text", f"/aws/lambda/{own['id']}")
            for block in blocks
        ),
        "tracing_config": [{"mode": "PassThrough"}],
    },
    "aws_launch_template": {"default_version": _assigned},
    "aws_lb": {
        "subnet_mapping": lambda _, own: not _has_fixed_addresses(own),
        "subnets": lambda _, own: _has_fixed_addresses(own),
    },
    "aws_lb_listener": {
        "default_action.order": _assigned,
        "tcp_idle_timeout_seconds": 350,
        "routing_http_response_server_enabled": True,
    },
    "aws_lb_listener_rule": {"action.order": _assigned},
    "aws_lb_target_group": {
        "health_check.matcher": "200",
        "health_check.path": "/",
        "health_check.timeout": 5,
        "load_balancing_algorithm_type": "round_robin",
        "load_balancing_anomaly_mitigation": "off",
        "load_balancing_cross_zone_enabled": "use_load_balancer_configuration",
        "protocol_version": "HTTP1",
        "stickiness": lambda blocks, _: not any(block.get("enabled") for block in blocks),
    },
    "aws_nat_gateway": {
        "availability_mode": "zonal",
        **dict.fromkeys(("private_ip", "secondary_private_ip_addresses"), _assigned),
        "vpc_id": _follows_from("subnet_id"),
    },
    "aws_rds_cluster": {
        **_DATABASE,
        **dict.fromkeys(("cluster_members", "cluster_identifier_prefix"), _assigned),
        "db_cluster_parameter_group_name": _starts_with("default."),
    },
    "aws_route": {"instance_id": _assigned},
    "aws_s3_bucket": {"bucket_namespace": "global"},
    "aws_s3_bucket_lifecycle_configuration": {
        "transition_default_minimum_object_size": "all_storage_classes_128K"
    },
    "aws_scheduler_schedule": {"group_name": "default"},
    "aws_sqs_queue": {"kms_data_key_reuse_period_seconds": 300, "sqs_managed_sse_enabled": True},
    "aws_subnet": {"private_dns_hostname_type_on_launch": "ip-name"},
    "aws_vpc": {
        "ipv6_cidr_block": _follows_from("assign_generated_ipv6_cidr_block"),
        "ipv6_cidr_block_network_border_group": _is_own("region"),
    },
    "aws_vpc_endpoint": {
        "dns_options.dns_record_ip_type": lambda kind, _: kind in ("ipv4", "service-defined"),
        "policy": _is_default_endpoint_policy,
        "service_region": _is_own("region"),
        "subnet_configuration": _assigned,
    },
    "aws_vpc_peering_connection": {
        "peer_owner_id": _is_own("owner_id"),
        "peer_region": _is_own("region"),
    },
    "aws_vpn_connection": {"preshared_key_storage": "Standard"},
}


def is_default(resource_type: str, path: str, value: Any, resource: Values) -> bool | None:
    """Whether AWS would choose this value by itself. None where no row says."""
    row = _BY_TYPE.get(resource_type, {}).get(path, _EVERY_TYPE.get(path))
    if row is None:
        return None
    return bool(row(value, resource) if callable(row) else row == value)


def as_written(resource_type: str, live: Values) -> dict[str, Any]:
    """Spell the values that the provider reads in one form and accepts only in another."""
    values = dict(live)
    if resource_type == "aws_iam_openid_connect_provider":
        values["url"] = "https://" + live["url"].removeprefix("https://")
    if resource_type in ("aws_lb_listener", "aws_lb_listener_rule"):
        name = "action" if "action" in live else "default_action"
        values[name] = [_with_one_target(action) for action in live[name]]
    return values


def _with_one_target(action: Values) -> Values:
    """AWS repeats a forward to one target group as a `forward` block."""
    is_sticky = any(s.get("enabled") for f in action.get("forward") or () for s in f["stickiness"])
    return {**action, "forward": []} if action.get("target_group_arn") and not is_sticky else action


def placeholders(resource_type: str, live: Values) -> dict[str, str]:
    """Arguments that the provider demands, and that have no value in AWS."""
    if resource_type == "aws_lambda_function":
        return {} if live.get("image_uri") else {"filename": f"{live['function_name']}.zip"}
    if resource_type in ("aws_key_pair", "aws_iam_server_certificate"):
        return dict.fromkeys(UNREAD_BY_IMPORT[resource_type], "")
    return {}
