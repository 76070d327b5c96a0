"""Transit gateways, VPNs, and services that are offered to other VPCs."""

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.listing import Exposure
from trueup.aws.rows.service import ResourceType
from trueup.aws.services.ec2.forms import ec2_listing, ec2_writes
from trueup.model.drift.finding import Risk

SERVICE_PRINCIPAL = ApiFamily(
    "endpoint_service_principal",
    risk=Risk.ACCESS,
    service="ec2",
    resource_type="aws_vpc_endpoint_service_allowed_principal",
    parent=Link("ServiceId", "vpc_endpoint_service_id"),
    reads=(Read("DescribeVpcEndpointServicePermissions", "AllowedPrincipals"),),
    where="{Principal: Principal}",
    key={"principal_arn": "Principal == '*' && 'anyone' || Principal"},
    declared_key={"principal_arn": "principal_arn == '*' && 'anyone' || principal_arn"},
    mirrored_in="allowed_principals",
    also_declared_by={"aws_ec2_vpc_endpoint_service_allowed_principle": None},
    cloudformation={
        "AWS::EC2::VPCEndpointServicePermissions": "{vpc_endpoint_service_id: service_id,"
        " principal_arn: '(unresolved)'}"
    },
    public="Principal == '*'",
    label="connections from {Principal}",
    remove=Call("ModifyVpcEndpointServicePermissions", "{RemoveAllowedPrincipals: [Principal]}"),
    restore=Call("ModifyVpcEndpointServicePermissions", "{AddAllowedPrincipals: [Principal]}"),
    quoted="Principal",
    written={"principal_arn": "Principal"},
    imported_as=None,
    read_only="PrincipalType",
    new_ids="ServicePermissionId",
)
TRANSIT_ROUTE = ApiFamily(
    "transit_route",
    risk=Risk.TRAFFIC,
    service="ec2",
    resource_type="aws_ec2_transit_gateway_route",
    parent=Link("TransitGatewayRouteTableId", "transit_gateway_route_table_id"),
    reads=(
        Read(
            "SearchTransitGatewayRoutes",
            "Routes[?DestinationCidrBlock && !match(State, '^delet')]",
            given="{Filters: [{Name: 'type', Values: ['static']}]}",
        ),
    ),
    where="{DestinationCidrBlock: DestinationCidrBlock, Blackhole: State == 'blackhole' || `null`,"
    " TransitGatewayAttachmentId: TransitGatewayAttachments[0].TransitGatewayAttachmentId}",
    key=fields("DestinationCidrBlock"),
    also_declared_by={"aws_ec2transitgateway_route": None},
    cloudformation={"AWS::EC2::TransitGatewayRoute": "@"},
    label="route to {DestinationCidrBlock} through {TransitGatewayAttachmentId || 'nowhere'}",
    remove=Call("DeleteTransitGatewayRoute"),
    restore=Call("CreateTransitGatewayRoute"),
    written=fields("DestinationCidrBlock TransitGatewayAttachmentId Blackhole"),
    imported_as="{parent}_{DestinationCidrBlock}",
    protection="Blackhole && 'drops traffic'",
    read_only="State Type TransitGatewayAttachments.ResourceId"
    " TransitGatewayAttachments.ResourceType",
)
CLIENT_VPN_RULE = ApiFamily(
    "client_vpn_rule",
    risk=Risk.ACCESS,
    service="ec2",
    resource_type="aws_ec2_client_vpn_authorization_rule",
    parent=Link("ClientVpnEndpointId", "client_vpn_endpoint_id"),
    reads=(Read("DescribeClientVpnAuthorizationRules", "AuthorizationRules"),),
    where="Status.Code != 'revoking' && {TargetNetworkCidr: DestinationCidr,"
    " AccessGroupId: GroupId || `null`, Everyone: AccessAll || `null`, Description: Description}",
    key=fields("TargetNetworkCidr AccessGroupId"),
    also_declared_by={"aws_ec2clientvpn_authorization_rule": None},
    cloudformation={"AWS::EC2::ClientVpnAuthorizationRule": "@"},
    label="access to {TargetNetworkCidr} for {AccessGroupId || 'every user'}",
    remove=Call("RevokeClientVpnIngress", "{RevokeAllGroups: Everyone}"),
    restore=Call("AuthorizeClientVpnIngress", "{AuthorizeAllGroups: Everyone}"),
    written=fields("TargetNetworkCidr AccessGroupId Description", authorize_all_groups="Everyone"),
    imported_as="{join(',', [parent, TargetNetworkCidr, AccessGroupId] | [?@])}",
    read_only="AccessAll Status",
)

