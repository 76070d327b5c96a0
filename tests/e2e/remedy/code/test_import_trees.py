"""Resources that were made by hand come into code with their parts, and refer to each other."""

import json
import re

from tests.support.by_hand import TRUST, function_code

# Another workspace's rule on a group that is still unmanaged.
CODE = """
resource "aws_vpc_security_group_ingress_rule" "vpn" {
  security_group_id = "%s"
  cidr_ipv4         = "10.99.0.0/16"
  ip_protocol       = "-1"
}
"""


def named(kind, name):
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": [{"Key": "Name", "Value": name}]}]}


def make_network(ec2):
    vpc = ec2.create_vpc(CidrBlock="10.5.0.0/16", **named("vpc", "Shop"))["Vpc"]["VpcId"]
    gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    made = ec2.create_subnet(VpcId=vpc, CidrBlock="10.5.1.0/24", **named("subnet", "shop-a"))
    subnet = made["Subnet"]["SubnetId"]
    address = ec2.allocate_address(Domain="vpc")["AllocationId"]
    ec2.create_nat_gateway(SubnetId=subnet, AllocationId=address)
    table = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
    ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
    groups = [
        ec2.create_security_group(GroupName=name, Description=name, VpcId=vpc)["GroupId"]
        for name in ("web", "db")
    ]
    for group, peer in (groups, reversed(groups)):
        rule = {"IpProtocol": "tcp", "FromPort": 80, "ToPort": 80}
        permission = rule | {"UserIdGroupPairs": [{"GroupId": peer}]}
        ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[permission])
    return groups[0]


def make_function(lab):
    iam, s3, functions = map(lab.client, ("iam", "s3", "lambda"))
    s3.create_bucket(Bucket="scans", CreateBucketConfiguration={"LocationConstraint": "eu-west-1"})
    s3.put_bucket_versioning(Bucket="scans", VersioningConfiguration={"Status": "Enabled"})
    role = iam.create_role(RoleName="resize", AssumeRolePolicyDocument=TRUST)["Role"]["Arn"]
    read = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::scans/*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [read]})
    iam.put_role_policy(RoleName="resize", PolicyName="read", PolicyDocument=policy)
    functions.create_function(
        FunctionName="resize",
        Runtime="python3.12",
        Role=role,
        Handler="main.handle",
        Code={"ZipFile": function_code()},
        Environment={"Variables": {"LOG_LEVEL": "info", "DB_PASSWORD": "not-for-reports"}},
    )
    lab.client("logs").create_log_group(logGroupName="/aws/lambda/resize")
    lab.client("ssm").put_parameter(Name="/token", Value="not-for-reports", Type="SecureString")


def test_a_plan_only_imports_and_then_a_scan_is_quiet(lab, estate):
    estate.write("trueup.yaml", "attribution: {enabled: false}\nconfig_rules: false\n")
    estate.deploy("app", CODE % make_network(lab.client("ec2")))
    make_function(lab)
    estate.trueup("scan")

    types = ("aws_vpc", "aws_iam_role", "aws_s3_bucket", "aws_lambda_function", "aws_ssm_parameter")
    done = estate.trueup("adopt", *(f"--type={name}" for name in types), "--apply", "--yes")
    assert done.returncode == 1, done.stdout + done.stderr
    assert re.search(r"/token .*\n +it holds a secret", done.stdout)
    assert "\n      aws_route.shop_default\n" in done.stdout
    assert "aws_vpc_security_group_ingress_rule.vpn in app declares it" in done.stdout

    new = {file.name: file.read_text() for file in (estate.root / "app").glob("*.tf")}
    del new["main.tf"], new["provider.tf"], new["imports.tf"]
    assert sorted(new) == [
        "iam_role_resize.tf",
        "lambda_function_resize.tf",
        "s3_bucket_scans.tf",
        "vpc_shop.tf",
    ]
    code = "\n".join(new.values())
    assert re.findall(r'"(?:arn:|[a-z]+-[0-9a-f]{8})[^"]*"', code) == []
    assert re.findall(r'= (?:""|null|\[\]|\{\}|false)|path |region |network_interface', code) == []
    assert '"${aws_s3_bucket.scans.arn}/*"' in code
    assert "not-for-reports" not in code + done.stdout
    assert 'LOG_LEVEL = "info"' in code
    estate.run_engine("app", "fmt", "-check", *new)

    applied = estate.run_engine("app", "apply", "-auto-approve", "-no-color").stdout
    assert "20 imported, 0 added, 0 changed, 0 destroyed" in applied
    left = [
        (f["kind"], f["resource_type"]) for f in estate.scan()["findings"] if f["status"] == "open"
    ]
    assert left == [("unmanaged", "aws_ssm_parameter")]
