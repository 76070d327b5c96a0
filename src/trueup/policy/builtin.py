"""How a change is graded when trueup.yaml says nothing."""

import re
from dataclasses import dataclass
from functools import lru_cache

from trueup.model.drift.change_kinds import is_reordering, order_counts
from trueup.model.drift.finding import (
    SECURITY_CATEGORIES,
    Category,
    Change,
    Finding,
    Kind,
    Risk,
    Severity,
)
from trueup.model.paths import names_in, split_path
from trueup.policy.direction import is_private_range
from trueup.policy.exposure import opens_to_world
from trueup.policy.harm import is_controllers_rule
from trueup.providers import has_matching_pattern, provider_of, traits_of


@dataclass(frozen=True, slots=True)
class Grade:
    category: Category
    severity: Severity
    rule: str


# The first pattern that matches an attribute's path gives its category.
_BY_ATTRIBUTE = {
    Category.COSMETIC: r"^(tags?|labels)(\.|$)|(^|\.)(description|comment|display_name)$",
    Category.IDENTITY: (
        r"^(policy|access_polic(y|ies)|resource_policy|policy_document|assume_role_policy|acl|grant"
        r"|inline_policy|managed_policy_arns|permissions_boundary|iam_\w+|role|principals?)(\.|$)"
        r"|role_arn$|authorization_type$"
    ),
    Category.ENCRYPTION: (
        r"encrypt|kms_|(^|[._])(sse|ssl|tls)([._]|$)|key_rotation|logging|access_logs|logs?_export"
        r"|log_types|log_file_validation"
    ),
    Category.NETWORK: (
        r"ingress|egress|cidr|public|security_group|subnet_ids|^route(\.|$)|source_dest_check"
        r"|^internal$|firewall|source_ranges|ip_rules|gateway_id|network_interface_id"
    ),
    Category.CAPACITY: r"desired_|(min|max)_size|capacity|_count$|concurren|scaling|replicas$",
    Category.COST: (
        r"(instance|node|volume|storage|machine)_(type|class)|(memory|volume|disk)_size|^size$"
        r"|allocated_storage|billing_mode|iops|throughput|^(cpu|memory|sku\w*)$"
    ),
}
# For types with no row, from any provider.
_BY_TYPE = {
    Category.IDENTITY: (
        r"_iam_|_role_assignment|_permission$|_ssoadmin_|_organizations_policy"
        r"|(bucket|queue|topic|repository|key|secret|resource|system|endpoint|access)_policy$"
    ),
    Category.ENCRYPTION: r"encryption|_kms_|logging|cloudtrail|guardduty|_config_configuration",
    Category.NETWORK: r"security_(group|rule)|firewall|network_acl|_route|_waf|public_access",
}
_BY_RISK = {
    Risk.PUBLIC: Grade(Category.IDENTITY, Severity.CRITICAL, "world-open"),
    Risk.ACCESS: Grade(Category.IDENTITY, Severity.CRITICAL, "identity"),
    Risk.DATA_OUT: Grade(Category.NETWORK, Severity.HIGH, "sends-data-elsewhere"),
    Risk.TRAFFIC: Grade(Category.NETWORK, Severity.HIGH, "routes-traffic"),
    Risk.CODE: Grade(Category.IDENTITY, Severity.HIGH, "runs-code"),
    Risk.DATA_LOSS: Grade(Category.OTHER, Severity.HIGH, "deletes-data"),
    Risk.OVERWRITE: Grade(Category.ENCRYPTION, Severity.HIGH, "secret-overwritten"),
    Risk.MINOR: Grade(Category.OTHER, Severity.MEDIUM, "other"),
}

_NODE_PORTS = range(30000, 32768)
_WEB_PORTS = (80, 443, 8080, 8443)


def is_kept_by_controller(change: Change) -> bool:
    """Anyone can write a controller's description, so the rule must also be one that it makes.

    From outside the private ranges, that is a node port, a web port or path MTU discovery.
    """
    if not is_controllers_rule(change):
        return False
    rule = change.live
    sources = [*(rule.get("cidr_blocks") or ()), *(rule.get("ipv6_cidr_blocks") or ())]
    if all(map(is_private_range, sources)):
        return True
    protocol, low, high = (rule.get(name) for name in ("protocol", "from_port", "to_port"))
    if protocol == "icmp":
        return (low, high) == (3, 4)
    is_web = low == high and low in _WEB_PORTS
    return protocol in ("tcp", "udp") and (is_web or (low in _NODE_PORTS and high in _NODE_PORTS))


def grade(finding: Finding, change: Change | None, production: bool) -> Grade:
    found = _real_grade(finding, change, production)
    if finding.kind is not Kind.UNAPPLIED:
        return found
    if change and found.category in SECURITY_CATEGORIES and opens_to_world(finding, change):
        return found
    return Grade(found.category, Severity.LOW, "unapplied")


def _real_grade(finding: Finding, change: Change | None, production: bool) -> Grade:
    if finding.child and finding.child.risk:
        return _BY_RISK[finding.child.risk]
    category = category_of(finding.resource_type, change.path if change else "")
    if category is Category.COSMETIC or (change and is_cosmetic(finding.resource_type, change)):
        return Grade(Category.COSMETIC, Severity.LOW, "cosmetic")
    is_about_access = category in (Category.IDENTITY, Category.NETWORK)
    if is_about_access and change and opens_to_world(finding, change):
        return Grade(category, Severity.CRITICAL, "world-open")
    if category is Category.IDENTITY:
        return Grade(category, Severity.HIGH, "identity")
    if category is Category.ENCRYPTION:
        return Grade(category, Severity.HIGH, "encryption-or-logging")
    if category is Category.NETWORK:
        return Grade(category, Severity.HIGH, "network")
    if finding.kind is Kind.DELETED and traits_of(finding.resource_type).holds_data:
        return Grade(category, Severity.HIGH, "data-deleted")
    if production:
        return Grade(category, Severity.HIGH, f"{category}-in-production")
    return Grade(category, Severity.MEDIUM, category.value)


def is_cosmetic(resource_type: str, change: Change) -> bool:
    return (
        category_of(resource_type, change.path) is Category.COSMETIC
        or _is_only_a_description(change)
        or (is_reordering(change) and not order_counts(names_in(change.path)))
        or has_matching_pattern(
            provider_of(resource_type).cosmetic, resource_type, names_in(change.path)
        )
    )


def _is_only_a_description(change: Change) -> bool:
    was = change.declared or change.recorded
    live = change.live
    if not (change.element and isinstance(was, dict) and isinstance(live, dict)):
        return False
    return {key for key in {*was, *live} if was.get(key) != live.get(key)} == {"description"}


def dotted(path: str) -> str:
    """A path without its indexes, as rules spell it."""
    return ".".join(step for step in split_path(path) if isinstance(step, str))


@lru_cache(maxsize=4096)
def category_of(resource_type: str, path: str) -> Category:
    traits = traits_of(resource_type)
    names = dotted(path)
    if listed := traits.categories.get(names.partition(".")[0]):
        return listed
    if names.startswith(("environment.variables", "container_definitions")):
        return Category.OTHER
    for category, pattern in _BY_ATTRIBUTE.items():
        if re.search(pattern, names):
            return category
    if traits.category is not Category.OTHER:
        return traits.category
    by_type = (c for c, pattern in _BY_TYPE.items() if re.search(pattern, resource_type))
    return next(by_type, Category.OTHER)
