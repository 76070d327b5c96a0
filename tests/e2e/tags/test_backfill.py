"""Backfill against the real provider: a written tag must survive the next plan."""

import json

from tests.support.tags import Queues, new_topic, topic_tags

SET = ("--set", "cost_center=42")
PROVIDERS = """
variable "ignored" { default = ["cost_center"] }

provider "aws" {
  alias = "listed"
  ignore_tags {
    keys = var.ignored
  }
}

provider "aws" {
  alias = "prefixed"
  ignore_tags {
    key_prefixes = ["cost_"]
  }
}

provider "aws" {
  alias = "computed"
  ignore_tags {
    keys = concat(var.ignored, ["other"])
  }
}

provider "aws" {
  alias = "defaults"
  default_tags {
    tags = { cost_center = "code" }
  }
}
"""
NAME, MERGED = 'tags = { Name = "x" }', 'tags = merge({ Name = "x" }, { n = length(var.ignored) })'
DECLARED = 'tags = merge({ cost_center = "code" }, { n = length(var.ignored) })'
# A log group's name, its arguments, its ignore_changes, and what a backfill does.
ROWS = [
    ("other_keys", NAME, None, "code-change"),
    ("no_tags", "", None, "code-change"),
    ("merged", MERGED, None, "code-change"),
    ("ignores_tags_all_key", NAME, '[tags_all["cost_center"]]', "code-change"),
    ("ignores_another_key", NAME, '[tags["team"]]', "code-change"),
    ("ignores_key", NAME, '[tags["cost_center"]]', "written"),
    ("ignores_key_of_no_tags", "", '[tags["cost_center"]]', "written"),
    ("ignores_tags", MERGED, "[tags]", "written"),
    ("ignores_all", NAME, "all", "written"),
    ("provider_lists_it", f"provider = aws.listed\n{NAME}", None, "written"),
    ("provider_has_prefix", "provider = aws.prefixed", None, "written"),
    ("provider_computes", "provider = aws.computed", None, "unknown"),
    ("declared", DECLARED, None, "pipeline"),
    ("declared_and_ignored", DECLARED, "[tags]", "pipeline"),
    ("default_tags", "provider = aws.defaults", None, "pipeline"),
    ("other_case", 'tags = { Cost_Center = "code" }', None, "present"),
]
OTHERS = """
resource "aws_iam_role" "blind" {
  provider = aws.listed
  name     = "blind"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Deny", Action = "sts:AssumeRole", Principal = { AWS = "*" } }]
  })
}

resource "aws_s3_bucket" "bucket" {
  bucket = "tag-test-bucket"
  lifecycle { ignore_changes = [tags] }
}

resource "aws_vpc" "single" {
  cidr_block = "10.0.0.0/16"
  lifecycle { ignore_changes = [tags] }
}

resource "aws_ec2_tag" "single" {
  resource_id = aws_vpc.single.id
  key         = "cost_center"
  value       = "code"
}
"""


def log_group(name, arguments="", ignores=None):
    lifecycle = f"lifecycle {{ ignore_changes = {ignores} }}" if ignores else ""
    lines = "".join(f"  {line}\n" for line in (f'name = "{name}"', arguments, lifecycle) if line)
    return f'resource "aws_cloudwatch_log_group" "{name}" {{\n{lines}}}\n'


def backfill(estate, *flags, exit_code=0, **settings):
    done = estate.trueup("tags", "backfill", *flags, "--format", "json", **settings)
    assert done.returncode == exit_code, done.stderr + done.stdout
    results = json.loads(done.stdout)["results"]
    named = {(r["address"] or r["arn"]).rpartition(".")[2]: r["outcome"] for r in results}
    return named, done.stderr


def changes_planned(estate):
    stream = estate.run_engine("app", "plan", "-json").stdout.splitlines()
    planned = [e for e in map(json.loads, stream) if e["type"] == "planned_change"]
    return {event["change"]["resource"]["resource_name"] for event in planned}


