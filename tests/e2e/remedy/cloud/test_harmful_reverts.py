"""Reverts that are true to the code and would still do harm, and what undo puts back."""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace

import pytest
from botocore.exceptions import ClientError

from tests.support.bench import APPLY, DRY, guards, open_bench, said
from trueup.aws.children import writes as child_writes
from trueup.model.drift.finding import Status
from trueup.remedy.cloud import journal
from trueup.remedy.cloud.revert import revert, undo
from trueup.remedy.code.change import adopt
from trueup.remedy.request import Result
from trueup.remedy.rescan import rescan

CODE = """
resource "aws_security_group" "nodes" { name = "nodes" }
resource "aws_iam_user" "app" { name = "app" }
resource "aws_dynamodb_table" "orders" {
  name           = "orders"
  hash_key       = "id"
  read_capacity  = 5
  write_capacity = 5
  attribute {
    name = "id"
    type = "S"
  }
}
resource "aws_iam_role" "run" {
  name = "run"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "a.com" } }]
  })
}
resource "aws_lambda_function" "api" {
  function_name = "api"
  role          = aws_iam_role.run.arn
  runtime       = "python3.12"
  handler       = "api.handle"
  filename      = "api.zip"
  code_sha256   = filebase64sha256("api.zip")
}
resource "aws_launch_template" "workers" {
  name          = "workers"
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "workers" {
  name                      = "workers"
  availability_zones        = ["eu-west-1a"]
  min_size                  = 0
  max_size                  = 2
  wait_for_capacity_timeout = "0"
  launch_template { name = "workers" }
  depends_on = [aws_launch_template.workers]
}
resource "aws_default_subnet" "tasks" { availability_zone = "eu-west-1a" }
resource "aws_ecs_cluster" "main" { name = "main" }
resource "aws_ecs_task_definition" "web" {
  family                = "web"
  container_definitions = jsonencode([{ name = "web", image = "web:1", memory = 64 }])
}
resource "aws_ecs_service" "web" {
  name            = "web"
  cluster         = aws_ecs_cluster.main.id
  task_definition = aws_ecs_task_definition.web.arn
  desired_count   = 1
  network_configuration {
    subnets         = [aws_default_subnet.tasks.id]
    security_groups = [aws_security_group.nodes.id]
  }
}
"""
GROUP = "aws_security_group.nodes"
NO_ALLOWLIST = {"default_allowlist": False}  # which expects a service's task count to move
TAGS = [{"Key": "ticket", "Value": "OPS-1"}]


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("api.py", text)
    return content.getvalue()


def add_rule(bench, port, description, **more):
    source = {"CidrIp": "10.0.0.0/8", "Description": description}
    rule = {"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "IpRanges": [source]}
    bench.ec2.authorize_security_group_ingress(
        GroupId=bench.id(GROUP), IpPermissions=[rule], **more
    )


def put_policy(bench, action):
    statement = {"Effect": "Allow", "Action": action, "Resource": "*"}
    text = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    bench.iam.put_user_policy(UserName="app", PolicyName="own", PolicyDocument=text)


def rule_on(bench, port):
    return next(f for f in bench.on(GROUP) if f.child.value["from_port"] == port)


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("harm")) as bench:
        bench.write("app/api.zip", "").write_bytes(zipped("first"))
        bench.deploy("app", CODE)
        add_rule(bench, 8080, "elbv2.k8s.aws/targetGroupBinding=shared")
        tagged = [{"ResourceType": "security-group-rule", "Tags": TAGS}]
        add_rule(bench, 22, "by hand", TagSpecifications=tagged)
        put_policy(bench, "s3:GetObject")
        raised = {"ReadCapacityUnits": 500, "WriteCapacityUnits": 5}
        bench.lab.client("dynamodb").update_table(TableName="orders", ProvisionedThroughput=raised)
        bench.lab.client("lambda").update_function_code(FunctionName="api", ZipFile=zipped("fix"))
        scaling = bench.lab.client("autoscaling")
        with suppress(ClientError):  # the emulator makes the change, and then answers 500
            scaling.update_auto_scaling_group(AutoScalingGroupName="workers", MaxSize=6)
        ecs = bench.lab.client("ecs")
        newer = [{"name": "web", "image": "web:2", "memory": 64}]
        ecs.register_task_definition(family="web", containerDefinitions=newer)
        ecs.update_service(cluster="main", service="web", taskDefinition="web:2", desiredCount=4)
        bench.look(**NO_ALLOWLIST)
        yield bench


