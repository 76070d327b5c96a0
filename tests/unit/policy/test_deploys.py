"""A deploy is one finding in plain words, and an exemption covers its repository or its actor."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.support.plans import drifted, resource
from trueup.config.policy import Allowance, PolicySettings
from trueup.model.drift.assessment import Deployment, repository_of
from trueup.model.drift.finding import Actor, ActorKind, Change, Finding, Kind
from trueup.model.remedies.refusal import StoppedError
from trueup.policy.classify import classify
from trueup.remedy.code.expect_value import _match

OWN = "111122223333.dkr.ecr.eu-west-1.amazonaws.com/shop"
STRANGERS = "docker.io/stranger/miner:1"
REVISION = "arn:aws:ecs:eu-west-1:111122223333:task-definition/shop:"
PIPELINE = Actor(ActorKind.PIPELINE, "role/deploy", "UpdateService", datetime.now(UTC))


def deployed(image, **more):
    """As a plan shows it where the task definition has `track_latest`."""

    def task(number, tags, **container):
        containers = json.dumps([{"name": "app", "image": f"{OWN}:v1"} | container])
        return {"arn": f"{REVISION}{number}", "container_definitions": containers, "tags": tags}

    was, now = task(1, {"team": "a"}), task(2, {}, image=image, **more)
    replaced = {"actions": ["create", "delete"], "after_unknown": {"arn": True}}
    code = ["container_definitions", "tags"]
    pointers = ({"task_definition": f"{REVISION}{n}"} for n in (2, 1))
    unknown = {"after_unknown": {"task_definition": True}}
    return (
        resource("aws_ecs_task_definition.a", now, was, was | {"arn": None}, code, **replaced),
        resource("aws_ecs_service.a", *pointers, {}, ["task_definition"], **unknown),
    )


def test_an_ecs_deploy_is_one_finding(findings_in):
    (found,) = findings_in(*deployed(f"{OWN}:v2"))
    assert found["summary"] == f"deployed {OWN}:v2 in place of shop:v1"
    assert found["severity"] == "medium"


@pytest.mark.parametrize(("more", "severity"), [({}, "high"), ({"user": "root"}, "critical")])
def test_a_strangers_image_is_graded_above_it(findings_in, more, severity):
    assert [f["severity"] for f in findings_in(*deployed(STRANGERS, **more))] == [severity]


def test_a_functions_digest_follows_its_image(findings_in):
    was, now = ({"image_uri": f"{OWN}:v{n}", "code_sha256": f"{n}"} for n in (1, 2))
    declared = now | {"image_uri": was["image_uri"]}
    (found,) = findings_in(resource("aws_lambda_function.a", now, was, declared, ["image_uri"]))
    assert [change["path"] for change in found["changes"]] == ["image_uri"]


def test_a_value_that_the_plan_does_not_know_is_shown_as_it_was_applied(findings_in):
    (found,) = findings_in(deployed(f"{OWN}:v2")[1])
    assert "known after apply" not in found["summary"]


@pytest.mark.parametrize(("controller", "status"), [("CODE_DEPLOY", "expected"), ("ECS", "open")])
def test_codedeploy_owns_the_revision(findings_in, controller, status):
    same = {"deployment_controller": [{"type": controller}]}
    sides = (same | {"task_definition": f"{REVISION}{n}"} for n in (1, 2))
    assert findings_in(drifted("aws_ecs_service.a", *sides))[0]["status"] == status


def finding_of(change, **facts):
    facts = {"kind": Kind.CHANGED, "account": "111122223333"} | facts
    about = {"workspace": "w", "address": "a", "resource_type": "aws_ecs_service", "summary": ""}
    return Finding("id", changes=(change,), **about, **facts)


def image(live, declared=f"{OWN}:v1", **facts):
    return Change("image_uri", declared, declared, live, **facts)


def revision(live, *edits):
    deployment = Deployment((live,), (f"{OWN}:v1",), edits)
    return Change("task_definition", *(f"{REVISION}{n}" for n in (1, 1, 2)), deployment=deployment)


def status_after_exempting(exempted, later):
    entry = Allowance.model_validate({"match": _match(exempted, PolicySettings()), "reason": "a"})
    return classify(later, PolicySettings(allowlist=(entry,))).status


@pytest.mark.parametrize("change", [image, revision])
@pytest.mark.parametrize(
    ("later", "status"),
    [(f"{OWN}@sha256:ab", "expected"), (f"{OWN}-evil:v3", "open"), (STRANGERS, "open")],
)
def test_an_exemption_covers_the_repository(change, later, status):
    exempted = finding_of(change(f"{OWN}:v2"))
    assert status_after_exempting(exempted, finding_of(change(later))) == status


def test_a_deploy_that_changes_more_is_exempted_for_its_actor_or_not_at_all():
    change = revision(f"{OWN}:v2", "environment")
    assert status_after_exempting(finding_of(revision(f"{OWN}:v2")), finding_of(change)) == "open"
    by_pipeline = finding_of(change, actor=PIPELINE)
    assert status_after_exempting(by_pipeline, by_pipeline) == "expected"
    by_another = replace(by_pipeline, actor=replace(PIPELINE, name="user/ann"))
    assert status_after_exempting(by_pipeline, by_another) == "open"
    with pytest.raises(StoppedError, match="trueup exception add id"):
        _match(finding_of(change), PolicySettings())


@pytest.mark.parametrize(
    ("declared", "live", "status"),
    [
        (f"{OWN}:v1", f"{OWN}:v2", "expected"),
        ("nginx:1", f"{OWN}:v2", "expected"),
        (f"{OWN}:v1", STRANGERS, "open"),
        ("nginx:1", STRANGERS, "open"),
    ],
)
def test_ignore_changes_covers_no_strangers_image(declared, live, status):
    hidden = finding_of(image(live, declared, ignored="image_uri"), kind=Kind.HIDDEN)
    assert classify(hidden, PolicySettings()).status == status


def test_a_registrys_port_is_no_tag():
    assert repository_of("localhost:5000/shop:v1@sha256:ab") == "localhost:5000/shop"
