"""Have a release decide some drift, and dump its stores and baseline files for tests/released.

Usage: python -m tools.make_released_decisions CHECKOUT masked|stacks

`masked` is about masked values and unmanaged roles, and `stacks` about CloudFormation and Pulumi.
Every trueup process runs the code in CHECKOUT. No Terraform engine runs.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.released import masked_store, old_store, stack_store
from tests.support.estate import Estate, emptied
from tests.support.ministack import run_ministack
from tests.support.postgres import run_postgres
from tools.make_released_store import dump_postgres, dump_sqlite, use_release
from trueup.demo.lab import start_lab
from trueup.demo.tools import OPENTOFU

WHY = ("--reason", "planned work")
COMMANDS = {
    "filed": ("baseline", "accept", "--keep", "file"),
    "kept": ("baseline", "accept", "--keep", "store"),
    "excepted": ("exception", "add", "--until", "36000d"),
    "acknowledged": ("triage", "acknowledge"),
}


def run_in(root, url, *arguments, path=None):
    env = {"TRUEUP_STORE": url, "TRUEUP_USER": "operator", "PATH": path or os.environ["PATH"]}
    done = Estate(root).trueup(*arguments, env=env)
    assert done.returncode in (0, 2), done.stdout + done.stderr
    return done.stdout


def statuses(run, *filters):
    found = json.loads(run("findings", *filters, "--format", "json"))["findings"]
    return {finding["id"]: finding["status"] for finding in found}


@contextmanager
def masked():
    def decide(root, run):
        masked_store.make_estate(root)
        run("incidents", "open", "INC-1", *WHY)
        run("scan")
        run("scan", "--plan", "plan.json")
        for decision, command in COMMANDS.items():
            run(*command, "--search", decision, "--yes", *WHY)
        for name in statuses(run, "--search", "logged"):
            run("incidents", "log", "INC-1", name, *WHY)
        assert len(statuses(run)) == len(masked_store.DECISIONS) * (len(masked_store.CASES) + 1)

    with start_lab(OPENTOFU) as lab, emptied(lab):
        masked_store.build_cloud(lab.client("iam"))
        yield masked_store.FOLDER, decide


@contextmanager
def stacks():
    def decide(root, run):
        path = stack_store.make_estate(root)
        stack_store.plant_drift(ministack, root)
        run("scan", path=path)
        for decision in stack_store.DECISIONS:
            run(*COMMANDS[decision], "--search", decision, "--yes", *WHY)
        assert sorted(statuses(run).values()) == sorted(["baselined", "excepted", "open"] * 2)

    with tempfile.TemporaryDirectory() as folder, run_ministack(folder) as ministack:
        os.environ.update(ministack.settings)
        stack_store.build_cloud(ministack)
        yield stack_store.FOLDER, decide


def main(checkout, scenario):
    commit = use_release(Path(checkout).resolve())
    with SCENARIOS[scenario]() as (folder, decide), run_postgres() as server:
        folder.mkdir(exist_ok=True)
        for database in old_store.DATABASES:
            with tempfile.TemporaryDirectory() as name:
                root = Path(name).resolve()
                is_sqlite = database == "sqlite"
                url = f"sqlite:///{root}/store.db" if is_sqlite else server.new_database()
                run = partial(run_in, root, url)
                decide(root, run)
                facts = {"commit": commit, "statuses": statuses(run)}
                dump = dump_sqlite(root / "store.db") if is_sqlite else dump_postgres(server, url)
                dump = re.sub(r"\s*\n", "\n", dump.replace(str(root), masked_store.ROOT))
                (folder / f"{database}.sql").write_text(dump.strip() + "\n")
                shutil.copy(root / masked_store.BASELINE, folder / f"{database}.baseline.json")
        (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


SCENARIOS = {"masked": masked, "stacks": stacks}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in SCENARIOS:
        sys.exit(__doc__)
    main(*sys.argv[1:])
