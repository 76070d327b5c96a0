"""What becomes of an approved fix that is held up, or whose cloud or code moves."""

from contextlib import nullcontext
from datetime import timedelta
from types import SimpleNamespace

import pytest

from tests.support.bench import APPLY, said
from tests.support.decisions import ID, admin, project_with, resized, see
from trueup.guards import ownership
from trueup.guards.steps import foreseen_step
from trueup.model.clock import now
from trueup.model.remedies.fix import Fix
from trueup.remedy import auto_heal
from trueup.remedy.cloud import revert as reverting
from trueup.service.context import WorkerContext
from trueup.service.jobs import remedies
from trueup.store.service import jobs
from trueup.store.service.jobs import JobState, Task
from trueup.store.triage import decisions
from trueup.triage.approvals import approvals
from trueup.triage.approvals.approvals import with_states
from trueup.triage.suppressions import exceptions


@pytest.fixture
def source(monkeypatch):
    """Stands in for the engine: its plan is the finding's own changes."""

    def prepare_revert(context):
        step = foreseen_step(context.finding, context.changes)
        return nullcontext(Fix((step,), pytest.fail, stand_in.code, values=()))

    stand_in = SimpleNamespace(code="first", prepare_revert=prepare_revert)
    monkeypatch.setattr(reverting, "source_for", lambda tool: stand_in)
    monkeypatch.setattr(ownership, "against_any_write", lambda *_: [])
    return stand_in


@pytest.fixture
def project(store, tmp_path, source):
    project = project_with(store, tmp_path, rules=[{"remedy": "two-person"}])
    see(project, resized())
    approvals.approve(project, admin("dana"), reverting.revert(project, ID, APPLY).approval.id)
    return project


def stored_reason(project):
    with project.store.read() as connection:
        first, *_ = with_states(connection, decisions.approvals.where(connection))
    return first.why


def test_a_request_under_which_the_cloud_moved_says_so(project):
    see(project, resized("t3.xlarge", summary="now t3.xlarge"))
    reason = "the cloud moved after it was asked for, and is now: now t3.xlarge"
    assert reason in said(auto_heal.run_due_remedy(project, ID))
    assert stored_reason(project) == reason
    assert reason in said(auto_heal.run_due_remedy(project, ID))
    assert reason in reverting.revert(project, ID, APPLY).message


def test_a_request_under_which_the_code_moved_says_so(project, source):
    source.code = "second"
    assert "is void: the code was edited" in said(auto_heal.run_due_remedy(project, ID))
    assert stored_reason(project) == "the code was edited after it was asked for"


def test_a_fix_that_an_exception_held_up_is_asked_for_as_soon_as_that_ends(project):
    context = WorkerContext(project)
    healer = remedies.Healer(context)

    def job_after_a_round():
        healer.enqueue_due()
        with project.store.read() as connection:
            return jobs.by_subject(connection, Task.HEAL)[ID]

    (exception,) = exceptions.add(project, admin("sale"), ID, now() + timedelta(days=1), "dana")
    asked = job_after_a_round()
    with project.store.write() as connection:
        running = jobs.begin(connection, asked.key, asked.run_id)
    result = remedies.heal(context, running)
    with project.store.write() as connection:
        jobs.finish(connection, running, result)
    healer = remedies.Healer(context)
    assert (job_after_a_round().state, "sale" in stored_reason(project)) == (JobState.DONE, True)
    exceptions.end(project, admin("dana"), exception.id)
    assert job_after_a_round().state is not JobState.DONE