ENDPOINT_SERVICE = ResourceType(
    "aws_vpc_endpoint_service",
    cloudformation="AWS::EC2::VPCEndpointService",
    listing=ec2_listing(
        "VpcEndpointServiceConfiguration",
        "vpc-endpoint-service",
        items="ServiceConfigurations[?!match(ServiceState, '^(Delet|Fail)')]",
        id="ServiceId",
        created_by=("CreateVpcEndpointServiceConfiguration",),
        access={"acceptance_required": "AcceptanceRequired"},
    ),
    children=(SERVICE_PRINCIPAL,),
    writes=ec2_writes(
        change="ModifyVpcEndpointServiceConfiguration "
        "ModifyVpcEndpointServicePayerResponsibility "
        "ModifyVpcEndpointServicePermissions",
        delete="DeleteVpcEndpointServiceConfigurations",
    ),
)
TRANSIT_ROUTE_TABLE = ResourceType(
    "aws_ec2_transit_gateway_route_table",
    cloudformation="AWS::EC2::TransitGatewayRouteTable",
    children=(TRANSIT_ROUTE,),
)
CLIENT_VPN = ResourceType(
    "aws_ec2_client_vpn_endpoint",
    cloudformation="AWS::EC2::ClientVpnEndpoint",
    children=(CLIENT_VPN_RULE,),
)
TRANSIT_GATEWAY = ResourceType(
    "aws_ec2_transit_gateway",
    cloudformation="AWS::EC2::TransitGateway",
    listing=ec2_listing(
        "TransitGateway",
        "transit-gateway",
        items="TransitGateways[?!match(State, '^(delet|fail|reject)')]",
        access={"auto_accept_shared_attachments": "Options.AutoAcceptSharedAttachments"},
    ),
    writes=ec2_writes(change="ModifyTransitGateway", delete="DeleteTransitGateway"),
)
TRANSIT_ATTACHMENT = ResourceType(
    "aws_ec2_transit_gateway_vpc_attachment",
    cloudformation="AWS::EC2::TransitGatewayVpcAttachment",
    also_known_as=(
        "AWS::EC2::TransitGatewayAttachment",
        "aws:ec2transitgateway/vpcAttachment:VpcAttachment",
    ),
    listing=ec2_listing(
        "TransitGatewayVpcAttachment",
        "transit-gateway-attachment",
        items="TransitGatewayVpcAttachments[?!match(State, '^(delet|fail|reject)')]",
        id="TransitGatewayAttachmentId",
        owners="[VpcOwnerId]",
    ),
    writes=ec2_writes(
        change="AssociateTransitGatewayRouteTable DisableTransitGatewayRouteTablePropagation "
        "DisassociateTransitGatewayRouteTable EnableTransitGatewayRouteTablePropagation "
        "ModifyTransitGatewayVpcAttachment",
        delete="DeleteTransitGatewayVpcAttachment",
    ),
)
CUSTOMER_GATEWAY = ResourceType(
    "aws_customer_gateway",
    cloudformation="AWS::EC2::CustomerGateway",
    listing=ec2_listing(
        "CustomerGateway",
        "customer-gateway",
        items="CustomerGateways[?!match(State, '^(delet|fail|reject)')]",
    ),
    writes=ec2_writes(change="", delete="DeleteCustomerGateway"),
)
VPN_GATEWAY = ResourceType(
    "aws_vpn_gateway",
    cloudformation="AWS::EC2::VPNGateway",
    listing=ec2_listing(
        "VpnGateway", "vpn-gateway", items="VpnGateways[?!match(State, '^(delet|fail|reject)')]"
    ),
    writes=ec2_writes(
        change="AttachVpnGateway DetachVpnGateway DisableVgwRoutePropagation "
        "EnableVgwRoutePropagation",
        delete="DeleteVpnGateway",
    ),
)
VPN_CONNECTION = ResourceType(
    "aws_vpn_connection",
    cloudformation="AWS::EC2::VPNConnection",
    listing=ec2_listing(
        "VpnConnection",
        "vpn-connection",
        items="VpnConnections[?!match(State, '^(delet|fail|reject)')]",
        volatile=("VgwTelemetry",),
        exposures=(Exposure("customer_gateway_id", "CustomerGatewayId", "joins another network"),),
    ),
    writes=ec2_writes(
        change="CreateVpnConnectionRoute DeleteVpnConnectionRoute ModifyVpnConnection "
        "ModifyVpnConnectionOptions ModifyVpnTunnelCertificate ModifyVpnTunnelOptions",
        delete="DeleteVpnConnection",
    ),
)
MIRROR_SESSION = ResourceType(
    "aws_ec2_traffic_mirror_session",
    cloudformation="AWS::EC2::TrafficMirrorSession",
    listing=ec2_listing(
        "TrafficMirrorSession",
        "traffic-mirror-session",
        exposures=(
            Exposure(
                "traffic_mirror_target_id", "TrafficMirrorTargetId", "copies traffic elsewhere"
            ),
        ),
    ),
    writes=ec2_writes(change="ModifyTrafficMirrorSession", delete="DeleteTrafficMirrorSession"),
)

TYPES = (
    ENDPOINT_SERVICE,
    TRANSIT_ROUTE_TABLE,
    CLIENT_VPN,
    TRANSIT_GATEWAY,
    TRANSIT_ATTACHMENT,
    CUSTOMER_GATEWAY,
    VPN_GATEWAY,
    VPN_CONNECTION,
    MIRROR_SESSION,
)
