"""A quick scan sees a child that no bulk call shows."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.gateway import run_gateway
from trueup.project import open_project
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions

CALL = "ListServiceSpecificCredentials"
NONE = (
    f"<{CALL}Response><{CALL}Result><ServiceSpecificCredentials/></{CALL}Result></{CALL}Response>"
)


@pytest.fixture(autouse=True)
def every_call_is_served(lab, monkeypatch):
    """The emulator lacks one. A quick scan builds only on a scan with no gap, or else plans all."""
    with run_gateway(lab.endpoint) as gateway:
        gateway.rules[CALL] = lambda _: (200, "text/xml", NONE.encode())
        monkeypatch.setenv("AWS_ENDPOINT_URL_IAM", gateway.endpoint)
        yield


def test_a_new_access_key_is_not_carried_over_as_clean(lab, estate):
    estate.write("trueup.yaml", "inventory: {enabled: false}\n")
    estate.deploy("app", 'resource "aws_iam_user" "ci" { name = "ci" }')
    assert estate.scan()["findings"] == []
    lab.client("iam").create_access_key(UserName="ci")
    (finding,) = estate.scan("--quick")["findings"]
    assert (finding["kind"], finding["severity"]) == ("attached", "critical")


def test_a_child_past_the_limit_is_not_called_watched_and_is_found_in_rotation(lab, estate):

    users = 'resource "aws_iam_user" "ci" {\n count = 4\n name = "ci-${count.index}"\n}'
    estate.write("trueup.yaml", "inventory: {enabled: false}\nchild_read_limit: 0\n")
    estate.deploy("app", users)
    assert estate.scan()["findings"] == []
    lab.client("iam").create_access_key(UserName="ci-0")
    report = estate.scan("--quick")
    (coverage,) = [entry for entry in report["coverage"] if entry["target"] == "app"]
    assert (report["findings"], coverage["status"]) == ([], "partial")
    assert "aws_iam_user" in coverage["reason"]

    with open_project(estate.root) as project:
        all_due = project.config.model_copy(update={"reread_after": timedelta()})
        (finding,) = scan(replace(project, config=all_due), ScanOptions(quick=True)).findings
    assert finding.address == "aws_iam_user.ci[0]"
