"""An undo record of the release loses its secrets, and nothing else."""

import json
import sqlite3
from contextlib import closing

from tests.released import old_store
from trueup.store.database import Store


def test_a_secret_in_an_old_undo_record_is_masked(tmp_path):
    url = f"sqlite:///{tmp_path}/store.db"
    old_store.load("sqlite", url, tmp_path)

    def records(change=None):
        with closing(sqlite3.connect(tmp_path / "store.db")) as connection, connection:
            if change:
                connection.execute("UPDATE writes SET removed = ?", [json.dumps(change)])
            return [json.loads(row) for (row,) in connection.execute("SELECT removed FROM writes")]

    record = next(filter(None, records()))
    tagged = record | {"value": record["value"] | {"tags": {"db_password": "Planted"}}}
    records(tagged)
    with Store(url):
        pass

    tagged["value"]["tags"]["db_password"] = "(sensitive)"
    assert records()[0] == tagged
    assert b"Planted" not in (tmp_path / "store.db").read_bytes()
