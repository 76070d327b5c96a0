"""Network ACLs and their entries."""

from collections.abc import Iterator, Mapping
from typing import Any

from trueup.aws.rows.children import (
    UNRESOLVED,
    ApiCall,
    ChildFamily,
    Declaration,
    ReadApi,
    Translation,
    Values,
    api_name,
)
from trueup.aws.rows.service import ResourceType
from trueup.aws.services.ec2.forms import ec2_listing, ec2_writes
from trueup.diff.network_rules import acl_entry_label
from trueup.diff.normalise import without_empty
from trueup.model.drift.finding import Child

_PROTOCOL_NUMBERS = {"all": "-1", "icmp": "1", "tcp": "6", "udp": "17", "icmpv6": "58"}
_RANGES = ("cidr_block", "ipv6_cidr_block")
_PORTS = ("from_port", "to_port")
_ICMP = ("icmp_type", "icmp_code")
_DETAILS = {"6": _PORTS, "tcp": _PORTS, "17": _PORTS, "udp": _PORTS, "1": _ICMP, "58": _ICMP}
_FIRST_OF_AWS = 32767  # the entries that deny all else


def _rule_number(entry: Values) -> Any:
    return entry.get("rule_no")


class NetworkAclEntry(ChildFamily):
    """An entry, known by its direction and number."""

    name = "network_acl_entry"
    resource_type = "aws_network_acl_rule"
    shown_in = ("ingress", "egress")
    in_bulk_read = True
    element_key = staticmethod(_rule_number)
    added_by = "(Create|Replace)NetworkAclEntry"
    write_actions = ("ec2:DeleteNetworkAclEntry", "ec2:CreateNetworkAclEntry")
    read_actions = ("ec2:DescribeNetworkAcls",)

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        entry = {"direction": attribute, **without_empty(item)}
        key = f"{attribute} {_rule_number(entry)}"
        return Child(self.name, parent, key, attribute, entry, acl_entry_label(item, attribute))

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        return [
            self.child(parent, "egress" if entry["Egress"] else "ingress", _as_in_state(entry))
            for entry in api.once_for_region(_entries_by_acl).get(parent, ())
            if entry["RuleNumber"] < _FIRST_OF_AWS
        ]

    def declarations(self) -> Mapping[str, Declaration]:
        return {self.resource_type: _declared}

    def translations(self) -> Mapping[str, Translation]:
        return {"AWS::EC2::NetworkAclEntry": self._translated}

    def _translated(self, given: Values) -> Iterator[tuple[str, Values]]:
        number = given["rule_number"]
        egress = str(given.get("egress")).lower() == "true"
        typed = {"egress": egress, "rule_number": number if number == UNRESOLVED else int(number)}
        yield self.resource_type, given | typed

    def removal(self, child: Child) -> ApiCall:
        return ApiCall("ec2", "delete_network_acl_entry", _which(child))

    def restoration(self, child: Child) -> ApiCall:
        entry = child.value
        protocol = _PROTOCOL_NUMBERS.get(entry["protocol"], str(entry["protocol"]))
        arguments = _which(child) | {"Protocol": protocol, "RuleAction": entry["action"]}
        arguments |= {api_name(name): entry[name] for name in _RANGES if entry.get(name)}
        if protocol in ("6", "17"):
            ports = {"From": entry.get("from_port", 0), "To": entry.get("to_port", 0)}
            arguments["PortRange"] = ports
        elif protocol in ("1", "58"):
            icmp = {"Type": entry.get("icmp_type", 0), "Code": entry.get("icmp_code", 0)}
            arguments["IcmpTypeCode"] = icmp
        return ApiCall("ec2", "create_network_acl_entry", arguments)

    def import_id(self, child: Child) -> str:
        entry = child.value
        egress = str(entry["direction"] == "egress").lower()
        return f"{child.parent}:{entry['rule_no']}:{entry['protocol']}:{egress}"

    def arguments(self, child: Child, parent: Any) -> Values:
        entry = child.value
        return {
            "network_acl_id": parent,
            "rule_number": entry["rule_no"],
            "egress": entry["direction"] == "egress",
            "protocol": entry["protocol"],
            "rule_action": entry["action"],
            **{name: entry.get(name) for name in _RANGES},
            **{name: entry.get(name, 0) for name in _DETAILS.get(entry["protocol"], ())},
        }


def _entries_by_acl(api: ReadApi) -> dict[str, list[Values]]:
    answers = api.pages("ec2", "describe_network_acls")
    return {acl["NetworkAclId"]: acl["Entries"] for page in answers for acl in page["NetworkAcls"]}


def _as_in_state(entry: Values) -> Values:
    ports = entry.get("PortRange", {})
    icmp = entry.get("IcmpTypeCode", {})
    return {
        "rule_no": entry["RuleNumber"],
        "action": entry["RuleAction"],
        "protocol": entry["Protocol"],
        "from_port": ports.get("From", 0),
        "to_port": ports.get("To", 0),
        "icmp_type": icmp.get("Type", 0),
        "icmp_code": icmp.get("Code", 0),
        **{name: entry.get(api_name(name)) for name in _RANGES},
    }


def _declared(values: Values) -> Iterator[tuple[str, str]]:
    direction = "egress" if values.get("egress") else "ingress"
    yield values.get("network_acl_id") or "", f"{direction} {values.get('rule_number')}"


def _which(child: Child) -> Values:
    return {
        "NetworkAclId": child.parent,
        "RuleNumber": int(child.value["rule_no"]),
        "Egress": child.value["direction"] == "egress",
    }


_ENTRIES = NetworkAclEntry()


NETWORK_ACL = ResourceType(
    "aws_network_acl",
    cloudformation="AWS::EC2::NetworkAcl",
    also_known_as=("aws_default_network_acl",),
    echoes={"subnet_ids": ("aws_network_acl_association",)},
    children=(_ENTRIES,),
    listing=ec2_listing(
        "NetworkAcl", "network-acl", built_in={"a VPC's default ACL": "IsDefault"}, whole=True
    ),
    writes=ec2_writes(
        change="CreateNetworkAclEntry DeleteNetworkAclEntry ReplaceNetworkAclAssociation "
        "ReplaceNetworkAclEntry",
        delete="DeleteNetworkAcl",
    ),
    parts=("aws_network_acl_*",),
)
DEFAULT_NETWORK_ACL = ResourceType(
    "aws_default_network_acl", catch_alls=("subnet_ids",), children=(_ENTRIES,)
)
NETWORK_ACL_RULE = ResourceType(
    "aws_network_acl_rule",
    cloudformation="AWS::EC2::NetworkAclEntry",
    also_known_as=("aws:ec2/networkAclRule:NetworkAclRule",),
)

TYPES = (NETWORK_ACL, DEFAULT_NETWORK_ACL, NETWORK_ACL_RULE)
