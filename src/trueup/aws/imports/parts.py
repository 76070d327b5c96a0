"""Find what belongs to a resource, so that an import can take it whole.

`PartFinder.parts_of` gives one level of the tree. A part is another listed resource (a VPC's
subnet), a child (a route table's route), or a setting that has a Terraform type of its own (a
bucket's versioning). Nothing here asks whether other code already holds a part.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from trueup.aws.children.reads import ChildReader
from trueup.aws.client import AwsError
from trueup.aws.expressions import fill_template, pick
from trueup.aws.inventory.lister import checked_item, descriptions
from trueup.aws.pagination import is_unserved
from trueup.aws.rows.children import ChildFamily
from trueup.aws.services import FAMILIES, LISTINGS, families_of
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child
from trueup.model.estate.cloud_object import InventoryItem
from trueup.model.estate.partitions import partition_of


@dataclass(frozen=True, slots=True)
class Listed:
    """Parts of a listed type. Either the part names its parent, or the parent names the part."""

    resource_type: str
    its_parents: str | None = None  # an expression over the part's description
    named_by_parent: str | None = None  # over the parent's
    is_reported: bool = True  # False if a scan takes it for a service's own


@dataclass(frozen=True, slots=True)
class Setting:
    resource_type: str
    call: str
    arguments: str  # an expression over the parent's `id`
    import_ids: str  # over the answer, with `id` added; it gives none for the default


def _in_vpc(resource_type: str, vpcs: str = "VpcId") -> Listed:
    return Listed(resource_type, its_parents=vpcs)


def _of_bucket(name: str, call: str, is_set: str) -> Setting:
    return Setting(f"aws_s3_bucket_{name}", call, "{Bucket: id}", f"({is_set}) && id")


# In the order in which they are written.
_LISTED = {
    "aws_vpc": (
        _in_vpc("aws_internet_gateway", "Attachments[].VpcId"),
        _in_vpc("aws_egress_only_internet_gateway", "Attachments[].VpcId"),
        _in_vpc("aws_vpn_gateway", "VpcAttachments[?State == 'attached'].VpcId"),
        _in_vpc("aws_subnet"),
        _in_vpc("aws_nat_gateway"),
        _in_vpc("aws_route_table"),
        _in_vpc("aws_network_acl"),
        _in_vpc("aws_security_group"),
        _in_vpc("aws_vpc_endpoint"),
        _in_vpc("aws_flow_log", "ResourceId"),
    ),
    "aws_nat_gateway": (Listed("aws_eip", named_by_parent="NatGatewayAddresses[].AllocationId"),),
    "aws_instance": (Listed("aws_eip", "InstanceId"),),
    "aws_iam_role": (Listed("aws_iam_instance_profile", "Roles[].RoleName"),),
    "aws_lambda_function": (
        Listed(
            "aws_cloudwatch_log_group",
            named_by_parent="LoggingConfig.LogGroup || join('', ['/aws/lambda/', FunctionName])",
            is_reported=False,
        ),
    ),
    "aws_lb": (Listed("aws_lb_target_group", "LoadBalancerArns"),),
    "aws_ecs_cluster": (Listed("aws_ecs_service", "tail(Parent)"),),
    "aws_eks_cluster": (
        Listed("aws_eks_node_group", "Parent"),
        Listed("aws_eks_fargate_profile", "Parent"),
    ),
}
_SETTINGS = {
    "aws_s3_bucket": (
        _of_bucket("versioning", "get_bucket_versioning", "Status"),
        _of_bucket(
            "server_side_encryption_configuration",
            "get_bucket_encryption",
            "ServerSideEncryptionConfiguration.Rules"
            "[?ApplyServerSideEncryptionByDefault.SSEAlgorithm != 'AES256']",
        ),
        _of_bucket(
            "ownership_controls",
            "get_bucket_ownership_controls",
            "OwnershipControls.Rules[?ObjectOwnership != 'BucketOwnerEnforced']",
        ),
        _of_bucket(
            "object_lock_configuration",
            "get_object_lock_configuration",
            "ObjectLockConfiguration.Rule",
        ),
        _of_bucket("accelerate_configuration", "get_bucket_accelerate_configuration", "Status"),
        _of_bucket(
            "request_payment_configuration", "get_bucket_request_payment", "Payer == 'Requester'"
        ),
    ),
    "aws_kms_key": (
        Setting("aws_kms_alias", "list_aliases", "{KeyId: id}", "Aliases[].AliasName"),
    ),
    "aws_vpc": (
        Setting(
            "aws_vpc_ipv4_cidr_block_association",
            "describe_vpcs",
            "{VpcIds: [id]}",
            "Vpcs[0].CidrBlockAssociationSet[1:] | [?CidrBlockState.State == 'associated']"
            ".AssociationId",
        ),
    ),
    "aws_api_gateway_rest_api": (
        Setting(
            "aws_api_gateway_resource", "get_resources", "{restApiId: id}", "items[?parentId].id"
        ),
    ),
    "aws_apigatewayv2_api": (
        Setting(
            "aws_apigatewayv2_integration",
            "get_integrations",
            "{ApiId: id}",
            "Items[?!ApiGatewayManaged].IntegrationId",
        ),
        Setting(
            "aws_apigatewayv2_authorizer", "get_authorizers", "{ApiId: id}", "Items[].AuthorizerId"
        ),
    ),
}
# Arguments that some endpoints describe in a form from which the provider does not read them.
_DESCRIBED = {
    "aws_nat_gateway": "{subnet_id: SubnetId, allocation_id: NatGatewayAddresses[0].AllocationId}"
}
# These are imported as `PARENT/ID`.
_UNDER_PARENT = ("aws_api_gateway_", "aws_apigatewayv2_")


@dataclass(frozen=True, slots=True)
class Part:
    resource_type: str
    import_id: str
    item: InventoryItem | None = None  # for a listed resource
    child: Child | None = None
    id: str | None = None  # for a setting, as a state has it
    is_reported: bool = False  # a scan would have made a finding of it
    problem: str | None = None  # why it cannot be imported


class PartFinder:
    """Lists each type at most once in each account and region."""

    def __init__(self, reader: ChildReader) -> None:
        self._reader = reader
        self._listed = cache(self._list)
        self._by_parent = cache(self._index)

    def parts_of(
        self,
        resource_type: str,
        resource_id: str,
        arn: str | None,
        account: str,
        region: str | None,
    ) -> Iterator[Part]:
        """A read that fails gives one part with a `problem`."""
        place = (account, region)
        for setting in _SETTINGS.get(resource_type, ()):
            found = self._settings(setting, resource_type, resource_id, *place)
            yield from _or_problem(setting.resource_type, found)
        for row in _LISTED.get(resource_type, ()):
            found = self._listed_parts(row, resource_type, resource_id, *place)
            yield from _or_problem(row.resource_type, found)
        for family in families_of(resource_type):
            is_a_version = not (family.can_import or family.is_ever_declared)
            if not is_a_version and (parent := family.parent_name(resource_id, arn)):
                yield from _or_problem(family.resource_type, self._children(family, parent, *place))

    def described(
        self, resource_type: str, resource_id: str, account: str, region: str | None
    ) -> dict[str, str]:
        if resource_type in _DESCRIBED:
            with suppress(AwsError, KeyError):
                _, described = self._listed(account, region, resource_type)[resource_id]
                return dict(pick(_DESCRIBED[resource_type], described))
        return {}

    def child_part(self, child: Child) -> Part:
        family = FAMILIES[child.family]
        if not family.can_declare(child):
            problem = f"no {family.resource_type} can declare it as it is"
        elif family.can_import:
            return Part(family.resource_type, family.import_id(child), child=child)
        elif family.name == "target":  # newer providers can import it, and older ones say so
            known = fill_template("{Id},{Port}", child.value).rstrip(",")
            return Part(family.resource_type, f"{child.parent},{known}", child=child)
        else:
            problem = (
                "the provider cannot import it; adopt it by itself, once its parent is in code"
            )
        return Part(family.resource_type, child.key, child=child, problem=problem)

    def child_id(
        self, child: Child, resource_type: str, account: str, region: str | None
    ) -> str | None:
        """The child's import id as one of its `ways_to_declare`. None if it is gone."""
        if resource_type == FAMILIES[child.family].resource_type:
            return FAMILIES[child.family].import_id(child)
        rules = self._rules(child.parent, account, region)
        return next((r.import_id for r in rules if r.child and r.child.key == child.key), None)

    def _rules(self, group: str, account: str, region: str | None) -> Iterator[Part]:
        """A group's rules as the types that the provider recommends, which need AWS's own ids."""
        api = self._reader.api(account, region)
        rules = FAMILIES["security_group_rule"].answers(api, group)
        for child, rule in sorted(rules, key=lambda pair: pair[1]["IsEgress"]):
            resource_type = f"aws_vpc_security_group_{child.attribute}_rule"
            yield Part(resource_type, rule["SecurityGroupRuleId"], child=child)

    def _children(
        self, family: ChildFamily, parent: str, account: str, region: str | None
    ) -> Iterator[Part]:
        if family.name == "security_group_rule":
            parts = list(self._rules(parent, account, region))
        else:
            children = self._reader.children(family, parent, account, region)
            parts = [self.child_part(child) for child in children]
        for part in parts:
            child = part.child
            if child is None or family.is_default(child.value) or family.may_be_automatic(child):
                continue
            if self._reader.origin_of(child, account, region):
                continue
            yield part
            if family.name.endswith("_policy_attachment"):
                policy, _ = self._listed(account, None, "aws_iam_policy").get(
                    child.key, (None, None)
                )
                if policy and not policy.built_in:
                    yield Part(policy.resource_type, policy.resource_id, policy, is_reported=True)

    def _settings(
        self, setting: Setting, parent_type: str, parent: str, account: str, region: str | None
    ) -> Iterator[Part]:
        arguments = pick(setting.arguments, {"id": parent})
        api = self._reader.api(account, region)
        prefix = f"{parent}/" if setting.resource_type.startswith(_UNDER_PARENT) else ""
        for page in api.pages(LISTINGS[parent_type].service, setting.call, **arguments):
            for import_id in as_list(pick(setting.import_ids, page | {"id": parent}) or None):
                yield Part(setting.resource_type, prefix + import_id, id=import_id)

    def _listed_parts(
        self, row: Listed, parent_type: str, parent: str, account: str, region: str | None
    ) -> Iterator[Part]:
        listed = self._listed(account, region, row.resource_type)
        if row.named_by_parent:
            _, described = self._listed(account, region, parent_type).get(parent, (None, None))
            names = as_list(described and pick(row.named_by_parent, described))
        else:
            names = self._by_parent(account, region, row).get(parent, [])
        for item, described in (listed[name] for name in names if name in listed):
            if pick("Associations[?Main]", described):
                # The VPC makes its main route table, but people add routes to it.
                for family in families_of(item.resource_type):
                    yield from self._children(family, item.resource_id, account, region)
            elif not item.built_in or not row.is_reported or item.is_exposed:
                yield Part(item.resource_type, item.resource_id, item, is_reported=row.is_reported)

    def _index(self, account: str, region: str | None, row: Listed) -> dict[str, list[str]]:
        parts: dict[str, list[str]] = {}
        for name, (_, described) in self._listed(account, region, row.resource_type).items():
            for parent in as_list(pick(row.its_parents, described)):
                parts.setdefault(parent, []).append(name)
        return parts

    def _list(
        self, account: str, region: str | None, resource_type: str
    ) -> dict[str, tuple[InventoryItem, Any]]:
        """Each resource with AWS's description of it, by id."""
        cloud = self._reader.cloud
        found = {}
        for described in descriptions(cloud, account, region, resource_type):
            item = checked_item(cloud, resource_type, described, account, region)
            found[item.resource_id] = (item, described)
        return found


