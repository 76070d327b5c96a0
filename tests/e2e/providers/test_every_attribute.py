"""Change each thing that code can set, as a plan would show it. Only a listed rule may drop it.

The suite takes one type in eighty. `python -m tests.e2e.providers.test_every_attribute` takes all.
"""

from collections import Counter

import pytest

from tests.support.provider_schemas import resource_schemas
from tests.support.schema_values import edits_of
from trueup.aws.services import row_for
from trueup.model.drift.finding import Kind, Tool
from trueup.providers import has_matching_pattern, provider_of
from trueup.sources.workspaces.drift import resources
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import Plan, PlannedResource

PROVIDERS = ("aws", "azurerm", "google", "kubernetes")


def outcome(kind, declared, live):
    """`found`, or the rule that dropped it."""
    declared, live = ({"id": "a"} | side for side in (declared, live))
    resource = PlannedResource(f"{kind}.a", kind, "", declared, live, declared, actions=("update",))
    evidence = WorkspaceEvidence("a", Tool.PLAN_FILE, Plan([resource], {"resource_changes": []}))
    judged = resources.compute_findings(evidence, remember=False)
    if any(candidate.kind is Kind.CHANGED for candidate in judged.verdicts):
        return "found"
    return next((dropped.rule for dropped in judged.dropped), "nothing")


def is_listed(kind, rule, names):
    if rule == "platform":
        return has_matching_pattern(provider_of(kind).platform_set, kind, names)
    return rule == "echo" and names[0] in row_for(kind).catch_alls


def judged_edits(name, every):
    counts, unlisted = Counter(), []
    for kind, block in sorted(resource_schemas(name).items())[::every]:
        for how, declared, live, names in edits_of(block):
            rule = outcome(kind, declared, live)
            counts[rule] += 1
            if rule != "found" and not is_listed(kind, rule, names):
                unlisted.append(f"{kind}.{'.'.join(names)}: {how}: {rule}")
    return counts, unlisted


@pytest.mark.parametrize("name", PROVIDERS)
def test_only_a_listed_rule_drops_what_a_plan_would_put_back(name):
    counts, unlisted = judged_edits(name, every=80)
    assert unlisted == []
    assert counts["found"] > 20


if __name__ == "__main__":
    for provider in PROVIDERS:
        counted, dropped = judged_edits(provider, every=1)
        print(provider, dict(counted), *dropped, sep="\n  ", flush=True)
