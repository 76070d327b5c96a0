"""Names and digests that stores, queues and receivers already hold.

A failure here needs a migration, and never a new expected value.
"""

import json
from dataclasses import astuple, replace
from datetime import UTC, datetime
from unittest import mock

import pytest
from pydantic import TypeAdapter

from tests.released.stored_shapes import ENUMS, PINNED, RECORDS, REQUIRED, defaults_of, values_of
from tests.support.plans import drifted, opened_port, plan, resource, scan_document
from tests.support.service import open_inbox
from trueup.aws.children.keys import child_of, declared_children
from trueup.aws.tags.tag_table import DynamoRecords
from trueup.config.service import Channel
from trueup.model.drift.decision import AUTOMATION, finding_hash, value_hash
from trueup.model.drift.finding import (
    Change,
    Finding,
    Kind,
    Location,
    SeenValue,
    Severity,
    Tool,
    finding_id,
)
from trueup.model.drift.scan import ManagedShare
from trueup.model.estate.cloud_object import InventoryItem
from trueup.model.estate.tags import (
    ACCEPTED,
    SEEN,
    WRITING,
    SingleTag,
    TagEvent,
    TagManifest,
    TagOwnership,
    TagResource,
    TagWrite,
)
from trueup.model.estate.target import Target
from trueup.model.remedies.fix import Effect, Fix, Step
from trueup.model.secrets import hashing
from trueup.notify.channels import ChannelMessage, send
from trueup.service.jobs.queues import _VERSION as WORKFLOW_VERSION
from trueup.service.jobs.queues import _WORKFLOW as WORKFLOW_NAME
from trueup.sources.cloud import ACCESS_TOPIC
from trueup.sources.inventory.findings import unmanaged_id
from trueup.sources.workspaces.drift.declared_digests import was_declared
from trueup.sources.workspaces.planning.planner import BASELINE_TOPIC
from trueup.store.estate.shares import _TOPIC as SHARES_TOPIC
from trueup.store.tags.records import TOPIC as TAGS_TOPIC
from trueup.store.triage.locks import Lock, LockState, Scope
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.ledger.manifests import imported, imported_heads, manifest_text, read_manifests

SHAPES = json.loads(PINNED.read_text())
AT = datetime(2026, 1, 1, tzinfo=UTC)
NUMBER = "123456789012"

RESIZED = Change("instance_type", "t3.micro", "t3.micro", "t3.large")
MISSING = Change("ingress", {"from_port": 443, "protocol": "tcp"}, None, None, element=True)
SECRET = Change("password", "(masked)", "(masked)", "(masked 2)", masked=True, secret_hash="9f3a")
CHANGES = (RESIZED, MISSING, SECRET)


@pytest.mark.parametrize("label", SHAPES["records"])
def test_a_stored_record_keeps_its_fields_and_defaults(label):
    """Some are stored without their defaults, so a new default would change old rows."""
    released, current = SHAPES["records"][label], defaults_of(RECORDS[label])
    defaults = {name: value for name, value in released.items() if value != REQUIRED}
    required = {name for name, value in current.items() if value == REQUIRED}

    assert released.keys() - current.keys() == set()
    assert {name: current[name] for name in defaults} == defaults
    assert required - released.keys() == set(), "old rows lack it, so it needs a default"


@pytest.mark.parametrize("label", SHAPES["enums"])
def test_a_stored_enum_keeps_its_values(label):
    assert set(SHAPES["enums"][label]).difference(values_of(ENUMS[label])) == set()


def test_what_is_stored_by_position_keeps_its_position():
    ranks = {"low": 0, "medium": 1, "high": 2, "critical": 3}
    share = ManagedShare(account=NUMBER, resource_type="aws_vpc", managed=2, unmanaged=1)

    assert {name: Severity(name).rank for name in ranks} == ranks
    assert astuple(share)[:4] == (NUMBER, "aws_vpc", 2, 1)


def test_queued_work_keeps_its_workflow():
    assert (WORKFLOW_NAME, WORKFLOW_VERSION) == ("job", "1")


def test_memories_keep_their_topics():
    topics = (BASELINE_TOPIC, ACCESS_TOPIC, TAGS_TOPIC, SHARES_TOPIC)
    assert topics == ("baseline", "access", "tags", "shares")


