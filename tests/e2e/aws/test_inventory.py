"""The whole type table, against the emulator."""

import json
import re
from types import SimpleNamespace

import pytest
from botocore import xform_name

from tests.support.by_hand import MAKERS, ByHand
from tests.support.gateway import answer, json_error, run_gateway, xml_error
from trueup.aws.client import AwsClients
from trueup.aws.inventory.lister import list_place
from trueup.aws.services import LISTINGS
from trueup.config.schema import Config
from trueup.demo.lab import ACCOUNT, REGION

INVENTORY = f"inventory:{ACCOUNT}/{REGION}"
UNPAGED = {
    "DescribeAddresses",
    "DescribeKeyPairs",
    "DescribeCustomerGateways",
    "DescribeVpnConnections",
    "DescribeVpnGateways",
}  # EC2 takes no page size for these


def unmanaged(report):
    return {(f["resource_type"], f["resource_id"]): f for f in report["findings"]}


def statuses(report):
    return {entry["target"]: entry["status"] for entry in report["coverage"]}


def start_with_an_empty_page(client, call):
    """The first answer holds nothing but a token, which the second call must bring back."""
    paging = {"input_token": "NextToken", "output_token": "NextToken"}
    if client.can_paginate(xform_name(call)):
        paging = client.get_paginator(xform_name(call))._pagination_cfg

    def take_token(params, context, **_):
        context["resumed"] = params.pop(paging["input_token"], None) == "page-two"

    def first_page(context, **_):
        page = {paging.get("more_results", "More"): True}
        *outer, last = paging["output_token"].split(" || ")[0].split(".")
        holder = page.setdefault(outer[0], {}) if outer else page
        holder[last] = "page-two"
        holder["IsTruncated"] = True
        return None if context["resumed"] else (SimpleNamespace(status_code=200), page)

    client.meta.events.register(f"before-parameter-build.*.{call}", take_token)
    client.meta.events.register(f"before-call.*.{call}", first_page)


def test_every_type_is_found_paged_and_subtracted(lab, estate):
    assert MAKERS.keys() == LISTINGS.keys()
    estate.write("trueup.yaml", f"regions: {REGION}\n")
    untouched = estate.scan()
    assert (untouched["exit"], untouched["findings"]) == (0, []), untouched["coverage"]
    assert set(statuses(untouched).values()) == {"checked"}

    hand = ByHand(lab)
    made = {(name, hand.made(name)) for name in MAKERS}
    hand.iam.attach_user_policy(
        UserName="hand", PolicyArn="arn:aws:iam::aws:policy/AdministratorAccess"
    )
    hand.iam.create_service_linked_role(AWSServiceName="autoscaling.amazonaws.com")
    hand.ec2.authorize_security_group_ingress(
        GroupId=hand.made("aws_security_group"),
        IpProtocol="tcp",
        FromPort=22,
        ToPort=22,
        CidrIp="0.0.0.0/0",
    )
    gateway = hand.ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
    hand.ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=hand.default_vpc())
    public = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "*"}
    hand.aws("s3").put_bucket_policy(Bucket="hand-made", Policy=json.dumps({"Statement": [public]}))

    report = estate.scan()
    found = unmanaged(report)
    # Not the VPC's own group, ACL and table, the group's instances, or any root volume.
    assert found.keys() == made
    assert report["exit"] == 2
    # The emulator lacks some of the calls that read access. Each is named, and is no "has none".
    reasons = " ".join(e["reason"] or "" for e in report["coverage"] if "inventory:" in e["target"])
    assert re.findall(r"aws_(\w+): ", reasons) == re.findall(r"aws_(\w+): the endpoint do", reasons)
    assert "aws_iam_user: the endpoint does not serve ListServiceSpecificCredentials" in reasons
    assert statuses(report)[f"cloudtrail:{ACCOUNT}"] == "skipped"
    assert {name for (name, _), f in found.items() if f["severity"] == "critical"} == {
        "aws_iam_user",
        "aws_security_group",
        "aws_s3_bucket",
        "aws_db_instance",
    }
    assert found["aws_s3_bucket", "hand-made"]["region"] == REGION
    assert "not-for-reports" not in json.dumps(report)
    assert b"not-for-reports" not in (estate.root / ".trueup/trueup.db").read_bytes()

    first = list_place(AwsClients(Config()), ACCOUNT, REGION, LISTINGS)
    cloud = AwsClients(Config())
    calls = {(row.service, row.is_global, row.call) for row in LISTINGS.values()}
    for service, is_global, call in calls:
        client = cloud.client(ACCOUNT, service, None if is_global else REGION)
        arguments = client.meta.service_model.operation_model(call).input_shape.members
        if client.can_paginate(xform_name(call)) or "NextToken" in arguments:
            start_with_an_empty_page(client, call)
        else:
            assert "Marker" not in arguments
    again = list_place(cloud, ACCOUNT, REGION, LISTINGS)
    assert [item.resource_type for item in first.items if item not in again.items] == []
    assert again == first  # the digests too
    assert made <= {(item.resource_type, item.resource_id) for item in again.items}

    resources = [
        {
            "mode": "managed",
            "type": name,
            "name": "it",
            "instances": [{"attributes": {"id": its_id}}],
        }
        for name, its_id in made
    ]
    estate.write("old/all.tfstate", json.dumps({"version": 4, "resources": resources}))
    estate.write("trueup.yaml", f"regions: {REGION}\nstates: old\n")
    owned = estate.scan()
    assert (owned["exit"], owned["findings"]) == (0, []), owned["coverage"]


