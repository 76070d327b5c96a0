"""An entry quiets the logged change alone, and keeps its incident open while that is live."""

from dataclasses import replace

import pytest

from tests.support.decisions import (
    ID,
    admin,
    blockers,
    group,
    port,
    project_with,
    resized,
    see,
    stored,
    tag,
    trail,
)
from trueup.model.drift.finding import Change, Kind, Status
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.estate.workspace import Claim
from trueup.store.estate import targets
from trueup.store.triage import suppressions
from trueup.triage.incidents import incidents

ADDRESS = "aws_instance.web"
OLDER = resized(id="0ddd", kind=Kind.HIDDEN, changes=(Change("ami", "a", "a", "b"),))
LATER = resized(id="1a7e", kind=Kind.ATTACHED, changes=(port(),))
SIZE = resized().changes[0]


def begin(project):
    incidents.open_incident(project, admin("lee"), "INC-1", "outage")


def log(project, subject, **more):
    return incidents.log_change(project, admin("lee"), "INC-1", subject, "more memory", **more)


def can_close(project):
    return blockers(project) == []


@pytest.fixture(params=["by id", "by address", "by address before a scan", "by cloud id"])
def logged(request, project):
    """A resize that was logged, on a resource with older drift."""
    see(project, OLDER)
    begin(project)
    if request.param == "by address before a scan":
        log(project, ADDRESS)
        see(project, OLDER, resized())
    else:
        see(project, OLDER, resized())
        log(project, {"by id": ID, "by address": ADDRESS, "by cloud id": "i-1"}[request.param])
    return project


def test_only_the_logged_change_goes_quiet_and_holds_the_incident_open(logged):
    see(logged, OLDER, resized(), LATER)
    statuses = [stored(logged, name).status for name in (OLDER.id, ID, LATER.id)]
    assert statuses == [Status.OPEN, Status.ACKNOWLEDGED, Status.OPEN]
    with logged.store.read() as connection:
        (entry,) = suppressions.in_open_incidents(connection)
    assert [entry.concerns(f) for f in (OLDER, resized(), LATER)] == [False, True, False]
    assert not can_close(logged)
    see(logged, OLDER, LATER)
    assert can_close(logged)


def test_drift_that_returns_is_open(logged):
    see(logged)
    assert see(logged, resized()).status is Status.OPEN
    assert not can_close(logged)


@pytest.mark.parametrize(
    "disguised",
    [
        resized(id="ffff", kind=Kind.HIDDEN, changes=(replace(SIZE, ignored="instance_type"),)),
        resized(id="ffff", kind=Kind.UNAPPLIED),
        resized(address="aws_instance.renamed"),
        resized(id="ffff", kind=Kind.HIDDEN, address="aws_instance.renamed", workspace="moved"),
        resized("t3.2xlarge"),
    ],
    ids=["exempted", "absorbed", "renamed", "moved and hidden", "changed again"],
)
def test_an_incident_cannot_close_while_its_change_is_live(logged, disguised):
    see(logged, disguised)
    with pytest.raises(RefusedError, match=disguised.id):
        incidents.close_incident(logged, admin("lee"), "INC-1")


def test_nor_when_the_change_has_become_an_expected_half(logged):
    allowlist = [{"match": {"attribute": "instance_type"}, "reason": "ours"}]
    lenient = project_with(logged.store, logged.root, allowlist=allowlist)
    see(lenient, resized(changes=(SIZE, tag())))
    (left,) = blockers(lenient)
    assert "instance_type" in left and ID not in left


def test_nor_when_the_logged_rule_was_only_edited(project):
    see(project, group(port(22)))
    begin(project)
    log(project, ID)
    wider = replace(port(22), live=port(22).live | {"to_port": 23})
    assert see(project, group(wider)).status is Status.OPEN
    assert not can_close(project)


def test_a_change_that_is_renamed_before_any_scan_sees_it_is_still_the_logged_one(project):
    see(project)
    begin(project)
    log(project, ADDRESS)
    assert see(project, resized(address="aws_instance.renamed")).status is Status.ACKNOWLEDGED
    assert not can_close(project)


def test_an_entry_that_its_scan_found_nothing_for_quiets_nothing_later(project):
    see(project)
    begin(project)
    log(project, ADDRESS)
    see(project)
    assert see(project, resized()).status is Status.OPEN


def test_drift_from_before_the_incident_stays_open_and_may_be_the_logged_change(project):
    see(project, resized())
    begin(project)
    log(project, ADDRESS)
    assert stored(project).status is Status.OPEN
    ignored = replace(SIZE, ignored="instance_type")
    see(project, resized(id="ffff", kind=Kind.HIDDEN, changes=(ignored,)))
    assert not can_close(project)


def test_one_attribute_of_a_finding_can_be_logged(project):
    see(project, group(tag(), port()))
    begin(project)
    log(project, ID, attributes=["ingress"])
    assert see(project, group(tag(), port())).status is Status.OPEN
    see(project, group(tag()))
    assert can_close(project)


def test_an_address_that_two_workspaces_use_is_not_guessed(project):
    see(project)
    with project.store.write() as connection:
        twin = Claim("staging", ADDRESS, "aws_instance", "i-2")
        targets.replace_claims(connection, "staging", [twin], [])
    begin(project)
    with pytest.raises(TrueupError, match="i-1 in app, i-2 in staging"):
        log(project, ADDRESS)


def test_a_wrong_entry_can_be_removed(logged):
    with logged.store.read() as connection:
        (entry,) = suppressions.in_open_incidents(connection)
    with pytest.raises(TrueupError, match=rf"It has {entry.id} \({entry.subject}"):
        incidents.remove_change(logged, admin("kim"), "INC-1", "nothing", "wrong one")
    incidents.remove_change(logged, admin("kim"), "INC-1", entry.subject, "wrong one")
    assert (stored(logged).status, can_close(logged)) == (Status.OPEN, True)
    assert trail(logged, "incident") == ["opened", "logged", "removed"]


def test_of_two_entries_on_one_finding_neither_is_removed_on_a_guess(store, tmp_path):
    project = project_with(store, tmp_path)
    lee = admin("lee")
    see(project, group(tag(), port()))
    incidents.open_incident(project, lee, "INC-2", "locked out")
    first, _ = (
        incidents.log_change(project, lee, "INC-2", ID, "why", [path])
        for path in ("tags", "ingress")
    )
    with pytest.raises(TrueupError, match=f"2 entries.*{first.id}.*tcp 22"):
        incidents.remove_change(project, lee, "INC-2", ID, "wrong")
    assert incidents.remove_change(project, lee, "INC-2", ID, "wrong", ["tags"]).id == first.id
