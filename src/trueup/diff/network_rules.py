"""Security group rules, routes and ACL entries in one shape, whichever way they were written.

`single_rules` splits a rule into one for each source, `rule_key` then identifies it, and the
`*_label` functions describe it.
"""

import ipaddress
import re
from typing import Any

from trueup.diff.normalise import as_list, without_empty

Rule = dict[str, Any]
SOURCES = ("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups")
_PROTOCOLS = {"all": "-1", "6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6"}
WITH_PORTS = ("tcp", "udp", "icmp", "icmpv6")
_OTHER_SPELLINGS = {
    "cidr_ipv4": "cidr_blocks",
    "cidr_ipv6": "ipv6_cidr_blocks",
    "prefix_list_id": "prefix_list_ids",
    "source_security_group_id": "security_groups",
    "referenced_security_group_id": "security_groups",
}
_CLOUDFORMATION_SOURCES = {
    "cidr_blocks": ("cidr_ip",),
    "ipv6_cidr_blocks": ("cidr_ipv6",),
    "prefix_list_ids": ("source_prefix_list_id", "destination_prefix_list_id"),
    "security_groups": ("source_security_group_id", "destination_security_group_id"),
}
_DESTINATIONS = ("cidr_block", "ipv6_cidr_block", "destination_prefix_list_id")


def protocol_name(protocol: Any) -> str:
    text = str(protocol).lower()
    return _PROTOCOLS.get(text, text)


def single_rules(written: Rule, group: str) -> list[Rule]:
    """Split a rule into one for each of its sources."""
    protocol = protocol_name(written.get("protocol") or written.get("ip_protocol"))
    ported = protocol in WITH_PORTS
    absent = -1 if protocol.startswith("icmp") else 0
    low, high = (written.get(end) if ported else 0 for end in ("from_port", "to_port"))
    common = {
        "protocol": protocol,
        "from_port": absent if low is None else low,
        "to_port": absent if high is None else high,
        "description": written.get("description") or "",
    }
    sources = [
        (_OTHER_SPELLINGS.get(name, name), source)
        for name in (*SOURCES, *_OTHER_SPELLINGS)
        for source in as_list(written.get(name))
        if source
    ]
    if written.get("self") is True:
        sources.append(("security_groups", group))
    return [common | {kind: [source]} for kind, source in sources]


def source_of(rule: Rule) -> str:
    return next((str(rule[kind][0]) for kind in SOURCES if rule.get(kind)), "")


def network(text: str) -> str:
    """Spell a range as AWS stores it: without its host bits, and IPv6 in its shortest form."""
    try:
        return str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        return text.rpartition("/")[2]  # a group in another account is `owner/id`


def rule_key(rule: Rule) -> str:
    ports = f"{rule.get('from_port', 0)} {rule.get('to_port', 0)}"
    return f"{rule.get('protocol')} {ports} {network(source_of(rule))}"


def traffic(protocol: Any, low: Any, high: Any) -> str:
    name = protocol_name(protocol)
    if name not in ("tcp", "udp"):
        return {"-1": "all traffic"}.get(name, name if name.isalpha() else f"protocol {name}")
    return f"{name} {low}" if low == high else f"{name} {low}-{high}"


def rule_label(rule: Rule, direction: str) -> str:
    what = traffic(rule.get("protocol"), rule.get("from_port", 0), rule.get("to_port", 0))
    return f"{what} {'to' if direction == 'egress' else 'from'} {source_of(rule)}"


def destination(route: Rule) -> str:
    names = (*_DESTINATIONS, "destination_cidr_block", "destination_ipv6_cidr_block")
    return network(next((str(route[name]) for name in names if route.get(name)), ""))


def route_label(route: Rule) -> str:
    targets = (value for name, value in without_empty(route).items() if name not in _DESTINATIONS)
    return f"route to {destination(route)} through {next(targets, 'nowhere')}"


def acl_entry_label(written: Rule, direction: str) -> str:
    entry = without_empty(written)
    what = traffic(entry.get("protocol"), entry.get("from_port"), entry.get("to_port"))
    where = f"{'to' if direction == 'egress' else 'from'} {destination(entry)}"
    return f"entry {entry.get('rule_no')}: {entry.get('action')} {what} {where}"


def as_rule(rule: Any) -> Any:
    """Rewrite a CloudFormation security group rule as a Terraform inline one."""
    if not isinstance(rule, dict) or "ip_protocol" not in rule:
        return rule
    protocol = str(rule["ip_protocol"])
    return {
        "protocol": protocol,
        **{end: _port(rule.get(end)) for end in ("from_port", "to_port")},
        "description": rule.get("description") or "",
        **{
            name: [rule[key] for key in keys if rule.get(key)]
            for name, keys in _CLOUDFORMATION_SOURCES.items()
        },
    }


def _port(written: Any) -> Any:
    return int(written) if re.fullmatch(r"-?[0-9]{1,5}", str(written)) else written