def test_each_row_of_the_tag_table(lab, estate):
    estate.deploy("app", PROVIDERS + OTHERS + "".join(log_group(*row[:3]) for row in ROWS))
    logs, s3, stray = lab.client("logs"), lab.client("s3"), new_topic(lab, "stray")
    kept = [{"Key": "kept", "Value": "yes"}]
    s3.put_bucket_tagging(Bucket="tag-test-bucket", Tagging={"TagSet": kept})
    arns = {
        g["logGroupName"]: g["arn"].removesuffix(":*")
        for g in logs.describe_log_groups()["logGroups"]
    }
    # What the code declares goes missing: that is for the pipeline to put back.
    for name in ("declared", "declared_and_ignored", "default_tags"):
        logs.untag_resource(resourceArn=arns[name], tagKeys=["cost_center"])
    vpc = estate.attributes("app", "aws_vpc.single")["id"]
    lab.client("ec2").delete_tags(Resources=[vpc], Tags=[{"Key": "cost_center"}])
    expected = {row[0]: row[3] for row in ROWS}
    expected |= {"blind": "written", "bucket": "written", "single": "pipeline", stray: "written"}
    tree = estate.snapshot()

    dry, said = backfill(estate, *SET)
    assert dry == {name: "write" if o == "written" else o for name, o in expected.items()}
    assert "Scanning" in said
    assert estate.trueup("tags", "backfill", *SET, "--apply", stdin="n\n").returncode == 3
    assert topic_tags(lab, stray) == {}

    written, said = backfill(estate, *SET, "--apply", stdin="y\n")
    assert written == expected
    assert "Scanning" not in said
    assert estate.snapshot() == tree
    ours = [{"Key": "cost_center", "Value": "42"}]
    assert s3.get_bucket_tagging(Bucket="tag-test-bucket")["TagSet"] == kept + ours
    assert lab.client("iam").list_role_tags(RoleName="blind")["Tags"] == ours
    tags = {
        name: logs.list_tags_for_resource(resourceArn=arn)["tags"] for name, arn in arns.items()
    }
    assert {name for name in tags if tags[name].get("cost_center") == "42"} == {
        row[0] for row in ROWS if row[3] == "written"
    }

    again, _ = backfill(estate, "--set", "cost_center=43", "--apply", "--yes")
    assert again == {name: "present" if o == "written" else o for name, o in expected.items()}

    # The plan has only the pipeline's own repairs to make, and then nothing.
    assert changes_planned(estate) == {"declared", "default_tags", "single"}
    estate.apply("app")
    assert estate.plan_is_green("app")
    drifted = {
        f["address"]: [c["path"] for c in f["changes"]]
        for f in estate.scan()["findings"]
        if f["address"]
    }
    assert drifted == {
        "aws_s3_bucket.bucket": ["tags.kept"],
        "aws_vpc.single": ["tags.cost_center"],
        "aws_cloudwatch_log_group.declared_and_ignored": ["tags.cost_center"],
    }

    # A tag of ours that is really removed is repaired, though the state has seen it since.
    logs.untag_resource(resourceArn=arns["ignores_tags"], tagKeys=["cost_center"])
    assert backfill(estate, *SET, "--apply", "--yes")[0]["ignores_tags"] == "written"

    # Each write that trueup refused would indeed have started a fight.
    refused = {row[0] for row in ROWS if row[3] == "code-change"}
    for name in refused:
        logs.tag_resource(resourceArn=arns[name], tags={"cost_center": "42"})
    assert changes_planned(estate) == refused


