"""Other people's modules: quiet when untouched, and every console change found once."""

from collections import Counter

import pytest

from tests.support.community import community_estate, make_changes, refresh
from tests.support.estate import Estate

# A parameter that the code only reads, and two keys that the emulator makes.
LEFTOVERS = ["aws_kms_key", "aws_kms_key", "aws_ssm_parameter"]
ADDED = [
    *("active_keys", "bucket_notification", "db_snapshot_share", "dns_record", "function_url"),
    *("ingress", "kms_grant", "lambda_permission", "lifecycle_rule", "listener_rule"),
    *("login_profile", "managed_policy_arns", "policy", "replication_configuration", "route"),
]
# The other 21. Two changes to one resource make one finding.
EDITED = {
    "aws_autoscaling_group": 1,  # its new size is above the declared maximum, so it is not expected
    "aws_cloudwatch_log_group": 2,
    "aws_db_instance": 1,
    "aws_dynamodb_table": 1,
    "aws_iam_policy": 1,
    "aws_iam_role": 1,
    "aws_instance": 1,
    "aws_kms_key": 1,
    "aws_lambda_function": 1,
    "aws_lb": 1,
    "aws_route53_record": 1,
    "aws_s3_bucket_public_access_block": 1,
    "aws_s3_bucket_server_side_encryption_configuration": 1,
    "aws_s3_bucket_versioning": 1,
    "aws_security_group_rule": 1,
    "aws_sqs_queue": 1,
    "aws_vpc_security_group_ingress_rule": 1,
}


@pytest.fixture(scope="module")
def estate(emulator, tmp_path_factory):
    with community_estate(emulator, tmp_path_factory.mktemp("community")) as built:
        yield built


def drift(report):
    return [finding for finding in report["findings"] if finding["kind"] != "unapplied"]


def graded(findings):
    return Counter((f["kind"], f["address"], f["severity"], f["status"]) for f in findings)


def test_untouched_it_raises_no_false_alarm(estate):
    report = estate.scan()
    assert sorted(finding["resource_type"] for finding in drift(report)) == LEFTOVERS
    assert {finding["kind"] for finding in drift(report)} == {"unmanaged"}
    pending = [finding for finding in report["findings"] if finding["kind"] == "unapplied"]
    assert [finding["summary"] for finding in pending if finding["severity"] != "low"] == []
    (partial,) = (e for e in report["coverage"] if e["status"] not in ("checked", "skipped"))
    assert (partial["target"], partial["status"]) == ("envs/prod", "partial")
    assert [gap.rpartition(": ")[2] for gap in partial["reason"].split("; ")] == [
        "the endpoint does not serve ListServiceSpecificCredentials",
        "the endpoint does not serve DescribeKinesisStreamingDestination",
    ]


def test_each_console_change_is_found_once_before_and_after_a_refresh(estate, tmp_path):
    make_changes()
    before = drift(estate.scan())
    added = [f for f in before if f["kind"] == "attached"]
    assert sorted(change["path"] for f in added for change in f["changes"]) == ADDED
    assert {finding["severity"] for finding in added} == {"critical", "high"}
    edited = Counter(f["resource_type"] for f in before if f["kind"] in ("changed", "deleted"))
    assert edited == EDITED
    assert sorted(f["resource_type"] for f in before if f["kind"] == "unmanaged") == LEFTOVERS

    from_states = Estate(tmp_path).scan("--states", "s3://acme-tfstate")
    assert graded(drift(from_states)) == graded(before)

    refresh(estate)
    assert {f["id"] for f in drift(estate.scan())} == {f["id"] for f in before}
