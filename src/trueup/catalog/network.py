"""VPCs, load balancers and DNS."""

from trueup.catalog.row import ResourceType
from trueup.model.finding import Category

NETWORK = Category.NETWORK

ROWS = (
    ResourceType(
        "aws_vpc",
        NETWORK,
        echoes=dict.fromkeys(
            (
                "ipv6_cidr_block",
                "ipv6_association_id",
                "ipv6_cidr_block_network_border_group",
                "ipv6_ipam_pool_id",
                "assign_generated_ipv6_cidr_block",
            ),
            ("aws_vpc_ipv6_cidr_block_association",),
        ),
    ),
    ResourceType("aws_subnet", NETWORK),
    ResourceType("aws_security_group", NETWORK, children=("security_group_rule",)),
    ResourceType("aws_default_security_group", NETWORK, children=("security_group_rule",)),
    ResourceType("aws_security_group_rule", NETWORK),
    ResourceType("aws_vpc_security_group_ingress_rule", NETWORK),
    ResourceType("aws_vpc_security_group_egress_rule", NETWORK),
    ResourceType(
        "aws_route_table",
        NETWORK,
        children=("route",),
        echoes={"propagating_vgws": ("aws_vpn_gateway_route_propagation",)},
    ),
    ResourceType(
        "aws_default_route_table",
        NETWORK,
        children=("route",),
        echoes={"propagating_vgws": ("aws_vpn_gateway_route_propagation",)},
    ),
    ResourceType("aws_route", NETWORK),
    ResourceType(
        "aws_network_acl",
        NETWORK,
        children=("network_acl_entry",),
        echoes={"subnet_ids": ("aws_network_acl_association",)},
    ),
    ResourceType(
        "aws_default_network_acl",
        NETWORK,
        children=("network_acl_entry",),
        echoes={"subnet_ids": ("aws_subnet",)},
    ),
    ResourceType("aws_network_acl_rule", NETWORK),
    ResourceType(
        "aws_internet_gateway", NETWORK, echoes={"vpc_id": ("aws_internet_gateway_attachment",)}
    ),
    ResourceType("aws_nat_gateway", NETWORK),
    ResourceType(
        "aws_eip",
        NETWORK,
        echoes=dict.fromkeys(
            ("instance", "network_interface"), ("aws_eip_association", "aws_nat_gateway", "aws_lb")
        ),
    ),
    ResourceType(
        "aws_network_interface",
        NETWORK,
        echoes={
            "attachment": ("aws_network_interface_attachment", "aws_instance"),
            "security_groups": ("aws_network_interface_sg_attachment",),
        },
    ),
    ResourceType(
        "aws_vpc_endpoint",
        NETWORK,
        echoes={
            "route_table_ids": ("aws_vpc_endpoint_route_table_association",),
            "subnet_ids": ("aws_vpc_endpoint_subnet_association",),
            "security_group_ids": ("aws_vpc_endpoint_security_group_association",),
            "policy": ("aws_vpc_endpoint_policy",),
        },
    ),
    ResourceType(
        "aws_ec2_managed_prefix_list",
        NETWORK,
        echoes={"entry": ("aws_ec2_managed_prefix_list_entry",)},
    ),
    ResourceType("aws_lb", NETWORK),
    ResourceType("aws_lb_listener", NETWORK),
    ResourceType("aws_lb_listener_rule", NETWORK),
    ResourceType("aws_lb_target_group"),
    ResourceType(
        "aws_route53_zone",
        NETWORK,
        holds_data=True,
        echoes={"vpc": ("aws_route53_zone_association",)},
    ),
    ResourceType("aws_route53_record", NETWORK),
)
