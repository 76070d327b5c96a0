"""A quick scan plans only what moved, and finds what a full scan finds."""

import json
import random
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import count

import pytest

from tests.support import copies
from tests.support.bench import open_bench
from tests.support.estate import Estate
from tests.support.gateway import answer, run_gateway, xml_error
from trueup.model.clock import now, timestamp
from trueup.project import Project, open_project
from trueup.report.json_report import report_json
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.sources.workspaces import source
from trueup.store.database import Store
from trueup.terraform.engine.session import EngineSession

WORKSPACES = ("w0", "w1", "w2")
ADMINISTRATOR = "arn:aws:iam::aws:policy/AdministratorAccess"
QUEUES = "arn:aws:iam::aws:policy/AmazonSQSReadOnlyAccess"
PORTS = count(1000)


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("quick")) as bench:
        copies.grow(bench, len(WORKSPACES))
        bench.write("trueup.yaml", "full_scan_after: 1d\n")
        assert quick(bench)["findings"] == []
        yield bench


def quick(bench, at_steps=None, **config):
    """`at_steps` has what to do as w1 begins to be planned, and under None as that ends."""
    waiting = dict(at_steps or {})

    def progress(target, step):
        if target == "w1" and step in waiting:
            waiting.pop(step)()

    with open_project(bench.root) as project:
        project = replace(project, config=project.config.model_copy(update=config))
        return report_json(scan(project, ScanOptions(quick=True, progress=progress)))


