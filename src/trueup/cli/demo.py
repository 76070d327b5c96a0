"""`trueup demo`."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from trueup.cli import output
from trueup.model.errors import RefusedError, TrueupError

_TRUEUP = (sys.executable, "-m", "trueup")
_DRIFT_FOUND = 2
_REFUSED = RefusedError.exit_code
_ASKER, _APPROVER = "oncall", "reviewer"
_INCIDENT = "INC-204"


@dataclass(frozen=True, slots=True)
class _Shell:
    """Runs trueup in the demo's folder, as a user would."""

    root: Path
    env: Mapping[str, str]

    def quietly(self, user: str, command: str, exits: int = 0) -> str:
        done = subprocess.run(
            [*_TRUEUP, *shlex.split(command)],
            cwd=self.root,
            env={**self.env, "TRUEUP_USER": user},
            capture_output=True,
            text=True,
        )
        if done.returncode != exits:
            said = done.stdout + done.stderr
            raise TrueupError(f"the demo's `trueup {command}` did not end as it should: {said}")
        return done.stdout if exits == 0 else done.stdout + done.stderr

    def show(self, user: str, command: str, exits: int = 0) -> str:
        output.emit(f"  {user}$ trueup {command}\n")
        said = self.quietly(user, command, exits)
        output.emit("".join(f"    {line}\n" for line in said.splitlines()))
        return said

    def short_id(self, kind: str, resource_type: str) -> str:
        command = f"findings --kind {kind} --type {resource_type} --format json"
        return str(json.loads(self.quietly(_ASKER, command))["findings"][0]["id"][:8])


def demo(*, keep: bool = False, tutorial: bool = False) -> None:
    """See trueup find real drift, on a local emulator. Your AWS credentials are never used.

    Parameters
    ----------
    keep
        Stay up afterwards, with the dashboard, so that you can try other commands.
    tutorial
        Open a shell on the tutorial's practice account instead.
    """
    if not (find_spec("moto") and find_spec("rattler")):
        raise TrueupError("the demo needs the `demo` extra: pip install 'trueup[demo]'")
    if keep and not shutil.which("git"):
        raise TrueupError("--keep needs git, for the dashboard's pull requests; install it")
    if tutorial:
        _open_practice_account()
        return
    from trueup.demo import forge, story, tools
    from trueup.demo.console import open_console
    from trueup.demo.lab import start_lab

    _step("Starting an AWS emulator on this machine, and a stand-in for CloudTrail")
    with (
        start_lab(tools.OPENTOFU) as emulator,
        open_console(emulator) as console,
        tempfile.TemporaryDirectory(prefix="demo-") as folder,
    ):
        lab = console.lab
        shell = _Shell(Path(folder), lab.env)
        _step("Applying three workspaces with OpenTofu and the real AWS provider")
        story.deploy(lab, shell.root)
        _step("Meanwhile, in the console, someone")
        output.emit("".join(f"  {deed}\n" for deed in story.meddle(console)))
        _step("The pipeline applies again, and then plans")
        story.in_each(lab, shell.root, "apply", "-auto-approve")
        for name, said in story.in_each(lab, shell.root, "plan").items():
            verdict = next(s for s in said.splitlines() if s.startswith(("No changes", "Plan:")))
            output.emit(f"  {name:9} {verdict}\n")
        _step("That night checkout is slow, and the engineer on call")
        output.emit("".join(f"  {deed}\n" for deed in story.fight_fire(console)))
        _step("trueup scan\n")
        scanned = subprocess.run([*_TRUEUP, "scan"], cwd=shell.root, env=lab.env, check=False)
        if scanned.returncode != _DRIFT_FOUND:
            raise TrueupError("the demo's scan did not end as it should")
        _keep_an_incident(shell)
        _revert_with_two_people(shell)
        if keep:
            with forge.open_forge(shell.root):
                with_forge = _Shell(shell.root, {**lab.env, **forge.SETTINGS})
                _stay_up(with_forge, {**lab.settings, **forge.SETTINGS})
        else:
            output.emit("\nTo try those commands and the dashboard, run the demo with --keep.\n")


def _open_practice_account() -> None:
    from trueup.demo import story, tools
    from trueup.demo.lab import start_lab

    _step("Starting an AWS emulator on this machine, and filling a practice account")
    with start_lab(tools.OPENTOFU) as lab, tempfile.TemporaryDirectory(prefix="practice-") as root:
        story.deploy_tutorial(lab, Path(root))
        story.change_by_hand(lab)
        _step("This shell reaches only that account. `exit` removes it.")
        # The user's own start-up files could bring real credentials back.
        shell = ["bash", "--norc", "--noprofile"]
        subprocess.run(shell, cwd=root, env=lab.env | {"PS1": "practice$ "}, check=False)


def _keep_an_incident(shell: _Shell) -> None:
    _step("The table's capacity is logged against an incident, which cannot close over it")
    table = shell.short_id("changed", "aws_dynamodb_table")
    shell.show(_ASKER, f"incidents open {_INCIDENT} --reason 'checkout is slow'")
    shell.show(_ASKER, f"incidents log {_INCIDENT} {table} --reason 'reads were throttled'")
    shell.show(_ASKER, f"incidents close {_INCIDENT}", _REFUSED)


def _revert_with_two_people(shell: _Shell) -> None:
    _step("The role's sessions are put back. Policy wants two people for that")
    role = shell.short_id("changed", "aws_iam_role")
    revert = f"revert {role} --apply --yes --reason 'no longer needed'"
    (request,) = re.findall(r"Request (\w+) waits", shell.show(_ASKER, revert, _REFUSED))
    shell.show(_APPROVER, f"approvals approve {request}")
    shell.show(_ASKER, revert)
    _step("The audit trail has the finding's whole life")
    shell.show(_APPROVER, f"audit --subject {role}")


def _step(text: str) -> None:
    lines = (output.terminal().paint(line, "bold") for line in text.split("\n"))
    output.emit("\n" + "\n".join(lines) + "\n")


def _stay_up(shell: _Shell, settings: Mapping[str, str]) -> None:
    from trueup.demo.lab import free_port, shell_script

    script = shell.root / "lab.sh"
    script.write_text(shell_script(settings) + f"cd {shlex.quote(str(shell.root))}\n")
    _step("One more request is left for you to approve")
    policy = shell.short_id("attached", "aws_iam_role")
    shell.show(_ASKER, f"revert {policy} --apply --yes --reason 'far too much'", _REFUSED)
    _step("The lab stays up until Ctrl-C. In another terminal:")
    output.emit(f"  source {script}\n  trueup findings\n")
    with suppress(KeyboardInterrupt):
        if find_spec("dbos"):
            _step("Sign in to the dashboard as either person")
            for name, role in ((_ASKER, "operator"), (_APPROVER, "approver")):
                token = shell.quietly(name, f"token create {name} --role {role}").split()[0]
                output.emit(f"  {name:9} {role:9} {token}\n")
            serve = [*_TRUEUP, "serve", "--port", str(free_port())]
            subprocess.run(serve, cwd=shell.root, env=shell.env, check=False)
        else:
            threading.Event().wait()
