"""Preview and run a Pulumi update of one resource."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from trueup.diff.secrets import mask_text
from trueup.integrations import process
from trueup.model.errors import TrueupError
from trueup.model.text import truncate
from trueup.sources.pulumi.environment import pulumi_environment
from trueup.sources.pulumi.refresh import first_error

_SAVE_STATE_SECONDS = 600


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
