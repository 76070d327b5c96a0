"""Messages, sheets and settings as they really arrive, and the code edits made from them."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tags import verdict
from trueup.config.tags import TagPolicy
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.estate.tags import TagProblem, TagResource
from trueup.tags.backfill import GivenTags, parse_settings
from trueup.tags.propose import add_tags, ignore_keys
from trueup.tags.sheet import Sheet, read_sheet
from trueup.tags.worker.messages import ConfigEvent, NoWork, read_message
from trueup.terraform import hcl
from trueup.terraform.hcl.edit import spliced

ARN = "arn:aws:sns:eu-west-1:123456789012:topic"
POLICY = TagPolicy(writable=["cost_center", "team"], forbidden_values={"team": "none"})


def test_a_digest_follows_content_and_not_form():
    plain = verdict(ARN, {"team": "a", "cost_center": "1.10"})
    numeric = verdict(ARN, {"cost_center": "N", "team": "a"}).replace('"N"', "1.10")
    wrapped = json.dumps({"Message": json.dumps({"detail": json.loads(plain)})})
    same = {read_message(body, POLICY).digest for body in (plain, numeric, wrapped)}
    others = verdict(ARN, {"team": "a"}), plain.replace('"1"', '"2"'), plain.replace("topic", "t")
    assert len(same) == 1
    assert len(same | {read_message(body, POLICY).digest for body in others}) == 4


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("[" * 200_000, "malformed-json"),
        ('{"hello": 1}', "unknown-message"),
        (verdict("topic"), "bad-arn"),
        (verdict(ARN, schema_version=None), "missing-field"),
        (verdict(ARN, account_id="1"), "bad-account"),
        (verdict(ARN, {"team": ["a"]}), "bad-tags"),
        (verdict(ARN, {"team": "a\nb"}), "bad-character"),
        (verdict(ARN, {"team": "None"}), "value-not-allowed"),
        (verdict(ARN, {f"k{n}": "v" for n in range(51)}), "too-many-tags"),
    ],
    ids=lambda value: value[:20],
)
def test_poison(body, code):
    with pytest.raises(TagProblem) as raised:
        read_message(body, POLICY)
    assert raised.value.code == code


NAMES = st.sampled_from(
    [
        *json.loads(verdict(ARN)),
        *("violation_type", "detail", "Message", "newEvaluationResult", "complianceType"),
        *("detail-type", "resources", "account"),
    ]
)
LEAVES = st.sampled_from([None, True, 1, "", ARN, "123456789012", "Tag Change on Resource"])
DOCUMENTS = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=12
)


@given(st.dictionaries(NAMES, DOCUMENTS, max_size=3), st.booleans())
def test_any_json_is_read_or_refused(fields, on_a_verdict):
    with suppress(TagProblem):
        body = (json.loads(verdict(ARN)) if on_a_verdict else {}) | fields
        assert read_message(json.dumps(body), POLICY)


def test_the_config_event_in_awss_guide(samples):
    body = (samples / "config" / "awsdocs-compliance-change-sns.json").read_text()
    assert isinstance(read_message(body, POLICY), NoWork)
    event = read_message(body.replace('"COMPLIANT"', '"NON_COMPLIANT"'), POLICY)
    assert event == ConfigEvent("123456789012", "us-east-2", "AWS::::Account", "123456789012")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("account,team\n012345678901,é 1\n", "utf-8"),
        ("Teams\r\n;\r\nAccount ID;Notes;team\r\n12345678901;x;é 1\r\n;;\r\n", "utf-8-sig"),
        ("account\tTag Key\tTag Value\n0123-4567-8901\tteam\té 1\n", "utf-16"),
        ('Account,Service,Tag: team,Tag: env\n="012345678901",SNS,é 1,(not tagged)\n', "utf-8"),
    ],
)
def test_sheets(tmp_path, text, encoding):
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    sheet = read_sheet(tmp_path / "s.csv")
    assert (sheet.about, sheet.values) == ("account", {"012345678901": {"team": "é 1"}})


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("account,team\n1.23457E+11,a\n", "s.csv:2: the spreadsheet turned"),
        ("id,team\nx,a\nx,b\n", "s.csv:3: x is given both"),
        ("id,team\nx,a,b\n", "more cells than the header"),
        ("id,aws:x\nx,a\n", "AWS reserves"),
        ("name,team\nx,a\n", "no header row"),
    ],
)
def test_bad_sheets(tmp_path, text, complaint):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(TrueupError, match=complaint):
        read_sheet(tmp_path / "s.csv")


def test_what_a_person_gives():
    assert parse_settings(["a = b=c"]) == {"a": "b=c"}
    for bad in (["a"], ["=b"], ["aws:a=b"], ["a=1", "A=1"]):
        with pytest.raises(TrueupError):
            parse_settings(bad)
    with pytest.raises(RefusedError):
        GivenTags({"team": "none"}).check(POLICY)
    topic = TagResource(ARN, "123456789012", resource_id="x")
    given = GivenTags(
        {"team": "all", "env": "p"}, Sheet("resource", {"x": {"Team": "own"}, "y": {}})
    )
    assert [request.tags for request in given.requests(POLICY, [topic])] == [
        {"team": "own", "env": "p"}
    ]
    assert given.unmatched([topic]) == ["y"]
    with pytest.raises(TrueupError, match="give its ARN"):
        given.requests(POLICY, [topic, TagResource(ARN + "2", "123456789012", resource_id="x")])


def edited(source, edit, argument):
    (block,) = hcl.parse(source.encode(), Path("a.tf")).blocks
    return spliced(source.encode(), edit(source.encode(), block, argument)).decode()


def test_code_edits():
    bare = 'resource "aws_vpc" "a" {\r\n  x = 1 # why\r\n}\r\n'
    added = '# why\r\n  tags = {\r\n    "a b" = "c"\r\n  }'
    assert edited(bare, add_tags, {"a b": "c"}) == bare.replace("# why", added)
    group = edited('resource "aws_autoscaling_group" "a" {\n}\n', add_tags, {"a": "b"})
    assert "tag {\n    key " in group and "propagate_at_launch = false" in group
    provider = 'provider "aws" {\n  ignore_tags {\n    keys = ["a"]\n  }\n}\n'
    assert edited(provider, ignore_keys, ["b"]) == provider.replace('"a"]', '"a", "b"]')
    with pytest.raises(RefusedError, match=r"var\.keys"):
        edited(provider.replace('["a"]', "var.keys"), ignore_keys, ["b"])


@pytest.mark.parametrize("last", ["Total,1", "Grand Total,", ",Total", 'TOTAL:,"1,200.50"', ""])
def test_a_total_row_and_odd_spaces_are_not_data(tmp_path, last):
    text = f"account\u00a0id,cost\u00a0center\n0123\u202f4567\u202f8901,\u200bred\u00a0team\n{last}"
    (tmp_path / "s.csv").write_text(text)
    expected = Sheet("account", {"012345678901": {"cost center": "red team"}})
    assert read_sheet(tmp_path / "s.csv") == expected


def test_a_workspace_may_be_called_total(tmp_path):
    (tmp_path / "s.csv").write_text("workspace,team\ntotal,red")
    assert read_sheet(tmp_path / "s.csv").values == {"total": {"team": "red"}}


def test_a_column_that_is_not_used_is_named_and_can_be_marked_as_a_tag(tmp_path):
    file = tmp_path / "sheet.csv"
    file.write_text("arn,Workspace,Account,team\ni-1,app,111122223333,web\n")
    sheet = read_sheet(file)
    assert (sheet.values, sheet.unused) == ({"i-1": {"team": "web"}}, ("Workspace", "Account"))

    file.write_text("arn,tag:Workspace,Account,tag:team\ni-1,app,111122223333,web\n")
    sheet = read_sheet(file)
    assert sheet.values == {"i-1": {"Workspace": "app", "team": "web"}}
    assert sheet.unused == ("Account",)

    file.write_text("arn,Workspace\ni-1,app\n")
    with pytest.raises(TrueupError, match="not used: Workspace"):
        read_sheet(file)
