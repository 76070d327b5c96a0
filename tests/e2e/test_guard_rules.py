"""No write without an override leaves the cloud more exposed or less protected than before."""

from unittest import mock

import pytest

from tests.support.guard_machine import GATES, WRITES, run_histories


def test_no_history_makes_the_cloud_less_safe():
    WRITES.clear()
    run_histories(8)
    assert WRITES["a person"] and WRITES["automation"], WRITES


@pytest.mark.parametrize("gate", GATES)
def test_the_property_breaks_when_a_gate_is_taken_away(gate):
    with mock.patch(*GATES[gate]), pytest.raises(AssertionError, match=r"^guard: "):
        run_histories(200)
