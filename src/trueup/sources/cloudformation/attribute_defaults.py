"""The values that Elastic Load Balancing gives the attributes which a template leaves out."""

from typing import Any

_OFF = (
    "access_logs.s3.enabled connection_logs.s3.enabled health_check_logs.s3.enabled "
    "deletion_protection.enabled zonal_shift.config.enabled waf.fail_open.enabled "
    "routing.http.drop_invalid_header_fields.enabled routing.http.preserve_host_header.enabled "
    "routing.http.x_amzn_tls_version_and_cipher_suite.enabled routing.http.xff_client_port.enabled "
    "lambda.multi_value_headers.enabled stickiness.enabled proxy_protocol_v2.enabled"
)
_HEALTH = "target_group_health.{}.minimum_healthy_targets.{}"
_DEFAULTS = {
    **dict.fromkeys(_OFF.split(), "false"),
    "client_keep_alive.seconds": "3600",
    "deregistration_delay.timeout_seconds": "300",
    "dns_record.client_routing_policy": "any_availability_zone",
    "idle_timeout.timeout_seconds": "60",
    "load_balancing.algorithm.anomaly_mitigation": "off",
    "load_balancing.algorithm.type": "round_robin",
    "routing.http.desync_mitigation_mode": "defensive",
    "routing.http.response.server.enabled": "true",
    "routing.http.xff_header_processing.mode": "append",
    "routing.http2.enabled": "true",
    "secondary_ips.auto_assigned.per_subnet": "0",
    "slow_start.duration_seconds": "0",
    "stickiness.app_cookie.duration_seconds": "86400",
    "stickiness.lb_cookie.duration_seconds": "86400",
    "target_failover.on_deregistration": "no_rebalance",
    "target_failover.on_unhealthy": "no_rebalance",
    "target_health_state.unhealthy.connection_termination.enabled": "true",
    "target_health_state.unhealthy.draining_interval_seconds": "0",
    "tcp.idle_timeout.seconds": "350",
    **{_HEALTH.format(use, "count"): "1" for use in ("dns_failover", "unhealthy_state_routing")},
    **{
        _HEALTH.format(use, "percentage"): "off"
        for use in ("dns_failover", "unhealthy_state_routing")
    },
}
_EMPTY_ENDINGS = (".bucket", ".prefix", ".header_name", ".header_value", ".cookie_name")
_STICKINESS = {"HTTP": "lb_cookie", "HTTPS": "lb_cookie", "GENEVE": "source_ip_dest_ip_proto"}


def default_of(key: str, resource_type: str, properties: dict[str, Any]) -> str | None:
    """Give None where the default is not known. Some depend on the resource's other properties."""
    protocol = str(properties.get("Protocol", "HTTP")).upper()
    match key:
        case "load_balancing.cross_zone.enabled" if resource_type.endswith("TargetGroup"):
            return "use_load_balancer_configuration"
        case "load_balancing.cross_zone.enabled":
            return _text(properties.get("Type", "application") == "application")
        case "ipv6.deny_all_igw_traffic":
            return _text(properties.get("Scheme") == "internal")
        case "stickiness.type":
            return _STICKINESS.get(protocol, "source_ip")
        case "preserve_client_ip.enabled":
            return _text(properties.get("TargetType") != "ip" or protocol not in ("TCP", "TLS"))
        case "deregistration_delay.connection_termination.enabled":
            return _text("UDP" in protocol)
    return "" if key.endswith(_EMPTY_ENDINGS) else _DEFAULTS.get(key)


def _text(flag: bool) -> str:
    return str(flag).lower()
