"""Match an inventory against many state files, through the store, with no cloud.

The timed part reads the states, stores their claims, reads those back and judges every item.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import measure, print_table
from trueup.aws.client import AwsClients
from trueup.aws.inventory.lister import item_from
from trueup.model.clock import now
from trueup.model.estate.cloud_object import ListingResult
from trueup.ownership.claims import read_state
from trueup.ownership.index import ClaimIndex
from trueup.ownership.owners import Holdings, save_claims
from trueup.project import open_project
from trueup.sources.inventory.unmanaged import RegionInventory, compute_inventory_findings
from trueup.sources.state_files.observe import state_readers
from trueup.store.estate import targets

ACCOUNT, REGION, TYPE = "111122223333", "eu-west-1", "aws_subnet"
LISTED_FOR_EACH_STATE, HELD_BY_EACH_STATE = 100, 95


def write_states(folder: Path, states: int) -> None:
    (folder / "trueup.yaml").write_text("states: '*.tfstate'")
    for state in range(states):
        names = (f"subnet-{state}-{number}" for number in range(HELD_BY_EACH_STATE))
        arn = f"arn:aws:ec2:{REGION}:{ACCOUNT}:subnet/"
        held = [{"index_key": n, "attributes": {"id": n, "arn": arn + n}} for n in names]
        resources = [{"mode": "managed", "type": TYPE, "name": "it", "instances": held}]
        (folder / f"{state}.tfstate").write_text(json.dumps({"version": 4, "resources": resources}))


def count_unmanaged(states: int) -> int:
    names = (f"subnet-{s}-{n}" for s in range(states) for n in range(LISTED_FOR_EACH_STATE))
    listed = ListingResult([item_from(TYPE, {"SubnetId": name}, ACCOUNT, REGION) for name in names])
    with open_project(Path()) as project:
        files = state_readers(project, AwsClients(project.config))
        held = {name: read_state(name, read()) for name, read in files.items()}
        save_claims(project, [Holdings(held)], now())
        with project.store.read() as connection:
            owners = ClaimIndex(targets.claims_where(connection))
    return len(
        compute_inventory_findings(
            RegionInventory("inventory", ACCOUNT, [TYPE], listed), owners, iter
        ).findings
    )


def main() -> None:
    rows = []
    for states in (100, 1_000, 3_000):
        with tempfile.TemporaryDirectory() as folder:
            write_states(Path(folder), states)
            env = {"PYTHONPATH": str(Path(__file__).parents[1])}
            cost = measure([sys.executable, __file__, str(states)], Path(folder), env)
        assert int(cost.stdout) == states * (LISTED_FOR_EACH_STATE - HELD_BY_EACH_STATE)
        items = f"{states * LISTED_FOR_EACH_STATE:,}"
        rows.append((items, f"{states:,}", f"{cost.wall:.1f}", f"{cost.megabytes:.0f}"))
    print_table("Matching an inventory", ("items", "states", "wall s", "peak MB"), rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(count_unmanaged(int(sys.argv[1])))
    else:
        main()
