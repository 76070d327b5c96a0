"""EC2 and VPC. Their tags are read in bulk, so there are no tag calls here."""

from trueup.aws.rows.service import AggregatedType, AwsService, TagActions
from trueup.aws.services.ec2 import (
    gateways,
    instances,
    network_acls,
    routes,
    security_groups,
    shares,
    transit,
    vpc,
)

# What an ARN calls each kind, by the prefix of its ids, for states and stacks that record no ARN.
ARN_KINDS = {
    "acl": "network-acl",
    "eipalloc": "elastic-ip",
    "eni": "network-interface",
    "i": "instance",
    "igw": "internet-gateway",
    "eigw": "egress-only-internet-gateway",
    "lt": "launch-template",
    "nat": "natgateway",
    "pcx": "vpc-peering-connection",
    "rtb": "route-table",
    "sg": "security-group",
    "subnet": "subnet",
    "tgw": "transit-gateway",
    "tgw-attach": "transit-gateway-attachment",
    "vol": "volume",
    "vpc": "vpc",
    "vpce": "vpc-endpoint",
}


SERVICE = AwsService(
    "ec2",
    types=(
        *vpc.TYPES,
        *security_groups.TYPES,
        *routes.TYPES,
        *network_acls.TYPES,
        *gateways.TYPES,
        *instances.TYPES,
        *shares.TYPES,
        *transit.TYPES,
    ),
    aggregated=(
        AggregatedType(
            "aws_customer_gateway",
            cloudformation="AWS::EC2::CustomerGateway",
            explorer="ec2:customer-gateway",
        ),
        AggregatedType(
            "aws_ec2_transit_gateway",
            cloudformation="AWS::EC2::TransitGateway",
            explorer="ec2:transit-gateway",
            also_known_as=("aws:ec2transitgateway/transitGateway:TransitGateway",),
        ),
        AggregatedType(
            "aws_flow_log", cloudformation="AWS::EC2::FlowLog", explorer="ec2:vpc-flow-log"
        ),
        AggregatedType(
            "aws_vpn_connection",
            cloudformation="AWS::EC2::VPNConnection",
            explorer="ec2:vpn-connection",
        ),
        AggregatedType(
            "aws_vpn_gateway", cloudformation="AWS::EC2::VPNGateway", explorer="ec2:vpn-gateway"
        ),
    ),
    provider_reads="Describe* GetManagedPrefixListEntries",
    tag_actions=TagActions(read="DescribeTags", add="CreateTags", remove="DeleteTags"),
    single_tags={"aws_ec2_tag": ("resource_id", "key")},
)
