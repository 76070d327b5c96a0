"""An unmanaged resource's finding holds all that bears on access, and no sign hides an exposure."""

import json

from tests.support.bench import open_bench
from tests.support.by_hand import ByHand
from tests.support.families.by_hand import ADMINISTRATOR, OTHER, STRANGER, policy, shared
from trueup.aws.services import LISTINGS
from trueup.demo.lab import ACCOUNT, REGION
from trueup.model.drift.decision import finding_hash
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions

TAGS = [{"Key": "QuickSetupID", "Value": "x"}]
TYPES = ("aws_iam_role", "aws_iam_user", "aws_iam_policy", "aws_lambda_function", "aws_kms_key")


def trust(**principal):
    allowed = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal}
    return json.dumps({"Version": "2012-10-17", "Statement": [allowed]})


def look(bench, *types):
    others = [name for name in LISTINGS if name not in types]
    project = bench.project(regions=REGION, inventory={"exclude_types": others})
    result = scan(project, ScanOptions())
    assert result.exit_code() != 1, result.coverage
    return {(f.resource_type, f.resource_id): f for f in result.findings}


def test_each_change_to_access_moves_the_finding_and_its_grade(emulator, tmp_path):
    with open_bench(emulator, tmp_path) as bench:
        hand = ByHand(emulator)
        role, user, arn, function, key = (hand.made(name) for name in TYPES)
        iam, lambda_ = bench.iam, hand.aws("lambda")
        iam.create_group(GroupName="admins")
        iam.attach_group_policy(GroupName="admins", PolicyArn=ADMINISTRATOR)
        before = look(bench, *TYPES)
        assert {name: finding_hash(f) for name, f in look(bench, *TYPES).items()} == {
            name: finding_hash(f) for name, f in before.items()
        }

        iam.update_assume_role_policy(RoleName=role, PolicyDocument=trust(AWS=STRANGER))
        iam.add_user_to_group(GroupName="admins", UserName=user)
        iam.create_login_profile(UserName=user, Password="not-for-reports")
        iam.create_policy_version(PolicyArn=arn, PolicyDocument=policy(), SetAsDefault=True)
        lambda_.create_function_url_config(FunctionName=function, AuthType="NONE")
        hand.aws("kms").put_key_policy(KeyId=key, PolicyName="default", Policy=shared("kms:*"))
        after = look(bench, *TYPES)
        grades = [
            after[pair].severity
            for pair in zip(TYPES, (role, user, arn, function, key), strict=True)
        ]
        assert grades == ["high", "critical", "critical", "critical", "high"]
        moved = {
            f"{name[0]} {change.path}"
            for name, finding in after.items()
            for change in finding.changes
            if change.path.startswith("access.") and change not in before[name].changes
        }
        assert moved == {
            "aws_iam_role access.assume_role_policy",
            "aws_iam_user access.user_group",
            "aws_iam_user access.login_profile",
            "aws_iam_policy access.policy",
            "aws_lambda_function access.function_url",
            "aws_kms_key access.policy",
        }
        assert not any(change.masked for f in after.values() for change in f.changes)


def test_a_tag_or_a_name_hides_only_what_is_not_exposed(emulator, tmp_path):
    with open_bench(emulator, tmp_path) as bench:
        iam = bench.iam
        ec2 = trust(Service="ec2.amazonaws.com")
        for name in ("plain", "attached", "inline", "own-policy"):
            iam.create_role(RoleName=name, AssumeRolePolicyDocument=ec2, Tags=TAGS)
        iam.attach_role_policy(RoleName="attached", PolicyArn=ADMINISTRATOR)
        iam.put_role_policy(RoleName="inline", PolicyName="all", PolicyDocument=policy())
        wide = iam.create_policy(PolicyName="wide", PolicyDocument=policy("iam:*"))["Policy"]
        iam.attach_role_policy(RoleName="own-policy", PolicyArn=wide["Arn"])
        iam.create_user(UserName="person", Tags=TAGS)
        emulator.client("organizations").create_organization()
        for name, account in (
            ("OrganizationAccountAccessRole", ACCOUNT),
            ("stacksets-exec-1", OTHER),
        ):
            trusted = trust(AWS=f"arn:aws:iam::{account}:root")
            iam.create_role(RoleName=name, AssumeRolePolicyDocument=trusted)
            iam.attach_role_policy(RoleName=name, PolicyArn=ADMINISTRATOR)
        group = bench.ec2.create_security_group(
            GroupName="CloudFront-VPCOrigins-Service-SG", Description="x"
        )["GroupId"]

        types = ("aws_iam_role", "aws_iam_user", "aws_security_group")
        found = look(bench, *types)
        assert {name for _, name in found} == {
            *("attached", "inline", "own-policy", "person", "stacksets-exec-1")
        }
        assert "Quick Setup" in found["aws_iam_role", "attached"].note
        bench.ec2.authorize_security_group_ingress(
            GroupId=group, IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="128.0.0.0/1"
        )
        assert look(bench, *types)["aws_security_group", group].severity == "critical"


def test_a_replica_of_a_managed_repository_is_left_out(emulator, tmp_path):
    with open_bench(emulator, tmp_path) as bench:
        source = emulator.client("ecr", "us-east-1")
        arn = source.create_repository(repositoryName="shop")["repository"]["repositoryArn"]
        held = {"attributes": {"id": "shop", "arn": arn}}
        resource = {"mode": "managed", "type": "aws_ecr_repository", "name": "shop"}
        state = {"version": 4, "resources": [resource | {"instances": [held]}]}
        bench.write("old/all.tfstate", json.dumps(state))
        emulator.client("ecr").create_repository(repositoryName="shop")

        def regions():
            others = [name for name in LISTINGS if name != "aws_ecr_repository"]
            config = {"regions": REGION, "states": "old", "inventory": {"exclude_types": others}}
            return [f.region for f in scan(bench.project(**config), ScanOptions()).findings]

        assert regions() == [REGION]
        rule = {"destinations": [{"region": REGION, "registryId": ACCOUNT}]}
        source.put_replication_configuration(replicationConfiguration={"rules": [rule]})
        assert regions() == []