def _or_problem(resource_type: str, parts: Iterator[Part]) -> list[Part]:
    try:
        return list(parts)
    except AwsError as error:
        if is_unserved(error):
            return []
        return [Part(resource_type, "(any)", problem=f"they could not be read: {error}")]


def ways_to_declare(child: Child, parent: Any) -> dict[str, dict[str, Any]]:
    """The child's arguments, for each type that can declare it."""
    family = FAMILIES[child.family]
    usual = family.arguments(child, parent)
    if family.name != "security_group_rule":
        return {family.resource_type: usual}
    sources = {
        "cidr_ipv4": "cidr_blocks",
        "cidr_ipv6": "ipv6_cidr_blocks",
        "prefix_list_id": "prefix_list_ids",
        "referenced_security_group_id": "source_security_group_id",
    }
    ports = () if usual["protocol"] == "-1" else ("from_port", "to_port")
    newer = {name: usual[name] for name in ("security_group_id", *ports)}
    newer["ip_protocol"] = usual["protocol"]
    newer |= {new: as_list(usual[old])[0] for new, old in sources.items() if old in usual}
    newer["description"] = usual["description"]
    return {family.resource_type: usual, f"aws_vpc_security_group_{child.attribute}_rule": newer}


def import_id_of(resource_type: str, resource_id: str, arn: str | None) -> str:
    """Most types are imported by the id that their listing gives."""
    if arn and resource_type == "aws_codebuild_project":
        return arn
    if arn and resource_type == "aws_sqs_queue":  # the provider knows only the usual form of URL
        _, _, _, region, account, name = arn.split(":")
        return f"https://sqs.{region}.{partition_of(region).dns_suffix}/{account}/{name}"
    return resource_id


def name_as_parent(part_type: str, import_id: str) -> str:
    """What the families of a child's own children call it."""
    return import_id.replace("/", ":") if part_type == "aws_lambda_alias" else import_id
