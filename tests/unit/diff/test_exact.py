"""What a provider plans to put back is a finding, however empty or alike it looks."""

import json

import pytest

from tests.support.plans import drifted, resource

BLOCK, ALLOW = ({"block": [], "allow": []} | {name: [{}]} for name in ("block", "allow"))


def paths(findings):
    return [change["path"] for finding in findings for change in finding["changes"]]


def web_acl(action):
    return {"rule": [{"name": "geo", "action": [action]}, {"name": "rate", "action": [BLOCK]}]}


def test_a_rule_that_went_from_block_to_allow(findings_in):
    (found,) = findings_in(drifted("aws_wafv2_web_acl.a", web_acl(BLOCK), web_acl(ALLOW)))
    assert (found["kind"], found["severity"]) == ("changed", "high")
    assert paths([found]) == ["rule.geo.action[0].allow", "rule.geo.action[0].block"]


@pytest.mark.parametrize("empty", [{}, None, {"nat_ip": "", "network_tier": None}])
def test_an_empty_block_that_gives_a_public_address(findings_in, empty):
    was, now = ({"network_interface": [{"access_config": held}]} for held in ([], [empty]))
    (found,) = findings_in(drifted("google_compute_instance.a", was, now))
    assert found["severity"] == "critical"


def test_an_empty_block_that_no_plan_acts_on_is_nothing(findings_in):
    assert findings_in(resource("aws_thing.a", {"ttl": [{"enabled": False}]}, {"ttl": []})) == []


def test_an_empty_block_that_a_replacement_forgets_is_not_listed(findings_in):
    live = {"name": "a", "ttl": [{"enabled": False}]}
    facts = {"actions": ["delete", "create"], "replace_paths": [["name"]]}
    replaced = resource("aws_thing.a", live, declared={"name": "b", "ttl": []}, **facts)
    assert paths(findings_in(replaced)) == ["name"]


def test_an_empty_object_and_an_order_in_a_document(findings_in):
    def rules(action, *arguments):
        return {"definition": json.dumps({"Action": {action: {}}, "Run": arguments})}

    found = findings_in(drifted("aws_thing.a", rules("Block", "a", "b"), rules("Allow", "b", "a")))
    assert paths(found) == [f"definition.{p}" for p in ("Action.Allow", "Action.Block", "Run")]


@pytest.mark.parametrize(
    ("name", "was", "now", "severity"),
    [
        ("layers", ["a", "b"], ["b", "a"], "medium"),
        ("args", ["-v", "-v"], ["-v"], "medium"),
        (
            "ordered_cache_behavior",
            [{"p": "/a"}, {"p": "/*"}],
            [{"p": "/*"}, {"p": "/a"}],
            "medium",
        ),
        ("subnet_ids", ["a", "b"], ["b", "a"], "low"),
    ],
)
def test_an_order_at_any_depth_and_beside_other_drift(findings_in, name, was, now, severity):
    sides = ({"outer": [{name: items}], "tags": {"a": str(items)}} for items in (was, now))
    (found,) = findings_in(drifted("aws_thing.a", *sides))
    assert (found["severity"], paths([found])) == (severity, ["tags.a", f"outer[0].{name}"])
    assert f"the order of outer[0].{name}" in found["summary"]


def test_an_order_that_the_provider_accepts_is_nothing(findings_in):
    assert (
        findings_in(resource("aws_thing.a", {"layers": ["b", "a"]}, {"layers": ["a", "b"]})) == []
    )


def test_a_reordered_list_keeps_its_secrets_masked(findings_in):
    blocks = [{"user": "a", "pin": "Planted1"}, {"user": "b", "pin": "Planted2"}]
    marks = {"before_sensitive": {"login": [{"pin": True}, {"pin": True}]}}
    was = {"login": blocks, "args": ["--password", "Planted3", "-v"]}
    now = {"login": blocks[::-1], "args": ["-v", "--password", "Planted3"]}
    found = findings_in(drifted("aws_thing.a", was, now, **marks))
    assert (paths(found), "Planted" in str(found)) == (["args", "login"], False)


def test_false_against_null_counts_where_nothing_else_explains_the_plan(findings_in):
    was, now = {"verify": None, "size": 1}, {"verify": False, "size": 1}
    assert paths(findings_in(drifted("other_thing.a", was, now))) == ["verify"]
    assert paths(findings_in(drifted("other_thing.b", was, now | {"size": 2}))) == ["size"]
