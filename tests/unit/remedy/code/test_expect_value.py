from dataclasses import replace

import pytest

from tests.support.decisions import project_with
from trueup.config.load import load_config
from trueup.model.drift.finding import Change, Finding, Kind, Status
from trueup.policy.classify import classify
from trueup.remedy.code.expect_value import expect_in_config

ADDRESS = 'module.rule["*.a"].aws_vpc_security_group_ingress_rule.this'


def drifted(path="cidr_ipv4", live="10.0.0.0/8", address=ADDRESS):
    change = Change(path, "10.1.0.0/16", "10.1.0.0/16", live)
    kind = "aws_vpc_security_group_ingress_rule"
    return Finding("id", Kind.CHANGED, "app", address, kind, "", (change,))


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (drifted(), Status.EXPECTED),
        (drifted(live="10.2.0.0/16"), Status.EXPECTED),
        (drifted(live="0.0.0.0/0"), Status.OPEN),
        (drifted(path="from_port"), Status.OPEN),
        (drifted(address=ADDRESS.replace("*", "b")), Status.OPEN),
        (replace(drifted(), workspace="other"), Status.OPEN),
    ],
)
def test_an_entry_covers_that_attribute_and_nothing_worse(store, tmp_path, later, status):
    finding = drifted()
    proven = expect_in_config(project_with(store, tmp_path), finding, finding.changes, "why", "")
    ((file, content),) = proven.edits.items()
    file.write_bytes(content)
    assert classify(later, load_config(tmp_path)).status is status
