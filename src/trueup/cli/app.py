"""The `trueup` command. A command's module is imported only when it runs."""

import gc
import io
import os
import signal
import sys
import traceback
from importlib.metadata import version

from cyclopts import App, CycloptsError, Group, Parameter

from trueup.cli.examples import help_epilogue
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import mask_text
from trueup.model.text import printable, storable

# By group: each command's name, where it lives below `trueup.cli`, and one line of help.
_GROUPS = {
    "Find": (
        ("scan", "scan:scan", "Compare code, state and cloud, and report the drift."),
        ("findings", "findings:findings", "List what earlier scans found."),
        ("show", "findings:show", "Show one finding in full, with its history."),
        ("gate", "gate:gate", "Say which live changes a plan's apply would undo."),
        ("graph", "estate:graph", "Draw which workspaces use which modules and states."),
        ("import", "estate:app", "Check that an imported resource came with its children."),
        ("config-rules", "estate:config_rules", "Map AWS Config's failures to code."),
    ),
    "Decide and fix": (
        ("triage", "decide.triage:app", "Walk through open findings; assign or acknowledge one."),
        ("revert", "decide.remedies:revert", "Change the cloud back to what the code says."),
        ("adopt", "decide.remedies:adopt", "Change the code to what the cloud has."),
        ("exempt", "decide.remedies:exempt", "Leave an attribute to the system that owns it."),
        ("undo", "decide.remedies:undo", "Put back a rule or policy that a revert removed."),
        ("exception", "decide.exceptions:app", "Let drift stand, for a limited time."),
        ("baseline", "decide.baseline:app", "Accept today's findings; only new ones are open."),
        ("approvals", "decide.approvals:app", "List, approve or reject requested reverts."),
        ("heal", "decide.remedies:heal", "Carry out approved and automatic remedies."),
        ("incidents", "decide.incidents:app", "Track manual changes made during an incident."),
        ("lock", "decide.locks:app", "Keep trueup from writing during a deployment."),
        ("pause", "decide.locks:pause", "Stop all of trueup's writes to the cloud."),
        ("resume", "decide.locks:resume", "End a pause."),
        ("audit", "decide.audit:app", "List, export or verify the audit trail."),
        ("tags", "tags:app", "Check tags, and add missing ones where they will last."),
    ),
    "Report and prevent": (
        ("report", "govern.report:report", "Say whether drift is growing or shrinking, and why."),
        ("recovery", "govern.report:recovery", "List how a rebuild would differ from what runs."),
        ("guardrails", "govern.guardrails:app", "Generate policies that prevent drift."),
    ),
    "Keep watch": (
        ("serve", "serve.run:serve", "Run the scheduler, a worker, the API and the dashboard."),
        ("worker", "serve.run:worker", "Run one more worker on the same store."),
        ("canary", "serve.canary:canary", "Prove that drift is found and that its notice arrives."),
        ("token", "serve.token:app", "List, create or revoke tokens for the API."),
    ),
    "Set up": (
        ("demo", "demo:demo", "See trueup find real drift, on a local emulator."),
        ("init", "setup:init", "Write a starter trueup.yaml from what is in a folder."),
        ("doctor", "setup:doctor", "Find what would stop a scan, and how to fix it."),
        ("forget", "setup:forget", "Drop a target that no longer exists from the store."),
        ("schema", "setup:schema", "Print the JSON Schema of trueup.yaml."),
        ("completion", "setup:completion", "Print a shell's completion script."),
    ),
}
INTERRUPTED = 130
_ALLOCATIONS_PER_COLLECTION = 50_000


def build() -> App:
    app = App(
        name="trueup",
        help="Find where a cloud has drifted from its infrastructure code, and put it right.",
        version=lambda: version("trueup"),
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for rank, (title, commands) in enumerate(_GROUPS.items()):
        group = Group(title, sort_key=rank)
        for position, (name, path, summary) in enumerate(commands):
            command = f"trueup.cli.{path}"
            app.command(command, name=name, help=summary, group=group, sort_key=position)
    return app


def run(arguments: list[str]) -> int:
    if odd := [argument for argument in arguments if storable(argument) != argument]:
        return _complain(f"{odd[0]} is not UTF-8 text; type it again, or rename the file", 1)
    app = build()
    app.help_epilogue = help_epilogue(arguments)
    try:
        return int(app(arguments) or 0)
    except CycloptsError:
        return 1
    except TrueupError as error:
        return _complain(str(error), error.exit_code)
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Keep the flush at exit from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _complain(str(error), 1)
    except KeyboardInterrupt:
        return _complain("interrupted", INTERRUPTED)


def _complain(message: str, exit_code: int) -> int:
    print("trueup: " + "\n".join(map(printable, mask_text(message).splitlines())), file=sys.stderr)
    return exit_code


def _report_crash(_: object, error: BaseException, __: object) -> None:
    """A traceback ends in a library's message, which may quote a secret."""
    print(mask_text("".join(traceback.format_exception(error))), end="", file=sys.stderr)


def main() -> None:
    sys.excepthook = _report_crash
    # Imports, AWS's service models and plans make many objects and little garbage.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A cancelled CI job or a closed terminal cleans up as Ctrl-C does.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    code = run(sys.argv[1:])
    gc.freeze()  # or Python would walk them all on its way out
    sys.exit(code)
