from dataclasses import replace

import pytest

from tests.support.decisions import (
    ID,
    admin,
    group,
    port,
    project_with,
    resized,
    see,
    stored,
    tag,
    trail,
)
from trueup.model.clock import now
from trueup.model.drift.finding import Change, Kind, Status
from trueup.model.errors import RefusedError, TrueupError
from trueup.store.database import Store
from trueup.triage.suppressions.apply_decisions import apply_decisions
from trueup.triage.suppressions.baseline import changes
from trueup.triage.suppressions.baseline.entries import FILE_NAME, listed_entries, read_entries


@pytest.fixture(params=(True, False), ids=("file", "store"))
def accept(request, project):
    def accepted(*seen):
        shown = see(project, *seen)
        return changes.accept(project, admin("lee"), [shown], "old", in_file=request.param)

    return accepted


@pytest.fixture
def in_ci(project):
    with Store(f"sqlite:///{project.root}/ci.db") as empty:
        yield replace(project, store=empty)


def filed(project, finding):
    changes.accept(project, admin("lee"), [see(project, finding)], "old", in_file=True)


def states(project):
    with project.store.read() as connection:
        return [row.state for row in listed_entries(connection, project.root)]


def test_a_baselined_finding_stays_so_and_never_falls_due(project, accept, days_pass):
    assert [finding.status for finding in accept(resized()).done] == [Status.BASELINED]
    days_pass(400)
    again = see(project, resized())

    assert (again.status, again.due) == (Status.BASELINED, None)
    assert again.decision.startswith("baselined, by lee")
    assert (trail(project, "decision"), trail(project, "baseline")) == (["baselined"], ["accepted"])


@pytest.mark.parametrize(
    "later",
    [
        [[group(tag("y"))]],
        [[group(tag(), port())]],
        [[], [group(tag())]],
        [[group(tag(), resource_id="sg-new")]],
    ],
    ids=("another value", "another attribute", "back again", "a replaced resource"),
)
def test_what_is_new_is_open(project, accept, later):
    accept(group(tag()))
    for seen in later:
        see(project, *seen)
    assert (stored(project).status, states(project)) == (Status.OPEN, ["changed"])


def test_what_policy_now_grades_higher_is_open(project, accept):
    accept(resized())
    stricter = project_with(project.store, project.root, rules=[{"severity": "critical"}])
    assert see(stricter, resized()).status is Status.OPEN


def test_an_unmanaged_resource_is_open_only_while_it_has_a_new_exposure(project, accept):
    stray = group(kind=Kind.UNMANAGED, address=None)
    accept(stray)
    assert see(project, replace(stray, changes=(port(),))).status is Status.OPEN
    assert see(project, stray).status is Status.BASELINED


def test_a_secret_that_moved_is_not_recognised_by_its_hash(project, accept):
    def secret(secret_hash):
        return resized(
            changes=(Change("password", "***", "***", "***", masked=True, secret_hash=secret_hash),)
        )

    accept(secret("aaaa"))
    assert see(project, secret("aaaa")).status is Status.BASELINED
    see(project, secret("bbbb"))
    assert see(project, secret("aaaa")).status is Status.OPEN


def test_a_finding_that_moved_since_the_preview_is_left_open(project):
    shown = see(project, group(tag()))
    see(project, group(tag(), port()))
    result = changes.accept(project, admin("lee"), [shown], "old", in_file=True)

    assert "has changed since the preview" in result.refused[0][1]
    assert not (project.root / FILE_NAME).exists()


def test_security_drift_needs_its_sign_off(store, tmp_path):
    project = project_with(store, tmp_path, triage={"security_team": "sam"})
    shown = [see(project, group(port()))]
    assert (
        "sign-off"
        in changes.accept(project, admin("lee"), shown, "old", in_file=False).refused[0][1]
    )
    assert changes.accept(project, admin("sam"), shown, "old", in_file=False).done


def test_accepting_again_adds_the_new_change_to_the_old(project, accept):
    accept(group(tag()))
    accept(group(tag(), port()))
    assert see(project, group(tag(), port())).status is Status.BASELINED
    assert states(project) == ["in force"]


def test_a_removed_entry_opens_its_finding_with_its_age(project, accept):
    (accepted,) = accept(resized()).done
    changes.remove(project, admin("lee"), [ID], "time to fix", in_file=True)

    assert (stored(project).status, stored(project).opened_at) == (Status.OPEN, accepted.opened_at)
    assert (see(project, resized()).status, states(project)) == (Status.OPEN, [])


def test_only_the_repository_gives_up_its_own_entries(project):
    filed(project, resized())
    with pytest.raises(RefusedError, match="in the repository"):
        changes.remove(project, admin("lee"), [ID], "", in_file=False)
    (project.root / FILE_NAME).unlink()
    assert see(project, resized()).status is Status.OPEN


def test_an_empty_store_learns_the_file_also_after_a_rename(project, in_ci):
    filed(project, resized())
    renamed = resized(id="ffffffffffff", address="aws_instance.api")

    assert "t3.large" not in (project.root / FILE_NAME).read_text()
    assert states(in_ci) == ["not checked"]
    assert see(in_ci, renamed).status is Status.BASELINED
    assert states(in_ci) == ["in force"]
    assert see(in_ci, resized(account="999999999999")).status is Status.OPEN


def test_pruning_drops_only_what_a_scan_saw_go(project, in_ci):
    filed(project, group(tag(), port()))
    assert changes.prune(in_ci, admin("lee"), in_file=True) == []
    see(project, group(tag()))
    changes.prune(project, admin("lee"), in_file=True)

    assert see(in_ci, group(tag())).status is Status.BASELINED
    assert see(in_ci, group(tag(), port())).status is Status.OPEN
    see(project)
    changes.prune(project, admin("lee"), in_file=True)
    assert read_entries(project.root) == ()


def test_export_moves_the_stores_entries_into_the_file(project, in_ci):
    changes.accept(project, admin("lee"), [see(project, resized())], "old", in_file=False)
    assert see(in_ci, resized()).status is Status.OPEN
    assert (changes.export(project, admin("lee")), changes.export(project, admin("lee"))) == (1, 0)
    assert see(in_ci, resized()).status is Status.BASELINED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_survives_an_editor_on_windows(project, encoding):
    filed(project, resized())
    file = project.root / FILE_NAME
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert see(project, resized()).status is Status.BASELINED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", ":1: not JSON"),
        (b'{"entries": [\n<<<<<<< HEAD\n', ":2: not JSON .an unresolved merge conflict"),
        (b"\xe9", "not JSON in UTF-8"),
        (b"[]", "no list of `entries`"),
        (b'{"schema": 2, "entries": []}', "a newer trueup"),
        (b'{"schema": 1, "entries": [{"id": "a"}]}', "entry 1: workspace"),
    ],
)
def test_a_broken_file_is_named(tmp_path, content, message):
    (tmp_path / FILE_NAME).write_bytes(content)
    with pytest.raises(TrueupError, match=message):
        read_entries(tmp_path)


def test_a_damaged_file_is_named_even_when_nothing_has_drifted(project):
    (project.root / "trueup.baseline.json").write_text("{")
    with project.store.write() as connection, pytest.raises(TrueupError, match="baseline"):
        apply_decisions(connection, project.config, project.root, [], now())
