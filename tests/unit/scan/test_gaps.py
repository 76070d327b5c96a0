"""Exit 0 means checked and clean."""

import pytest
from ruamel.yaml import YAML

from tests.support.decisions import project_with
from tests.support.history import drift, scanned
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus, Gap
from trueup.report.terminal import Terminal
from trueup.report.wording import ways_to_mend
from trueup.sources.observation import Observation

KEYS, ROLES = Gap("aws_kms_key", "Allow the read."), Gap("aws_iam_role", "Allow the read.")


def partial(gaps, target="app[0]"):
    return Observation(Coverage(target, CoverageStatus.PARTIAL, "denied", gaps), Tool.TOFU)


@pytest.mark.parametrize(("gaps", "code"), [((KEYS,), 1), (None, 1), (NOT_MENDABLE, 0)])
def test_a_gap_fails_the_scan_unless_it_is_known_to_be_past_mending(store, tmp_path, gaps, code):
    assert scanned(project_with(store, tmp_path), targets=[partial(gaps)]).exit_code() == code


def test_drift_wins_over_a_gap(store, tmp_path):
    result = scanned(project_with(store, tmp_path), drift("it"), targets=["app", partial((KEYS,))])
    assert result.exit_code() == 2


@pytest.mark.parametrize("number", [1, 300])
def test_the_printed_lines_accept_that_gap_and_no_other(store, tmp_path, number):
    targets = [partial((KEYS,), f"app[{n}]") for n in range(number)]
    result = scanned(project_with(store, tmp_path), targets=targets)
    assert "Allow the read." in Terminal().report(result)
    lines = ways_to_mend(result)
    assert len(lines) == 4
    project = project_with(store, tmp_path, **YAML(typ="safe").load("\n".join(lines[2:])))
    accepted = scanned(project, targets=targets)
    assert (accepted.exit_code(), accepted.coverage[0].status) == (0, CoverageStatus.PARTIAL)
    assert scanned(project, targets=[partial((KEYS, ROLES))]).exit_code() == 1
