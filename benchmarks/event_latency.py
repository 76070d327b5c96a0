"""Seconds from an opened port to its delivered notice, with default settings and the real engine.

Run as `python -m benchmarks.event_latency`. The event is put on the queue as the port opens, so
the time that CloudTrail and EventBridge take in AWS is not counted.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.estate import Estate
from tests.support.postgres import run_postgres
from tests.support.service import SECRET, Fleet, eventually, open_inbox, open_port
from trueup.demo import tools
from trueup.demo.lab import Lab, start_lab, without_user_settings

WORKSPACES = 4
CODE = """
resource "aws_security_group" "all" {{
  count = 21
  name  = "{name}-${{count.index}}"
}}
"""
# Nothing is scheduled, so that every scan after the first is an event's.
CONFIG = """
schedules: {{cron: "0 0 1 1 *"}}
events: {{queue: "{queue}"}}
channels:
  ops: {{type: webhook, url: "{url}", secret: "{secret}"}}
"""


def measure(lab: Lab, estate: Estate, name: str, store: str, ports: range) -> None:
    sqs, logs = lab.client("sqs"), estate.root.with_name(name)
    logs.mkdir()
    queue, group = sqs.create_queue(QueueName=name)["QueueUrl"], _group(estate)
    with open_inbox() as inbox, Fleet(estate.root, logs, {"TRUEUP_STORE": store}) as fleet:
        estate.write("trueup.yaml", CONFIG.format(queue=queue, url=inbox.url, secret=SECRET))
        fleet.serve()
        fleet.settle()
        seconds, before = [], len(fleet.logged("scanned"))
        for port in ports:
            began = time.monotonic()
            event = open_port(lab.client("ec2"), group, port)
            # Each is another person's, since one person's further changes wait to go together.
            sqs.send_message(QueueUrl=queue, MessageBody=event.replace("oncall", f"role-{port}"))
            eventually(lambda port=port: f"tcp {port} " in str(inbox.notices("opened")))
            seconds.append(time.monotonic() - began)
        scanned = [line["target"] for line in fleet.logged("scanned")[before:]]
    print(
        f"{name:10} median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s; "
        f"{len(ports)} events, {len(scanned)} scans, of {sorted(set(scanned))}"
    )


def _group(estate: Estate) -> str:
    return estate.attributes("w0", "aws_security_group.all")["id"]


def main() -> None:
    with (
        start_lab(tools.OPENTOFU) as lab,
        run_postgres() as postgres,
        tempfile.TemporaryDirectory() as folder,
    ):
        environment = without_user_settings(os.environ) | dict(lab.settings)
        os.environ.clear()
        os.environ.update(environment)
        estate = Estate(Path(folder, "estate"))
        for number in range(WORKSPACES):
            estate.deploy(f"w{number}", CODE.format(name=f"w{number}"))
        print(f"{WORKSPACES} workspaces of 21 resources, {os.cpu_count()} cores")
        measure(lab, estate, "SQLite", f"sqlite:///{folder}/store.db", range(8001, 8006))
        measure(lab, estate, "PostgreSQL", postgres.new_database(), range(9001, 9006))
        print(f"load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
