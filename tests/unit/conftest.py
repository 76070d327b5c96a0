import pytest

from tests.support import plans
from trueup.cli.app import run


@pytest.fixture
def findings_in(tmp_path):
    """Scan a saved plan of the given resources, with an optional trueup.yaml."""

    def scan(*resources, config=None, **more):
        if config is not None:
            (tmp_path / "trueup.yaml").write_text(config)
        report = plans.scan_document(tmp_path, plans.plan(*resources, **more))
        assert [entry["status"] for entry in report["coverage"]] == ["partial"], report["coverage"]
        return report["findings"]

    return scan


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Run `trueup` in this process and in an empty folder. Gives the exit code, stdout, stderr."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        return run([str(argument) for argument in arguments]), *capfd.readouterr()

    return call
