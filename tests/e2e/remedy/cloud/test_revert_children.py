"""Removing attached children, putting them back, and declaring them in code."""

import json

import pytest

from tests.support.bench import APPLY, DRY, guards, open_bench, said
from trueup.aws.children import writes
from trueup.aws.children.keys import child_of
from trueup.aws.children.reads import ChildReader
from trueup.aws.imports.parts import PartFinder
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.services import FAMILIES
from trueup.remedy.cloud.revert import revert
from trueup.remedy.code.change import adopt
from trueup.remedy.request import Result
from trueup.sources.cloud import cloud_for
from trueup.sources.workspaces.edits import adopt_import, proof
from trueup.terraform.discovery.workspaces import workspace_for

CODE = """
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_internet_gateway" "main" { vpc_id = aws_vpc.main.id }
resource "aws_route_table" "main" { vpc_id = aws_vpc.main.id }
resource "aws_network_acl" "main" { vpc_id = aws_vpc.main.id }
resource "aws_security_group" "api" { name = "api" }
resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.api.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "0.0.0.0/0"
}
resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "a.com" } }]
  })
}
resource "aws_iam_user" "app" { name = "app" }
resource "aws_iam_group" "app" { name = "app" }
resource "aws_s3_bucket" "app" { bucket = "trueup-app" }
resource "aws_sns_topic" "app" { name = "app" }
resource "aws_ecr_repository" "app" { name = "app" }
resource "aws_cloudwatch_event_bus" "app" { name = "app" }
"""
GROUP = "aws_security_group.api"


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("children")) as bench:
        bench.deploy("app", CODE)
        yield bench


def attach_one_of_each(bench):
    ec2, iam, s3 = bench.ec2, bench.iam, bench.lab.client("s3")
    group, everything = bench.id(GROUP), policy(Action="*", Resource="arn:aws:s3:::${aws:username}")
    peers = {"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": group, "Description": "peers"}]}
    ec2.authorize_security_group_egress(GroupId=group, IpPermissions=[peers])
    ec2.create_route(
        RouteTableId=bench.id("aws_route_table.main"),
        DestinationCidrBlock="0.0.0.0/0",
        GatewayId=bench.id("aws_internet_gateway.main"),
    )
    ec2.create_network_acl_entry(
        NetworkAclId=bench.id("aws_network_acl.main"),
        **{"RuleNumber": 90, "Protocol": "6", "RuleAction": "allow", "Egress": False},
        **{"CidrBlock": "0.0.0.0/0", "PortRange": {"From": 22, "To": 22}},
    )
    managed = iam.create_policy(PolicyName="wide", PolicyDocument=everything)["Policy"]["Arn"]
    for holder in ("role", "user", "group"):
        name = {f"{holder.title()}Name": "app"}
        getattr(iam, f"attach_{holder}_policy")(**name, PolicyArn=managed)
        getattr(iam, f"put_{holder}_policy")(**name, PolicyName="own", PolicyDocument=everything)
    iam.add_user_to_group(GroupName="app", UserName="app")
    public = policy(Principal="*", Action="s3:GetObject", Resource="arn:aws:s3:::trueup-app/*")
    s3.put_bucket_policy(Bucket="trueup-app", Policy=public)
    off = dict.fromkeys(["BlockPublicAcls", "IgnorePublicAcls", "RestrictPublicBuckets"], False)
    off["BlockPublicPolicy"] = True
    s3.put_public_access_block(Bucket="trueup-app", PublicAccessBlockConfiguration=off)
    topic = bench.id("aws_sns_topic.app")
    bench.lab.client("sns").set_topic_attributes(
        TopicArn=topic,
        AttributeName="Policy",
        AttributeValue=policy(Principal="*", Action="SNS:Publish", Resource=topic),
    )
    pulls = policy(Principal="*", Action="ecr:BatchGetImage")
    bench.lab.client("ecr").set_repository_policy(repositoryName="app", policyText=pulls)
    bench.lab.client("events").put_permission(
        EventBusName="app", StatementId="all", Action="events:PutEvents", Principal="*"
    )


def test_each_family_can_be_declared_removed_and_put_back_exactly(bench):
    attach_one_of_each(bench)
    found, project = bench.look(), bench.project()
    # The provider waits 25 s on a new queue, so queues have a test of their own.
    assert {f.child.family for f in found} == {
        name for name, family in FAMILIES.items() if not isinstance(family, ApiFamily)
    } - {"queue_policy"}

    def send(call_for):
        for f in found:
            writes.send(cloud_for(project), f.account, f.region, call_for(f.child))

    send(writes.removal)
    assert not bench.look()
    send(writes.restoration)
    assert [(f.id, f.child) for f in bench.look()] == [(f.id, f.child) for f in found]

    finder = PartFinder(ChildReader(cloud_for(project)))
    with proof.plan_before(workspace_for(project, found[0]), []) as before:
        drafts = [adopt_import.child_edits(before, f, f.child, None, finder) for f in found]
        after = proof.plan_after(before, {p: text for _, e in drafts for p, text in e.items()})
    assert {(after.by_address[a].importing, after.by_address[a].action) for a, _ in drafts} == {
        (True, "no-op")
    }
    send(writes.removal)


