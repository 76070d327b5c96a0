"""The drift that the store and the baseline file in masked/ are about. Every secret is made up.

`tools/make_released_decisions.py` had the release at migration 0009 decide each case in each way.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
from sqlalchemy import make_url

from tests.support.plans import drifted, plan, policy

FOLDER = Path(__file__).with_name("masked")
BASELINE = "trueup.baseline.json"
ROOT = "<root>"
# The status that each way of deciding gives. The way is also the start of the resources' type.
DECISIONS = {
    "filed": "baselined",
    "kept": "baselined",
    "excepted": "excepted",
    "acknowledged": "acknowledged",
    "logged": "acknowledged",
}
CONFIG = """\
accounts: [{id: "123456789012", regions: [eu-west-1]}]
inventory: {exclude_types: ["aws_[!i]*", "aws_i[!a]*"]}
cloudformation: {detect_drift: false}
config_rules: false
triage: {due: 36500d, security_due: 36500d, longest_exception: 36500d}
"""
HOOK = "https://hooks.slack.com/services/T0MADEUP/B0MADEUP/MadeUpHookKey"
PAGER = "https://events.pagerduty.example/integration/{}5f1c9a7e3b2d48c6a0e4f7b1d3c5/enqueue"
MARKED = {"after_sensitive": {"text": True}}

# From a word that stands for one secret, to a resource's values.
CASES = {
    "marked": lambda word: {"text": f"MadeUp{word}"},
    "named": lambda word: {"db_password": f"MadeUp{word}"},
    "element": lambda word: {"link": [{"to": f"db://app:MadeUp{word}@db", "n": word}, {"n": 0}]},
    "key": lambda word: {"mirrors": {f"https://app:MadeUp{word}@example.test": "on"}},
    "id": lambda word: {"id": "db://app:MadeUpId@db", "size": word},
    "address": lambda word: {"size": word},
    "random": lambda word: {"endpoint": PAGER.format(word)},  # which the release showed
    "argument": lambda word: {"args": ["serve", "--requirepass", f"MadeUp{word}"]},  # and this
    "setting": lambda word: {"api_key_source": word},  # which the release masked
}


def saved_plan(live="b2b2"):
    resources = []
    for decision in DECISIONS:
        for case, values in CASES.items():
            address = f"{decision}_thing.{case}" + (f'["{HOOK}"]' if case == "address" else "")
            named = {"id": f"{decision}-{case}"}
            sides = (named | values("a1a1"), named | values(live))
            if case == "id":
                sides = (side | {"id": f"{side['id']}/{decision}"} for side in sides)
            resources.append(drifted(address, *sides, **(MARKED if case == "marked" else {})))
    return json.dumps(plan(*resources))


def build_cloud(iam):
    """For each way of deciding, a role that no code declares."""
    trust = policy({"Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}})
    reads = policy({"Action": "logs:GetLogEvents", "Resource": "*"})
    for decision in DECISIONS:
        iam.create_role(RoleName=decision, AssumeRolePolicyDocument=trust)
        iam.put_role_policy(RoleName=decision, PolicyName="reads", PolicyDocument=reads)


def make_estate(root):
    root.mkdir(exist_ok=True)
    (root / "trueup.yaml").write_text(CONFIG)
    (root / "plan.json").write_text(saved_plan())
    return root


def load(database, url, root, folder=FOLDER):
    """With no database, only the baseline file is there, as on a runner that keeps no store."""
    shutil.copy(folder / f"{database or 'sqlite'}.baseline.json", root / BASELINE)
    if database:
        script = (folder / f"{database}.sql").read_text().replace(ROOT, str(root))
    if database == "sqlite":
        with closing(sqlite3.connect(make_url(url).database)) as connection:
            connection.executescript(script)
    elif database == "postgres":
        with psycopg.connect(url) as connection:
            connection.execute(script)
