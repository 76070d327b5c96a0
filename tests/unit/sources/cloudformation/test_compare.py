"""One resource, read whole, against its template and its baseline. The schemas are AWS's own."""

import copy
import json
from dataclasses import asdict, replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.support.type_schemas import schema_of
from tests.unit.sources.cloudformation.test_drift import SSH, STACK, WEB, modified, tags
from trueup.aws.rows.children import UNRESOLVED
from trueup.model.drift.proof import Seen
from trueup.model.patterns import Attributes
from trueup.scan.proof import proves
from trueup.sources.cloudformation.compare import Baseline, Resource, Surroundings, compare_resource
from trueup.sources.cloudformation.findings import compute_stack_findings
from trueup.sources.cloudformation.live import STORED, TOPIC, LiveResources, Unread
from trueup.sources.cloudformation.observe import StackRead
from trueup.sources.cloudformation.paths import with_value
from trueup.sources.cloudformation.schema import TypeSchema
from trueup.sources.cloudformation.stacks import Detection


def resource(kind, declared, live, **more):
    name = f"AWS::{kind}"
    return Resource(STACK, name, "sg-1", TypeSchema(schema_of(name)), declared, live, **more)


class Scans:
    """Scans of one resource, whose baseline goes through JSON as it does in the store."""

    def __init__(self, kind, declared, live, around=None, **more):
        self.resource = resource(kind, declared, live, **more)
        self.around = around
        self.baseline = None
        self.first = self.again()

    def again(self, operation=None, **moved):
        live = {name: v for name, v in (self.resource.live | moved).items() if v is not None}
        operation = operation or self.resource.operation
        self.resource = replace(self.resource, live=live, operation=operation)
        self.last = compare_resource(self.resource, self.baseline, self.around)
        self.stored = json.dumps(asdict(self.last.baseline))
        self.baseline = Baseline(**json.loads(self.stored))
        return [(c.path, c.recorded, c.live) for d in self.last.drifts for c in d.changes]

    @property
    def gaps(self):
        return [entry[:2] for entry in self.last.unchecked]


def policy(*actions, **more):
    statement = {"Effect": "Allow", "Principal": {"Service": "a"}, "Action": list(actions)}
    return {"Statement": [statement], **more}


@pytest.mark.parametrize(
    ("kind", "name", "declared", "same", "other"),
    [
        ("SQS::Queue", "DelaySeconds", "5", 5, 0),
        ("SQS::Queue", "FifoQueue", "yes", True, False),
        (
            "SQS::Queue",
            "RedrivePolicy",
            {"maxReceiveCount": "3"},
            '{"maxReceiveCount":3}',
            {"maxReceiveCount": 4},
        ),
        ("EC2::Subnet", "CidrBlock", "10.0.0.9/24", "10.0.0.0/24", "10.0.1.0/24"),
        ("ECS::Service", "PlatformVersion", "1.4", "1.4.0", "1.3.0"),
        ("EMRServerless::Application", "Type", "SPARK", "Spark", "Hive"),
        ("Events::Rule", "ScheduleExpression", "rate(60 minutes)", "rate(1 hour)", "rate(1 day)"),
        ("AppSync::ApiKey", "Expires", 1784632175, 1784631600, 1784635200),
        ("Batch::JobDefinition", "Timeout", {}, None, "1"),
        ("Lambda::Function", "Layers", ["a", "b"], ["a", "b"], ["b", "a"]),
        (
            "Lambda::Function",
            "Environment",
            {"Variables": {"A": 1}},
            {"Variables": {"A": "1"}},
            {"Variables": {"A": "1", "B": "2"}},
        ),
        (
            "IAM::Role",
            "AssumeRolePolicyDocument",
            policy("a", "b"),
            policy("b", "a", Version="2008-10-17"),
            policy("a", "b", "c"),
        ),
        ("SSM::Document", "Content", {"steps": ["a"]}, "steps:\n- a\n", "steps:\n- b\n"),
        ("WAFv2::WebACL", "DefaultAction", {"Block": {}}, {"Block": {}}, {"Allow": {}}),
        (
            "EC2::SecurityGroup",
            "SecurityGroupIngress",
            [SSH, WEB],
            [WEB | {"IpProtocol": "6"}, SSH],
            [WEB],
        ),
        (
            "Cognito::UserPool",
            "Schema",
            [{"Name": "a"}],
            [{"Name": "email"}, {"Name": "a"}],
            [{"Name": "email"}],
        ),
    ],
)
def test_a_declared_value_may_come_back_in_another_form(kind, name, declared, same, other):
    assert Scans(kind, {name: declared}, {name: same}).first == []
    assert Scans(kind, {name: declared}, {name: other}).first != []


