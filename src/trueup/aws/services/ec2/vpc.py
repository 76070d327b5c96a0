"""VPCs, subnets, network interfaces, prefix lists and flow logs."""

from trueup.aws.rows.additions import Addition
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, declared_by_expressions
from trueup.aws.rows.service import ResourceType
from trueup.aws.services.ec2.forms import ec2_listing, ec2_writes
from trueup.model.drift.finding import Risk

_VERSION = Read(
    "DescribeManagedPrefixLists",
    "PrefixLists[0].{CurrentVersion: Version, PrefixListName: PrefixListName}",
    given="{PrefixListIds: [parent]}",
)


def _synced_lists(api: ReadApi) -> set[str]:
    answers = api.pages("ec2", "describe_managed_prefix_lists")
    lists = (one for page in answers for one in page["PrefixLists"])
    return {one["PrefixListId"] for one in lists if one.get("IpamPrefixListResolverSyncEnabled")}


_FROM_IPAM = Addition(
    "ipam",
    "IPAM, whose resolver keeps the list's entries",
    has_shape=lambda child: child.risk is not Risk.PUBLIC,
    is_in_use=lambda api, child: child.parent in api.once_for_region(_synced_lists),
    actions=("ec2:DescribeManagedPrefixLists",),
)
PREFIX = ApiFamily(
    "prefix_list_entry",
    risk=Risk.TRAFFIC,
    service="ec2",
    resource_type="aws_ec2_managed_prefix_list_entry",
    parent=Link("PrefixListId", "prefix_list_id"),
    reads=(Read("GetManagedPrefixListEntries", "Entries"),),
    key=fields("Cidr"),
    mirrored_in="entry",
    additions=(_FROM_IPAM,),
    declared_key={"cidr": "cidr"},
    also_declared_by={
        "aws_ec2_managed_prefix_list": declared_by_expressions("id", "entries[].cidr")
    },
    cloudformation={"AWS::EC2::PrefixList": "{prefix_list_id: id, cidr: entries[].cidr || '*'}"},
    public="match(Cidr, '/0$')",
    label="range {Cidr}",
    remove=Call("ModifyManagedPrefixList", "{RemoveEntries: [@]}", first=_VERSION),
    restore=Call("ModifyManagedPrefixList", "{AddEntries: [@]}", first=_VERSION),
    written=fields("Cidr Description"),
    imported_as="{parent},{Cidr}",
)

VPC = ResourceType(
    "aws_vpc",
    cloudformation="AWS::EC2::VPC",
    also_known_as=("aws_default_vpc", "aws:ec2/defaultVpc:DefaultVpc"),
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
    listing=ec2_listing("Vpc", "vpc", built_in={"the default VPC": "IsDefault"}),
    writes=ec2_writes(
        change="AssociateDhcpOptions AssociateRouteServer AssociateVpcCidrBlock "
        "AttachInternetGateway AttachVpnGateway CreateVpcEncryptionControl "
        "DetachInternetGateway DetachVpnGateway DisassociateRouteServer "
        "DisassociateVpcCidrBlock ModifyVpcAttribute ModifyVpcTenancy",
        delete="DeleteVpc",
    ),
    parts=("aws_vpc_dhcp_options_association", "aws_vpc_ipv4_cidr_block_association"),
)
SUBNET = ResourceType(
    "aws_subnet",
    cloudformation="AWS::EC2::Subnet",
    also_known_as=("aws_default_subnet",),
    listing=ec2_listing(
        "Subnet",
        "subnet",
        built_in={"a default subnet": "DefaultForAz"},
        volatile=("AvailableIpAddressCount",),
        whole=True,
        access={"map_public_ip_on_launch": "MapPublicIpOnLaunch"},
    ),
    writes=ec2_writes(
        change="AssociateRouteTable AssociateSubnetCidrBlock DisassociateRouteTable "
        "DisassociateSubnetCidrBlock ModifySubnetAttribute ReplaceNetworkAclAssociation "
        "ReplaceRouteTableAssociation",
        delete="DeleteSubnet",
    ),
)
NETWORK_INTERFACE = ResourceType(
    "aws_network_interface",
    cloudformation="AWS::EC2::NetworkInterface",
    echoes={
        "attachment": ("aws_network_interface_attachment", "aws_instance"),
        "security_groups": ("aws_network_interface_sg_attachment",),
    },
    writes=ec2_writes(
        change="AssignIpv6Addresses AssignPrivateIpAddresses AttachNetworkInterface "
        "CreateNetworkInterfacePermission DeleteNetworkInterfacePermission "
        "DetachNetworkInterface ModifyNetworkInterfaceAttribute "
        "ModifyPublicIpDnsNameOptions ResetNetworkInterfaceAttribute "
        "UnassignIpv6Addresses UnassignPrivateIpAddresses",
        delete="DeleteNetworkInterface",
    ),
)
MANAGED_PREFIX_LIST = ResourceType(
    "aws_ec2_managed_prefix_list",
    cloudformation="AWS::EC2::PrefixList",
    listing=ec2_listing(
        "ManagedPrefixList",
        "prefix-list",
        items="PrefixLists[?!match(State, '^(delet|fail|reject)')]",
        id="PrefixListId",
        name="PrefixListName",
        created_by=("CreateManagedPrefixList",),
    ),
    children=(PREFIX,),
    echoes={"entry": ("aws_ec2_managed_prefix_list_entry",)},
    writes=ec2_writes(
        change="ModifyManagedPrefixList RestoreManagedPrefixListVersion",
        delete="DeleteManagedPrefixList",
    ),
    parts=("aws_ec2_managed_prefix_list_entry",),
)
FLOW_LOG = ResourceType(
    "aws_flow_log",
    cloudformation="AWS::EC2::FlowLog",
    listing=ec2_listing("FlowLog", "vpc-flow-log", created_by=("CreateFlowLogs",)),
    writes=ec2_writes(change="", delete="DeleteFlowLogs"),
)

TYPES = (VPC, SUBNET, NETWORK_INTERFACE, MANAGED_PREFIX_LIST, FLOW_LOG)
