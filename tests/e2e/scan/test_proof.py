"""A finding resolves only on proof, and follows its cloud object, with the real engine."""

import json
import shutil

import pytest

from tests.support.estate import PROVIDER, Estate, emptied

NO_INVENTORY = "inventory: {enabled: false}\nattribution: {enabled: false}\nconfig_rules: false\n"
KEPT = 'resource "aws_cloudwatch_log_group" "kept" { name = "kept" }\n'
LOGS = """
resource "aws_cloudwatch_log_group" "NAME" {
  name              = "audit"
  retention_in_days = 365
}
resource "aws_security_group" "NAME" { name = "api" }
resource "aws_iam_user" "NAME" { name = "deploy" }
"""
TYPES = ("aws_cloudwatch_log_group", "aws_security_group", "aws_iam_user")
SSH = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
DRIFT = {"changed", "attached", "deleted"}


def code(name):
    return KEPT + LOGS.replace("NAME", name)


def moved(old, new):
    return "".join(f"moved {{\n from = {t}.{old}\n to = {t}.{new}\n}}\n" for t in TYPES)


def drift_in(report):
    return {f["kind"]: f for f in report["findings"] if f["kind"] != "unapplied"}


def identity(report):
    return {k: (f["id"], f["opened_at"], f["status"]) for k, f in drift_in(report).items()}


def resolved_drift(report):
    return {f["kind"] for f in report["resolved"]} - {"unapplied"}


def stored(estate, env=None):
    return json.loads(estate.trueup("findings", "--format", "json", env=env).stdout)


def refresh(estate, folder="app"):
    estate.run_engine(folder, "apply", "-refresh-only", "-auto-approve")


def set_retention(lab, days):
    lab.client("logs").put_retention_policy(logGroupName="audit", retentionInDays=days)


@pytest.fixture(scope="module")
def applied_once(emulator, tmp_path_factory):
    with emptied(emulator):
        estate = Estate(tmp_path_factory.mktemp("applied"))
        estate.deploy("app", code("old"))
    return estate