@pytest.fixture
def gateway(lab):
    with run_gateway(lab.endpoint) as started:
        yield started


def test_faults_give_partial_and_resolve_nothing(lab, estate, gateway):
    hand = ByHand(lab)
    made = {
        (n, hand.made(n)) for n in ("aws_vpc", "aws_dynamodb_table", "aws_kms_key", "aws_iam_user")
    }
    estate.write("trueup.yaml", f"regions: {REGION}\n")
    through = {"AWS_ENDPOINT_URL": gateway.endpoint, "AWS_MAX_ATTEMPTS": "2"}
    assert unmanaged(estate.scan(env=through)).keys() == made

    def fails_on_its_second_page(request):
        if "ExclusiveStartTableName" in request.arguments:
            return json_error("ThrottlingException")
        return answer({"TableNames": [], "LastEvaluatedTableName": "more"})

    gateway.rules |= {
        "DescribeVpcs": lambda _: xml_error("UnauthorizedOperation"),
        "ListUsers": lambda _: xml_error("AccessDenied"),
        "ListTables": fails_on_its_second_page,
        "DescribeKey": lambda _: json_error("AccessDeniedException"),
    }
    report = estate.scan(env=through)
    assert unmanaged(report).keys() == made
    assert {(f["kind"], f["status"]) for f in report["findings"]} == {("unmanaged", "open")}
    reasons = {e["target"]: e["reason"] for e in report["coverage"] if e["status"] == "partial"}
    assert "aws_iam_user: ListUsers: AccessDenied" in reasons[f"inventory:{ACCOUNT}/global"]
    for cause in ("UnauthorizedOperation", "ThrottlingException", "aws_kms_key"):
        assert cause in reasons[INVENTORY]

    # Stacks that cannot be listed, or a state that cannot be read, may own anything new.
    hand.made("aws_sns_topic")
    gateway.rules = {"DescribeStacks": lambda _: xml_error("AccessDenied")}
    report = estate.scan(env=through)
    assert unmanaged(report).keys() == made
    assert (
        statuses(report)[INVENTORY] == statuses(report)[f"stacks:{ACCOUNT}/{REGION}"] == "partial"
    )

    hand.aws("s3").create_bucket(
        Bucket="states", CreateBucketConfiguration={"LocationConstraint": REGION}
    )
    hand.aws("s3").put_object(Bucket="states", Key="a/old.tfstate", Body=b'{"version": 4, "reso')
    estate.write("trueup.yaml", f"regions: {REGION}\nstates: s3://states/\n")
    report = estate.scan()
    assert (report["exit"], unmanaged(report).keys()) == (1, made)
    assert statuses(report)["state:s3://states/a/old.tfstate"] == "failed"
    assert statuses(report)[INVENTORY] == "partial"

    user = {"mode": "managed", "type": "aws_iam_user", "name": "it"}
    state = {"version": 4, "resources": [user | {"instances": [{"attributes": {"id": "hand"}}]}]}
    hand.aws("s3").put_object(Bucket="states", Key="a/old.tfstate", Body=json.dumps(state))
    report = estate.scan()
    assert {name for name, _ in unmanaged(report)} == {
        *("aws_vpc", "aws_dynamodb_table", "aws_kms_key", "aws_sns_topic")
    }
    assert f"stacks:{ACCOUNT}/{REGION}" not in statuses(report)


def test_ec2_is_asked_for_pages(lab, estate, gateway):
    estate.write("trueup.yaml", f"regions: {REGION}\n")
    estate.scan(env={"AWS_ENDPOINT_URL": gateway.endpoint})
    sizes = {r.call: r.arguments.get("MaxResults") for r in gateway.requests if r.service == "ec2"}
    assert (sizes["DescribeInstances"], sizes["DescribeRouteTables"]) == ("1000", "100")
    assert {call for call in sizes if not sizes[call]} <= UNPAGED


def test_peering_is_listed_on_the_accepting_side_once_accepted(lab, estate):
    other = "444455556666"
    through = {"accounts": {"id": other, "role": "any"}}
    theirs = AwsClients(Config.model_validate(through)).client(other, "ec2", REGION)
    hand = ByHand(lab)
    asked = theirs.create_vpc_peering_connection(
        VpcId=theirs.create_vpc(CidrBlock="10.7.0.0/16")["Vpc"]["VpcId"],
        PeerVpcId=hand.default_vpc(),
        PeerOwnerId=ACCOUNT,
    )
    name = asked["VpcPeeringConnection"]["VpcPeeringConnectionId"]
    estate.write("trueup.yaml", f"regions: {REGION}\n")
    assert estate.scan()["findings"] == []
    hand.ec2.accept_vpc_peering_connection(VpcPeeringConnectionId=name)
    found = unmanaged(estate.scan())
    assert found["aws_vpc_peering_connection", name]["severity"] == "high"
