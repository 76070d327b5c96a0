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


def test_a_child_past_the_limit_is_found_when_its_parent_is_read(lab, estate):
    def quick(**config):
        with open_project(estate.root) as project:
            project = replace(project, config=project.config.model_copy(update=config))
            result = scan(project, ScanOptions(quick=True))
        (coverage,) = [entry for entry in result.coverage if entry.target == "app"]
        return {finding.address for finding in result.findings}, coverage

    users = 'resource "aws_iam_user" "ci" {\n count = 4\n name = "ci-${count.index}"\n}'
    estate.write("trueup.yaml", "inventory: {enabled: false}\nchild_read_limit: 0\n")
    estate.deploy("app", users)
    assert estate.scan()["findings"] == []
    lab.client("iam").create_access_key(UserName="ci-0")

    # With more parents than one scan may read, each waits for its turn.
    found, coverage = quick(reread_limit=3)
    assert (found, coverage.status) == (set(), "partial")
    assert "aws_iam_user (read" in coverage.reason
    turns = [quick(reread_limit=3, reread_after=timedelta()) for _ in range(2)]
    assert turns[-1][0] == {"aws_iam_user.ci[0]"}

    # By default so few are all read in every scan.
    lab.client("iam").create_access_key(UserName="ci-1")
    assert quick()[0] == {"aws_iam_user.ci[0]", "aws_iam_user.ci[1]"}
