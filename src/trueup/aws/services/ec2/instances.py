"""Instances, launch templates, key pairs and volumes."""

from trueup.aws.rows.listing import Exposure
from trueup.aws.rows.service import ResourceType
from trueup.aws.services.ec2.forms import ec2_listing, ec2_writes
from trueup.aws.services.ec2.shares import IMAGE_SHARE, SNAPSHOT_SHARE
from trueup.model.drift.finding import Severity

INSTANCE = ResourceType(
    "aws_instance",
    cloudformation="AWS::EC2::Instance",
    children=(
        SNAPSHOT_SHARE,
        IMAGE_SHARE,
    ),
    also_known_as=("aws_spot_instance_request",),
    echoes={
        "ebs_block_device": ("aws_volume_attachment",),
        "network_interface": ("aws_network_interface_attachment",),
        "associate_public_ip_address": ("aws_eip", "aws_eip_association"),
        "vpc_security_group_ids": ("aws_network_interface_sg_attachment",),
        "security_groups": ("aws_network_interface_sg_attachment",),
    },
    listing=ec2_listing(
        "Instance",
        "instance",
        items="Reservations[].Instances[]"
        " | [?!contains(['shutting-down', 'terminated'], State.Name)]",
        other_ids="[SpotInstanceRequestId]",
        exposures=(Exposure("public_ip", "PublicIpAddress", "has a public address"),),
        volatile=("UsageOperationUpdateTime",),
        created_by=("RunInstances",),
        access={
            "iam_instance_profile": "IamInstanceProfile.Arn",
            "security_groups": "SecurityGroups[].GroupId",
            "metadata_options": "MetadataOptions.[HttpTokens, HttpEndpoint]",
        },
    ),
    writes=ec2_writes(
        change="AssociateAddress AssociateIamInstanceProfile AttachNetworkInterface AttachVolume "
        "CreateReplaceRootVolumeTask DetachNetworkInterface DetachVolume "
        "DisassociateIamInstanceProfile ModifyInstanceAttribute "
        "ModifyInstanceCapacityReservationAttributes ModifyInstanceCpuOptions "
        "ModifyInstanceCreditSpecification ModifyInstanceMaintenanceOptions "
        "ModifyInstanceMetadataOptions ModifyInstanceNetworkPerformanceOptions "
        "ModifyInstancePlacement ModifyNetworkInterfaceAttribute "
        "ModifyPrivateDnsNameOptions MonitorInstances "
        "ReplaceIamInstanceProfileAssociation ResetInstanceAttribute UnmonitorInstances",
        delete="TerminateInstances",
    ),
)
LAUNCH_TEMPLATE = ResourceType(
    "aws_launch_template",
    cloudformation="AWS::EC2::LaunchTemplate",
    listing=ec2_listing("LaunchTemplate", "launch-template", name="LaunchTemplateName"),
    writes=ec2_writes(
        change="CreateLaunchTemplateVersion DeleteLaunchTemplateVersions ModifyLaunchTemplate",
        delete="DeleteLaunchTemplate",
    ),
)
KEY_PAIR = ResourceType(
    "aws_key_pair",
    cloudformation="AWS::EC2::KeyPair",
    listing=ec2_listing(
        "KeyPair",
        "key-pair",
        id="KeyName",
        name="KeyPairId",
        arn="arn:aws:ec2:{region}:{account}:key-pair/{name}",
        other_ids="[KeyPairId]",
        created_by=("ImportKeyPair",),
    ),
    writes=ec2_writes(change="", delete="DeleteKeyPair"),
)
VOLUME = ResourceType(
    "aws_ebs_volume",
    cloudformation="AWS::EC2::Volume",
    children=(SNAPSHOT_SHARE,),
    also_known_as=("aws:ebs/volume:Volume",),
    listing=ec2_listing(
        "Volume",
        "volume",
        items="Volumes[?!contains(['deleting', 'deleted'], State)]",
        built_in={
            "made with its instance": "Attachments[?DeleteOnTermination"
            " || contains(['/dev/sda1', '/dev/xvda'], Device)]"
            " || Attachments[0].AttachTime < CreateTime"
        },
        exposures=(
            Exposure("unencrypted", "Encrypted == `false`", "is not encrypted", Severity.MEDIUM),
        ),
        whole=True,
    ),
    writes=ec2_writes(
        change="AttachVolume DetachVolume ModifyVolume ModifyVolumeAttribute", delete="DeleteVolume"
    ),
    parts=("aws_volume_attachment",),
)
HOST = ResourceType(
    "aws_ec2_host",
    cloudformation="AWS::EC2::Host",
    also_known_as=("aws:ec2/dedicatedHost:DedicatedHost",),
    listing=ec2_listing(
        "Host",
        "dedicated-host",
        items="Hosts[?!match(State, '^released')]",
        volatile=("AvailableCapacity", "Instances"),
        created_by=("AllocateHosts",),
    ),
    writes=ec2_writes(change="ModifyHosts", delete="ReleaseHosts"),
)

TYPES = (INSTANCE, LAUNCH_TEMPLATE, KEY_PAIR, VOLUME, HOST)
