"""A public estate built from community modules, with its console changes. It is not shipped."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from tests.support import pins
from tests.support.estate import Estate, emptied
from trueup.demo import tools
from trueup.demo.lab import provider_mirror

SOURCE = Path(__file__).parents[3] / "shared" / "estates" / "community"
WORKSPACES = ("envs/prod", "envs/staging")
_PROVIDERS = (
    tools.AWS_PROVIDER,
    "terraform-provider-external==2.4.0",
    pins.LOCAL_PROVIDER,
    pins.NULL_PROVIDER,
    pins.RANDOM_PROVIDER,
)


@contextmanager
def community_estate(emulator, folder):
    """Apply the estate to an emptied cloud. This process's environment points at it meanwhile."""
    if not SOURCE.is_dir():
        pytest.skip("the community estate is not beside this checkout")
    with emptied(emulator), mock.patch.dict(os.environ, provider_mirror(*_PROVIDERS)):
        _run("build.py", folder)
        yield Estate(folder / "infra")


def make_changes():
    """Make all the console changes. The script reports a refusal, and goes on."""
    # S3 refuses to replicate a bucket once another of the changes has suspended its versioning.
    lines = (_run("changes.py", "bucket_replication") + _run("changes.py")).splitlines()
    made = {line.split()[1] for line in lines if line.startswith("ok ")}
    refused = {line.split()[1] for line in lines if line.startswith("error ")} - made
    assert refused <= {"asg_size"}, lines  # the emulator makes that change, then answers 500


def refresh(estate):
    for name in WORKSPACES:
        estate.run_engine(name, "apply", "-refresh-only", "-auto-approve")


def _run(script, *arguments):
    command = [sys.executable, SOURCE / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    return done.stdout
