"""A large estate on four workers: whether the limits hold, and what it costs trueup.

Run as `python -m benchmarks.fleet [--accounts N...] [--inventory] [--against PYTHON]`, on Linux.
The engine is replaced by a script that replays one real plan, so the figures are trueup's own
overhead and no more. `--against` also runs the trueup that another interpreter has installed:
at the same time or, with `--in-turn`, afterwards.

With `--inventory`, a stand-in for AWS lists every type in every account. Each unit of 17 accounts
keeps its states in a bucket, or with `--one-bucket` all do in the same one. Each account also has
two VPCs that only other states in that bucket hold, and one that nothing holds.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest import mock

from sqlalchemy import create_engine, make_url

from benchmarks.fleet_cloud import Cloud, serving
from tests.support.estate import Estate
from tests.support.postgres import run_postgres
from tests.support.service import Fleet, eventually
from tests.support.service_replay import Replay, Run, most_at_once, record
from trueup.demo import tools
from trueup.demo.lab import ACCOUNT, REGION, emulator_settings, start_lab, without_user_settings

WORKERS, IN_A_UNIT = 4, 17
LARGE, SMALL, ONE_LARGE_IN = 43, 9, 34  # workspaces in an account: 10 on average
AT_ONCE, A_MINUTE = 2, 20
CODE = """
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }

resource "aws_subnet" "zone" {
  count      = 20
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.${count.index}.0/24"
}
"""
CONFIG = f"""
engine: tofu
jobs: 4
schedules: {{cron: "0 0 1 1 *"}}
events: {{poll: false}}
service: {{scans_per_account: {AT_ONCE}, starts_per_minute: {A_MINUTE}}}
"""


def owners(accounts: int, each: int | None) -> list[int]:
    """Each workspace's account. Unless all have `each`, the large ones run into the rate limit."""
    if each:
        return [n for n in range(accounts) for _ in range(each)]
    return [n for n in range(accounts) for _ in range(SMALL if n % ONE_LARGE_IN else LARGE)]


def real_plan(folder: Path) -> tuple[str, str]:
    """The plan and the state of one workspace."""
    with start_lab(tools.OPENTOFU) as lab, mock.patch.dict(os.environ, lab.env, clear=True):
        model = Estate(folder / "model")
        model.deploy(".", CODE)
        model.run_engine(".", "plan", "-out=saved")
        plan = model.run_engine(".", "show", "-json", "saved").stdout
        return plan, (model.root / "terraform.tfstate").read_text()


def build(
    root: Path, model: tuple[str, str], layout: list[int], cloud: Cloud, buckets: int
) -> None:
    """Copy the model to every workspace, with ids of its own. With no buckets, states are local."""
    ids = [str(10**11 + owner) for owner in sorted(set(layout))]
    listed = json.dumps([{"id": account, "role": "scanner"} for account in ids])
    reached = f"regions: [{REGION}]\naccounts: {listed}\n" if buckets else ""
    Estate(root).write("trueup.yaml", CONFIG + reached)
    for number, owner in enumerate(layout):
        account, unit = ids[owner], owner // IN_A_UNIT
        plan, state = (
            text.replace(ACCOUNT, account)
            .replace("vpc-", f"vpc-{number}")
            .replace("subnet-", f"subnet-{number}")
            for text in model
        )
        target = f"unit{unit}/{account}/w{number}"
        record(root, target, account, CODE, plan, state)
        if buckets:
            keep_in_s3(root / target, cloud, f"states-{unit % buckets}", f"{target}.tfstate", state)
            for name, kind in set(re.findall(r'"id":\s*"((vpc|subnet)-\w+)"', state)):
                cloud.ec2[account][kind].append(name)
    for owner, account in enumerate(ids if buckets else ()):
        others = [f"vpc-{account}{letter}" for letter in "ab"]
        cloud.ec2[account]["vpc"] += [*others, f"vpc-{account}c"]
        for vpc in others:
            bucket = cloud.buckets[f"states-{owner // IN_A_UNIT % buckets}"]
            bucket[f"other/{vpc}.tfstate"] = state_with(vpc, account)


def keep_in_s3(folder: Path, cloud: Cloud, bucket: str, key: str, state: str) -> None:
    settings = {"bucket": bucket, "key": key, "region": REGION}
    written = "".join(f'    {name} = "{value}"\n' for name, value in settings.items())
    (folder / "backend.tf").write_text(f'terraform {{\n  backend "s3" {{\n{written}  }}\n}}\n')
    (folder / "backend.json").write_text(
        json.dumps({"backend": {"type": "s3", "config": settings}})
    )
    cloud.buckets[bucket][key] = state.encode()


def state_with(vpc: str, account: str) -> bytes:
    values = {"id": vpc, "arn": f"arn:aws:ec2:{REGION}:{account}:vpc/{vpc}"}
    held = {
        "mode": "managed",
        "type": "aws_vpc",
        "name": "it",
        "instances": [{"attributes": values}],
    }
    return json.dumps({"version": 4, "lineage": vpc, "serial": 1, "resources": [held]}).encode()


