"""The release's five ways of accepting drift become suppressions, and nothing is lost."""

import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.released import masked_store
from trueup.project import open_project
from trueup.scan.saved_plan import scan_saved
from trueup.store.triage import suppressions

EACH = len(masked_store.CASES) + 1  # and a role


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Edits the release's store, opens it, and gives its suppressions and a scan's statuses."""
    url = f"sqlite:///{tmp_path}/store.db"
    root = masked_store.make_estate(tmp_path / "estate")
    masked_store.load("sqlite", url, root)
    monkeypatch.setenv("TRUEUP_STORE", url)

    def upgraded(script=""):
        with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
            connection.executescript(script)
        with open_project(root) as project:
            with project.store.read() as connection:
                kept = suppressions.suppressions.where(connection)
            found = scan_saved(project, root / "plan.json").findings
        return kept, {(f.resource_type.removesuffix("_thing"), f.status) for f in found}

    return upgraded


def test_each_row_is_kept(upgrade):
    kept, statuses = upgrade()
    kinds = ("exception", "baseline", "incident", "acknowledgement")

    # The release made an exception for each attribute, and the map's key moved in two.
    assert Counter(one.kind for one in kept) == dict.fromkeys(kinds, EACH) | {"exception": EACH + 1}
    assert {(one.who, one.reason) for one in kept} == {("operator", "planned work")}
    assert statuses == set(masked_store.DECISIONS.items())


def test_a_break_glass_change_stays_acknowledged(upgrade):
    verb = "acknowledged, pending a code change"
    kept, statuses = upgrade(f"UPDATE decisions SET verb = '{verb}' WHERE verb = 'acknowledged'")
    assert sum(one.kind == "break-glass" for one in kept) == EACH
    assert ("acknowledged", "open") not in statuses


def test_what_had_ended_stays_ended(upgrade):
    _, statuses = upgrade(
        """
        INSERT INTO decisions (finding_id, at, who, verb, reason, detail, sighting)
          SELECT finding_id, at, who, 'acknowledgement taken back', '', '', '' FROM decisions;
        UPDATE incidents SET closed_at = opened_at;
        UPDATE exceptions SET ended_at = created_at;
        """
    )
    assert {way for way, status in statuses if status != "open"} == {"filed", "kept"}


def test_an_exception_that_has_only_marks_still_holds(upgrade):
    _, statuses = upgrade("UPDATE exceptions SET covered = '{}', bound_to = NULL")
    assert ("excepted", "open") not in statuses


def test_no_table_keeps_a_secret_that_was_in_an_address(upgrade, tmp_path):
    upgrade()
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        for name in ("findings", "finding_words", "suppressions"):
            rows = connection.execute(f"SELECT * FROM {name}").fetchall()
            assert "madeuphookkey" not in str(rows).lower()
