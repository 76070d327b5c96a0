from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from tests.support.decisions import ID, admin, project_with, resized, see
from trueup.model.drift.finding import Status
from trueup.store.database import Store, StoreError
from trueup.store.mutex import exclusive
from trueup.store.triage import audit
from trueup.triage.inputs import parse_until
from trueup.triage.suppressions import exceptions


def test_decisions_the_mutex_and_the_trail_hold_on_postgres(postgres_url, tmp_path):
    with Store(postgres_url) as store, Store(postgres_url) as other:
        project = project_with(store, tmp_path)
        see(project, resized())
        exceptions.add(project, admin("lee"), ID, parse_until("1d"), "sale\x00")
        assert see(project, resized()).status is Status.EXCEPTED

        with exclusive(store, "a") as first, exclusive(other, "a") as second:
            assert (first, second) == (True, False)

        def append(number):
            with (store, other)[number % 2].write() as connection:
                audit.append(connection, audit.AuditEntry("lee", "test", "done", str(number)))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(append, range(40)))
        with exclusive(other, "a") as free, store.read() as connection:
            verdict = audit.verify(audit.records(connection))
        assert (free, verdict.records, verdict.fault) == (True, 42, None)
        for edit in ("UPDATE audit SET who = 'x'", "DELETE FROM audit", "TRUNCATE audit"):
            with pytest.raises(StoreError, match="append-only"), store.write() as connection:
                connection.execute(text(edit))
