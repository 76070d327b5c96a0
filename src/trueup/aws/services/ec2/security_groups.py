"""Security groups and their rules."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from botocore import xform_name

from trueup.aws.rows.children import (
    UNRESOLVED,
    ApiCall,
    ChildFamily,
    Declaration,
    ReadApi,
    Translation,
    Values,
    declared_by_attributes,
)
from trueup.aws.rows.listing import Exposure
from trueup.aws.rows.service import BulkRead, ResourceType
from trueup.aws.services.ec2.emr_rules import EMR_RULES
from trueup.aws.services.ec2.forms import ec2_listing, ec2_writes
from trueup.diff.network_rules import (
    WITH_PORTS,
    as_rule,
    protocol_name,
    rule_key,
    rule_label,
    single_rules,
    source_of,
)
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child, Severity

_DIRECTIONS = ("ingress", "egress")
# For each kind of source, the API's list and the field in it.
_API_SOURCES = {
    "cidr_blocks": ("IpRanges", "CidrIp"),
    "ipv6_cidr_blocks": ("Ipv6Ranges", "CidrIpv6"),
    "prefix_list_ids": ("PrefixListIds", "PrefixListId"),
    "security_groups": ("UserIdGroupPairs", "GroupId"),
}
_DEFAULT_EGRESS = {"protocol": "-1", "cidr_blocks": ["0.0.0.0/0"], "ipv6_cidr_blocks": ["::/0"]}
_ANY_RULE = {"protocol": "-1", "cidr_blocks": [UNRESOLVED]}


class SecurityGroupRule(ChildFamily):
    """One direction, protocol, range of ports and source."""

    name = "security_group_rule"
    resource_type = "aws_security_group_rule"
    shown_in = _DIRECTIONS
    additions = (EMR_RULES,)
    key_is_value = True
    in_bulk_read = True
    element_key = staticmethod(rule_key)
    added_by = "AuthorizeSecurityGroup|ModifySecurityGroupRules"
    write_actions = (
        "ec2:RevokeSecurityGroupIngress",
        "ec2:RevokeSecurityGroupEgress",
        "ec2:AuthorizeSecurityGroupIngress",
        "ec2:AuthorizeSecurityGroupEgress",
        "ec2:CreateTags",
    )
    read_actions = ("ec2:DescribeSecurityGroupRules",)
    # A rule is known by what it allows, so its own id does not count. Its key holds the traffic.
    read_only = (
        "SecurityGroupRuleId SecurityGroupRuleArn GroupOwnerId IsEgress IpProtocol FromPort ToPort "
        "ReferencedGroupInfo"
    )

    def split(self, parent: str, shown: Any) -> Any:
        if not isinstance(shown, list) or not all(isinstance(block, dict) for block in shown):
            return shown
        return [rule for block in shown for rule in single_rules(block, parent)]

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        key = f"{attribute} {rule_key(item)}"
        rule = {"direction": attribute, **item}
        return Child(self.name, parent, key, attribute, rule, rule_label(item, attribute))

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        return [child for child, _ in self.answers(api, parent)]

    def answers(self, api: ReadApi, parent: str) -> list[tuple[Child, Values]]:
        return [
            (self.child(parent, "egress" if rule["IsEgress"] else "ingress", _single(rule)), rule)
            for rule in api.once_for_region(_rules_by_group).get(parent, ())
        ]

    def declarations(self) -> Mapping[str, Declaration]:
        return {
            self.resource_type: lambda values: _declared(str(values.get("type")), values),
            "aws_vpc_security_group_ingress_rule": partial(_declared, "ingress"),
            "aws_vpc_security_group_egress_rule": partial(_declared, "egress"),
            "aws_vpc_security_group_rules_exclusive": declared_by_attributes("security_group_id"),
        }

    def translations(self) -> Mapping[str, Translation]:
        return {
            "AWS::EC2::SecurityGroupIngress": partial(self._translated, "ingress"),
            "AWS::EC2::SecurityGroupEgress": partial(self._translated, "egress"),
            "AWS::EC2::SecurityGroup": self._of_group,
        }

    def _of_group(self, given: Values) -> Iterator[tuple[str, Values]]:
        for direction in _DIRECTIONS:
            rules = as_list(given.get(direction))
            if direction == "egress" and not rules:
                rules = [_DEFAULT_EGRESS]
            for rule in rules:
                # A source that is given by its name, or by a condition, is not known here.
                is_known = isinstance(rule, dict) and single_rules(rule, "")
                placed = {"type": direction, "security_group_id": given["id"]}
                yield self.resource_type, (rule if is_known else _ANY_RULE) | placed

    def _translated(self, direction: str, given: Values) -> Iterator[tuple[str, Values]]:
        placed = {"type": direction, "security_group_id": given.get("group_id", UNRESOLVED)}
        rule = as_rule(given)
        yield self.resource_type, (rule if single_rules(rule, "") else _ANY_RULE) | placed

    def in_full(self, child: Child, settings: Values) -> Child:
        own = (tag for tag in settings.get("Tags", ()) if not tag["Key"].startswith("aws:"))
        tags = {tag["Key"]: tag["Value"] for tag in own}
        return replace(child, value=child.value | {"tags": tags}) if tags else child

    def removal(self, child: Child) -> ApiCall:
        return _call("revoke", child)

    def restoration(self, child: Child) -> ApiCall:
        call = _call("authorize", child)
        if tags := [{"Key": key, "Value": v} for key, v in child.value.get("tags", {}).items()]:
            tagging = [{"ResourceType": "security-group-rule", "Tags": tags}]
            return replace(call, arguments=call.arguments | {"TagSpecifications": tagging})
        return call

    def import_id(self, child: Child) -> str:
        rule = child.value
        protocol = "all" if rule["protocol"] == "-1" else rule["protocol"]
        ports = f"{rule.get('from_port', 0)}_{rule.get('to_port', 0)}"
        return f"{child.parent}_{rule['direction']}_{protocol}_{ports}_{source_of(rule)}"

    def arguments(self, child: Child, parent: Any) -> Values:
        rule = child.value
        kind = _source_kind(rule)
        source: Values = {kind: [source_of(rule)]}
        if kind == "security_groups":
            source = {"source_security_group_id": source_of(rule)}
        return {
            "security_group_id": parent,
            "type": rule["direction"],
            "protocol": rule["protocol"],
            "from_port": rule.get("from_port", 0),
            "to_port": rule.get("to_port", 0),
            **source,
            "description": rule.get("description"),
        }


def _rules_by_group(api: ReadApi) -> dict[str, list[Values]]:
    found: dict[str, list[Values]] = {}
    for page in api.pages("ec2", "describe_security_group_rules"):
        for listed in page["SecurityGroupRules"]:
            found.setdefault(listed["GroupId"], []).append(listed)
    return found


def _single(listed: Values) -> Values:
    """Spell a rule that AWS lists as a state does."""
    peer = listed.get("ReferencedGroupInfo", {})
    source = peer.get("GroupId")
    if peer.get("UserId") not in (None, listed.get("GroupOwnerId")):
        source = f"{peer['UserId']}/{source}"
    written = {xform_name(name): value for name, value in listed.items()}
    (rule,) = single_rules(written | {"security_groups": source}, "")
    return rule


def _declared(direction: str, values: Values) -> Iterator[tuple[str, str]]:
    group = values.get("security_group_id") or ""
    for rule in single_rules(values, group):
        yield group, f"{direction} {rule_key(rule)}"


def _source_kind(rule: Values) -> str:
    return next(kind for kind in _API_SOURCES if rule.get(kind))


def _call(verb: str, child: Child) -> ApiCall:
    rule = child.value
    source = source_of(rule)
    listed, field = _API_SOURCES[_source_kind(rule)]
    peer = {field: source}
    if field == "GroupId" and "/" in source:  # a group in another account
        owner, group = source.split("/")
        peer = {"UserId": owner, "GroupId": group}
    if rule.get("description"):
        peer["Description"] = rule["description"]
    permission: Values = {"IpProtocol": str(rule["protocol"]), listed: [peer]}
    if protocol_name(rule["protocol"]) in WITH_PORTS:
        permission |= {"FromPort": rule["from_port"], "ToPort": rule["to_port"]}
    arguments = {"GroupId": child.parent, "IpPermissions": [permission]}
    return ApiCall("ec2", f"{verb}_security_group_{rule['direction']}", arguments)


_RULES = SecurityGroupRule()
_ALL_RULES = BulkRead(
    "ec2",
    "describe_security_group_rules",
    arguments={},
    lists={"SecurityGroupRules": "SecurityGroupRuleId"},
    action="ec2:DescribeSecurityGroupRules",
)
_TO_WORLD = "IpRanges[?CidrIp == '0.0.0.0/0'] || Ipv6Ranges[?CidrIpv6 == '::/0']"
_TO_MOST = "IpRanges[?world(CidrIp)] || Ipv6Ranges[?world(CidrIpv6)]"
_RULE = (
    "{protocol: IpProtocol, from_port: FromPort || `0`, to_port: ToPort || `0`,"
    " cidr_blocks: IpRanges[].CidrIp, ipv6_cidr_blocks: Ipv6Ranges[].CidrIpv6}"
)


SECURITY_GROUP = ResourceType(
    "aws_security_group",
    cloudformation="AWS::EC2::SecurityGroup",
    also_known_as=(
        "aws_default_security_group",
        "aws:ec2/defaultSecurityGroup:DefaultSecurityGroup",
    ),
    children=(_RULES,),
    listing=ec2_listing(
        "SecurityGroup",
        "security-group",
        id="GroupId",
        name="GroupName",
        signs={"a VPC's default group": "GroupName == 'default'"},
        exposures=(
            Exposure(
                "ingress",
                f"IpPermissions[?{_TO_WORLD}].{_RULE}",
                "open to the world",
                Severity.CRITICAL,
            ),
            Exposure(
                "ingress",
                f"IpPermissions[?!({_TO_WORLD}) && ({_TO_MOST})].{_RULE}",
                "open to the world",
                Severity.CRITICAL,
            ),
        ),
        whole=True,
    ),
    writes=ec2_writes(
        change="AssociateSecurityGroupVpc AuthorizeSecurityGroupEgress "
        "AuthorizeSecurityGroupIngress DisassociateSecurityGroupVpc "
        "ModifySecurityGroupRules RevokeSecurityGroupEgress RevokeSecurityGroupIngress "
        "UpdateSecurityGroupRuleDescriptionsEgress "
        "UpdateSecurityGroupRuleDescriptionsIngress",
        delete="DeleteSecurityGroup",
    ),
    parts=("aws_security_group_rule", "aws_vpc_security_group_*"),
)
DEFAULT_SECURITY_GROUP = ResourceType("aws_default_security_group", children=(_RULES,))
SECURITY_GROUP_RULE = ResourceType(
    "aws_security_group_rule", also_known_as=("aws:ec2/securityGroupRule:SecurityGroupRule",)
)
VPC_SECURITY_GROUP_INGRESS_RULE = ResourceType(
    "aws_vpc_security_group_ingress_rule",
    cloudformation="AWS::EC2::SecurityGroupIngress",
    also_known_as=("aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule",),
    completed_by=_ALL_RULES,
)
VPC_SECURITY_GROUP_EGRESS_RULE = ResourceType(
    "aws_vpc_security_group_egress_rule",
    cloudformation="AWS::EC2::SecurityGroupEgress",
    also_known_as=("aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule",),
    completed_by=_ALL_RULES,
)

TYPES = (
    SECURITY_GROUP,
    DEFAULT_SECURITY_GROUP,
    SECURITY_GROUP_RULE,
    VPC_SECURITY_GROUP_INGRESS_RULE,
    VPC_SECURITY_GROUP_EGRESS_RULE,
)
