"""Snapshots and images of a managed instance or volume that other accounts may copy."""

from collections import defaultdict
from collections.abc import Iterable

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, Values, first
from trueup.aws.rows.service import ResourceType
from trueup.model.drift.finding import Risk

_ROOT_DEVICES = ("/dev/sda1", "/dev/xvda")


def _snapshots_by_source(api: ReadApi) -> dict[str, list[str]]:
    """By the id of the snapshot itself, of its volume, and of the instance that has the volume."""
    found = defaultdict(list)
    for page in api.pages("ec2", "describe_snapshots", OwnerIds=["self"]):
        for snapshot in page["Snapshots"]:
            for source in (snapshot["SnapshotId"], snapshot.get("VolumeId")):
                found[source].append(snapshot["SnapshotId"])
    if not found:
        return {}
    for page in api.pages("ec2", "describe_volumes"):
        for volume in page["Volumes"]:
            for use in volume.get("Attachments", ()):
                if use.get("DeleteOnTermination") or use.get("Device") in _ROOT_DEVICES:
                    found[use["InstanceId"]] += found.get(volume["VolumeId"], ())
    return dict(found)


def _images_by_source(api: ReadApi) -> dict[str, list[str]]:
    found = defaultdict(list)
    for page in api.pages("ec2", "describe_images", Owners=["self"]):
        for image in page["Images"]:
            for source in (image["ImageId"], image.get("SourceInstanceId")):
                found[source].append(image["ImageId"])
    return dict(found)


class _SnapshotShares(ApiFamily):
    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        return [
            {"SnapshotId": snapshot, **permission}
            for snapshot in api.once_for_region(_snapshots_by_source).get(parent, ())
            for permission in first(
                api,
                "ec2",
                "describe_snapshot_attribute",
                SnapshotId=snapshot,
                Attribute="createVolumePermission",
            ).get("CreateVolumePermissions", ())
        ]


class _ImageShares(ApiFamily):
    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        return [
            {"ImageId": image, **permission}
            for image in api.once_for_region(_images_by_source).get(parent, ())
            for permission in first(
                api, "ec2", "describe_image_attribute", ImageId=image, Attribute="launchPermission"
            ).get("LaunchPermissions", ())
        ]


_SNAPSHOT_CHANGE = (
    "{{SnapshotId: SnapshotId, Attribute: 'createVolumePermission', OperationType: '{}',"
    " UserIds: UserId && [UserId], GroupNames: Group && [Group]}}"
)
SNAPSHOT_SHARE = _SnapshotShares(
    "snapshot_share",
    risk=Risk.ACCESS,
    service="ec2",
    resource_type="aws_snapshot_create_volume_permission",
    parent=Link("Source", "", spelled="snapshot_id"),
    reads=(Read("DescribeSnapshots"), Read("DescribeVolumes"), Read("DescribeSnapshotAttribute")),
    key={"snapshot_id": "SnapshotId", "account_id": "UserId || Group"},
    declared_on="SnapshotId",
    also_declared_by={"aws_ec2_snapshot_create_volume_permission": None},
    public="Group",
    undeclarable="Group",
    label="snapshot {SnapshotId} shared with {UserId || Group}",
    remove=Call("ModifySnapshotAttribute", _SNAPSHOT_CHANGE.format("remove")),
    restore=Call("ModifySnapshotAttribute", _SNAPSHOT_CHANGE.format("add")),
    call_names_parent=False,
    written=fields("SnapshotId", account_id="UserId"),
    imported_as=None,
    is_access=False,  # a volume can have any number of them, and each takes a call
)
_GRANTEE = "UserId || Group || OrganizationArn || OrganizationalUnitArn"
IMAGE_SHARE = _ImageShares(
    "image_share",
    risk=Risk.ACCESS,
    service="ec2",
    resource_type="aws_ami_launch_permission",
    parent=Link("Source", "", spelled="image_id"),
    reads=(Read("DescribeImages"), Read("DescribeImageAttribute")),
    key={"image_id": "ImageId", "grantee": _GRANTEE},
    declared_on="ImageId",
    declared_key={"grantee": "account_id || group || organization_arn || organizational_unit_arn"},
    also_declared_by={"aws_ec2_ami_launch_permission": None},
    public="Group",
    label=f"image {{ImageId}} shared with {{{_GRANTEE}}}",
    remove=Call("ModifyImageAttribute", "{LaunchPermission: {Remove: [@]}}"),
    restore=Call("ModifyImageAttribute", "{LaunchPermission: {Add: [@]}}"),
    call_names_parent=False,
    written=fields("ImageId Group OrganizationArn OrganizationalUnitArn", account_id="UserId"),
    imported_as=f"{{{_GRANTEE}}}/{{ImageId}}",
    is_access=False,  # a volume can have any number of them, and each takes a call
)

SNAPSHOT = ResourceType(
    "aws_ebs_snapshot",
    also_known_as=("aws_ebs_snapshot_copy", "aws_ebs_snapshot_import"),
    children=(SNAPSHOT_SHARE,),
)
IMAGE = ResourceType(
    "aws_ami",
    also_known_as=("aws_ami_copy", "aws_ami_from_instance", "aws:ec2/ami:Ami"),
    children=(IMAGE_SHARE,),
)

TYPES = (SNAPSHOT, IMAGE)
