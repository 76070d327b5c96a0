"""What someone is taking into the code is left alone until that is merged."""

import pytest

from tests.support.decisions import project_with, resized, see
from trueup.guards.context import against_revert
from trueup.model.drift.decision import CODE_EDITS, Verb
from trueup.model.drift.finding import Kind
from trueup.report.wording import next_steps
from trueup.triage.decide import note

DELETED = resized(kind=Kind.DELETED, changes=())


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path)


def edit_the_code(project, finding, verb=Verb.PROPOSED):
    seen = see(project, finding)
    with project.store.write() as connection:
        return note(connection, project, seen, verb, "lee", "it is needed")


def guards(project, finding, unattended):
    with project.store.read() as connection:
        found = against_revert(connection, project.config, finding, finding.changes, unattended)
    return [str(objection.guard) for objection in found]


def commands(finding):
    return [step.split()[1] for step in next_steps(finding)]


@pytest.mark.parametrize("verb", CODE_EDITS)
@pytest.mark.parametrize("finding", [resized(), DELETED])
def test_automation_leaves_it_and_a_person_may_still_revert(project, finding, verb):
    for pending in (edit_the_code(project, finding, verb), see(project, finding)):
        assert guards(project, pending, unattended=True) == ["exception"]
        assert guards(project, pending, unattended=False) == []
        assert commands(pending) == ["show", "exception"]


def test_the_edit_covers_no_other_value_and_no_later_drift(project):
    edit_the_code(project, resized())
    moved_on = see(project, resized("t3.2xlarge"))
    see(project)
    back = see(project, resized())
    for finding in (moved_on, back):
        assert guards(project, finding, unattended=True) == []
        assert "adopt" in commands(finding)