def test_a_schemas_own_transform_is_applied():
    schema = {"propertyTransform": {"/properties/Size": 'Size * 2 $OR "big-[0-9]+"'}}
    doubled = replace(resource("SQS::Queue", {"Size": 2}, {}), schema=TypeSchema(schema))
    found = [compare_resource(replace(doubled, live={"Size": v}), None) for v in (4, "big-1", 5)]
    assert [len(comparison.drifts) for comparison in found] == [0, 0, 1]


def test_an_undeclared_value_is_drift_once_it_moves_and_until_it_is_back():
    queue = Scans("SQS::Queue", {}, {"MessageRetentionPeriod": 345600, "Arn": "a"})
    assert queue.first == queue.again(Arn="read-only") == []
    moved = [("message_retention_period", 345600, 60)]
    assert queue.again(MessageRetentionPeriod=60) == queue.again() == moved
    assert queue.again(operation="a deployment that leaves it") == moved
    assert queue.again(MessageRetentionPeriod=345600) == []


def test_what_moves_during_a_stack_operation_is_the_new_baseline():
    queue = Scans("SQS::Queue", {}, {"DelaySeconds": 0})
    assert queue.again(operation="2", DelaySeconds=5) == queue.again() == []
    assert queue.again(DelaySeconds=0) == [("delay_seconds", 5, 0)]


def test_declaring_the_live_value_ends_the_drift():
    queue = Scans("SQS::Queue", {}, {"DelaySeconds": 0})
    assert queue.again(DelaySeconds=5)
    queue.resource = replace(queue.resource, declared={"DelaySeconds": 5})
    assert queue.again(operation="2") == []


def test_zero_is_a_value_and_an_empty_one_is_none():
    function = Scans("Lambda::Function", {}, {})
    assert function.again(Description="", Layers=[], KmsKeyArn="") == []
    assert function.again(ReservedConcurrentExecutions=0) == [
        ("reserved_concurrent_executions", None, 0)
    ]


def test_a_property_that_aws_adds_to_the_type_is_no_drift():
    queue = Scans("SQS::Queue", {}, {"DelaySeconds": 0})
    newer = schema_of("AWS::SQS::Queue")
    newer["properties"]["Speed"] = {"type": "string"}
    queue.resource = replace(queue.resource, schema=TypeSchema(newer))
    assert queue.again(Speed="STANDARD", DelaySeconds=5) == [("delay_seconds", 0, 5)]


def test_a_first_scan_reports_an_undeclared_value_only_if_it_is_an_exposure():
    database = Scans("RDS::DBInstance", {}, {"PubliclyAccessible": True, "MultiAZ": False})
    assert database.first == database.again() == [("publicly_accessible", None, True)]
    assert "template" in database.last.drifts[0].obstacle
    assert database.again(PubliclyAccessible=False) == []
    assert database.again(operation="2", PubliclyAccessible=True) != []
    block = {"PublicAccessBlockConfiguration": {"BlockPublicAcls": False, "IgnorePublicAcls": True}}
    assert Scans("S3::Bucket", {}, block).first == [
        ("public_access_block_configuration.block_public_acls", None, False)
    ]


def test_what_cannot_be_worked_out_is_a_named_gap_and_is_still_watched():
    variables = {"URL": "{{resolve:ssm:url}}", "MODE": "a"}
    declared = {
        "Code": {"ZipFile": "x"},
        "Role": UNRESOLVED,
        "Environment": {"Variables": variables},
    }
    live = {
        "Code": {},
        "Role": "r",
        "Environment": {"Variables": {"URL": "hunter2-url", "MODE": "a"}},
    }
    function = Scans("Lambda::Function", declared, live, secret=["Environment"])
    assert function.first == []
    assert function.gaps == [
        ("code.zip_file", "write-only"),
        ("role", "unresolved"),
        ("environment.variables.url", "unresolved"),
    ]
    assert "hunter2" not in function.stored
    assert function.again(Role="admin") == [("role", "r", "admin")]


