"""Elastic File System."""

from trueup.aws.rows.api_family import ApiFamily, policy_family
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.model.drift.finding import Risk

_FILE_SYSTEM = Link("FileSystemId", "file_system_id")
POLICY = policy_family(
    "file_system_policy",
    "efs",
    "aws_efs_file_system_policy",
    _FILE_SYSTEM,
    "DescribeFileSystemPolicy PutFileSystemPolicy DeleteFileSystemPolicy",
    cloudformation={"AWS::EFS::FileSystem": "file_system_policy && {file_system_id: id}"},
)
MOUNT_TARGET = ApiFamily(
    "mount_target",
    risk=Risk.TRAFFIC,
    service="efs",
    resource_type="aws_efs_mount_target",
    parent=_FILE_SYSTEM,
    reads=(
        Read(
            "DescribeMountTargets",
            "MountTargets[?!starts_with(LifeCycleState, 'delet')]",
        ),
        Read("DescribeMountTargetSecurityGroups", "{SecurityGroups: SecurityGroups}"),
    ),
    where="{MountTargetId: MountTargetId, SubnetId: SubnetId, IpAddress: IpAddress,"
    " SecurityGroups: SecurityGroups}",
    key=fields("SubnetId"),
    id="MountTargetId",
    cloudformation={"AWS::EFS::MountTarget": "@"},
    label="mount target in {SubnetId}",
    remove=Call("DeleteMountTarget"),
    restore=Call(
        "CreateMountTarget",
        "Ipv6Address && {IpAddressType: IpAddress && 'DUAL_STACK' || 'IPV6_ONLY'}",
    ),
    written=fields("SubnetId SecurityGroups"),
    imported_as="{MountTargetId}",
    read_only="AvailabilityZoneId AvailabilityZoneName LifeCycleState OwnerId StatusMessage VpcId",
    new_ids="MountTargetId NetworkInterfaceId",
)
ACCESS_POINT = ApiFamily(
    "file_system_access_point",
    risk=Risk.ACCESS,
    service="efs",
    resource_type="aws_efs_access_point",
    parent=_FILE_SYSTEM,
    reads=(Read("DescribeAccessPoints", "AccessPoints[?!starts_with(LifeCycleState, 'delet')]"),),
    where="{AccessPointId: AccessPointId, PosixUser: PosixUser, RootDirectory: RootDirectory,"
    " Tags: Tags || `null`}",
    key=fields(path="RootDirectory.Path || '/'", uid="PosixUser.Uid"),
    id="AccessPointId",
    cloudformation={"AWS::EFS::AccessPoint": "@"},
    # Anyone can set the driver's tag, so it excuses only a directory such as the driver makes.
    built_in="Tags[?Key == 'efs.csi.aws.com/cluster'] && RootDirectory.CreationInfo"
    " && match(RootDirectory.Path, '[^/]')",
    label="access point to {RootDirectory.Path || '/'}",
    remove=Call("DeleteAccessPoint"),
    restore=Call("CreateAccessPoint"),
    quoted="AccessPointId",
    written=fields("PosixUser RootDirectory"),
    imported_as="{AccessPointId}",
    read_only="ClientToken LifeCycleState Name OwnerId",
    new_ids="AccessPointId AccessPointArn",
)
REPLICATION = ApiFamily(
    "file_system_replication",
    risk=Risk.DATA_OUT,
    service="efs",
    resource_type="aws_efs_replication_configuration",
    parent=Link("SourceFileSystemId", "source_file_system_id"),
    reads=(
        Read("DescribeReplicationConfigurations", "Replications", given="{FileSystemId: parent}"),
    ),
    where="SourceFileSystemId == parent"
    " && {Destinations: Destinations[].{FileSystemId: FileSystemId, Region: Region}}",
    cloudformation={
        "AWS::EFS::FileSystem": "replication_configuration && {source_file_system_id: id}"
    },
    label="replication to {Destinations[].FileSystemId} in {Destinations[].Region}",
    remove=Call("DeleteReplicationConfiguration"),
    restore=None,  # the copy becomes writable, and would have to be overwritten
    calls="CreateReplicationConfiguration$",
    written={"destination": "Destinations"},
    imported_as="{parent}",
    protection="'keeps a copy of the files'",
)

FILE_SYSTEM = ResourceType(
    "aws_efs_file_system",
    cloudformation="AWS::EFS::FileSystem",
    children=(
        POLICY,
        MOUNT_TARGET,
        ACCESS_POINT,
        REPLICATION,
    ),
    listing=Listing(
        "efs",
        "DescribeFileSystems",
        "FileSystems",
        id="FileSystemId",
        arn="FileSystemArn",
        volatile=("SizeInBytes", "NumberOfMountTargets"),
    ),
    writes=MutatingActions(
        "elasticfilesystem",
        change="CreateAccessPoint CreateMountTarget CreateReplicationConfiguration "
        "DeleteFileSystemPolicy DeleteMountTarget DeleteReplicationConfiguration "
        "ModifyMountTargetSecurityGroups PutBackupPolicy PutFileSystemPolicy "
        "PutLifecycleConfiguration UpdateFileSystem UpdateFileSystemProtection",
        delete="DeleteFileSystem",
        tag="CreateTags TagResource",
        untag="DeleteTags UntagResource",
    ),
    parts=("aws_efs_backup_policy", "aws_efs_file_system_policy", "aws_efs_mount_target"),
)

SERVICE = AwsService(
    "elasticfilesystem",
    types=(FILE_SYSTEM,),
    provider_reads="Describe* ListTagsForResource",
    tag_actions=TagActions(
        read="ListTagsForResource", add="CreateTags TagResource", remove="DeleteTags UntagResource"
    ),
    tag_calls={
        "elasticfilesystem": TagCalls(
            "efs",
            read="list_tags_for_resource",
            subject={"ResourceId": "{name}"},
            found_at="Tags",
            write="tag_resource",
            tags={"Tags": PAIRS},
        )
    },
)