def test_a_queues_policy_can_be_removed_and_put_back(bench):
    sqs, text = bench.lab.client("sqs"), policy(Principal="*", Action="sqs:*")
    url = sqs.create_queue(QueueName="app", Attributes={"Policy": text})["QueueUrl"]
    child, seen = child_of("queue_policy", url, "policy", text), []
    for call in (writes.removal(child), writes.restoration(child)):
        writes.send(cloud_for(bench.project()), "123456789012", "eu-west-1", call)
        answer = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])
        seen.append(answer["Attributes"].get("Policy"))
    assert seen == [None, text]


def test_a_revert_removes_one_rule_and_undo_puts_it_back(bench):
    bench.open_port(GROUP, 22)
    bench.open_port(GROUP, 3389)
    ssh, rdp = sorted(bench.look(), key=lambda f: f.child.value["from_port"])
    before = bench.snapshot()
    assert revert(bench.project(), ssh.id, DRY).result is Result.PREVIEW
    assert bench.ports(GROUP) == [22, 443, 3389]
    assert revert(bench.project(), ssh.id, APPLY).result is Result.DONE
    assert (bench.ports(GROUP), bench.resolved(ssh), bench.resolved(rdp)) == (
        [443, 3389],
        True,
        False,
    )
    assert bench.trueup("undo", ssh.id, "--apply", stdin="y\n").returncode == 0
    assert (bench.ports(GROUP), bench.resolved(ssh)) == ([22, 443, 3389], False)
    assert bench.trail(ssh) == ["intent", "done"] * 2
    assert bench.snapshot() == before
    for finding in (ssh, rdp):
        bench.ec2.revoke_security_group_ingress(**writes.removal(finding.child).arguments)


def test_a_rule_that_another_workspace_has_since_declared_is_left_alone(bench):
    bench.open_port(GROUP, 8080)
    (finding,) = bench.look()
    group = bench.id(GROUP)
    bench.deploy(
        "other",
        f"""
        resource "aws_security_group_rule" "theirs" {{
          security_group_id = "{group}"
          type              = "ingress"
          protocol          = "tcp"
          from_port         = 8080
          to_port           = 8080
          cidr_blocks       = ["0.0.0.0/0"]
        }}
        import {{
          to = aws_security_group_rule.theirs
          id = "{group}_ingress_tcp_8080_8080_0.0.0.0/0"
        }}
        """,
    )
    outcome = revert(bench.project(), finding.id, APPLY)
    assert outcome.result is Result.REFUSED
    assert "aws_security_group_rule.theirs in other now declares it" in said(outcome)
    assert 8080 in bench.ports(GROUP)
    bench.run_engine("other", "destroy", "-auto-approve")
    for file in (bench.root / "other").glob("*.tf"):
        file.unlink()


def test_a_child_that_holds_a_secret_is_neither_kept_nor_written_into_code(bench):
    secret = policy(Action="s3:*", Resource="*", Condition={"StringEquals": {"token": "hunter2-x"}})
    bench.iam.put_role_policy(RoleName="app", PolicyName="secret", PolicyDocument=secret)
    (finding,) = bench.look()
    bench.iam.delete_role_policy(RoleName="app", PolicyName="secret")
    assert guards(revert(bench.project(), finding.id, DRY)) == {"irreversible"}
    assert "holds a secret" in said(adopt(bench.project(), finding.id, APPLY))
    assert b"hunter2" not in (bench.root / ".trueup/trueup.db").read_bytes()


def test_an_adopted_child_is_imported_by_the_next_apply(bench):
    bench.open_port(GROUP, 8443)
    (finding,) = bench.look()
    outcome = adopt(bench.project(), finding.id, APPLY)
    assert outcome.result is Result.DONE, said(outcome)
    assert bench.resolved(finding)
    text = (
        bench.root / "app/aws_vpc_security_group_ingress_rule.api_tcp_8443_from_anywhere.tf"
    ).read_text()
    assert "security_group_id = aws_security_group.api.id" in text
    assert (
        "1 imported, 0 added, 0 changed" in bench.run_engine("app", "apply", "-auto-approve").stdout
    )
    bench.run_engine(
        "app", "fmt", "-check", "aws_vpc_security_group_ingress_rule.api_tcp_8443_from_anywhere.tf"
    )
    assert not bench.look()