@pytest.fixture
def estate(applied_once, lab, tmp_path):
    """`app` as the engine applied it. Making its objects again is much quicker than an apply."""
    copy = Estate(shutil.copytree(applied_once.root, tmp_path / "estate", symlinks=True))
    ec2, logs = lab.client("ec2"), lab.client("logs")
    for name in ("kept", "audit"):
        logs.create_log_group(logGroupName=name)
    set_retention(lab, 365)
    user_id = lab.client("iam").create_user(UserName="deploy")["User"]["UserId"]
    group = copy.attributes("app", "aws_security_group.old")
    vpc_id = ec2.describe_vpcs()["Vpcs"][0]["VpcId"]
    made = ec2.create_security_group(
        GroupName="api", Description=group["description"], VpcId=vpc_id
    )
    everything = {"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}
    ec2.revoke_security_group_egress(GroupId=made["GroupId"], IpPermissions=[everything])
    new_ids = {
        group["id"]: made["GroupId"],
        group["vpc_id"]: vpc_id,
        copy.attributes("app", "aws_iam_user.old")["unique_id"]: user_id,
    }
    state = copy.root / "app/terraform.tfstate"
    for old, new in new_ids.items():
        assert old
        state.write_text(state.read_text().replace(old, new))
    return copy


@pytest.fixture
def drifted(estate, lab):
    """One finding of each kind of drift; one is excepted, and one acknowledged."""
    estate.write("trueup.yaml", NO_INVENTORY)
    group = estate.attributes("app", "aws_security_group.old")["id"]
    set_retention(lab, 1)
    lab.client("ec2").authorize_security_group_ingress(GroupId=group, **SSH)
    lab.client("iam").delete_user(UserName="deploy")
    found = drift_in(estate.scan())
    assert found.keys() == DRIFT
    estate.trueup("exception", "add", found["changed"]["id"], "--until", "3d", "--reason", "test")
    estate.trueup("triage", "acknowledge", found["attached"]["id"], "--reason", "test")
    before = identity(stored(estate))
    statuses = {kind: facts[2] for kind, facts in before.items()}
    assert statuses == {"changed": "excepted", "attached": "acknowledged", "deleted": "open"}
    return before


def test_findings_follow_moved_blocks_after_a_refresh_and_then_a_renamed_folder(estate, drifted):
    refresh(estate)
    estate.write("app/main.tf", code("new") + moved("old", "new"))
    pending = estate.scan()
    assert (identity(pending), resolved_drift(pending)) == (drifted, set())
    assert {f["address"] for f in drift_in(pending).values()} == {f"{t}.new" for t in TYPES}

    refresh(estate)
    (estate.root / "app").rename(estate.root / "service")
    renamed = estate.scan()
    assert (identity(renamed), resolved_drift(renamed)) == (drifted, set())
    assert {f["workspace"] for f in stored(estate)["findings"]} == {"service"}
    assert "app" not in {entry["target"] for entry in renamed["coverage"]}


def test_a_rename_with_no_moved_block_resolves_nothing_until_the_old_objects_go(
    estate, lab, drifted
):
    estate.write("app/main.tf", code("new"))
    renamed = estate.scan()
    assert (identity(renamed), resolved_drift(renamed)) == (drifted, set())

    set_retention(lab, 365)
    assert resolved_drift(estate.scan()) == {"changed"}

    old = [f"-target={resource_type}.old" for resource_type in TYPES]
    estate.run_engine("app", "apply", "-auto-approve", *old)
    estate.run_engine("app", "apply", "-auto-approve")
    applied = estate.scan()
    assert (applied["exit"], resolved_drift(applied)) == (0, {"attached", "deleted"})


def test_an_object_that_leaves_the_state_keeps_its_finding_and_takes_it_along(estate, lab, drifted):
    estate.run_engine(
        "app", "state", "rm", "aws_cloudwatch_log_group.old", "aws_security_group.old"
    )
    estate.write("app/main.tf", KEPT)
    dropped = estate.scan()
    assert resolved_drift(dropped) == {"deleted"}
    assert identity(dropped) == {kind: drifted[kind] for kind in ("changed", "attached")}
    assert "trueup forget" in drift_in(dropped)["changed"]["note"]

    estate.write("logs/provider.tf", PROVIDER)
    estate.write("logs/main.tf", LOGS.replace("NAME", "it").partition('resource "aws_sec')[0])
    estate.run_engine("logs", "init")
    estate.run_engine("logs", "import", "aws_cloudwatch_log_group.it", "audit")
    imported = estate.scan()
    assert identity(imported) == identity(dropped)
    assert drift_in(imported)["changed"]["workspace"] == "logs"

    closed = estate.trueup("forget", drifted["attached"][0])
    assert closed.returncode == 0, closed.stderr
    assert estate.trueup("forget", drifted["changed"][0]).returncode == 1
    assert drift_in(stored(estate)).keys() == {"changed"}


def test_a_destroyed_resource_of_a_type_that_is_not_listed_resolves(lab, tmp_path):
    estate = Estate(tmp_path)
    estate.write("trueup.yaml", NO_INVENTORY)
    filtering = """
    resource "aws_cloudwatch_log_metric_filter" "it" {
      name           = "errors"
      pattern        = "ERROR"
      log_group_name = aws_cloudwatch_log_group.kept.name
      metric_transformation {
        name      = "errors"
        namespace = "app"
        value     = "1"
      }
    }
    """
    estate.deploy("app", KEPT + filtering)
    metric = {"metricName": "errors", "metricNamespace": "app", "metricValue": "1"}
    logs = lab.client("logs")
    named = {"logGroupName": "kept", "filterName": "errors"}
    logs.delete_metric_filter(**named)
    logs.put_metric_filter(**named, filterPattern="NEVER", metricTransformations=[metric])
    assert drift_in(estate.scan()).keys() == {"changed"}

    estate.run_engine("app", "state", "rm", "aws_cloudwatch_log_metric_filter.it")
    estate.write("app/main.tf", KEPT)
    assert drift_in(estate.scan()).keys() == {"changed"}

    logs.delete_metric_filter(**named)
    assert resolved_drift(estate.scan()) == {"changed"}


def test_absorbed_drift_stays_drift_when_the_code_moves_to_a_third_value(estate, lab, drifted):
    refresh(estate)
    estate.write("app/main.tf", code("old").replace("365", "400"))
    edited = estate.scan()
    assert (identity(edited), resolved_drift(edited)) == (drifted, set())


def test_flags_that_blind_a_plan_resolve_nothing(estate, lab):
    estate.write("trueup.yaml", NO_INVENTORY)
    set_retention(lab, 1)
    assert estate.scan()["exit"] == 2
    for flags in ("-refresh=0", "--refresh=false", "-refresh=F"):
        blinded = estate.scan(env={"TF_CLI_ARGS_plan": flags})
        assert (blinded["exit"], blinded["resolved"]) == (1, []), flags


def test_two_projects_with_one_store_and_one_folder_name_leave_each_other_alone(
    estate, lab, tmp_path
):
    env = {"TRUEUP_STORE": f"sqlite:///{tmp_path}/shared.db"}
    one, other = estate, Estate(tmp_path / "other")
    other.deploy("app", code("old").replace(' = "', ' = "other-'))
    for project in (one, other):
        project.write("trueup.yaml", NO_INVENTORY)
    set_retention(lab, 1)
    before = identity(one.scan(env=env))

    clash = other.scan(env=env)
    assert (clash["exit"], clash["findings"], clash["resolved"]) == (1, [], [])
    assert "`name`" in clash["coverage"][0]["reason"]
    other.write("trueup.yaml", NO_INVENTORY + "workspaces: [{path: app, name: other}]")
    assert other.scan(env=env)["exit"] == 0

    shutil.move(one.root, tmp_path / "another-checkout")
    assert identity(Estate(tmp_path / "another-checkout").scan(env=env)) == before


def test_what_was_just_applied_is_not_reported_before_its_workspace_is_scanned(estate, lab):
    estate.deploy("rules", KEPT.replace("kept", "rules"))
    group = estate.attributes("app", "aws_security_group.old")["id"]
    assert estate.scan()["exit"] == 0
    more = f"""
    resource "aws_cloudwatch_log_group" "fresh" {{ name = "fresh" }}
    resource "aws_vpc_security_group_ingress_rule" "web" {{
      security_group_id = "{group}"
      ip_protocol       = "tcp"
      from_port         = 443
      to_port           = 443
      cidr_ipv4         = "10.0.0.0/8"
    }}
    """
    estate.deploy("rules", KEPT.replace("kept", "rules") + more)
    assert estate.scan("--only", "inventory:123456789012/eu-west-1")["findings"] == []
    assert estate.scan("--only", "app")["findings"] == []


def test_a_scan_of_the_workspace_that_imports_things_resolves_their_findings(estate, lab):
    estate.deploy("rules", KEPT.replace("kept", "rules"))
    lab.client("logs").create_log_group(logGroupName="stray")
    lab.client("iam").put_user_policy(
        UserName="deploy",
        PolicyName="read",
        PolicyDocument=json.dumps(
            {
                "Version": "2012-10-17",
                "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}],
            }
        ),
    )
    assert drift_in(estate.scan()).keys() == {"unmanaged", "attached"}
    imports = """
    resource "aws_cloudwatch_log_group" "stray" { name = "stray" }
    resource "aws_iam_user_policy" "read" {
      user   = "deploy"
      name   = "read"
      policy = jsonencode({
        Version   = "2012-10-17"
        Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
      })
    }
    import {
      to = aws_cloudwatch_log_group.stray
      id = "stray"
    }
    """
    estate.deploy("rules", KEPT.replace("kept", "rules") + imports)
    assert resolved_drift(estate.scan("--only", "rules")) == {"unmanaged", "attached"}
    assert stored(estate)["findings"] == []
