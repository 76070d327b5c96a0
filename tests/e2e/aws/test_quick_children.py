"""A quick scan sees a child that no bulk call shows."""

from dataclasses import replace
from datetime import timedelta

from trueup.project import open_project
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions


def test_a_new_access_key_is_not_carried_over_as_clean(lab, estate):
    estate.write("trueup.yaml", "inventory: {enabled: false}\n")
    estate.deploy("app", 'resource "aws_iam_user" "ci" { name = "ci" }')
    assert estate.scan()["findings"] == []
    # The emulator lacks one call. A quick scan still builds on that scan, and repeats the gap.
    (coverage,) = [e for e in estate.scan("--quick")["coverage"] if e["target"] == "app"]
    assert coverage["status"] == "partial"
    assert "does not serve" in coverage["reason"]
    assert "nothing has moved" in coverage["reason"]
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
