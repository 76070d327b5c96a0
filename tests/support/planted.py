"""An estate with drift of every kind planted in it, and the findings that are the right answer."""

import json
import shutil
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "estates" / "planted"
WORKSPACES = ("network", "identity", "data", "rules")
SECRETS = ("first-hunter2-value", "second-hunter2-value")
ADMINISTRATOR = "arn:aws:iam::aws:policy/AdministratorAccess"
QUOTED = 'aws_cloudwatch_log_group.keyed["a.b \\"é\\""]'

# kind, address, a word of the summary, severity
DRIFTS = (
    ("changed", "aws_security_group.inline", "tcp 22 from 0.0.0.0/0", "critical"),
    ("changed", "module.dynamic.aws_security_group.this", "tcp 22", "critical"),
    ("changed", "aws_vpc.main", "tags.Name", "low"),
    ("changed", "aws_iam_role.app", "999999999999", "critical"),
    ("changed", QUOTED, "30 → 1", "high"),
    ("changed", "aws_ssm_parameter.password", "(sensitive", "medium"),
    ("changed", "aws_s3_bucket.logs", "versioning", "medium"),
    ("deleted", 'aws_cloudwatch_log_group.keyed["plain"]', "deleted", "high"),
    ("attached", "aws_security_group.standalone", "tcp 22 from 0.0.0.0/0", "critical"),
    ("attached", "module.bare.aws_security_group.this", "tcp 22", "critical"),
    ("attached", "aws_route_table.main", "0.0.0.0/0", "critical"),
    ("attached", "aws_network_acl.main", "entry 90", "critical"),
    ("attached", "aws_iam_role.app", "AdministratorAccess", "critical"),
    ("attached", "aws_iam_role.app", "inline policy extra", "critical"),
    ("attached", "aws_iam_user.deploy", "AdministratorAccess", "critical"),
    ("attached", "aws_iam_user.deploy", "inline policy extra", "critical"),
    ("attached", "aws_iam_group.operators", "AdministratorAccess", "critical"),
    ("attached", "aws_iam_group.operators", "member audit", "critical"),
    ("attached", "aws_s3_bucket.assets", "bucket policy", "critical"),
    ("attached", "aws_s3_bucket.assets", "public access", "critical"),
    ("attached", "aws_sns_topic.orders", "topic policy", "critical"),
    ("attached", "aws_ecr_repository.app", "repository policy", "critical"),
    ("hidden", "aws_security_group.ignored", "tcp 22", "critical"),
    ("hidden", "aws_cloudwatch_log_group.frozen", "365 → 1", "high"),
    ("hidden", "aws_sns_topic.stamped", "tags.Release", "low"),
)


def deploy(estate):
    shutil.copytree(SOURCE, estate.root, dirs_exist_ok=True)
    for name in WORKSPACES:
        estate.apply(name)
    estate.apply("data")  # the emulator drops a new bucket's tags


def _policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


def plant(lab, estate):
    ec2, iam, s3, sns, logs = map(lab.client, ("ec2", "iam", "s3", "sns", "logs"))
    vpc, table, acl, gateway = (
        estate.attributes("network", f"aws_{name}.main")["id"]
        for name in ("vpc", "route_table", "network_acl", "internet_gateway")
    )
    for group in ec2.describe_security_groups()["SecurityGroups"]:
        if group["GroupName"] != "default":
            port = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
            ec2.authorize_security_group_ingress(GroupId=group["GroupId"], **port)
    ec2.create_tags(Resources=[vpc], Tags=[{"Key": "Name", "Value": "renamed"}])
    ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    entry = {"RuleNumber": 90, "Protocol": "-1", "RuleAction": "allow", "Egress": False}
    ec2.create_network_acl_entry(NetworkAclId=acl, CidrBlock="0.0.0.0/0", **entry)

    extra = {"PolicyName": "extra", "PolicyDocument": _policy(Action="s3:*", Resource="*")}
    iam.attach_role_policy(RoleName="app", PolicyArn=ADMINISTRATOR)
    iam.put_role_policy(RoleName="app", **extra)
    iam.attach_user_policy(UserName="deploy", PolicyArn=ADMINISTRATOR)
    iam.put_user_policy(UserName="deploy", **extra)
    iam.attach_group_policy(GroupName="operators", PolicyArn=ADMINISTRATOR)
    iam.add_user_to_group(GroupName="operators", UserName="audit")
    trusted = {
        "Service": ["ec2.amazonaws.com", "lambda.amazonaws.com"],
        "AWS": "arn:aws:iam::999999999999:root",
    }
    trust = _policy(Action=["sts:AssumeRole"], Principal=trusted)
    iam.update_assume_role_policy(RoleName="app", PolicyDocument=trust)

    objects = "arn:aws:s3:::planted-assets/*"
    public = _policy(Action="s3:GetObject", Principal="*", Resource=objects)
    s3.put_bucket_policy(Bucket="planted-assets", Policy=public)
    s3.put_public_access_block(
        Bucket="planted-assets", PublicAccessBlockConfiguration={"BlockPublicAcls": False}
    )
    s3.put_bucket_versioning(Bucket="planted-logs", VersioningConfiguration={"Status": "Enabled"})
    orders, stamped = (
        estate.attributes("data", f"aws_sns_topic.{name}")["arn"] for name in ("orders", "stamped")
    )
    anyone = _policy(Action="sns:Publish", Principal="*", Resource=orders)
    sns.set_topic_attributes(TopicArn=orders, AttributeName="Policy", AttributeValue=anyone)
    sns.tag_resource(ResourceArn=stamped, Tags=[{"Key": "Release", "Value": "2"}])
    pull = _policy(Action="ecr:BatchGetImage", Principal="*")
    lab.client("ecr").set_repository_policy(repositoryName="app", policyText=pull)
    for name in ("quoted", "frozen"):
        logs.put_retention_policy(logGroupName=f"/planted/{name}", retentionInDays=1)
    logs.delete_log_group(logGroupName="/planted/plain")
    lab.client("ssm").put_parameter(
        Name="/planted/password", Value=SECRETS[1], Type="SecureString", Overwrite=True
    )


def refresh(estate):
    for name in WORKSPACES:
        estate.run_engine(name, "apply", "-refresh-only", "-auto-approve")


def score(findings, drifts=DRIFTS):
    """The planted drifts that were missed, and the findings that match none."""
    missed, rest = [], list(findings)
    for kind, address, words, severity in drifts:
        match = next(
            (
                f
                for f in rest
                if (f["kind"], f["address"], f["severity"]) == (kind, address, severity)
                and words in f["summary"]
            ),
            None,
        )
        if match:
            rest.remove(match)
        else:
            missed.append((kind, address, words, severity))
    return missed, [(f["kind"], f["address"], f["summary"], f["severity"]) for f in rest]
