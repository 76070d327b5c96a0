import json

import pytest

from tests.support.plans import drifted, plan, resource
from tests.support.secrets import in_the_work_folder
from trueup.config.policy import AttributeRule
from trueup.diff.masking_gate import mask_finding
from trueup.diff.user_rules import marks_for
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.errors import TrueupError

NOISE = """
noise:
  - {resource_type: a_*, attribute: ['tags["Last scan"]', "sync[0].*_at"], reason: a robot}
"""


def test_noise_is_dropped_and_explained(command, tmp_path):
    was = {"tags": {"Last scan": "1"}, "sync": [{"ran_at": 1}], "size": 1}
    now = {"tags": {"Last scan": "2"}, "sync": [{"ran_at": 2}], "size": 1}
    document = plan(
        drifted("a_thing.noisy", was, now),
        drifted("a_thing.resized", was, now | {"size": 2}),
        drifted("b_thing.other", was, now),
        resource("a_thing.gone", None, was, was),
    )
    (tmp_path / "plan.json").write_text(json.dumps(document))
    (tmp_path / "trueup.yaml").write_text(NOISE)
    report = json.loads(command("scan", "--plan", "plan.json", "--explain", "--format", "json")[1])
    assert {f["address"]: len(f["changes"]) for f in report["findings"]} == {
        "a_thing.resized": 1,
        "b_thing.other": 2,
        "a_thing.gone": 0,
    }
    assert [entry["reason"] for entry in report["dropped"]] == ["a robot"] * 4


def test_a_secret_is_masked_where_it_is_and_where_it_was_copied(findings_in, tmp_path):
    was, now = ({"unit": [{"seed": f"Planted{n}"}], "note": f"from Planted{n}"} for n in (1, 2))
    config = "secrets: {resource_type: a_thing, attribute: unit.seed}"
    (found,) = findings_in(drifted("a_thing.a", was, now), config=config)
    assert [change["recorded"] != change["live"] for change in found["changes"]] == [True, True]
    assert "Planted" not in str(found) + in_the_work_folder(tmp_path)


def test_so_is_one_from_a_source_that_has_no_plan():
    change = Change("unit", None, None, {"name": "a", "seed": "Planted"}, element=True)
    finding = Finding("f1", Kind.CHANGED, "app", "It", "a_thing", "added Planted", (change,))
    marks = marks_for([AttributeRule(attribute="unit.seed").attributes], finding)
    masked = mask_finding(finding, marks=marks)
    assert masked.changes[0].live == {"name": "a", "seed": "(sensitive)"}
    assert "Planted" not in repr(masked)


def test_a_path_with_a_space_needs_quotes(findings_in):
    with pytest.raises(TrueupError, match=r"trueup\.yaml:1.*is not a path"):
        findings_in(config="noise: {attribute: tags.Last scan, reason: a robot}")


def test_a_rule_can_say_which_way_is_worse(findings_in):
    config = "rules: {match: {attribute: mode, live: [open, 'false']}, severity: critical}"
    found = findings_in(
        drifted("a_thing.a", {"mode": "shut"}, {"mode": "Open"}),
        drifted("a_thing.b", {"mode": True}, {"mode": False}),
        drifted("a_thing.c", {"mode": "open"}, {"mode": "shut"}),
        config=config,
    )
    assert [finding["severity"] for finding in found] == ["critical", "critical", "medium"]
