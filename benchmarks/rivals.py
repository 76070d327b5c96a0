"""The tools that trueup is measured beside. Each gives the addresses that it reports as drifted.

Run as a program, this is the bare refresh-only loop: `rivals.py ENGINE JOBS`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.measure import Cost, measure
from trueup.config.folders import cache_folder

TFDRIFT = "tfdrift==0.5.5"


def tfdrift(root: Path, env: Mapping[str, str], engine: str, jobs: int) -> tuple[Cost, list[str]]:
    with tempfile.TemporaryDirectory() as home:  # it keeps a history there
        report = Path(home, "report.json")
        flags = ("--binary", engine, "--workers", str(jobs), "--format", "json", "--output", report)
        cost = measure([_installed(), "scan", *flags], root, {**env, "HOME": home})
        workspaces = json.loads(report.read_text())["workspaces"]
    # It takes a child module for a workspace, and fails on that alone.
    planned = [w for w in workspaces if "modules" not in Path(w["workspace_path"]).parts]
    if errors := [workspace["error"] for workspace in planned if workspace["error"]]:
        raise RuntimeError(f"tfdrift failed: {errors[0]}")
    return cost, [r["address"] for workspace in planned for r in workspace["drifted_resources"]]


def bare_loop(root: Path, env: Mapping[str, str], engine: str, jobs: int) -> tuple[Cost, list[str]]:
    importable = {**env, "PYTHONPATH": str(Path(__file__).parents[1])}
    cost = measure([sys.executable, __file__, engine, str(jobs)], root, importable)
    return cost, json.loads(cost.stdout)


def _installed() -> Path:
    home = cache_folder("lab") / TFDRIFT.replace("==", "-")
    if not (home / "bin/tfdrift").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        online = {name: value for name, value in os.environ.items() if name != "HTTP_PROXY"}
        subprocess.run([home / "bin/pip", "install", "--quiet", TFDRIFT], env=online, check=True)
    return home / "bin/tfdrift"


def _refreshed(engine: str, folder: Path) -> list[str]:
    def run(*arguments: str) -> bytes:
        done = subprocess.run([engine, *arguments], cwd=folder, capture_output=True, check=True)
        return done.stdout

    with tempfile.TemporaryDirectory() as private:
        run("plan", "-refresh-only", f"-out={private}/plan")
        plan = json.loads(run("show", "-json", f"{private}/plan"))
    return [entry["address"] for entry in plan.get("resource_drift", ())]


if __name__ == "__main__":
    folders = [state.parent for state in Path().glob("*/terraform.tfstate")]
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        drifted = pool.map(lambda folder: _refreshed(sys.argv[1], folder), folders)
        print(json.dumps([address for addresses in drifted for address in addresses]))
