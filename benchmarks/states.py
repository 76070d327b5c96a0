"""What a scan from states costs: beside tfdrift, and with ten times the states."""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import rivals
from benchmarks.measure import TRUEUP, Cost, measure, print_table
from benchmarks.sweep import COSTS, Bench, Run, open_port, print_beside_tfdrift, warm_up_emulator
from tests.support import copies
from tests.support.estate import Estate, emptied
from tests.support.gateway import run_gateway
from trueup.demo import tools
from trueup.demo.lab import REGION, start_lab

BUCKET = "states"


def upload(bench: Bench, prefix: str, times: int = 1) -> str:
    """Put each workspace's state in S3. A repeat has a lineage of its own, and so is read again."""
    s3 = bench.lab.client("s3")
    if BUCKET not in [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]:
        s3.create_bucket(Bucket=BUCKET, CreateBucketConfiguration={"LocationConstraint": REGION})
    for file in bench.estate.root.glob("*/terraform.tfstate"):
        state = json.loads(file.read_bytes())
        for number in range(times):
            name = f"{prefix}/{file.parent.name}-{number}"
            body = json.dumps(state | {"lineage": name}, indent=2)
            s3.put_object(Bucket=BUCKET, Key=f"{name}.tfstate", Body=body)
    return f"s3://{BUCKET}/{prefix}/"


def from_states(bench: Bench, url: str, folder: Path, *flags: str) -> Run:
    def trueup(_: Path, env: dict[str, str], engine: str, jobs: int) -> tuple[Cost, Any]:
        folder.mkdir(exist_ok=True)
        cost = measure([*TRUEUP, "scan", "--states", url, "--format", "json", *flags], folder, env)
        report = json.loads(cost.stdout)
        if gaps := [e for e in report["coverage"] if e["status"] == "failed" or e.get("gaps")]:
            raise RuntimeError(f"trueup did not read everything: {gaps[0]}")
        return cost, report

    return bench.run(trueup)


def small(bench: Bench, given: argparse.Namespace, scratch: Path) -> None:
    copies.grow(bench.estate, given.workspaces)
    url = upload(bench, "once")
    from_states(bench, url, scratch / "warm")  # the provider's schema is cached once for a machine
    runs = {"tfdrift": bench.run(rivals.tfdrift)}
    first = runs["from states, first scan"] = from_states(bench, url, scratch / "once")
    runs["from states, quick"] = from_states(bench, url, scratch / "once", "--quick")
    print_beside_tfdrift(bench, f"{given.workspaces} workspaces of 21 resources", runs)
    print(f"False alarms: {len(first.found['findings'])}")

    more = from_states(bench, upload(bench, "tenfold", 10), scratch / "tenfold")
    rows = [
        (
            count,
            *run.cells,
            f"{run.cost.wall / first.cost.wall:.1f}",
            f"{run.cost.megabytes / first.cost.megabytes:.2f}",
        )
        for count, run in ((given.workspaces, first), (given.workspaces * 10, more))
    ]
    print_table("ten times the states", ("states", *COSTS, "wall growth", "memory growth"), rows)


def large(bench: Bench, given: argparse.Namespace, scratch: Path) -> None:
    copies.large(bench.estate, given.resources)
    url = upload(bench, "large")
    bench.scan()  # what the quick scan from code compares with
    bench.gateway.latency = given.latency / 1000
    runs = {"tfdrift": bench.run(rivals.tfdrift)}
    runs["from states, first scan"] = from_states(bench, url, scratch / "large")
    open_port(bench, "large", "aws_security_group.service")
    opened = {
        "from states, quick, one port opened": from_states(
            bench, url, scratch / "large", "--quick"
        ),
        "from code, quick, one port opened": bench.scan("--quick"),
    }
    bench.gateway.latency = 0
    title = f"{given.resources} resources at {given.latency:.0f} ms a call"
    print_beside_tfdrift(bench, title, runs | opened)
    for name, run in opened.items():
        print(f"{name}: {[finding['summary'] for finding in run.found['findings']]}")


PARTS = {"small": small, "large": large}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspaces", type=int, default=16, help="for `small`")
    parser.add_argument("--resources", type=int, default=2000, help="for `large`")
    parser.add_argument("--latency", type=float, default=50, help="milliseconds, for `large`")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    given = parser.parse_args()
    with start_lab(tools.OPENTOFU) as lab, run_gateway(lab.endpoint) as gateway:
        settings = lab.env
        os.environ.clear()
        os.environ.update(settings)
        warm_up_emulator()
        for part in given.parts:
            with emptied(lab), tempfile.TemporaryDirectory() as folder:
                bench = Bench(lab, gateway, Estate(Path(folder, "code")), jobs=2)
                PARTS[part](bench, given, Path(folder))


if __name__ == "__main__":
    main()