def test_an_absent_value_is_a_gap_unless_something_shows_that_it_was_removed():
    never = Scans("SNS::Topic", {"DisplayName": "a"}, {})
    assert (never.first, never.again(), never.gaps) == ([], [], [("display_name", "not-read-back")])
    once = Scans("SNS::Topic", {"DisplayName": "a"}, {"DisplayName": "a"})
    gone = [("display_name", "a", None)]
    assert once.again(DisplayName=None) == once.again(operation="2") == gone
    assert Scans("SNS::Topic", {"KmsMasterKeyId": "k"}, {}).first != []


@pytest.mark.parametrize(
    ("before", "after", "around"),
    [
        (
            {"Environment": {"Variables": {"A": "open-sesame"}}},
            {"Environment": {"Variables": {"A": "open-barley"}}},
            None,
        ),
        (tags(("password", "open-sesame")), tags(("password", "open-barley")), None),
        (
            {"Description": "open-sesame"},
            {"Description": "b"},
            Surroundings(secret_rules=[Attributes("^description")]),
        ),
    ],
)
def test_a_secret_is_remembered_only_as_a_hash(before, after, around):
    function = Scans("Lambda::Function", {}, before, around)
    assert "open-" not in function.stored and function.again() == []
    assert len(changes := function.again(**after)) == 1
    assert "open-" not in function.stored + str(changes)
    assert "secret" in function.last.drifts[0].obstacle


def test_children_are_left_to_attached_findings():
    policies = {"ManagedPolicyArns": ["arn:aws:iam::aws:policy/A"]}
    role = Scans("IAM::Role", {}, {}, Surroundings(families={"role_policy_attachment"}))
    assert role.again(**policies) == []
    role.around = None  # the stack that attached it has taken it off
    assert role.again(ManagedPolicyArns=None) == []
    rules = "SecurityGroupIngress"
    assert Scans("EC2::SecurityGroup", {rules: [WEB]}, {rules: [WEB, SSH]}).first == []
    assert len(Scans("EC2::SecurityGroup", {rules: [WEB]}, {rules: [SSH]}).first) == 2


_RULE = st.fixed_dictionaries(
    {"Status": st.sampled_from(["Enabled", "Disabled"]), "Prefix": st.sampled_from("abc")}
)


@seed(28)
@settings(max_examples=40, deadline=None)
@given(st.lists(_RULE, min_size=1, max_size=5), st.randoms(use_true_random=False))
def test_in_any_order_one_edit_is_found_and_putting_it_back_is_clean(rules, random):
    declared = [rule | {"Id": f"rule-{number}"} for number, rule in enumerate(rules)]
    live = [rule | {"ExpirationInDays": number + 1} for number, rule in enumerate(declared)]
    name = "LifecycleConfiguration"
    bucket = Scans("S3::Bucket", {name: {"Rules": declared}}, {name: {"Rules": live}})
    live = random.sample(copy.deepcopy(live), len(live))
    assert bucket.first == bucket.again(**{name: {"Rules": live}}) == []
    live[0][random.choice(["Prefix", "ExpirationInDays"])] = 99
    assert len(bucket.again(**{name: {"Rules": live}})) == 1
    (drift,) = bucket.last.drifts
    assert bucket.again(**with_value(bucket.resource.live, drift.path, drift.wanted)) == []


def judged(live, drift, last=None, declared=None):
    listed = {
        "LogicalResourceId": "It",
        "ResourceType": "AWS::SQS::Queue",
        "PhysicalResourceId": "sg-1",
    }
    whole = LiveResources(unread={"It": Unread("throttled")})
    if live:
        whole = LiveResources({"It": resource("SQS::Queue", declared or {"DelaySeconds": 5}, live)})
    read = StackRead(STACK, [listed], detection=drift and Detection([drift]), live=whole)
    if last:
        read.remembered = STORED.validate_python(last.scan_state[TOPIC])
    return compute_stack_findings(read, {}, last.findings if last else ())


def detected(delay):
    drift = modified({"DelaySeconds": 5}, {"DelaySeconds": delay}, "AWS::SQS::Queue")
    return drift | {"StackResourceDriftStatus": "IN_SYNC"} if delay == 5 else drift


def paths(observation):
    return [[change.path for change in finding.changes] for finding in observation.findings]


def test_one_difference_gives_one_change_whichever_way_it_is_found():
    live = {"DelaySeconds": 9}
    both, whole, only = judged(live, detected(9)), judged(live, None), judged(None, detected(9))
    assert paths(both) == paths(whole) == paths(only) == [["delay_seconds"]]
    assert both.findings[0].id == whole.findings[0].id == only.findings[0].id


