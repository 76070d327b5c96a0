"""`scan --plan` on large plans, against what `json.load` takes on the same file."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.measure import TRUEUP, measure, print_table
from tests.support import plans

SIZES = (1_000, 10_000, 100_000)
ONE_DRIFTS_IN = 20


def document(size: int) -> dict[str, Any]:
    """Security groups, the type with the most to compare. All come back with `{}` for null tags."""
    resources, state = [], []
    for number in range(size):
        rules = [plans.rule(port, f"10.{number % 250}.0.0/16") for port in (80, 443, 8443)]
        arn = f"arn:aws:ec2:eu-west-1:111122223333:security-group/sg-{number}"
        recorded = {"id": f"sg-{number}", "arn": arn, "ingress": rules, "egress": [], "tags": None}
        live = declared = recorded | {"tags": {}}
        if number % ONE_DRIFTS_IN == 0:
            live = live | {"ingress": [*rules, plans.rule(22, "0.0.0.0/0")]}
        address = f"aws_security_group.g{number}"
        resources.append(plans.resource(address, live, recorded, declared, ["ingress"]))
        state.append({"address": address, "type": "aws_security_group", "values": live})
    module = {"root_module": {"resources": state}}
    return plans.plan(*resources, prior_state={"values": module}, planned_values=module)


def main() -> None:
    rows = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "plan.json")
            file.write_text(json.dumps(document(size)))
            began = time.monotonic()
            with file.open() as stream:
                json.load(stream)
            loading = time.monotonic() - began
            cost = measure([*TRUEUP, "scan", "--plan", file, "--format", "json"], Path(folder))
            assert len(json.loads(cost.stdout)["findings"]) == size // ONE_DRIFTS_IN
            times = (f"{seconds:.2f}" for seconds in (loading, cost.wall, 2 + 5 * loading))
            rows.append((f"{size:,}", file.stat().st_size >> 20, *times, f"{cost.megabytes:.0f}"))
    headings = ("resources", "file MB", "json.load s", "scan s", "2 s + 5 loads", "peak MB")
    print_table("A saved plan", headings, rows)


if __name__ == "__main__":
    main()
