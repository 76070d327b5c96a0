from dataclasses import replace

import pytest

from tests.support.plans import drifted, opened_port, resource, rule
from trueup.config.policy import PolicySettings
from trueup.model.drift.finding import Change, Finding, Kind, Severity
from trueup.policy.classify import classify

WEB = rule(443, "10.0.0.0/8")


def changed(kind, name, was, now, **same):
    return drifted(f"{kind}.a", {name: was, **same}, {name: now, **same})


def rules(was, now):
    return changed("aws_security_group", "ingress", was, now, id="sg-1")


def resized(address="aws_instance.a", **tags):
    same = {"arn": "arn:aws:ec2:eu-west-1:011122223333:instance/i-1", "tags": tags}
    return drifted(address, {"instance_type": "a", **same}, {"instance_type": "b", **same})


@pytest.mark.parametrize(
    ("case", "category", "severity"),
    [
        (opened_port(), "network", "critical"),
        (rules([WEB], []), "network", "high"),
        (rules([WEB], [WEB | {"description": "edited"}]), "cosmetic", "low"),
        (changed("aws_db_instance", "publicly_accessible", False, True), "network", "critical"),
        (changed("aws_iam_role", "permissions_boundary", "arn:a", ""), "identity", "critical"),
        (changed("aws_kms_key", "enable_key_rotation", True, False), "encryption", "high"),
        (changed("aws_cloudtrail", "enable_logging", True, False), "encryption", "high"),
        (changed("aws_autoscaling_group", "max_size", 2, 3), "capacity", "medium"),
        (resized(), "cost", "medium"),
        (resized(Environment="Production"), "cost", "high"),
        (resized("module.production.aws_instance.prod"), "cost", "medium"),
        (resized(Environment="non-production"), "cost", "medium"),
        (changed("aws_iam_role", "tags", {"a": "1"}, {"a": "2"}), "cosmetic", "low"),
        (changed("google_firewall", "source_ranges", [], ["0.0.0.0/0"]), "network", "critical"),
    ],
)  # fmt: skip
def test_the_defaults(findings_in, case, category, severity):
    (found,) = findings_in(case)
    assert (found["category"], found["severity"]) == (category, severity)
    assert found["rule"].startswith("built-in")


def test_a_blue_green_shift_is_expected(findings_in):
    blue, green = ([{"type": "forward", "target_group_arn": name}] for name in ("blue", "green"))
    (found,) = findings_in(changed("aws_lb_listener", "default_action", blue, green))
    assert found["status"] == "expected"


@pytest.mark.parametrize(
    ("fitting", "other"),
    [
        ("resource_type: aws_inst*", "resource_type: aws_vpc"),
        ("attribute: instance_type", "attribute: instance"),
        ("kind: [Changed, hidden]", "kind: deleted"),
        ("account: 011122223333", "account: 111122223333"),
        ("workspace: plan.json", "workspace: network"),
        ("environment: staging", "environment: production"),
        ("tags: {team: pay*}", "tags: {team: data}"),
    ],
)
def test_a_rule_matches_on_each_key(findings_in, fitting, other):
    config = f"""
    rules:
      - {{name: wrong, match: {{{other}}}, severity: low, owner: nobody}}
      - {{name: right, match: {{{fitting}}}, severity: critical, channel: page, remedy: two_person}}
      - {{name: rest, severity: low, owner: platform, category: other}}
    """
    (found,) = findings_in(resized(Env="staging", Team="payments"), config=config)
    decided = [found[key] for key in ("severity", "channel", "remedy", "owner", "category", "rule")]
    assert decided == ["critical", "page", "two-person", "platform", "other", "right, rest"]


def test_a_rule_about_tags_does_not_quieten_an_open_port_beside_them(findings_in):
    was = {"id": "sg-1", "ingress": [], "tags": {"a": "1"}}
    now = {"id": "sg-1", "ingress": [rule(22, "0.0.0.0/0")], "tags": {"a": "2"}}
    config = "rules: [{match: {attribute: tags}, severity: low, remedy: auto}]"
    (found,) = findings_in(drifted("aws_security_group.a", was, now), config=config)
    assert (found["severity"], found["remedy"]) == ("critical", "manual")


def test_an_allowlist_entry_gives_its_reason(findings_in):
    config = "allowlist: [{match: {attribute: instance_type}, reason: rightsizing does this}]"
    (found,) = findings_in(resized(), config=config)
    assert (found["status"], found["rule"]) == ("expected", "allowlist: rightsizing does this")


def test_new_code_is_low_unless_the_cloud_is_the_more_exposed_side(findings_in):
    def pending(address, live, declared):
        return resource(
            address, {"ingress": live}, declared={"ingress": declared}, code=["ingress"]
        )

    world = [rule(22, "0.0.0.0/0")]
    found = findings_in(
        pending("aws_security_group.a", world, []), pending("aws_security_group.b", [], world)
    )
    assert [(f["kind"], f["severity"]) for f in found] == [
        ("unapplied", "critical"),
        ("unapplied", "low"),
    ]


@pytest.mark.parametrize(
    ("path", "category"), [("policy", "identity"), ("publicly_accessible", "network")]
)
def test_what_exposes_an_unmanaged_resource_gives_its_category(path, category):
    exposure = Change(path, None, None, "a", planned=False)
    found = Finding("a", Kind.UNMANAGED, "w", None, "aws_s3_bucket", "", (exposure,))
    assert (
        classify(replace(found, severity=Severity.CRITICAL), PolicySettings()).category == category
    )
