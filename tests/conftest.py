import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.estate import start_emulator
from tests.support.postgres import run_postgres
from tests.support.stores import copied_from_a_template
from trueup.demo import tools
from trueup.demo.lab import emulator_settings, without_user_settings
from trueup.store.database import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SAMPLES = Path(__file__).parents[2] / "shared" / "samples"


def pytest_configure():
    """No test sees the user's credentials, and a stray AWS call meets a closed local port."""
    kept = without_user_settings(os.environ)
    os.environ.clear()
    os.environ.update(kept | emulator_settings("http://127.0.0.1:9"))
    # Engines, providers and tests make many objects and little garbage.
    os.environ["GOGC"] = "400"
    os.environ["GOMAXPROCS"] = "1"  # the other cores are busy, so more threads only spin
    gc.set_threshold(50_000)


def pytest_xdist_auto_num_workers(config):
    """One more than the cores, since end-to-end tests also wait for providers and queues."""
    return os.cpu_count() + 1 if config.option.numprocesses == "auto" else None


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).with_name("e2e") in item.path.parents:
            item.add_marker(pytest.mark.e2e)


@pytest.fixture(scope="session", autouse=True)
def store_template(tmp_path_factory):
    with copied_from_a_template(tmp_path_factory.mktemp("store")):
        yield


@pytest.fixture(scope="session")
def emulator():
    with start_emulator(tools.OPENTOFU, tools.TERRAFORM, tools.TERRAGRUNT) as started:
        yield started


@pytest.fixture(scope="session")
def postgres_server():
    with run_postgres() as server:
        yield server


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the public samples are not beside this checkout")
    return SAMPLES


@pytest.fixture
def store(tmp_path):
    with Store(f"sqlite:///{tmp_path}/store.db") as opened:
        yield opened
