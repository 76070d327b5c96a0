import json
from fnmatch import fnmatchcase
from functools import cache

import botocore.session
import pytest
from botocore import xform_name

from tests.support.own_calls import EVERY_FEATURE, action_for, not_allowed
from tests.support.policies import ACCOUNT, ALLOWED, DENIED, NOT_GRANTED, actions_of, judge, request
from trueup.aws import iam_actions
from trueup.aws.children import reads
from trueup.aws.iam_actions import ACTIONS, EVENT_QUEUE_ACTIONS
from trueup.aws.services import BULK_READ_ACTIONS, FAMILIES, LISTINGS, TYPES, WRITES, cloudformation
from trueup.aws.tags import tag_calls
from trueup.config.schema import Config
from trueup.guardrails.estate import ManagedEstate
from trueup.guardrails.iam import SIZE_LIMIT, iam_policies
from trueup.guardrails.roles import roles_of
from trueup.guardrails.scp import service_control_policies

GROUP = f"arn:aws:ec2:eu-west-1:{ACCOUNT}:security-group/sg-1"
ROLE = f"arn:aws:iam::{ACCOUNT}:role/"


def documents(role, types=WRITES, config=EVERY_FEATURE):
    made = iam_policies(ManagedEstate(set(types)), roles_of(config), config)
    return [document for document in made.documents if document.name.startswith(f"trueup-{role}")]


def expanded(some):
    """Each action that is named, with all of AWS's that it matches."""
    named = {a for d in some for statement in d.body["Statement"] for a in statement["Action"]}
    return {
        action: [
            known
            for name, known in actions_of(action.partition(":")[0]).items()
            if fnmatchcase(name, action.partition(":")[2].lower())
        ]
        for action in named
    }


def check(role, cases, **options):
    seen = judge(
        [request(role, *c[1:]) for c in cases], [d.body for d in documents(role, **options)]
    )
    assert [(verdict, *case[1:]) for verdict, case in zip(seen, cases, strict=True)] == cases


def test_every_action_named_exists_and_every_policy_fits():
    roles = roles_of(EVERY_FEATURE, ("user/ci",))
    scps = service_control_policies(ManagedEstate(set(WRITES)), roles, EVERY_FEATURE.guardrails)
    assert [a for a, known in expanded(documents("") + scps.documents).items() if not known] == []
    assert max(len(document.text) for document in documents("")) <= SIZE_LIMIT


def test_the_scanner_is_granted_no_write_but_its_queue_its_roles_and_drift_detection():
    granted = [action for known in expanded(documents("scanner")).values() for action in known]
    writes = {a["name"] for a in granted if a["accessLevel"] not in ("Read", "List")}
    assert writes <= {"AssumeRole", "DeleteMessage", "DetectStackDrift", "DetectStackResourceDrift"}


@pytest.mark.parametrize("resource_type", WRITES)
def test_an_estate_of_one_type_gets_no_statement_without_an_action(resource_type):
    statements = [s for d in documents("", [resource_type]) for s in d.body["Statement"]]
    assert [s["Sid"] for s in statements if not s["Action"]] == []


def test_the_scanner_is_not_granted_the_values_of_api_keys():
    statements = [s for d in documents("scanner") for s in d.body["Statement"]]
    (granting,) = [s for s in statements if "apigateway:GET" in s["Action"]]
    keys = "arn:aws:apigateway:eu-west-1::/apikeys/1"
    assert granting["Resource"] != "*"
    assert not any(fnmatchcase(keys, resource) for resource in granting["Resource"])


def test_each_role_is_allowed_all_that_the_catalog_says_it_takes():
    by_role = {
        "scanner": [
            *(action for row in TYPES.values() for action in row.actions),
            *(action for actions in ACTIONS.values() for action in actions),
            *(*reads.ACTIONS, *BULK_READ_ACTIONS, *EVENT_QUEUE_ACTIONS),
        ],
        "remediator": [
            *(a for family in FAMILIES.values() for a in family.write_actions),
            *cloudformation.REVERT_ACTIONS,
        ],
        "tag-worker": [*iam_actions.READ_ACTIONS, *iam_actions.WRITE_ACTIONS],
    }
    assert not_allowed({(role, a) for role, actions in by_role.items() for a in actions}) == []


def test_each_call_in_the_tables_is_allowed_under_the_name_that_botocore_gives_it():
    session = botocore.session.get_session()

    @cache
    def actions(service):
        model = session.get_service_model(service)
        return {xform_name(n): action_for(model.signing_name, n) for n in model.operation_names}

    calls = {
        ("scanner", actions(listing.service)[xform_name(step.call)])
        for listing in LISTINGS.values()
        for step in filter(None, (listing, listing.within, *listing.details))
    }
    calls |= {
        ("tag-worker", actions(row.client)[call])
        for row in tag_calls.CALLS.values()
        for call in filter(None, (row.read, row.write))
    }
    assert len(calls) > 100 and not_allowed(calls) == []


