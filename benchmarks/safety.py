"""The stateful test of the safety rules: for many steps, and then with each gate taken away."""

import argparse
import os
import time

from benchmarks.measure import print_table
from tests.support import ownership_machine
from tests.support.safety_machine import GATES, STEPS, broken_without, run_histories
from trueup.demo.lab import emulator_settings, without_user_settings

HISTORIES_IN_A_ROUND = 50


def with_every_gate(steps: int, round_seed: int) -> None:
    began = time.monotonic()
    while STEPS["steps"] < steps:
        print(f"seed {round_seed}, after {STEPS['steps']:,} steps", flush=True)
        run_histories(HISTORIES_IN_A_ROUND, round_seed)
        round_seed += 1
    rows = [*sorted(STEPS.items()), ("minutes", f"{(time.monotonic() - began) / 60:.1f}")]
    print_table("No rule was broken", ("", "number"), rows)


def with_other_owners(steps: int, round_seed: int) -> None:
    while ownership_machine.STEPS["steps"] < steps:
        ownership_machine.run_histories(HISTORIES_IN_A_ROUND, round_seed)
        round_seed += 1
    rows = sorted(ownership_machine.STEPS.items())
    print_table("No rule of ownership was broken", ("", "number"), rows)


def without_each_gate() -> None:
    rows = []
    for name in GATES:
        STEPS.clear()
        failure = broken_without(name)
        rows.append((name, failure, STEPS["steps"]))
    print_table("With one gate taken away", ("gate", "what went wrong", "steps"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1, help="that of the first round")
    given = parser.parse_args()
    kept = without_user_settings(os.environ)
    os.environ.clear()
    os.environ.update(kept | emulator_settings("http://127.0.0.1:9"))
    with_every_gate(given.steps, given.seed)
    with_other_owners(given.steps // 20, given.seed)
    without_each_gate()


if __name__ == "__main__":
    main()
