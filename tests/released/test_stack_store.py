"""The release's findings in CloudFormation and Pulumi stacks keep their ids and decisions."""

import json

import pytest

import trueup
from tests.released import masked_store, old_store, stack_store
from tests.support.ministack import run_ministack

pytestmark = pytest.mark.e2e

RELEASED = json.loads((stack_store.FOLDER / "facts.json").read_text())["statuses"]


@pytest.fixture(scope="module")
def ministack(tmp_path_factory):
    with run_ministack(tmp_path_factory.mktemp("ministack")) as started:
        stack_store.build_cloud(started)
        yield started


@pytest.fixture(params=old_store.DATABASES)
def store(request, tmp_path):
    if request.param == "sqlite":
        return request.param, f"sqlite:///{tmp_path}/store.db"
    return request.param, request.getfixturevalue("postgres_server").new_database()


def test_ids_and_decisions_hold_until_the_values_move(ministack, store, tmp_path, monkeypatch):
    database, url = store
    root = tmp_path / "estate"
    settings = {"PATH": stack_store.make_estate(root), "TRUEUP_STORE": url}
    for name, value in (ministack.settings | settings).items():
        monkeypatch.setenv(name, value)
    masked_store.load(database, url, root, stack_store.FOLDER)

    def statuses(number):
        stack_store.plant_drift(ministack, root, number)
        return {
            finding["id"]: finding["status"] for finding in trueup.scan_folder(root)["findings"]
        }

    assert statuses(7) == RELEASED
    assert statuses(14) == dict.fromkeys(RELEASED, "open")
