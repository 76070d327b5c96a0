"""AWS Backup."""

from trueup.aws.rows.api_family import policy_family
from trueup.aws.rows.calls import Link
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AggregatedType, AwsService, MutatingActions, ResourceType

POLICY = policy_family(
    "vault_policy",
    "backup",
    "aws_backup_vault_policy",
    Link("BackupVaultName", "backup_vault_name"),
    "GetBackupVaultAccessPolicy PutBackupVaultAccessPolicy DeleteBackupVaultAccessPolicy",
    cloudformation={"AWS::Backup::BackupVault": "access_policy && {backup_vault_name: id}"},
)
VAULT = ResourceType(
    "aws_backup_vault",
    cloudformation="AWS::Backup::BackupVault",
    also_known_as=(
        "aws_backup_logically_air_gapped_vault",
        "AWS::Backup::LogicallyAirGappedBackupVault",
    ),
    listing=Listing(
        "backup",
        "ListBackupVaults",
        "BackupVaultList",
        id="BackupVaultName",
        arn="BackupVaultArn",
        volatile=("NumberOfRecoveryPoints",),
    ),
    children=(POLICY,),
    writes=MutatingActions(
        "backup",
        change="DeleteBackupVaultAccessPolicy DeleteBackupVaultLockConfiguration "
        "DeleteBackupVaultNotifications PutBackupVaultAccessPolicy "
        "PutBackupVaultLockConfiguration PutBackupVaultNotifications",
        delete="DeleteBackupVault",
    ),
)
PLAN = ResourceType(
    "aws_backup_plan",
    cloudformation="AWS::Backup::BackupPlan",
    listing=Listing(
        "backup",
        "ListBackupPlans",
        "BackupPlansList",
        id="BackupPlanId",
        arn="BackupPlanArn",
        name="BackupPlanName",
        volatile=("LastExecutionDate",),
    ),
    writes=MutatingActions(
        "backup",
        change="CreateBackupSelection DeleteBackupSelection UpdateBackupPlan",
        delete="DeleteBackupPlan",
    ),
)


SERVICE = AwsService(
    "backup",
    types=(VAULT, PLAN),
    aggregated=(
        AggregatedType(
            "aws_backup_vault",
            cloudformation="AWS::Backup::BackupVault",
            explorer="backup:backup-vault",
            built_in=("*:Default", "*:aws/*"),
            also_known_as=("aws:backup/vault:Vault",),
        ),
    ),
    provider_reads="DescribeBackupVault GetBackupPlan GetBackupSelection GetBackupVault* ListTags",
)
