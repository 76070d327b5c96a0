"""Secrets Manager."""

from collections.abc import Iterable

from trueup.aws.rows.additions import Addition, ServiceStatement
from trueup.aws.rows.api_family import ALWAYS, ApiFamily, policy_family
from trueup.aws.rows.calls import Call, Link, Read, by_arn, fields
from trueup.aws.rows.children import ReadApi, Values, first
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

_FOR_KAFKA = ServiceStatement(
    "AWSKafkaResourcePolicy", "kafka.amazonaws.com", "secretsmanager:GetSecretValue"
)


def _scram_secrets(api: ReadApi) -> set[str]:
    return {
        secret
        for clusters in api.pages("kafka", "list_clusters")
        for cluster in clusters.get("ClusterInfoList", ())
        for page in api.pages("kafka", "list_scram_secrets", ClusterArn=cluster["ClusterArn"])
        for secret in page.get("SecretArnList", ())
    }


_SCRAM = Addition(
    "scram",
    "MSK, for a cluster that signs users in with the secret",
    has_shape=_FOR_KAFKA.is_all_of,
    has_sign=_FOR_KAFKA.is_part_of,
    declared_by={
        "aws_msk_scram_secret_association": lambda values: values.get("secret_arn_list") or (),
        "aws_msk_single_scram_secret_association": lambda values: [values.get("secret_arn")],
    },
    is_in_use=lambda api, child: child.parent in api.once_for_region(_scram_secrets),
    actions=("kafka:ListClusters", "kafka:ListScramSecrets"),
)
POLICY = policy_family(
    "secret_policy",
    "secretsmanager",
    "aws_secretsmanager_secret_policy",
    by_arn("SecretId", "secret_arn"),
    found_at="ResourcePolicy",
    mirrored_in="policy",
    additions=(_SCRAM,),
    cloudformation={"AWS::SecretsManager::ResourcePolicy": "{secret_arn: secret_id}"},
)
# AWS works the days out from a schedule and gives both, but takes only one.
_RULES = (
    "(RotationRules.ScheduleExpression && merge(RotationRules, {AutomaticallyAfterDays: `null`})"
    " || RotationRules)"
)
ROTATION = ApiFamily(
    "secret_rotation",
    risk=Risk.CODE,
    service="secretsmanager",
    resource_type="aws_secretsmanager_secret_rotation",
    parent=Link("SecretId", "secret_id", spelled="match(id, '^arn:.*') || secret_id"),
    reads=(
        Read(
            "DescribeSecret",
            "RotationEnabled"
            " && {RotationLambdaARN: RotationLambdaARN, RotationRules: RotationRules,"
            " ExternalSecretRotationMetadata: ExternalSecretRotationMetadata,"
            " ExternalSecretRotationRoleArn: ExternalSecretRotationRoleArn}",
        ),
    ),
    where="RotationLambdaARN && {RotationLambdaARN: RotationLambdaARN,"
    " RotationRules: RotationRules}",
    cloudformation={"AWS::SecretsManager::RotationSchedule": "@"},
    attribute="rotation",
    label="rotation by {RotationLambdaARN}",
    remove=Call("CancelRotateSecret"),
    restore=Call("RotateSecret", f"{{RotateImmediately: `false`, RotationRules: {_RULES}}}"),
    read_only="RotationRules.AutomaticallyAfterDays",
    written=fields("RotationLambdaARN", rotation_rules=_RULES),
    imported_as="{parent}",
    protection="'rotates the secret'",
)


class _CurrentVersion(ApiFamily):
    """A version that has taken the place of the declared one. Its parent is `secret|version`."""

    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        arn, _, declared = parent.partition("|")
        secret = first(api, "secretsmanager", "describe_secret", SecretId=arn)
        if secret.get("RotationEnabled") or secret.get("OwningService"):
            return ()
        stages = secret.get("VersionIdsToStages") or {}
        return (
            {"SecretId": secret["ARN"], "VersionId": version, "DeclaredVersionId": declared}
            for version in stages
            if "AWSCURRENT" in stages[version] and version != declared
        )


_MOVE = (
    "{{SecretId: SecretId, VersionStage: 'AWSCURRENT', MoveToVersionId: {},"
    " RemoveFromVersionId: {}}}"
)
CURRENT_VERSION = _CurrentVersion(
    "secret_version",
    risk=Risk.OVERWRITE,
    service="secretsmanager",
    resource_type="aws_secretsmanager_secret_version",
    parent=Link("SecretId", "", own="match(id, '.+[|].+')", spelled="secret_arn || arn"),
    reads=(Read("DescribeSecret"),),
    key=fields("VersionId"),
    declared_on="SecretId",
    waived_by=("secret_string", "secret_binary"),
    undeclarable=ALWAYS,
    label="value overwritten by version {VersionId}",
    reset="make the declared version current again",
    remove=Call("UpdateSecretVersionStage", _MOVE.format("DeclaredVersionId", "VersionId")),
    restore=Call("UpdateSecretVersionStage", _MOVE.format("VersionId", "DeclaredVersionId")),
    calls="(PutSecretValue|UpdateSecret|UpdateSecretVersionStage)$",
    written={},
    imported_as=None,
    protection="'may have replaced a leaked or expired value'",
)

SECRET = ResourceType(
    "aws_secretsmanager_secret",
    cloudformation="AWS::SecretsManager::Secret",
    children=(
        POLICY,
        ROTATION,
    ),
    echoes={"policy": ("aws_secretsmanager_secret_policy",)},
    listing=Listing(
        "secretsmanager",
        "ListSecrets",
        "SecretList[?!DeletedDate]",
        id="ARN",
        arn="ARN",
        name="Name",
        built_in={
            "held by an AWS service": "OwningService",
            "a replica": "PrimaryRegion && !contains(ARN, join('', [':', PrimaryRegion, ':']))",
        },
        volatile=("LastAccessedDate", "LastRotatedDate", "NextRotationDate"),
    ),
    writes=MutatingActions(
        "secretsmanager",
        change="CancelRotateSecret DeleteResourcePolicy PutResourcePolicy "
        "RemoveRegionsFromReplication ReplicateSecretToRegions StopReplicationToReplica "
        "UpdateSecret",
        delete="DeleteSecret",
    ),
    parts=("aws_secretsmanager_secret_policy",),
)
SECRET_VERSION = ResourceType("aws_secretsmanager_secret_version", children=(CURRENT_VERSION,))

SERVICE = AwsService(
    "secretsmanager",
    types=(SECRET, SECRET_VERSION),
    provider_reads="DescribeSecret GetResourcePolicy",
    tag_actions=TagActions(read="DescribeSecret", add="TagResource", remove="UntagResource"),
    tag_calls={
        "secretsmanager": TagCalls(
            "secretsmanager",
            read="describe_secret",
            subject={"SecretId": "{arn}"},
            found_at="Tags",
            write="tag_resource",
            tags={"Tags": PAIRS},
        )
    },
    single_tags={"aws_secretsmanager_tag": ("secret_id", "key")},
)
