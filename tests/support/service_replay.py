"""A stand-in for the engine that replays the plan saved beside each workspace's code."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass

from tests.support import plans

_ENGINE = """#!/bin/sh
case "$1" in
plan)
  read -r name < name
  echo "+ $(date +%s.%N) $name" >> {log}
  {wait}
  echo "- $(date +%s.%N) $name" >> {log} ;;
show) exec cat recorded.json ;;
init) [ ! -e backend.json ] || install -D backend.json "$TF_DATA_DIR/terraform.tfstate" ;;
state) exec cat terraform.tfstate ;;
esac
"""
_PROVIDER = 'provider "aws" {{\n  allowed_account_ids = ["{account}"]\n}}\n'


@dataclass(frozen=True)
class Run:
    target: str
    account: str
    began: float
    ended: float


class Replay:
    """Each plan takes `seconds`, and none ends while the file `gate` exists."""

    def __init__(self, folder, seconds=0):
        folder.mkdir(parents=True, exist_ok=True)
        self._log, self.gate, engine = folder / "plans", folder / "gate", folder / "tofu"
        wait = f"while [ -e {self.gate} ]; do sleep 0.1; done" + f"; sleep {seconds}" * bool(
            seconds
        )
        engine.write_text(_ENGINE.format(log=self._log, wait=wait))
        engine.chmod(0o755)
        self._log.touch()
        self.env = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    def begun(self):
        return [line.split()[2] for line in self._log.read_text().splitlines() if line[0] == "+"]

    def runs(self):
        began, runs = defaultdict(list), []
        for sign, at, target, account in map(str.split, self._log.read_text().splitlines()):
            if sign == "+":
                began[target].append(float(at))
            else:
                runs.append(Run(target, account, began[target].pop(0), float(at)))
        return runs


def most_at_once(runs):
    """In any one account."""
    edges = sorted(
        [(r.began, 1, r.account) for r in runs] + [(r.ended, -1, r.account) for r in runs]
    )
    running, most = defaultdict(int), 0
    for _, step, account in edges:
        running[account] += step
        most = max(most, running[account])
    return most


def record(root, target, account, code, plan, state):
    folder = root / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "main.tf").write_text(_PROVIDER.format(account=account) + code)
    (folder / "name").write_text(f"{target} {account}\n")
    (folder / "recorded.json").write_text(plan)
    (folder / "terraform.tfstate").write_text(state)


def record_vpc(root, target, account, code="", drifted=False):
    """A workspace with one VPC, whose id is `vpc-` and the target's name."""
    arn = f"arn:aws:ec2:eu-west-1:{account}:vpc/vpc-{target}"
    vpc = {"id": f"vpc-{target}", "arn": arn, "enable_dns_support": True}
    plan = plans.plan(plans.drifted("aws_vpc.main", vpc, vpc | {"enable_dns_support": not drifted}))
    held = {
        "mode": "managed",
        "type": "aws_vpc",
        "name": "main",
        "instances": [{"attributes": vpc}],
    }
    state = {"version": 4, "resources": [held]}
    code += '\nresource "aws_vpc" "main" { enable_dns_support = true }\n'
    record(root, target, account, code, json.dumps(plan), json.dumps(state))
