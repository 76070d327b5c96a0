"""The estates of the demo and the tutorial, and the changes made to them outside Terraform."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from trueup.demo.console import Console
from trueup.demo.engine import run_engine
from trueup.demo.lab import REGION, Lab
from trueup.model.errors import TrueupError

WORKSPACES = ("app", "identity", "network")
_ENGINE = "tofu"
_LEFTOVERS_OF_EACH_TYPE = 25


def deploy(lab: Lab, root: Path) -> None:
    shutil.copytree(Path(__file__).with_name("estate"), root, dirs_exist_ok=True)
    in_each(lab, root, "init")
    in_each(lab, root, "apply", "-auto-approve")


def in_each(lab: Lab, root: Path, *arguments: str) -> dict[str, str]:
    """What the engine prints in each workspace."""

    def run(name: str) -> str:
        done = run_engine(_ENGINE, root / name, lab.env, *arguments, "-no-color")
        if done.returncode:
            raise TrueupError(f"`{_ENGINE} {arguments[0]}` failed in {name}: {done.stderr}")
        return done.stdout

    with ThreadPoolExecutor() as pool:
        return dict(zip(WORKSPACES, pool.map(run, WORKSPACES), strict=True))


def meddle(console: Console) -> list[str]:
    """Make changes that no plan will show, and say what was done."""
    call = partial(console.call, "developer")
    named = [{"Name": "group-name", "Values": ["api"]}]
    (group,) = console.lab.client("ec2").describe_security_groups(Filters=named)["SecurityGroups"]
    ssh = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
    call("ec2", "authorize_security_group_ingress", GroupId=group["GroupId"], **ssh)
    administrator = "arn:aws:iam::aws:policy/AdministratorAccess"
    call("iam", "attach_role_policy", RoleName="app", PolicyArn=administrator)
    call("logs", "put_retention_policy", logGroupName="/app/audit", retentionInDays=1)
    here = {"LocationConstraint": REGION}
    call("s3", "create_bucket", Bucket="customer-export-tmp", CreateBucketConfiguration=here)
    return [
        "opened port 22 to the world",
        "attached AdministratorAccess to the app's role",
        "cut the audit log's retention from 365 days to 1, under ignore_changes = all",
        "made a bucket that no code knows of",
    ]


def fight_fire(console: Console) -> list[str]:
    """Make changes that the next apply would undo, and say what was done."""
    call = partial(console.call, "oncall")
    capacity = {"ReadCapacityUnits": 50, "WriteCapacityUnits": 5}
    call("dynamodb", "update_table", TableName="carts", ProvisionedThroughput=capacity)
    call("iam", "update_role", RoleName="app", MaxSessionDuration=43200)
    return [
        "raised the table's read capacity from 5 to 50",
        "let the app's role keep its sessions for twelve hours",
    ]


def deploy_tutorial(lab: Lab, root: Path) -> None:
    files = Path(__file__).with_name("old_account")
    shutil.copytree(files, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    for arguments in (["init"], ["apply", "-auto-approve"]):
        done = run_engine("tofu", root / "app", lab.env, *arguments, "-no-color")
        if done.returncode:
            raise TrueupError(f"`tofu {arguments[0]}` failed: {done.stderr}")


def change_by_hand(lab: Lab) -> None:
    ec2 = lab.client("ec2")
    named = [{"Name": "group-name", "Values": ["web"]}]
    (group,) = ec2.describe_security_groups(Filters=named)["SecurityGroups"]
    ec2.authorize_security_group_ingress(
        GroupId=group["GroupId"], IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0"
    )
    logs = lab.client("logs")
    logs.put_retention_policy(logGroupName="/app/web", retentionInDays=90)
    topics = lab.client("sns")
    for number in range(_LEFTOVERS_OF_EACH_TYPE):
        logs.create_log_group(logGroupName=f"/legacy/job-{number}")
        topics.create_topic(Name=f"legacy-{number}")
