"""Assess security group rules and network ACL entries by who can reach which ports."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from trueup.model.drift.assessment import Assessment, Stake
from trueup.policy.direction import is_world_range, wider_range
from trueup.policy.edit import Edit, both_ways, gravest, items_of

_PARENTS = (
    *("aws_security_group", "aws_default_security_group"),
    *("aws_network_acl", "aws_default_network_acl"),
)
# Each with its direction, where the type gives it.
_STANDALONE = {
    "aws_security_group_rule": "",
    "aws_network_acl_rule": "",
    "aws_vpc_security_group_ingress_rule": "ingress",
    "aws_vpc_security_group_egress_rule": "egress",
}
_PEERS = (
    *("cidr_blocks", "ipv6_cidr_blocks", "cidr_block", "ipv6_cidr_block", "cidr_ipv4", "cidr_ipv6"),
    *("cidr_ip", "prefix_list_ids", "prefix_list_id", "source_prefix_list_id", "security_groups"),
    *("source_security_group_id", "referenced_security_group_id"),
)
_FIELDS = (
    *_PEERS,
    *("self", "protocol", "ip_protocol", "from_port", "to_port", "action", "rule_action", "type"),
    "egress",
)
_PROTOCOLS = {"all": "-1", "6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6"}
_LAST_PORT = 65535


@dataclass(frozen=True, slots=True)
class Flow:
    """What one rule says of one peer."""

    is_inbound: bool
    allows: bool
    protocol: str
    low: int
    high: int
    peer: str

    def covers(self, other: "Flow") -> bool:
        return (
            (self.is_inbound, self.allows) == (other.is_inbound, other.allows)
            and self.protocol in ("-1", other.protocol)
            and self.low <= other.low
            and other.high <= self.high
            and (self.peer == other.peer or wider_range(other.peer, [self.peer]) is not None)
        )

    @property
    def stake(self) -> Stake:
        is_from_the_world = self.is_inbound and is_world_range(self.peer)
        return Stake.ANY_ADDRESS if is_from_the_world else Stake.ISOLATION


def assess_traffic(
    resource_type: str, resource: Mapping[str, Any], edit: Edit
) -> Assessment | None:
    """Give None if the edit is not to a rule."""
    name = edit.steps[0]
    if len(edit.steps) > 1:
        return None
    if resource_type in _PARENTS and name in ("ingress", "egress"):
        before, after, others = (
            _flows(items_of(rules), str(name))
            for rules in (edit.intended, edit.live, edit.replacements())
        )
        return _between(before, after, others)
    if resource_type in _STANDALONE and name in _FIELDS:
        # Of a list of peers, only the one that differs. Any other field holds for all of them.
        same = {
            k: v for k, v in resource.items() if not (edit.is_element and k in (*_PEERS, "self"))
        }
        before, after, others = (
            _flows([same | {str(name): value}], _STANDALONE[resource_type])
            for value in (edit.intended, edit.live, edit.replacements())
        )
        return _between(before, after, others if edit.is_element else [])
    return None


def _between(before: list[Flow], after: list[Flow], replacements: list[Flow]) -> Assessment | None:
    if not before and not after:
        return None
    # A rule that was narrowed or widened shows as one element that went and one that came.
    wider = [flow for flow in replacements if any(map(flow.covers, before or after))]
    before, after = before or wider, after or wider
    return both_ways(_opened(before, after), _opened(after, before), Stake.ISOLATION)


def _opened(before: list[Flow], after: list[Flow]) -> Stake | None:
    allowed = (flow for flow in _beyond(after, before) if flow.allows)
    no_longer_denied = (flow for flow in _beyond(before, after) if not flow.allows)
    return gravest(flow.stake for flow in (*allowed, *no_longer_denied))


def _beyond(flows: list[Flow], others: list[Flow]) -> Iterator[Flow]:
    for flow in set(flows) - set(others):
        if not any(other.covers(flow) for other in others):
            yield flow


def _flows(rules: Iterable[Any], direction: str) -> list[Flow]:
    return [flow for rule in rules if isinstance(rule, dict) for flow in _of_rule(rule, direction)]


def _of_rule(rule: dict[str, Any], direction: str) -> Iterator[Flow]:
    is_inbound = (direction or rule.get("type")) != "egress" and rule.get("egress") is not True
    allows = str(rule.get("action") or rule.get("rule_action")).lower() != "deny"
    written = str(rule.get("protocol") or rule.get("ip_protocol") or "-1").lower()
    protocol = _PROTOCOLS.get(written, written)
    low, high = rule.get("from_port"), rule.get("to_port")
    if protocol == "-1" or not (isinstance(low, int) and isinstance(high, int)) or low < 0:
        low, high = 0, _LAST_PORT
    peers = [str(peer) for name in _PEERS for peer in items_of(rule.get(name))]
    if rule.get("self") is True:
        peers.append("self")
    for peer in peers:
        yield Flow(is_inbound, allows, protocol, low, high, peer)
