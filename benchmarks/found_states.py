"""Scan one workspace whose bucket holds thousands of other states, and then scan it again."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from benchmarks.measure import TRUEUP, measure, print_table
from tests.support.estate import Estate, emptied
from tests.support.own_calls import logging_calls
from trueup.demo import tools
from trueup.demo.lab import ACCOUNT, REGION, start_lab

HELD_BY_EACH_STATE = 50
CHANGED = 10
CODE = """
terraform {
  backend "s3" {
    bucket         = "states"
    key            = "own.tfstate"
    use_path_style = true
  }
}
resource "aws_cloudwatch_log_group" "own" { name = "own" }
"""


def state(number: int, serial: int) -> str:
    names = (f"group-{number}-{n}" for n in range(HELD_BY_EACH_STATE))
    arn = f"arn:aws:logs:{REGION}:{ACCOUNT}:log-group:"
    held = [
        {"index_key": name, "attributes": {"id": name, "arn": arn + name, "rest": "x" * 1000}}
        for name in names
    ]
    resources = [
        {"mode": "managed", "type": "aws_cloudwatch_log_group", "name": "it", "instances": held}
    ]
    return json.dumps(
        {"version": 4, "serial": serial, "lineage": str(number), "resources": resources}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, default=3000)
    states = parser.parse_args().states
    with start_lab(tools.OPENTOFU) as lab, emptied(lab), tempfile.TemporaryDirectory() as folder:
        s3 = lab.client("s3")
        s3.create_bucket(Bucket="states", CreateBucketConfiguration={"LocationConstraint": REGION})
        estate = Estate(Path(folder, "estate"))
        estate.deploy("app", CODE)
        # One that the last of the other states holds, so that a scan has to search them all.
        lab.client("logs").create_log_group(logGroupName=f"group-{states - 1}-0")
        rows = []
        first = None
        turns = (("First", states), ("Nothing changed", 0), (f"{CHANGED} changed", CHANGED))
        for serial, (name, written) in enumerate(turns):
            for number in range(written):
                s3.put_object(Bucket="states", Key=f"{number}.tfstate", Body=state(number, serial))
            with logging_calls(Path(folder, f"calls-{serial}")) as calls:
                cost = measure([*TRUEUP, "scan", "--format", "json"], estate.root, os.environ)
                reads = sum("GetObject" in call and "found_states" in call for call in calls)
            assert json.loads(cost.stdout)["findings"] == [], cost.stdout
            first = first or cost
            rows.append((name, reads, f"{cost.wall / first.wall:.2f}", f"{cost.megabytes:.0f}"))
    headings = ("Scan", "States read", "Wall ratio", "Peak MB")
    print_table(f"A bucket of {states:,} other states", headings, rows)


if __name__ == "__main__":
    main()