def cpu_seconds(pid: int, with_children: bool = False) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11 : 15 if with_children else 13])) / os.sysconf("SC_CLK_TCK")


def database_seconds(data: Path) -> float:
    pid = int((data / "db" / "postmaster.pid").read_text().split()[0])
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return cpu_seconds(pid, with_children=True) + sum(cpu_seconds(int(c)) for c in children)


def megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


def most_in_a_minute(runs: list[Run]) -> int:
    """By the engine's own clock. It starts a moment after its job, so 5 s are left as margin."""
    starts = defaultdict(list)
    for run in runs:
        starts[run.account].append(run.began)
    return max(sum(0 <= b - a < 55 for b in times) for times in starts.values() for a in times)


def first_scan(python: str, model: tuple[str, str], layout: list[int], buckets: int) -> float:
    """Print what the first scan of the estate cost. Gives trueup's CPU-seconds."""
    report: list[str] = []
    workspaces, accounts = len(layout), len(set(layout))
    total = workspaces + (accounts if buckets else 0)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cloud = stack.enter_context(serving())
        postgres = stack.enter_context(run_postgres())
        url = postgres.new_database()
        build(folder / "estate", model, layout, cloud, buckets)
        replay = Replay(folder / "engine", seconds=0.5)
        env = emulator_settings(cloud.url) | replay.env | {"TRUEUP_STORE": url}
        fleet = stack.enter_context(Fleet(folder / "estate", folder, env, python))
        # Not through a `Store`, which would migrate another release's tables.
        database = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
        stack.callback(database.dispose)

        def rows(query: str) -> list[tuple[object, ...]]:
            with database.connect() as connection:
                return list(map(tuple, connection.exec_driver_sql(query)))

        def checked() -> int:
            time.sleep(1)
            return int(str(rows("SELECT count(complete_at) FROM watched")[0][0]))

        began = time.monotonic()
        workers = [fleet.start("worker") for _ in range(WORKERS)]
        server = fleet.serve("--work", "none")
        report.append(f"\n{python}: {accounts} accounts, {workspaces} workspaces of 21 resources")
        for share in (0.25, 1):
            eventually(lambda share=share: checked() >= total * share, seconds=3 * 3600)
            sizes = [megabytes(process.pid) for process in workers]
            report.append(
                f"{share:4.0%} checked: workers {sizes} MB, server {megabytes(server.pid)} MB"
            )
        seconds, runs = time.monotonic() - began, replay.runs()
        own = sum(cpu_seconds(process.pid) for process in (*workers, server))
        in_database = database_seconds(postgres.data)
        statuses = rows("SELECT tool, status, count(*) FROM targets GROUP BY 1, 2 ORDER BY 1, 2")
        found = rows("SELECT kind, count(*) FROM findings GROUP BY 1")
    for unit, count in (("workspace", workspaces), ("account", accounts)):
        each = f"{1000 * own / count:.0f} ms, and {1000 * in_database / count:.0f} ms in PostgreSQL"
        report.append(f"CPU for each {unit}, start-up included: {each}")
    report.append(f"targets: {statuses}; findings: {found}")
    report.append(f"calls to AWS for each account: {cloud.calls.total() / accounts:.0f}")
    report.append(f"plans: {len(runs)}, of {len({run.target for run in runs})} workspaces")
    report.append(f"most at once in an account: {most_at_once(runs)} (limit {AT_ONCE})")
    report.append(
        f"most begun in a minute in an account: {most_in_a_minute(runs)} (limit {A_MINUTE})"
    )
    report.append(
        f"{seconds:.0f} s on {os.cpu_count()} cores, load average {os.getloadavg()[1]:.1f}"
    )
    print(*report, sep="\n", flush=True)
    return own


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, nargs="+", default=[340])
    parser.add_argument("--each", type=int, help="workspaces in an account; else 10 on average")
    parser.add_argument("--inventory", action="store_true")
    parser.add_argument("--one-bucket", action="store_true")
    parser.add_argument("--against", metavar="PYTHON")
    parser.add_argument("--in-turn", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = real_plan(Path(folder))
    with mock.patch.dict(os.environ, without_user_settings(os.environ), clear=True):
        for accounts in asked.accounts:
            buckets = 1 if asked.one_bucket else accounts if asked.inventory else 0
            with ThreadPoolExecutor(1 if asked.in_turn else 2) as pool:
                scan = partial(
                    first_scan, model=model, layout=owners(accounts, asked.each), buckets=buckets
                )
                own, *others = pool.map(scan, filter(None, (sys.executable, asked.against)))
            for other in others:
                print(f"\nCPU, as a share of the other's: {own / other:.2f}")


if __name__ == "__main__":
    main()
