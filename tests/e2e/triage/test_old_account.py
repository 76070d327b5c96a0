"""From an account with hundreds of unmanaged resources to a green CI run, and then a red one."""

import json
import re

from tests.support.estate import Estate

CODE = """
resource "aws_security_group" "web" {
  name = "web"
}
"""
WHY = ("--reason", "here before trueup")


def open_port(ec2, group, port):
    ec2.authorize_security_group_ingress(
        GroupId=group, IpProtocol="tcp", FromPort=port, ToPort=port, CidrIp="0.0.0.0/0"
    )


def fill_by_hand(lab):
    logs, sns, iam, ec2 = map(lab.client, ("logs", "sns", "iam", "ec2"))
    for number in range(120):
        logs.create_log_group(logGroupName=f"/old/{number}")
        sns.create_topic(Name=f"old-{number}")
    # These two would get the same name in code.
    for name in ("old.user", "old-user"):
        iam.create_user(UserName=name)
    groups = [
        ec2.create_security_group(GroupName=f"old-{number}", Description="old")["GroupId"]
        for number in range(6)
    ]
    open_port(ec2, groups[0], 22)
    return groups


def in_ci(estate: Estate, tmp_path, name):
    """A job has the repository's files and an empty store."""
    return estate.trueup("scan", env={"TRUEUP_STORE": f"sqlite:///{tmp_path}/{name}.db"})


def test_an_old_account_turns_green_and_then_red(lab, estate, tmp_path):
    estate.write("trueup.yaml", "attribution: {enabled: false}\nconfig_rules: false\n")
    estate.deploy("app", CODE)
    ec2, web = lab.client("ec2"), estate.attributes("app", "aws_security_group.web")["id"]
    groups = fill_by_hand(lab)
    open_port(ec2, web, 443)

    first = estate.trueup("scan")
    assert first.returncode == 2
    assert len((first.stdout + first.stderr).splitlines()) <= 120
    assert groups[0] in first.stdout.split("All 249 open findings")[0]
    assert re.search(r"120 +low +unmanaged +aws_sns_topic", first.stdout)
    assert "trueup baseline accept" in first.stdout.splitlines()[-1]

    types = ("--type", "aws_iam_*", "--type", "aws_security_group")
    imported = estate.trueup("adopt", *types, "--apply", "--yes", *WHY)
    assert imported.returncode == 0, imported.stdout + imported.stderr
    assert "A scan shows 9 of 9 as resolved" in imported.stdout
    applied = estate.run_engine("app", "apply", "-auto-approve", "-no-color")
    assert "16 imported, 0 added, 0 changed, 0 destroyed" in applied.stdout  # with rules

    preview = estate.trueup("baseline", "accept", *WHY)
    assert "This would baseline 240 findings" in preview.stdout
    assert not (estate.root / "trueup.baseline.json").exists()
    assert "Baselined 240" in estate.trueup("baseline", "accept", "--yes", *WHY).stdout

    green = in_ci(estate, tmp_path, "green")
    assert green.returncode == 0, green.stdout
    assert "240 baselined" in green.stdout
    assert len(green.stdout.splitlines()) < 15

    open_port(ec2, web, 3389)
    lab.client("logs").delete_log_group(logGroupName="/old/0")
    red = in_ci(estate, tmp_path, "red")
    assert red.returncode == 2
    assert "1 open finding: 1 critical" in red.stdout
    assert "3389" in red.stdout

    store = {"TRUEUP_STORE": f"sqlite:///{tmp_path}/red.db"}
    assert "of 1 finding" in estate.trueup("baseline", "prune", env=store).stdout
    assert len(json.loads((estate.root / "trueup.baseline.json").read_text())["entries"]) == 239
