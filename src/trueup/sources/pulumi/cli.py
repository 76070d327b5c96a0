"""Run Pulumi's CLI: list stacks, export a state, preview a refresh, update one resource."""

import json
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from trueup.diff.secrets import mask_text
from trueup.integrations import process
from trueup.integrations.engine_secrets import inherited_environment, tokens_of_providers
from trueup.model.errors import TrueupError
from trueup.model.text import truncate
from trueup.sources.pulumi.refresh import first_error, read_refresh

# Pulumi takes any flag from PULUMI_OPTION_*, and has switches that skip reads or write logs. So
# it gets only those that say where things are, how to sign in, or how a program is run.
_KNOWN = re.compile(
    r"PULUMI_(ACCESS_TOKEN|API|BACKEND_URL|HOME|CREDENTIALS_PATH|CONFIG_PASSPHRASE(_FILE)?"
    r"|CONSOLE_DOMAIN|ORG(ANIZATION)?|PARALLEL|OPTION_PARALLEL|EXPERIMENTAL|RUN_PROGRAM"
    r"|(DIY|SELF_MANAGED)_(BACKEND|STATE)_(GZIP|LEGACY_LAYOUT|NO_LEGACY_WARNING)"
    r"|IGNORE_AMBIENT_PLUGINS|DISABLE_AUTOMATIC_PLUGIN_ACQUISITION|PLUGIN_DOWNLOAD_URL_OVERRIDES"
    r"|PREFER_YARN|(PYTHON|NODEJS|DOTNET|GO|JAVA|K8S)_\w+)"
)
PROJECT_FILES = ("Pulumi.yaml", "Pulumi.yml", "Pulumi.json")
_SETTINGS = {
    # The events say what changed in each resource; the plain digest may not.
    "PULUMI_ENABLE_STREAMING_JSON_PREVIEW": "true",
}
_CHANGES_FOUND = 7
# A forge's own provider, or a plugin that is downloaded from a forge.
_NEEDS_TOKEN = re.compile(r'"pulumi:providers:(\w+)"|"(github|gitlab)://')
_SAVE_STATE_SECONDS = 600


def pulumi_environment(tokens: Collection[str] = ()) -> dict[str, str]:
    """`tokens` names the forge tokens that the stack's providers need."""
    env = {
        name: value
        for name, value in inherited_environment(tokens).items()
        if not name.startswith("PULUMI_") or _KNOWN.fullmatch(name)
    }
    return env | {"PULUMI_SKIP_UPDATE_CHECK": "true"}


class PulumiCli:
    def __init__(self, folder: Path, timeout: timedelta, withheld: Collection[str] = ()) -> None:
        """`withheld` names the variables from which trueup.yaml takes secrets."""
        self._withheld = withheld
        self._folder = folder
        self._timeout = timeout
        self._tokens: set[str] = set()  # for the stack that was last exported

    def stacks(self) -> list[str]:
        listed = self._json("stack", "ls", "--json")
        if not isinstance(listed, list) or not all("name" in stack for stack in listed):
            raise TrueupError("`pulumi stack ls --json` did not print a list of stacks")
        return sorted(stack["name"] for stack in listed)

    def export(self, stack: str) -> dict[str, Any]:
        exported = self._json("stack", "export", f"--stack={stack}")
        if not isinstance(exported, dict) or "deployment" not in exported:
            raise TrueupError("`pulumi stack export` did not print a deployment")
        deployment = json.dumps(exported["deployment"])
        self._tokens = tokens_of_providers(map("".join, _NEEDS_TOKEN.findall(deployment)))
        return exported

    def environment(self) -> dict[str, str]:
        """What any command on the stack that was last exported may run with."""
        env = pulumi_environment(self._tokens)
        return {name: value for name, value in env.items() if name not in self._withheld}

    def preview_refresh(self, stack: str) -> bytes:
        """Never `--expect-no-changes`, which writes the state before it fails."""
        finished = self._run("refresh", "--preview-only", "--json", f"--stack={stack}")
        if finished.code not in (0, _CHANGES_FOUND):
            raise _error(finished, "refresh")
        return finished.stdout

    def pending_urns(self, stack: str) -> set[str]:
        """The resources that an update would change. This runs the stack's program."""
        finished = self._run("preview", "--json", f"--stack={stack}")
        if finished.code:
            raise _error(finished, "preview")
        preview = read_refresh(finished.stdout)
        if preview.undescribed:
            raise TrueupError("`pulumi preview` counted changes that it did not describe")
        return {step.urn for step in preview.steps}

    def _json(self, *arguments: str) -> Any:
        finished = self._run(*arguments)
        if finished.code:
            raise _error(finished, " ".join(arguments[:2]))
        try:
            return json.loads(finished.stdout)
        except (ValueError, RecursionError):
            return None

    def _run(self, *arguments: str) -> process.ProcessResult:
        env = self.environment() | _SETTINGS
        deadline = time.monotonic() + self._timeout.total_seconds()
        command = ["pulumi", *arguments, "--non-interactive"]
        return process.run(command, self._folder, env, deadline)


def _error(finished: process.ProcessResult, command: str) -> TrueupError:
    said = finished.stderr.strip() or first_error(finished.stdout) or f"exit code {finished.code}"
    return TrueupError(f"pulumi {command}: {truncate(mask_text(' '.join(said.split())), 600)}")


@dataclass(frozen=True, slots=True)
class TargetedUpdate:
    folder: Path
    stack: str
    urn: str
    timeout: timedelta
    env: Mapping[str, str] = field(default_factory=pulumi_environment, repr=False)

    def preview(self) -> dict[str, Any]:
        """Pulumi's digest: `steps` and `changeSummary`."""
        try:
            digest = json.loads(self._run("preview", "--json"))
        except (ValueError, RecursionError):
            digest = None
        if not isinstance(digest, dict) or "changeSummary" not in digest:
            raise TrueupError("`pulumi preview --json` printed no summary of its changes")
        return digest

    def up(self) -> None:
        self._run("up", "--yes", "--skip-preview")

    def _run(self, verb: str, *flags: str) -> bytes:
        scope = ("--refresh", f"--stack={self.stack}", f"--target={self.urn}", "--non-interactive")
        deadline = time.monotonic() + self.timeout.total_seconds()
        grace = _SAVE_STATE_SECONDS if verb == "up" else 0
        command = ["pulumi", verb, *flags, *scope]
        finished = process.run(command, self.folder, self.env, deadline, grace)
        if finished.code:
            said = finished.stderr.strip() or first_error(finished.stdout) or "it failed"
            raise TrueupError(f"pulumi {verb}: {truncate(mask_text(' '.join(said.split())), 600)}")
        return finished.stdout
