"""What a state's comparison reports over several scans, given what the provider has read."""

import json
from types import SimpleNamespace

import pytest

from trueup.aws.children.keys import live_children
from trueup.aws.client import AwsError
from trueup.config.schema import Config
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.ownership.index import ChildClaimIndex
from trueup.sources.children.parents import assemble
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.history import history_of
from trueup.sources.workspaces.refresh.compare import compare_state
from trueup.sources.workspaces.refresh.places import Location, Locator
from trueup.terraform.states.document import Refreshed

ONE, TWO = "111122223333", "444455556666"
AWS = 'provider["registry.terraform.io/hashicorp/aws"]'


def resource(address, provider=AWS, **attributes):
    kind, name = address.split(".")
    instance = {"attributes": {"id": name} | attributes}
    return {
        "mode": "managed",
        "type": kind,
        "name": name,
        "provider": provider,
        "instances": [instance],
    }


def arn(account, region="eu-west-1"):
    return f"arn:aws:service:{region}:{account}:thing"


def opened(*resources, listed=None, remembered=()):
    """`listed` has, by account, the names that its inventory shows."""

    def items(account, region, resource_type):
        if account not in (listed or {}):
            raise AwsError("denied")
        return [SimpleNamespace(resource_id=name) for name in listed[account]]

    cloud = SimpleNamespace(account_of=lambda _: ONE, verify=lambda _: "eu-west-1")
    config = Config.model_validate({"accounts": {"id": TWO, "role": "reader"}})
    state = json.dumps({"version": 4, "resources": resources}).encode()
    return Locator(config, SimpleNamespace(cloud=cloud, items=items)).open(
        "s", state, lambda: remembered
    )


def test_a_resource_is_in_the_account_of_its_providers_other_resources():
    located = opened(
        resource("aws_vpc.one", arn=arn(ONE)),
        resource("aws_route.one"),
        resource("aws_vpc.two", f"{AWS}.other", arn=arn(TWO, "us-east-2")),
        resource("aws_route.two", f"{AWS}.other"),
        resource("aws_route.unknown", f"{AWS}.third"),
    ).located
    assert located["aws_route.one"] == Location(ONE, "eu-west-1", is_sure=True)
    assert located["aws_route.two"] == Location(TWO, "us-east-2", is_sure=True)
    assert "aws_route.unknown" not in located


def test_a_shared_resource_is_never_taken_for_deleted_and_a_split_vote_places_nothing():
    own = [resource(f"aws_subnet.s{n}", arn=arn(ONE)) for n in range(3)]
    shared, route = resource("aws_subnet.shared", arn=arn(TWO)), resource("aws_route.it")
    located = opened(*own, shared, route).located
    assert located["aws_subnet.shared"] == Location(TWO, "eu-west-1", is_sure=False)
    assert located["aws_route.it"].account == ONE
    assert "aws_route.it" not in opened(own[0], shared, route).located


def test_a_bucket_is_in_the_account_that_lists_it_or_once_did():
    bucket = resource("aws_s3_bucket.logs", bucket="logs", region="eu-west-1")
    assert opened(bucket, listed={ONE: [], TWO: ["logs"]}).held.claims[0].account == TWO
    assert opened(bucket, listed={ONE: [], TWO: []}).located == {}
    before = [Claim("s", "aws_s3_bucket.logs", "aws_s3_bucket", "logs", account=TWO)]
    assert opened(bucket, remembered=before).located["aws_s3_bucket.logs"].account == TWO


def test_a_secret_is_known_and_no_id_in_a_state_that_marks_nothing():
    random = 'provider["registry.terraform.io/hashicorp/random"]'
    password = resource("random_password.db", random, result="made-up-by-the-provider")
    copy = resource("random_string.copy", random, id="made-up-by-the-provider")
    state = opened(password, copy)
    assert "made-up-by-the-provider" in state.plans({})[1].secrets
    assert "made-up" not in str(state.all_claims("s"))


class Scans:
    """Scans of one state, each of which remembers the last."""

    def __init__(self, kind, others=()):
        self.kind, self.others = kind, others
        self.findings, self.baseline = [], {}

    def scan(self, recorded, live, count=1):
        blocks = [
            resource(f"{self.kind}.r{n}", arn=f"{arn(ONE)}{n}", **recorded) for n in range(count)
        ]
        state = opened(*blocks)
        read = {
            address: Refreshed(held.attributes, held.attributes | live)
            for address, held in state.document.instances.items()
        }
        plan, whole = state.plans(read)
        earlier = history_of(whole, self.findings).earlier
        evidence = WorkspaceEvidence(
            "s", Tool.INVENTORY, plan, code={}, baseline=self.baseline, earlier=earlier, inline={}
        )
        classified = compare_state(evidence, [], lambda _: self.others)
        self.findings = assemble(classified.verdicts, ChildClaimIndex(self.others).of)[0]
        self.baseline = classified.baseline
        return [f"{finding.kind}: {finding.summary}" for finding in self.findings]


