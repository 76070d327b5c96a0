"""Statements that are written by hand must mean the same in both databases."""

from dataclasses import replace

import pytest

from tests.support.decisions import ACCOUNT, resized
from trueup.model.clock import now
from trueup.model.drift.finding import Kind, Status
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.store.database import Store
from trueup.store.drift import findings
from trueup.store.estate import found_states, ownership, targets
from trueup.store.service import jobs
from trueup.store.service.health import bookmark, set_bookmark
from trueup.store.service.jobs import JobState, Lane, Task

ODD = ["plain", "it's", 'a"b', "back\\slash", "%s :name $1", "{a,b}", "null", "007", "é 🙂", ""]


@pytest.fixture(params=["sqlite", "postgresql"])
def connection(request, tmp_path):
    url = f"sqlite:///{tmp_path}/store.db"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres_url")
    with Store(url) as store, store.write() as opened:
        yield opened


def claim(name, arn=None, account=ACCOUNT):
    return Claim("app", f"aws_sqs_queue.it[{name!r}]", "aws_sqs_queue", name, arn, account, None)


def rule_on(parent, target="app"):
    return ChildClaim(target, "aws_route.it", "route", parent, "10.0.0.0/8", ACCOUNT, None)


def test_any_text_and_any_number_of_them_can_be_looked_up(connection):
    claims = [claim(name, f"arn:{name}") for name in ODD]
    targets.replace_claims(connection, "app", claims, [])
    assert set(targets.claims_of(connection, "app")) == set(claims)

    for name, held in zip(ODD, claims, strict=True):
        assert ownership.claims_named(connection, [name]) == [held]
        assert ownership.claims_named(connection, [name, "7", f"arn:{name}"]) == [held]
    assert ownership.claims_named(connection, []) == []
    more_than_can_be_bound = [*(f"other-{number}" for number in range(70_000)), *ODD]
    assert set(ownership.claims_named(connection, more_than_can_be_bound)) == set(claims)


def test_a_second_save_replaces_only_its_own_rows(connection):
    targets.save_scan_states(connection, "app", {"a": {"n": 1}, "b": "text", "c": None})
    targets.save_scan_states(connection, "other", {"a": [1]})
    targets.save_scan_states(connection, "app", {"a": {"m": "\0"}})
    stored = targets.load_topics(connection, "app", "b", "a", "c", "missing")
    assert stored == ["text", {"m": "\0"}, None, None]
    assert targets.load_topics(connection, "other", "a") == [[1]]

    for value in ("first", {"then": True}):
        set_bookmark(connection, "name", value)
        assert bookmark(connection, "name") == value


def test_findings_are_found_by_each_name_that_a_target_holds(connection):
    queue = claim("https://sqs/jobs", f"arn:aws:sqs:eu-west-1:{ACCOUNT}:jobs")
    targets.replace_claims(connection, "app", [queue, claim("no-arn")], [rule_on("rtb-1")])
    wanted = [queue.resource_id, queue.arn, "jobs", "no-arn", "rtb-1"]
    stray = resized(kind=Kind.UNMANAGED, workspace="inventory", first_seen=now(), opened_at=now())
    stored = [
        replace(stray, id=f"{number:012x}", resource_id=name)
        for number, name in enumerate([*wanted, "obs", f"{ACCOUNT}:jobs", "rtb-2"])
    ]
    stored.append(replace(stray, id="a" * 12, resource_id="jobs", status=Status.RESOLVED))
    stored.append(replace(stray, id="b" * 12, resource_id="jobs", kind=Kind.CHANGED))
    findings.save(connection, stored, now())

    found = findings.about_holdings(connection, "app", Kind.UNMANAGED)
    assert sorted(finding.resource_id for finding in found) == sorted(wanted)
    assert findings.about_holdings(connection, "other", Kind.UNMANAGED) == []


def test_children_come_from_targets_and_from_found_states(connection):
    own, found = rule_on("rtb-1"), rule_on("rtb-2", "s3://states/other")
    targets.replace_claims(connection, "app", [], [own, rule_on("rtb-3")])
    found_states.replace_claims(connection, found.target, [], [found])
    assert found_states.all_children_of(connection, ["rtb-1", "rtb-2"]) == [own, found]


def test_the_account_with_most_claims_comes_first(connection):
    accounts = ["1" * 12, "2" * 12, "2" * 12, None, None, None]
    claims = [claim(str(number), account=account) for number, account in enumerate(accounts)]
    targets.replace_claims(connection, "app", claims, [])
    assert ownership.accounts_by_share(connection, "app") == ["2" * 12, "1" * 12]


def test_only_the_run_that_holds_a_job_begins_or_finishes_it(connection):
    job = jobs.job(Task.SCAN, "app", Lane.ROUTINE, "first")
    jobs.ask(connection, [job])
    assert jobs.begin(connection, job.key, "overtaken") is None
    running = jobs.begin(connection, job.key, job.run_id)
    assert running == replace(job, state=JobState.RUNNING, attempts=1)
    jobs.finish(connection, replace(running, run_id="overtaken"))
    assert jobs.find(connection, "app", [Task.SCAN]) == running

    again = jobs.job(Task.SCAN, "app", Lane.URGENT, "event")
    jobs.ask(connection, [again])
    jobs.finish(connection, running)
    assert jobs.find(connection, "app", [Task.SCAN]) == again

    jobs.finish(connection, jobs.begin(connection, again.key, again.run_id), {"answer": 1})
    done = jobs.find(connection, "app", [Task.SCAN])
    assert (done.state, done.result) == (JobState.DONE, {"answer": 1})
    assert jobs.begin(connection, again.key, again.run_id) is None
