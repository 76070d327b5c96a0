"""Tags and names that show that a service or another resource made this one, and answers for it.

Only AWS can set a tag that starts with `aws:`, so that is proof. Every other tag and name is a
sign, which anyone can forge, and which never hides a resource that is exposed.
"""

import re
from collections.abc import Mapping

MAKER_TAGS = {
    "aws:autoscaling:groupName": "an Auto Scaling group",
    "aws:ec2:fleet-id": "an EC2 fleet",
    "aws:ec2spot:fleet-request-id": "a Spot fleet",
    "aws:elasticmapreduce:job-flow-id": "an EMR cluster",
    "aws:eks:cluster-name": "an EKS cluster",
    "aws:cloud9:environment": "a Cloud9 environment",
    "aws:backup:source-resource": "AWS Backup",
    "aws:dlm:lifecycle-policy-id": "Data Lifecycle Manager",
    "aws:secretsmanager:owningService": "the service that holds it",
    "aws-control-tower": "Control Tower",
    "eks:cluster-name": "an EKS cluster",
    "eks:nodegroup-name": "an EKS node group",
    "eks:eks-cluster-name": "an EKS cluster",
    "elasticbeanstalk:environment-id": "Elastic Beanstalk",
    "elbv2.k8s.aws/cluster": "a Kubernetes controller",
    "elbv2.k8s.aws/resource": "a Kubernetes controller",
    "ingress.eks.amazonaws.com/stack": "an EKS cluster",
    "service.eks.amazonaws.com/stack": "an EKS cluster",
    "kubernetes.io/service-name": "a Kubernetes service",
    "kubernetes.io/created-for/pv/name": "a Kubernetes volume claim",
    "CSIVolumeName": "a Kubernetes volume claim",
    "efs.csi.aws.com/cluster": "a Kubernetes volume claim",
    "karpenter.sh/nodepool": "Karpenter",
    "karpenter.sh/provisioner-name": "Karpenter",
    "karpenter.k8s.aws/cluster": "Karpenter",
    "karpenter.k8s.aws/ec2nodeclass": "Karpenter",
    "AWSBatchServiceTag": "AWS Batch",
    "GuardDutyManaged": "GuardDuty",
    "ManagedByAmazonSageMakerResource": "SageMaker",
    "QuickSetupID": "Quick Setup",
    "AWSMSKManaged": "MSK",
    "AWSNetworkFirewallManaged": "Network Firewall",
}

