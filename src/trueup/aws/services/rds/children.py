"""Snapshots that are shared, and roles that a database may use."""

from collections.abc import Iterator
from dataclasses import replace

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import Values
from trueup.model.drift.finding import Risk


def _snapshot_share(name: str, noun: str, parent: Link, resource_type: str) -> ApiFamily:
    identifier = f"{noun}Identifier"
    attribute = f"{resource_type.removeprefix('aws_')}_identifier"
    which = f"{identifier}: Snapshot, AttributeName: 'restore'"
    return ApiFamily(
        name,
        risk=Risk.ACCESS,
        service="rds",
        resource_type=resource_type,
        parent=replace(parent, spelled=attribute),
        reads=(
            Read(
                f"Describe{noun}s",
                f"{noun}s[].{{Snapshot: {identifier}}}",
                given="{SnapshotType: 'manual'}",
            ),
            Read(
                f"Describe{noun}Attributes",
                f"{noun}AttributesResult.{noun}Attributes[?AttributeName == 'restore']"
                " | [].AttributeValues[].{SharedWith: @}",
                given=f"{{{identifier}: Snapshot}}",
            ),
        ),
        key={attribute: "Snapshot", "shared_accounts": "SharedWith"},
        declared_on="Snapshot",
        declared_key={"shared_accounts": "shared_accounts || `[]`"},
        also_declared_by=_OTHER_SNAPSHOTS[noun],
        public="SharedWith == 'all'",
        label="snapshot {Snapshot} shared with {SharedWith}",
        remove=Call(f"Modify{noun}Attribute", f"{{{which}, ValuesToRemove: [SharedWith]}}"),
        restore=Call(f"Modify{noun}Attribute", f"{{{which}, ValuesToAdd: [SharedWith]}}"),
        call_names_parent=False,
        written={attribute: "Snapshot", "shared_accounts": "[SharedWith]"},
        imported_as="{Snapshot}",
    )


def _shares_of_a_copy(values: Values) -> Iterator[tuple[str, str]]:
    name = values.get("id") or ""
    for account in values.get("shared_accounts") or ():
        yield name, f"{name} {account}"


_OTHER_SNAPSHOTS = {
    "DBSnapshot": dict.fromkeys(
        ("aws_db_snapshot_copy", "aws_rds_snapshot", "aws_rds_snapshot_copy"), _shares_of_a_copy
    ),
    "DBClusterSnapshot": dict.fromkeys(
        ("aws_rds_cluster_snapshot", "aws_rds_cluster_snapshot_copy"), _shares_of_a_copy
    ),
}
# Since version 5 of the provider, an instance's id is not its name.
_INSTANCE = Link(
    "DBInstanceIdentifier", "db_instance_identifier", own="tail(arn) || id", reference="identifier"
)
_CLUSTER = Link("DBClusterIdentifier", "db_cluster_identifier")

SNAPSHOT_SHARE = _snapshot_share("db_snapshot_share", "DBSnapshot", _INSTANCE, "aws_db_snapshot")
CLUSTER_SNAPSHOT_SHARE = _snapshot_share(
    "cluster_snapshot_share", "DBClusterSnapshot", _CLUSTER, "aws_db_cluster_snapshot"
)
_ROLE = "AssociatedRoles[].{RoleArn: RoleArn, FeatureName: FeatureName}"
INSTANCE_ROLE = ApiFamily(
    "db_role",
    risk=Risk.ACCESS,
    service="rds",
    resource_type="aws_db_instance_role_association",
    parent=_INSTANCE,
    reads=(Read("DescribeDBInstances", f"DBInstances[].{_ROLE}"),),
    key=fields("RoleArn"),
    also_declared_by={"aws_rds_role_association": None},
    cloudformation={
        "AWS::RDS::DBInstance": "associated_roles && {db_instance_identifier: id, role_arn: '*'}"
    },
    label="use of role {RoleArn}",
    remove=Call("RemoveRoleFromDBInstance"),
    restore=Call("AddRoleToDBInstance"),
    written=fields("RoleArn FeatureName"),
    imported_as="{parent},{RoleArn}",
)
CLUSTER_ROLE = ApiFamily(
    "cluster_role",
    risk=Risk.ACCESS,
    service="rds",
    resource_type="aws_rds_cluster_role_association",
    parent=_CLUSTER,
    reads=(Read("DescribeDBClusters", f"DBClusters[].{_ROLE}"),),
    key=fields("RoleArn"),
    mirrored_in="iam_roles",
    cloudformation={
        "AWS::RDS::DBCluster": "associated_roles && {db_cluster_identifier: id, role_arn: '*'}"
    },
    label="use of role {RoleArn}",
    remove=Call("RemoveRoleFromDBCluster"),
    restore=Call("AddRoleToDBCluster"),
    written=fields("RoleArn FeatureName"),
    imported_as="{parent},{RoleArn}",
)
