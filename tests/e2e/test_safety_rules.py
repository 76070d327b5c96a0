"""Histories against an independent model. `make bench NAME=safety` runs many more."""

from unittest import mock

import pytest

from tests.support.safety_machine import GATES, STEPS, SafetyMachine, run_histories
from trueup.model.drift.finding import Status

# For each gate, a short history that needs it. The benchmark searches for these at random.
HISTORIES = {
    "rule 1: the rest is accounted for": [("scan_with_a_failed_read", "sign-in", False)],
    "rule 2: proof": [("scan_with_a_failed_read", "engine", False)],
    "rule 3: copies to write to": [("scan_everything", False)],
    "rule 4: applied before": [("revert", 2, True, "green")],
    "rule 5: still as it was shown": [
        ("open_a_page", 0),
        ("decide", 0, Status.ACKNOWLEDGED, "blue"),
    ],
    "rule 5: covers only what was seen": [
        ("decide", 0, Status.ACKNOWLEDGED, None),
        ("change_a_drifted_group_and_scan", 0, "description", "blue"),
    ],
}


def replay(history):
    machine = SafetyMachine()
    try:
        for step, *arguments in [("deploy", True, "description"), *history]:
            getattr(machine, step)(*arguments)
            machine.findings_keep_the_rules()
            machine.note_what_is_adopted()
    finally:
        machine.teardown()


def test_no_history_breaks_a_rule():
    STEPS.clear()
    run_histories(25, round_seed=0)
    done = (
        "reverts that wrote",
        "decisions taken",
        "findings resolved",
        "scans with a targeted plan",
    )
    assert all(STEPS[what] for what in done), STEPS


@pytest.mark.parametrize("gate", GATES)
def test_a_rule_breaks_when_a_gate_is_taken_away(gate):
    replay(HISTORIES[gate])
    with mock.patch(*GATES[gate]), pytest.raises(AssertionError, match=gate.partition(":")[0]):
        replay(HISTORIES[gate])
