"""An event bus and its policy, from the finding to each remedy."""

import json

from tests.support.bench import APPLY, open_bench, said
from trueup.model.drift.finding import Kind, Severity
from trueup.remedy.cloud.revert import revert
from trueup.remedy.code.change import adopt
from trueup.remedy.request import Result
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions

BUS = "aws_cloudwatch_event_bus.orders"


def test_a_buss_policy_is_found_reverted_undone_and_adopted(emulator, tmp_path):
    with open_bench(emulator, tmp_path) as bench:
        bench.deploy("app", 'resource "aws_cloudwatch_event_bus" "orders" { name = "orders" }\n')
        events = bench.lab.client("events")
        events.create_event_bus(Name="stray")
        events.put_permission(
            EventBusName="orders", StatementId="all", Action="events:PutEvents", Principal="*"
        )

        def policy():
            return json.loads(events.describe_event_bus(Name="orders").get("Policy", "null"))

        opened = policy()
        found = scan(bench.project(), ScanOptions()).findings
        assert sorted((f.kind, f.resource_id) for f in found) == [
            (Kind.ATTACHED, "orders"),
            (Kind.UNMANAGED, "stray"),
        ]
        finding = bench.one(BUS)
        assert finding.severity is Severity.CRITICAL

        assert revert(bench.project(), finding.id, APPLY).result is Result.DONE
        assert policy() is None
        assert bench.resolved(finding)

        assert bench.trueup("undo", finding.id, "--apply", stdin="y\n").returncode == 0
        assert policy() == opened
        assert not bench.resolved(finding)

        outcome = adopt(bench.project(), finding.id, APPLY)
        assert outcome.result is Result.DONE, said(outcome)
        applied = bench.run_engine("app", "apply", "-auto-approve").stdout
        assert "1 imported, 0 added, 0 changed" in applied
        assert not bench.on(BUS)
