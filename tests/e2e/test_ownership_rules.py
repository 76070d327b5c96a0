"""Random histories of a cloud that several owners share. `make bench NAME=safety` runs more."""

from tests.support.ownership_machine import STEPS, run_histories


def test_no_history_takes_or_hides_what_is_not_ours():
    STEPS.clear()
    run_histories(8, round_seed=0)
    done = ("children removed", "reverts refused", "scans of a branch", "scans during an apply")
    assert all(STEPS[what] for what in done), STEPS
