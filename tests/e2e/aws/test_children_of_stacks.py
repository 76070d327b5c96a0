"""Children of what a stack owns, and a read of them that is denied."""

import json

from tests.support.families.by_hand import ADMINISTRATOR, policy
from tests.support.gateway import run_gateway, xml_error
from trueup.demo.lab import ACCOUNT, REGION

RULE = {"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "CidrIp": "10.0.0.0/8"}
OWN = {"PolicyName": "own", "PolicyDocument": json.loads(policy("s3:GetObject"))}
RESOURCES = {
    "Group": {
        "Type": "AWS::EC2::SecurityGroup",
        "Properties": {"GroupDescription": "app", "SecurityGroupIngress": [RULE]},
    },
    "User": {"Type": "AWS::IAM::User", "Properties": {"UserName": "ci", "Policies": [OWN]}},
    "Key": {"Type": "AWS::IAM::AccessKey", "Properties": {"UserName": {"Ref": "User"}}},
}


def attached(report):
    found = (f for f in report["findings"] if f["kind"] == "attached")
    return sorted((f["address"], f["changes"][0]["path"]) for f in found)


def test_only_what_the_template_lacks_is_found_and_a_denial_leaves_one_family_in_doubt(lab, estate):
    ec2, iam = lab.client("ec2"), lab.client("iam")
    vpc = ec2.describe_vpcs()["Vpcs"][0]["VpcId"]
    resources = json.loads(json.dumps(RESOURCES))
    resources["Group"]["Properties"]["VpcId"] = vpc
    body = json.dumps({"Resources": resources})
    lab.client("cloudformation").create_stack(StackName="app", TemplateBody=body)
    (group,) = (g for g in ec2.describe_security_groups()["SecurityGroups"] if g["IpPermissions"])
    ec2.authorize_security_group_ingress(GroupId=group["GroupId"], **RULE | {"CidrIp": "0.0.0.0/0"})
    iam.attach_user_policy(UserName="ci", PolicyArn=ADMINISTRATOR)
    key = iam.create_access_key(UserName="ci")["AccessKey"]["AccessKeyId"]
    estate.write("trueup.yaml", f"regions: {REGION}\ninventory: {{enabled: false}}\n")
    expected = [("Group", "ingress"), ("User", "active_keys"), ("User", "managed_policy_arns")]
    assert attached(estate.scan()) == expected

    iam.delete_access_key(UserName="ci", AccessKeyId=key)
    iam.detach_user_policy(UserName="ci", PolicyArn=ADMINISTRATOR)
    with run_gateway(lab.endpoint) as gateway:
        gateway.rules["ListAccessKeys"] = lambda _: xml_error("AccessDenied")
        report = estate.scan(env={"AWS_ENDPOINT_URL": gateway.endpoint})
    assert attached(report) == expected[:2]
    (stack,) = (e for e in report["coverage"] if e["target"] == f"stack:{ACCOUNT}/{REGION}/app")
    assert stack["status"] == "partial"
    assert "access_key could not be read on User" in stack["reason"]
    doubted = next(f["id"] for f in report["findings"] if f["address"] == "User")
    depth = json.loads(estate.trueup("show", doubted, "--format", "json").stdout)["children"]
    assert depth["not_read"] == ["access_key", "service_credential"]  # the second is not served
    assert "login_profile" in depth["read"]
