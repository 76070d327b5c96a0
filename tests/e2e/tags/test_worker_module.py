"""deploy/tag-worker on the emulator, and a worker with no database on what it made."""

import json
import shutil

from tests.support import REPOSITORY
from tests.support.tags import import_into, manifest, new_topic, topic_tags, verdict
from trueup.aws.iam_actions import DENIED_ACTIONS, METRIC_NAMESPACE

MODULE = REPOSITORY / "deploy" / "tag-worker"
CALL = """
module "tags" {
  source        = "../tag-worker"
  writable_keys = ["cost_center"]
}

output "made" { value = module.tags }
"""


def test_the_worker_runs_on_what_the_module_made(lab, estate):
    shutil.copytree(MODULE, estate.root / "tag-worker")
    estate.deploy("app", CALL)
    made = json.loads(estate.run_engine("app", "output", "-json", "made").stdout)
    sqs, watch = lab.client("sqs"), lab.client("cloudwatch")
    settings = sqs.get_queue_attributes(QueueUrl=made["queue_url"], AttributeNames=["All"])
    assert int(json.loads(settings["Attributes"]["RedrivePolicy"])["maxReceiveCount"]) == 5
    assert len(watch.describe_alarms()["MetricAlarms"]) == 5
    policy = lab.client("iam").get_role_policy(RoleName="trueup-tags", PolicyName="tags")
    denied = [s["Action"] for s in policy["PolicyDocument"]["Statement"] if s["Effect"] == "Deny"]
    assert denied == [list(DENIED_ACTIONS)]

    estate.write("trueup.yaml", f"""
        tags:
          table: {made["table"]}
          required: [cost_center]
          writable: [cost_center]
          values: [{{set: {{cost_center: "7"}}}}]
    """)  # fmt: skip
    by_event, by_verdict, locked = (new_topic(lab, name) for name in ("a", "b", "c"))
    import_into(estate, manifest([by_event, by_verdict, locked]))
    lock = estate.trueup("tags", "lock", "--resource", locked).stdout.strip()
    event = {"Source": "aws.tag", "DetailType": "Tag Change on Resource", "Resources": [by_event]}
    lab.client("events").put_events(Entries=[event | {"Detail": json.dumps({"service": "sns"})}])
    for body in (verdict(by_verdict), verdict(by_verdict), verdict(locked), "[]"):
        sqs.send_message(QueueUrl=made["queue_url"], MessageBody=body)

    def work():
        done = estate.trueup(*made["command"].split()[1:], "--once")
        assert done.returncode == 0, done.stderr

    work()
    assert [topic_tags(lab, arn) for arn in (by_event, by_verdict, locked)] == [
        {"cost_center": "7"},
        {"cost_center": "42"},
        {},
    ]
    trail = [json.loads(line) for line in estate.trueup("tags", "audit").stdout.splitlines()]
    assert [(r["action"], r["outcome"]) for r in trail if r["subject"] == by_verdict][:2] == [
        ("tag-write", "intent"),
        ("tag-write", "written"),
    ]
    assert {"tag-no-op", "tag-block", "tag-dead-letter"} <= {record["action"] for record in trail}
    metrics = watch.list_metrics(Namespace=METRIC_NAMESPACE)["Metrics"]
    watched = {
        query["MetricStat"]["Metric"]["MetricName"]
        for alarm in watch.describe_alarms()["MetricAlarms"]
        for query in alarm.get("Metrics", ())
        if "MetricStat" in query
    }
    assert watched == {metric["MetricName"] for metric in metrics}

    assert estate.trueup("tags", "unlock", lock).stdout == "Released.\n"
    sqs.send_message(QueueUrl=made["queue_url"], MessageBody=verdict(locked))
    work()
    assert topic_tags(lab, locked) == {"cost_center": "42"}
    assert not (estate.root / ".trueup").exists()
