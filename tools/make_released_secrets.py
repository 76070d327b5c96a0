"""Have a release decide on masked values and unmanaged roles, and dump that for tests/released.

Usage: python -m tools.make_released_secrets CHECKOUT

Every trueup process runs the code in CHECKOUT. No engine runs: the drift is in a saved plan.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tests.released import masked_store, old_store
from tests.support.estate import Estate, emptied
from tests.support.postgres import run_postgres
from tools.make_released_store import dump_postgres, dump_sqlite, use_release
from trueup.demo.lab import start_lab
from trueup.demo.tools import OPENTOFU

WHY = ("--reason", "planned work")


def decide(estate, url):
    def run(*arguments):
        done = estate.trueup(*arguments, env={"TRUEUP_STORE": url, "TRUEUP_USER": "operator"})
        assert done.returncode in (0, 2), done.stdout + done.stderr
        return done.stdout

    run("incidents", "open", "INC-1", *WHY)
    run("scan")
    run("scan", "--plan", "plan.json")
    commands = {
        "filed": ("baseline", "accept", "--keep", "file"),
        "kept": ("baseline", "accept", "--keep", "store"),
        "excepted": ("exception", "add", "--until", "36000d"),
        "acknowledged": ("triage", "acknowledge"),
    }
    for decision, command in commands.items():
        run(*command, "--search", decision, "--yes", *WHY)
    for finding in json.loads(run("findings", "--search", "logged", "--format", "json"))[
        "findings"
    ]:
        run("incidents", "log", "INC-1", finding["id"], *WHY)
    found = json.loads(run("findings", "--format", "json"))["findings"]
    assert len(found) == len(masked_store.DECISIONS) * (len(masked_store.CASES) + 1)
    assert "open" not in {finding["status"] for finding in found}
    return {finding["id"]: finding["status"] for finding in found}


def main(checkout):
    commit = use_release(Path(checkout).resolve())
    with start_lab(OPENTOFU) as lab, emptied(lab), run_postgres() as server:
        masked_store.build_cloud(lab.client("iam"))
        for database in old_store.DATABASES:
            with tempfile.TemporaryDirectory() as name:
                root = masked_store.make_estate(Path(name).resolve())
                is_sqlite = database == "sqlite"
                url = f"sqlite:///{root}/store.db" if is_sqlite else server.new_database()
                statuses = decide(Estate(root), url)
                dump = dump_sqlite(root / "store.db") if is_sqlite else dump_postgres(server, url)
                dump = re.sub(r"\s*\n", "\n", dump.replace(str(root), masked_store.ROOT))
                folder = masked_store.FOLDER
                (folder / f"{database}.sql").write_text(dump.strip() + "\n")
                shutil.copy(root / masked_store.BASELINE, folder / f"{database}.baseline.json")
    facts = {"commit": commit, "statuses": statuses}
    (masked_store.FOLDER / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
