"""Every read in the type table, held against AWS's own models and their documentation."""

import re
from functools import cache

import botocore.session
import pytest
from botocore import xform_name
from botocore.stub import Stubber

from trueup.aws.children.reads import ChildReader, ParentsWithChild
from trueup.aws.client import AwsError
from trueup.aws.expressions import pick
from trueup.aws.pagination import TOKENS, listed, pages
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.services import FAMILIES, LISTINGS
from trueup.model.estate.workspace import Claim

SESSION = botocore.session.get_session()
DECLARED = [family for family in FAMILIES.values() if isinstance(family, ApiFamily)]
READS = sorted(
    {(row.service, row.call) for row in LISTINGS.values()}
    | {(row.service, detail.call) for row in LISTINGS.values() for detail in row.details}
    | {(family.service, read.name) for family in DECLARED for read in family.reads}
)


@cache
def client(service):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    return SESSION.create_client(service, "eu-west-1", endpoint_url="http://127.0.0.1:9", **keys)


def model(service, call):
    return client(service).meta.service_model.operation_model(call)


def test_no_page_is_larger_than_the_docs_of_its_call_allow():
    class Recorder:
        meta = client("ec2").meta

        def can_paginate(self, _):
            return False

        def __getattr__(self, _):
            return lambda **arguments: {"asked": arguments}

    checked = 0
    for call in (call for service, call in READS if service == "ec2"):
        (page,) = pages(Recorder(), xform_name(call))
        if size := page["asked"].get("MaxResults"):
            docs = model("ec2", call).input_shape.members["MaxResults"].documentation
            text = re.sub(r"<[^>]*>|,(?=\d)", "", docs)
            limits = [int(number) for number in re.findall(r"\b\d{2,}\b", text)]
            assert size <= max(limits, default=size), call
            checked += bool(limits)
    assert checked >= 3


def test_each_answer_that_can_go_on_has_a_token_that_is_followed():
    stops = []
    for service, call in READS:
        operation = model(service, call)
        fields = operation.output_shape.members
        goes_on = any(re.search("(?i)token$|marker$|truncated", name) for name in fields)
        taken = [TOKENS[name] in operation.input_shape.members for name in fields if name in TOKENS]
        if goes_on and not client(service).can_paginate(xform_name(call)) and not any(taken):
            stops.append(call)
    assert stops == []


@pytest.mark.parametrize(
    ("service", "operation", "given", "field"),
    [
        ("iam", "list_service_specific_credentials", {"UserName": "ci"}, "Marker"),
        ("s3", "list_bucket_inventory_configurations", {"Bucket": "b"}, "NextContinuationToken"),
    ],
)
def test_a_call_with_no_paginator_is_read_to_its_end(service, operation, given, field):
    with Stubber(client(service)) as stub:
        stub.add_response(operation, {field: "two", "IsTruncated": True}, given)
        stub.add_response(operation, {"IsTruncated": False}, given | {TOKENS[field]: "two"})
        assert len(list(pages(client(service), operation, **given))) == 2


def test_a_list_that_is_cut_short_with_no_token_is_no_list():
    with Stubber(client("firehose")) as stub:
        answer = {"DeliveryStreamNames": ["one"], "HasMoreDeliveryStreams": True}
        stub.add_response("list_delivery_streams", answer)
        with pytest.raises(AwsError, match="part of a list"):
            listed(client("firehose"), "list_delivery_streams", "DeliveryStreamNames")


@pytest.mark.parametrize("family", DECLARED, ids=lambda family: family.name)
def test_the_first_read_of_a_family_is_given_all_that_it_requires(family):
    read = family.reads[0]
    given = {family.parent.field, *(pick(read.given, {"parent": "a:b", "account": "1"}) or ())}
    assert set(model(family.service, read.name).input_shape.required_members) <= given


class OneService:
    def __init__(self, service):
        self._service = service

    def verify(self, account):
        return None

    def client(self, account, service, region):
        return client(self._service)


@pytest.mark.parametrize(
    ("code", "unread", "unserved"),
    [
        ("AccessDeniedException", ["log_subscription"], []),
        ("ThrottlingException", ["log_subscription"], []),
        ("UnknownOperationException", [], ["log_subscription"]),
        ("ValidationException", [], []),  # the Infrequent Access class
    ],
)
def test_a_failed_read_is_a_gap_of_its_own_kind(code, unread, unserved):
    group = Claim("app", "a.b", "aws_cloudwatch_log_group", "app", None, "1" * 12, "eu-west-1")
    with Stubber(client("logs")) as stub:
        stub.add_client_error("describe_subscription_filters", code)
        read = ChildReader(OneService("logs")).read(
            [group], (), lambda *_: True, ParentsWithChild({})
        )
    assert (list(read.unread), list(read.unserved), read.found) == (unread, unserved, [])


def test_no_family_takes_an_unserved_call_for_an_empty_answer():
    codes = {code for family in FAMILIES.values() for code in family.absent_codes}
    assert [code for code in codes if AwsError("", code).unsupported or code == "404"] == []
