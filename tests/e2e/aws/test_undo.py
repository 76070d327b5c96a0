"""Revert and undo children that have more to them than a scan reads."""

import json

import pytest

from tests.support.bench import APPLY, DRY, guards, open_bench, said
from tests.support.by_hand import ByHand
from tests.support.families.by_hand import ROLE, STRANGER, policy
from trueup.demo.lab import ACCOUNT, REGION
from trueup.model.remedies.refusal import Guard
from trueup.remedy.cloud.child_record import undo_differences
from trueup.remedy.cloud.revert import revert, undo
from trueup.remedy.request import RemedyRequest, Result

TARGET = "state:old/all.tfstate"
TYPES = (
    "aws_kms_key",
    "aws_lambda_function",
    "aws_lb",
    "aws_route53_zone",
    "aws_apigatewayv2_api",
    "aws_iam_user",
    "aws_efs_file_system",
)
REPLY = {"StatusCode": "200", "ContentType": "text/plain"}


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    """A bare state file holds the parents, so that no engine has to run."""
    with open_bench(emulator, tmp_path_factory.mktemp("undo")) as bench:
        bench.hand = ByHand(emulator)
        resources = []
        for name in TYPES:
            made = bench.hand.made(name)
            arn = made if made.startswith("arn:") else f"arn:aws:any:{REGION}:{ACCOUNT}:{made}"
            held = [{"attributes": {"id": made, "arn": arn}}]
            resources.append({"mode": "managed", "type": name, "name": "it", "instances": held})
        bench.write("old/all.tfstate", json.dumps({"version": 4, "resources": resources}))
        yield bench


def found(bench, family):
    (finding,) = (f for f in bench.look(TARGET, states="old") if f.child.family == family)
    return finding


def cycle(bench, finding, between=lambda: None):
    project = bench.project(states="old")
    outcome = revert(project, finding.id, APPLY)
    assert outcome.result is Result.DONE, said(outcome)
    between()
    outcome = undo(project, finding.id, APPLY)
    assert outcome.result is Result.DONE, said(outcome)
    assert undo_differences(project, finding) == []


def test_equal_grants_are_all_revoked_and_all_put_back(bench):
    kms, key = bench.hand.aws("kms"), bench.hand.made("aws_kms_key")
    for _ in range(2):
        kms.create_grant(KeyId=key, GranteePrincipal=STRANGER, Operations=["Decrypt"])
    counts = []

    def count():
        counts.append(len(kms.list_grants(KeyId=key)["Grants"]))

    cycle(bench, found(bench, "kms_grant"), count)
    count()
    assert counts == [0, 2]


def test_a_listener_comes_back_whole_and_a_later_loss_is_named(bench):
    elb, balancer = bench.hand.aws("elbv2"), bench.hand.made("aws_lb")
    acm = bench.hand.aws("acm")
    own, other = (
        acm.request_certificate(DomainName=f"{n}.example")["CertificateArn"] for n in "ab"
    )
    (listener,) = elb.create_listener(
        LoadBalancerArn=balancer,
        Protocol="HTTPS",
        Port=443,
        Certificates=[{"CertificateArn": own}],
        DefaultActions=[{"Type": "fixed-response", "FixedResponseConfig": REPLY}],
        Tags=[{"Key": "team", "Value": "shop"}],
    )["Listeners"]
    extra = [{"CertificateArn": other}]
    elb.add_listener_certificates(ListenerArn=listener["ListenerArn"], Certificates=extra)
    finding = found(bench, "listener")
    cycle(bench, finding)
    (arn,) = (
        one["ListenerArn"] for one in elb.describe_listeners(LoadBalancerArn=balancer)["Listeners"]
    )
    assert other in str(elb.describe_listener_certificates(ListenerArn=arn)["Certificates"])
    elb.remove_tags(ResourceArns=[arn], TagKeys=["team"])
    assert undo_differences(bench.project(states="old"), finding) == [
        'Tags was [{"Key": "team", "Value": "shop"}], and is null'
    ]


