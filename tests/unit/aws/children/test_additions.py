"""What AWS, a provider or a controller adds is known by evidence, and never by a name alone."""

import json
from types import SimpleNamespace

import pytest

from tests.support.families.answers import CannedApi
from tests.support.families.by_hand import OTHER, ROLE, STRANGER
from trueup.aws.children.keys import declarations_of, declared_children, translated_children
from trueup.aws.children.reads import ChildReader, ParentsWithChild
from trueup.aws.children.snapshots import makers_of_statements
from trueup.aws.client import AwsError
from trueup.aws.inventory.lister import item_from
from trueup.aws.services import FAMILIES, LISTINGS, terraform_type
from trueup.demo.lab import ACCOUNT, REGION
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.estate.workspace import ChildClaim, Claim

SECRET = f"arn:aws:secretsmanager:{REGION}:{ACCOUNT}:secret:AmazonMSK_app-AbCdEf"
IMAGE = f"{ACCOUNT}.dkr.ecr.{REGION}.amazonaws.com/team/shop:1"
OWN_ARN = f"arn:aws:ec2:{REGION}:{ACCOUNT}:any/1"
PUBLIC = {"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}


def statement(sid, service, action, account=ACCOUNT):
    return {
        "Sid": sid,
        "Effect": "Allow",
        "Principal": {"Service": f"{service}.amazonaws.com"},
        "Action": action,
        "Condition": {"StringEquals": {"aws:SourceAccount": account}},
    }


def policy(family, parent, *statements):
    text = json.dumps({"Statement": statements})
    is_wrapped = family == "secret_policy"
    return FAMILIES[family].child(parent, "policy", {"policy": text} if is_wrapped else text)


def rule(group, source, low=0, high=65535):
    value = {"protocol": "tcp", "from_port": low, "to_port": high, "security_groups": [source]}
    return FAMILIES["security_group_rule"].child(group, "ingress", value)


def child(family, parent, **value):
    return FAMILIES[family].child(parent, family, value)


def is_declared(found, resource_type, values):
    claims = declared_children(resource_type, values)
    own = {(claim.parent, claim.key) for claim in claims if claim.family == found.family}
    return bool(own & declarations_of(found))


def origin(found, **answers):
    class Api(CannedApi):
        def pages(self, service, operation, **arguments):
            if operation not in answers:
                raise AwsError("denied", "AccessDenied")
            return super().pages(service, operation, **arguments)

    reader = SimpleNamespace(api=lambda *_: Api(**answers))
    return ChildReader.origin_of(reader, found, ACCOUNT, REGION)


LOGS = statement("AWSLogDeliveryWrite", "delivery.logs", "s3:PutObject")
PULLS = statement("LambdaECRImageRetrievalPolicy", "lambda", ["ecr:BatchGetImage"])
SCRAM = statement("AWSKafkaResourcePolicy", "kafka", "secretsmanager:getSecretValue")
FOR_URL = {
    "StatementId": "FunctionURLAllowPublicAccess",
    "Action": "lambda:InvokeFunctionUrl",
    "Principal": "*",
    "FunctionUrlAuthType": "NONE",
}
THEIRS = {"Condition": {"StringEquals": {"aws:SourceAccount": OTHER}}}

# The maker's child, lookalikes, the resource that causes it, and AWS's answers that show that.
# fmt: off
CASES = {
    "flow log": (
        policy("bucket_policy", "logs", LOGS),
        [policy("bucket_policy", "logs", *wider) for wider in (
            [LOGS, PUBLIC], [LOGS | PUBLIC], [LOGS | THEIRS], [LOGS | {"Action": "s3:*"}])]
        + [policy("bucket_policy", "other", LOGS)],
        ("aws_flow_log", {"log_destination": "arn:aws:s3:::logs/vpc/", "arn": OWN_ARN}),
        {"describe_flow_logs": {"FlowLogs": [{"LogDestination": "arn:aws:s3:::logs/vpc/"}]}}),
    "image": (
        policy("repository_policy", "team/shop", PULLS),
        [policy("repository_policy", "team/shop", PULLS | wider)
         for wider in (THEIRS, {"Principal": {"AWS": STRANGER}}, {"Action": "ecr:PutImage"})],
        ("aws_lambda_function", {"image_uri": IMAGE, "arn": OWN_ARN}),
        {"list_functions": {"Functions": [{"FunctionName": "shop", "PackageType": "Image"}]},
         "get_function": {"Code": {"ImageUri": IMAGE}}}),
    "scram": (
        policy("secret_policy", SECRET, SCRAM),
        [policy("secret_policy", SECRET, SCRAM, PUBLIC)],
        ("aws_msk_scram_secret_association", {"secret_arn_list": [SECRET]}),
        {"list_clusters": {"ClusterInfoList": [{"ClusterArn": OWN_ARN}]},
         "list_scram_secrets": {"SecretArnList": [SECRET]}}),
    "backup": (
        child("bucket_notification", "data", EventBridgeConfiguration={}),
        [child("bucket_notification", "other", EventBridgeConfiguration={}),
         child("bucket_notification", "data", EventBridgeConfiguration={},
               QueueConfigurations=[{"QueueArn": "theirs", "Events": ["s3:ObjectCreated:*"]}])],
        ("aws_backup_selection", {"resources": ["arn:aws:s3:::data"]}),
        {"list_rules": {"Rules": [{"EventPattern": '{"detail": {"bucket": {"name": ["other"]}}}'}]},
         "list_protected_resources": {},
         "list_backup_plans": {"BackupPlansList": [{"BackupPlanId": "p"}]},
         "list_backup_selections": {"BackupSelectionsList": [{"SelectionId": "s"}]},
         "get_backup_selection": {"BackupSelection": {"Resources": ["arn:aws:s3:::da*"]}}}),
    "malware scan": (
        child("bucket_notification", "data", EventBridgeConfiguration={}), [],
        ("aws_guardduty_malware_protection_plan",
         {"protected_resource": [{"s3_bucket": [{"bucket_name": "data"}]}]}),
        {"list_rules": {"Rules": [{"ManagedBy": "guardduty.amazonaws.com",
                                  "EventPattern": '{"detail": {"bucket": {"name": ["data"]}}}'}]}}),
    "emr": (
        rule("sg-core", "sg-primary"),
        [rule("sg-core", "sg-other"), rule("sg-core", "sg-primary", 22, 22),
         rule("sg-other", "sg-primary")],
        ("aws_emr_cluster", {"ec2_attributes": [{
            "emr_managed_master_security_group": "sg-primary",
            "emr_managed_slave_security_group": "sg-core"}]}),
        {"list_clusters": {"Clusters": [{"Id": "j-1"}]},
         "describe_cluster": {"Cluster": {"Ec2InstanceAttributes": {
             "EmrManagedMasterSecurityGroup": "sg-primary",
             "EmrManagedSlaveSecurityGroup": "sg-core"}}}}),
    "public url": (
        child("lambda_permission", "web:live", **FOR_URL),
        [child("lambda_permission", "web", **FOR_URL),
         child("lambda_permission", "web:live", **FOR_URL | {"Action": "lambda:*"})],
        ("aws_lambda_function_url",
         {"function_name": "web", "qualifier": "live", "authorization_type": "NONE"}),
        None),
    "advertised": (
        child("route", "rtb-1", cidr_block="10.1.0.0/16", network_interface_id="eni-1"),
        [child("route", "rtb-1", cidr_block="10.2.0.0/16", network_interface_id="eni-1")],
        None,
        {"describe_route_tables": {"RouteTables": [{"RouteTableId": "rtb-1", "Routes": [
            {"DestinationCidrBlock": "10.1.0.0/16", "Origin": "Advertisement"},
            {"DestinationCidrBlock": "10.2.0.0/16", "Origin": "CreateRoute"}]}]}}),
    "ipam": (
        child("prefix_list_entry", "pl-1", Cidr="10.1.0.0/16"),
        [child("prefix_list_entry", "pl-1", Cidr="0.0.0.0/0"),
         child("prefix_list_entry", "pl-2", Cidr="10.1.0.0/16")],
        None,
        {"describe_managed_prefix_lists": {"PrefixLists": [
            {"PrefixListId": "pl-1", "IpamPrefixListResolverSyncEnabled": True},
            {"PrefixListId": "pl-2"}]}}),
    "nodes": (
        child("access_entry", "app", principalArn=ROLE, type="EC2_LINUX"),
        [child("access_entry", "app", principalArn=f"{ROLE}2", type="EC2_LINUX"),
         child("access_entry", "app", principalArn=ROLE, type="STANDARD")],
        None,
        {"describe_cluster": {}, "list_nodegroups": {"nodegroups": ["main"]},
         "describe_nodegroup": {"nodegroup": {"nodeRole": ROLE}}, "list_fargate_profiles": {}}),
    "dashboards": (
        child("pool_client", "pool", ClientId="1", ClientName="AmazonOpenSearchService-logs-eu-x"),
        [child("pool_client", "pool", ClientId="2", ClientName="AmazonOpenSearchService-mine")],
        None,
        {"list_domain_names": {"DomainNames": [{"DomainName": "logs"}]},
         "describe_domain": {"DomainStatus": {"CognitoOptions": {"UserPoolId": "pool"}}}}),
}
# fmt: on


@pytest.mark.parametrize(("own", "lookalikes", "cause", "answers"), CASES.values(), ids=CASES)
def test_an_addition_needs_both_its_shape_and_its_cause(own, lookalikes, cause, answers):
    def is_proven(found, **given):
        made = origin(found, **given)
        return bool(made and made.is_proven)

    assert not is_proven(own)
    if cause:
        assert is_declared(own, *cause)
        assert [one for one in lookalikes if is_declared(one, *cause)] == []
    if answers:
        assert is_proven(own, **answers)
        assert [one for one in lookalikes if is_proven(one, **answers)] == []


def test_a_services_statement_beside_a_hand_made_one_is_a_sign_and_a_forged_sid_is_not():
    assert origin(policy("bucket_policy", "logs", LOGS, PUBLIC)).is_proven is False
    assert origin(policy("bucket_policy", "logs", LOGS | PUBLIC)) is None


def test_a_url_that_needs_a_sign_in_declares_no_public_permission():
    url = {"function_name": "web", "authorization_type": "AWS_IAM"}
    found = child("lambda_permission", "web", **FOR_URL)
    assert not is_declared(found, "aws_lambda_function_url", url)


def test_the_cdks_custom_resources_declare_what_they_make():
    (claim,) = translated_children("Custom::OpenSearchAccessPolicy", {"id": "logsAccessPolicy"})
    assert (claim.family, claim.parent) == ("domain_policy", "logs")
    provider = terraform_type("Custom::AWSCDKOpenIdConnectProvider")
    assert provider == "aws_iam_openid_connect_provider"


def topic_policy(owner):
    default = PUBLIC | {"Sid": "__default_statement_ID", "Resource": OWN_ARN}
    condition = {"Condition": {"StringEquals": {"AWS:SourceOwner": owner}}}
    return json.dumps({"Statement": [default | condition]})


GRANT = {"IssuingAccount": f"arn:aws:iam::{ACCOUNT}:root"}
CSI = {"Tags": [{"Key": "efs.csi.aws.com/cluster"}]}
HOOK = {"LifecycleHookName": "ecs-managed-draining-termination-hook"}
OWNED = {"CreationInfo": {"OwnerUid": 1}}


# fmt: off
FORGERIES = [
    ("topic_policy", topic_policy(ACCOUNT), topic_policy([ACCOUNT, OTHER])),
    ("kms_grant", GRANT | {"GranteeServicePrincipal": "rds.amazonaws.com"},
     GRANT | {"GranteeServicePrincipal": "rds.amazonaws.com",
              "Constraints": {"SourceArn": f"arn:aws:rds:{REGION}:{OTHER}:db:theirs"}}),
    ("kms_grant", GRANT | {"GranteePrincipal": ROLE, "RetiringServicePrincipal": "a.amazonaws.com"},
     GRANT | {"GranteePrincipal": STRANGER, "RetiringServicePrincipal": "a.amazonaws.com"}),
    ("kms_grant", GRANT | {"GranteePrincipal": ROLE, "RetiringServicePrincipal": "a.amazonaws.com"},
     GRANT | {"GranteePrincipal": ROLE, "RetiringServicePrincipal": "a.amazonaws.com",
              "Operations": ["CreateGrant"]}),
    ("file_system_access_point", CSI | {"RootDirectory": OWNED | {"Path": "/pvc-1"}},
     CSI | {"RootDirectory": OWNED | {"Path": "/"}}),
    ("lifecycle_hook", HOOK, HOOK | {"RoleARN": ROLE, "NotificationTargetARN": "theirs"}),
]
# fmt: on


@pytest.mark.parametrize(("family", "own", "forged"), FORGERIES)
def test_a_services_name_does_not_excuse_a_child_that_grants_more(family, own, forged):
    assert (FAMILIES[family].is_default(own), FAMILIES[family].is_default(forged)) == (True, False)


def by_hand(markers, records):
    """Each record is `name TYPE`, in the zone a.example, whose own name is `@`."""

    def listed(name, kind, *values):
        return {
            "Name": "a.example." if name == "@" else f"{name}.a.example.".replace("*", r"\052"),
            "Type": kind,
            "ResourceRecords": [{"Value": value} for value in values],
        }

    mark = '"heritage=external-dns,external-dns/owner=one"'
    sets = [listed("@", "SOA", "ns"), *(listed(name, "TXT", mark) for name in markers.split())]
    sets += [listed(*record.split(), "192.0.2.1") for record in records]
    family = FAMILIES["dns_record"]
    found = family.read(CannedApi(list_resource_record_sets={"ResourceRecordSets": sets}), "Z1")
    keys = (one.key for one in found if not family.is_default(one.value))
    return [key.replace(".a.example", "").replace("a.example", "@") for key in keys]


@pytest.mark.parametrize(
    ("markers", "kept", "others"),
    [
        ("@", ["@ A"], ["@ MX", "@ CAA"]),
        ("a-app", ["app A"], ["app AAAA", "app TXT", "app MX", "@ A", "pp A"]),
        ("aaaa-app", ["app AAAA"], ["app A"]),
        ("mx-mail", ["mail MX"], ["mail A"]),
        ("txtapp txtcname-app", ["app CNAME"], ["app NS"]),
        ("external-dns-app external-dns-a-app", ["app A"], ["app NS"]),
        ("_own.a-app _own.a-web", ["app A", "web A"], ["@ A"]),
        ("a-own a-own.app", ["@ A", "app A"], ["@ MX"]),
        ("app-own a-app-own", ["app A"], ["app MX", "@ A"]),
        ("www-.cname", ["www CNAME"], ["www MX"]),
        ("a-*.dev a-wildcard.test", ["*.dev A", "*.test A"], ["dev A"]),
        ("a-app a-web a-gone a-myshop", ["app A", "web A"], ["@ A", "shop A"]),
    ],
)
def test_a_marker_keeps_the_record_of_its_name_and_type_and_no_other(markers, kept, others):
    assert by_hand(markers, kept + others) == others


BODY = """
openapi: 3.0.1
servers: [{url: "https://a.example/v1/shop"}]
paths:
  /: {get: {}}
  /myPets/{id}: {parameters: [], get: {}, x-amazon-apigateway-any-method: {}}
  /$default: {x-amazon-apigateway-any-method: {}}
"""


@pytest.mark.parametrize(
    ("given", "route", "expected"),
    [
        ({"body": BODY}, "GET /", True),
        ({"body": BODY}, "ANY /myPets/{id}", True),
        ({"body": BODY}, "POST /myPets/{id}", False),
        ({"body": BODY}, "ANY /admin", False),
        ({"body": BODY, "parameters": {"basepath": "prepend"}}, "GET /v1/shop", True),
        ({"body": BODY, "parameters": {"basepath": "split"}}, "GET /shop/myPets/{id}", True),
        ({"body": {"paths": {"/a": {"get": {}}}}}, "GET /a", True),
        ({"body": '{"paths": {}}'}, "GET /a", False),
        ({"body_s3_location": {"key": "api.yaml"}}, "GET /a", True),
        ({"target": "arn"}, "ANY /admin", False),
        ({}, "GET /", False),
    ],
)
def test_a_body_declares_its_own_methods_and_routes_alone(given, route, expected):
    verb, path = route.split()
    method = child("api_method", "api", resourceId="r", httpMethod=verb, path=path)
    assert is_declared(method, "aws_api_gateway_rest_api", given | {"id": "api"}) is expected
    found = child("api_route", "api", RouteKey=route)
    assert is_declared(found, "aws_apigatewayv2_api", given | {"id": "api"}) is expected


def test_a_body_that_is_out_of_sight_is_a_named_gap():
    given = {"id": "api", "body_s3_location": {"key": "api.yaml"}}
    declared = translated_children("AWS::ApiGateway::RestApi", given)
    claims = [ChildClaim("app", "Api", one.family, one.parent, one.key) for one in declared]
    parent = Claim("app", "Api", "aws_api_gateway_rest_api", "api", None, ACCOUNT, REGION)
    read = ChildReader(None).read(
        [parent], claims, lambda _, family: family.name == "api_method", ParentsWithChild({})
    )
    assert "is in S3" in read.unserved["api_method"]["Api"]


@pytest.mark.parametrize(
    ("declared", "live", "count"),
    [
        (None, LOGS, 1),
        (json.dumps({"Statement": [PUBLIC]}), json.dumps({"Statement": [PUBLIC, PULLS]}), 1),
        (LOGS, None, 0),
        (None, LOGS | PUBLIC, 0),
    ],
)
def test_a_services_statement_is_known_in_a_declared_policy(declared, live, count):
    changes = (Change("policy.Statement", declared, declared, live),)
    finding = Finding("1", Kind.CHANGED, "app", "a.b", "aws_s3_bucket_policy", "", changes)
    assert len(makers_of_statements(finding)) == count


@pytest.mark.parametrize(("name", "is_copy"), [("copies-shop", True), ("shop", False)])
def test_a_registry_policy_shows_what_another_account_replicates(name, is_copy):
    allowed = PUBLIC | {
        "Principal": {"AWS": STRANGER},
        "Action": ["ecr:CreateRepository", "ecr:ReplicateImage"],
        "Resource": f"arn:aws:ecr:{REGION}:{ACCOUNT}:repository/copies-*",
    }
    api = CannedApi(get_registry_policy={"policyText": json.dumps({"Statement": [allowed]})})
    item = item_from("aws_ecr_repository", {"repositoryName": name}, ACCOUNT, REGION)
    assert bool(LISTINGS["aws_ecr_repository"].origin(lambda _: api, item)) is is_copy


def test_a_maker_that_leaves_only_a_name_gives_a_sign():
    insights = "arn:aws:logs:r:1:destination:AmazonCloudWatch-ApplicationInsights-LogIngestion"
    signed = [
        child("log_subscription", "app", filterName="a", destinationArn=insights),
        child("parameter_version", "/imagebuilder/ami", Version=2),
        child("kms_grant", "key", GranteePrincipal=ROLE, RetiringPrincipal="ec2.amazonaws.com"),
    ]
    assert [origin(one).is_proven for one in signed] == [False] * 3
    assert origin(child("log_subscription", "app", filterName="a", destinationArn=ROLE)) is None
