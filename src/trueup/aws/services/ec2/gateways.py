"""Ways in and out of a VPC: gateways, addresses, endpoints and peering."""

from trueup.aws.rows.listing import Exposure
from trueup.aws.rows.service import ResourceType
from trueup.aws.services.ec2.forms import ec2_listing, ec2_writes

INTERNET_GATEWAY = ResourceType(
    "aws_internet_gateway",
    cloudformation="AWS::EC2::InternetGateway",
    echoes={"vpc_id": ("aws_internet_gateway_attachment",)},
    listing=ec2_listing(
        "InternetGateway",
        "internet-gateway",
        built_in_with="Attachments[].VpcId",
        whole=True,
        access={"vpc_id": "Attachments[].VpcId"},
    ),
    writes=ec2_writes(
        change="AttachInternetGateway DetachInternetGateway", delete="DeleteInternetGateway"
    ),
    parts=("aws_internet_gateway_attachment",),
)
NAT_GATEWAY = ResourceType(
    "aws_nat_gateway",
    cloudformation="AWS::EC2::NatGateway",
    listing=ec2_listing(
        "NatGateway",
        "natgateway",
        items="NatGateways[?!contains(['deleting', 'deleted', 'failed'], State)]",
        whole=True,
    ),
    writes=ec2_writes(
        change="AssignPrivateNatGatewayAddress AssociateNatGatewayAddress "
        "AttachApplianceToNatGateway DetachApplianceFromNatGateway "
        "DisassociateNatGatewayAddress UnassignPrivateNatGatewayAddress",
        delete="DeleteNatGateway",
    ),
)
ELASTIC_IP = ResourceType(
    "aws_eip",
    cloudformation="AWS::EC2::EIP",
    echoes=dict.fromkeys(
        ("instance", "network_interface"), ("aws_eip_association", "aws_nat_gateway", "aws_lb")
    ),
    listing=ec2_listing(
        "Allocation",
        "elastic-ip",
        call="DescribeAddresses",
        items="Addresses",
        name="PublicIp",
        other_ids="[PublicIp]",
        built_in={"held by an AWS service": "ServiceManaged"},
        created_by=("AllocateAddress",),
        access={"network_interface": "NetworkInterfaceId"},
    ),
    writes=ec2_writes(
        change="AssociateAddress DisableAddressTransfer DisassociateAddress "
        "EnableAddressTransfer ModifyAddressAttribute ResetAddressAttribute",
        delete="ReleaseAddress",
    ),
    parts=("aws_eip_association",),
)
VPC_ENDPOINT = ResourceType(
    "aws_vpc_endpoint",
    cloudformation="AWS::EC2::VPCEndpoint",
    echoes={
        "route_table_ids": ("aws_vpc_endpoint_route_table_association",),
        "subnet_ids": ("aws_vpc_endpoint_subnet_association",),
        "security_group_ids": ("aws_vpc_endpoint_security_group_association",),
        "policy": ("aws_vpc_endpoint_policy",),
    },
    listing=ec2_listing(
        "VpcEndpoint",
        "vpc-endpoint",
        items="VpcEndpoints[?!contains(['deleting', 'deleted', 'Deleting', 'Deleted'], State)]",
        built_in={"held by an AWS service": "RequesterManaged"},
        whole=True,
        access={"endpoint_policy": "PolicyDocument", "security_groups": "Groups[].GroupId"},
    ),
    writes=ec2_writes(change="ModifyVpcEndpoint", delete="DeleteVpcEndpoints"),
    parts=("aws_vpc_endpoint_policy", "aws_vpc_endpoint_route_table_association"),
)
PEERING = ResourceType(
    "aws_vpc_peering_connection",
    cloudformation="AWS::EC2::VPCPeeringConnection",
    also_known_as=("aws_vpc_peering_connection_accepter",),
    listing=ec2_listing(
        "VpcPeeringConnection",
        "vpc-peering-connection",
        items="VpcPeeringConnections[?contains(['active', 'pending-acceptance'], Status.Code)]",
        # Anyone may ask to peer, so a request is nothing of the other side's until it is accepted.
        owners="[RequesterVpcInfo.OwnerId, Status.Code == 'active' && AccepterVpcInfo.OwnerId]",
        spans_regions="AccepterVpcInfo.Region != RequesterVpcInfo.Region",
        exposures=(
            Exposure(
                "peer_owner_id",
                "AccepterVpcInfo.OwnerId != RequesterVpcInfo.OwnerId && AccepterVpcInfo.OwnerId",
                "peered across accounts",
            ),
        ),
    ),
    writes=ec2_writes(
        change="ModifyVpcPeeringConnectionOptions", delete="DeleteVpcPeeringConnection"
    ),
)
EGRESS_ONLY_GATEWAY = ResourceType(
    "aws_egress_only_internet_gateway",
    cloudformation="AWS::EC2::EgressOnlyInternetGateway",
    listing=ec2_listing("EgressOnlyInternetGateway", "egress-only-internet-gateway"),
    writes=ec2_writes(change="", delete="DeleteEgressOnlyInternetGateway"),
)

TYPES = (INTERNET_GATEWAY, NAT_GATEWAY, ELASTIC_IP, VPC_ENDPOINT, PEERING, EGRESS_ONLY_GATEWAY)
