from datetime import timedelta
from unittest import mock

import pytest

from tests.support.decisions import ACCOUNT, ID, opened_port, project_with, see
from trueup.model.clock import now
from trueup.model.drift.decision import Action, Write, WriteState
from trueup.model.drift.finding import Kind
from trueup.model.errors import TrueupError
from trueup.remedy import auto_heal
from trueup.remedy.cloud import journal
from trueup.store.triage.decisions import writes


@pytest.mark.parametrize(
    ("shows_after", "state"), [(60, WriteState.DONE), (600, WriteState.FAILED)]
)
def test_a_write_has_a_minute_to_show(monkeypatch, shows_after, state):
    pauses = []
    monkeypatch.setattr(journal.time, "sleep", pauses.append)
    monkeypatch.setattr(journal, "_took_effect", lambda *_: sum(pauses) >= shows_after)
    monkeypatch.setattr(journal, "_finish", lambda project, write, state, error: state)
    assert journal.conclude(mock.Mock(), mock.Mock()) is state


@pytest.mark.parametrize("failures", [["app: timed out"], []])
def test_an_undo_that_nothing_could_read_is_unverified_and_is_checked_again(
    store, tmp_path, monkeypatch, failures
):
    project = project_with(store, tmp_path)
    see(project, opened_port(kind=Kind.ATTACHED), ago=timedelta(minutes=1))
    see(project)
    write = Write("w1", ID, Action.UNDO, ACCOUNT, "lee", "", False, now())
    with store.write() as connection:
        writes.add(connection, write)
    monkeypatch.setattr(journal, "rescan", lambda *_: failures)
    monkeypatch.setattr(
        journal, "undo_differences", mock.Mock(side_effect=TrueupError("timed out"))
    )
    assert journal.conclude(project, write).state is WriteState.UNVERIFIED
    assert auto_heal.recover(project) == []

    def scan_that_sees_it(*_):
        see(project, opened_port(kind=Kind.ATTACHED))
        return []

    monkeypatch.setattr(journal, "rescan", scan_that_sees_it)
    assert [settled.state for settled in auto_heal.recover(project)] == [WriteState.DONE]