def test_a_revert_does_not_cut_a_tables_capacity(bench):
    outcome = revert(bench.project(), bench.one("aws_dynamodb_table.orders").id, DRY)
    assert guards(outcome) == {"capacity"}
    assert "read_capacity would go from 500 to 5" in said(outcome)


def test_a_revert_does_not_shrink_an_auto_scaling_group(bench):
    outcome = revert(bench.project(), bench.one("aws_autoscaling_group.workers", "changed").id, DRY)
    assert "capacity: max_size would go from 6 to 2" in said(outcome)


def test_a_revert_neither_stops_a_services_tasks_nor_rolls_their_revision_back(bench):
    finding = bench.one("aws_ecs_service.web", "changed")
    outcome = revert(bench.project(**NO_ALLOWLIST), finding.id, DRY)
    assert guards(outcome) == {"capacity", "rollback"}, said(outcome)
    assert "desired_count would go from 4 to 1" in said(outcome)
    assert "task_definition would roll back" in said(outcome)


def test_edited_lambda_code_is_neither_rolled_back_nor_adopted(bench):
    finding = bench.one("aws_lambda_function.api")
    reverted = revert(bench.project(), finding.id, DRY)
    assert guards(reverted) == {"rollback"}
    assert "trueup adopt" not in said(reverted)
    assert "is not in the repository" in said(adopt(bench.project(), finding.id, DRY))


def test_a_controllers_rule_is_expected_and_a_revert_takes_an_override(bench):
    bench.look()
    finding = rule_on(bench, 8080)
    assert finding.status is Status.EXPECTED
    refused = bench.trueup("revert", finding.id, "--apply", "--yes")
    assert (refused.returncode, "--override controller" in refused.stdout) == (3, True)
    outcome = revert(bench.project(), finding.id, replace(APPLY, overrides={"controller"}))
    assert (outcome.result, bench.ports(GROUP)) == (Result.DONE, [22]), said(outcome)


def test_a_slow_write_is_waited_for_and_undo_puts_a_rules_tags_back(bench, monkeypatch):
    send = child_writes.send
    delayed = []

    def look_and_then_settle(*arguments):
        rescan(*arguments)
        while delayed:
            send(*delayed.pop())

    monkeypatch.setattr(child_writes, "send", lambda *call: delayed.append(call))
    monkeypatch.setattr(journal, "rescan", look_and_then_settle)
    finding = rule_on(bench, 22)
    assert revert(bench.project(), finding.id, APPLY).result is Result.DONE
    assert bench.trail(finding) == ["intent", "done"]
    monkeypatch.undo()
    outcome = undo(bench.project(), finding.id, APPLY)
    only = [{"Name": "group-id", "Values": [bench.id(GROUP)]}]
    rules = bench.ec2.describe_security_group_rules(Filters=only)["SecurityGroupRules"]
    assert [rule["Tags"] for rule in rules if rule.get("FromPort") == 22] == [TAGS]
    assert "OPS-1" in " ".join(outcome.proposal.lines)


def test_a_child_that_changes_while_the_person_reads_the_preview_is_left_alone(bench):
    def confirm(_):
        put_policy(bench, "s3:PutObject")
        return True

    outcome = revert(bench.project(), bench.one("aws_iam_user.app").id, APPLY, confirm)
    assert guards(outcome) == {"stale"}
    assert bench.iam.list_user_policies(UserName="app")["PolicyNames"] == ["own"]


def test_adopt_stops_if_other_code_changes_while_the_person_reads_the_preview(bench):
    def confirm(_):
        bench.write("app/late.tf", "locals { late = true }")
        return True

    outcome = adopt(bench.project(), bench.one("aws_dynamodb_table.orders").id, APPLY, confirm)
    assert guards(outcome) == {"stale"}
