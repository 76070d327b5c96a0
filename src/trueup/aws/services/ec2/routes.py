"""Route tables and their routes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from trueup.aws.rows.additions import Addition
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import (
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
from trueup.diff.network_rules import destination, route_label
from trueup.diff.normalise import without_empty
from trueup.model.drift.finding import Child, Risk

_API_DESTINATIONS = {
    "cidr_block": "DestinationCidrBlock",
    "ipv6_cidr_block": "DestinationIpv6CidrBlock",
    "destination_prefix_list_id": "DestinationPrefixListId",
}
_API_TARGETS = {"egress_only_gateway_id": "EgressOnlyInternetGatewayId"}
_TARGETS = (
    *("carrier_gateway_id", "core_network_arn", "egress_only_gateway_id", "gateway_id"),
    *("local_gateway_id", "nat_gateway_id", "network_interface_id", "transit_gateway_id"),
    "vpc_peering_connection_id",
)


_PROPAGATED = ("EnableVgwRoutePropagation", "Advertisement")


def _is_propagated(api: ReadApi, child: Child) -> bool:
    """A state shows an advertised route like any other. Only AWS sets its origin."""
    routes = api.once_for_region(route_tables).get(child.parent, {}).get("Routes", ())
    origins = [r.get("Origin") for r in routes if destination(_as_in_state(r)) == child.key]
    return bool(origins) and all(origin in _PROPAGATED for origin in origins)


class TableRoute(ChildFamily):
    """A route, known by its destination."""

    name = "route"
    resource_type = "aws_route"
    shown_in = ("route",)
    additions = (
        Addition(
            "propagated",
            "route propagation",
            lambda _: True,
            is_in_use=_is_propagated,
            actions=("ec2:DescribeRouteTables",),
        ),
    )
    in_bulk_read = True
    element_key = staticmethod(destination)
    added_by = "(Create|Replace)Route$"
    write_actions = ("ec2:DeleteRoute", "ec2:CreateRoute")
    read_actions = ("ec2:DescribeRouteTables",)
    read_only = "InstanceId InstanceOwnerId Origin State"  # an instance follows from its interface

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        route = without_empty(item)
        return Child(self.name, parent, destination(route), attribute, route, route_label(route))

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        return [child for child, _ in self.answers(api, parent)]

    def answers(self, api: ReadApi, parent: str) -> list[tuple[Child, Values]]:
        routes = api.once_for_region(route_tables).get(parent, {}).get("Routes", ())
        created = filter(_was_created, routes)
        return [(self.child(parent, "route", _as_in_state(route)), route) for route in created]

    def declarations(self) -> Mapping[str, Declaration]:
        return {self.resource_type: _declared}

    def translations(self) -> Mapping[str, Translation]:
        return {"AWS::EC2::Route": lambda given: [(self.resource_type, given)]}

    def removal(self, child: Child) -> ApiCall:
        return ApiCall("ec2", "delete_route", _which(child))

    def restoration(self, child: Child) -> ApiCall:
        target = {
            _API_TARGETS.get(name, api_name(name)): value
            for name, value in child.value.items()
            if value and name not in _API_DESTINATIONS
        }
        return ApiCall("ec2", "create_route", _which(child) | target)

    def import_id(self, child: Child) -> str:
        return f"{child.parent}_{child.key}"

    def arguments(self, child: Child, parent: Any) -> Values:
        arguments = {"route_table_id": parent}
        for name, value in child.value.items():
            argument = f"destination_{name}" if name.endswith("cidr_block") else name
            arguments[argument] = value
        return arguments


def route_tables(api: ReadApi) -> dict[str, Values]:
    answers = api.pages("ec2", "describe_route_tables")
    return {table["RouteTableId"]: table for page in answers for table in page["RouteTables"]}


def _was_created(route: Values) -> bool:
    """The VPC, its gateways and its endpoints keep routes of their own."""
    gateway = route.get("GatewayId", "")
    is_endpoints = gateway.startswith("vpce-") and "DestinationPrefixListId" in route
    is_propagated = route.get("Origin") in _PROPAGATED
    return not (gateway in ("local", "VpcLattice") or is_endpoints or is_propagated)


def _as_in_state(route: Values) -> Values:
    names = _API_DESTINATIONS | {name: _API_TARGETS.get(name, api_name(name)) for name in _TARGETS}
    if route.get("GatewayId", "").startswith("vpce-"):
        names["vpc_endpoint_id"] = names.pop("gateway_id")
    return {name: route.get(field) for name, field in names.items()}


def _declared(values: Values) -> Iterator[tuple[str, str]]:
    yield values.get("route_table_id") or "", destination(values)


def _which(child: Child) -> Values:
    route = child.value
    to = {field: route[name] for name, field in _API_DESTINATIONS.items() if route.get(name)}
    return {**to, "RouteTableId": child.parent}


class _Associations(ApiFamily):
    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        table = api.once_for_region(route_tables).get(parent, {})
        return list(table.get("Associations", ()))


_ASSOCIATIONS = _Associations(
    "route_table_association",
    risk=Risk.TRAFFIC,
    service="ec2",
    resource_type="aws_route_table_association",
    parent=Link("RouteTableId", "route_table_id"),
    reads=(Read("DescribeRouteTables"),),
    where="!Main && !match(AssociationState.State, '^(dis|failed)')"
    " && {SubnetId: SubnetId, GatewayId: GatewayId, AssociationId: RouteTableAssociationId}",
    key={"subnet_id": "SubnetId || GatewayId"},
    # One that was moved from another table is its declaration's drift, and no child of this one.
    id="SubnetId || GatewayId",
    declared_id="subnet_id || gateway_id",
    also_declared_by={"aws_ec2_route_table_association": None},
    cloudformation={
        "AWS::EC2::SubnetRouteTableAssociation": "@",
        "AWS::EC2::GatewayRouteTableAssociation": "@",
    },
    label="use by {SubnetId || GatewayId}",
    remove=Call("DisassociateRouteTable"),
    restore=Call("AssociateRouteTable"),
    written=fields("SubnetId GatewayId"),
    imported_as="{SubnetId || GatewayId}/{parent}",
    read_only="AssociationState AssociationId",
    new_ids="RouteTableAssociationId",
)

_ROUTES = TableRoute()


ROUTE_TABLE = ResourceType(
    "aws_route_table",
    cloudformation="AWS::EC2::RouteTable",
    also_known_as=("aws_default_route_table",),
    echoes={"propagating_vgws": ("aws_vpn_gateway_route_propagation",)},
    children=(_ROUTES, _ASSOCIATIONS),
    listing=ec2_listing(
        "RouteTable",
        "route-table",
        built_in={"a VPC's main route table": "Associations[?Main]"},
        whole=True,
    ),
    writes=ec2_writes(
        change="AssociateRouteTable CreateRoute DeleteRoute DisableRouteServerPropagation "
        "DisableVgwRoutePropagation DisassociateRouteTable EnableRouteServerPropagation "
        "EnableVgwRoutePropagation ReplaceRoute ReplaceRouteTableAssociation",
        delete="DeleteRouteTable",
    ),
    parts=("aws_route", "aws_route_table_association", "aws_main_route_table_association"),
)
DEFAULT_ROUTE_TABLE = ResourceType(
    "aws_default_route_table",
    echoes={"propagating_vgws": ("aws_vpn_gateway_route_propagation",)},
    children=(_ROUTES, _ASSOCIATIONS),
)
ROUTE = ResourceType("aws_route", cloudformation="AWS::EC2::Route")

TYPES = (ROUTE_TABLE, DEFAULT_ROUTE_TABLE, ROUTE)