def test_a_change_ends_only_when_the_reading_that_found_it_is_made_again():
    clean = judged({"DelaySeconds": 5, "VisibilityTimeout": 30}, detected(5))
    drifted = judged({"DelaySeconds": 9, "VisibilityTimeout": 1}, detected(9), clean)
    assert paths(drifted) == [["delay_seconds", "visibility_timeout"]]
    assert paths(judged(None, detected(9), drifted)) == paths(drifted)
    assert not proves(judged(None, detected(5), drifted).proof, drifted.findings[0])
    back = {"DelaySeconds": 5, "VisibilityTimeout": 30}
    assert proves(judged(back, detected(5), drifted).proof, drifted.findings[0])


def test_cloudformation_is_believed_about_a_value_that_it_saw():
    accepted = detected(9) | {"StackResourceDriftStatus": "IN_SYNC"}
    assert paths(judged({"DelaySeconds": 9}, accepted)) == []
    assert paths(judged({"DelaySeconds": 9}, detected(5))) == [["delay_seconds"]]


def test_a_value_that_is_worked_out_only_at_times_raises_no_alarm():
    for first, second in (("r", UNRESOLVED), (UNRESOLVED, "r")):
        topic = Scans(
            "SNS::Topic", {"DisplayName": first, "TracingConfig": first}, {"DisplayName": "r"}
        )
        topic.resource = replace(
            topic.resource, declared=dict.fromkeys(topic.resource.declared, second)
        )
        assert topic.first == topic.again() == []


def test_a_field_that_is_added_to_a_document_is_taken_out_alone():
    machine = Scans("StepFunctions::StateMachine", *[{"DefinitionString": '{"StartAt": "A"}'}] * 2)
    assert len(machine.again(DefinitionString='{"StartAt": "A", "TimeoutSeconds": 1}')) == 1
    assert json.loads(machine.last.drifts[0].wanted) == {"StartAt": "A"}


@pytest.mark.parametrize("key", ["{proxy+}", '{"Key": "a"}', "a.b/c", "ghp_" + "a1B2c3D4e5f6" * 3])
def test_a_users_key_may_be_any_text(key):
    for kind, form in (
        ("SSM::Parameter", lambda v: {key: v}),
        ("SQS::Queue", lambda v: [{"Key": key, "Value": v}]),
    ):
        tagged = Scans(kind, {}, {"Tags": form("1")})
        assert tagged.first == tagged.again() == []
        assert len(tagged.again(Tags=form("2"))) == len(tagged.again(Tags=None)) == 1
        assert "ghp_" not in tagged.stored


def test_a_list_that_is_declared_empty_is_a_gap_if_full_at_first_and_drift_if_filled_later():
    selectors = [{"ReadWriteType": "All"}]
    default = Scans("CloudTrail::Trail", {"EventSelectors": []}, {"EventSelectors": selectors})
    assert (default.first, default.again(), default.gaps) == (
        [],
        [],
        [("event_selectors", "filled-in")],
    )
    assert default.again(EventSelectors=[{"ReadWriteType": "ReadOnly"}]) != []
    later = Scans("Lambda::Function", {"Layers": []}, {"Layers": []})
    assert later.again(Layers=["a"]) == later.again(operation="2") == [("layers", None, "a")]
    assert later.again(Layers=[]) == []


def test_an_open_value_is_no_exposure_if_it_grants_nothing_or_cannot_have_been_changed():
    anyone = {"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}]}
    assert Scans("EC2::VPCEndpoint", {}, {"PolicyDocument": anyone}).first == []
    assert Scans("KMS::Key", {}, {"KeyPolicy": anyone}).first != []
    assert Scans("DMS::ReplicationInstance", {}, {"PubliclyAccessible": True}).first == []


def test_an_answer_of_an_unknown_shape_is_a_gap_that_resolves_nothing():
    listed = {
        "LogicalResourceId": "It",
        "ResourceType": "AWS::IAM::Role",
        "PhysicalResourceId": "r",
    }
    odd = resource(
        "IAM::Role", {"Policies": [{"PolicyName": "a"}]}, {"Policies": [{"PolicyName": {"a": 1}}]}
    )
    seen = compute_stack_findings(StackRead(STACK, [listed], live=LiveResources({"It": odd})), {})
    assert (seen.findings, seen.coverage.reason) == ([], "could not compare It.* (unknown-shape)")
    assert seen.proof.by_address["It"].seen is Seen.NOT_READ
