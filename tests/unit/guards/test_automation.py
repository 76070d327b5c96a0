"""Automation writes what is known to be safe, and otherwise only what its rule names."""

from dataclasses import replace

import pytest

from tests.support import REPOSITORY
from tests.support.decisions import group, port, resized, tag
from trueup.config.schema import Config
from trueup.config.yaml_text import read_yaml
from trueup.guards.automation import not_known_safe
from trueup.guards.steps import foreseen_step
from trueup.model.drift.assessment import Direction, Verdict
from trueup.model.drift.finding import Change, Kind, RemedyMode
from trueup.policy.assess import assess
from trueup.policy.classify import classify
from trueup.policy.edit import Edit

TIMEOUT = resized(resource_type="aws_lambda_function", changes=(Change("timeout", 10, 10, 60),))
NAMED = {"resource_type": "aws_lambda_function", "attribute": "timeout"}


def assessed(name, declared, live):
    found = assess("aws_instance", {name: live}, Edit((name,), declared, live))
    return Change(name, declared, declared, live, assessment=found)


def waits(finding, *matches, creation=None):
    config = Config.model_validate({"rules": [{"match": m, "remedy": "auto"} for m in matches]})
    step = replace(foreseen_step(finding, finding.changes), creation=creation)
    return any(not_known_safe(config, finding, [step]))


@pytest.mark.parametrize(
    "finding",
    [
        group(port(22), tag()),
        resized(changes=(assessed("disable_api_termination", True, False),)),
    ],
)
def test_closing_an_exposure_restoring_a_protection_and_a_tag_need_no_name(finding):
    assert not waits(finding, {})


@pytest.mark.parametrize(
    ("matches", "expected"),
    [
        ([NAMED], False),
        ([NAMED | {"resource_type": ["aws_*", "aws_lambda_function"]}], False),
        ([{}], True),
        ([{"resource_type": "aws_lambda_function"}], True),
        ([{"attribute": "timeout"}], True),
        ([NAMED | {"resource_type": "aws_*"}], True),
        ([NAMED | {"attribute": "*"}], True),
        ([NAMED | {"attribute": "memory_size"}, {}], True),
        ([NAMED | {"workspace": "other"}, {}], True),
    ],
)
def test_a_change_of_unknown_direction_waits_unless_its_rule_names_it(matches, expected):
    assert waits(TIMEOUT, *matches) is expected


def test_a_guess_at_another_providers_setting_is_not_enough():
    change = Change("require_tls", True, True, False)
    assert waits(resized(resource_type="acme_gateway", changes=(change,)), {})


@pytest.mark.parametrize(
    ("match", "expected"),
    [({"kind": "deleted"}, True), ({"kind": "deleted", "resource_type": "aws_instance"}, False)],
)
def test_a_deleted_resource_is_made_again_only_by_a_rule_that_names_its_type(match, expected):
    finding = resized(kind=Kind.DELETED, changes=())
    assert waits(finding, match, creation=Verdict(Direction.UNKNOWN)) is expected


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        (tag(), RemedyMode.AUTO),
        (Change("deletion_protection_enabled", False, False, True), RemedyMode.MANUAL),
        (Change("stream_view_type", "KEYS_ONLY", "KEYS_ONLY", "NEW_IMAGE"), RemedyMode.MANUAL),
    ],
)
def test_the_example_marks_only_cosmetic_changes_to_a_table_auto(change, remedy):
    config = Config.model_validate(read_yaml(REPOSITORY / "examples/auto-heal.yaml")[0])
    finding = resized(resource_type="aws_dynamodb_table", changes=(change,))
    assert classify(finding, config).remedy is remedy