def test_the_scanner_reads_no_data_and_only_the_states_and_the_queue_that_are_named():
    queue = f"arn:aws:sqs:eu-west-1:{ACCOUNT}:"
    secret = f"arn:aws:secretsmanager:eu-west-1:{ACCOUNT}:secret:db"
    cases = [
        (ALLOWED, "s3:GetObject", "arn:aws:s3:::states/app.tfstate"),
        (NOT_GRANTED, "s3:GetObject", "arn:aws:s3:::customers/list.csv"),
        (NOT_GRANTED, "secretsmanager:GetSecretValue", secret),
        (ALLOWED, "sqs:ReceiveMessage", f"{queue}events"),
        (NOT_GRANTED, "sqs:ReceiveMessage", f"{queue}orders"),
        (NOT_GRANTED, "ec2:AuthorizeSecurityGroupIngress", GROUP),
    ]
    check("scanner", cases)


def test_the_remediator_changes_only_the_types_in_use_and_never_an_exempt_role():
    cases = [
        (ALLOWED, "ec2:RevokeSecurityGroupIngress", GROUP),
        (ALLOWED, "iam:DetachRolePolicy", f"{ROLE}app"),
        (DENIED, "iam:AttachRolePolicy", f"{ROLE}trueup-remediator"),
        (NOT_GRANTED, "ec2:DeleteSecurityGroup", GROUP),
        (NOT_GRANTED, "s3:PutBucketPolicy", "arn:aws:s3:::logs"),
    ]
    check("remediator", cases, types=["aws_vpc_security_group_ingress_rule", "aws_iam_role"])


def test_the_tag_worker_adds_only_writable_keys_and_removes_none():
    cases = [
        (ALLOWED, "ec2:CreateTags", GROUP, {"aws:TagKeys": ["Owner"]}),
        (NOT_GRANTED, "ec2:CreateTags", GROUP, {"aws:TagKeys": ["Owner", "ManagedBy"]}),
        (DENIED, "ec2:DeleteTags", GROUP, {"aws:TagKeys": ["Owner"]}),
    ]
    check("tag-worker", cases, config=Config.model_validate({"tags": {"writable": "Owner"}}))


def test_the_check_on_own_calls_reports_one_that_its_role_is_not_granted():
    calls = {("scanner", "ec2:DeleteRoute"), ("remediator", "ec2:DeleteRoute")}
    assert not_allowed(calls) == [("scanner", "ec2:DeleteRoute")]


def test_azure_gets_what_it_offers_with_the_limits_stated(command):
    principal = "6f1e3c1a-0000-4000-8000-000000000001"
    options = ["--principal", principal, "--marker", "iac=yes", "--format", "json"]
    made = json.loads(command("guardrails", "azure", *options)[1])
    policy, stack, lock = (one["document"]["properties"] for one in made["policies"])
    assert policy["policyRule"]["if"] == {"field": "tags['iac']", "in": ["yes"]}
    assert policy["policyRule"]["then"]["details"]["actionNames"] == ["delete"]
    assert stack["denySettings"]["excludedPrincipals"] == [principal]
    assert lock["level"] == "ReadOnly" and "deletes only" in made["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["azure", *(f"--principal={n:032}" for n in range(6))], "5 principals at most"),
        (["azure", "--principal", "deploy"], "is a UUID"),
        (["azure", "--marker", "a']=b"], "like ManagedBy=terraform"),
        (["scp", "--replay", "91d"], "90d at most"),
        (["scp", "--offline"], "declares a resource"),
        (["scp", "--pipeline-role", "*"], "would exempt every role"),
    ],
)
def test_bad_input_is_named(arguments, said, command):
    code, _, error = command("guardrails", *arguments)
    assert code == 1 and said in error


def test_the_scanner_keeps_its_store_in_s3_and_writes_nothing_beside_it(monkeypatch):
    monkeypatch.setenv("TRUEUP_STORE", "s3://ci/trueup.db")
    check(
        "scanner",
        [
            (ALLOWED, "s3:PutObject", "arn:aws:s3:::ci/trueup.db"),
            (ALLOWED, "s3:PutObject", "arn:aws:s3:::ci/trueup.db.locks/one"),
            (NOT_GRANTED, "s3:PutObject", "arn:aws:s3:::ci/other"),
        ],
    )
