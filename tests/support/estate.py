"""A folder of Terraform code in the lab, and trueup run on it as a user runs it."""

import json
import os
import textwrap
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.support.forked_cli import run_trueup
from trueup.demo.engine import run_engine
from trueup.demo.lab import start_lab

PROVIDER = """
provider "aws" {
  region            = "eu-west-1"
  s3_use_path_style = true
}
"""


def start_emulator(*engines):
    return start_lab(*engines, emulator=Path(__file__).with_name("emulator.py").read_text())


@contextmanager
def emptied(emulator):
    """Reset the emulator, and point this process's environment at it for the block."""
    reset = urllib.request.Request(f"{emulator.endpoint}/moto-api/reset", method="POST")
    urllib.request.urlopen(reset).close()
    with mock.patch.dict(os.environ, emulator.settings):
        yield emulator


class Estate:
    def __init__(self, root, engine="tofu"):
        self.root, self.engine = root, engine
        root.mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        return file

    def run_engine(self, folder, *arguments, check=True):
        done = run_engine(self.engine, self.root / folder, os.environ, *arguments)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def apply(self, folder, *arguments):
        self.run_engine(folder, "init")
        self.run_engine(folder, "apply", "-auto-approve", *arguments)

    def deploy(self, folder, code):
        """Write a root module with the AWS provider, and apply it."""
        self.write(f"{folder}/provider.tf", PROVIDER)
        self.write(f"{folder}/main.tf", code)
        self.apply(folder)

    def plan_is_green(self, folder):
        return self.run_engine(folder, "plan", "-detailed-exitcode", check=False).returncode == 0

    def attributes(self, folder, address):
        """What the local state records for `type.name` in the root module."""
        state = json.loads((self.root / folder / "terraform.tfstate").read_text())
        (resource,) = [r for r in state["resources"] if f"{r['type']}.{r['name']}" == address]
        return resource["instances"][0]["attributes"]

    def trueup(self, *arguments, env=None, stdin=""):
        done = run_trueup(list(map(str, arguments)), self.root, os.environ | (env or {}), stdin)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def scan(self, *arguments, env=None):
        """The JSON report, with the exit code under `exit`."""
        done = self.trueup("scan", "--format", "json", *arguments, env=env)
        assert done.stdout, done.stderr
        return json.loads(done.stdout) | {"exit": done.returncode}

    def snapshot(self):
        """Every byte of the user's tree, outside `.trueup/`."""
        return {
            file: file.readlink() if file.is_symlink() else file.is_file() and file.read_bytes()
            for file in self.root.rglob("*")
            if ".trueup" not in file.parts
        }
