"""A call that adds a child is named as its cause, and one that adds another is not."""

import json
from dataclasses import replace

import pytest

from trueup.aws.cloudtrail.attribution import EventIndex, with_actor
from trueup.aws.services import FAMILIES
from trueup.config.estate import AttributionSettings
from trueup.demo.lab import ACCOUNT
from trueup.model.drift.finding import Finding, Kind

KEY = "AKIA" + "A" * 16
RECORD = {"name": "login.a.example", "type": "A"}

# The parent's type and name, the family and its item, and the call with its request and response.
# fmt: off
CASES = [
    ("aws_iam_user", "ci", "access_key",
     {"AccessKeyId": KEY, "Status": "Active", "CreateDate": ""},
     "iam", "CreateAccessKey", {"userName": "ci"}, {"accessKey": {"accessKeyId": KEY}}, KEY),
    ("aws_lambda_function", "thumbs", "lambda_permission",
     {"StatementId": "any", "Action": "lambda:*", "Principal": "*"},
     "lambda", "AddPermission20150331v2", {"functionName": "thumbs", "statementId": "any"}, {},
     "any"),
    ("aws_kms_key", "key-1", "kms_grant", {"GrantId": "g-1", "GranteePrincipal": "them"},
     "kms", "CreateGrant", {"keyId": "key-1"}, {"grantId": "g-1"}, "g-1"),
    ("aws_db_instance", "shop", "db_snapshot_share", {"Snapshot": "copy", "SharedWith": "all"},
     "rds", "ModifyDBSnapshotAttribute", {"dBSnapshotIdentifier": "copy", "valuesToAdd": ["all"]},
     {}, "copy"),
    ("aws_route53_zone", "Z1", "dns_record",
     {"Name": "login.a.example.", "Type": "A", "ResourceRecords": [{"Value": "192.0.2.1"}]},
     "route53", "ChangeResourceRecordSets",
     {"hostedZoneId": "/hostedzone/Z1", "changeBatch": {"changes": [RECORD]}}, {}, "login"),
    ("aws_s3_bucket", "assets", "bucket_notification", {"EventBridgeConfiguration": {}},
     "s3", "PutBucketNotification", {"bucketName": "assets"}, {}, "assets"),
]
# fmt: on


@pytest.mark.parametrize("case", CASES, ids=[case[2] for case in CASES])
def test_only_the_call_that_added_this_child_names_its_actor(case):
    resource_type, parent, family, item, service, call, request, response, mark = case
    child = FAMILIES[family].child(parent, family, item)
    finding = Finding("1", Kind.ATTACHED, "app", "a", resource_type, "", resource_id=parent)
    finding = replace(finding, child=child)

    def record(role):
        return {
            "eventName": call,
            "eventSource": f"{service}.amazonaws.com",
            "eventTime": "2026-01-01T00:00:00Z",
            "userIdentity": {
                "type": "AssumedRole",
                "arn": f"arn:aws:sts::{ACCOUNT}:assumed-role/{role}/one",
            },
            "requestParameters": request,
            "responseElements": response,
        }

    other = json.loads(json.dumps(record("deploy")).replace(mark, "other"))
    calls = EventIndex([record("oncall"), other])
    assert with_actor(finding, calls, AttributionSettings()).actor.name == "role/oncall"
