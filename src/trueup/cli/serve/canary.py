"""`trueup canary`."""

import time

from trueup.cli import output
from trueup.cli.client import person, project_at
from trueup.cli.decide.shared import Folder, duration, say
from trueup.model.clock import now
from trueup.notify.routing import CANARY_TAG
from trueup.project import Project
from trueup.service.canary import run as runs
from trueup.service.canary.progress import unconfirmed
from trueup.store.service.health import CanaryRun

_LOOK_SECONDS = 0.5


def canary(
    *, apply: bool = False, scan_now: bool = False, timeout: str | None = None, path: Folder = None
) -> int:
    """Change a tag on the marked resource, wait for the service to report it, and put it back.

    Exits 0 if its channels accepted the notice, and 1, with the cause, if not.

    Parameters
    ----------
    apply
        Make the change. Without this, only check that the resource is marked.
    scan_now
        Ask for the scan, instead of waiting for an event or the schedule to cause one.
    timeout
        How long to wait. By default, `canary.timeout`.
    """
    lasting = duration(timeout) if timeout else None
    with project_at(path) as project:
        arn = runs.settings_of(project).resource
        if not apply:
            resource, value = runs.marked_resource(project, arn)
            say(f"{arn}, in {resource.workspace}, has {CANARY_TAG} = {value}.")
            say("Dry run. Add --apply to change that tag, wait for the notice, and put it back.")
            return 0
        for earlier in runs.unfinished(project):
            output.say(f"Finishing run {earlier.id} first")
            _see_through(project, earlier)
        run = _see_through(project, runs.begin(project, person(), lasting, scan_now))
    restored = " The tag is as it was." if run.changed_at else ""
    if not run.passed:
        say(f"The canary failed: {str(run.failure).rstrip('.')}.{restored}")
        return 1
    detected, delivered = run.seconds_to(run.detected_at), run.seconds_to(run.delivered_at)
    doubt = unconfirmed(project.config)
    sent = "sent" if doubt else "delivered"
    say(f"The canary passed: found in {detected:.0f} s, {sent} in {delivered:.0f} s.{restored}")
    if doubt:
        say(doubt)
    return 0


def _see_through(project: Project, run: CanaryRun) -> CanaryRun:
    try:
        while not (later := runs.advance(project, run.id)).finished_at:
            if later.changed_at and not run.changed_at:
                left = (later.deadline - now()).total_seconds()
                output.say(f"Changed the tag; waiting up to {left:.0f} s for its notice")
            run = later
            time.sleep(_LOOK_SECONDS)
    except KeyboardInterrupt:
        runs.give_up(project, run.id, "it was interrupted")
        runs.advance(project, run.id)
        raise
    return later