def test_stale_knowledge_proposals_and_the_check(lab, estate):
    estate.write("trueup.yaml", """
        workspaces: {path: app, owner: web}
        tags:
          required: [cost_center]
          writable: [cost_center]
          values: [{match: {owner: web}, set: {cost_center: "cc-{owner}"}}]
    """)  # fmt: skip
    counted = 'resource "aws_sns_topic" "many" {\n  count = 2\n  name  = "many-${count.index}"\n}\n'
    code = 'locals { tags = { a = "b" } }\n' + log_group("local", "tags = local.tags") + counted
    estate.deploy("app", code + log_group("once", NAME, "[tags]"))
    stray = new_topic(lab, "stray")

    checked = estate.trueup("tags", "check", "--format", "json")
    assert checked.returncode == 2, checked.stderr
    assert json.loads(checked.stdout)["by_owner"] == {
        "web": {"compliant": 0, "violating": 4, "unread": 0},
        "(no owner)": {"compliant": 0, "violating": 1, "unread": 0},
    }
    queues = Queues(lab)
    assert estate.trueup("tags", "check", "--enqueue", "verdicts").returncode == 2
    assert queues.size() == 5

    # The ignore goes from the code. A worker cannot scan, so it defers; a backfill scans.
    estate.write("app/main.tf", code + log_group("once", NAME))
    lines = estate.trueup("tags", "worker", "verdicts", "--once").stdout.splitlines()
    deferred = [line for line in map(json.loads, lines) if line["arn"] != stray]
    assert {(line["outcome"], line["reason"]) for line in deferred} == {
        ("defer", "cost_center: the code or state of app has changed since its scan")
    }
    results, said = backfill(estate, "--apply", "--yes")
    assert "Scanning, because the code or state of app has changed" in said
    assert (results["once"], results[stray]) == ("code-change", "no-value")

    tree = estate.snapshot()
    sheet = estate.root.parent / "values.csv"
    sheet.write_text(
        "ID;team\nlocal;${x}\nonce;b\n"
        + estate.attributes("app", "aws_sns_topic.many")["arn"]
        + ";c\n"
    )
    preview = estate.trueup("tags", "propose", "--from", sheet)
    assert '+  tags = merge({ team = "$${x}" }, local.tags)' in preview.stdout, preview.stderr
    assert '+  tags = { Name = "x", team = "b" }' in preview.stdout
    assert "makes 2 resources, and not all need the same value" in preview.stderr
    assert estate.snapshot() == tree

    assert estate.trueup("tags", "propose", "--ignore", "--apply").returncode == 0
    results, _ = backfill(estate, "--apply", "--yes")
    written = {name for name, outcome in results.items() if outcome == "written"}
    assert written == {"local", "many[0]", "many[1]", "once"}
    assert estate.plan_is_green("app")

    published = json.loads(estate.trueup("tags", "manifest").stdout)["manifests"]
    assert [(m["target"], len(m["resources"]), "sources" in m) for m in published] == [
        ("app", 4, False)
    ]


def test_a_second_check_has_live_owners_and_quick_scans_leave_no_gap(lab, estate):
    estate.write("trueup.yaml", "tags: {required: [cost_center]}")
    estate.deploy("app", 'resource "aws_sns_topic" "managed" { name = "managed" }')
    sns = lab.client("sns")
    moved, orphaned = (new_topic(lab, name) for name in ("moved", "orphaned"))
    for arn in (moved, orphaned):
        sns.tag_resource(ResourceArn=arn, Tags=[{"Key": "Owner", "Value": "web"}])

    def check():
        return json.loads(estate.trueup("tags", "check", "--format", "json").stdout)

    def owners(report):
        return {name: count["violating"] for name, count in report["by_owner"].items()}

    first = check()
    sns.tag_resource(ResourceArn=moved, Tags=[{"Key": "Owner", "Value": "data"}])
    sns.untag_resource(ResourceArn=orphaned, TagKeys=["Owner"])
    second = check()

    assert owners(first) == {"web": 2, "(no owner)": 1}
    assert owners(second) == {"data": 1, "(no owner)": 2}
    assert second["listed_at"] == first["listed_at"] <= second["at"]

    for _ in range(2):
        quick = estate.scan("--quick")
    assert "partial" in {entry["status"] for entry in quick["coverage"]}
    assert check()["gaps"] == []