def policy(*actions):
    return json.dumps(
        {"Statement": [{"Effect": "Allow", "Action": a, "Resource": "*"} for a in actions]}
    )


@pytest.mark.parametrize(
    ("kind", "name", "good", "bad"),
    [
        ("aws_cloudwatch_log_group", "retention_in_days", 30, 1),
        ("aws_cloudwatch_log_group", "kms_key_id", "", "key"),
        ("aws_cloudwatch_log_group", "tags", {"a": "1"}, {"a": "1", "b": "2"}),
        ("aws_iam_policy", "policy", policy("s3:Get*"), policy("s3:Get*", "iam:*")),
        ("aws_db_instance", "password", "first-secret-word", "second-secret-word"),
        ("aws_route53_record", "records", ["192.0.2.1"], ["192.0.2.1", "192.0.2.2"]),
        (
            "aws_wafv2_web_acl",
            "default_action",
            [{"block": [{}], "allow": []}],
            [{"block": [], "allow": [{}]}],
        ),
        ("aws_vpc_dhcp_options", "domain_name_servers", ["a", "b"], ["b", "a"]),
    ],
)
@pytest.mark.parametrize("is_absorbed", [False, True])
def test_drift_stays_until_the_cloud_is_back(kind, name, good, bad, is_absorbed):
    scans = Scans(kind)
    (first,) = scans.scan({name: good}, {name: bad})
    recorded = {name: bad if is_absorbed else good}
    for _ in range(2):
        assert scans.scan(recorded, {name: bad}) == [first]
    for _ in range(2):
        assert scans.scan(recorded, {name: good}) == []
    assert (scans.scan({name: good}, {}), scans.baseline) == ([], {})


def test_a_value_that_drifts_twice_is_held_against_the_first():
    scans = Scans("aws_cloudwatch_log_group")
    for recorded, live in ((30, 1), (1, 7), (1, 1), (3, 3)):
        found = scans.scan({"retention_in_days": recorded}, {"retention_in_days": live})
        assert found == [f"changed: retention_in_days: 30 → {live}"]


def rule(port):
    return {"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": ["0.0.0.0/0"]}


def test_a_new_rule_is_changed_beside_inline_ones_and_else_attached():
    (inline,) = Scans("aws_security_group").scan(
        {"ingress": [rule(443)]}, {"ingress": [rule(443), rule(22)]}
    )
    (alone,) = Scans("aws_security_group").scan({"ingress": []}, {"ingress": [rule(22)]})
    assert (inline.partition(":")[0], alone.partition(":")[0]) == ("changed", "attached")


def test_rules_that_another_state_has_added_and_removed_are_no_drift():
    def claim(port):
        (child,) = live_children("aws_security_group", {"id": "r0", "ingress": [rule(port)]})
        return ChildClaim("other", f"rule.{port}", child.family, child.parent, child.key, ONE)

    scans = Scans("aws_security_group", [claim(443), claim(8443)])
    assert (
        scans.scan({"ingress": [rule(443), rule(80)]}, {"ingress": [rule(443), rule(8443)]}) == []
    )


def test_a_tag_that_many_have_gained_is_reported_once():
    gained = ({"tags": {}}, {"tags": {"CreatedBy": "tagger"}})
    assert len(Scans("aws_subnet").scan(*gained, count=9)) == 9
    scans = Scans("aws_subnet")
    assert len(scans.scan(*gained, count=200)) == 1
    assert "199 more resources" in scans.findings[0].note


@pytest.mark.parametrize(
    ("image", "is_routine"), [("shop/api:2", True), ("stranger/miner:1", False)]
)
def test_only_a_deploy_from_the_same_repository_is_routine(image, is_routine):
    scans = Scans("aws_lambda_function")
    scans.scan(
        {"image_uri": "shop/api:1", "code_sha256": "a"}, {"image_uri": image, "code_sha256": "b"}
    )
    (change,) = scans.findings[0].changes
    assert (change.path, bool(change.routine)) == ("image_uri", is_routine)


def test_a_size_is_routine_only_within_the_bounds_that_the_state_records():
    scans = Scans("aws_autoscaling_group")
    recorded = {"desired_capacity": 2, "min_size": 1, "max_size": 4}
    scans.scan(recorded, {"desired_capacity": 3})
    assert [bool(change.routine) for change in scans.findings[0].changes] == [True]
    scans.scan(recorded, {"desired_capacity": 50, "max_size": 50})
    assert [bool(change.routine) for change in scans.findings[0].changes] == [False, False]
