"""Absorbed exposures, and what a plan's new resources write over."""

from dataclasses import replace

import pytest

from tests.support.decisions import resized
from tests.support.families.answers import CannedApi
from tests.support.plans import plan, resource, rule
from tests.unit.aws.children.test_families import CASES
from trueup.aws.services import FAMILIES
from trueup.model.drift.finding import Change, Kind
from trueup.model.remedies.gate import Effect
from trueup.sources.workspaces.gate.effects import PlanEffects
from trueup.sources.workspaces.gate.overwrites import overwrites_child
from trueup.terraform.plan.document import read_plan

RECORD = {"Name": "www.example.com.", "Type": "A", "TTL": 60, "Zone": "example.com"}
RECORD["ResourceRecords"] = [{"Value": "192.0.2.1"}]
DECLARED = {"zone_id": "Z1", "name": "www.example.com", "type": "A", "ttl": 60}
DECLARED |= {"records": ["192.0.2.1"], "allow_overwrite": True}


def effect_of(planned, finding):
    change = finding.changes[0] if finding.changes else Change("", None, None, "unmanaged")
    return PlanEffects(read_plan(plan(planned)), []).on(finding, change)


def new(resource_type, values, **facts):
    return resource(f"{resource_type}.new", None, None, values, code=values, **facts)


def test_an_exposure_that_a_refresh_may_have_absorbed_does_not_pass(trueup, save):
    declared = {"id": "sg-1", "ingress": [rule(443, "10.0.0.0/8")], "description": "new"}
    live = {"id": "sg-1", "ingress": [rule(22, "0.0.0.0/0")], "description": "old"}
    save(resource("aws_security_group.api", live, declared=declared, code=declared))
    code, out, _ = trueup("gate", "plan.json")
    assert (code, "0.0.0.0/0" in out) == (2, True)
    assert "443" not in out and "description" not in out


@pytest.mark.parametrize(
    ("edit", "effect"),
    [
        ({}, None),
        ({"name": "www.example.com."}, None),
        ({"ttl": 300}, Effect.OVERWRITES),
        ({"name": "www", "records": ["192.0.2.2"]}, Effect.OVERWRITES),
        ({"health_check_id": "h-1"}, Effect.OVERWRITES),
        ({"ttl": 300, "allow_overwrite": None}, None),  # the apply fails
        ({"ttl": 300, "type": "AAAA"}, None),
    ],
)
def test_a_new_record_is_compared_with_the_one_that_was_added_by_hand(edit, effect):
    child = FAMILIES["dns_record"].child("Z1", "dns_record", RECORD)
    finding = resized(kind=Kind.ATTACHED, resource_type="aws_route53_zone", resource_id="Z1")
    planned = new("aws_route53_record", DECLARED | edit)
    assert effect_of(planned, replace(finding, child=child)) is effect


@pytest.mark.parametrize("name", CASES)
def test_code_that_declares_a_child_as_it_is_does_not_overwrite_it(name):
    family = FAMILIES[name]
    parent, answers, _ = CASES[name]
    (child,) = family.read(CannedApi(**answers), parent)
    if not family.can_declare(child):
        pytest.skip("no resource can declare it")
    values = family.arguments(child, parent)
    planned = read_plan(
        plan(resource(f"{family.resource_type}.a", {}, declared=values, code=values))
    )
    assert not overwrites_child(planned, planned.resources[0], child)


def test_a_value_that_is_not_known_yet_may_overwrite():
    child = FAMILIES["event_target"].child("tick", "event_target", {"Id": "a", "Arn": "arn:old"})
    finding = resized(kind=Kind.ATTACHED, resource_id="tick", child=child)
    values = {"rule": "tick", "target_id": "a", "arn": None, "event_bus_name": "default"}
    planned = new("aws_cloudwatch_event_target", values, after_unknown={"arn": True})
    assert effect_of(planned, finding) is Effect.OVERWRITES


@pytest.mark.parametrize(
    ("values", "effect"),
    [
        ({"payer": "BucketOwner"}, Effect.OVERWRITES),
        ({"payer": "Requester"}, None),
        ({"payer": "BucketOwner", "bucket": "other"}, None),
        ({"payer": "BucketOwner", "region": "us-east-2"}, None),
    ],
)
def test_a_standalone_resource_sets_the_attribute_of_a_parent_in_another_workspace(values, effect):
    change = Change("request_payer", None, "BucketOwner", "Requester", planned=False)
    about = {"resource_type": "aws_s3_bucket", "resource_id": "logs", "region": "eu-west-1"}
    planned = new("aws_s3_bucket_request_payment_configuration", {"bucket": "logs"} | values)
    assert effect_of(planned, resized(changes=(change,), **about)) is effect


@pytest.mark.parametrize(("overwrite", "effect"), [(True, Effect.OVERWRITES), (None, None)])
def test_a_new_resource_may_take_the_place_of_an_unmanaged_one(overwrite, effect):
    about = {"resource_type": "aws_ssm_parameter", "resource_id": "/app/key", "address": None}
    finding = resized(kind=Kind.UNMANAGED, changes=(), **about)
    planned = new("aws_ssm_parameter", {"name": "/app/key", "overwrite": overwrite})
    assert effect_of(planned, finding) is effect


@pytest.mark.parametrize(
    ("edit", "effect"), [({"tags": {"A": "b"}}, None), ({"instance_type": "b"}, Effect.OVERWRITES)]
)
def test_an_import_overwrites_only_if_it_changes_a_value(edit, effect):
    live = {"id": "i-1", "instance_type": "a"}
    planned = resource("aws_instance.web", live, declared=live | edit, importing={"id": "i-1"})
    assert effect_of(planned, resized(kind=Kind.UNMANAGED, changes=(), address=None)) is effect