def open_port(bench, name):
    port = next(PORTS)
    rule = {"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "CidrIp": "0.0.0.0/0"}
    group = bench.id("aws_security_group.tier", name)
    bench.ec2.authorize_security_group_ingress(GroupId=group, **rule)
    return lambda: bench.ec2.revoke_security_group_ingress(GroupId=group, **rule)


def attach_policy(bench, name):
    which = {"RoleName": f"{name}-api", "PolicyArn": ADMINISTRATOR}
    bench.iam.attach_role_policy(**which)
    return lambda: bench.iam.detach_role_policy(**which)


def tag_subnet(bench, name):
    which = {"Resources": [bench.id("aws_subnet.zone", name)], "Tags": [{"Key": "a", "Value": "b"}]}
    bench.ec2.create_tags(**which)
    return lambda: bench.ec2.delete_tags(**which)


def add_route(bench, name):
    table, gateway = (bench.id(f"aws_{n}.main", name) for n in ("route_table", "internet_gateway"))
    which = {"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0"}
    bench.ec2.create_route(GatewayId=gateway, **which)
    return lambda: bench.ec2.delete_route(**which)


def shorten_ignored_retention(bench, name):
    logs, which = bench.lab.client("logs"), {"logGroupName": f"/{name}/audit"}
    logs.put_retention_policy(retentionInDays=1, **which)
    return lambda: logs.put_retention_policy(retentionInDays=365, **which)


def make_stray(bench, name):
    bench.iam.create_user(UserName=f"stray-{name}")
    return lambda: bench.iam.delete_user(UserName=f"stray-{name}")


def edit_code(bench, name):
    return bench.write(f"{name}/new.tf", 'resource "aws_sns_topic" "new" {}\n').unlink


def detach_policy(bench, name):
    which = {"RoleName": f"{name}-web", "PolicyArn": QUEUES}
    bench.iam.detach_role_policy(**which)
    return lambda: bench.iam.attach_role_policy(**which)


def delete_log(bench, name):
    logs, which = bench.lab.client("logs"), {"logGroupName": f"/{name}/web"}
    logs.delete_log_group(**which)

    def undo():
        logs.create_log_group(**which)
        logs.put_retention_policy(retentionInDays=30, **which)

    return undo


CHANGES = (
    *(open_port, attach_policy, tag_subnet, add_route, detach_policy, delete_log),
    *(shorten_ignored_retention, make_stray, edit_code),
)


def test_a_quiet_scan_plans_nothing_and_has_read_all_of_a_small_workspace(bench):
    report = quick(bench)
    statuses = {e["status"] for e in report["coverage"] if e["target"] in WORKSPACES}
    assert (copies.planned(report), statuses) == (set(), {"checked"})


def test_a_larger_one_says_what_it_did_not_watch(bench):
    report = quick(bench, reread_limit=3)
    (coverage,) = [entry for entry in report["coverage"] if entry["target"] == "w0"]
    assert (copies.planned(report), coverage["status"]) == (set(), "partial")
    assert "aws_sns_topic" in coverage["reason"]
    assert "aws_security_group" not in coverage["reason"]


def test_an_open_port_is_found_with_no_engine_and_is_then_carried_forward(bench, monkeypatch):
    monkeypatch.setattr(EngineSession, "run", None)
    undo = open_port(bench, "w1")
    opened, carried = quick(bench), quick(bench)
    undo()
    closed = quick(bench)
    assert [copies.planned(report) for report in (opened, carried, closed)] == [
        {"w1"},
        set(),
        {"w1"},
    ]
    assert [len(report["findings"]) for report in (opened, carried, closed)] == [1, 1, 0]
    assert [copies.read_again(report, "w1") for report in (opened, closed)] == [1, 1]


def test_the_dependencies_of_what_moved_are_not_read(bench, monkeypatch):
    rule = {"Resources": [bench.id("aws_vpc_security_group_ingress_rule.https", "w1")]}
    bench.ec2.create_tags(Tags=[{"Key": "a", "Value": "b"}], **rule)
    with run_gateway(bench.lab.endpoint) as gateway, monkeypatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", gateway.endpoint)
        (found,) = quick(bench, reread_limit=0)["findings"]
    bench.ec2.delete_tags(Tags=[{"Key": "a"}], **rule)
    assert found["resource_id"] in rule["Resources"]
    assert not any("GroupId.1" in request.arguments for request in gateway.requests)
    assert gateway.count("DescribeVpcAttribute") == 0
    assert quick(bench)["findings"] == []


def test_what_no_bulk_call_shows_is_read_in_rotation(bench):
    def rename(name):
        bench.lab.client("sns").set_topic_attributes(
            TopicArn=topic, AttributeName="DisplayName", AttributeValue=name
        )

    topic = bench.attributes("w1", "aws_sns_topic.events")["arn"]
    rename("changed")
    assert quick(bench, reread_limit=3)["findings"] == []
    turns = [quick(bench, reread_after=timedelta(0), reread_limit=3) for _ in range(2)]
    # The provider alone has read the others.
    assert sum(copies.read_again(report, "w1") or 0 for report in turns) == 1
    assert [finding["resource_id"] for finding in turns[-1]["findings"]] == [topic]
    rename("")
    assert quick(bench)["findings"] == []


def test_an_event_in_a_large_workspace_reads_what_it_names(bench, monkeypatch):
    monkeypatch.setattr(source, "_LARGE", 1)
    named = frozenset([bench.id("aws_sns_topic.events", "w1")])
    with open_project(bench.root) as project:
        result = scan(project, ScanOptions(only=frozenset(["w1"]), quick=True, written=named))
    assert copies.read_again(report_json(result), "w1") == 1


def test_drift_that_is_away_only_during_the_plan_is_found_by_the_next_scan(bench):
    rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
    rule["GroupId"] = bench.id("aws_security_group.tier", "w1")
    opening = partial(bench.ec2.authorize_security_group_ingress, **rule)
    closing = partial(bench.ec2.revoke_security_group_ingress, **rule)
    opening()
    assert quick(bench, {"planning": closing, None: opening})["findings"] == []
    assert len(quick(bench)["findings"]) == 1
    closing()
    assert quick(bench)["findings"] == []


def test_code_that_is_there_only_during_the_plan_is_not_carried_forward(bench):
    file = bench.write("w1/new.tf", "")
    edit = partial(file.write_text, 'resource "aws_sns_topic" "new" {}\n')
    assert len(quick(bench, {"planning": edit, None: lambda: file.write_text("")})["findings"]) == 1
    assert quick(bench)["findings"] == []


def test_a_state_that_is_there_only_during_the_plan_is_not_carried_forward(bench):
    file = bench.root / "w1/terraform.tfstate"
    state = json.loads(file.read_text())

    def write(serial):
        file.write_text(json.dumps(state | {"serial": state["serial"] + serial}))

    write(1)
    quick(bench, {"planning": partial(write, 2), None: partial(write, 1)})
    assert [copies.planned(quick(bench)) for _ in range(2)] == [{"w1"}, set()]


def test_a_write_in_cloudtrail_during_the_plan_is_read_again(bench, monkeypatch):
    subnet = bench.id("aws_subnet.zone", "w1")

    def planned_after_a_write(at):
        write = {"eventName": "ModifySubnetAttribute", "requestParameters": {"subnetId": subnet}}
        events = [{"CloudTrailEvent": json.dumps(write | {"eventTime": timestamp(at)})}]
        gateway.rules["LookupEvents"] = lambda _: answer({"Events": events})
        return copies.planned(quick(bench))

    bench.write("w1/new.tf", "\n")
    quick(bench)
    with run_gateway(bench.lab.endpoint) as gateway, monkeypatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", gateway.endpoint)
        assert planned_after_a_write(now() + timedelta(minutes=5)) == set()
        assert planned_after_a_write(now()) == {"w1"}


def test_a_moved_variable_or_state_is_planned(bench):
    state = json.loads((bench.root / "w0/terraform.tfstate").read_text())
    bench.write("w0/terraform.tfstate", json.dumps(state | {"serial": state["serial"] + 1}))
    bench.write("w2/terraform.tfvars", 'name = "w2"\n\n')
    assert copies.planned(quick(bench)) == {"w0", "w2"}


def test_a_write_in_cloudtrail_or_an_unreadable_list_is_planned(bench, monkeypatch):
    topic = bench.attributes("w2", "aws_sns_topic.events")["arn"]
    write = {"eventName": "SetTopicAttributes", "requestParameters": {"topicArn": topic}}
    events = [{"CloudTrailEvent": json.dumps(write | {"eventTime": timestamp(now())})}]
    with run_gateway(bench.lab.endpoint) as gateway, monkeypatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", gateway.endpoint)
        gateway.rules["LookupEvents"] = lambda _: answer({"Events": events})
        assert copies.planned(quick(bench)) == {"w2"}
        gateway.rules = {"GetAccountAuthorizationDetails": lambda _: xml_error("AccessDenied")}
        assert copies.planned(quick(bench)) == set(WORKSPACES)
        again = {
            entry["target"]: entry["reason"] for entry in quick(bench, reread_limit=0)["coverage"]
        }
    assert "aws_iam_role" in again["w0"]


def test_an_old_plan_is_not_carried_forward(bench):
    with bench.edited("trueup.yaml", "1d", "0s"):
        quick(bench)
        assert copies.planned(quick(bench)) == set(WORKSPACES)


def test_quick_and_full_scans_agree_after_random_changes(bench, tmp_path):
    def seen(report):
        return {(f["id"], f["status"], f["severity"], f["summary"]) for f in report["findings"]}

    chance, made, plans, kinds = random.Random(24), {}, 0, set()
    targeted = 0
    with Store(f"sqlite:///{tmp_path}/full.db") as store:
        beside = Project(bench.root, bench.project().config, store)
        for _ in range(6):
            name = chance.choice(WORKSPACES)
            for change in chance.sample(CHANGES, 3):
                if undo := made.pop((change, name), None):
                    undo()
                else:
                    made[change, name] = change(bench, name)
            report = quick(bench)
            assert seen(report) == seen(report_json(scan(beside)))
            plans += len(copies.planned(report))
            targeted += bool(copies.read_again(report, name))
            kinds |= {finding["kind"] for finding in report["findings"]}
    assert kinds == {"changed", "deleted", "attached", "hidden", "unmanaged", "unapplied"}
    assert targeted >= 3
    assert plans <= len(WORKSPACES) + 5


def test_a_terragrunt_unit_is_planned_only_when_its_inputs_move(bench, tmp_path):
    units = Estate(tmp_path)
    code = 'variable "size" { default = 1 }\nresource "terraform_data" "it" { input = var.size }\n'
    units.write("unit/main.tf", code)
    units.apply("unit")
    units.write("unit/terragrunt.hcl", 'inputs = { extra = file("../extra") }\n')
    units.write("trueup.yaml", "inventory: {enabled: false}\n")
    planned = []
    for extra in ("a", "a", "b"):
        units.write("extra", extra)
        planned.append(copies.planned(quick(units)))
    assert planned == [{"unit"}, set(), {"unit"}]
