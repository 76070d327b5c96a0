"""An exception is on one cloud object, whatever has its address."""

from dataclasses import replace

from tests.support.decisions import ID, admin, resized, see, stored
from trueup.guards.context import against_revert
from trueup.model.drift.finding import Status
from trueup.store.triage import suppressions
from trueup.triage.inputs import parse_until
from trueup.triage.suppressions import exception_states, exceptions

OTHER = "f" * 12


def excepted(project, finding=None):
    see(project, finding or resized())
    (made,) = exceptions.add(project, admin("lee"), ID, parse_until("3d"), "a load test")
    return made


def listed(project, exception):
    with project.store.read() as connection:
        kept = suppressions.get(connection, exception.id)
        return exception_states.with_states(connection, [kept])[0]


def test_another_object_at_the_address_is_open_and_may_be_reverted(project):
    exception = excepted(project)
    see(project)
    successor = see(project, resized(resource_id="i-2"))
    assert successor.status is Status.OPEN
    assert listed(project, exception).state == "drift is gone"
    with project.store.read() as connection:
        assert against_revert(connection, project.config, successor, successor.changes, False) == []


def test_it_follows_an_object_that_was_renamed_while_it_had_no_drift(project):
    exception = excepted(project)
    see(project)
    renamed = resized(address="aws_instance.api")
    see(project, renamed, resized(id=OTHER, resource_id="i-2"))
    assert [stored(project, name).status for name in (ID, OTHER)] == ["excepted", "open"]
    row = listed(project, exception)
    assert (row.exception.subject, row.state) == ("aws_instance.api", "in force")


def test_a_foreseen_exception_is_bound_by_the_change_that_it_sees(project):
    see(project)
    until = parse_until("3d")
    exceptions.declare(
        project, admin("lee"), "app", "aws_instance.web", "instance_type", until, "tonight"
    )
    assert see(project, resized()).status is Status.EXCEPTED
    assert see(project, resized(resource_id="i-2")).status is Status.OPEN


def test_one_from_an_older_store_is_bound_by_the_next_scan(project):
    exception = excepted(project)
    with project.store.write() as connection:
        suppressions.save(connection, replace(exception, resources=()))
    assert see(project, resized()).status is Status.EXCEPTED
    assert see(project, resized(resource_id="i-2")).status is Status.OPEN


def test_outside_an_account_one_id_in_two_workspaces_is_two_objects(project):
    excepted(project, resized(account=None))
    see(project, resized(account=None), resized(id=OTHER, account=None, workspace="staging"))
    assert [stored(project, name).status for name in (ID, OTHER)] == ["excepted", "open"]