def test_plain_words_in_rows_stay():
    assert AUTOMATION == "trueup"
    assert (WRITING, ACCEPTED, SEEN) == ("writing", "accepted", "seen")


def test_the_digest_behind_an_approval_stays():
    step = Step(
        address="aws_instance.web",
        resource_type="aws_instance",
        effect=Effect.UPDATE,
        changes=CHANGES,
        beyond=("ami",),
        labels=("resize",),
        holder="role/app",
    )
    fix = Fix(steps=(step,), write=lambda: None, code="code")
    assert fix.digest == "eebb132ae3b32e5c457d1dc6e07c2970330e4e0aed2dfc715cf16c58ab4b295f"


def test_the_marks_behind_an_exception_stay():
    assert value_hash(RESIZED) == "993e2b3aaaebea29dd13"
    assert value_hash(MISSING) == "ed8199644acd9da8e017"
    assert value_hash(SECRET) == "f99db6e240991779277a"


def test_the_sighting_behind_a_decision_stays():
    changed = Finding("id", Kind.CHANGED, "app", "aws_instance.web", "aws_instance", "", CHANGES)
    deleted = replace(changed, kind=Kind.DELETED, changes=())

    assert finding_hash(changed) == "141cd51895a44a3a8585"
    assert finding_hash(deleted) == "1818a01ce1af480669be"


def test_the_baseline_of_declared_values_is_still_read():
    declared = {"name": "app", "tags": {"a": "b"}, "ports": [443, 80], "size": 3}
    released = "name=30a2 tags=1ed8 ports=dd11 size=none"
    known = [name for name, value in declared.items() if was_declared(released, name, value, False)]
    assert known == ["name", "tags", "ports"]
    assert not was_declared(released, "name", "another", False)


def test_the_keyed_hashes_stay(monkeypatch):
    monkeypatch.setattr(hashing, "_key", bytes(range(32)))
    assert hashing.keyed_hash({"b": 1, "a": "é"}) == (
        "ff3016147d1f17d2ea449a6b2eb8c212eefdd46b2f09a04e3a12022601165207"
    )
    assert hashing.compact_keyed_hash("é") == "bc970e852785a4ea"


