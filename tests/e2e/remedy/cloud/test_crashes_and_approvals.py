"""A revert that is killed, raced, approved or automatic still makes exactly one write."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support import REPOSITORY, vendors
from tests.support.bench import APPLY, open_bench, said
from tests.support.decisions import admin
from trueup.config.yaml_text import read_yaml
from trueup.model.errors import RefusedError
from trueup.remedy import auto_heal
from trueup.remedy.cloud.revert import revert
from trueup.remedy.request import Result
from trueup.store.triage import audit
from trueup.triage.approvals import approvals

NAMES = ("before", "during", "after", "raced")
CODE = f"""
resource "aws_security_group" "open" {{ name = "open" }}
resource "aws_iam_user" "app" {{ name = "app" }}
{chr(10).join(f'resource "aws_vpc" "{name}" {{ cidr_block = "10.0.0.0/16" }}' for name in NAMES)}
"""
GROUP = "aws_security_group.open"
# Stands in front of the real engine, counts applies, and kills trueup, its parent, on cue.
ENGINE = """#!/bin/sh
[ "$1" = apply ] || exec {real} "$@"
[ "$KILL" = before ] && kill -9 $PPID && exit
echo apply >> {log}
{real} "$@" &
if [ "$KILL" = during ]; then
  until [ -e .terraform.tfstate.lock.info ]; do sleep 0.02; done
  kill -9 $PPID
fi
wait $!
code=$?
echo ended >> {log}
[ "$KILL" = after ] && kill -9 $PPID
exit $code
"""


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("crashes")) as bench:
        bench.deploy("app", CODE)
        yield bench


@pytest.fixture
def applies(bench, tmp_path, monkeypatch):
    log, engine = tmp_path / "log", tmp_path / "tofu"
    engine.write_text(ENGINE.format(real=shutil.which("tofu"), log=log))
    engine.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return log


def drifted(bench, name):
    bench.tag(f"aws_vpc.{name}", Stray="yes")
    bench.look()
    return bench.one(f"aws_vpc.{name}")


@pytest.mark.parametrize(
    ("moment", "outcomes"),
    [
        ("before", ["intent", "interrupted", "intent", "done"]),
        ("during", ["intent", "done"]),
        ("after", ["intent", "done"]),
    ],
)
def test_the_next_run_finds_out_what_a_killed_revert_did(bench, applies, moment, outcomes):
    finding = drifted(bench, moment)
    killed = bench.trueup("revert", finding.id, "--apply", "--yes", env={"KILL": moment})
    assert (killed.returncode, bench.trail(finding)) == (-9, ["intent"])
    outcome = revert(bench.project(), finding.id, APPLY)
    if outcome.result is Result.REFUSED:  # the engine has outlived trueup, and is still at work
        assert moment == "during" and "busy" in said(outcome)
        while "ended" not in applies.read_text():
            time.sleep(0.1)
        assert [write.state for write in auto_heal.recover(bench.project())] == ["done"]
    assert applies.read_text().count("apply") == 1
    assert (bench.tags(f"aws_vpc.{moment}"), bench.resolved(finding)) == ({}, True)
    assert [outcome for outcome in bench.trail(finding) if outcome != "refused"] == outcomes
    with bench.store.read() as connection:
        assert audit.verify(audit.records(connection)).fault is None


def test_two_reverts_at_once_make_one_write(bench, applies):
    finding = drifted(bench, "raced")
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(bench.trueup, "revert", finding.id, "--apply", "--yes") for _ in "ab"]
    assert sorted(run.result().returncode for run in runs) in ([0, 3], [0, 0])
    assert applies.read_text().count("apply") == bench.trail(finding).count("intent") == 1
    assert bench.resolved(finding)


def open_port(bench, port, config):
    bench.open_port(GROUP, port)
    bench.look(**config)
    return bench.one(GROUP)


def test_an_approval_takes_a_second_person_and_is_void_once_the_code_moves(bench):
    config = {"rules": [{"remedy": "two-person"}]}
    project, finding = bench.project(**config), open_port(bench, 22, config)
    first = revert(project, finding.id, APPLY)
    assert (first.result, first.exit_code) == (Result.WAITING, 3)
    with pytest.raises(RefusedError, match="another person"):
        approvals.approve(project, admin("LEE"), first.approval.id)
    approvals.approve(project, admin("dana"), first.approval.id)
    with bench.edited("app/main.tf", '"aws_iam_user" "app"', '"aws_iam_user"  "app"'):
        assert "is void: the code was edited" in said(auto_heal.run_due_remedy(project, finding.id))
    assert (bench.ports(GROUP), approvals.current(project)) == ([22], [])
    second = revert(project, finding.id, APPLY).approval
    approved = bench.trueup("approvals", "approve", second.id, env={"TRUEUP_USER": "dana"})
    assert "- tcp 22 from 0.0.0.0/0" in approved.stdout
    asked_again = revert(project, finding.id, replace(APPLY, ask_only=True))
    assert (asked_again.approval.id, bench.ports(GROUP)) == (second.id, [22])
    assert [outcome.result for outcome in auto_heal.heal(project)] == [Result.DONE]
    assert bench.ports(GROUP) == []


def test_a_ticket_is_opened_and_waited_for(bench, monkeypatch):
    monkeypatch.setenv("TRUEUP_TICKET_TOKEN", vendors.TOKEN)
    with vendors.serving(vendors.ServiceNow()) as servicenow:
        tickets = {"system": "servicenow", "url": servicenow.url}
        config = {"rules": [{"remedy": "ticket"}], "tickets": tickets}
        project, finding = bench.project(**config), open_port(bench, 23, config)
        assert revert(project, finding.id, APPLY).result is Result.WAITING
        (change,) = servicenow.items
        assert "- tcp 23 from 0.0.0.0/0" in change["description"]
        assert (auto_heal.heal(project), bench.ports(GROUP)) == ([], [23])
        change["approval"] = "approved"
        assert [outcome.result for outcome in auto_heal.heal(project)] == [Result.DONE]
    assert bench.ports(GROUP) == []


def test_the_example_policy_heals_an_open_port_and_leaves_iam_to_people(bench):
    config, _ = read_yaml(REPOSITORY / "examples/auto-heal.yaml")
    admin = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}'
    bench.iam.put_user_policy(UserName="app", PolicyName="admin", PolicyDocument=admin)
    finding = open_port(bench, 3389, {})
    assert auto_heal.due(bench.project()) == []  # nothing is automatic until the user opts in
    assert "a person must run it" in said(
        revert(bench.project(), finding.id, replace(APPLY, unattended=True))
    )
    bench.look(**config)
    assert [outcome.result for outcome in auto_heal.heal(bench.project(**config))] == [Result.DONE]
    assert bench.ports(GROUP) == []
    assert bench.iam.list_user_policies(UserName="app")["PolicyNames"] == ["admin"]
    bench.iam.delete_user_policy(UserName="app", PolicyName="admin")
