"""A workspace whose name starts as another kind's does is a workspace all the same."""

from types import SimpleNamespace

import pytest

from tests.support.decisions import project_with
from trueup.config.governance import RecoverySettings
from trueup.config.schema import Config
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.workspace import Claim
from trueup.service.context import WorkerContext
from trueup.service.events.owners import owners_of
from trueup.service.jobs import hooks, scans, scheduler, schedules
from trueup.service.jobs.enqueue import accounts_for, scan_job
from trueup.store.estate import targets
from trueup.store.service import job_queue, jobs
from trueup.store.service.health import watched
from trueup.store.service.jobs import Lane, Task

ID = "111122223333"
ACCOUNT = f"account:{ID}"


@pytest.fixture(params=["cloudtrail", "account", "state"])
def folder(request):
    return request.param


@pytest.fixture
def name(folder):
    return f"{folder}:prod"


@pytest.fixture
def context(store, tmp_path, folder):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "main.tf").write_text('provider "aws" {}\n')
    entry = {"path": folder, "workspace": "prod"}
    return WorkerContext(project_with(store, tmp_path, workspaces=entry))


def test_it_is_scanned_before_the_accounts_that_wait_for_it(store, name):
    with store.write() as connection:
        scheduler.watch(connection, Config(), {name: None, ACCOUNT: ID})
        assert [job.subject for job in job_queue.due(connection, 10)] == [name]
        assert accounts_for(connection, [name]) == {name: None}
        watched.set(connection, name, tried=True)
        assert {job.subject for job in job_queue.due(connection, 10)} == {name, ACCOUNT}


def test_it_has_the_schedule_of_a_workspace(name):
    every = schedules.schedules(Config())
    assert schedules.schedule_for(every, name) == schedules.schedule_for(every, "app")
    assert schedules.schedule_for(every, name) != schedules.schedule_for(every, ACCOUNT)


def test_a_pattern_for_its_folder_names_no_other_kind(folder, name):
    recovery = RecoverySettings(workspaces=folder)
    assert recovery.covers(name)
    assert not any(map(recovery.covers, (ACCOUNT, f"cloudtrail:{ID}", "state:old.tfstate")))


def test_an_event_reaches_it(store, name):
    claim = Claim(name, "aws_vpc.main", "aws_vpc", "vpc-1", None, ID, "eu-west-1")
    event = SimpleNamespace(names={"vpc-1"}, account=ID, region="eu-west-1", record=None)
    with store.write() as connection:
        targets.replace_claims(connection, name, [claim], [])
        assert owners_of(connection, event) == {name}


def test_it_is_planned_and_a_partial_plan_is_not_complete(context, name, monkeypatch):
    planned = []

    def scan(project, options, scan_context):
        planned.extend(options.only & context.code().workspaces.keys())
        return SimpleNamespace(coverage=[Coverage(name, CoverageStatus.PARTIAL, "denied")])

    monkeypatch.setattr(scans, "scan", scan)
    with context.store.write() as connection:
        scheduler.watch(connection, context.config, {name: None})

    scans.scan_target(context, scan_job(name, Lane.ROUTINE, "first"))

    assert planned == [name]
    with context.store.read() as connection:
        assert watched.get(connection, name).complete_at is None


def test_an_apply_leads_to_its_scan(context, name):
    details = {"workspace": f"./{name}"}
    job = jobs.job(Task.HOOK, "1", Lane.MAINTENANCE, hooks.APPLY_FINISHED, details=details)
    assert hooks.follow(context, job) == {"targets": [name]}
