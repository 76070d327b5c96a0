"""Scanning everything discovers the code first, and judges accounts last."""

import pytest

from tests.support.decisions import project_with
from trueup.service.context import WorkerContext
from trueup.service.jobs import enqueue, scans, scheduler
from trueup.service.jobs.remedies import RetryLaterError
from trueup.store.service import job_queue, jobs
from trueup.store.service.health import watched
from trueup.store.service.jobs import Task

ID = "111122223333"
ACCOUNT = f"account:{ID}"


def add_workspace(root, name):
    (root / name).mkdir()
    (root / name / "main.tf").write_text('provider "aws" {}\n')


def due(store):
    with store.read() as connection:
        return [job.subject for job in job_queue.due(connection, 10)]


def finish(store, name):
    with store.write() as connection:
        watched.set(connection, name, tried=True)
        jobs.drop_scans(connection, [name])


@pytest.fixture
def context(store, tmp_path):
    """A service that has scanned its one workspace and its account."""
    add_workspace(tmp_path, "old")
    context = WorkerContext(project_with(store, tmp_path))
    assert list(context.code().workspaces) == ["old"]
    with store.write() as connection:
        scheduler.watch(connection, context.config, {"old": ID, ACCOUNT: ID})
    for name in ("old", ACCOUNT):
        finish(store, name)
    return context


def test_the_account_waits_for_the_workspaces(context, store):
    enqueue.enqueue_scan(context.reading, None)
    assert due(store) == ["old"]
    finish(store, "old")
    assert due(store) == [ACCOUNT]


def test_the_account_waits_for_a_workspace_that_was_just_added(context, store, tmp_path):
    add_workspace(tmp_path, "new")
    enqueue.enqueue_scan(context.reading, None)
    finish(store, "old")
    with store.read() as connection:
        job = jobs.find(connection, ACCOUNT, [Task.SCAN])
    with pytest.raises(RetryLaterError):
        scans.scan_target(context, job)
    assert due(store) == ["new"]
