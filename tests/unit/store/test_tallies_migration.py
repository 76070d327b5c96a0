"""An old store's counts are kept, and its counts by place are in the one table of counts."""

import sqlite3
from collections import Counter
from contextlib import closing

from tests.released import old_store
from trueup.model.drift.finding import ACCEPTED, Kind, Status
from trueup.store.database import Store
from trueup.store.drift import findings, tallies


def test_the_counts_agree_with_an_old_stores_findings(tmp_path):
    url = f"sqlite:///{tmp_path}/store.db"
    old_store.load("sqlite", url, tmp_path)
    with closing(sqlite3.connect(tmp_path / "store.db")) as old:
        before = old.execute("SELECT topic, key, number FROM tallies").fetchall()
    with Store(url) as store, store.read() as connection:
        assert [tallies.of(connection, topic)[key] for topic, key, _ in before] == [
            number for *_, number in before
        ]
        drift = [f for f in findings.unresolved(connection) if f.kind is not Kind.UNAPPLIED]
        counted = tallies.drift_in(connection, tallies.Topic.IN_TARGET)
        assert tallies.drift_in(connection, tallies.Topic.IN_TARGET, ["app", "none"]) == {
            "app": counted["app"]
        }
    for side, statuses in (("open", (Status.OPEN,)), ("accepted", ACCEPTED)):
        expected = Counter((f.workspace, f.severity) for f in drift if f.status in statuses)
        assert expected
        assert expected == {
            (name, severity): number
            for name, count in counted.items()
            for severity, number in getattr(count, side).items()
        }
