"""What `trueup adopt` imports: one resource of every listed type, or 500 resources at once.

Run as `python -m benchmarks.imports types|scale [--engine terraform] [--keep FOLDER]`. Each makes
its resources by hand on the emulator, adopts them, applies the result and scans again.
"""

import argparse
import os
import re
import shutil
import tempfile
from pathlib import Path

from benchmarks.measure import print_table
from tests.support.by_hand import MAKERS, TRUST, ByHand
from tests.support.estate import Estate
from trueup.demo import tools
from trueup.demo.lab import Lab, start_lab, without_user_settings

CODE = """
provider "aws" {
  region            = "eu-west-1"
  s3_use_path_style = true
  max_retries       = 1
}

resource "aws_sns_topic" "orders" {
  name = "orders"
}
"""


def every_type(lab: Lab) -> None:
    hand = ByHand(lab)
    for resource_type in MAKERS:
        hand.made(resource_type)


def five_hundred(lab: Lab) -> None:
    """10 VPCs of 25 resources, 50 roles of 3, and 100 log groups."""
    ec2, iam, logs = map(lab.client, ("ec2", "iam", "logs"))
    for number in range(10):
        vpc = ec2.create_vpc(CidrBlock=f"10.{number}.0.0/16")["Vpc"]["VpcId"]
        gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
        ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
        table = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
        ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
        for part in range(6):
            made = ec2.create_subnet(VpcId=vpc, CidrBlock=f"10.{number}.{part}.0/24")
            ec2.associate_route_table(RouteTableId=table, SubnetId=made["Subnet"]["SubnetId"])
        for tier in ("web", "app", "db"):
            made = ec2.create_security_group(
                GroupName=f"{tier}{number}", Description=tier, VpcId=vpc
            )
            rule = {"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "CidrIp": "10.0.0.0/8"}
            ec2.authorize_security_group_ingress(GroupId=made["GroupId"], **rule)
    for number in range(50):
        name = f"job-{number}"
        iam.create_role(RoleName=name, AssumeRolePolicyDocument=TRUST)
        iam.attach_role_policy(RoleName=name, PolicyArn="arn:aws:iam::aws:policy/ReadOnlyAccess")
        iam.create_instance_profile(InstanceProfileName=name)
        iam.add_role_to_instance_profile(InstanceProfileName=name, RoleName=name)
    for number in range(100):
        logs.create_log_group(logGroupName=f"/jobs/{number}")


def counting_plans(engine: str, folder: Path) -> tuple[dict[str, str], Path]:
    """An environment in which the engine notes each of its commands in a file."""
    log, wrapper = folder / "commands", folder / "bin" / engine
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho "$1" >> {log}\nexec {shutil.which(engine)} "$@"\n')
    wrapper.chmod(0o700)
    return {"PATH": f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"}, log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("types", "scale"))
    parser.add_argument("--engine", default="tofu")
    parser.add_argument("--keep", type=Path, help="copy the code to this folder")
    asked = parser.parse_args()
    with start_lab(tools.OPENTOFU, tools.TERRAFORM) as lab, tempfile.TemporaryDirectory() as name:
        environment = without_user_settings(os.environ) | dict(lab.settings)
        os.environ.clear()
        os.environ.update(environment)
        estate = Estate(Path(name) / "estate", asked.engine)
        settings = f"engine: {asked.engine}\nattribution: {{enabled: false}}\nconfig_rules: false\n"
        estate.write("trueup.yaml", settings)
        estate.write("app/main.tf", CODE)
        estate.apply("app")
        (every_type if asked.what == "types" else five_hundred)(lab)
        before = estate.scan()["findings"]
        env, log = counting_plans(asked.engine, Path(name))
        done = estate.trueup("adopt", "--kind", "unmanaged", "--apply", "--yes", env=env)
        # The last plan is that of the scan which follows the edit.
        plans = log.read_text().split().count("plan") - 1
        print(*re.findall(r"(?m)^ *✗ .*\n.*", done.stdout), done.stderr, sep="\n")
        if asked.keep:
            shutil.copytree(estate.root / "app", asked.keep, symlinks=True, dirs_exist_ok=True)
        applied = estate.run_engine("app", "apply", "-auto-approve", "-no-color", check=False)
        after = estate.scan()["findings"]
    left = [f for f in after if f["kind"] == "unmanaged"]
    others = [f for f in after if f["kind"] != "unmanaged" and f["status"] == "open"]
    types = {f["resource_type"] for f in before}
    summary = re.search(r"Resources: (.*)\.", applied.stdout)
    row = (
        len(before),
        f"{len(types - {f['resource_type'] for f in left})} of {len(types)}",
        plans,
        summary[1] if summary else applied.stderr,
        len(others),
    )
    print_table("Import", ("findings", "types imported", "plans", "apply", "new findings"), [row])
    for finding in others:
        print(finding["kind"], finding["address"], finding["summary"])


if __name__ == "__main__":
    main()