def test_a_stage_keeps_its_throttling(bench):
    gateway, api = bench.hand.aws("apigatewayv2"), bench.hand.made("aws_apigatewayv2_api")
    limits = {"ThrottlingBurstLimit": 5, "ThrottlingRateLimit": 2.0}
    gateway.create_stage(ApiId=api, StageName="hand", DefaultRouteSettings=limits)
    cycle(bench, found(bench, "http_api_stage"))
    stage = gateway.get_stage(ApiId=api, StageName="hand")
    assert limits.items() <= stage["DefaultRouteSettings"].items()


def test_an_alias_is_not_removed_with_its_permissions_unasked(bench):
    lambda_, name = bench.hand.aws("lambda"), bench.hand.made("aws_lambda_function")
    lambda_.create_alias(FunctionName=name, Name="live", FunctionVersion="$LATEST")
    finding, project = found(bench, "lambda_alias"), bench.project(states="old")
    assert guards(revert(project, finding.id, DRY)) == set()
    allowed = {"StatementId": "ci", "Action": "lambda:InvokeFunction", "Principal": ROLE}
    lambda_.add_permission(FunctionName=name, Qualifier="live", **allowed)
    outcome = revert(project, finding.id, DRY)
    assert guards(outcome) == {"irreversible"}
    assert "permission ci" in said(outcome)


def test_a_record_with_a_secret_is_removed_from_a_fresh_read_and_not_kept(bench):
    route53, zone = bench.hand.aws("route53"), bench.hand.made("aws_route53_zone")
    name = "key." + route53.get_hosted_zone(Id=zone)["HostedZone"]["Name"]
    values = [{"Value": '"password=not-for-reports"'}]
    record = {"Name": name, "Type": "TXT", "TTL": 60, "ResourceRecords": values}
    batch = {"Changes": [{"Action": "CREATE", "ResourceRecordSet": record}]}
    route53.change_resource_record_sets(HostedZoneId=zone, ChangeBatch=batch)
    finding, project = found(bench, "dns_record"), bench.project(states="old")
    assert guards(revert(project, finding.id, DRY)) == {"irreversible"}
    forced = RemedyRequest("lee", "test", apply=True, overrides=frozenset([Guard.IRREVERSIBLE]))
    outcome = revert(project, finding.id, forced)
    assert outcome.result is Result.DONE, said(outcome)
    assert b"not-for-reports" not in (bench.root / ".trueup/trueup.db").read_bytes()


def test_a_deny_that_an_attachment_or_a_group_brings_is_not_lifted_unasked(bench):
    user, project = bench.hand.made("aws_iam_user"), bench.project(states="old")
    denial = bench.iam.create_policy(PolicyName="stop", PolicyDocument=policy(Effect="Deny"))
    bench.iam.attach_user_policy(UserName=user, PolicyArn=denial["Policy"]["Arn"])
    bench.iam.create_group(GroupName="stopped")
    bench.iam.attach_group_policy(GroupName="stopped", PolicyArn=denial["Policy"]["Arn"])
    bench.iam.add_user_to_group(GroupName="stopped", UserName=user)
    for family in ("user_policy_attachment", "user_group"):
        assert guards(revert(project, found(bench, family).id, DRY)) == {"exposure"}


def test_a_new_id_counts_where_a_state_holds_the_old_one(bench):
    efs, system = bench.hand.aws("efs"), bench.hand.made("aws_efs_file_system")
    point = efs.create_access_point(FileSystemId=system)["AccessPointId"]
    finding, project = found(bench, "file_system_access_point"), bench.project(states="old")
    outcome = revert(project, finding.id, DRY)
    assert guards(outcome) == set()
    assert "gets a new AccessPointArn" in " ".join(outcome.proposal.lines)
    file = bench.root / "old/all.tfstate"
    state = json.loads(file.read_text())
    task = {"id": "app", "volume": [{"efs_volume_configuration": [{"access_point_id": point}]}]}
    user = {"mode": "managed", "type": "aws_ecs_task_definition", "name": "app"}
    state["resources"].append(user | {"instances": [{"attributes": task}]})
    file.write_text(json.dumps(state))
    outcome = revert(project, finding.id, DRY)
    assert guards(outcome) == {"irreversible"}
    assert "aws_ecs_task_definition.app" in said(outcome)
