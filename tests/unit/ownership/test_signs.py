"""A sign of another owner is named, and changes neither status nor grade."""

from dataclasses import replace

import pytest

from tests.support.history import drift, stray
from trueup.aws.cloudtrail.actors import actor_of
from trueup.config.estate import AttributionSettings
from trueup.ownership.signs import with_signs


@pytest.mark.parametrize(
    ("key", "value", "is_a_sign"),
    [
        ("ManagedBy", "terraform", True),
        ("managed-by", "our-deployer", True),
        ("app.kubernetes.io/managed-by", "Helm", True),
        ("Terraform", "true", True),
        ("pulumi:project", "shop", True),
        ("CreatedBy", "OpenTofu", True),
        ("Terraform", "false", False),
        ("ManagedBy", "Manual", False),
        ("CreatedBy", "lee", False),
        ("Name", "terraform-runner", False),
    ],
)
def test_tags(key, value, is_a_sign):
    found = stray("it", tags={key: value})
    signed = with_signs(found)
    assert (f"{key}={value}" in (signed.note or "")) is is_a_sign
    assert replace(signed, signs=(), note=None) == found


def test_a_managed_resources_own_tags_are_no_sign():
    assert with_signs(drift("it", tags={"ManagedBy": "terraform"})).signs == ()


@pytest.mark.parametrize(
    ("agent", "invoker", "named"),
    [
        ("APN/1.0 HashiCorp/1.0 Terraform/1.9.0 terraform-provider-aws/6.1.0", None, "Terraform"),
        ("APN/1.0 Pulumi/1.0 Terraform/1.0", None, "Pulumi"),
        ("cloudformation.amazonaws.com", "cloudformation.amazonaws.com", "cloudformation"),
        ("elasticmapreduce.amazonaws.com", "elasticmapreduce.amazonaws.com", "elasticmapreduce"),
        ("aws-cli/2.15.0 Python/3.11", None, None),
        ("console.amazonaws.com", "signin.amazonaws.com", None),
    ],
)
def test_cloudtrail(agent, invoker, named):
    identity = {"arn": "arn:aws:sts::111122223333:assumed-role/deploy/run", "invokedBy": invoker}
    record = {"eventName": "Put", "eventTime": "2026-01-05T02:10:00Z", "userAgent": agent}
    actor = actor_of(record | {"userIdentity": identity}, AttributionSettings())
    signs = with_signs(drift("it", actor=actor)).signs
    assert named in signs[0] if named else signs == ()