# Anyone may choose such a name, so each pattern is as narrow as the service's own names allow.
_HERE = r"\d{12}-[a-z]+(-[a-z]+)+-\d"  # an account and a region
_CDK = r"cdk-[\w-]{1,10}"
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
MAKER_NAMES: Mapping[str, Mapping[str, str]] = {
    "Control Tower": {
        "aws_iam_role": "aws-controltower-(AdministratorExecution|AuditAdministrator|AuditReadOnly"
        "|Backup|CloudWatchLogs|ConfigRecorder|ForwardSnsNotification|ReadOnlyExecution)Role"
        "|AWSControlTower(Admin|BlueprintAccess|CloudTrailRole|StackSetRole|_VPCFlowLogsRole"
        "|ConfigAggregatorRoleForOrganizations)",
        "aws_iam_policy": "AWSControlTower(Admin|CloudTrailRole|StackSetRole)Policy",
        "aws_cloudtrail": "aws-controltower-BaselineCloudTrail",
        "aws_cloudwatch_event_rule": "aws-controltower-ConfigComplianceChangeEventRule",
        "aws_cloudwatch_log_group": "aws-controltower/CloudTrailLogs.*|StackSet-AWSControlTower.*",
        "aws_config_config_rule": "AWSControlTower_.*",
        "aws_lambda_function": "aws-controltower-NotificationForwarder",
        "aws_s3_bucket": r"aws-controltower-[a-z3-]*logs-\d{12}-.*",
        "aws_sns_topic": "aws-controltower-[A-Za-z]+Notifications",
        "aws_backup_vault": "aws-controltower-(central|local)-backupvault-.*",
    },
    "IAM Identity Center": {"aws_iam_saml_provider": "AWSSSO_[0-9a-f]+_DO_NOT_DELETE"},
    "EKS": {
        "aws_autoscaling_group": f"eks-(.+-)?{_UUID}",
        "aws_launch_template": f"eks-{_UUID}",
        "aws_security_group": rf"eks-cluster-sg-.+-\d+|eks-remoteAccess-{_UUID}"
        "|k8s-elb-a[0-9a-f]{31}",
    },
    "Directory Service": {
        "aws_security_group": "d-[0-9a-f]{10}_(controllers|workspacesMembers)",
    },
    "Elastic Beanstalk": {
        "aws_iam_role": "aws-elasticbeanstalk-(ec2|service)-role",
        "aws_iam_instance_profile": "aws-elasticbeanstalk-ec2-role",
        "aws_s3_bucket": r"elasticbeanstalk-[a-z]+(-[a-z]+)+-\d-\d{12}",
        "aws_sns_topic": "ElasticBeanstalkNotifications-Environment-.*",
    },
    "AWS Backup": {
        "aws_iam_role": "AWSBackupDefaultServiceRole",
        "aws_backup_vault": "Default|aws/.*",
        "aws_backup_plan": "aws/.*",
    },
    "the CDK bootstrap": {
        "aws_iam_role": f"{_CDK}-(cfn-exec|deploy|(file|image)-publishing|lookup)-role-{_HERE}",
        "aws_s3_bucket": f"{_CDK}-assets-{_HERE}",
        "aws_ecr_repository": f"{_CDK}-container-assets-{_HERE}",
        "aws_ssm_parameter": r"/cdk-bootstrap/[\w-]{1,10}/version",
    },
    "Quick Setup": {
        "aws_iam_role": "AWS-QuickSetup-.+|AmazonSSMRoleFor(Instances|AutomationAssume)QuickSetup"
        "|AWSSystemsManagerDefaultEC2InstanceManagementRole",
        "aws_iam_instance_profile": "AmazonSSMRoleForInstancesQuickSetup",
        "aws_s3_bucket": r"aws-quicksetup-patchpolicy-(access-log-)?\d{12}-.*",
        "aws_ssm_document": "AWSQuickSetup-.*",
        "aws_ssm_association": "AWS-QuickSetup-.*",
    },
    "AWS Batch": {"aws_ecs_cluster": f"AWSBatch-.+-{_UUID}|.+_Batch_{_UUID}"},
    "CloudFront": {"aws_security_group": "CloudFront-VPCOrigins-Service-SG"},
    "Global Accelerator": {"aws_security_group": "GlobalAccelerator"},
    "Inspector": {"aws_ssm_parameter": "/inspector-aws/.+"},
    "an RDS activity stream": {"aws_kinesis_stream": "aws-rds-das-.+"},
    "CloudFormation": {"aws_s3_bucket": r"cf-templates-[a-z0-9]+-[a-z]+(-[a-z]+)+-\d"},
    "EMR": {
        "aws_security_group": "ElasticMapReduce-(master|slave|(Master|Slave)-Private|ServiceAccess)"
    },
}


_NEVER_A_SERVICES = ("aws_iam_user", "aws_iam_group")


def proven_maker(tags: Mapping[str, str]) -> str | None:
    return maker_of("", "", {key: "" for key in tags if key.startswith("aws:")})


def maker_of(resource_type: str, name: str, tags: Mapping[str, str]) -> str | None:
    if resource_type in _NEVER_A_SERVICES:
        return None
    makers = [MAKER_TAGS[key] for key in tags if key in MAKER_TAGS]
    makers += [
        maker
        for maker, patterns in MAKER_NAMES.items()
        if resource_type in patterns and re.fullmatch(patterns[resource_type], name)
    ]
    return f"made by {makers[0]}" if makers else None
