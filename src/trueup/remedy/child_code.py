"""The standalone resource that declares a child, and the id by which it is imported."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from trueup.aws.child_writes import policy_text
from trueup.detect.children import destination
from trueup.detect.group_rules import SOURCES, source_of
from trueup.model.finding import Child

_NUMBERS = {"all": "-1", "icmp": "1", "tcp": "6", "udp": "17", "icmpv6": "58"}


@dataclass(frozen=True, slots=True)
class Declaration:
    resource_type: str
    import_id: str
    values: dict[str, Any]  # the parent's id stands in it as plain text


def declaration(child: Child) -> Declaration:
    return _FAMILIES[child.family](child)


def _rule(child: Child) -> Declaration:
    rule, source = child.value, source_of(child.value)
    kind = next(name for name in SOURCES if rule.get(name))
    peer: dict[str, Any] = {kind: [source]}
    if kind == "security_groups":
        own = source == child.parent
        peer = {"self": True} if own else {"source_security_group_id": source}
        source = "self" if own else source
    ports = {end: rule.get(end, 0) for end in ("from_port", "to_port")}
    protocol = "all" if rule["protocol"] == "-1" else rule["protocol"]
    parts = (child.parent, rule["direction"], protocol, *ports.values(), source)
    values = {
        "security_group_id": child.parent,
        "type": rule["direction"],
        "protocol": rule["protocol"],
        **ports,
        **peer,
        "description": rule.get("description"),
    }
    return Declaration("aws_security_group_rule", "_".join(map(str, parts)), values)


def _route(child: Child) -> Declaration:
    values = {
        f"destination_{name}" if name.endswith("cidr_block") else name: value
        for name, value in child.value.items()
    }
    import_id = f"{child.parent}_{destination(child.value)}"
    return Declaration("aws_route", import_id, {"route_table_id": child.parent, **values})


def _acl_entry(child: Child) -> Declaration:
    entry, egress = child.value, child.value["direction"] == "egress"
    protocol = _NUMBERS.get(entry["protocol"], entry["protocol"])
    extras = {"1": ("icmp_type", "icmp_code"), "6": ("from_port", "to_port")}
    extras |= {"58": extras["1"], "17": extras["6"]}
    values = {
        "network_acl_id": child.parent,
        "rule_number": entry["rule_no"],
        "egress": egress,
        "protocol": protocol,
        "rule_action": entry["action"],
        **{name: entry.get(name) for name in ("cidr_block", "ipv6_cidr_block")},
        **{name: entry.get(name, 0) for name in extras.get(protocol, ())},
    }
    import_id = f"{child.parent}:{entry['rule_no']}:{protocol}:{str(egress).lower()}"
    return Declaration("aws_network_acl_rule", import_id, values)


def _attachment(child: Child) -> Declaration:
    values = {child.family.partition("_")[0]: child.parent, "policy_arn": child.value}
    return Declaration(f"aws_iam_{child.family}", f"{child.parent}/{child.value}", values)


def _inline_policy(child: Child) -> Declaration:
    name, holder = child.value["name"], child.family.partition("_")[0]
    values = {holder: child.parent, "name": name, "policy": policy_text(child.value["policy"])}
    return Declaration(f"aws_iam_{child.family}", f"{child.parent}:{name}", values)


def _member(child: Child) -> Declaration:
    values = {"user": child.value, "groups": [child.parent]}
    return Declaration("aws_iam_user_group_membership", f"{child.value}/{child.parent}", values)


def _public_access(child: Child) -> Declaration:
    values = {"bucket": child.parent, **child.value}
    return Declaration("aws_s3_bucket_public_access_block", child.parent, values)


def _policy_on(resource_type: str, parent: str) -> Callable[[Child], Declaration]:
    return lambda child: Declaration(
        resource_type, child.parent, {parent: child.parent, "policy": policy_text(child.value)}
    )


_HOLDERS = ("role", "user", "group")
_FAMILIES: dict[str, Callable[[Child], Declaration]] = {
    "security_group_rule": _rule,
    "route": _route,
    "network_acl_entry": _acl_entry,
    **{f"{holder}_policy_attachment": _attachment for holder in _HOLDERS},
    **{f"{holder}_policy": _inline_policy for holder in _HOLDERS},
    "group_member": _member,
    "bucket_public_access": _public_access,
    "bucket_policy": _policy_on("aws_s3_bucket_policy", "bucket"),
    "queue_policy": _policy_on("aws_sqs_queue_policy", "queue_url"),
    "topic_policy": _policy_on("aws_sns_topic_policy", "arn"),
    "repository_policy": _policy_on("aws_ecr_repository_policy", "repository"),
}
