"""An estate of any size, made of copies of one workspace."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "estates" / "service"


def grow(estate, size):
    """Apply copies until there are that many."""

    def add(name):
        shutil.copytree(SOURCE, estate.root / name)
        estate.write(f"{name}/terraform.tfvars", f'name = "{name}"\n')
        estate.apply(name)

    names = [f"w{number}" for number in range(size)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, [name for name in names if not (estate.root / name).exists()]))


def planned(report):
    """The workspaces that a scan planned, and did not carry forward."""
    return {
        entry["target"]
        for entry in report["coverage"]
        if ":" not in entry["target"] and "nothing has moved" not in (entry["reason"] or "")
    }
