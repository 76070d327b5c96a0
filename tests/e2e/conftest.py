import pytest

from tests.support.estate import Estate, emptied
from tests.support.own_calls import calls_in, logging_calls, not_allowed


@pytest.fixture(scope="session", autouse=True)
def call_log(tmp_path_factory):
    with logging_calls(tmp_path_factory.mktemp("calls") / "log") as lines:
        yield lines


@pytest.fixture(autouse=True)
def own_calls_are_allowed(call_log):
    """By the policies that `trueup guardrails iam` generates, since no emulator enforces IAM."""
    yield
    assert not_allowed(calls_in(call_log.readlines())) == []


@pytest.fixture
def lab(emulator):
    """An empty cloud, with this process's environment pointed at it."""
    with emptied(emulator):
        yield emulator


@pytest.fixture
def estate(lab, tmp_path):
    return Estate(tmp_path / "estate")


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database on real PostgreSQL."""
    return postgres_server.new_database()
