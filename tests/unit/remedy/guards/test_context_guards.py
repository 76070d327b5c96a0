"""Guards that judge the moment. Each refuses before any engine is run."""

import io
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.decisions import ACCOUNT, ID, opened_port, resized, see, stored, trail
from trueup.model.clock import now
from trueup.model.drift.decision import Action, Write, WriteState
from trueup.model.drift.finding import Actor, ActorKind, Kind
from trueup.project import open_project
from trueup.remedy import auto_heal
from trueup.store.triage.decisions import writes


@pytest.fixture
def project(tmp_path):
    with open_project(tmp_path) as project:
        see(project, resized())
        yield project


@pytest.fixture
def refusal(command, project):
    """What `revert --apply` objects to, by guard."""

    def revert(*flags):
        code, out, _ = command("revert", ID, "--apply", "--yes", *flags)
        assert (code, trail(project, "revert")[-1]) == (3, "refused")
        lines = (line.partition("✗ ")[2] for line in out.splitlines() if "✗" in line)
        return dict(line.split(": ", 1) for line in lines)

    return revert


def reverted(project, count, finding_id=ID, state=WriteState.DONE):
    with project.store.write() as connection:
        for number in range(count):
            about = (f"{finding_id}-{number}", finding_id, Action.REVERT, ACCOUNT, "lee", "", False)
            writes.add(connection, replace(Write(*about, now()), state=state))


@pytest.mark.parametrize(
    "scope",
    [
        ("--workspace", "./app/"),
        ("--account", ACCOUNT, "--queued"),
        ("--resource", "i-1"),
        ("--resource", "aws_instance.web"),
    ],
)
def test_a_deployment_lock(command, refusal, scope):
    command("lock", "acquire", "--workspace", "other")
    lock = command("lock", "acquire", *scope)[1].strip()
    command("pause", "--reason", "a freeze")
    assert refusal().keys() == {"lock", "pause"}
    command("lock", "release", lock)
    assert refusal().keys() == {"pause"}


def test_a_lock_lapses(command, project):
    command("lock", "acquire", "--workspace", "app", "--ttl", "0.001s")
    assert command("lock")[1] == "No lock is held.\n"


def test_a_wrapped_command_runs_under_the_lock_and_gives_its_exit_code(command, project):
    script = '"$0" -m trueup lock; exit 7'
    line = [sys.executable, "-m", "trueup", "lock", "run", "--workspace", "app", "--"]
    done = subprocess.run([*line, "sh", "-c", script, sys.executable], capture_output=True)
    assert (done.returncode, b"running lock on workspace app" in done.stdout) == (7, True)
    assert command("lock")[1] == "No lock is held.\n"


def test_locks_that_cannot_be_read_count_as_held(project, refusal):
    with project.store.write() as connection:
        connection.exec_driver_sql("DROP TABLE locks")
    assert "assumed to be held" in refusal()["lock"]


def test_a_live_exception(command, refusal):
    command("exception", "add", ID, "--until", "3d", "--reason", "a load test")
    assert "a load test" in refusal()["exception"]


def test_a_break_glass_change(project, refusal):
    actor = Actor(ActorKind.BREAK_GLASS, "role/oncall", "ModifyInstanceAttribute", now())
    see(project, resized(actor=actor))
    assert "role/oncall" in refusal()["break-glass"]


def test_the_cap_for_an_account(project, refusal):
    reverted(project, 20, "another")
    assert "20 reverts in the last hour, and the limit is 20" in refusal()["cap"]


def test_drift_that_keeps_coming_back(project, refusal):
    reverted(project, 3)
    assert "after 3 reverts in 7 days" in refusal()["flapping"]


def test_a_create_that_was_cut_short(project, refusal):
    see(project, resized(kind=Kind.DELETED, changes=()))
    reverted(project, 1, state=WriteState.INTERRUPTED)
    assert refusal().keys() == {"interrupted"}


def test_each_guard_is_overridden_on_its_own_and_with_a_reason(command, project, refusal):
    reverted(project, 3)
    command("pause", "--reason", "a freeze")
    assert refusal("--override", "flapping", "--reason", "once more").keys() == {"pause"}
    for flags in (["flapping"], ["all", "--reason", "x"], ["policy", "--reason", "x"]):
        assert command("revert", ID, "--apply", "--yes", "--override", *flags)[0] == 1


def test_policy_can_forbid_a_revert(tmp_path, refusal):
    (tmp_path / "trueup.yaml").write_text("rules: [{remedy: never}]")
    with open_project(tmp_path) as strict:
        see(strict, resized())
    assert refusal().keys() == {"policy"}


def test_nothing_is_automatic_until_policy_says_so_and_a_round_is_capped(tmp_path, project):
    assert auto_heal.heal(project) == []
    (tmp_path / "trueup.yaml").write_text("rules: [{remedy: auto}]\nremedies: {max_per_run: 1}")
    with open_project(tmp_path) as eager:
        see(eager, resized(), opened_port(id="ffff"))
        first, second = auto_heal.heal(eager)
    assert first.proposal.finding.id == "ffff"
    assert [objection.guard for objection in second.proposal.objections] == ["cap"]


def test_triage_walks_through_the_open_findings_worst_first(command, project, monkeypatch):
    see(project, resized(), opened_port(id="ffff"))
    answers = "e\nsoon\ne\n2d\na migration\ng\nplatform\n"  # the first time given is refused
    monkeypatch.setattr(sys, "stdin", io.StringIO(answers))
    monkeypatch.setenv("TRUEUP_USER", "lee")
    assert command("triage")[0] == 0
    port = stored(project, "ffff")
    assert (port.status, stored(project).owner) == ("excepted", "platform")
    assert all(word in port.decision for word in ("lee", "a migration"))