POLICY_ARN = "arn:aws:iam::aws:policy/ReadOnlyAccess"
INLINE = {"name": "extra", "policy": "{}"}
SSH = {"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["10.1.2.3/8"]}
ROUTE = {"cidr_block": "0.0.0.0/0", "gateway_id": "igw-1"}
ENTRY = {"rule_no": 100, "action": "allow", "protocol": "-1", "cidr_block": "0.0.0.0/0"}


@pytest.mark.parametrize(
    ("family", "attribute", "item", "key"),
    [
        ("security_group_rule", "ingress", SSH, "ingress tcp 22 22 10.0.0.0/8"),
        ("route", "route", ROUTE, "0.0.0.0/0"),
        ("network_acl_entry", "egress", ENTRY, "egress 100"),
        ("role_policy_attachment", "managed_policy_arns", POLICY_ARN, POLICY_ARN),
        ("user_policy_attachment", "managed_policy_arns", POLICY_ARN, POLICY_ARN),
        ("group_policy_attachment", "managed_policy_arns", POLICY_ARN, POLICY_ARN),
        ("role_policy", "inline_policy", INLINE, "extra"),
        ("user_policy", "inline_policy", INLINE, "extra"),
        ("group_policy", "inline_policy", INLINE, "extra"),
        ("group_member", "users", "deploy", "deploy"),
        ("bucket_public_access", "public_access_block", {}, "settings"),
        ("bucket_policy", "policy", "{}", "policy"),
        ("queue_policy", "policy", "{}", "policy"),
        ("topic_policy", "policy", "{}", "policy"),
        ("repository_policy", "policy", "{}", "policy"),
    ],
)
def test_a_live_child_keeps_its_key(family, attribute, item, key):
    child = child_of(family, "parent", attribute, item)
    assert (child.family, child.parent, child.key) == (family, "parent", key)


@pytest.mark.parametrize(
    ("resource_type", "values", "family", "key"),
    [
        (
            "aws_vpc_security_group_egress_rule",
            {"security_group_id": "parent", "ip_protocol": "-1", "cidr_ipv6": "::/0"},
            "security_group_rule",
            "egress -1 0 0 ::/0",
        ),
        (
            "aws_route",
            {"route_table_id": "parent", "destination_cidr_block": "0.0.0.0/0"},
            "route",
            "0.0.0.0/0",
        ),
        (
            "aws_network_acl_rule",
            {"network_acl_id": "parent", "rule_number": 100},
            "network_acl_entry",
            "ingress 100",
        ),
        ("aws_iam_role_policy", {"role": "parent", "name": "extra"}, "role_policy", "extra"),
        ("aws_iam_user_policies_exclusive", {"user_name": "parent"}, "user_policy", "*"),
        ("aws_s3_bucket_policy", {"bucket": "parent"}, "bucket_policy", "*"),
    ],
)
def test_a_declared_child_keeps_its_key(resource_type, values, family, key):
    (child,) = declared_children(resource_type, values)
    assert (child.family, child.parent, child.key) == (family, "parent", key)


def test_targets_keep_their_names():
    assert Target.of_account(NUMBER).name == "account:123456789012"
    assert Target.of_account("organization").name == "account:organization"
    assert Target.state_file("web.tfstate").name == "state:web.tfstate"
    assert Target.inventory(NUMBER, None).name == "inventory:123456789012/global"
    assert Target.inventory(NUMBER, "eu-west-1").name == "inventory:123456789012/eu-west-1"
    assert Target.stack_list(NUMBER, "eu-west-1").name == "stacks:123456789012/eu-west-1"
    assert Target.cloudtrail(NUMBER).name == "cloudtrail:123456789012"
    assert Target.config_rules(NUMBER).name == "aws-config:123456789012"
    assert Target.stack(NUMBER, "eu-west-1", "web").name == "stack:123456789012/eu-west-1/web"
    assert Target.pulumi("site", "prod").name == "pulumi:site:prod"


def test_findings_from_a_plan_keep_their_ids(tmp_path):
    size = "instance_type"
    document = plan(
        drifted("aws_instance.web", {"id": "i-1", size: "small"}, {"id": "i-1", size: "large"}),
        resource("aws_vpc.main", None, {"id": "vpc-1"}, {"id": "vpc-1"}),
        opened_port(),
    )
    found = scan_document(tmp_path, document)["findings"]

    assert {finding["address"]: finding["id"] for finding in found} == {
        "aws_instance.web": "4f3e5af954ba",
        "aws_vpc.main": "d4c4bedb10d7",
        "aws_security_group.api": "f83ee3b9609f",
    }


def test_other_findings_keep_their_ids():
    assert unmanaged_id(InventoryItem("aws_vpc", "vpc-1", NUMBER, "eu-west-1")) == "9b8415b17e75"
    assert (
        unmanaged_id(InventoryItem("aws_iam_role", "stray", NUMBER, "eu-west-1")) == "2ca343528d2b"
    )
    assert finding_id(Kind.CHANGED, "stack:123456789012/eu-west-1/web", "Queue") == "28c36cad13bb"


ARN = "arn:aws:sns:eu-west-1:123456789012:events"
TOPIC = TagResource(ARN, NUMBER, "eu-west-1", "aws_sns_topic", workspace="app")
TOPIC_JSON = {
    "arn": ARN,
    "account": NUMBER,
    "region": "eu-west-1",
    "resource_type": "aws_sns_topic",
    "workspace": "app",
}
MANIFEST = TagManifest(
    target="app",
    tool=Tool.TOFU,
    known_at=AT,
    resources=(
        TagOwnership(TOPIC, ("Name",), ("team",), ("cost_",), location=Location("a.tf", 3)),
    ),
    single_tags=(SingleTag("vpc-1", "team", "aws_ec2_tag.team"),),
)
MANIFEST_FILE = {
    "schema": 1,
    "manifests": [
        {
            "target": "app",
            "tool": "tofu",
            "known_at": "2026-01-01T00:00:00Z",
            "resources": [
                {
                    "resource": TOPIC_JSON,
                    "declared": ["Name"],
                    "ignored": ["team"],
                    "ignored_prefixes": ["cost_"],
                    "location": {"file": "a.tf", "line": 3},
                }
            ],
            "single_tags": [{"subject": "vpc-1", "key": "team", "address": "aws_ec2_tag.team"}],
        }
    ],
}


def test_a_tag_manifest_is_read_and_written_as_released(tmp_path):
    file = tmp_path / "manifest.json"
    file.write_text(json.dumps(MANIFEST_FILE))

    assert read_manifests(file) == [MANIFEST]
    assert json.loads(manifest_text([MANIFEST])) == MANIFEST_FILE


class Table:
    """As much of DynamoDB's client as the ledger calls, over a list of items."""

    def __init__(self, items=()):
        self.items = list(items)

    def put_item(self, Item, **_):
        self.items.append(Item)

    def batch_write_item(self, RequestItems):
        self.items += [request["PutRequest"]["Item"] for request in RequestItems["tags"]]
        return {}

    def batch_get_item(self, RequestItems):
        keys = RequestItems["tags"]["Keys"]
        found = [item for item in self.items if any(key.items() <= item.items() for key in keys)]
        return {"Responses": {"tags": found}}

    def get_paginator(self, _):
        return self

    def paginate(self, ExpressionAttributeValues, **_):
        kind = ExpressionAttributeValues[":kind"]
        return [{"Items": [item for item in self.items if item["kind"] == kind]}]


TABLE_ITEMS = PINNED.with_name("tag_table.json")
FAR_OFF = datetime(2200, 1, 1, tzinfo=UTC)
LOCK = Lock(
    "0a1b2c3d", Scope.WORKSPACE, "app", "pipeline", "deploy", LockState.RUNNING, AT, FAR_OFF
)
WRITE = TagWrite(ARN, "team", "core", AT, "seen", (AT,))


def test_tag_records_in_dynamodb_are_still_read():
    ledger = Ledger(DynamoRecords(Table(json.loads(TABLE_ITEMS.read_text())), "tags"), None)
    (hold,) = ledger.holds()
    (head,) = imported_heads(ledger)

    assert (hold.resource, hold.reason) == (TOPIC, "restricted data")
    assert ledger.locks() == [LOCK]
    assert ledger.records.writes_on([ARN]) == [WRITE]
    assert imported(ledger, head) == MANIFEST
    assert [json.loads(line)["action"] for line in ledger.table_trail()] == [
        "tag-lock",
        "tag-import",
    ]


def test_claims_and_audit_records_in_dynamodb_are_written_as_released():
    """Workers of two releases share one table during a rollout."""
    table = Table()
    ledger = Ledger(DynamoRecords(table, "tags"), None)
    ledger.claim([ARN], "worker-1", FAR_OFF)
    ledger.audit([TagEvent("write", "done", "it was missing", TOPIC)])
    claim, record = table.items
    said = {"who": "trueup tags worker", "action": "tag-write", "outcome": "done", "subject": ARN}

    assert claim == {
        "kind": {"S": "claim"},
        "name": {"S": ARN},
        "body": {"S": "worker-1"},
        "expires_at": {"N": "7258118400"},
    }
    assert record["kind"] == {"S": "audit"}
    assert said.items() <= json.loads(record["body"]["S"]).items()


@pytest.mark.parametrize(
    "secret", ["a-signing-key-for-tests", "whsec_YS1zaWduaW5nLWtleS1mb3ItdGVzdHM="]
)
def test_a_webhook_is_signed_as_released(secret):
    message = ChannelMessage(
        "msg_1", "Drift", (), Severity.LOW, {"schema": 1, "title": "caf\u00e9"}
    )
    with open_inbox() as inbox, mock.patch("time.time", return_value=AT.timestamp()):
        send(Channel(type="webhook", url=inbox.url, secret=secret), message)
    ((_, headers, body),) = inbox.taken

    assert body == rb'{"schema": 1, "title": "caf\u00e9"}'
    assert headers["webhook-id"] == "msg_1"
    assert headers["webhook-timestamp"] == "1767225600"
    assert headers["webhook-signature"] == "v1,m0q63rPf4wd6qc8tkCbllXEOOco5WboNpgVkVqpjJFE="


def test_a_renamed_field_is_written_under_its_released_name():
    change = TypeAdapter(Change).dump_python(replace(SECRET, former_hashes=("ab",)), mode="json")
    seen = TypeAdapter(SeenValue).dump_python(SeenValue(path="size", value_hash="cd"))

    assert (change["seal"], change["former_marks"], seen["mark"]) == ("9f3a", ["ab"], "cd")
