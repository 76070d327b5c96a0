"""A scan from the command line, in the store of a running service."""

from types import SimpleNamespace

from tests.support.decisions import project_with
from tests.support.history import ACCOUNT, checked, scanned
from trueup.model.clock import now
from trueup.model.estate.target import Target, TargetKind
from trueup.sources.options import ScanOptions
from trueup.sources.retire import unseen_targets
from trueup.store.service.health import WatchedTarget, watched


def test_the_record_of_a_watched_account_stays(store, tmp_path):
    project = project_with(store, tmp_path)
    ours, gone = (Target.of_account(account).name for account in (ACCOUNT, "210987654321"))
    scanned(project, targets=[checked(ours), checked(gone)])
    with store.write() as connection:
        watched.add(connection, WatchedTarget(ours, ACCOUNT, now(), 3600, now()))
    scan = SimpleNamespace(project=project, options=ScanOptions())
    assert unseen_targets(scan, TargetKind.ACCOUNT, []) == [gone]
