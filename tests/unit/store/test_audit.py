import csv
import io

import pytest

from trueup.project import open_project
from trueup.store.database import StoreError
from trueup.store.triage import audit


@pytest.fixture
def project(tmp_path):
    with open_project(tmp_path) as project:
        for reason in ("first", "=second", "third"):
            with project.store.write() as connection:
                audit.append(
                    connection, audit.AuditEntry("lee", "revert", "intent", "a1b2", reason)
                )
        yield project


@pytest.mark.parametrize("change", ["UPDATE audit SET who = 'kim'", "DELETE FROM audit"])
def test_the_store_refuses_to_change_a_record(project, command, change):
    with pytest.raises(StoreError), project.store.write() as connection:
        connection.exec_driver_sql(change)
    assert "3 records, unbroken" in command("audit", "verify")[1]


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (lambda a, b, c: [a, b.replace("lee", "kim"), c], "record 2 was altered"),
        (lambda a, b, c: [a, c], "record 2 is missing"),
        (lambda a, b, c: [a, b], "cut or rewritten"),
    ],
)
def test_an_export_shows_an_edit_a_gap_or_a_cut_end(project, command, tmp_path, tamper, fault):
    head = command("audit", "verify")[1].split()[-1]
    lines, file = command("audit", "export")[1].splitlines(), tmp_path / "trail.jsonl"
    file.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert command("audit", "verify", file, "--head", head)[0] == 0
    file.write_text("\n".join(tamper(*lines)))
    code, _, err = command("audit", "verify", file, "--head", head)
    assert (code, fault in err) == (1, True)


def test_a_sheet_keeps_a_reason_as_text(project, command):
    rows = csv.DictReader(io.StringIO(command("audit", "export", "--format", "csv")[1]))
    assert [row["reason"] for row in rows] == ["first", "'=second", "third"]
