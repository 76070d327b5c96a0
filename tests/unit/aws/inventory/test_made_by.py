import pytest

from trueup.aws.inventory.lister import item_from
from trueup.aws.inventory.made_by import maker_of

HERE = "111122223333-eu-west-1"
UUID = "0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f"


@pytest.mark.parametrize(
    ("resource_type", "name", "maker"),
    [
        ("aws_iam_role", "aws-controltower-ConfigRecorderRole", "Control Tower"),
        ("aws_cloudtrail", "aws-controltower-BaselineCloudTrail", "Control Tower"),
        ("aws_s3_bucket", f"aws-controltower-s3-access-logs-{HERE}", "Control Tower"),
        ("aws_iam_saml_provider", "AWSSSO_0123456789abcdef_DO_NOT_DELETE", "IAM Identity Center"),
        ("aws_security_group", "eks-cluster-sg-prod-123456789", "EKS"),
        ("aws_security_group", "d-9067654321_controllers", "Directory Service"),
        ("aws_s3_bucket", "elasticbeanstalk-us-gov-west-1-111122223333", "Elastic Beanstalk"),
        ("aws_iam_role", "AWSBackupDefaultServiceRole", "AWS Backup"),
        ("aws_iam_role", f"cdk-hnb659fds-cfn-exec-role-{HERE}", "the CDK bootstrap"),
        ("aws_ssm_parameter", "/cdk-bootstrap/hnb659fds/version", "the CDK bootstrap"),
        ("aws_iam_role", "AWS-QuickSetup-StackSet-Local-ExecutionRole", "Quick Setup"),
        ("aws_ecs_cluster", f"AWSBatch-jobs-{UUID}", "AWS Batch"),
        ("aws_ecs_cluster", f"jobs_Batch_{UUID}", "AWS Batch"),
        ("aws_ssm_parameter", "/inspector-aws/service/inspector-linux-paths", "Inspector"),
        ("aws_security_group", "CloudFront-VPCOrigins-Service-SG", "CloudFront"),
        ("aws_kinesis_stream", "aws-rds-das-cluster-ABCDEF", "an RDS activity stream"),
    ],
)
def test_what_a_service_names_is_its_own(resource_type, name, maker):
    assert maker_of(resource_type, name, {}) == f"made by {maker}"
    assert maker_of("aws_iam_user", name, {}) is None


@pytest.mark.parametrize(
    "name", ["cdk-admin", "aws-controltower-mine", "my-AWSBackupDefaultServiceRole"]
)
def test_a_name_that_is_only_like_a_services_is_a_persons(name):
    assert maker_of("aws_iam_role", name, {"Name": name}) is None


@pytest.mark.parametrize(
    ("tag", "is_sign"), [("AWSMSKManaged", True), ("aws:autoscaling:groupName", False)]
)
def test_only_a_tag_that_no_user_can_set_is_proof(tag, is_sign):
    listed = {"VpcEndpointId": "vpce-1", "Tags": [{"Key": tag, "Value": "true"}]}
    item = item_from("aws_vpc_endpoint", listed, "111122223333", "eu-west-1")
    assert (item.built_in is not None, item.is_sign) == (True, is_sign)
