"""A worker lists the state buckets that bear on an account each time, and the others once."""

from tests.support.decisions import project_with
from tests.support.history import ACCOUNT, stray
from tests.unit.ownership.test_found_states import state
from trueup.aws.client import AwsClients
from trueup.aws.single_flight import SingleFlight
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.workspace import Claim, Workspace
from trueup.ownership.found_states import ListedState, Listing
from trueup.ownership.owners import Holdings, Ownership
from trueup.sources.workspaces import state_finder
from trueup.store.estate import targets

BACKEND = 'terraform {\n  backend "s3" {\n    bucket = "%s"\n    key = "own"\n  }\n}\n'


def scanned(project, name, account):
    folder = project.root / name
    folder.mkdir()
    (folder / "main.tf").write_text(BACKEND % name)
    record = targets.TargetRecord(
        Coverage(name, CoverageStatus.CHECKED), Tool.TOFU, folder, now(), None
    )
    with project.store.write() as connection:
        targets.save(connection, record)
        targets.replace_claims(connection, name, [Claim(name, "a.b", "a", name, None, account)], [])
    return Workspace(name, project.root, folder, Tool.TOFU)


def test_a_far_bucket_is_listed_again_only_if_it_holds_something_here(store, tmp_path, monkeypatch):
    project = project_with(store, tmp_path)
    accounts = {"near": ACCOUNT, "central": "999900000001", "far": "999900000002"}
    workspaces = [scanned(project, name, account) for name, account in accounts.items()]
    central = ListedState("s3://central/other", "1", lambda: state("a"))
    listed = []

    def listing_of(wanted):
        container = wanted[0].container
        listed.append(container)
        return Listing(container, [central] if container == "s3://central" else [])

    monkeypatch.setattr(state_finder, "listing_of", listing_of)
    kept = SingleFlight()

    def search():
        listed.clear()
        finder = state_finder.WorkspaceFinder(
            project, AwsClients(project.config), workspaces, kept=kept, accounts=[ACCOUNT]
        )
        (claim,) = Ownership(project, [Holdings(finder=finder)]).found_claims(
            [stray("a").resource_id]
        )
        return claim.target, sorted(listed)

    assert search() == (central.url, ["s3://central", "s3://far", "s3://near"])
    assert search() == (central.url, ["s3://central", "s3://near"])
